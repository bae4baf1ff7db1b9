//! Crates that the host writes into a project, and that never change under one version.
//!
//! A sealed crate's version ends with a hash of its content, and its files have one fixed time.
//! Cargo therefore compiles it again exactly when its content differs: not because
//! `pulumi install` wrote it anew, nor for a second project that shares the target directory.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use crate::files::{self, Tree};
use crate::manifest::{self, Manifest};

const MARK: &str = "sealed-";

/// The files' time: before any build, and late enough for every file system and archive format.
const LONG_AGO: Duration = Duration::from_secs(1_000_000_000);

pub fn is_sealed(manifest: &Manifest) -> bool {
    let version = manifest.string(&["package", "version"]).unwrap_or_default();
    plain_version(version) != version
}

/// A version without its seal.
pub fn plain_version(version: &str) -> &str {
    match version.rsplit_once(MARK) {
        Some((plain, _)) if plain.contains('+') => plain.trim_end_matches(['+', '.']),
        _ => version,
    }
}

pub fn hash(tree: &Tree) -> String {
    let mut hash = Sha256::new();
    // The schema is large, and is not compiled.
    for (name, content) in tree.iter().filter(|(name, _)| *name != super::SCHEMA) {
        hash.update(format!("{name}\0{}\0", content.len()));
        hash.update(content);
    }
    let hash = hash.finalize();
    hash[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Makes `dir` hold the crates in `tree`, sealed. Files that are already right are not written.
pub fn write(dir: &Path, mut tree: Tree) -> Result<()> {
    let hash = hash(&tree);
    for (name, text) in &mut tree {
        if Path::new(name).ends_with(manifest::FILE) {
            let mut manifest = Manifest::parse(dir, text)?;
            let version = manifest.string(&["package", "version"]);
            let version = plain_version(version.unwrap_or("0.0.0"));
            let joint = if version.contains('+') { '.' } else { '+' };
            manifest.set(
                &["package"],
                "version",
                format!("{version}{joint}{MARK}{hash}"),
            )?;
            *text = manifest.text().into_bytes();
        }
    }

    let path = dir.join(manifest::FILE);
    let manifest = tree
        .remove(manifest::FILE)
        .context("the SDK has no Cargo.toml")?;
    // Under an unchanged seal, a file that differs was edited. It gets today's time, so that Cargo
    // also undoes the edit.
    let new = !files::holds(&path, &manifest);
    if new {
        // Half of a crate must not be compiled under either seal.
        files::remove(&path)?;
    }
    files::write_tree(dir, &tree)?;
    for name in files::crate_files(dir)? {
        let path = dir.join(&name);
        if !tree.contains_key(&name) && name != manifest::FILE {
            files::remove(&path)?;
        } else if new {
            (File::options().write(true).open(&path))
                .and_then(|file| file.set_modified(UNIX_EPOCH + LONG_AGO))
                .with_context(|| format!("cannot set the time of {}", path.display()))?;
        }
    }
    files::write(&path, &manifest)
}
