//! The client of Yandex Cloud's API.

mod credentials;
mod operation;
mod retry;
mod transport;

use std::collections::BTreeMap;
use std::sync::Arc;

use pulumi_provider::{Client, Context, Error, Result, Severity};
use tokio::sync::{Mutex, OwnedMutexGuard};
use yandex_api::Call;

pub(crate) use operation::paged;
pub use operation::{Paged, failure};
pub use retry::{CallError, Mutation};

use crate::config::{Config, DEFAULT_ENDPOINT};
use credentials::{Credentials, Source};
use transport::Transport;

/// The configured provider.
pub struct Cloud {
    pub folder: Option<String>,
    pub zone: Option<String>,
    transport: Transport,
    retries: usize,
    folder_locks: Mutex<BTreeMap<String, Arc<Mutex<()>>>>,
}

impl Client for Cloud {
    type Config = Config;

    async fn connect(context: &Context, config: Config) -> Result<Cloud> {
        let if_set = |text: Option<String>| text.filter(|text| !text.is_empty());
        let [key, token] = [config.service_account_key_file, config.token]
            .map(|secret| if_set(secret.map(|secret| secret.reveal().clone())));
        // A key that happens to be in the shell must not change whom a stack deploys as.
        let is_ambient = |value: &Option<String>, name| *value == std::env::var(name).ok();
        let is_token_own = token.is_some() && !is_ambient(&token, "YC_TOKEN");
        let is_overruled = is_token_own && is_ambient(&key, "YC_SERVICE_ACCOUNT_KEY_FILE");
        let credentials = match (key.filter(|_| !is_overruled), token) {
            (Some(key), _) => Credentials::key(key.trim())?,
            (None, Some(token)) => Credentials::token(token.trim().into())?,
            (None, None) => {
                return Err(Error::new(
                    "there are no credentials for Yandex Cloud: set `yandex:token` or \
                     `yandex:serviceAccountKeyFile`, or YC_TOKEN or YC_SERVICE_ACCOUNT_KEY_FILE",
                ));
            }
        };
        if let Credentials::Renewable(Source::OAuthToken(_)) = credentials {
            let text = "`yandex:token` is an OAuth token, which Yandex Cloud has said that it stops \
                        accepting by the end of 2026: set `yandex:serviceAccountKeyFile`, or give \
                        the IAM token that `yc iam create-token` prints";
            context.log(Severity::Warning, text).await;
        }
        let endpoint = config.endpoint.unwrap_or(DEFAULT_ENDPOINT.into());
        let plaintext = config.plaintext == Some(true);
        crate::config::require_tls(&endpoint, plaintext).map_err(Error::new)?;
        Ok(Cloud {
            folder: if_set(config.folder_id),
            zone: if_set(config.zone),
            transport: Transport::new(endpoint, plaintext, credentials),
            retries: config.max_retries.unwrap_or(5).into(),
            folder_locks: Mutex::default(),
        })
    }
}

impl Cloud {
    /// Calls a method. One that changes something needs a [`Mutation`] to be repeated safely.
    pub async fn call<C: Call>(
        &self,
        request: &C,
        mutation: Option<Mutation<'_>>,
    ) -> Result<C::Reply, CallError> {
        let body = request.encode_to_vec().into();
        let reply = self
            .call_with_retries(C::PATH, body, mutation)
            .await?
            .into_inner();
        prost::Message::decode(reply).map_err(|error| {
            CallError::Other(Error::new(format!("{}: {error}", retry::method(C::PATH))))
        })
    }

    /// Waits for the turn to change a folder's roles, since two changes at once collide.
    pub async fn lock_folder(&self, folder: &str) -> OwnedMutexGuard<()> {
        let mut locks = self.folder_locks.lock().await;
        let lock = Arc::clone(locks.entry(folder.into()).or_default());
        drop(locks);
        lock.lock_owned().await
    }

    /// The folder of a new resource.
    pub fn folder_or(&self, own: Option<String>) -> Result<String> {
        (own.or(self.folder.clone())).ok_or_else(|| Error::new(format!("`folderId` {NO_FOLDER}")))
    }

    /// The zone of a new resource.
    pub fn zone_or(&self, own: Option<String>) -> Result<String> {
        (own.or(self.zone.clone())).ok_or_else(|| Error::new(format!("`zone` {NO_ZONE}")))
    }
}

pub const NO_FOLDER: &str = "is required, unless `yandex:folderId` or YC_FOLDER_ID is set";
pub const NO_ZONE: &str = "is required, unless `yandex:zone` or YC_ZONE is set";
