//! Works with a runtime and with SDKs that are in a registry.

use anyhow::Result;

use super::runtime::{self, VERSION};
use super::{metadata, resolve};
use crate::lockfile::Lockfile;
use crate::manifest::{Manifest, Source};
use crate::{blocking, cargo, workspace};

/// Makes a generated crate take the runtime from a registry. Generated code may use what changes
/// in any release, so the version is exact.
pub fn use_runtime(manifest: &mut Manifest, registry: &str) -> Result<()> {
    let source = Source::Registry {
        name: registry.to_owned(),
        version: format!("={VERSION}"),
    };
    let mut all = manifest.dependencies();
    all.retain(|it| it.package == runtime::PACKAGE);
    all.iter().try_for_each(|it| manifest.redirect(it, &source))
}

/// Reads the manifests of all the SDKs that a package uses, whether local or published.
pub fn all_sdks(package: &Manifest) -> Result<Vec<Manifest>> {
    let mut crates = workspace::used_by(package)?.crates;
    let lock = Lockfile::read(&workspace::root(package)?.dir);
    let mut remote = lock.used_by(package.name().unwrap_or_default());
    remote.retain(|it| {
        let is_sdk = it.name.starts_with(runtime::PACKAGE) && runtime::folder(&it.name).is_none();
        is_sdk && it.source.is_some()
    });
    if !remote.is_empty() {
        let resolved = blocking::wait(cargo::output(&mut resolve::metadata_command(&package.dir)))?;
        let mut found = resolve::remote(&resolved, |it| it.name.starts_with(runtime::PACKAGE))?;
        found.retain(|sdk| {
            (remote.iter()).any(|it| sdk.name() == Some(&it.name) && sdk.version() == it.version)
        });
        crates.extend(found);
    }
    let mut sdks = Vec::new();
    for manifest in crates {
        sdks.extend(metadata::read(&manifest)?.map(|_| manifest));
    }
    Ok(sdks)
}
