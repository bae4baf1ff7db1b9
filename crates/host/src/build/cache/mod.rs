//! Shares compiled dependencies between a user's projects.
//!
//! Cargo never builds in the cache. After a build, the host saves a snapshot of the crates whose
//! version stands for their content: those from a registry or from git, and unedited generated ones.
//! A project whose dependencies are new starts from the snapshot that has most of them, and Cargo
//! compiles the rest. Snapshots are never mixed, because rustc accepts a compiled crate only beside
//! the very builds of its dependencies that it was compiled against.
//!
//! Large files are hard links, so most of a snapshot takes no space of its own.

mod limit;

use std::collections::BTreeSet;
use std::fs::{self, DirBuilder, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};

use super::compiled::{self, Compiled};
use super::messages::Unit;
use crate::sdks::checksum;
use crate::{cargo, files};

/// The variable that names another folder for the cache, or is `off`.
const CACHE_VAR: &str = "PULUMI_RUST_BUILD_CACHE";

/// The variable that sets the cache's size limit, in millions of bytes.
const LIMIT_VAR: &str = "PULUMI_RUST_BUILD_CACHE_MAX_MB";

/// The default limit, which has room for some twenty projects that share nothing.
const DEFAULT_LIMIT_MB: u64 = 2000;

/// The folder of the snapshots within the cache. Another layout must take another name.
const SNAPSHOTS: &str = "v1";

/// The file that lists the shareable crates in a snapshot or a build folder, one on each line.
/// In a snapshot, its time is that of the last use.
const INDEX: &str = "crates.txt";

/// How the name of a snapshot begins while it is being saved or dropped.
const UNFINISHED: &str = ".tmp";

/// The flags with which `cargo tree` lists what [`Cache::restore`] needs.
pub const TREE_FLAGS: [&str; 4] = [
    "--edges=no-dev",
    "--prefix=none",
    "--color=never",
    "--format={p}|{f}|",
];

#[derive(Clone)]
pub struct Cache {
    dir: PathBuf,
    /// The size limit, in bytes.
    limit: u64,
}

impl Cache {
    /// Returns the user's cache, unless it is turned off.
    pub fn from_env() -> Result<Option<Cache>> {
        let dir = match std::env::var_os(CACHE_VAR).filter(|dir| !dir.is_empty()) {
            None => cargo::home().map(|home| home.join("pulumi-build")),
            Some(off) if off == "off" => None,
            Some(dir) => Some(std::path::absolute(dir).context(CACHE_VAR)?),
        };
        let dir = dir.map(|dir| dir.join(SNAPSHOTS));
        let megabytes = match std::env::var_os(LIMIT_VAR).filter(|it| !it.is_empty()) {
            None => DEFAULT_LIMIT_MB,
            Some(text) => (text.to_string_lossy().trim().parse().ok()).with_context(|| {
                format!("{LIMIT_VAR} is {text:?}, but must be a number of megabytes, such as 2000")
            })?,
        };
        let limit = megabytes.saturating_mul(1_000_000);
        Ok(dir.map(|dir| Cache { dir, limit }))
    }

    /// Replaces a build folder with a snapshot, if one has more of the crates in `cargo tree`'s list.
    pub fn restore(&self, tree: &[u8], build_dir: &Path) -> Result<()> {
        if !self.is_private() {
            return Ok(());
        }
        let _held = self.hold();
        let tree = String::from_utf8_lossy(tree);
        let wanted: BTreeSet<_> = tree.lines().filter_map(tree_entry).collect();
        let useful = |dir: &Path| &read_index(dir) & &wanted;
        let built = useful(build_dir);
        // An SDK takes longer to compile than all the small crates together.
        let is_generated = |entry: &&String| {
            let version = entry.split(' ').nth(1).unwrap_or_default();
            checksum::plain_version(version) != version
        };
        let scored = self.snapshots().into_iter().filter_map(|dir| {
            let (crates, saved) = (useful(&dir), dir.metadata().ok()?.modified().ok()?);
            let score = (crates.iter().filter(is_generated).count(), crates.len());
            (crates.is_superset(&built) && crates != built).then_some((score, saved, dir))
        });
        if let Some((.., snapshot)) = scored.max() {
            touch(&snapshot);
            files::remove(build_dir)?;
            let paths = compiled::list(&snapshot);
            if (paths.and_then(|paths| compiled::share(&snapshot, build_dir, &paths))).is_err() {
                // Someone is deleting the cache, and half a snapshot is worse than none.
                files::remove(build_dir)?;
            }
        }
        Ok(())
    }

