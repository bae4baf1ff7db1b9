//! Gets each document once: from a folder, or from Google by way of a cache.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use pulumi_provider::{Context, Error, Result, Severity};
use reqwest::Url;
use tokio::sync::OnceCell;

use super::Document;
use crate::config::{Config, Source};
use crate::{api, files, values};

/// How long a cached document is used before it is downloaded again.
const FRESH: Duration = Duration::from_secs(24 * 60 * 60);

type Slot = Arc<OnceCell<Arc<Document>>>;

/// The documents that this process has loaded.
#[derive(Default)]
pub struct Documents(Mutex<HashMap<(Source, String), Slot>>);

impl Documents {
    pub async fn get(
        &self,
        context: &Context,
        config: &Config,
        version: &str,
    ) -> Result<Arc<Document>> {
        let slot = {
            let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            let key = (config.discovery.clone(), version.to_owned());
            slots.entry(key).or_default().clone()
        };
        let load = || load(context, config, version);
        slot.get_or_try_init(load).await.cloned()
    }
}

async fn load(context: &Context, config: &Config, version: &str) -> Result<Arc<Document>> {
    let name = format!("compute.{version}.json");
    let root = match &config.discovery {
        Source::Folder(folder) => return read(&folder.join(name), version),
        Source::Service(root) => root,
    };
    let cache = (config.home.join("discovery-1"))
        .join(&values::digest(root.as_str())[..16])
        .join(name);
    let cached = read(&cache, version);
    let written = cache.metadata().and_then(|file| file.modified());
    let age = written.ok().and_then(|written| written.elapsed().ok());
    if cached.is_ok() && age.is_some_and(|age| age < FRESH) {
        return cached;
    }
    let url = api::join(root, &format!("discovery/v1/apis/compute/{version}/rest"));
    let retries = if cached.is_ok() { 0 } else { 3 };
    match (download(config, &url, version, retries).await, cached) {
        (Ok((text, document)), _) => {
            if let Err(error) = files::write_whole(&cache, text.as_bytes()) {
                let message = format!("cannot cache {url} in {}: {error}", cache.display());
                context.log(Severity::Warning, message).await;
            }
            Ok(document)
        }
        (Err(error), Ok(stale)) => {
            let message = format!("using revision {} of {url}: {error}", stale.revision);
            context.log(Severity::Warning, message).await;
            Ok(stale)
        }
        (Err(error), Err(_)) => Err(Error::new(format!(
            "cannot get Compute's Discovery document: {error}. To work without it, set \
             PULUMI_GOOGLE_DISCOVERY to a folder that holds compute.{version}.json"
        ))),
    }
}

async fn download(
    config: &Config,
    url: &Url,
    version: &str,
    retries: usize,
) -> Result<(String, Arc<Document>)> {
    let client = api::http_client(url)?;
    let get = || async {
        let reply = client.get(url.clone()).send().await?;
        pulumi_provider_http::body(reply.error_for_status()?).await
    };
    let pauses = ExponentialBuilder::new()
        .with_min_delay(config.poll_interval)
        .with_max_times(retries);
    let body = get.retry(pauses).await?;
    let body = body.ok_or_else(|| api::ApiError::too_large(url.as_str()))?;
    let text = String::from_utf8_lossy(&body).into_owned();
    let document = parse(&text, version, url)?;
    Ok((text, document))
}

fn read(file: &Path, version: &str) -> Result<Arc<Document>> {
    let text = std::fs::read_to_string(file).map_err(|error| {
        let file = file.display();
        Error::new(format!(
            "cannot read the Discovery document {file}: {error}"
        ))
    })?;
    parse(&text, version, file.display())
}

fn parse(text: &str, version: &str, place: impl Display) -> Result<Arc<Document>> {
    let why = match Document::parse(text) {
        Ok(document) if document.id == format!("compute:{version}") => return Ok(document.into()),
        Ok(document) => format!("it describes {}", document.id),
        Err(error) => error.to_string(),
    };
    Err(Error::new(format!(
        "{place} is not the Discovery document of compute:{version}: {why}"
    )))
}
