//! Pushes an image from the store.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use oci_client::RegistryOperation;
use oci_client::manifest::{OciDescriptor, OciManifest};
use reqwest::header::HeaderValue;
use tokio_stream::StreamExt;
use tokio_util::io::ReaderStream;

use super::{Registry, megabytes};
use crate::Store;
use crate::store;

const PROGRESS: Duration = Duration::from_secs(1);

/// Lists the digests of the images in an index. Any other manifest has none.
pub fn parts(manifest: &[u8]) -> Vec<String> {
    match serde_json::from_slice(manifest) {
        Ok(OciManifest::ImageIndex(it)) => it.manifests.into_iter().map(|it| it.digest).collect(),
        _ => Vec::new(),
    }
}

/// Returns the tag that every image gets. Registries clean up images that have none, even while
/// they run, and a tag that never moves suits a repository whose tags are immutable.
pub(super) fn own_tag(digest: &str) -> Result<&str> {
    Ok(&store::digits(digest)?[..16])
}

impl Registry {
    /// Pushes what the repository lacks of an image, and then tags it. `tell` gets the progress.
    pub async fn push<F: Future<Output = ()>>(
        &self,
        store: &Store,
        digest: &str,
        tags: &[String],
        tell: impl Fn(String) -> F,
    ) -> Result<()> {
        let read = |digest: &str| {
            (store.read(digest))
                .context("the image is no longer in .artifacts; run the update again")
        };
        let whole = read(digest)?;
        // Quay makes a new repository on this request, and until then denies even a look for a blob.
        let sign_in = || (self.client).auth(&self.repository, &self.auth, RegistryOperation::Push);
        self.retry(sign_in).await?;
        for digest in parts(&whole).iter().map(String::as_str).chain([digest]) {
            let bytes = read(digest)?;
            if let OciManifest::Image(image) = serde_json::from_slice(&bytes)? {
                for blob in image.layers.iter().chain([&image.config]) {
                    self.upload(store, blob, &tell).await?;
                }
            }
            // By a tag, since the client panics if ECR answers a push by digest.
            self.tag(own_tag(digest)?, digest, &bytes).await?;
        }
        for tag in tags {
            let tagged = self.tag(tag, digest, &whole).await;
            tagged.with_context(|| format!("cannot tag the image as `{tag}`"))?;
        }
        let found = self.digest(&self.at(digest)).await?;
        ensure!(
            found.is_some(),
            "the registry took the image, and does not serve it as {digest}"
        );
        Ok(())
    }

    async fn upload<F: Future<Output = ()>>(
        &self,
        store: &Store,
        blob: &OciDescriptor,
        tell: &impl Fn(String) -> F,
    ) -> Result<()> {
        let (path, size) = (store.path(&blob.digest)?, u64::try_from(blob.size)?);
        let (client, repository, digest) = (&self.client, &self.repository, &blob.digest);
        let attempt = || async {
            // An attempt whose answer was lost may have succeeded.
            if client.blob_exists(repository, digest).await? {
                return Ok(());
            }
            let (file, moved) = (tokio::fs::File::open(&path).await?, Arc::clone(&self.moved));
            let bytes = ReaderStream::with_capacity(file, 1 << 18).map(move |bytes| {
                let bytes = bytes?;
                moved.fetch_add(bytes.len() as u64, Ordering::Relaxed);
                Ok(bytes)
            });
            let pushed = client.push_blob_stream(repository, bytes, digest, Some(size));
            pushed.await.map(drop)
        };
        let report = async {
            loop {
                tokio::time::sleep(PROGRESS).await;
                let moved = megabytes(self.moved.load(Ordering::Relaxed));
                tell(format!(
                    "pushing {digest:.19}: {moved} of {}",
                    megabytes(size)
                ))
                .await;
            }
        };
        tokio::select! {
            pushed = self.retry(attempt) => pushed,
            never = report => never,
        }
    }

    async fn tag(&self, tag: &str, digest: &str, manifest: &[u8]) -> Result<()> {
        let image = self.tagged(tag);
        // A repository whose tags are immutable may refuse even the same manifest again.
        if self.is_tagged(digest, tag).await? {
            return Ok(());
        }
        let kind: OciManifest = serde_json::from_slice(manifest)?;
        let kind = HeaderValue::from_str(kind.content_type())?;
        let push = || {
            self.client
                .push_manifest_raw(&image, manifest.to_vec(), kind.clone())
        };
        self.retry(push).await.map(drop)
    }
}