    /// Notes that a build has used these units. Returns whether the cache has them.
    pub fn mark_used(&self, compiled: &Compiled) -> bool {
        let snapshot = self.dir.join(compiled.name());
        touch(&snapshot);
        snapshot.exists()
    }

    /// Saves these units of a build, unless the cache has them. The run goes on if that fails.
    pub fn save(&self, compiled: &Compiled) {
        let has_news = compiled.units.iter().any(Unit::is_new);
        if let (Err(error), true) = (self.try_save(compiled), has_news) {
            let _ = writeln!(
                std::io::stderr(),
                "warning: cannot save this build for other projects in {}: {error:#}\n\
                 hint: set {CACHE_VAR} to a folder that you can write to, or to `off`.",
                self.dir.display()
            );
        }
    }

    fn try_save(&self, compiled: &Compiled) -> Result<()> {
        let snapshot = self.dir.join(compiled.name());
        if self.mark_used(compiled) {
            return Ok(());
        }
        let mut folder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&self.dir)?;
        anyhow::ensure!(self.is_private(), "another user owns it or can write to it");

        // It gets its name in one step, so nobody restores half of it.
        let held = self.hold();
        let staged = tempfile::TempDir::with_prefix_in(UNFINISHED, &self.dir)?;
        compiled::share(&compiled.dir, staged.path(), &compiled.paths()?)?;
        record(staged.path(), compiled.units.iter())?;
        match fs::rename(staged.path(), &snapshot) {
            Err(error) if !snapshot.exists() => return Err(error.into()),
            _ => drop(staged),
        }
        // A process that is just being started may have a copy of the open file, so closing it is
        // not enough.
        held.map(|held| held.unlock()).transpose()?;
        self.trim(&snapshot)
    }

    fn snapshots(&self) -> Vec<PathBuf> {
        let mut dirs = files::entries(&self.dir);
        dirs.retain(|dir| {
            compiled::is_hash(&dir.file_name().unwrap_or_default().to_string_lossy())
        });
        dirs
    }

    /// Keeps anything from being dropped until the result is.
    fn hold(&self) -> Option<File> {
        self.lock_file().filter(|it| it.lock_shared().is_ok())
    }

    /// Opens the cache's lock, which one who may only read the cache can take too.
    fn lock_file(&self) -> Option<File> {
        let path = self.dir.join("lock");
        File::create(&path).or_else(|_| File::open(&path)).ok()
    }

    /// Returns whether only this user, or root, can have put code in the cache.
    fn is_private(&self) -> bool {
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            let owners = [0, rustix::process::geteuid().as_raw()];
            let is_private =
                |it: fs::Metadata| owners.contains(&it.uid()) && it.mode() & 0o022 == 0;
            self.dir.metadata().is_ok_and(is_private)
        }
        #[cfg(not(unix))]
        self.dir.is_dir()
    }
}

/// Adds the crates that were compiled to a folder's index.
pub fn record<'a>(dir: &Path, units: impl Iterator<Item = &'a Unit>) -> Result<()> {
    let mut index = read_index(dir);
    for unit in units.filter(|unit| unit.out_dir.is_none()) {
        let (name, version) = unit.name_and_version();
        index.insert(entry(name, version, unit.features.iter().map(|it| &**it)));
    }
    files::write(
        &dir.join(INDEX),
        Vec::from_iter(index).join("\n").as_bytes(),
    )
}

fn read_index(dir: &Path) -> BTreeSet<String> {
    let text = fs::read_to_string(dir.join(INDEX)).unwrap_or_default();
    text.lines().map(str::to_owned).collect()
}

fn entry<'a>(name: &str, version: &str, features: impl Iterator<Item = &'a str>) -> String {
    let features = Vec::from_iter(BTreeSet::from_iter(features));
    format!("{name} {version} {}", features.join(","))
}

/// Reads a line such as `name v1.0.0 (place)|a,b|` as an entry of an index.
fn tree_entry(line: &str) -> Option<String> {
    let (package, features) = line.rsplit_once('|')?.0.rsplit_once('|')?;
    let (name, version) = cargo::tree_package(package)?;
    Some(entry(name, version, features.split(',')))
}

/// Notes that a snapshot is being used, unless the cache is read-only.
fn touch(snapshot: &Path) {
    let index = File::options().write(true).open(snapshot.join(INDEX));
    let _ = index.and_then(|index| index.set_modified(SystemTime::now()));
}

#[cfg(test)]
mod tests;
