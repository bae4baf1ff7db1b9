//! The errors that a program's own code meets.

use std::error::Error as StdError;
use std::fmt;
use std::panic::Location;

use crate::run::Failure;
use crate::task::Place;

/// The result of a program, or of a fallible `apply`.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whatever stops a program, with the line where `?` met it.
///
/// Any error converts into it, as do `anyhow::Error`, `String` and `&str`. For that to be possible
/// it is not itself a [`std::error::Error`]; [`Error::into_inner`] gives one.
pub struct Error {
    inner: Box<dyn StdError + Send + Sync>,
    at: Place,
}

impl Error {
    /// An error with this message.
    #[track_caller]
    pub fn msg(message: impl fmt::Display) -> Error {
        Error::from(message.to_string())
    }

    /// The error inside.
    pub fn into_inner(self) -> Box<dyn StdError + Send + Sync> {
        self.inner
    }

    pub(crate) fn into_failure(self) -> Failure {
        match self.inner.downcast_ref::<ReadError>() {
            // It may have been reported already, and must not be again.
            Some(ReadError(failure)) if failure.place().is_some() => failure.clone(),
            _ => Failure::at(self.at, self.to_string()),
        }
    }
}

impl<E: Into<Box<dyn StdError + Send + Sync>>> From<E> for Error {
    #[track_caller]
    fn from(error: E) -> Error {
        Error {
            inner: error.into(),
            at: Location::caller(),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.inner)?;
        std::iter::successors(self.inner.source(), |cause| (*cause).source())
            .try_for_each(|cause| write!(f, ": {cause}"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {self}", self.at)
    }
}

/// A value that the program waited for could not be had.
#[derive(Clone, Debug)]
pub struct ReadError(pub(crate) Failure);

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.message())
    }
}

impl StdError for ReadError {}
