//! The error of loading settings.

use std::fmt;

/// An error that lists every variable that is missing or invalid, and shows no secret.
///
/// `Debug` writes the same text as `Display`, so `main` can return it.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    /// The name of each variable, and what is wrong with it.
    pub(crate) problems: Vec<(&'static str, String)>,
}

impl Error {
    /// Returns the names of the variables that are missing or invalid, in the order of their fields.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.problems.iter().map(|(name, _)| *name)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("cannot load the settings from the environment:")?;
        (self.problems.iter()).try_for_each(|(name, problem)| write!(f, "\n  {name} {problem}"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
