//! A stateful loopback server of the part of Yandex Cloud's gRPC API that our provider calls.
//!
//! It checks each request and each reply against the vendor's descriptors, and keeps the rules that
//! those state only in prose. It judges the provider, so it must never share code with it, apart
//! from the generated messages.

mod access;
mod cloud;
mod cluster;
mod keys;
mod mask;
mod node_group;
mod resource;
mod serve;
mod sign_in;
mod spec;
mod vpc;

use std::sync::Arc;
use std::time::Duration;

use crate::kit::{Control, Server};

pub use resource::Resource;
pub use sign_in::{IAM_TOKEN, OAUTH_TOKEN, service_account_key};
pub use yandex_api as api;

use serve::{SERVICES, Shared};

/// The folder that [`Yandex::config`] names.
pub const FOLDER: &str = "b1gstandinfolder0001";
/// The only other folder.
pub const OTHER_FOLDER: &str = "b1gstandinfolder0002";

/// Why a stand-in did not start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// No port could be had.
    #[error("cannot listen on loopback: {0}")]
    Listen(#[from] std::io::Error),
    /// The bytes are not what `tools/yandex` prints.
    #[error("cannot read Yandex Cloud's descriptors: {0}")]
    Descriptors(#[from] prost_reflect::DescriptorError),
}

/// A key of a stack's configuration.
#[derive(Clone, Debug)]
pub struct Setting {
    /// Such as `yandex:endpoint`.
    pub key: &'static str,
    /// Its value.
    pub value: String,
    /// Whether to store it encrypted.
    pub secret: bool,
}

/// Something that the cloud holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Held {
    /// The API's name for its type, such as `Cluster`.
    pub kind: &'static str,
    /// Its id. That of an `AccessBinding` is `FOLDER/ROLE/TYPE:SUBJECT`.
    pub id: String,
    /// Its name, or a binding's role.
    pub name: String,
}

/// A running stand-in, which stops when it is dropped.
pub struct Yandex {
    shared: Arc<Shared>,
    servers: Vec<Server>,
}

impl Yandex {
    /// Starts an empty cloud. Without `descriptors`, nothing is checked against the vendor's spec.
    ///
    /// Each service has a port of its own, so a client gets nowhere without endpoint discovery.
    pub fn start(descriptors: Option<&[u8]>) -> Result<Yandex, StartError> {
        let spec = descriptors.map(spec::Spec::new).transpose()?;
        let shared = Arc::new(Shared::new(spec));
        let mut servers = Vec::new();
        for (id, package) in SERVICES {
            let server = Server::start(serve::router(shared.clone(), package))?;
            shared.cloud().directory.push(api::endpoint::ApiEndpoint {
                id: id.into(),
                address: server.address().to_string(),
            });
            servers.push(server);
        }
        Ok(Yandex { shared, servers })
    }

    /// Faults, the pace of operations, the log of requests, and violations of the spec.
    pub fn control(&self) -> &Control {
        &self.shared.control
    }

    /// The address of endpoint discovery, as `HOST:PORT`.
    pub fn endpoint(&self) -> String {
        self.servers[0].address().to_string()
    }

    /// The stack configuration that points the provider here.
    pub fn config(&self) -> Vec<Setting> {
        let setting = |key, value: &str, secret| Setting {
            key,
            value: value.into(),
            secret,
        };
        vec![
            setting("yandex:endpoint", &self.endpoint(), false),
            setting("yandex:plaintext", "true", false),
            setting("yandex:folderId", FOLDER, false),
            setting("yandex:token", IAM_TOKEN, true),
        ]
    }

    /// Everything that exists, finished or not.
    pub fn held(&self) -> Vec<Held> {
        let cloud = self.shared.cloud();
        let resources = cloud.resources.values().map(|resource| Held {
            kind: resource.kind(),
            id: resource.id().into(),
            name: resource.name().into(),
        });
        let bindings = cloud.bindings.iter().map(|binding| Held {
            kind: "AccessBinding",
            id: binding.id(),
            name: binding.role.clone(),
        });
        resources.chain(bindings).collect()
    }

    /// A resource as the API would return it.
    pub fn get(&self, id: &str) -> Option<Resource> {
        self.shared.cloud().resources.get(id).cloned()
    }

    /// Changes a resource behind its owner's back. Says whether it exists.
    pub fn change(&self, id: &str, change: impl FnOnce(&mut Resource)) -> bool {
        let mut cloud = self.shared.cloud();
        cloud.resources.get_mut(id).map(change).is_some()
    }

    /// [`Yandex::change`], for a field that every resource has.
    pub fn set_description(&self, id: &str, text: &str) -> bool {
        self.change(id, |resource| *resource.description_mut() = text.into())
    }

    /// Removes a resource or a binding, whatever uses it. Says whether it existed.
    pub fn delete(&self, id: &str) -> bool {
        self.shared.cloud().remove(id)
    }

    /// Sets the life of the IAM tokens that are issued from now on. It is 12 hours at first.
    pub fn set_token_lifetime(&self, lifetime: Duration) {
        self.shared.cloud().tokens.lifetime = lifetime;
    }

    /// Ends the life of every IAM token that was issued.
    pub fn revoke_tokens(&self) {
        self.shared.cloud().tokens.revoke();
    }

    /// Changes the addresses that discovery gives, to put something in front of the services.
    pub fn readdress(&self, mut new: impl FnMut(&str) -> String) {
        for endpoint in &mut self.shared.cloud().directory {
            endpoint.address = new(&endpoint.address);
        }
    }
}
