//! Stands in for the Linode API on loopback: placement groups, instances, types and regions.
//!
//! It judges our provider, so it must never share code with it. What holds it to the real service
//! is in [`evidence`], and in the test that drives it with Linode's own client.

mod account;
mod catalog;
pub mod evidence;
mod groups;
mod http;
mod instances;
mod limits;
mod listing;
mod refusal;

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::Value;
use stand_in_kit::{Control, Server};

use self::account::{Account, Call};
use self::evidence::Transcript;
use self::limits::Limits;
pub use self::refusal::Refusal;

/// The one token that it accepts.
pub const TOKEN: &str = "linode-stand-in-token";

/// A running stand-in with one account, which starts empty.
pub struct Linode {
    server: Server,
    control: Control,
    world: Shared,
}

#[derive(Default)]
struct World {
    account: Account,
    limits: Limits,
    transcripts: Vec<Transcript>,
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<World>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, World> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Linode {
    /// Starts one.
    pub fn start() -> io::Result<Self> {
        let (control, world) = (Control::new(), Shared::default());
        let server = Server::start(control.watch(http::router(world.clone()), http::refuse))?;
        Ok(Self {
            server,
            control,
            world,
        })
    }

    /// Its address, without the API's version.
    pub fn url(&self) -> String {
        self.server.url()
    }

    /// Its faults, operations and log.
    pub fn control(&self) -> &Control {
        &self.control
    }

    /// The path of each thing in the account, such as `linode/instances/1001`.
    pub fn holdings(&self) -> Vec<String> {
        self.world.lock().account.holdings()
    }

    /// Makes a request as another user of the account, such as `("PUT", "linode/instances/1001")`.
    /// It meets no fault and no limit, is not logged, and what it starts ends at once.
    pub fn behind_our_back(&self, method: &str, path: &str, body: Value) -> Result<Value, Refusal> {
        self.world.lock().account.answer(&Call {
            method,
            path,
            body,
            ..Call::default()
        })
    }

    /// Lets each operation of the API be called `requests` times in each `window`.
    pub fn set_rate_limit(&self, requests: u32, window: Duration) {
        self.world.lock().limits = Limits::uniform(requests, window);
    }

    /// Leaves each region so few hosts that a group with more members cannot keep them apart.
    pub fn set_hosts(&self, hosts: usize) {
        self.world.lock().account.hosts = Some(hosts);
    }

    /// Every request that reached the API, with its reply.
    pub fn transcripts(&self) -> Vec<Transcript> {
        self.world.lock().transcripts.clone()
    }
}
