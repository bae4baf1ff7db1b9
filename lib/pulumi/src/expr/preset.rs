//! Constants and defaults.

use std::env;

use pulumi_value::Value;

use crate::run::Failure;

/// The value of a property that the program leaves unset.
#[derive(Debug)]
pub struct Preset {
    pub key: &'static str,
    /// Environment variables to try first, in order.
    pub env: &'static [&'static str],
    pub kind: Scalar,
    pub value: Constant,
    pub secret: bool,
}

/// How the text of an environment variable is read.
#[derive(Clone, Copy, Debug)]
pub enum Scalar {
    Text,
    Integer,
    Number,
    Bool,
}

/// A value that generated code can spell.
#[derive(Clone, Copy, Debug)]
pub enum Constant {
    None,
    Bool(bool),
    Number(f64),
    Text(&'static str),
}

impl Constant {
    pub(crate) fn value(self) -> Option<Value> {
        match self {
            Constant::None => None,
            Constant::Bool(flag) => Some(flag.into()),
            Constant::Number(number) => Some(number.into()),
            Constant::Text(text) => Some(text.into()),
        }
    }
}

impl Scalar {
    /// The value, or else what the text should have been.
    fn read(self, text: &str) -> Result<Value, &'static str> {
        let number = || {
            text.trim()
                .parse::<f64>()
                .ok()
                .filter(|number| number.is_finite())
                .map(Value::Number)
        };
        match (self, text.trim().to_ascii_lowercase().as_str()) {
            (Scalar::Text, _) => Ok(text.into()),
            (Scalar::Integer, _) => number()
                .filter(|number| number.as_i64().is_some())
                .ok_or("an integer"),
            (Scalar::Number, _) => number().ok_or("a number"),
            // The spellings that the Go SDK takes.
            (Scalar::Bool, "1" | "t" | "true") => Ok(true.into()),
            (Scalar::Bool, "0" | "f" | "false") => Ok(false.into()),
            (Scalar::Bool, _) => Err("`true` or `false`"),
        }
    }
}

impl Preset {
    /// The error says what is wrong with an environment variable, and does not show its value.
    pub(crate) fn value(&self) -> Result<Option<Value>, String> {
        for name in self.env {
            let read = match env::var(name) {
                Ok(text) if !text.is_empty() => self.kind.read(&text),
                Err(env::VarError::NotUnicode(_)) => Err("UTF-8"),
                _ => continue,
            };
            return read.map(Some).map_err(|expected| {
                format!("takes its default from ${name}, which is not {expected}")
            });
        }
        Ok(self.value.value())
    }

    /// Its value as it is sent, which is secret if the property is.
    pub(crate) fn for_engine(&self) -> Result<Option<Value>, Failure> {
        match self.value() {
            Ok(Some(value)) if self.secret => Ok(Some(value.into_secret())),
            Ok(value) => Ok(value),
            Err(reason) => Err(Failure::new(format!("`{}` {reason}", self.key))),
        }
    }
}
