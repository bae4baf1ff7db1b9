//! The stack's configuration.

use std::fmt;

use pulumi_value::Value;
use serde_core::de::DeserializeOwned;
use serde_json::Value as Json;

use crate::expr::{Plain, Source, at_entry, type_name};
use crate::output::{Output, Serde, Type};
use crate::run::{Resolved, Run};

type Result<T> = std::result::Result<T, ConfigError>;

/// The configuration values of one namespace, as `pulumi config set` stores them.
///
/// A getter is named after what it reads: [`string`](Config::string), [`int`](Config::int),
/// [`number`](Config::number), [`bool`](Config::bool), [`secret`](Config::secret) or
/// [`object`](Config::object). For any other type, name it in [`require`](Config::require) or
/// [`get`](Config::get).
///
/// A key with a namespace of its own, such as `aws:region`, is read from that namespace.
///
/// A value that was set with `--secret` can be read only as an output, so that it cannot reach the
/// state as plain text.
#[derive(Clone)]
pub struct Config {
    pub(crate) run: Run,
    namespace: String,
}

/// A configuration value is missing, of the wrong type, or secret. It never shows a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConfigError {
    key: String,
    problem: Problem,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Problem {
    /// It has the command that sets the key.
    Missing(String),
    Secret,
    Invalid(String),
    #[cfg(feature = "derive")]
    Several(Vec<ConfigError>),
}

impl ConfigError {
    pub(crate) fn invalid(key: String, reason: String) -> ConfigError {
        ConfigError {
            key,
            problem: Problem::Invalid(reason),
        }
    }

    #[cfg(feature = "derive")]
    pub(crate) fn all(mut errors: Vec<ConfigError>) -> ConfigError {
        match errors.len() {
            1 => errors.remove(0),
            _ => ConfigError {
                key: String::new(),
                problem: Problem::Several(errors),
            },
        }
    }
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = &self.key;
        match &self.problem {
            Problem::Missing(_) if key.matches(':').count() > 1 => write!(
                f,
                "config `{key}` cannot be set, since a key is `name` or `namespace:name`"
            ),
            Problem::Missing(command) => write!(
                f,
                "Missing required configuration variable '{key}': set it with `{command}`"
            ),
            Problem::Secret => write!(
                f,
                "config `{key}` is secret: read it with `secret` or `get_secret`, which keep it so"
            ),
            Problem::Invalid(reason) => write!(f, "config `{key}` {reason}"),
            #[cfg(feature = "derive")]
            Problem::Several(errors) => {
                write!(f, "the configuration has {} problems:", errors.len())?;
                errors.iter().try_for_each(|error| write!(f, "\n  {error}"))
            }
        }
    }
}

impl std::error::Error for ConfigError {}

macro_rules! getters {
    ($($what:literal $value:ty, $default:ty: $required:ident $or:ident $optional:ident;)*) => {$(
        #[doc = concat!("Reads ", $what, " that must be set.")]
        pub fn $required(&self, key: &str) -> Result<$value> {
            self.require(key)
        }

        #[doc = concat!("Reads ", $what, ", or gives `default` if it is not set.")]
        pub fn $or(&self, key: &str, default: $default) -> Result<$value> {
            Ok(self.get(key)?.unwrap_or_else(|| default.into()))
        }

        #[doc = concat!("Reads ", $what, " that need not be set.")]
        pub fn $optional(&self, key: &str) -> Result<Option<$value>> {
            self.get(key)
        }
    )*};
}

impl Config {
    pub(crate) fn new(run: Run, namespace: String) -> Config {
        Config { run, namespace }
    }

    getters! {
        "text" String, impl Into<String>: string string_or optional_string;
        "an integer" i64, i64: int int_or optional_int;
        "a number" f64, f64: number number_or optional_number;
        "a boolean" bool, bool: bool bool_or optional_bool;
    }

