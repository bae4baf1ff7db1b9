//! Talks to one repository of a container registry.

mod credentials;
mod delete;
mod failure;
mod names;
mod push;
mod request;

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use backon::{BackoffBuilder, ExponentialBuilder};
use oci_client::client::{ClientConfig, ClientProtocol};
use oci_client::errors::OciDistributionError;
use oci_client::manifest::{
    IMAGE_MANIFEST_LIST_MEDIA_TYPE, IMAGE_MANIFEST_MEDIA_TYPE, OCI_IMAGE_INDEX_MEDIA_TYPE,
    OCI_IMAGE_MEDIA_TYPE,
};
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference};
use tokio_util::io::InspectWriter;

pub use credentials::Login;
pub use failure::is_denied;
pub use names::{image, is_tag, repository};
pub use push::parts;

use crate::Store;
use crate::store::Blob;
use failure::{Failure, Kind};

const MANIFEST_TYPES: [&str; 4] = [
    OCI_IMAGE_INDEX_MEDIA_TYPE,
    OCI_IMAGE_MEDIA_TYPE,
    IMAGE_MANIFEST_LIST_MEDIA_TYPE,
    IMAGE_MANIFEST_MEDIA_TYPE,
];

/// The waits between attempts, which are 31 seconds in all.
const RETRIES: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(500))
    .with_max_times(6);

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);

/// How long a request may move no byte. A registry is silent while it checks a large layer.
const STALLED: Duration = Duration::from_secs(120);

/// A repository, and the credentials for it.
pub struct Registry {
    repository: Reference,
    client: Client,
    /// For the requests that the other client lacks.
    http: reqwest::Client,
    auth: RegistryAuth,
    /// Where the credentials came from.
    auth_source: &'static str,
    /// How many bytes the transfer that is under way has moved.
    moved: Arc<AtomicU64>,
}

impl Registry {
    /// Prepares for requests, with these credentials or else Docker's.
    pub async fn connect(repository: &Reference, login: Option<Login>) -> Result<Registry> {
        let host = repository.resolve_registry();
        let (auth, auth_source) = credentials::find(host, login).await?;
        // It fails only if it has been done.
        #[allow(deprecated, reason = "the other provider takes minutes to build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut http = reqwest::Client::builder().timeout(STALLED);
        let mut config = ClientConfig {
            // Google's Artifact Registry takes no upload in chunks.
            use_monolithic_push: true,
            connect_timeout: Some(CONNECT_TIMEOUT),
            ..ClientConfig::default()
        };
        if names::is_loopback(host) {
            config.protocol = ClientProtocol::HttpsExcept(vec![host.to_owned()]);
            // Plain HTTP must not pass through the environment's proxy. To turn that off in this
            // client, one names a proxy and the hosts that bypass it.
            config.http_proxy = Some(format!("http://{host}"));
            config.no_proxy = Some("localhost,127.0.0.0/8,::1".into());
            http = http.no_proxy();
        }
        // This fails on a machine with no root certificates, where the other client would panic.
        let http = http.build().context("cannot set up HTTPS")?;
        let client = Client::try_from(config)?;
        client.store_auth_if_needed(host, &auth).await;
        Ok(Registry {
            repository: repository.clone(),
            client,
            http,
            auth,
            auth_source,
            moved: Arc::default(),
        })
    }

    /// Returns a reference to a digest in this repository.
    pub fn at(&self, digest: &str) -> Reference {
        self.repository.clone_with_digest(digest.to_owned())
    }

    fn tagged(&self, tag: &str) -> Reference {
        let (registry, repository) = (self.repository.registry(), self.repository.repository());
        Reference::with_tag(registry.into(), repository.into(), tag.into())
    }

    /// Returns the digest of an image, if it is there.
    pub async fn digest(&self, image: &Reference) -> Result<Option<String>> {
        let ask = || self.client.fetch_manifest_digest(image, &self.auth);
        self.optional(ask).await
    }

    /// Returns whether a tag stands for this digest now.
    pub async fn is_tagged(&self, digest: &str, tag: &str) -> Result<bool> {
        Ok(self.digest(&self.tagged(tag)).await?.as_deref() == Some(digest))
    }

