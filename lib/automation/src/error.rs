//! This is the crate's one error type, with its kinds.

use std::{fmt, io};

/// `Result` is the result of this crate's functions.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// `ErrorKind` says what went wrong, for code to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// There is no `pulumi` to run.
    CliNotFound,
    /// The `pulumi` CLI is too old, or of a later major version.
    CliVersion,
    /// The backend has no such stack.
    StackNotFound,
    /// A stack of that name exists already.
    StackExists,
    /// The stack cannot be removed, because it has resources.
    StackNotEmpty,
    /// Another update holds the stack's lock.
    ConcurrentUpdate,
    /// The backend wants a login, or refuses this one.
    Unauthorized,
    /// The passphrase is missing or wrong.
    Passphrase,
    /// The program does not compile.
    Compile,
    /// The program returned an error, panicked or crashed.
    Program,
    /// A provider or the engine refused a resource, or failed to change it.
    Resource,
    /// A mandatory policy was violated.
    Policy,
    /// There were changes in spite of `expect_no_changes`.
    UnexpectedChanges,
    /// The operation was stopped.
    Cancelled,
    /// An output is absent, of another type, or a secret that was asked for as a plain value.
    Output,
    /// Git is missing, or cannot fetch the workspace's source.
    Git,
    /// A settings file, or a value in it, cannot be read or changed.
    Settings,
    /// An argument was refused before anything ran.
    InvalidInput,
    /// The operating system refused a file, a port, a thread or a process.
    Io,
    /// The CLI failed for another reason. A later release may give some of these a kind.
    Other,
}

/// An `Error` is a failure of a command. Its text has the engine's own errors, and no secret.
pub struct Error(Box<Details>);

struct Details {
    kind: ErrorKind,
    message: String,
    exit_code: Option<i32>,
    output: String,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Error {
        Error(Box::new(Details {
            kind,
            message: message.into(),
            exit_code: None,
            output: String::new(),
        }))
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::InvalidInput, message)
    }

    /// Makes a closure for `map_err`, whose message is "cannot ACTION".
    pub(crate) fn io(action: impl fmt::Display) -> impl FnOnce(io::Error) -> Error {
        move |cause| Error::new(ErrorKind::Io, format!("cannot {action}: {cause}"))
    }

    pub(crate) fn of_command(mut self, exit_code: Option<i32>, output: String) -> Error {
        (self.0.exit_code, self.0.output) = (exit_code, output);
        self
    }

    /// Returns what went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Returns the CLI's exit code, if it ran and had one.
    pub fn exit_code(&self) -> Option<i32> {
        self.0.exit_code
    }

    /// Returns what the CLI displayed, if it ran.
    pub fn output(&self) -> &str {
        &self.0.output
    }

    /// Returns the failed operation's [permalink](crate::Outcome::permalink).
    pub fn permalink(&self) -> Option<&str> {
        crate::url::permalink(self.output())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

/// Keeps the message's lines, since this is what a `main` that returns the error prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.0.kind)
    }
}

impl std::error::Error for Error {}
