//! Requests to Compute, with credentials and retries.

mod auth;
mod error;
mod jwt_bearer;
mod operation;

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use google_cloud_auth::credentials::{
    AccessTokenCredentials, CacheableResource, CredentialsProvider,
};
use reqwest::{Client, Url, header};
use serde_json::Value as Json;
use tokio::sync::OnceCell;

#[cfg(test)]
pub use auth::explicit_credentials;
pub use error::ApiError;
pub use operation::Operation;

use crate::config::Config;

const RESOURCE_MANAGER: &str = "https://cloudresourcemanager.googleapis.com";

/// With a first pause of a second, the retries outlast a rate quota's window of a minute.
const RETRIES: usize = 9;

/// Longer than the two minutes for which Compute may hold a `wait`.
const REPLY_TIME: Duration = Duration::from_secs(150);

type Result<T> = std::result::Result<T, ApiError>;

/// A request. Each is safe to repeat: it reads, or it has a `requestId`, or it sets a value.
#[derive(Clone)]
pub struct Request<'a> {
    pub verb: &'a str,
    pub version: &'a str,
    /// The path below the version, not escaped.
    pub path: String,
    pub query: Vec<(String, String)>,
    pub body: Option<Json>,
}

impl<'a> Request<'a> {
    pub fn new(verb: &'a str, version: &'a str, path: String) -> Self {
        Request {
            verb,
            version,
            path,
            query: Vec::new(),
            body: None,
        }
    }

    /// Adds a query parameter.
    pub fn with(&mut self, name: &str, value: impl Into<Json>) {
        let text = match value.into() {
            Json::String(text) => text,
            other => other.to_string(),
        };
        self.query.push((name.to_owned(), text));
    }
}

/// A client that does nothing until its first request, since most previews make none.
pub struct Api {
    pub config: Config,
    client: OnceCell<Client>,
    credentials: OnceCell<AccessTokenCredentials>,
}

impl Api {
    pub fn new(config: Config) -> Api {
        Api {
            config,
            client: OnceCell::new(),
            credentials: OnceCell::new(),
        }
    }

    async fn credentials(&self) -> Result<&AccessTokenCredentials> {
        let make = || async { auth::credentials(&self.config) };
        self.credentials.get_or_try_init(make).await
    }

    /// An OAuth access token for the provider's credentials.
    pub async fn access_token(&self) -> pulumi_provider::Result<String> {
        match auth::service_account_key(&self.config)? {
            Some(key) => jwt_bearer::access_token(&key, &auth::scopes(&self.config)).await,
            None => Ok(self.credentials().await?.access_token().await?.token),
        }
    }

    /// The number of the project with this id. Only Resource Manager knows it.
    pub async fn project_number(&self, id: &str) -> pulumi_provider::Result<String> {
        let root = Url::parse(self.config.get("endpoint").unwrap_or(RESOURCE_MANAGER))?;
        let request = Request::new("GET", "v1", format!("projects/{id}"));
        let project = self.send_to(&root, &request).await?;
        let number = project["projectNumber"].as_str().map(str::to_owned);
        number.ok_or_else(|| pulumi_provider::Error::new("the reply has no `projectNumber`"))
    }

    /// Pauses that double from the poll interval.
    pub fn pauses(&self) -> ExponentialBuilder {
        ExponentialBuilder::new()
            .with_min_delay(self.config.poll_interval)
            .with_max_delay(self.config.poll_interval * 16)
            .with_max_times(RETRIES)
            .with_jitter()
    }

    pub async fn send(&self, request: &Request<'_>) -> Result<Json> {
        self.send_to(&join(&self.config.endpoint, "compute"), request)
            .await
    }

    async fn send_to(&self, root: &Url, request: &Request<'_>) -> Result<Json> {
        (|| self.send_once(root, request))
            .retry(self.pauses())
            .when(ApiError::is_transient)
            .adjust(|error, pause| Some(pause?.max(error.retry_after().unwrap_or_default())))
            .await
    }

    /// What is at a path, or `None` if nothing is.
    pub async fn get(&self, version: &str, path: String) -> Result<Option<Json>> {
        match self.send(&Request::new("GET", version, path)).await {
            // Any other 404 is from something that is not Compute, and says nothing of a resource.
            Err(ApiError::Refused { reason, .. }) if reason == "notFound" => Ok(None),
            other => other.map(Some),
        }
    }

    async fn send_once(&self, root: &Url, request: &Request<'_>) -> Result<Json> {
        let client = self.client.get_or_try_init(|| async { http_client(root) });
        let client = client.await?;
        let url = join(root, &format!("{}/{}", request.version, request.path));
        let label = format!("{} {url}", request.verb);
        let verb = (request.verb.parse())
            .map_err(|_| ApiError::Other(format!("{label}: there is no such HTTP method")))?;
        let mut call = (client.request(verb, url).query(&request.query))
            .header(header::USER_AGENT, &self.config.user_agent);
        let signed = self
            .credentials()
            .await?
            .headers(Default::default())
            .await?;
        if let CacheableResource::New { data, .. } = signed {
            call = call.headers(data);
        }
        call = match &request.body {
            Some(body) => call.json(body),
            // Google's front end refuses a POST of no stated length.
            None if request.verb == "POST" => call.header(header::CONTENT_LENGTH, 0),
            None => call,
        };

        let lost = |source: reqwest::Error| ApiError::Lost {
            request: label.clone(),
            source: source.without_url(),
        };
        let reply = call.send().await.map_err(lost)?;
        let status = reply.status();
        let retry_after = (reply.headers().get(header::RETRY_AFTER))
            .and_then(|seconds| seconds.to_str().ok()?.parse().ok())
            .map(|seconds| Duration::from_secs(seconds).min(REPLY_TIME));
        let body = pulumi_provider_http::body(reply).await.map_err(lost)?;
        let body = body.ok_or_else(|| ApiError::too_large(&label))?;
        if !status.is_success() {
            return Err(ApiError::refused(
                label,
                status.as_u16(),
                retry_after,
                &body,
            ));
        }
        serde_json::from_slice(&body)
            .map_err(|error| ApiError::Other(format!("{label}: the reply is not JSON: {error}")))
    }
}

/// A URL below `root`. Each part of the path is escaped.
pub fn join(root: &Url, path: &str) -> Url {
    let mut url = root.clone();
    if let Ok(mut parts) = url.path_segments_mut() {
        parts.pop_if_empty().extend(path.split('/'));
    }
    url
}

/// A client for one host.
pub fn http_client(url: &Url) -> Result<Client> {
    let builder = pulumi_provider_http::client(url)
        .connect_timeout(Duration::from_secs(10))
        .timeout(REPLY_TIME);
    (builder.build())
        .map_err(|error| ApiError::Other(pulumi_provider::Error::from(error).to_string()))
}
