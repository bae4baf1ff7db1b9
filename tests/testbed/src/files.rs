//! File operations whose errors name the file.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

/// Folders that tools fill, and that are no part of a project's source.
const BUILT: [&str; 4] = ["target", "sdks", "node_modules", "__pycache__"];

/// Reads a text file.
pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Writes a file, and makes the folders above it.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    make_parent(path)
        .and_then(|()| fs::write(path, contents))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Copies a file, and makes the folders above the copy.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    make_parent(to)
        .and_then(|()| fs::copy(from, to).map(drop))
        .with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}

/// Copies the [`sources`] of one folder into another.
pub fn copy_sources(from: &Path, to: &Path) -> Result<()> {
    sources(from)?
        .iter()
        .try_for_each(|file| copy(&from.join(file), &to.join(file)))
}

/// The files under a folder, less what tools built there: relative to it, and sorted.
pub fn sources(dir: &Path) -> Result<Vec<PathBuf>> {
    list(dir, &BUILT)
}

/// The files under a folder that are not inside a folder named in `skip`.
pub fn list(dir: &Path, skip: &[&str]) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(dir).min_depth(1).sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk
        .into_iter()
        .filter_entry(|entry| !skip.iter().any(|name| entry.file_name() == *name))
    {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.push(entry.path().strip_prefix(dir)?.to_owned());
        }
    }
    Ok(files)
}

/// Gives a target directory a file that Cargo made in another, with its time.
pub fn share_built(from: &Path, to: &Path) -> Result<()> {
    pulumi_files::share_artifact(from, to)
        .with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}

/// The bytes in all the files under a folder, or 0 if it is not there.
pub fn size(dir: &Path) -> u64 {
    let entries = WalkDir::new(dir).into_iter().flatten();
    (entries.filter_map(|entry| entry.metadata().ok()))
        .map(|metadata| metadata.len())
        .sum()
}

pub(crate) fn make_parent(path: &Path) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}
