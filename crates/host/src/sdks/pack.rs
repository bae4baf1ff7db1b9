//! Packs the runtime or an SDK as an artifact, which is a folder that Cargo can depend on.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{checksum, metadata, runtime};
use crate::files;
use crate::manifest::{self, Manifest, Source};

/// Returns the artifact's path.
pub fn pack(dir: &Path, destination: &Path) -> Result<PathBuf> {
    let here = std::env::current_dir()?;
    let mut manifest = Manifest::load(&files::join(&here, dir))?;
    let destination = files::join(&here, destination);
    let name = manifest
        .name()
        .context("the folder holds no Cargo package")?
        .to_owned();
    if name == runtime::PACKAGE {
        // In its checkout the runtime is three crates that inherit from their workspace.
        let artifact = destination.join(format!("{name}-{}", runtime::VERSION));
        return runtime::write(&artifact).map(|()| artifact);
    }
    ensure!(
        metadata::read(&manifest)?.is_some(),
        "{} is neither a generated SDK nor the runtime",
        dir.display()
    );

    let source = manifest.dir.clone();
    let version = manifest.version();
    let artifact = destination.join(format!("{name}-{}", checksum::plain_version(version)));
    let mut tree = files::read_tree(&source, files::BUILT)?;
    let dependencies = manifest.dependencies();
    manifest.dir = artifact.clone();
    for mut dependency in dependencies {
        if let Some(outside) = dependency
            .dir
            .take()
            .filter(|dir| !dir.starts_with(&source))
        {
            manifest.redirect(&dependency, &Source::Folder(outside))?;
        }
    }
    tree.insert(manifest::FILE.into(), manifest.text().into_bytes());
    checksum::write(&artifact, tree).map(|()| artifact)
}
