//! Prepares the paths and temporary folders that the engine is given.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::{Error, Result};

/// Makes a path absolute, as the engine runs in another folder. An empty one is left for it to
/// refuse.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

/// Makes a temporary folder that other users cannot read.
pub(crate) fn private_folder() -> Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    builder.prefix("pulumi-automation-");
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    (builder.tempdir()).map_err(Error::io("make a temporary folder"))
}
