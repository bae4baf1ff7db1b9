//! One attempt at a call: finding the service, signing in, and sending.

use std::collections::BTreeMap;
use std::time::{Duration, Instant, SystemTime};

use bytes::Bytes;
use prost::Message;
use pulumi_proto::RawCodec;
use tokio::sync::{Mutex, OnceCell};
use tonic::client::Grpc;
use tonic::codegen::http::uri::PathAndQuery;
use tonic::metadata::AsciiMetadataValue;
use tonic::transport::{Channel, ClientTlsConfig, Endpoint};
use tonic::{Request, Response, Status};
use yandex_api::Call;
use yandex_api::endpoint::ListApiEndpointsRequest;
use yandex_api::iam::CreateIamTokenRequest;

use super::credentials::Credentials;

/// The id that endpoint discovery has for each package that we call.
const SERVICES: [(&str, &str); 6] = [
    ("/yandex.cloud.iam.", "iam"),
    ("/yandex.cloud.k8s.", "managed-kubernetes"),
    ("/yandex.cloud.kms.", "kms"),
    ("/yandex.cloud.operation.", "operation"),
    ("/yandex.cloud.resourcemanager.", "resource-manager"),
    ("/yandex.cloud.vpc.", "vpc"),
];

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Every method answers at once: what takes time is an operation.
const TIMEOUT: Duration = Duration::from_secs(30);
/// An IAM token lives for up to 12 hours, and Yandex advises a new one every hour.
const RENEWAL: Duration = Duration::from_hours(1);

pub struct Transport {
    endpoint: String,
    plaintext: bool,
    credentials: Credentials,
    channels: OnceCell<BTreeMap<String, Channel>>,
    /// The last IAM token that was issued, and when to renew it.
    issued: Mutex<Option<(String, Instant)>>,
}

/// All that a call needs. Getting it changes nothing in the cloud.
pub struct Route {
    channel: Channel,
    token: String,
}

impl Transport {
    pub fn new(endpoint: String, plaintext: bool, credentials: Credentials) -> Transport {
        Transport {
            endpoint,
            plaintext,
            credentials,
            channels: OnceCell::new(),
            issued: Mutex::default(),
        }
    }

    pub async fn route(&self, path: &str) -> Result<Route, Status> {
        // One limit for all, since callers queue for discovery and for a token.
        with_timeout(async {
            Ok(Route {
                channel: self.channel(path).await?,
                token: self.token().await.map_err(during("signing in"))?,
            })
        })
        .await
    }

    /// Forgets a token that was refused, and says whether another can be had.
    pub async fn forget(&self, route: &Route) -> bool {
        let mut issued = self.issued.lock().await;
        issued.take_if(|(token, _)| *token == route.token);
        matches!(self.credentials, Credentials::Renewable(_))
    }

    async fn channel(&self, path: &str) -> Result<Channel, Status> {
        let step = format!("endpoint discovery at {}", self.endpoint);
        let channels = self.channels.get_or_try_init(|| self.discover()).await;
        let channels = channels.map_err(during(&step))?;
        let service = SERVICES.iter().find(|it| path.starts_with(it.0));
        let id = service.map_or(path, |it| it.1);
        let lacking = || Status::unimplemented(format!("{step} lists no `{id}`"));
        channels.get(id).cloned().ok_or_else(lacking)
    }

    async fn discover(&self) -> Result<BTreeMap<String, Channel>, Status> {
        // This list has no pages any more.
        let request = ListApiEndpointsRequest::default();
        let listed = call_without_token(self.open(&self.endpoint)?, request).await?;
        (listed.endpoints.into_iter())
            .filter(|listed| SERVICES.iter().any(|(_, id)| listed.id == *id))
            .map(|listed| Ok((listed.id, self.open(&listed.address)?)))
            .collect()
    }

    fn url(&self, address: &str) -> String {
        let scheme = if self.plaintext { "http" } else { "https" };
        format!("{scheme}://{address}")
    }

    /// A channel that connects on first use, and again whenever its connection is lost.
    fn open(&self, address: &str) -> Result<Channel, Status> {
        let bad = |why: String| Status::invalid_argument(format!("{address:?}: {why}"));
        crate::config::address(address).map_err(bad)?;
        crate::config::require_tls(address, self.plaintext).map_err(Status::invalid_argument)?;
        let endpoint =
            Endpoint::from_shared(self.url(address)).and_then(|it| match self.plaintext {
                true => Ok(it),
                false => it.tls_config(ClientTlsConfig::new().with_native_roots()),
            });
        let agent = concat!("pulumi-rs-yandex/", env!("CARGO_PKG_VERSION"));
        let endpoint = endpoint.and_then(|it| it.user_agent(agent));
        let endpoint = endpoint.map_err(|it| bad(pulumi_provider::Error::from(it).to_string()))?;
        // Pings find a connection that died in silence, which every retry would otherwise use.
        let endpoint = endpoint.http2_keep_alive_interval(Duration::from_secs(20));
        let endpoint = endpoint.keep_alive_timeout(CONNECT_TIMEOUT);
        Ok(endpoint.connect_timeout(CONNECT_TIMEOUT).connect_lazy())
    }

