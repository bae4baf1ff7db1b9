//! Things that are slow to make, kept outside the checkout so that every clone shares them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use crate::files;

/// The cache's folder: `$PULUMI_RUST_CACHE`, or `pulumi-rust` in the user's cache folder.
pub fn root() -> Result<PathBuf> {
    let set = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    if let Some(dir) = set("PULUMI_RUST_CACHE") {
        return Ok(std::path::absolute(dir)?);
    }
    let base = set("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".cache")))
        .context("there is no home folder to keep a cache in: set PULUMI_RUST_CACHE")?;
    Ok(base.join("pulumi-rust"))
}

/// A folder of the cache, named after everything that it is made from.
pub struct Entry {
    dir: PathBuf,
}

impl Entry {
    /// The entry for `name`, when made by `recipe` from the file or folder `source`.
    pub fn new(name: &str, recipe: &[&str], source: Option<&Path>) -> Result<Self> {
        Self::within(&root()?, name, recipe, source)
    }

    fn within(root: &Path, name: &str, recipe: &[&str], source: Option<&Path>) -> Result<Self> {
        let mut hash = Sha256::new();
        let mut add = |part: &[u8]| {
            hash.update((part.len() as u64).to_le_bytes());
            hash.update(part);
        };
        for part in [std::env::consts::OS, std::env::consts::ARCH]
            .iter()
            .chain(recipe)
        {
            add(part.as_bytes());
        }
        match source {
            Some(file) if file.is_file() => add(&fs::read(file)?),
            Some(dir) => {
                for file in files::sources(dir)? {
                    add(file.as_os_str().as_encoded_bytes());
                    add(&fs::read(dir.join(file))?);
                }
            }
            None => {}
        }
        let key = hex::encode(&hash.finalize()[..8]);
        let dir = root.join(format!("{name}-{key}"));
        Ok(Self { dir })
    }

    /// The folder, which `make` fills first unless that has been done.
    ///
    /// Of two processes that ask at once, one makes it and the other waits. It is made in place,
    /// because Python and conda environments cannot be moved; what a failed or killed run left
    /// behind has no mark, and is thrown away.
    pub fn get(self, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        if !self.mark().exists() {
            let _lock = lock(&self.dir.with_extension("lock"))?;
            if !self.mark().exists() {
                if self.dir.exists() {
                    fs::remove_dir_all(&self.dir)?;
                }
                fs::create_dir(&self.dir)?;
                make(&self.dir)?;
                files::write(&self.mark(), "")?;
            }
        }
        Ok(self.dir)
    }

    fn mark(&self) -> PathBuf {
        self.dir.join(".complete")
    }
}

/// Waits for a lock that lasts until the file is dropped, or the process ends.
pub(crate) fn lock(path: &Path) -> Result<File> {
    files::make_parent(path)
        .and_then(|()| {
            File::options()
                .create(true)
                .append(true)
                .read(true)
                .open(path)
        })
        .and_then(|file| file.lock().map(|()| file))
        .with_context(|| format!("cannot lock {}", path.display()))
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn the_key_follows_the_recipe_and_the_content_but_not_the_place() -> Result<()> {
        let (one, two) = (tempfile::tempdir()?, tempfile::tempdir()?);
        let dir = |recipe, source: &Path| {
            Entry::within(Path::new("cache"), "tool", &[recipe], Some(source)).map(|e| e.dir)
        };
        files::write(&one.path().join("go.mod"), "v1")?;
        files::write(&two.path().join("go.mod"), "v1")?;
        assert_eq!(dir("a", one.path())?, dir("a", two.path())?);
        assert_ne!(dir("a", one.path())?, dir("b", one.path())?);
        files::write(&two.path().join("go.mod"), "v2")?;
        assert_ne!(dir("a", one.path())?, dir("a", two.path())?);
        Ok(())
    }

    #[test]
    fn runs_at_the_same_time_make_it_once_and_see_it_whole() -> Result<()> {
        let root = tempfile::tempdir()?;
        let made = AtomicUsize::new(0);
        let get = || {
            let dir = Entry::within(root.path(), "tool", &[], None)?.get(|dir| {
                made.fetch_add(1, Ordering::SeqCst);
                std::thread::sleep(std::time::Duration::from_millis(50));
                files::write(&dir.join("binary"), "whole")
            })?;
            files::read(&dir.join("binary"))
        };
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| assert_eq!(get().unwrap(), "whole"));
            }
        });
        assert_eq!(made.into_inner(), 1);
        Ok(())
    }

    #[test]
    fn what_a_failed_run_left_is_thrown_away() -> Result<()> {
        let root = tempfile::tempdir()?;
        let entry = || Entry::within(root.path(), "tool", &[], None);
        let failed = entry()?.get(|dir| {
            files::write(&dir.join("half"), "")?;
            anyhow::bail!("interrupted")
        });
        assert!(failed.is_err());
        let dir = entry()?.get(|dir| files::write(&dir.join("whole"), ""))?;
        assert!(dir.join("whole").exists() && !dir.join("half").exists());
        Ok(())
    }
}
