//! Crates that the host writes into a project, and that never change under one version.
//!
//! A sealed crate's version ends with a hash of its content, and its files have one fixed time.
//! Cargo therefore compiles it again exactly when its content differs: not because
//! `pulumi install` wrote it anew, nor for a second project that shares the target directory.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};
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

/// Whether no source file of the sealed crates in these folders was edited, to judge by its time.
pub fn are_intact(dirs: Vec<PathBuf>) -> bool {
    let mut files = (dirs.iter()).flat_map(|dir| walkdir::WalkDir::new(dir.join("src")));
    files.all(|entry| {
        let metadata = entry.and_then(|entry| entry.metadata());
        metadata.is_ok_and(|it| it.is_dir() || it.modified().ok() == Some(UNIX_EPOCH + LONG_AGO))
    })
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
    hex::encode(&hash.finalize()[..8])
}

/// Makes `dir` hold the crates in `tree`, sealed. Files that are already right are not written.
pub fn write(dir: &Path, tree: Tree) -> Result<()> {
    write_parts(dir, [tree])
}

/// Like [`write`], with a seal for each part. A part's shortest manifest path is its top crate's.
pub fn write_parts(dir: &Path, parts: impl IntoIterator<Item = Tree>) -> Result<()> {
    let mut names = BTreeSet::new();
    for tree in parts {
        names.extend(tree.keys().cloned());
        write_part(dir, seal(dir, tree)?)?;
    }
    let mut stale = files::crate_files(dir)?;
    stale.retain(|name| !names.contains(name));
    (stale.iter()).try_for_each(|name| files::remove(&dir.join(name)))
}

fn is_manifest(name: &str) -> bool {
    Path::new(name).ends_with(manifest::FILE)
}

/// Puts the hash of `tree` in the version of each of its crates.
pub fn seal(dir: &Path, mut tree: Tree) -> Result<Tree> {
    let hash = hash(&tree);
    for (_, text) in tree.iter_mut().filter(|(name, _)| is_manifest(name)) {
        let mut manifest = Manifest::parse(dir, text)?;
        let version = manifest.string(&["package", "version"]);
        let version = plain_version(version.unwrap_or("0.0.0"));
        let joint = if version.contains('+') { '.' } else { '+' };
        let version = format!("{version}{joint}{MARK}{hash}");
        manifest.set(&["package"], "version", version)?;
        *text = manifest.text().into_bytes();
    }
    Ok(tree)
}

fn write_part(dir: &Path, mut tree: Tree) -> Result<()> {
    let manifests = tree.keys().filter(|name| is_manifest(name));
    let top = manifests.min_by_key(|name| name.len()).cloned();
    let (top, manifest) =
        (top.and_then(|top| tree.remove_entry(&top))).context("the SDK has no Cargo.toml")?;
    let path = dir.join(top);
    // Under an unchanged seal, a file that differs was edited. It gets today's time, so that Cargo
    // also undoes the edit.
    let new = !files::holds(&path, &manifest);
    if new {
        // Half of a crate must not be compiled under either seal.
        files::remove(&path)?;
    }
    files::write_tree(dir, &tree)?;
    for path in tree.keys().filter(|_| new).map(|name| dir.join(name)) {
        (File::options().write(true).open(&path))
            .and_then(|file| file.set_modified(UNIX_EPOCH + LONG_AGO))
            .with_context(|| format!("cannot set the time of {}", path.display()))?;
    }
    files::write(&path, &manifest)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn part(folder: &str, code: &str) -> Tree {
        let manifest = "[package]\nname = \"a\"\nversion = \"1.0.0\"\n";
        Tree::from([
            (format!("{folder}Cargo.toml"), manifest.into()),
            (format!("{folder}src/lib.rs"), code.into()),
        ])
    }

    #[test]
    fn a_change_to_one_part_leaves_the_other_as_it_was() -> Result<()> {
        let dir = tempfile::tempdir()?;
        let read = |name| files::read_text(&dir.path().join(name));
        let manifests = || anyhow::Ok((read("Cargo.toml")?, read("inner/Cargo.toml")?));
        write_parts(dir.path(), [part("", "same"), part("inner/", "old")])?;
        let before = manifests()?;
        write_parts(dir.path(), [part("", "same"), part("inner/", "new")])?;
        let after = manifests()?;
        assert!(before.0 == after.0 && before.1 != after.1);

        write(dir.path(), part("", "same"))?;
        assert_eq!(files::read_crate(dir.path())?.len(), 2);
        Ok(())
    }
}
