//! Stands in for the Linode API on loopback: placement groups, instances, events, types and
//! regions.
//!
//! It judges our provider, so it must never share code with it. What holds it to the real service
//! is in [`evidence`], and in the test that drives it with Linode's own client.

mod account;
mod catalog;
mod error;
pub mod evidence;
mod groups;
mod http;
mod instances;
mod jobs;
mod limits;
mod listing;

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::kit::{Control, Server};
use serde_json::Value;

use self::account::{Account, Call};
pub use self::error::ApiError;
use self::evidence::Transcript;
use self::limits::Limits;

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
    /// Starts a stand-in on a free port.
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
    pub fn resources(&self) -> Vec<String> {
        self.world.lock().account.resources()
    }

    /// Makes a request as another user of the account, such as `("PUT", "linode/instances/1001")`.
    /// It meets no fault and no limit, is not logged, and what it starts ends at once.
    pub fn out_of_band(&self, method: &str, path: &str, body: Value) -> Result<Value, ApiError> {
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

    /// Keeps each new job queued, with no sign of it in its instance's status, until the instance
    /// has been read `reads` times.
    pub fn queue_jobs(&self, reads: u32) {
        self.world.lock().account.queued_reads = reads;
    }

    /// Takes the scope `events:read_only` away from the token.
    pub fn deny_events(&self) {
        self.world.lock().account.events_denied = true;
    }

    /// The password of `root` on an instance's disk, which the API never shows.
    pub fn root_password(&self, id: &str) -> Option<String> {
        let account = &mut self.world.lock().account;
        account.finish_jobs();
        account
            .instances
            .get(&id.parse().ok()?)?
            .root_password
            .clone()
    }

    /// Every request that reached the API, with its reply.
    pub fn transcripts(&self) -> Vec<Transcript> {
        self.world.lock().transcripts.clone()
    }
}