    async fn token(&self) -> Result<String, Status> {
        let source = match &self.credentials {
            Credentials::IamToken(token) => return Ok(token.clone()),
            Credentials::Renewable(source) => source,
        };
        let mut issued = self.issued.lock().await;
        if let Some((token, _)) = issued.as_ref().filter(|(_, due)| Instant::now() < *due) {
            return Ok(token.clone());
        }
        let unsigned = || Status::unauthenticated("cannot sign with the key");
        let identity = Some(source.identity().ok_or_else(unsigned)?);
        let channel = self.channel(CreateIamTokenRequest::PATH).await?;
        let reply = call_without_token(channel, CreateIamTokenRequest { identity }).await?;
        let expiry = (reply.expires_at).and_then(|at| SystemTime::try_from(at).ok());
        let life = expiry.map(|at| at.duration_since(SystemTime::now()).unwrap_or_default());
        let due = Instant::now() + life.map_or(RENEWAL, |life| RENEWAL.min(life / 2));
        *issued = Some((reply.iam_token.clone(), due));
        Ok(reply.iam_token)
    }
}

impl Route {
    pub async fn send(
        &self,
        path: &'static str,
        body: Bytes,
        idempotency_key: Option<&str>,
    ) -> Result<Response<Bytes>, Status> {
        let mut request = Request::new(body);
        let bearer = format!("Bearer {}", self.token);
        let key = idempotency_key.map(|key| ("idempotency-key", key));
        for (name, text) in key.into_iter().chain([("authorization", &*bearer)]) {
            let mut value = AsciiMetadataValue::try_from(text)
                .map_err(|_| Status::invalid_argument(format!("`{name}` cannot be a header")))?;
            value.set_sensitive(true);
            request.metadata_mut().insert(name, value);
        }
        with_timeout(unary(self.channel.clone(), path, request)).await
    }
}

async fn call_without_token<C: Call>(channel: Channel, request: C) -> Result<C::Reply, Status> {
    let request = Request::new(request.encode_to_vec().into());
    let reply = unary(channel, C::PATH, request).await?.into_inner();
    Message::decode(reply).map_err(|error| Status::internal(error.to_string()))
}

async fn unary(
    channel: Channel,
    path: &'static str,
    request: Request<Bytes>,
) -> Result<Response<Bytes>, Status> {
    let mut grpc = Grpc::new(channel);
    let ready = grpc.ready().await;
    ready.map_err(|error| Status::unavailable(error.to_string()))?;
    let reply = grpc.unary(request, PathAndQuery::from_static(path), RawCodec);
    reply.await.map_err(|status| {
        // A status with a source is the transport's, and only its innermost cause says much.
        let causes = std::iter::successors(std::error::Error::source(&status), |it| it.source());
        match causes.last() {
            Some(cause) => Status::unavailable(format!("the connection failed: {cause}")),
            None => status,
        }
    })
}

async fn with_timeout<T>(work: impl Future<Output = Result<T, Status>>) -> Result<T, Status> {
    let late = || Status::deadline_exceeded(format!("no answer in {TIMEOUT:?}"));
    let outcome = tokio::time::timeout(TIMEOUT, work).await;
    outcome.unwrap_or_else(|_| Err(late()))
}

fn during(step: &str) -> impl Fn(Status) -> Status {
    move |status| Status::new(status.code(), format!("{step}: {}", status.message()))
}

#[cfg(test)]
mod tests {
    use pulumi_provider::{Client, Context, Secret};

    use crate::cloud::Cloud;
    use crate::config::Config;

    /// Configuring connects to nothing.
    #[tokio::test]
    async fn with_only_credentials_it_addresses_the_real_cloud_over_tls() {
        let config = Config {
            token: Some(Secret::new("t1.a.b".into())),
            ..Config::default()
        };
        let cloud = Cloud::connect(&Context::default(), config).await.unwrap();
        let url = cloud.transport.url(&cloud.transport.endpoint);
        assert_eq!(url, "https://api.cloud.yandex.net:443");
    }
}
