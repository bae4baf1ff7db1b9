//! Assembles an OCI image in the store, from a base, extra files and an executable.

mod base;
mod config;
mod layer;
mod libraries;

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use oci_client::manifest::{
    IMAGE_CONFIG_MEDIA_TYPE, IMAGE_LAYER_GZIP_MEDIA_TYPE, OCI_IMAGE_INDEX_MEDIA_TYPE,
    OCI_IMAGE_MEDIA_TYPE,
};
use serde_json::{Value, json};

pub use base::Base;
pub use config::Settings;

use crate::store::Blob;
use crate::{Executable, Platform, Store};
use layer::Entries;

/// An image for one platform.
pub struct Manifest {
    platform: Platform,
    blob: Blob,
}

/// Assembles the image of an executable. Fails if the executable could not start in it.
///
/// The extra files are one layer and the executable another, so an edit leaves the files' as it was.
/// Their paths start at `program`.
pub fn assemble(
    store: &Store,
    program: &Path,
    settings: &Settings,
    base: &Base,
    executable: &Executable,
) -> Result<Manifest> {
    let entrypoint = format!("/usr/local/bin/{}", executable.name);
    let (mut files, mut code) = (Entries::default(), Entries::default());
    for (source, destination) in &settings.files {
        (files.add(&program.join(source), destination))
            .with_context(|| format!("cannot put {} in the image", source.display()))?;
    }
    code.add_executable(&executable.path, &entrypoint);
    libraries::check(store, base, &files, executable)?;

    let (mut layers, mut contents) = (base.descriptors(), Vec::new());
    for mut entries in [files, code].into_iter().filter(|it| !it.is_empty()) {
        // A folder of ours would replace the base's, with its owner and mode, or a link in its place.
        if base.is_empty() {
            entries.add_parents();
        }
        let (content, packed) = entries.pack(store)?;
        layers.push(descriptor(IMAGE_LAYER_GZIP_MEDIA_TYPE, &packed));
        contents.push(content);
    }
    let config = settings.apply(
        base.config.clone(),
        executable.platform,
        &entrypoint,
        &contents,
    )?;
    let manifest = json!({
        "schemaVersion": 2,
        "mediaType": OCI_IMAGE_MEDIA_TYPE,
        "config": descriptor(IMAGE_CONFIG_MEDIA_TYPE, &add_json(store, config)?),
        "layers": layers,
    });
    Ok(Manifest {
        platform: executable.platform,
        blob: add_json(store, manifest)?,
    })
}

/// Returns the digest of the only image, or of an index of several.
///
/// One image gets no index, since Lambda refuses those.
pub fn join(store: &Store, manifests: &[Manifest]) -> Result<String> {
    ensure!(
        !manifests.is_empty(),
        "an image needs at least one platform"
    );
    if let [only] = manifests {
        return Ok(only.blob.digest.clone());
    }
    let entry = |Manifest { platform, blob }: &Manifest| {
        let mut entry = descriptor(OCI_IMAGE_MEDIA_TYPE, blob);
        entry["platform"] = json!({"os": "linux", "architecture": platform.architecture()});
        entry
    };
    let index = json!({
        "schemaVersion": 2,
        "mediaType": OCI_IMAGE_INDEX_MEDIA_TYPE,
        "manifests": Vec::from_iter(manifests.iter().map(entry)),
    });
    Ok(add_json(store, index)?.digest)
}

fn descriptor(media_type: &str, blob: &Blob) -> Value {
    json!({"mediaType": media_type, "digest": blob.digest, "size": blob.size})
}

fn add_json(store: &Store, mut value: Value) -> Result<Blob> {
    value.sort_all_objects();
    let write = |out: &mut dyn Write| Ok(serde_json::to_writer(out, &value)?);
    let blob = Blob::of(io::sink(), write)?;
    // To replace a file makes ext4 wait for the disk, which a run with no edit should not.
    match store.read(&blob.digest) {
        Some(_) => Ok(blob),
        None => store.add(write),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::elf::tests::unchecked;

    fn digest(files: &[&str]) -> Result<String> {
        let dir = tempfile::tempdir()?;
        for file in files {
            pulumi_files::write(&dir.path().join(file), file.repeat(9000).as_bytes())?;
        }
        fs::write(dir.path().join("api"), "code")?;
        let settings = serde_json::from_value(json!({"files": [["site", "/srv/site"]]}))?;
        let (store, executable) = (Store::of(dir.path()), unchecked(&dir.path().join("api")));
        let image = assemble(&store, dir.path(), &settings, &Base::empty(), &executable)?;
        join(&store, &[image])
    }

    #[test]
    fn the_digest_depends_on_nothing_but_the_content() -> Result<()> {
        let first = digest(&["site/a", "site/b/c"])?;
        assert_eq!(digest(&["site/b/c", "site/a"])?, first);
        assert_ne!(digest(&["site/a", "site/b/d"])?, first);
        // If this changes, as it may with the compressor, every user's services are deployed again.
        assert_eq!(
            first,
            "sha256:263188cf7017d8cdd1e1db059bc698d2d4c69e03b1fad284b15dd310d6e90859"
        );
        Ok(())
    }
}
