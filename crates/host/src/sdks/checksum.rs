//! Writes generated crates so that a version always stands for the same content.
//!
//! Each crate's version ends with a checksum of its sources, and its files have one fixed time.
//! Cargo therefore compiles it again exactly when its content differs, and not because
//! `pulumi install` wrote it anew. Projects can share its build, and Cargo.lock pins its content.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use pulumi_sandbox::SCHEMA_FILE;

use super::stamp::{self, ROOT};
use crate::files::{self, Tree};
use crate::manifest::{self, Manifest};

/// The text before the checksum in a version. Users' lock files hold it.
const PREFIX: &str = "sealed-";

/// The files of a crate that are committed.
pub const COMMITTED: [&str; 2] = [manifest::FILE, ROOT];

/// Returns whether a crate's version has a checksum.
pub fn is_present(manifest: &Manifest) -> bool {
    of(manifest.version()).is_some()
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

/// Returns the checksum in a version.
pub fn of(version: &str) -> Option<&str> {
    let (plain, checksum) = version.rsplit_once(PREFIX)?;
    plain.contains('+').then_some(checksum)
}

/// Returns a version without its checksum.
pub fn plain_version(version: &str) -> &str {
    match version.rsplit_once(PREFIX) {
        Some((plain, _)) if plain.contains('+') => plain.trim_end_matches(['+', '.']),
        _ => version,
    }
}

/// Returns a crate's root as it was generated: without its stamp, or the line ends that git gave it.
fn plain_root(manifest: &Manifest, root: &[u8]) -> String {
    let root = String::from_utf8_lossy(root).replace("\r\n", "\n");
    stamp::release(&root, of(manifest.version()).unwrap_or_default())
}

/// Computes a crate's version from `sources`, the files in its `src` in order of their names.
fn version_with_checksum<'a>(
    manifest: &Manifest,
    sources: impl Iterator<Item = (&'a str, &'a [u8])>,
) -> Result<String> {
    let version = plain_version(manifest.version());
    let mut plain = manifest.clone();
    plain.set(&["package"], "version", version)?;
    let sources = sources.filter(|(name, _)| !stamp::is_stamp(name));
    let sources = files::digest(sources.flat_map(|(name, text)| {
        let text = match name {
            "lib.rs" => Cow::Owned(plain_root(manifest, text).into_bytes()),
            _ => Cow::Borrowed(text),
        };
        [Cow::Borrowed(name.as_bytes()), text]
    }));
    let checksum = files::digest([plain.text().replace("\r\n", "\n"), sources]);
    let separator = if version.contains('+') { '.' } else { '+' };
    Ok(format!("{version}{separator}{PREFIX}{checksum}"))
}

/// Lists the folders of the crates in a tree. Each is empty, or ends with a slash.
pub fn crate_folders(tree: &Tree) -> Vec<String> {
    let folders = (tree.keys()).filter_map(|name| name.strip_suffix(manifest::FILE));
    let folders = folders.filter(|folder| folder.is_empty() || folder.ends_with('/'));
    folders.map(str::to_owned).collect()
}

/// Applies a change to the manifest of each crate in a tree that is bound for `dir`.
pub fn edit_manifests(
    dir: &Path,
    tree: &mut Tree,
    mut change: impl FnMut(&mut Manifest) -> Result<()>,
) -> Result<()> {
    for folder in crate_folders(tree) {
        let name = folder.clone() + manifest::FILE;
        let mut manifest = Manifest::parse(&files::join(dir, folder), &tree[&name])?;
        change(&mut manifest)?;
        tree.insert(name, manifest.text().into_bytes());
    }
    Ok(())
}

/// Generated crates in memory, each with its checksum and its stamp.
pub struct Sealed {
    dir: PathBuf,
    tree: Tree,
    /// The folder of each crate, and its checksum.
    crates: Vec<(String, String)>,
}

/// Makes `dir` hold the crates in `tree`, as [`Sealed::write`] does.
pub fn write(dir: &Path, tree: Tree) -> Result<()> {
    Sealed::new(dir, tree)?.write()
}

impl Sealed {
    /// Puts a checksum in the version of each crate in a tree that is bound for `dir`.
    pub fn new(dir: &Path, mut tree: Tree) -> Result<Sealed> {
        let mut crates = Vec::new();
        for folder in crate_folders(&tree) {
            let [name, root, src] = [manifest::FILE, ROOT, "src/"].map(|it| folder.clone() + it);
            let mut manifest = Manifest::parse(&dir.join(&folder), &tree[&name])?;
            tree.retain(|name, _| !name.strip_prefix(&src).is_some_and(stamp::is_stamp));
            let sources = tree.iter();
            let sources =
                sources.filter_map(|(name, text)| Some((name.strip_prefix(&src)?, &**text)));
            let version = version_with_checksum(&manifest, sources)?;
            let checksum = of(&version).unwrap_or_default().to_owned();
            if let Some(text) = tree.get_mut(&root) {
                *text = stamp::require(&plain_root(&manifest, text), &checksum).into();
            }
            manifest.set(&["package"], "version", version)?;
            tree.insert(name, manifest.text().into_bytes());
            tree.insert(folder.clone() + &stamp::path(&checksum), Vec::new());
            crates.push((folder, checksum));
        }
        let dir = dir.to_owned();
        Ok(Sealed { dir, tree, crates })
    }