    /// Reads a structured value that must be set, into a type of your own.
    pub fn object<T: DeserializeOwned + 'static>(&self, key: &str) -> Result<T> {
        self.require(key).map(|Serde(object)| object)
    }

    /// Reads text that must be set, as a secret.
    pub fn secret(&self, key: &str) -> Result<Output<String>> {
        self.require_secret(key)
    }

    /// Reads a value of any type, such as `Vec<String>`, that must be set.
    pub fn require<T: Type>(&self, key: &str) -> Result<T> {
        self.get(key)?
            .ok_or_else(|| self.missing(self.full_key(key), ""))
    }

    /// Reads a value of any type that must be set, as a secret.
    pub fn require_secret<T: Type>(&self, key: &str) -> Result<Output<T>> {
        self.get_secret(key)?
            .ok_or_else(|| self.missing(self.full_key(key), "--secret "))
    }

    /// Reads a value of any type that need not be set.
    pub fn get<T: Type>(&self, key: &str) -> Result<Option<T>> {
        if self.is_secret(key) {
            return Err(self.error(key, Problem::Secret));
        }
        self.text(key)
            .map(|text| Ok(self.parse(key, text, false)?.1))
            .transpose()
    }

    /// Reads a value of any type that need not be set, as a secret.
    pub fn get_secret<T: Type>(&self, key: &str) -> Result<Option<Output<T>>> {
        self.text(key)
            .map(|text| Ok(self.hide(self.parse::<T>(key, text, true)?.0)))
            .transpose()
    }

    /// Whether the value was set with `--secret`, or holds a part that was.
    pub(crate) fn is_secret(&self, key: &str) -> bool {
        self.run
            .settings()
            .secret_keys
            .contains(&self.full_key(key))
    }

    pub(crate) fn full_key(&self, key: &str) -> String {
        // In a path such as `tags["a:b"]`, a colon between the brackets belongs to an entry.
        match key.split('[').next().is_some_and(|name| name.contains(':')) {
            true => key.to_owned(),
            false => format!("{}:{key}", self.namespace),
        }
    }

    /// The error for a key that is not set, in the words that Pulumi asks of every language.
    pub(crate) fn missing(&self, key: String, flags: &str) -> ConfigError {
        let it = self.run.settings();
        let mut command = format!("pulumi config set {flags}{key} <value>");
        if !it.organization.is_empty() {
            command += &format!(" --stack {}/{}/{}", it.organization, it.project, it.stack);
        }
        ConfigError {
            key,
            problem: Problem::Missing(command),
        }
    }

    fn error(&self, key: &str, problem: Problem) -> ConfigError {
        ConfigError {
            key: self.full_key(key),
            problem,
        }
    }

    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.run
            .settings()
            .config
            .get(&self.full_key(key))
            .map(String::as_str)
    }

    pub(crate) fn hide<T: Type>(&self, value: Value) -> Output<T> {
        Output::from_source(Source::ready(
            Some(self.run.clone()),
            Ok(Resolved::new(value.into_secret())),
        ))
    }

    /// The engine sends every value as text, and structured ones as JSON, so the type decides.
    fn parse<T: Type>(&self, key: &str, text: &str, secret: bool) -> Result<(Value, T)> {
        let mut readings = vec![Value::from(text)];
        // Why text that is meant as JSON was refused says more than that it is a string.
        let refusal = |reason: &dyn fmt::Display| {
            self.error(key, Problem::Invalid(format!("is invalid: {reason}")))
        };
        let mut first = None;
        match serde_json::from_str::<Json>(text) {
            Ok(json) => match Value::from_json(json.clone()) {
                Ok(value) => {
                    let structured = json.is_array() || json.is_object();
                    readings.insert(usize::from(!structured), value);
                }
                Err(error) => {
                    let mut rounds =
                        |it: &Json| it.is_number() && Value::from_json(it.clone()).is_err();
                    first = Some(refusal(&at_entry(&json, &mut rounds, &error)));
                }
            },
            Err(error) if text.trim_start().starts_with(['[', '{']) => {
                first = Some(refusal(&format_args!("it cannot be read as JSON: {error}")));
            }
            Err(_) => {}
        }
        for reading in readings {
            match self.read(key, reading.clone()) {
                Ok(value) => return Ok((reading, value)),
                Err(error) => first = first.or(Some(error)),
            }
        }
        // The reasons name the keys of maps, and Serde's quote the value.
        let hidden = || {
            self.error(
                key,
                Problem::Invalid(format!("cannot be read as {}", type_name::<T>())),
            )
        };
        Err(first.filter(|_| !secret).unwrap_or_else(hidden))
    }

    pub(crate) fn read<T: Type>(&self, key: &str, value: Value) -> Result<T> {
        let origin = Source::ready(None, Ok(Resolved::default()));
        T::read(Plain::seen(value, origin).public()).map_err(|failure| {
            // The hint is about outputs.
            let reason = failure.message().split(": `.untyped()`").next();
            let reason = reason
                .unwrap_or_default()
                .replacen("` of the value", "`", 1);
            // `pulumi config set --path` stores digits as a number, and `true` as a boolean.
            let guessed = [
                "a string, but is a number",
                "a string, but is a boolean",
                "`, expected a string",
            ];
            let hint = match guessed.iter().any(|end| reason.ends_with(end)) {
                true => ": put it in quotes in the stack's configuration file",
                false => "",
            };
            self.error(key, Problem::Invalid(format!("is invalid: {reason}{hint}")))
        })
    }
}

impl fmt::Debug for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Config({:?})", self.namespace)
    }
}
