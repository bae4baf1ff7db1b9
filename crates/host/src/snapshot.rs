//! Saves files and folders, so that a command that fails can put them back.

use std::collections::BTreeMap;
use std::fs;
#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_dir as symlink;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::files;

/// A copy of some files and folders, which also records those that were absent.
pub struct Snapshot {
    roots: Vec<PathBuf>,
    entries: BTreeMap<PathBuf, Entry>,
    /// The content of each file, named by its position in `entries`.
    copies: TempDir,
}

#[derive(PartialEq)]
enum Entry {
    Folder,
    Link(PathBuf),
    File { size: u64, modified: SystemTime },
}

impl Snapshot {
    pub fn take(roots: impl IntoIterator<Item = PathBuf>) -> Result<Snapshot> {
        let mut roots = Vec::from_iter(roots.into_iter().map(resolve));
        roots.sort();
        roots.dedup();
        let snapshot = Snapshot {
            entries: scan(&roots)?,
            copies: tempfile::tempdir().context("cannot make a temporary folder")?,
            roots,
        };
        for (index, (path, entry)) in snapshot.entries.iter().enumerate() {
            if let Entry::File { .. } = entry {
                let copied = fs::copy(path, snapshot.copy(index));
                copied.with_context(|| format!("cannot save a copy of {}", path.display()))?;
            }
        }
        Ok(snapshot)
    }

    /// Returns whether anything has been written or removed since.
    pub fn has_changed(&self) -> bool {
        !scan(&self.roots).is_ok_and(|now| now == self.entries)
    }

    /// Puts everything back. A file that had changed gets a new time, so that Cargo notices it.
    pub fn restore(&self) -> Result<()> {
        for (path, now) in scan(&self.roots)? {
            let stays = match (self.entries.get(&path), &now) {
                (Some(Entry::File { .. }), Entry::File { .. }) => true,
                (then, now) => then == Some(now),
            };
            if !stays {
                files::remove(&path)?;
            }
        }
        for (index, (path, entry)) in self.entries.iter().enumerate() {
            let failed = || format!("cannot restore {}", path.display());
            match entry {
                Entry::File { .. } => files::write(path, &files::read(&self.copy(index))?)?,
                Entry::Folder => fs::create_dir_all(path).with_context(failed)?,
                Entry::Link(_) if path.is_symlink() => {}
                Entry::Link(target) => symlink(target, path).with_context(failed)?,
            }
        }
        Ok(())
    }

    fn copy(&self, index: usize) -> PathBuf {
        self.copies.path().join(index.to_string())
    }
}

/// Returns what writing to a path would change: the target of a link, or the first folder that it
/// would create.
fn resolve(path: PathBuf) -> PathBuf {
    match path.ancestors().take_while(|it| !it.exists()).last() {
        Some(absent) => absent.to_owned(),
        None => files::canonical(&path).unwrap_or(path),
    }
}

/// Lists all that is at or under these paths, except build folders, which may be very large.
fn scan(roots: &[PathBuf]) -> Result<BTreeMap<PathBuf, Entry>> {
    let is_built = |path: &Path| path.ends_with("target") && path.join("CACHEDIR.TAG").exists();
    let mut entries = BTreeMap::new();
    for root in roots.iter().filter(|root| root.exists()) {
        let walk = walkdir::WalkDir::new(root).into_iter();
        for found in walk.filter_entry(|found| !is_built(found.path())) {
            let found = found?;
            let metadata = found.metadata()?;
            let entry = if metadata.is_symlink() {
                Entry::Link(fs::read_link(found.path())?)
            } else if metadata.is_dir() {
                Entry::Folder
            } else {
                let (size, modified) = (metadata.len(), metadata.modified()?);
                Entry::File { size, modified }
            };
            entries.insert(found.into_path(), entry);
        }
    }
    Ok(entries)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_change_is_undone_and_the_rest_is_not_written() -> Result<()> {
        let dir = tempfile::tempdir()?;
        let at = |path: &str| dir.path().join(path);
        for file in [
            "real",
            "sdks/same",
            "sdks/edited",
            "sdks/gone/lib",
            "sdks/file",
        ] {
            files::write(&at(file), file.as_bytes())?;
        }
        symlink("real", at("manifest"))?;
        symlink("same", at("sdks/link"))?;
        let before = files::read_tree(dir.path(), &[])?;
        let time = fs::metadata(at("sdks/same"))?.modified()?;
        let snapshot = Snapshot::take(["manifest", "sdks", "schemas/new", "lock"].map(at))?;
        assert!(!snapshot.has_changed());

        for path in ["sdks/gone", "sdks/file", "sdks/link"] {
            files::remove(&at(path))?;
        }
        for file in [
            "manifest",
            "lock",
            "schemas/new",
            "sdks/edited",
            "sdks/file/new",
        ] {
            files::write(&at(file), b"new")?;
        }
        assert!(snapshot.has_changed());
        snapshot.restore()?;
        assert_eq!(files::read_tree(dir.path(), &[])?, before);
        assert!(!at("schemas").exists());
        assert!(at("manifest").is_symlink() && at("sdks/link").is_symlink());
        assert_eq!(fs::metadata(at("sdks/same"))?.modified()?, time);
        Ok(())
    }
}
