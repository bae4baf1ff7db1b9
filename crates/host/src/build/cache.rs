//! Shares compiled dependencies between a user's projects.
//!
//! Cargo never builds in the cache. After a build, the host saves a snapshot of the crates whose
//! version stands for their content: those from a registry or from git, and unedited generated ones.
//! A project whose dependencies are new starts from the snapshot that has most of them, and Cargo
//! compiles the rest. Snapshots are never mixed, because rustc accepts a compiled crate only beside
//! the very builds of its dependencies that it was compiled against.
//!
//! Large files are hard links, so most of a snapshot takes no space of its own.

use std::collections::BTreeSet;
use std::fs::{self, DirBuilder};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::messages::Unit;
use crate::sdks::checksum;
use crate::{cargo, files};

/// The variable that names another folder for the cache, or is `off`.
const CACHE_VAR: &str = "PULUMI_RUST_BUILD_CACHE";

/// The folder of the snapshots within the cache. Another layout must take another name.
const SNAPSHOTS: &str = "v1";

/// The file that lists the shareable crates in a snapshot or a build folder, one on each line.
const INDEX: &str = "crates.txt";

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
        Ok(dir.map(|dir| Cache { dir }))
    }

    /// Replaces a build folder with a snapshot, if one has more of the crates in `cargo tree`'s list.
    pub fn restore(&self, tree: &[u8], build_dir: &Path) -> Result<()> {
        let tree = String::from_utf8_lossy(tree);
        let wanted: BTreeSet<_> = tree.lines().filter_map(tree_entry).collect();
        let useful = |dir: &Path| &read_index(dir) & &wanted;
        let built = useful(build_dir);
        // An SDK takes longer to compile than all the small crates together.
        let is_generated = |entry: &&String| {
            let version = entry.split(' ').nth(1).unwrap_or_default();
            checksum::plain_version(version) != version
        };
        let scored = files::entries(&self.dir).into_iter().filter_map(|dir| {
            let (crates, saved) = (useful(&dir), dir.metadata().ok()?.modified().ok()?);
            let score = (crates.iter().filter(is_generated).count(), crates.len());
            (crates.is_superset(&built) && crates != built).then_some((score, saved, dir))
        });
        if let Some((.., snapshot)) = scored.max().filter(|_| self.is_private()) {
            files::remove(build_dir)?;
            if share(&snapshot, build_dir, |_| true).is_err() {
                // Someone is deleting the cache, and half a snapshot is worse than none.
                files::remove(build_dir)?;
            }
        }
        Ok(())
    }

    /// Saves these units of a build, unless the cache has them. The run goes on if that fails.
    pub fn save(&self, build_dir: &Path, units: &[Unit]) {
        let has_news = units.iter().any(|unit| unit.fresh == Some(false));
        if let (Err(error), true) = (self.try_save(build_dir, units), has_news) {
            let _ = writeln!(
                std::io::stderr(),
                "warning: cannot save this build for other projects in {}: {error:#}\n\
                 hint: set {CACHE_VAR} to a folder that you can write to, or to `off`.",
                self.dir.display()
            );
        }
    }

    fn try_save(&self, build_dir: &Path, units: &[Unit]) -> Result<()> {
        // Each file of a unit has the unit's hash in its path, and Cargo has named one such path.
        let named = (units.iter()).flat_map(|it| it.filenames.iter().chain(&it.out_dir));
        let named = named.filter_map(|path| path.strip_prefix(build_dir).ok());
        let wanted: BTreeSet<_> = named.flat_map(unit_hashes).collect();
        let snapshot = self.dir.join(files::digest(&wanted));
        if wanted.is_empty() || snapshot.exists() {
            return Ok(());
        }
        let mut folder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&self.dir)?;
        anyhow::ensure!(self.is_private(), "another user owns it or can write to it");

        // It gets its index last, and its name in one step, so nobody restores half of it.
        let staged = tempfile::tempdir_in(&self.dir)?;
        let is_wanted = |path: &Path| unit_hashes(path).any(|hash| wanted.contains(hash));
        share(build_dir, staged.path(), is_wanted)?;
        record(staged.path(), units.iter())?;
        match fs::rename(staged.path(), &snapshot) {
            Err(error) if !snapshot.exists() => Err(error.into()),
            _ => Ok(()),
        }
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

fn unit_hashes(path: &Path) -> impl Iterator<Item = &str> {
    let words = path
        .to_str()
        .unwrap_or_default()
        .split(['/', '\\', '-', '.']);
    words.filter(|word| word.len() == 16 && word.bytes().all(|it| it.is_ascii_hexdigit()))
}

/// Gives one folder the files of another that `is_wanted` picks by their relative paths.
fn share(from: &Path, to: &Path, is_wanted: impl Fn(&Path) -> bool) -> Result<()> {
    let walk = walkdir::WalkDir::new(from).follow_links(true).into_iter();
    for entry in walk.filter_entry(|it| it.file_name() != "incremental" || it.depth() > 3) {
        let entry = entry?;
        let path = entry.path().strip_prefix(from)?;
        match entry.file_type().is_dir() {
            _ if !is_wanted(path) => {}
            true => fs::create_dir_all(to.join(path))?,
            false => pulumi_files::share_artifact(entry.path(), &to.join(path))?,
        }
    }
    Ok(())
}
