//! Configuration as a struct.

use std::collections::BTreeMap;
use std::panic::Location;

use pulumi_value::{Segment, Value};

use super::conform::{Kind, Origin, Problem, Reader};
use super::{Property, Record, Structured};
use crate::input::Expr;
use crate::{Config, ConfigError};

impl Config {
    /// Reads a struct that derives [`Config`](macro@crate::Config), with a key for each field.
    ///
    /// # Errors
    /// One error lists every key that is missing, is of the wrong type, or is secret though its
    /// field is no `Output`.
    #[track_caller]
    pub fn load<T: Structured>(&self) -> Result<T, ConfigError> {
        Reader::new(Some(&self.run), Location::caller(), Origin::Config)
            .read(self.texts(T::RECORD), &BTreeMap::new())
            .map_err(|problems| self.explain(problems))
    }

    fn texts(&self, record: &Record) -> Expr {
        let text = |Property { name, .. }: &Property| {
            let text = Value::from(self.text(name)?);
            let secret = self.is_secret(name);
            Some((
                name.to_string(),
                if secret { text.into_secret() } else { text },
            ))
        };
        Value::Object(record.properties.iter().filter_map(text).collect()).into()
    }

    fn explain(&self, problems: Vec<Problem>) -> ConfigError {
        let explain = |Problem { path, kind }| {
            let key = match path.0.as_slice() {
                [Segment::Key(key)] => self.full_key(key),
                _ => self.full_key(&path.to_string()),
            };
            let reason = match kind {
                Kind::Invalid(reason) => reason,
                Kind::Missing { secret } => {
                    let secret = if secret { "--secret " } else { "" };
                    let nested = if path.0.len() > 1 { "--path " } else { "" };
                    format!(
                        "is missing: set it with `pulumi config set {secret}{nested}{key} VALUE`"
                    )
                }
            };
            ConfigError::invalid(key, reason)
        };
        ConfigError::all(problems.into_iter().map(explain).collect())
    }
}
