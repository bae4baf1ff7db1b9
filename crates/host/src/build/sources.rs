//! Judges the user's crates by their content.
//!
//! They are compiled with a random number, the salt, that is part of their artifacts' names, and a
//! record beside it has a hash of each file that they were compiled from. Cargo notices a file that
//! is newer than the last build, and compiles incrementally. After any other change, such as a
//! restored backup or an unpacked archive, the salt is replaced, so no earlier build can be used.
//! A record that is lost or damaged has the same effect, and so has a file that was written to during
//! a build, which may have read what is no longer there.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use super::messages::Unit;
use super::metadata::{change_time, crate_digest};
use crate::lockfile::Lockfile;
use crate::manifest::{self, Manifest};
use crate::sdks::checksum;
use crate::{files, lockfile};

/// The name of the record. Another format must take another name.
const FILE: &str = "sources-2.json";

/// The modification time and the hash of each file, by its path.
type Stamps = BTreeMap<String, (SystemTime, String)>;

#[derive(Default, Deserialize, Serialize)]
struct Record {
    salt: u32,
    last_build: LastBuild,
    /// The files and folders that builds have read.
    watched: BTreeSet<PathBuf>,
    stamps: Stamps,
    /// The [`Record::change_times`] from before the last build, unless it saw them hold to its end.
    unsettled: Option<String>,
    /// For each generated crate that matched its checksum, its [`crate_digest`] at that time.
    verified: BTreeMap<PathBuf, String>,
    /// A hash of the manifests and the lock file.
    dependencies: String,
}

impl Record {
    fn read(path: &Path) -> Record {
        serde_json::from_slice(&fs::read(path).unwrap_or_default()).unwrap_or_default()
    }

    /// Hashes the times that show an edit even after it has been undone, with its modification time.
    fn change_times(&self) -> String {
        let times = self.stamps.keys().filter_map(change_time);
        files::digest(times.map(u64::to_le_bytes))
    }

    /// Returns whether a file has been written to since the start of the last build, and that build
    /// has not ruled out that it read the file afterwards.
    fn is_disturbed(&self) -> bool {
        (self.unsettled.as_ref()).is_some_and(|then| *then != self.change_times())
    }
}

#[derive(Default, Deserialize, Serialize, PartialEq)]
enum LastBuild {
    #[default]
    Succeeded,
    Failed,
    Interrupted,
}

/// A package's local crates, and the record of what they were last built from.
pub struct Sources {
    path: PathBuf,
    record: Record,
    /// The folder that Cargo builds in, in which no file is the user's.
    build_dir: PathBuf,
    root: Manifest,
    /// The generated crates that match their checksums.
    intact: Vec<Manifest>,
    /// All other local crates.
    own: Vec<Manifest>,
    /// Whether one of those takes the place of a crate from a registry or from git.
    has_patches: bool,
    /// Whether a build that did not succeed may have read files that are not watched.
    is_incomplete: bool,
}

impl Sources {
    /// Reads the record in `dir`, and replaces the salt if Cargo could miss a change.
    pub fn open(
        dir: &Path,
        build_dir: PathBuf,
        root: Manifest,
        crates: Vec<Manifest>,
        patched: Vec<Manifest>,
    ) -> Sources {
        let path = dir.join(FILE);
        let mut record = Record::read(&path);

        // Hashing a large SDK would slow every preview, so it is done only after a change.
        let known = std::mem::take(&mut record.verified);
        let all = Vec::from_iter(crates.into_iter().chain(patched.iter().cloned()));
        let verify = |it: &Manifest| {
            let now = crate_digest(it);
            let is_intact = known.get(&it.dir) == Some(&now) || checksum::is_intact(it);
            is_intact.then(|| (it.dir.clone(), now))
        };
        // A large SDK is several crates, with thousands of files.
        record.verified = std::thread::scope(|scope| {
            let generated = all.iter().filter(|it| checksum::is_present(it));
            let threads = Vec::from_iter(generated.map(|it| scope.spawn(|| verify(it))));
            threads
                .into_iter()
                .filter_map(|it| it.join().ok()?)
                .collect()
        });
        let is_intact = |it: &Manifest| record.verified.contains_key(&it.dir);
        let (intact, own): (Vec<_>, Vec<_>) = all.into_iter().partition(is_intact);
        let is_patch = |it: &Manifest| patched.iter().any(|patch| patch.dir == it.dir);

        let mut sources = Sources {
            is_incomplete: record.last_build != LastBuild::Succeeded,
            has_patches: own.iter().any(is_patch),
            path,
            record,
            build_dir,
            root,
            intact,
            own,
        };
        // Cargo's list of sources has neither what a build script reads without saying so, nor the
        // patched crates below one from a registry.
        for it in &sources.own {
            let has_script =
                it.dir.join("build.rs").exists() || it.string(&["package", "build"]).is_some();
            if has_script || is_patch(it) {
                sources.record.watched.insert(it.dir.clone());
            }
        }
        let now = sources.stamp(&sources.record.watched);
        let record = &sources.record;
        if record.salt == 0 || record.is_disturbed() || sources.has_hidden_change(&now) {
            sources.replace_salt();
        }
        sources.record.stamps = now;
        sources.record.unsettled = Some(sources.record.change_times());
        sources
    }

