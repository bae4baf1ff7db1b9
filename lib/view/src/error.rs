use std::fmt;

/// A property could not be read or written. The message names it, and never shows a secret.
#[derive(Clone, PartialEq, Eq)]
pub struct PropertyError {
    pub(crate) property: String,
    pub(crate) problem: Problem,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Problem {
    Absent,
    Unknown,
    Unreadable(String),
    Unwritable(String),
}

impl PropertyError {
    /// Returns whether the property is not set.
    pub fn is_absent(&self) -> bool {
        self.problem == Problem::Absent
    }

    /// Returns whether a preview cannot know the property, or a part of it.
    pub fn is_unknown(&self) -> bool {
        self.problem == Problem::Unknown
    }
}

impl fmt::Display for PropertyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let property = &self.property;
        match &self.problem {
            Problem::Absent => write!(
                f,
                "{property} is absent: if it may be, read it with `.to_option()`"
            ),
            Problem::Unknown => write!(f, "{property} can't be known during preview"),
            Problem::Unreadable(reason) => write!(f, "{property} cannot be read: {reason}"),
            Problem::Unwritable(reason) => write!(f, "{property} cannot be set: {reason}"),
        }
    }
}

/// Shows just the message, since a test that returns an error prints it with `Debug`.
impl fmt::Debug for PropertyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for PropertyError {}
