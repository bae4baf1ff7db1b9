//! Reads the fields of a struct from environment variables.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};

use crate::Error;
use crate::variable::{Problem, Variable};

/// A reader of variables, which goes on after a problem so that one error can list them all.
pub struct Loader {
    /// The variables that take the place of the process's own.
    given: Option<HashMap<OsString, OsString>>,
    problems: Vec<(&'static str, String)>,
}

impl Loader {
    /// Reads the process's environment.
    pub fn from_env() -> Loader {
        Loader {
            given: None,
            problems: Vec::new(),
        }
    }

    /// Reads these variables. Of two with one name, the later counts.
    pub fn from_vars(
        variables: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>,
    ) -> Loader {
        let variables = variables.into_iter();
        let owned = variables.map(|(name, value)| (name.as_ref().into(), value.as_ref().into()));
        Loader {
            given: Some(owned.collect()),
            problems: Vec::new(),
        }
    }

    /// Reads one field, or else records why it cannot.
    pub fn field<T>(
        &mut self,
        variable: &Variable,
        read: fn(Option<&str>) -> Result<T, Problem>,
    ) -> Option<T> {
        let value = match &self.given {
            Some(given) => given.get(OsStr::new(variable.name)).cloned(),
            None => std::env::var_os(variable.name),
        };
        let text = value
            .as_deref()
            .map(|it| it.to_str().ok_or(Problem::NotUtf8));
        let record = |problem| (self.problems).push((variable.name, variable.describe(&problem)));
        text.transpose().and_then(read).map_err(record).ok()
    }

    /// Returns all the problems.
    pub fn into_error(self) -> Error {
        Error {
            problems: self.problems,
        }
    }
}
