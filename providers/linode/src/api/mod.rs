//! The client: requests that are safe to repeat, and are repeated until Linode answers them.

mod failure;
pub mod model;
mod once;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use backon::ExponentialBuilder;
use pulumi_provider::{Client, Context, Error, Result, Secret};
use reqwest::{Method, RequestBuilder, Response};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use tokio::sync::{Mutex, OwnedMutexGuard};

use self::failure::{Failure, Retries};
use self::model::{Event, Page};
pub use self::once::{act_once, create_once, unless_stopped};
use crate::config::Config;

pub const GROUPS: &str = "placement/groups";
pub const INSTANCES: &str = "linode/instances";

/// The largest page that Linode serves.
const PAGE_SIZE: u32 = 500;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);

/// The id of a group or of an instance.
pub type Id = i64;

/// Parses an id. It goes into a path, so it must be nothing but a number.
pub fn parse_id(id: &str) -> Result<Id> {
    let wrong = |_| {
        Error::new(format!(
            "`{id}` is not an id, which is a number such as 1234567"
        ))
    };
    id.trim().parse().map_err(wrong)
}

/// The provider once it is configured: a client of one account.
pub struct Api {
    http: reqwest::Client,
    endpoint: String,
    token: Secret<String>,
    backoff: ExponentialBuilder,
    locks: Mutex<HashMap<String, Arc<Mutex<()>>>>,
    events_denied: AtomicBool,
    pub(crate) poll_interval: Duration,
}

impl Client for Api {
    type Config = Config;

    async fn connect(_: &Context, config: Config) -> Result<Self> {
        let ms = |ms: u32| Duration::from_millis(ms.into());
        let ours = concat!("pulumi-rs-linode/", env!("CARGO_PKG_VERSION"));
        let agent = format!("{} {ours}", config.ua_prefix.as_deref().unwrap_or_default());
        let endpoint = config.endpoint();
        let http = pulumi_provider_http::client(&endpoint.parse()?)
            .user_agent(agent.trim())
            .timeout(REQUEST_TIMEOUT);
        Ok(Self {
            http: http.build()?,
            endpoint,
            token: config.token,
            backoff: ExponentialBuilder::new()
                .with_min_delay(ms(config.min_retry_delay_ms))
                .with_max_delay(ms(config.max_retry_delay_ms))
                .with_jitter()
                .without_max_times(),
            locks: Mutex::default(),
            events_denied: AtomicBool::default(),
            poll_interval: ms(config.event_poll_ms),
        })
    }
}

impl Api {
    /// Reads a resource, which is `None` if it does not exist.
    pub(crate) async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        none_if_missing(
            self.send_with_retries(|| self.request(Method::GET, path))
                .await,
        )
    }

    /// Reads every page of a collection, or of the part of it that `filter` selects.
    pub(crate) async fn list<T>(&self, path: &str, filter: Option<&Value>) -> Result<Vec<T>>
    where
        T: DeserializeOwned,
    {
        let mut all = Vec::new();
        for number in 1.. {
            let request = || {
                let request = self.request(Method::GET, path);
                let request = request.query(&[("page", number), ("page_size", PAGE_SIZE)]);
                match filter {
                    Some(filter) => request.header("X-Filter", filter.to_string()),
                    None => request,
                }
            };
            let page: Page<T> = self.send_with_retries(request).await?;
            all.extend(page.data);
            if number >= page.pages {
                break;
            }
        }
        Ok(all)
    }

    /// Lists an instance's latest events, newest first. A token that lacks the scope
    /// `events:read_only` sees none.
    pub(crate) async fn events(&self, instance: Id) -> Result<Vec<Event>> {
        if self.events_denied.load(Ordering::Relaxed) {
            return Ok(Vec::new());
        }
        let filter = json!({
            "entity.type": "linode",
            "entity.id": instance,
            "+order_by": "created",
            "+order": "desc",
        });
        let request = || {
            let request = self.request(Method::GET, "account/events");
            request.header("X-Filter", filter.to_string())
        };
        match self.send_with_retries::<Page<Event>>(request).await {
            Err(failure) if failure.is_denied() => {
                self.events_denied.store(true, Ordering::Relaxed);
                Ok(Vec::new())
            }
            page => Ok(page?.data),
        }
    }

    pub(crate) async fn put<T: DeserializeOwned>(&self, path: &str, body: &Value) -> Result<T> {
        let request = || self.request(Method::PUT, path).json(body);
        Ok(self.send_with_retries(request).await?)
    }

    /// Deletes a resource, and succeeds too if it does not exist.
    pub(crate) async fn delete(&self, path: &str) -> Result<()> {
        let reply = self
            .send_with_retries(|| self.request(Method::DELETE, path))
            .await;
        none_if_missing::<IgnoredAny>(reply).map(drop)
    }

    /// Serializes creates of the same resource, so that the second finds it there.
    pub(crate) async fn lock(&self, key: &str) -> OwnedMutexGuard<()> {
        let lock = Arc::clone(self.locks.lock().await.entry(key.into()).or_default());
        lock.lock_owned().await
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let url = format!("{}/{path}", self.endpoint);
        // A token that was saved in a file often ends with a line break.
        let token = self.token.reveal().trim();
        self.http.request(method, url).bearer_auth(token)
    }

    async fn send_with_retries<T>(&self, request: impl Fn() -> RequestBuilder) -> Result<T, Failure>
    where
        T: DeserializeOwned,
    {
        let mut retries = Retries::new(self.backoff);
        loop {
            let wait = match send(request()).await {
                Ok(reply) => return Ok(reply),
                Err(failure) => retries.wait_after(&failure).ok_or(failure)?,
            };
            tokio::time::sleep(wait).await;
        }
    }
}

async fn send<T: DeserializeOwned>(request: RequestBuilder) -> Result<T, Failure> {
    let reply = request.send().await?;
    match reply.status().is_success() {
        true => json(reply).await,
        false => Err(Failure::from_reply(reply).await),
    }
}

async fn json<T: DeserializeOwned>(reply: Response) -> Result<T, Failure> {
    let body = pulumi_provider_http::body(reply)
        .await?
        .ok_or(Failure::TooLarge)?;
    Ok(serde_json::from_slice(&body)?)
}

fn none_if_missing<T>(reply: Result<T, Failure>) -> Result<Option<T>> {
    match reply {
        Err(failure) if failure.is_not_found() => Ok(None),
        reply => Ok(Some(reply?)),
    }
}
