//! Brings a base image into the store.

use anyhow::{Context, Result, bail, ensure};
use oci_client::Reference;
use oci_client::manifest::{
    IMAGE_DOCKER_LAYER_GZIP_MEDIA_TYPE, IMAGE_DOCKER_LAYER_TAR_MEDIA_TYPE,
    IMAGE_LAYER_GZIP_MEDIA_TYPE, IMAGE_LAYER_MEDIA_TYPE, ImageIndexEntry, OciDescriptor,
    OciManifest,
};
use serde_json::{Map, Value};
use tokio::sync::OnceCell;

use crate::registry::{Login, Registry, megabytes};
use crate::store::Blob;
use crate::{Pins, Platform, Store};

/// How a layer is compressed.
#[derive(Clone, Copy)]
pub(super) enum Compression {
    None,
    Gzip,
    Zstd,
}

const ZSTD_LAYER: &str = "application/vnd.oci.image.layer.v1.tar+zstd";

/// The image that another is built on, for one platform. All its layers are in the store.
#[derive(Default)]
pub struct Base {
    /// The name that the program gave, and the digest of this platform's manifest.
    pub(super) origin: Option<(String, String)>,
    pub(super) config: Map<String, Value>,
    pub(super) layers: Vec<(Compression, Blob)>,
    /// Whether it stands for a base that was not read, so that nothing is known to be missing.
    pub(super) is_unread: bool,
}

impl Base {
    /// Returns the base of an image that has none.
    pub fn empty() -> Base {
        Base::default()
    }

    /// Returns a stand-in for any base, for a run that may reach no registry.
    pub fn unread() -> Base {
        Base {
            is_unread: true,
            ..Base::default()
        }
    }

    /// Downloads what the store lacks of a base, and passes `tell` a line for each layer. It asks
    /// the registry nothing if the store has it all.
    pub async fn pull(
        store: &Store,
        pins: &Pins,
        name: &str,
        login: Option<Login>,
        platform: Platform,
        tell: impl Fn(&str),
    ) -> Result<Base> {
        let pinned = pins.resolve(name)?;
        let connected = OnceCell::new();
        let registry = || connected.get_or_try_init(|| Registry::connect(&pinned, login.clone()));
        let mut digest = pinned.digest().unwrap_or_default().to_owned();
        let manifest = loop {
            let bytes = match store.read(&digest) {
                Some(bytes) => bytes,
                None => download(store, registry().await?, &pinned, &digest).await?,
            };
            match serde_json::from_slice(&bytes).context("its manifest is not an image's")? {
                OciManifest::Image(manifest) => break manifest,
                OciManifest::ImageIndex(index) => digest = choose(&index.manifests, platform)?,
            }
        };

        let config = blob(&manifest.config)?;
        if store.read(&config.digest).is_none() {
            registry().await?.download(store, &config).await?;
        }
        let config = store.read(&config.digest).unwrap_or_default();
        let config: Map<_, _> =
            serde_json::from_slice(&config).context("its configuration is not an image's")?;
        let text = |key| config.get(key).and_then(Value::as_str).unwrap_or("unknown");
        let found = format!("{}/{}", text("os"), text("architecture"));
        ensure!(
            found == platform.to_string(),
            "it is for {found}, and the binary for {platform}. Choose another base, or set the \
             platform with `for_platform`"
        );

        let mut layers = Vec::new();
        for (index, layer) in manifest.layers.iter().enumerate() {
            let (compression, layer) = (compression(&layer.media_type)?, blob(layer)?);
            if !store.has(&layer) {
                let (count, size) = (manifest.layers.len(), megabytes(layer.size));
                tell(&format!(
                    "layer {} of {count} of {name} ({size})",
                    index + 1
                ));
                registry().await?.download(store, &layer).await?;
            }
            layers.push((compression, layer));
        }
        Ok(Base {
            origin: Some((name.to_owned(), digest)),
            config,
            layers,
            is_unread: false,
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.layers.is_empty()
    }

    /// Describes the layers by OCI's names for their types, since a manifest cannot mix in Docker's.
    pub(super) fn descriptors(&self) -> Vec<Value> {
        let describe = |(compression, blob): &(Compression, Blob)| {
            let media_type = match compression {
                Compression::None => IMAGE_LAYER_MEDIA_TYPE,
                Compression::Gzip => IMAGE_LAYER_GZIP_MEDIA_TYPE,
                Compression::Zstd => ZSTD_LAYER,
            };
            super::descriptor(media_type, blob)
        };
        self.layers.iter().map(describe).collect()
    }
}

async fn download(
    store: &Store,
    from: &Registry,
    base: &Reference,
    digest: &str,
) -> Result<Vec<u8>> {
    let bytes = from
        .manifest(&base.clone_with_digest(digest.into()))
        .await?;
    let bytes = bytes.with_context(|| {
        format!(
            "the registry no longer has {digest}. To move to a newer base, run `cargo pulumi pin`"
        )
    })?;
    let found = store.add(|out| Ok(out.write_all(&bytes)?))?;
    ensure!(
        found.digest == digest,
        "the registry gave another manifest than {digest}"
    );
    Ok(bytes)
}

/// Picks a platform's image from an index. Of several variants it takes the oldest, which runs on
/// every processor.
fn choose(entries: &[ImageIndexEntry], platform: Platform) -> Result<String> {
    let described = entries.iter().filter_map(|entry| {
        let it = entry.platform.as_ref()?;
        Some((
            format!("{}/{}", it.os, it.architecture),
            &it.variant,
            &entry.digest,
        ))
    });
    let fitting = described.clone().filter(|it| it.0 == platform.to_string());
    let Some((.., digest)) = fitting.min_by_key(|it| it.1) else {
        let others = Vec::from_iter(described.map(|it| it.0)).join(", ");
        bail!("it has no image for {platform}, only for {others}");
    };
    Ok(digest.clone())
}

fn compression(media_type: &str) -> Result<Compression> {
    Ok(match media_type {
        IMAGE_LAYER_MEDIA_TYPE | IMAGE_DOCKER_LAYER_TAR_MEDIA_TYPE => Compression::None,
        IMAGE_LAYER_GZIP_MEDIA_TYPE | IMAGE_DOCKER_LAYER_GZIP_MEDIA_TYPE => Compression::Gzip,
        ZSTD_LAYER => Compression::Zstd,
        _ => bail!("it has a layer of the type {media_type:?}, which cannot be copied"),
    })
}

fn blob(descriptor: &OciDescriptor) -> Result<Blob> {
    Ok(Blob {
        digest: descriptor.digest.clone(),
        size: descriptor.size.try_into()?,
    })
}
