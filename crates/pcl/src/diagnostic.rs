//! Errors and warnings, and the places that they point at.

use std::fmt;
use std::sync::Arc;

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    /// The file's path from the program's folder, with `/` between its parts.
    pub file: Arc<str>,
    /// The line, from 1.
    pub line: u32,
    /// The column in characters, from 1.
    pub column: u32,
}

impl Location {
    /// The first column of a file's first line.
    pub fn start_of(file: &str) -> Location {
        Location {
            file: file.into(),
            line: 1,
            column: 1,
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[error("{location}: {message}")]
pub struct Diagnostic {
    /// Where the error is.
    pub location: Location,
    /// What is wrong, with a hint if there is one.
    pub message: String,
}

impl Diagnostic {
    /// A message about a place.
    pub fn new(location: &Location, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            location: location.clone(),
            message: message.into(),
        }
    }
}

/// The errors that stop a program from being parsed or bound: at least one, in order of place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl Diagnostics {
    /// The first errors in order of place, each once.
    pub fn new(mut errors: Vec<Diagnostic>) -> Diagnostics {
        errors.sort();
        errors.dedup();
        errors.truncate(crate::MAX_ERRORS);
        Diagnostics(errors)
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.0.iter().map(Diagnostic::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for Diagnostics {}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Diagnostics(vec![diagnostic])
    }
}
