//! Finds the files of compiled crates in a build folder, and gives them to another.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::messages::Unit;
use crate::files;

/// Some of the units in a build folder.
pub struct Compiled {
    pub dir: PathBuf,
    pub units: Vec<Unit>,
    hashes: BTreeSet<String>,
}

impl Compiled {
    pub fn new(dir: PathBuf, units: Vec<Unit>) -> Compiled {
        // Each file of a unit has the unit's hash in its path, and Cargo has named one such path.
        let named = (units.iter()).flat_map(|it| it.filenames.iter().chain(&it.out_dir));
        let named = named.filter_map(|path| path.strip_prefix(&dir).ok());
        let hashes = named.flat_map(hashes).map(str::to_owned).collect();
        Compiled { dir, units, hashes }
    }

    pub fn is_empty(&self) -> bool {
        self.hashes.is_empty()
    }

    /// Returns a hash that stands for this set of units.
    pub fn name(&self) -> String {
        files::digest(&self.hashes)
    }

    /// Lists the units' files and folders, as [`list`] does.
    pub fn paths(&self) -> Result<Vec<PathBuf>> {
        let mut paths = list(&self.dir)?;
        paths.retain(|path| hashes(path).any(|hash| self.hashes.contains(hash)));
        Ok(paths)
    }
}

/// Returns whether a word has the form of a unit's hash, which that of [`Compiled::name`] has too.
pub fn is_hash(word: &str) -> bool {
    word.len() == 16 && word.bytes().all(|it| it.is_ascii_hexdigit())
}

/// Lists the hashes in a path within a build folder.
pub fn hashes(path: &Path) -> impl Iterator<Item = &str> {
    let words = (path.to_str().unwrap_or_default()).split(['/', '\\', '-', '.']);
    words.filter(|word| is_hash(word))
}

/// Lists what a build folder holds by relative paths, apart from rustc's incremental state.
pub fn list(dir: &Path) -> Result<Vec<PathBuf>> {
    let walk = walkdir::WalkDir::new(dir).follow_links(true).into_iter();
    let walk = walk.filter_entry(|it| it.file_name() != "incremental" || it.depth() > 3);
    (walk.map(|entry| Ok(entry?.path().strip_prefix(dir)?.to_owned()))).collect()
}

/// Gives one build folder these files and folders of another. Large files become hard links.
pub fn share(from: &Path, to: &Path, paths: &[PathBuf]) -> Result<()> {
    for path in paths {
        let (from, to) = (from.join(path), to.join(path));
        match from.is_dir() {
            true => fs::create_dir_all(to)?,
            false => pulumi_files::share_artifact(&from, &to)?,
        }
    }
    Ok(())
}

#[cfg(test)]
impl Compiled {
    /// Writes a library with this content for each of these one-letter crates, as Cargo would.
    pub fn fake(dir: PathBuf, names: &str, content: &[u8]) -> Result<Compiled> {
        let mut units = Vec::new();
        for name in names.chars() {
            let unit = format!("{name}-{:016x}", u32::from(name));
            let library = dir.join(format!("debug/deps/lib{unit}.rlib"));
            files::write(&library, content)?;
            files::write(&dir.join(format!("debug/.fingerprint/{unit}/lib")), b"")?;
            let id = format!("registry+index#{name}@1.0.0");
            let message = serde_json::json!({"package_id": id, "filenames": [library]});
            units.push(serde_json::from_value(message)?);
        }
        Ok(Compiled::new(dir, units))
    }
}
