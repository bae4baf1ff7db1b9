//! Keeps the cache within its size limit, by dropping what was used longest ago.
//!
//! No build loses a file by that. Each has links or copies of its own, and nothing is dropped while
//! one is being restored or saved.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Cache, INDEX, UNFINISHED};
use crate::files;

/// The file that Cargo locks while it builds in a profile's folder.
const CARGO_LOCK: &str = ".cargo-lock";

impl Cache {
    /// Drops snapshots until the rest fit, but never `latest`. If another build is using the cache,
    /// this is left to the next one that saves.
    pub(super) fn trim(&self, latest: &Path) -> Result<()> {
        let Some(_lock) = self.lock_file().filter(|it| it.try_lock().is_ok()) else {
            return Ok(());
        };
        let mut snapshots = self.snapshots();
        snapshots.sort_by_cached_key(|dir| {
            let used = dir.join(INDEX).metadata().and_then(|it| it.modified());
            (dir != latest, Reverse(used.ok()))
        });
        let mut usage = Usage::default();
        for dir in snapshots {
            if usage.add(&dir) > self.limit && dir != latest {
                // Half of a snapshot must not stay under its name.
                let name = dir.file_name().unwrap_or_default().display();
                let dropped = self.dir.join(format!("{UNFINISHED}{name}"));
                files::remove(&dropped)?;
                fs::rename(&dir, dropped)?;
            }
        }
        // This includes what a killed host has left.
        for dir in files::entries(&self.dir) {
            if has_name(&dir, UNFINISHED) {
                files::remove(&dir)?;
            }
        }
        for dir in old_builds(&self.dir.with_file_name("")) {
            if usage.add(&dir) > self.limit {
                remove_old_build(&dir)?;
            }
        }
        Ok(())
    }
}

/// The size of some folders, in which a file with several links counts once.
#[derive(Default)]
struct Usage {
    bytes: u64,
    seen: BTreeSet<(u64, u64)>,
}

impl Usage {
    /// Adds a folder, and returns the sum so far.
    fn add(&mut self, dir: &Path) -> u64 {
        let entries = walkdir::WalkDir::new(dir).into_iter().flatten();
        for file in (entries.filter_map(|it| it.metadata().ok())).filter(|it| it.is_file()) {
            #[cfg(unix)]
            let identity = {
                use std::os::unix::fs::MetadataExt;
                (file.dev(), file.ino())
            };
            #[cfg(not(unix))]
            let identity = (0, self.seen.len() as u64);
            if self.seen.insert(identity) {
                self.bytes += file.len();
            }
        }
        self.bytes
    }
}

fn has_name(path: &Path, start: &str) -> bool {
    (path.file_name().unwrap_or_default().to_string_lossy()).starts_with(start)
}

/// Lists the folders in which the first release had Cargo build, beside the snapshots.
///
/// The user may have named a folder that holds other things. Ours have a build of the runtime, and
/// unlike a target folder no finished program.
fn old_builds(root: &Path) -> Vec<PathBuf> {
    let is_ours = |dir: &PathBuf| {
        let is_result = |path: &PathBuf| path.is_file() && !has_name(path, ".");
        let compiled = files::entries(&dir.join("deps"));
        compiled.iter().any(|path| has_name(path, "libpulumi-"))
            && !files::entries(dir).iter().any(is_result)
    };
    let targets = files::entries(root).into_iter().chain([root.to_owned()]);
    targets.map(|it| it.join("debug")).filter(is_ours).collect()
}

/// Empties such a folder, unless that release is building in it.
fn remove_old_build(dir: &Path) -> Result<()> {
    let lock = File::open(dir.join(CARGO_LOCK)).ok();
    let Some(_lock) = lock.filter(|it| it.try_lock().is_ok()) else {
        return Ok(());
    };
    let parts = [".fingerprint", "build", "incremental", "deps"];
    (parts.iter()).try_for_each(|part| files::remove(&dir.join(part)))
}
