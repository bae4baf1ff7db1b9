//! Writes generated crates so that a version always stands for the same content.
//!
//! Each crate's version ends with a checksum of its sources, and its files have one fixed time.
//! Cargo therefore compiles it again exactly when its content differs, and not because
//! `pulumi install` wrote it anew. Projects can share its build, and Cargo.lock pins its content.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result};
use pulumi_sandbox::SCHEMA_FILE;

use crate::files::{self, Tree};
use crate::manifest::{self, Manifest};

/// The text before the checksum in a version. Users' lock files hold it.
const PREFIX: &str = "sealed-";

/// The files' time: before any build, and late enough for every file system and archive format.
const LONG_AGO: Duration = Duration::from_secs(1_000_000_000);

/// Returns whether a crate's version has a checksum.
pub fn is_present(manifest: &Manifest) -> bool {
    plain_version(manifest.version()) != manifest.version()
}

/// Returns whether a crate has a checksum, and the sources that it stands for.
pub fn is_intact(manifest: &Manifest) -> bool {
    let sources = files::read_tree(&manifest.dir.join("src"), &[]);
    let version = sources.and_then(|sources| {
        let sources = sources.iter().map(|(name, text)| (&**name, &**text));
        version_with_checksum(manifest, sources)
    });
    version.is_ok_and(|it| it == manifest.version()) && !manifest.dir.join("build.rs").exists()
}

/// Returns a version without its checksum.
pub fn plain_version(version: &str) -> &str {
    match version.rsplit_once(PREFIX) {
        Some((plain, _)) if plain.contains('+') => plain.trim_end_matches(['+', '.']),
        _ => version,
    }
}

/// Computes a crate's version from `sources`, the files in its `src` in order of their names.
fn version_with_checksum<'a>(
    manifest: &Manifest,
    sources: impl Iterator<Item = (&'a str, &'a [u8])>,
) -> Result<String> {
    let version = plain_version(manifest.version());
    let mut plain = manifest.clone();
    plain.set(&["package"], "version", version)?;
    let sources = files::digest(sources.flat_map(|(name, text)| [name.as_bytes(), text]));
    let checksum = files::digest([plain.text(), sources]);
    let separator = if version.contains('+') { '.' } else { '+' };
    Ok(format!("{version}{separator}{PREFIX}{checksum}"))
}

/// Lists the folders of the crates in a tree. Each is empty, or ends with a slash.
fn crate_folders(tree: &Tree) -> Vec<String> {
    let folders = (tree.keys()).filter_map(|name| name.strip_suffix(manifest::FILE));
    let folders = folders.filter(|folder| folder.is_empty() || folder.ends_with('/'));
    folders.map(str::to_owned).collect()
}

/// Puts a checksum in the version of each crate in a tree.
pub fn add(dir: &Path, mut tree: Tree) -> Result<Tree> {
    for folder in crate_folders(&tree) {
        let (name, src) = (folder.clone() + manifest::FILE, folder.clone() + "src/");
        let mut manifest = Manifest::parse(&dir.join(folder), &tree[&name])?;
        let sources = tree.iter();
        let sources = sources.filter_map(|(name, text)| Some((name.strip_prefix(&src)?, &**text)));
        let version = version_with_checksum(&manifest, sources)?;
        manifest.set(&["package"], "version", version)?;
        tree.insert(name, manifest.text().into_bytes());
    }
    Ok(tree)
}

/// Makes `dir` hold the crates in `tree`, with checksums, and nothing else but schemas. Files that
/// are already right are not written.
pub fn write(dir: &Path, tree: Tree) -> Result<()> {
    let mut tree = add(dir, tree)?;
    let names: BTreeSet<_> = tree.keys().cloned().collect();
    let mut changed = Vec::new();
    for folder in crate_folders(&tree) {
        let name = folder.clone() + manifest::FILE;
        let (path, text) = (dir.join(&name), tree.remove(&name).unwrap_or_default());
        if !files::holds(&path, &text) {
            // Half of a crate must not be compiled under either version.
            files::remove(&path)?;
            changed.push((folder + "src/", path, text));
        }
    }
    files::write_tree(dir, &tree)?;
    for name in files::list(dir, files::BUILT)? {
        if !names.contains(&name) && !name.ends_with(SCHEMA_FILE) {
            files::remove(&dir.join(name))?;
        }
    }
    // In a crate whose version is unchanged, a file that differed had been edited. It keeps today's
    // time, so that Cargo undoes the edit too.
    for (src, path, text) in changed {
        for source in tree.keys().filter(|name| name.starts_with(&src)) {
            let source = dir.join(source);
            (File::options().write(true).open(&source))
                .and_then(|file| file.set_modified(UNIX_EPOCH + LONG_AGO))
                .with_context(|| format!("cannot set the time of {}", source.display()))?;
        }
        files::write(&path, &text)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn crates(outer: &str, inner: &str) -> Tree {
        let manifest = "[package]\nname = \"a\"\nversion = \"1.0.0+b\"\n";
        let files = [
            ("Cargo.toml", manifest),
            ("src/lib.rs", outer),
            ("inner/Cargo.toml", manifest),
            ("inner/src/lib.rs", inner),
        ];
        Tree::from(files.map(|(name, text)| (name.to_owned(), text.into())))
    }

    #[test]
    fn a_checksum_follows_the_content_of_its_own_crate() -> Result<()> {
        let dir = tempfile::tempdir()?;
        let load = |folder| Manifest::load(&dir.path().join(folder));
        write(dir.path(), crates("same", "old"))?;
        let (outer, inner) = (load("")?, load("inner")?);
        assert!(is_intact(&outer) && is_intact(&inner));

        write(dir.path(), crates("same", "new"))?;
        assert_eq!(load("")?.version(), outer.version());
        assert!(is_intact(&load("inner")?) && !is_intact(&inner));

        files::write(&dir.path().join("src/more.rs"), b"")?;
        assert!(!is_intact(&outer));
        write(dir.path(), crates("same", "new"))?;
        assert!(is_intact(&outer));
        Ok(())
    }
}
