//! This is the generator's error type.

use std::io;
use std::path::PathBuf;

/// `Error` says why an SDK could not be generated or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The schema is valid, but past one of the generator's limits.
    #[error("cannot generate an SDK: {0}")]
    Limit(pulumi_schema::Diagnostic),
    /// A path to another crate cannot be written in a manifest.
    #[error("the path {} is not UTF-8, so Cargo.toml cannot name it", .0.display())]
    Path(PathBuf),
    /// Something that the generator did not write is where it must write.
    #[error(
        "{} was not generated and would be overwritten: move it, or choose another folder",
        .0.display()
    )]
    Occupied(PathBuf),
    /// The file system refused.
    #[error("cannot write {}: {error}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        error: io::Error,
    },
}
