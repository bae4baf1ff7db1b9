//! Keeps what has been packed or downloaded, in a folder of the program's.
//!
//! Each file is named by its content, so runs for different stacks share the folder with no lock,
//! and a file's path is the same on every machine. It is only a cache: a run makes what it lacks.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

/// The name of the folder.
pub(crate) const FOLDER: &str = ".artifacts";

/// How long a file is kept after a run last used it. An update may need one until it ends.
const KEPT: Duration = Duration::from_secs(24 * 60 * 60);

/// The digest and the size of some bytes.
#[derive(Clone, Debug, Deserialize, Serialize, PartialEq, Eq)]
pub(crate) struct Blob {
    pub digest: String,
    pub size: u64,
}

impl Blob {
    /// Measures what `write` writes, and passes it on to `out`.
    pub fn of(out: impl Write, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Blob> {
        let (hash, size) = (Sha256::new(), 0);
        let mut measured = BufWriter::with_capacity(1 << 18, Measured { out, hash, size });
        write(&mut measured)?;
        measured.flush()?;
        let (Measured { hash, size, .. }, _) = measured.into_parts();
        let digest = format!("sha256:{}", hex::encode(hash.finalize()));
        Ok(Blob { digest, size })
    }
}

struct Measured<W> {
    out: W,
    hash: Sha256,
    size: u64,
}

impl<W: Write> Write for Measured<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.out.write(bytes)?;
        self.hash.update(&bytes[..written]);
        self.size += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// Returns the hexadecimal digits of a digest. It refuses any other text, which may name a file.
pub(crate) fn digits(digest: &str) -> Result<&str> {
    let is_digit = |byte: u8| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
    let digits = digest.strip_prefix("sha256:");
    (digits.filter(|it| it.len() == 64 && it.bytes().all(is_digit)))
        .with_context(|| format!("{digest:?} is not a digest such as `sha256:` and 64 digits"))
}

/// The folder `.artifacts` of a program.
#[derive(Clone, Debug)]
pub struct Store {
    dir: PathBuf,
}

impl Store {
    /// Returns the store of the program that runs in this folder. Nothing is written yet.
    pub fn of(program: &Path) -> Store {
        let dir = program.join(FOLDER);
        Store { dir }
    }

    pub(crate) fn file(&self, name: &str) -> PathBuf {
        self.dir.join(name)
    }

    pub(crate) fn path(&self, digest: &str) -> Result<PathBuf> {
        Ok(self.file(digits(digest)?))
    }

    /// Starts a file, which [`keep`](Store::keep) names once it is whole.
    pub(crate) fn begin(&self) -> Result<NamedTempFile> {
        let begin = || {
            let ignore = self.file(".gitignore");
            if !ignore.exists() {
                pulumi_files::write(&ignore, b"*\n")?;
            }
            NamedTempFile::with_prefix_in("partial-", &self.dir)
        };
        begin().with_context(|| format!("cannot write in {}", self.dir.display()))
    }

    pub(crate) fn keep(&self, file: NamedTempFile, path: &Path) -> Result<()> {
        let kept = file.persist(path).map(drop).map_err(io::Error::from);
        kept.with_context(|| format!("cannot write {}", path.display()))
    }

    /// Stores what `write` writes, under its digest.
    pub(crate) fn add(&self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Blob> {
        let mut file = self.begin()?;
        let blob = Blob::of(&mut file, write)?;
        self.keep(file, &self.path(&blob.digest)?)?;
        Ok(blob)
    }

    /// Returns whether it holds the blob, which it then keeps for another day.
    pub(crate) fn has(&self, blob: &Blob) -> bool {
        let size = |path: PathBuf| touch(&path).and_then(|()| path.metadata()).ok();
        (self.path(&blob.digest).ok().and_then(size)).is_some_and(|it| it.len() == blob.size)
    }

    /// Reads a manifest or a configuration, if it is here and whole.
    pub(crate) fn read(&self, digest: &str) -> Option<Vec<u8>> {
        let bytes = fs::read(self.path(digest).ok()?).ok()?;
        let blob = Blob::of(io::sink(), |out| Ok(out.write_all(&bytes)?)).ok()?;
        (blob.digest == digest && self.has(&blob)).then_some(bytes)
    }

    /// Returns what was worked out earlier from the content with this digest, if that is still
    /// `usable`, and else works it out. Another way of doing so must take another `kind`.
    pub(crate) fn remember<T: Serialize + DeserializeOwned>(
        &self,
        kind: &str,
        digest: &str,
        usable: impl FnOnce(&T) -> bool,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let (digits, release) = (digits(digest)?, env!("CARGO_PKG_VERSION"));
        let path = self.file(&format!("{digits}.{kind}-{release}.json"));
        let text = touch(&path).and_then(|()| fs::read(&path));
        let earlier = text.ok().and_then(|it| serde_json::from_slice(&it).ok());
        if let Some(earlier) = earlier.filter(usable) {
            return Ok(earlier);
        }
        let (made, mut file) = (make()?, self.begin()?);
        file.write_all(&serde_json::to_vec(&made)?)?;
        self.keep(file, &path).map(|()| made)
    }

    /// Deletes the files that no run has used for a day.
    pub fn prune(&self) {
        for entry in fs::read_dir(&self.dir).into_iter().flatten().flatten() {
            let used = entry.metadata().and_then(|it| it.modified());
            let is_old = used.is_ok_and(|used| used.elapsed().is_ok_and(|age| age > KEPT));
            if is_old && entry.file_name() != ".gitignore" {
                // The next run tries again.
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

/// Marks a file as used now.
pub(crate) fn touch(path: &Path) -> io::Result<()> {
    let file = File::options().read(true).write(cfg!(windows)).open(path)?;
    file.set_modified(SystemTime::now())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pruning_keeps_what_was_used_within_a_day() -> Result<()> {
        let dir = tempfile::tempdir()?;
        let store = Store::of(dir.path());
        let add = |text: &str| store.add(|out| Ok(out.write_all(text.as_bytes())?));
        let (used, unused) = (add("used")?, add("unused")?);
        for entry in fs::read_dir(&store.dir)? {
            let file = File::options().write(true).open(entry?.path())?;
            file.set_modified(SystemTime::now() - 2 * KEPT)?;
        }
        assert!(store.has(&used));
        store.prune();
        assert!(store.has(&used) && !store.has(&unused));
        assert!(store.file(".gitignore").exists());
        Ok(())
    }

    #[test]
    fn a_damaged_file_counts_as_missing() -> Result<()> {
        let dir = tempfile::tempdir()?;
        let store = Store::of(dir.path());
        let blob = store.add(|out| Ok(out.write_all(b"{}")?))?;
        assert_eq!(store.read(&blob.digest), Some(b"{}".into()));
        fs::write(store.path(&blob.digest)?, "[]")?;
        assert_eq!(store.read(&blob.digest), None);
        fs::write(store.path(&blob.digest)?, "")?;
        assert!(!store.has(&blob));
        assert!(store.path("sha256:../../Cargo.toml").is_err());
        Ok(())
    }
}
