//! Reads configuration into a struct.

use std::collections::BTreeMap;
use std::panic::Location;

use pulumi_value::shape::{FieldShape, ObjectShape, Problem, Rewrite};
use pulumi_value::{Segment, Value};

use super::Structured;
use super::reader::{Origin, Reader};

use crate::config::{Config, ConfigError};
use crate::expr::Expr;

impl Config {
    /// Reads a struct that derives [`Config`](macro@crate::Config), with a key for each field.
    ///
    /// # Errors
    /// One error lists every key that is missing, is of the wrong type, or is secret though its
    /// field is no `Output`.
    #[track_caller]
    pub fn load<T: Structured>(&self) -> Result<T, ConfigError> {
        Reader::new(Some(&self.run), Location::caller(), Origin::Config)
            .read(self.values(T::object_shape()), &BTreeMap::new())
            .map_err(|problems| self.explain(problems))
    }

    fn values(&self, object: &ObjectShape) -> Expr {
        let text = |FieldShape { name, .. }: &FieldShape| {
            let text = Value::from(self.text(name)?);
            let secret = self.is_secret(name);
            Some((
                name.to_string(),
                if secret { text.into_secret() } else { text },
            ))
        };
        let mut values = object.fields.iter().filter_map(text).collect();
        Rewrite::ParseText.object(object, &mut values);
        Value::Object(values).into()
    }

    fn explain(&self, problems: Vec<Problem>) -> ConfigError {
        let explain = |problem: Problem| {
            let path = problem.path;
            let key = match path.0.as_slice() {
                [Segment::Key(key)] => self.full_key(key),
                _ => self.full_key(&path.to_string()),
            };
            let Some(field) = problem.missing else {
                return ConfigError::invalid(key, problem.reason);
            };
            let secret = if field.secret { "--secret " } else { "" };
            let nested = if path.0.len() > 1 { "--path " } else { "" };
            self.missing(key, &format!("{secret}{nested}"))
        };
        ConfigError::all(problems.into_iter().map(explain).collect())
    }
}
