//! These types say what is wrong with a schema, and where.

use std::fmt;

/// A `Diagnostic` is one error or warning, at one place in a schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The keys that lead to the place, such as `#/resources/shop:index:Shelf/requiredInputs`.
    pub place: String,
    /// What is wrong there.
    pub message: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A schema's text must not be able to steer the terminal that shows it.
        for c in format!("{}: {}", self.place, self.message).chars() {
            if c.is_control() {
                write!(f, "{}", c.escape_default())?;
            } else {
                write!(f, "{c}")?;
            }
        }
        Ok(())
    }
}

/// `Error` says why a schema was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is longer than [`MAX_BYTES`](crate::MAX_BYTES).
    #[error("the schema has {0} bytes, and the limit is {max}", max = crate::MAX_BYTES)]
    TooLarge(usize),
    /// The text is not JSON of a schema's shape. The message has the line and the column.
    #[error("the schema cannot be read as UTF-8 JSON: {0}")]
    Syntax(Diagnostic),
    /// The schema contradicts itself. There is at least one error.
    #[error("the schema is not valid: {}", summary(.0))]
    Invalid(Vec<Diagnostic>),
}

fn summary(errors: &[Diagnostic]) -> String {
    const SHOWN: usize = 10;
    let mut lines: Vec<String> = errors.iter().take(SHOWN).map(|d| d.to_string()).collect();
    if errors.len() > SHOWN {
        lines.push(format!("and {} more", errors.len() - SHOWN));
    }
    lines.join("\n  ")
}

/// This is a place in the schema that costs nothing until a diagnostic needs its text.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    parent: Option<&'a Place<'a>>,
    key: &'a str,
}

impl<'a> Place<'a> {
    pub(crate) const ROOT: Place<'static> = Place {
        parent: None,
        key: "#",
    };

    pub(crate) fn at(&'a self, key: &'a str) -> Place<'a> {
        Place {
            parent: Some(self),
            key,
        }
    }

    pub(crate) fn diagnostic(&self, message: impl Into<String>) -> Diagnostic {
        let mut keys: Vec<&str> = std::iter::successors(Some(self), |place| place.parent)
            .map(|place| place.key)
            .collect();
        keys.reverse();
        Diagnostic {
            place: keys.join("/"),
            message: message.into(),
        }
    }
}
