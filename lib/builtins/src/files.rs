//! Files. A relative path starts at the program's folder.

use std::path::Path;
use std::{fs, io};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use pulumi::{Error, Result};
use sha2::{Digest, Sha256};

#[track_caller]
fn at<T>(path: &Path, read: impl FnOnce(&Path) -> io::Result<T>) -> Result<T> {
    match read(path) {
        Ok(content) => Ok(content),
        Err(error) => Err(Error::msg(format_args!(
            "cannot read {}: {error}",
            path.display()
        ))),
    }
}

/// A file's text, exactly as it is.
///
/// # Errors
/// If the file cannot be read, or is not UTF-8.
#[track_caller]
pub fn read_file(path: impl AsRef<Path>) -> Result<String> {
    at(path.as_ref(), |path| fs::read_to_string(path))
}

/// A file's bytes in base64.
///
/// # Errors
/// If the file cannot be read.
#[track_caller]
pub fn file_base64(path: impl AsRef<Path>) -> Result<String> {
    at(path.as_ref(), |path| Ok(STANDARD.encode(fs::read(path)?)))
}

/// The SHA-256 of a file's bytes, in base64.
///
/// # Errors
/// If the file cannot be read.
#[track_caller]
pub fn file_base64_sha256(path: impl AsRef<Path>) -> Result<String> {
    at(path.as_ref(), |path| {
        Ok(STANDARD.encode(Sha256::digest(fs::read(path)?)))
    })
}

/// The folder in which the program runs.
///
/// # Errors
/// If it has been removed.
#[track_caller]
pub fn cwd() -> Result<String> {
    at(Path::new("."), |_| {
        Ok(std::env::current_dir()?.display().to_string())
    })
}
