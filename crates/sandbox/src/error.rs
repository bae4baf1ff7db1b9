use std::io;
use std::path::{Path, PathBuf};

/// `Error` says why the sandbox could not do its work.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The command could reach outside the sandbox.
    #[error("the sandbox refuses {what}: {why}")]
    Refused {
        /// The command, flag or argument.
        what: String,
        /// Why it is refused, and what to do instead.
        why: &'static str,
    },
    /// There is no project.
    #[error("no Pulumi.yaml in {} or above it: run this in a project's folder", .0.display())]
    NoProject(PathBuf),
    /// A program refers to a stack that the sandbox does not have.
    #[error(
        "the sandbox has no stack `{0}`: give its outputs with `cargo pulumi sandbox --outputs \
         {0}=FILE -- …`, where FILE holds what `pulumi stack output --json` prints"
    )]
    NoStack(String),
    /// A file could not be read or written.
    #[error("cannot use {}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// A file's content is wrong.
    #[error("{}: {reason}", path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// What is wrong, and where.
        reason: String,
    },
    /// The engine could not be started.
    #[error("cannot run `pulumi`: is the Pulumi CLI installed, and on PATH?")]
    Engine(#[source] io::Error),
    /// The engine failed while the sandbox's stack was being prepared.
    #[error("cannot prepare the sandbox's stack: {0}")]
    Prepare(String),
    /// The system refused threads, ports or randomness.
    #[error("cannot start the sandbox")]
    Start(#[source] Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Error {
        move |source| Error::Io {
            path: path.to_owned(),
            source,
        }
    }

    pub(crate) fn invalid(path: &Path, reason: impl ToString) -> Error {
        Error::Invalid {
            path: path.to_owned(),
            reason: reason.to_string(),
        }
    }

    pub(crate) fn start(cause: impl ToString) -> Error {
        Error::Start(cause.to_string().into())
    }
}
