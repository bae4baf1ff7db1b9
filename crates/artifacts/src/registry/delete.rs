//! Deletes an image.

use anyhow::Result;
use oci_client::errors::OciDistributionError as Error;
use reqwest::Method;

use super::Registry;
use super::push::{own_tag, parts};

impl Registry {
    /// Deletes an image, its platforms' images and those of its tags that have not moved. It leaves
    /// any that `is_needed`.
    pub async fn delete(
        &self,
        digest: &str,
        tags: &[String],
        is_needed: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let Some(manifest) = self.manifest(&self.at(digest)).await? else {
            return Ok(());
        };
        for digest in [digest.to_owned()].into_iter().chain(parts(&manifest)) {
            if is_needed(&digest) {
                continue;
            }
            // Some registries delete no image that has a tag, and others delete no tag. So only
            // the answer for the image counts.
            for tag in tags.iter().map(String::as_str).chain([own_tag(&digest)?]) {
                if self.is_tagged(&digest, tag).await? {
                    let _ = self.delete_manifest(tag).await;
                }
            }
            self.optional(|| self.delete_manifest(&digest)).await?;
        }
        Ok(())
    }

    async fn delete_manifest(&self, name: &str) -> Result<(), Error> {
        let path = format!("{}/manifests/{name}", self.repository.repository());
        self.send(Method::DELETE, &path).await
    }
}
