//! Gives plain Cargo the dependencies that a run has compiled, so that `cargo test` finds them built.
//!
//! Files go only this way. Plain Cargo may compile an edited SDK under the name of the real one, so
//! the host takes nothing from its folder. Nothing there is replaced either, since an editor's build
//! or another member's may rest on it.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::compiled::{self, Compiled};
use crate::files;

/// The kinds of file that rustc accepts only in the very build that their users were compiled against.
const LIBRARIES: [&str; 5] = ["rlib", "rmeta", "so", "dylib", "dll"];

/// Adds the units that Cargo's own build folder lacks, if they fit those that it has. Returns
/// `false` if Cargo is at work there, so that this is worth trying again.
pub fn seed(compiled: &Compiled, cargo_build_dir: &Path) -> Result<bool> {
    let profile = cargo_build_dir.join("debug");
    fs::create_dir_all(&profile)?;
    let lock = File::create(profile.join(".cargo-lock"))?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => return Ok(false),
        locked => locked?,
    }

    let paths = compiled.paths()?;
    // Cargo makes the folders of a build's units before it compiles any, so only files count.
    let found = (paths.iter()).filter(|path| cargo_build_dir.join(path).is_file());
    let found: BTreeSet<_> = found.flat_map(|path| compiled::hashes(path)).collect();
    let is_found = |path: &PathBuf| compiled::hashes(path).any(|hash| found.contains(hash));
    let (present, mut missing): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(is_found);

    let is_library = |path: &&PathBuf| {
        (path.extension()).is_some_and(|kind| LIBRARIES.iter().any(|it| kind == *it))
    };
    let is_same = |path: &PathBuf| {
        let ours = fs::read(compiled.dir.join(path));
        ours.is_ok_and(|ours| files::holds(&cargo_build_dir.join(path), &ours))
    };
    if !missing.is_empty() && present.iter().filter(is_library).all(is_same) {
        // Cargo trusts no file without its fingerprint, so this may be killed at any point.
        missing.sort_by_key(|path| path.to_string_lossy().contains("fingerprint"));
        compiled::share(&compiled.dir, cargo_build_dir, &missing)?;
    }
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_added_only_beside_the_same_builds_and_while_cargo_is_idle() -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let at = |name| scratch.path().join(name);
        let ours = Compiled::fake(at("ours"), "ab", b"ours")?;
        let libraries = |name| -> Result<Vec<String>> {
            let paths = files::entries(&at(name).join("debug/deps"));
            paths.iter().map(|path| files::read_text(path)).collect()
        };

        Compiled::fake(at("other"), "a", b"theirs")?;
        assert!(seed(&ours, &at("other"))?);
        assert_eq!(libraries("other")?, ["theirs"]);

        Compiled::fake(at("same"), "a", b"ours")?;
        let cargo = File::create(at("same/debug/.cargo-lock"))?;
        cargo.lock()?;
        assert!(!seed(&ours, &at("same"))?);
        assert_eq!(libraries("same")?, ["ours"]);
        cargo.unlock()?;
        assert!(seed(&ours, &at("same"))?);
        assert_eq!(libraries("same")?, ["ours", "ours"]);
        Ok(())
    }
}
