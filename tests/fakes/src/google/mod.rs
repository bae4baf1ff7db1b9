//! A stand-in for the Compute Engine API: a server on loopback that keeps resources in memory.
//!
//! It checks each request and each reply against Google's Discovery document, and reports what does
//! not fit to [`Control::violations`]. It must share no code with the provider that it judges, and
//! must never accept what Compute is known to refuse.

mod cloud;
mod http;
mod json;
mod links;
mod methods;
mod quirks;
mod refusal;
mod spec;
mod token;
mod updates;
mod validate;

use std::path::Path;
use std::sync::Arc;

use crate::kit::{Control, Server};
use serde_json::Value;

use crate::google::http::Shared;
pub use crate::google::quirks::project_number;

/// A project to use. Any other is served too.
pub const PROJECT: &str = "stand-in-project";

/// A bearer token that the server accepts.
pub const ACCESS_TOKEN: &str = "stand-in-access-token";

/// What `POST /token` exchanges for [`ACCESS_TOKEN`].
pub const REFRESH_TOKEN: &str = "stand-in-refresh-token";

/// The running server, which stops when this is dropped.
///
/// A resource is named by its path, `projects/P/global/networks/NAME`, or by its `selfLink`.
pub struct Compute {
    server: Server,
    shared: Arc<Shared>,
}

impl Compute {
    /// Serves the versions whose `compute.VERSION.json` is in the folder, and those documents too.
    pub fn start(documents: &Path) -> anyhow::Result<Self> {
        let shared = Arc::new(Shared::new(documents));
        let server = Server::start(http::router(shared.clone()))?;
        Ok(Self { server, shared })
    }

    /// The root of the API, `http://127.0.0.1:PORT`.
    pub fn url(&self) -> String {
        self.server.url()
    }

    /// A service account's key file, whose `token_uri` is this server's.
    pub fn service_account_key(&self) -> Value {
        token::service_account_key(&self.url())
    }

    /// Faults, the time that operations take, and the log of requests.
    pub fn control(&self) -> &Control {
        &self.shared.control
    }

    /// Sets the most items that one page of a list holds, which is 500 at first.
    pub fn set_page_size(&self, size: usize) {
        self.shared.cloud().page_size = size;
    }

    /// Makes updates ignore a top-level field, as Compute does with some.
    pub fn freeze(&self, field: &str) {
        self.shared.cloud().frozen.push(field.to_owned());
    }

    /// The path of each resource.
    pub fn list(&self) -> Vec<String> {
        self.shared.cloud().resources.keys().cloned().collect()
    }

    /// A resource, with links to version `v1`.
    pub fn get(&self, resource: &str) -> Option<Value> {
        let cloud = self.shared.cloud();
        let stored = cloud.resources.get(links::relative(resource))?;
        Some(stored.body.clone())
    }

    /// Applies a JSON merge patch to a resource, with no checks. False if there is no such resource.
    pub fn change(&self, resource: &str, patch: Value) -> bool {
        let (mut cloud, path) = (self.shared.cloud(), links::relative(resource));
        let Some(mut stored) = cloud.resources.get(path).cloned() else {
            return false;
        };
        json::merge(&mut stored.body, patch);
        cloud.put(path, stored);
        true
    }

    /// Removes a resource, even one that is in use. False if there is no such resource.
    pub fn delete(&self, resource: &str) -> bool {
        let path = links::relative(resource);
        self.shared.cloud().resources.remove(path).is_some()
    }
}
