//! Manages the folder in which the suite works.
//!
//! The folder is outside the checkout, where Cargo would take each project for a member of our
//! workspace. Its path never changes, because Cargo names what it builds after the path of its
//! source: a second run then compiles only the programs, and what has changed.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use testbed::{cache, files};

/// Past this many bytes, a target directory is mostly builds of earlier runtimes.
const TARGET_LIMIT: u64 = 2 << 30;

/// A `WorkDir` is the suite's folder, which no other run uses until this is dropped.
pub struct WorkDir {
    dir: PathBuf,
    _lock: File,
}

impl WorkDir {
    pub fn open() -> Result<WorkDir> {
        let dir = cache::root()?.join("conformance");
        fs::create_dir_all(&dir).with_context(|| format!("cannot make {}", dir.display()))?;
        let lock = File::create(dir.join("lock"))?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            eprintln!("Waiting for another run of the suite.");
            lock.lock()?;
        }
        let work_dir = WorkDir { dir, _lock: lock };
        fs::create_dir_all(work_dir.logs())?;
        if files::size(&work_dir.target(0)) > TARGET_LIMIT {
            remove(&work_dir.target(0))?;
        }
        Ok(work_dir)
    }

    /// Returns the runner's own folder, which it empties first, and where it leaves failed tests'
    /// projects.
    pub fn temporary(&self) -> PathBuf {
        self.dir.join("tmp")
    }

    /// Returns the folder of what was generated, as it was before it was built.
    pub fn snapshots(&self) -> PathBuf {
        self.dir.join("generated")
    }

    pub fn logs(&self) -> PathBuf {
        self.dir.join("logs")
    }

    pub fn log(&self, name: &str) -> PathBuf {
        self.logs().join(format!("{name}.log"))
    }

    pub fn pulumi_home(&self) -> PathBuf {
        self.dir.join("home")
    }

    /// Returns a worker's own target directory. Cargo locks one for a whole build, so none is
    /// shared.
    pub fn target(&self, worker: usize) -> PathBuf {
        match worker {
            0 => self.dir.join("target"),
            _ => self.dir.join("lanes").join(worker.to_string()),
        }
    }

    /// Gives a worker what the first one has built.
    pub fn seed(&self, worker: usize) -> Result<()> {
        let (from, to) = (self.target(0), self.target(worker));
        remove(&to)?;
        if !from.exists() {
            return Ok(());
        }
        for file in files::list(&from, &[])? {
            files::share_built(&from.join(&file), &to.join(&file))?;
        }
        Ok(())
    }

    /// Removes the programs that a worker has built, which no later test or run can use.
    pub fn remove_programs(&self, worker: usize) -> Result<()> {
        let target = self.target(worker);
        remove(&target.join("pulumi"))?;
        let built = fs::read_dir(target.join("debug/deps"));
        for entry in built.into_iter().flatten() {
            let path = entry?.path();
            if path.is_file() && path.extension().is_none() {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    /// Removes what the next run will not use.
    pub fn tidy(&self) -> Result<()> {
        remove(&self.dir.join("lanes"))
    }
}

fn remove(dir: &Path) -> Result<()> {
    match dir.exists() {
        true => fs::remove_dir_all(dir).with_context(|| format!("cannot remove {}", dir.display())),
        false => Ok(()),
    }
}
