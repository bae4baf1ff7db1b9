//! Writes the patches that give libraries the workspace's runtime and SDKs.
//!
//! A library asks for these by version from a registry that has no crates, so Cargo's resolution
//! fails if a patch is missing or does not fit. On crates.io, anyone could own a name and supply
//! the crate instead.

use std::path::Path;

use anyhow::Result;

use crate::manifest::{Dependency, INDEX, Manifest, REGISTRY, Source};
use crate::workspace::{self, PATCHES};

/// The source that stands in for the registry, which Cargo asks even about a patched crate.
const EMPTY: &str = "no-pulumi-crates";

/// Returns the settings that define the registry, each with its table and key. `empty` is a folder
/// that holds no crate.
pub fn settings(empty: &str) -> [([&'static str; 2], &'static str, &str); 4] {
    [
        (["registries", REGISTRY], "index", INDEX),
        (["source", REGISTRY], "registry", INDEX),
        (["source", REGISTRY], "replace-with", EMPTY),
        (["source", EMPTY], "directory", empty),
    ]
}

/// Returns whether a crate asks for the runtime or an SDK by way of a patch.
pub fn is_library(manifest: &Manifest) -> Result<bool> {
    let all = workspace::dependencies(manifest)?;
    Ok(all.iter().any(Dependency::is_patched))
}

/// Finds the patch for the crate `name` at a workspace's root.
pub fn find(root: &Path, name: &str) -> Result<Option<Dependency>> {
    let mut all = workspace::patches(&Manifest::load(root)?)?.into_iter();
    Ok(all.find(|it| it.package == name))
}

/// Makes the workspace at `root` supply the crate `name` from `source`.
pub fn set(root: &Path, name: &str, source: &Source) -> Result<()> {
    Manifest::configuration(root)?.update(|file| {
        if file.get(&["registries", REGISTRY]).is_none() {
            file.append(&format!(
                "\n# Libraries of components ask this registry for Pulumi's runtime and SDKs. It has \
                 no crates,\n# so they get the ones in [patch.{REGISTRY}], or none. `pulumi install` \
                 writes both.\n[registries.{REGISTRY}]\n"
            ))?;
        }
        let mut all = settings(".cargo").into_iter();
        all.try_for_each(|(table, key, text)| file.suggest(&table, key, text))
    })?;

    // `cargo publish` drops a manifest's patches before it resolves the package. But those of a
    // configuration reach every workspace below it, so they are only for a library's own.
    let mut has_library = false;
    for member in workspace::members(&Manifest::load(root)?) {
        has_library |= is_library(&Manifest::load(&member)?)?;
    }
    let mut files = [Manifest::load(root)?, Manifest::configuration(root)?];
    files.rotate_left(usize::from(has_library));
    let [chosen, other] = files;
    chosen.update(|file| match entry(file, name) {
        Some(patch) => file.redirect(&patch, source),
        None => file.add_dependency(&PATCHES, name, source),
    })?;
    remove_from(other, name)
}

/// Removes the patch for the crate `name`, of which Cargo would warn once nothing uses it.
pub fn remove(root: &Path, name: &str) -> Result<()> {
    remove_from(Manifest::load(root)?, name)?;
    remove_from(Manifest::configuration(root)?, name)
}

fn entry(file: &Manifest, name: &str) -> Option<Dependency> {
    (file.listed(&PATCHES).into_iter()).find(|it| it.package == name)
}

fn remove_from(file: Manifest, name: &str) -> Result<()> {
    file.update(|file| match entry(file, name) {
        Some(patch) => file.remove(&[PATCHES[0], PATCHES[1], patch.key()]),
        None => Ok(()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files;

    #[test]
    fn a_patch_comes_and_goes_and_the_users_files_keep_their_form() -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let root = files::canonical(scratch.path())?;
        let manifest = "# Ours.\r\n[package]\r\nname = 'app'\r\n";
        let configuration = "\u{feff}# Ours.\r\n[build]\r\njobs = 1 # Why.\r\n";
        files::write(&root.join("Cargo.toml"), manifest.as_bytes())?;
        files::write(&root.join(".cargo/config"), configuration.as_bytes())?;
        let read = |name| files::read_text(&root.join(name));

        for folder in ["old", "new"] {
            set(&root, "a", &Source::Folder(root.join(folder)))?;
        }
        let patch = "\r\n[patch.pulumi]\r\na = { path = \"new\" }\r\n";
        assert_eq!(read("Cargo.toml")?, format!("{manifest}{patch}"));
        let extended = read(".cargo/config")?;
        assert!(extended.starts_with(configuration), "{extended}");
        assert_eq!(extended.matches(&format!("{INDEX}\"\r\n")).count(), 2);

        remove(&root, "a")?;
        assert_eq!(read("Cargo.toml")?, manifest);
        Ok(())
    }
}
