//! Works with files and paths, and gives errors that name them.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, ErrorKind};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pulumi_files::MAX_SETTINGS_BYTES;
use pulumi_files::yaml::Node;
use sha2::{Digest, Sha256};

/// The content of a folder, by paths that are relative to it and separated by `/`.
pub type Tree = BTreeMap<String, Vec<u8>>;

/// Reads a file. No file that the host reads is larger than a schema may be.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    pulumi_files::read(path, pulumi_schema::MAX_BYTES).with_context(|| unreadable(path))
}

/// Reads a file of settings, such as Cargo.toml.
pub fn read_text(path: &Path) -> Result<String> {
    pulumi_files::read_text(path, MAX_SETTINGS_BYTES).with_context(|| unreadable(path))
}

/// Reads a YAML or JSON file of at most `limit` bytes.
pub fn read_mapping(path: &Path, limit: usize) -> Result<Node> {
    let mapping = pulumi_files::read_mapping(path, limit).with_context(|| unreadable(path))?;
    Ok(Node::Mapping(mapping))
}

fn unreadable(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

/// Returns a short hash of some strings of bytes.
pub fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.as_ref().len() as u64).to_le_bytes());
        hash.update(part);
    }
    hex::encode(&hash.finalize()[..8])
}

/// Returns whether a file exists with this content.
pub fn holds(path: &Path, content: &[u8]) -> bool {
    fs::read(path).is_ok_and(|old| old == content)
}

/// Returns whether `copy` is there and has the bytes of `original`. It compares them in pieces, which
/// for a large schema takes a fraction of the time to read both.
pub fn is_copy(copy: &Path, original: &Path) -> Result<bool> {
    let open = |path| fs::File::open(path).map(|file| BufReader::with_capacity(1 << 16, file));
    let compare = || {
        let (mut original, Ok(mut copy)) = (open(original)?, open(copy)) else {
            return Ok(false);
        };
        loop {
            let (ours, theirs) = (original.fill_buf()?, copy.fill_buf()?);
            let length = ours.len().min(theirs.len());
            if length == 0 || ours[..length] != theirs[..length] {
                return std::io::Result::Ok(ours == theirs);
            }
            original.consume(length);
            copy.consume(length);
        }
    };
    compare().with_context(|| format!("cannot read {}", original.display()))
}

/// Replaces a file atomically, and creates the folders above it, unless it already has this content.
pub fn write(path: &Path, content: &[u8]) -> Result<()> {
    if holds(path, content) {
        return Ok(());
    }
    pulumi_files::write(path, content).with_context(|| format!("cannot write {}", path.display()))
}

/// Removes a file or a folder, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    let removed = match path.is_dir() {
        true => fs::remove_dir_all(path),
        false => fs::remove_file(path),
    };
    match removed {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        other => other.with_context(|| format!("cannot remove {}", path.display())),
    }
}

/// Lists the entries of a folder in order, or none if it is not there.
pub fn entries(dir: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The names of what a build leaves in a crate's folder.
pub const BUILT: &[&str] = &["target", "Cargo.lock"];

/// Lists the files under a folder, except its entries that are named in `skip`.
pub fn list(dir: &Path, skip: &[&str]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    let walk = walkdir::WalkDir::new(dir).into_iter();
    for entry in walk.filter_entry(|entry| skip.iter().all(|name| dir.join(name) != entry.path())) {
        let entry = entry?;
        if !entry.file_type().is_dir() {
            names.push(relative(dir, entry.path()));
        }
    }
    Ok(names)
}

/// Reads the files that [`list`] gives.
pub fn read_tree(dir: &Path, skip: &[&str]) -> Result<Tree> {
    let file = |name: String| read(&dir.join(&name)).map(|content| (name, content));
    list(dir, skip)?.into_iter().map(file).collect()
}

/// Writes generated files, unless they already have this content. There may be thousands, and they
/// can be generated again, so this is not atomic.
pub fn write_tree(dir: &Path, tree: &Tree) -> Result<()> {
    for name in tree.keys() {
        let plain = |part| matches!(part, Component::Normal(_));
        ensure!(
            Path::new(name).components().all(plain),
            "the file name {name:?} leads out of {}",
            dir.display()
        );
    }
    for (name, content) in tree {
        let path = dir.join(name);
        if !holds(&path, content) {
            (fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(&path, content)))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
    }
    Ok(())
}

pub fn canonical(path: &Path) -> Result<PathBuf> {
    dunce::canonicalize(path).with_context(|| format!("cannot open {}", path.display()))
}

/// Joins paths and resolves `..` in the text alone, as Cargo does.
pub fn join(dir: &Path, path: impl AsRef<Path>) -> PathBuf {
    let mut joined = PathBuf::new();
    for part in dir.join(path).components() {
        match part {
            Component::ParentDir => drop(joined.pop()),
            part => joined.push(part),
        }
    }
    joined
}

/// Returns the relative path from one absolute path to another, as a manifest spells it on every system.
pub fn relative(from: &Path, to: &Path) -> String {
    let path = pathdiff::diff_paths(to, from).unwrap_or_else(|| to.to_owned());
    (path.to_string_lossy()).replace(std::path::MAIN_SEPARATOR, "/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_has_every_byte_and_no_more() -> Result<()> {
        let dir = tempfile::tempdir()?;
        let (copy, original) = (dir.path().join("copy"), dir.path().join("original"));
        let text = "x".repeat(1 << 17);
        fs::write(&original, &text)?;
        assert!(!is_copy(&copy, &original)?);
        for other in [
            &text[1..],
            &format!("{text}x"),
            &format!("{}y", &text[1..]),
            &text,
        ] {
            fs::write(&copy, other)?;
            assert_eq!(is_copy(&copy, &original)?, other == text);
        }
        Ok(())
    }
}