    /// Returns the manifest of an image, if it is there.
    pub async fn manifest(&self, image: &Reference) -> Result<Option<Vec<u8>>> {
        let ask = || {
            self.client
                .pull_manifest_raw(image, &self.auth, &MANIFEST_TYPES)
        };
        Ok(self.optional(ask).await?.map(|(bytes, _)| bytes.into()))
    }

    /// Downloads a blob into the store. The client checks its digest.
    pub(crate) async fn download(&self, store: &Store, blob: &Blob) -> Result<()> {
        let (path, partial) = (store.path(&blob.digest)?, store.begin()?);
        let attempt = || async {
            let file = tokio::fs::File::create(partial.path()).await?;
            let file = InspectWriter::new(file, |bytes| {
                self.moved.fetch_add(bytes.len() as u64, Ordering::Relaxed);
            });
            (self.client.pull_blob(&self.repository, &*blob.digest, file)).await
        };
        self.retry(attempt).await?;
        store.keep(partial, &path)
    }

    async fn optional<T, F>(&self, attempt: impl Fn() -> F) -> Result<Option<T>>
    where
        F: Future<Output = Result<T, OciDistributionError>>,
    {
        match self.retry(attempt).await {
            Err(error) if failure::kind(&error) == Some(Kind::Missing) => Ok(None),
            answer => answer.map(Some),
        }
    }

    /// Repeats a request while it fails in a way that may pass.
    async fn retry<T, F>(&self, attempt: impl Fn() -> F) -> Result<T>
    where
        F: Future<Output = Result<T, OciDistributionError>>,
    {
        let (mut waits, mut was_denied) = (RETRIES.build(), false);
        loop {
            let failure = match self.until_stalled(attempt()).await {
                Ok(answer) => return Ok(answer),
                Err(failure) if failure.kind == Kind::Denied => {
                    self.outage().await.unwrap_or(failure)
                }
                Err(failure) => failure,
            };
            let may_pass = match failure.kind {
                Kind::Transient => true,
                // An outage may have ended just after it caused the denial.
                Kind::Denied => !std::mem::replace(&mut was_denied, true),
                Kind::Missing | Kind::Other => false,
            };
            match waits.next().filter(|_| may_pass) {
                Some(wait) => tokio::time::sleep(wait).await,
                None => return Err(self.explain(failure)),
            }
        }
    }

    /// Returns the failure that keeps us from signing in, if that may pass. The client hides it: it
    /// sends its request without a token, and reports the denial.
    async fn outage(&self) -> Option<Failure> {
        let failure = Failure::from(self.send(reqwest::Method::GET, "").await.err()?);
        (failure.kind == Kind::Transient).then_some(failure)
    }

    async fn until_stalled<T>(
        &self,
        request: impl Future<Output = Result<T, OciDistributionError>>,
    ) -> Result<T, Failure> {
        self.moved.store(0, Ordering::Relaxed);
        let (mut request, mut moved) = (pin!(request), 0);
        loop {
            if let Ok(answer) = tokio::time::timeout(STALLED, &mut request).await {
                return answer.map_err(Failure::from);
            }
            if std::mem::replace(&mut moved, self.moved.load(Ordering::Relaxed)) == moved {
                return Err(Failure::stalled(STALLED));
            }
        }
    }

    fn explain(&self, failure: Failure) -> anyhow::Error {
        let (host, source) = (self.repository.resolve_registry(), self.auth_source);
        let context = match failure.kind {
            Kind::Denied => format!(
                "the registry {host} denied access, with {source}. Run `docker login {host}`, or \
                 give the image its credentials"
            ),
            Kind::Transient => format!("the registry {host} kept failing"),
            Kind::Missing | Kind::Other => format!("a request to the registry {host} failed"),
        };
        anyhow!(failure).context(context)
    }
}

/// Writes a size for a message.
pub fn megabytes(size: u64) -> String {
    format!("{:.1} MB", size as f64 / 1e6)
}