    /// Hashes all that the record says of the crates as they are now.
    pub fn digest(&self) -> String {
        let record = &self.record;
        let all = (record.salt, &record.stamps, &record.verified);
        files::digest([format!("{all:?}"), self.dependencies()])
    }

    /// Returns whether a file has changed in a way that Cargo may not notice.
    fn has_hidden_change(&self, now: &Stamps) -> bool {
        // The record was written after the last build, on the same clock as Cargo's own files.
        let built = self.path.metadata().and_then(|it| it.modified()).ok();
        let built = built.filter(|_| self.record.last_build != LastBuild::Interrupted);
        let then = &self.record.stamps;
        let mut changed = now
            .iter()
            .filter(|(path, stamp)| then.get(*path) != Some(*stamp));
        changed.any(|(_, (modified, _))| built.is_none_or(|built| *modified <= built))
            || then.keys().any(|path| !now.contains_key(path))
    }

    fn replace_salt(&mut self) {
        let random = RandomState::new().hash_one(SystemTime::now());
        self.record.salt = 256 + (random % (1 << 30)) as u32;
        self.is_incomplete = false;
    }

    pub fn salt(&self) -> u32 {
        self.record.salt
    }

    /// Lists the names of the crates that take the salt.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        // Cargo warns of a name that it does not know, such as that of an unused optional crate.
        let lock = (!self.dependencies_changed()).then(|| Lockfile::read(&self.root.dir));
        let lock = lock.unwrap_or_default();
        let is_known = move |name: &&str| lock.packages.is_empty() || lock.has(name);
        self.own.iter().filter_map(Manifest::name).filter(is_known)
    }

    /// Returns whether a manifest or the lock file has changed since the last build.
    pub fn dependencies_changed(&self) -> bool {
        self.record.dependencies != self.dependencies()
    }

    fn dependencies(&self) -> String {
        let manifests = self.own.iter().chain([&self.root]).map(Manifest::text);
        let lock = fs::read_to_string(self.root.dir.join(lockfile::FILE));
        let versions = self.intact.iter().map(|it| it.version().to_owned());
        files::digest(manifests.chain(versions).chain(lock.ok()))
    }

    /// Picks the units whose crate is named by its content.
    pub fn shareable<'a>(&'a self, units: &'a [Unit]) -> impl Iterator<Item = &'a Unit> {
        units.iter().filter(|unit| {
            let (name, version) = unit.name_and_version();
            let is_it = |it: &Manifest| it.name() == Some(name) && it.version() == version;
            !unit.is_local() || self.intact.iter().any(is_it)
        })
    }

    /// Returns whether the shareable units are free of the user's code: none depends on a crate of
    /// the user's, and none was edited during the build.
    pub fn may_share(&self) -> bool {
        let is_own = |dir: PathBuf| self.own.iter().any(|own| own.dir == dir);
        let is_pure = |it: &Manifest| {
            let mut used = it.dependencies().into_iter().filter_map(|it| it.dir);
            !used.any(is_own) && self.record.verified.get(&it.dir) == Some(&crate_digest(it))
        };
        !self.has_patches && self.intact.iter().all(is_pure)
    }

    /// Saves the record, so that it is right even if the build is killed.
    pub fn before_build(&mut self) -> Result<()> {
        if self.record.unsettled.is_none() {
            self.record.unsettled = Some(self.record.change_times());
        }
        self.save(LastBuild::Interrupted)
    }

    /// Records what a build has read, if it gave an executable. Returns `false` if the build cannot
    /// be trusted, and must be repeated.
    pub fn after_build(
        &mut self,
        executable: Option<&Path>,
        base: &Path,
        units: &[Unit],
    ) -> Result<bool> {
        self.record.dependencies = self.dependencies();
        if !self.record.is_disturbed() {
            self.record.unsettled = None;
        }
        let Some(executable) = executable else {
            return self.save(LastBuild::Failed).map(|()| true);
        };
        let listed = dep_info(&files::read_text(&executable.with_extension("d"))?);
        let mut read: BTreeSet<_> = listed.iter().map(|path| base.join(path)).collect();
        let generated = self.intact.iter().map(|it| it.dir.join("src"));
        let skipped: Vec<_> = generated.chain([self.build_dir.clone()]).collect();
        read.retain(|path| !skipped.iter().any(|dir| path.starts_with(dir)));

        let mut new = self.stamp(&(&read - &self.record.watched));
        new.retain(|path, _| !self.record.stamps.contains_key(path));
        // These have no earlier times to compare, but the record was saved as the build began.
        let began = change_time(&self.path);
        if new.keys().any(|path| change_time(path) > began) {
            self.record.unsettled = Some(String::new());
        }
        // A library that a failed build compiled may have read such a file as it was then.
        let is_own = |unit: &Unit| self.names().any(|name| name == unit.name_and_version().0);
        let mut reused = units
            .iter()
            .filter(|it| it.is_local() && it.fresh == Some(true));
        let is_trusted = !self.is_incomplete || new.is_empty() || !reused.any(is_own);
        if !is_trusted {
            self.replace_salt();
        }
        self.record.stamps.extend(new);
        self.record.watched.extend(read);
        self.save(LastBuild::Succeeded).map(|()| is_trusted)
    }

    fn save(&mut self, last_build: LastBuild) -> Result<()> {
        self.record.last_build = last_build;
        fs::write(&self.path, serde_json::to_vec(&self.record)?)
            .with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Hashes these files, and those in these folders.
    fn stamp(&self, paths: &BTreeSet<PathBuf>) -> Stamps {
        let is_source = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_built =
                ["target", "node_modules"].contains(&&*name) || self.path.starts_with(entry.path());
            // A crate inside another is watched by itself, if it is used.
            let is_other = entry.file_type().is_dir()
                && (is_built || entry.path().join(manifest::FILE).exists());
            entry.depth() == 0 || !(name.starts_with('.') || name == lockfile::FILE || is_other)
        };
        let walk = |path| {
            WalkDir::new(path)
                .follow_links(true)
                .into_iter()
                .filter_entry(is_source)
        };
        let stamp = |entry: DirEntry| {
            let modified = entry
                .metadata()
                .ok()
                .filter(|it| it.is_file())?
                .modified()
                .ok()?;
            // Of a file that is too large to read, only the time counts.
            let digest = files::digest(files::read(entry.path()).ok());
            Some((
                entry.path().to_string_lossy().into_owned(),
                (modified.max(UNIX_EPOCH), digest),
            ))
        };
        paths
            .iter()
            .flat_map(walk)
            .flatten()
            .filter_map(stamp)
            .collect()
    }
}

/// Lists the sources in a dep-info file, which Cargo writes beside an executable as a rule of Make.
fn dep_info(text: &str) -> Vec<String> {
    let rule = text.lines().next().unwrap_or_default().replace("\\ ", "\0");
    let sources = rule.split(' ').skip(1).filter(|path| !path.is_empty());
    sources.map(|path| path.replace('\0', " ")).collect()
}
