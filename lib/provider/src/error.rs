//! The errors and failures that a provider returns.

use std::fmt::{self, Write};

use crate::{Properties, PropertyPath};

/// The result of an operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed. The user sees its text, which must therefore hold no secret.
///
/// `?` converts any standard error, with its causes. For that reason this type does not itself
/// implement [`std::error::Error`].
#[derive(Clone, Debug)]
pub struct Error {
    pub(crate) message: String,
    pub(crate) unsupported: bool,
    state: Option<Box<PartialState>>,
}

impl Error {
    /// An error with this text.
    pub fn new(message: impl fmt::Display) -> Error {
        Error {
            message: message.to_string(),
            unsupported: false,
            state: None,
        }
    }

    pub(crate) fn unsupported(message: impl fmt::Display) -> Error {
        Error {
            unsupported: true,
            ..Error::new(message)
        }
    }

    /// Says that the resource exists in spite of the error. The engine saves it in the stack, and
    /// the next `up` updates it and does not create another.
    #[must_use]
    pub fn with_state(mut self, state: PartialState) -> Error {
        self.state = Some(Box::new(state));
        self
    }

    /// The resource that exists in spite of the error, if there is one.
    pub fn state(&self) -> Option<&PartialState> {
        self.state.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Error {
        let mut message = error.to_string();
        for cause in std::iter::successors(error.source(), |cause| cause.source()) {
            let _ = write!(message, ": {cause}");
        }
        Error::new(message)
    }
}

/// A resource that exists, though it is not as its inputs ask.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PartialState {
    /// Its id.
    pub id: String,
    /// Its outputs, as far as they are known.
    pub state: Properties,
    /// From a read, the inputs that would give this state.
    pub inputs: Option<Properties>,
}

impl PartialState {
    /// A resource with this id and these outputs.
    pub fn new(id: impl Into<String>, state: Properties) -> PartialState {
        PartialState {
            id: id.into(),
            state,
            inputs: None,
        }
    }
}

/// An input or an argument that is not acceptable.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// Where it is. The engine prints a top-level input's value, unless it is a secret.
    pub path: PropertyPath,
    /// What is wrong with it.
    pub reason: String,
}

impl Failure {
    /// A failure at `path`, which is empty if no one property is at fault.
    pub fn new(path: PropertyPath, reason: impl Into<String>) -> Failure {
        Failure {
            path,
            reason: reason.into(),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.0.is_empty() {
            true => f.write_str(&self.reason),
            false => write!(f, "`{}` {}", self.path, self.reason),
        }
    }
}
