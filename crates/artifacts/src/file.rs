//! Packs an executable as one file: as it is, or in a zip for AWS Lambda.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use crate::elf::Glibc;
use crate::store::{self, Blob};
use crate::{Executable, Store};

/// The glibc of Lambda's runtime `provided.al2023`.
const LAMBDA_GLIBC: Glibc = Glibc(2, 34);

/// A file in the store.
#[derive(Debug, Deserialize, Serialize)]
pub struct Packed {
    name: String,
    sha256: String,
}

impl Packed {
    /// Returns its path from the program's folder. It changes with the content, so a provider that
    /// compares only paths still sees an edit.
    pub fn path(&self) -> String {
        format!("{}/{}", store::FOLDER, self.name)
    }

    /// Returns its SHA-256 in hexadecimal digits.
    pub fn sha256(&self) -> &str {
        &self.sha256
    }

    /// Returns its SHA-256 in base64, as Lambda reports it.
    pub fn sha256_base64(&self) -> Result<String> {
        Ok(BASE64_STANDARD.encode(hex::decode(&self.sha256)?))
    }

    fn keep(store: &Store, file: NamedTempFile, stem: &str, extension: &str) -> Result<Packed> {
        let sha256 = store::digits(&measure(file.path())?.digest)?.to_owned();
        let name = format!("{stem}-{sha256:.16}{extension}");
        store.keep(file, &store.file(&name))?;
        Ok(Packed { name, sha256 })
    }

    /// Nothing checks this file after us, so its size is not enough.
    fn is_in(&self, store: &Store) -> bool {
        let path = store.file(&self.name);
        let found = store::touch(&path).ok().and_then(|()| measure(&path).ok());
        found.is_some_and(|it| it.digest.ends_with(&self.sha256))
    }
}

/// Copies an executable into the store.
pub fn asset(store: &Store, executable: &Executable) -> Result<Packed> {
    let make = || {
        let file = store.begin()?;
        std::fs::copy(&executable.path, file.path())?;
        Packed::keep(store, file, &executable.name, "")
    };
    let digest = measure(&executable.path)?.digest;
    store.remember("asset", &digest, |it: &Packed| it.is_in(store), make)
}

/// Writes a zip that holds an executable as `bootstrap`. Fails if Lambda could not start it.
pub fn lambda_zip(store: &Store, executable: &Executable) -> Result<Packed> {
    executable.ensure_runs_on("Lambda's `provided.al2023`", LAMBDA_GLIBC)?;
    let make = || {
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .last_modified_time(DateTime::default())
            .system(System::Unix)
            .unix_permissions(0o755);
        let mut zip = ZipWriter::new(store.begin()?);
        zip.start_file("bootstrap", options)?;
        copy(&executable.path, &mut zip)?;
        Packed::keep(store, zip.finish()?, &executable.name, ".zip")
    };
    let digest = measure(&executable.path)?.digest;
    store.remember("zip", &digest, |it: &Packed| it.is_in(store), make)
}

fn copy(path: &Path, out: &mut dyn Write) -> Result<()> {
    let copied = File::open(path).and_then(|mut file| io::copy(&mut file, out));
    (copied.map(drop)).with_context(|| format!("cannot pack {}", path.display()))
}

fn measure(path: &Path) -> Result<Blob> {
    Blob::of(io::sink(), |out| copy(path, out))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::elf::tests::unchecked;

    #[test]
    fn a_zip_holds_an_executable_bootstrap_and_is_made_again_if_damaged() -> Result<()> {
        let dir = tempfile::tempdir()?;
        let (store, path) = (Store::of(dir.path()), dir.path().join("api"));
        std::fs::write(&path, "code")?;
        let first = lambda_zip(&store, &unchecked(&path))?;
        std::fs::write(dir.path().join(first.path()), "damaged")?;
        let second = lambda_zip(&store, &unchecked(&path))?;
        assert_eq!(first.path(), second.path());

        let mut zip = zip::ZipArchive::new(File::open(dir.path().join(second.path()))?)?;
        let entry = zip.by_name("bootstrap")?;
        assert_eq!(entry.unix_mode(), Some(0o100755));
        assert_eq!(entry.last_modified().map(|it| it.year()), Some(1980));
        assert_eq!(io::read_to_string(entry)?, "code");

        std::fs::write(&path, "edit")?;
        assert_ne!(lambda_zip(&store, &unchecked(&path))?.path(), first.path());
        Ok(())
    }
}