    /// Returns whether the folder has this file as it should be, apart from line ends.
    fn has(&self, name: &str) -> bool {
        let plain = |text: &[u8]| String::from_utf8_lossy(text).replace("\r\n", "\n");
        let (found, wanted) = (std::fs::read(self.dir.join(name)), self.tree.get(name));
        found.is_ok_and(|found| wanted.is_some_and(|wanted| plain(&found) == plain(wanted)))
    }

    /// Returns whether the folder holds just these files.
    pub fn is_written(&self) -> Result<bool> {
        let names = files::list(&self.dir, files::BUILT)?;
        Ok(names.len() == self.tree.len() && names.iter().all(|name| self.has(name)))
    }

    /// Finds a committed file that writing would change, among the crates in `committed`.
    pub fn first_change(&self, committed: &[Manifest]) -> Option<PathBuf> {
        let is_committed = |folder: &&String| {
            let dir = files::join(&self.dir, folder);
            committed.iter().any(|it| it.dir == dir)
        };
        let folders = self.crates.iter().map(|(folder, _)| folder);
        let mut names = (folders.filter(is_committed))
            .flat_map(|folder| COMMITTED.map(|name| folder.clone() + name));
        let changed = names.find(|name| !self.has(name));
        changed.map(|name| self.dir.join(name))
    }

    /// Makes the folder hold these crates, and nothing else but schemas. Files that are already
    /// right are not written.
    pub fn write(mut self) -> Result<()> {
        let dir = self.dir.clone();
        let names: BTreeSet<_> = self.tree.keys().cloned().collect();
        let mut unstamped = Vec::new();
        for (folder, checksum) in std::mem::take(&mut self.crates) {
            let stamp = folder.clone() + &stamp::path(&checksum);
            self.tree.remove(&stamp);
            if !dir.join(&stamp).is_file() {
                // Half of a crate must not be compiled under either version.
                for path in files::entries(&dir.join(&folder).join("src")) {
                    if stamp::is_stamp(&path.file_name().unwrap_or_default().to_string_lossy()) {
                        files::remove(&path)?;
                    }
                }
                unstamped.push((folder.clone() + "src/", stamp, time(&checksum)));
            }
            for name in [ROOT, manifest::FILE].map(|name| folder.clone() + name) {
                let is_right = self.has(&name);
                if let Some(text) = self.tree.remove(&name).filter(|_| !is_right) {
                    files::write(&dir.join(name), &text)?;
                }
            }
        }
        files::write_tree(&dir, &self.tree)?;
        for name in files::list(&dir, files::BUILT)? {
            if !names.contains(&name) && !name.ends_with(SCHEMA_FILE) {
                files::remove(&dir.join(name))?;
            }
        }
        // In a crate that had its stamp, a file that differed had been edited. It keeps today's
        // time, so that Cargo undoes the edit too.
        for (src, stamp, time) in unstamped {
            let sources = names
                .iter()
                .filter(|it| it.starts_with(&src) && **it != stamp);
            for source in sources.chain([&stamp]).map(|name| dir.join(name)) {
                let mut options = File::options();
                (options
                    .write(true)
                    .create(true)
                    .truncate(false)
                    .open(&source))
                .and_then(|file| file.set_modified(time))
                .with_context(|| format!("cannot set the time of {}", source.display()))?;
            }
        }
        Ok(())
    }
}

/// Returns the time of a crate's files: before any build, and late enough for every file system and
/// archive format. It follows the checksum, or git could take a new root for the old one.
fn time(checksum: &str) -> SystemTime {
    let offset = u64::from_str_radix(checksum, 16).unwrap_or_default() % 100_000_000;
    UNIX_EPOCH + Duration::from_secs(1_000_000_000 + offset)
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

    #[test]
    fn committed_files_count_only_with_the_sources_of_their_own_version() -> Result<()> {
        let (theirs, ours) = (tempfile::tempdir()?, tempfile::tempdir()?);
        let (theirs, ours) = (theirs.path(), ours.path());
        write(theirs, crates("//! New.\n", ""))?;
        write(ours, crates("//! Old.\n", ""))?;
        // A pull, on a machine where git converts line ends.
        for name in COMMITTED {
            let text = files::read_text(&theirs.join(name))?.replace('\n', "\r\n");
            files::write(&ours.join(name), text.as_bytes())?;
        }
        let (pulled, root) = (Manifest::load(ours)?, files::read(&ours.join(ROOT))?);
        assert!(stamp::needs_restoring(&pulled) && stamp::has_old_schema(&pulled));
        stamp::mark_pending(ours)?;
        assert!(stamp::needs_restoring(&pulled) && !stamp::has_old_schema(&pulled));

        let committed = std::slice::from_ref(&pulled);
        let old = Sealed::new(ours, crates("//! Old.\n", ""))?;
        assert_eq!(old.first_change(committed), Some(pulled.path()));
        let new = Sealed::new(ours, crates("//! New.\n", "not committed"))?;
        assert_eq!(new.first_change(committed), None);
        new.write()?;
        assert!(is_intact(&pulled) && !stamp::needs_restoring(&pulled));
        assert_eq!(files::read(&ours.join(ROOT))?, root);
        Ok(())
    }
}
