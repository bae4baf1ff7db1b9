//! Sets and removes a stack's configuration values.

use std::fmt;

use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::cli::{Call, Cli};
use crate::settings::{all_or_nothing, stack_file};
use crate::{Error, Result, Stack};

/// The most bytes of values that share one command line. Windows allows 32,767 characters in all,
/// and each quote takes two.
const BATCH_BYTES: usize = 12 << 10;

/// `ConfigKey` says where a configuration value goes. Text converts to a key, such as `region` or
/// `aws:region`.
#[derive(Clone, Debug)]
pub struct ConfigKey {
    text: String,
    is_path: bool,
}

impl ConfigKey {
    /// Names a place inside an object or a list, such as `database.replicas[0].zone`.
    pub fn path(path: impl Into<String>) -> ConfigKey {
        ConfigKey {
            text: path.into(),
            is_path: true,
        }
    }

    fn call(&self, stack: &Stack, subcommand: &'static str) -> Call {
        let call = stack.call(subcommand).operand(&self.text);
        match self.is_path {
            true => call.flag("--path"),
            false => call,
        }
    }
}

impl<T: AsRef<str>> From<T> for ConfigKey {
    fn from(key: T) -> ConfigKey {
        ConfigKey {
            text: key.as_ref().to_owned(),
            is_path: false,
        }
    }
}

/// `ConfigValues` holds values for [`Stack::set_all_config`], which sets them in this order.
#[derive(Clone, Default)]
#[must_use]
pub struct ConfigValues(Vec<(ConfigKey, NewValue)>);

#[derive(Clone)]
enum NewValue {
    /// A plain value, or why it has no JSON.
    Plain(Result<Json, String>),
    Secret(String),
}

impl ConfigValues {
    /// Makes an empty list.
    pub fn new() -> ConfigValues {
        ConfigValues::default()
    }

    /// Adds a plain value, as [`Stack::set_config`] takes it.
    pub fn set(mut self, key: impl Into<ConfigKey>, value: impl Serialize) -> ConfigValues {
        let json = pulumi::internal::inspect::to_json(&value).map_err(|error| error.to_string());
        self.0.push((key.into(), NewValue::Plain(json)));
        self
    }

    /// Adds a secret, as [`Stack::set_secret`] takes it.
    pub fn secret(mut self, key: impl Into<ConfigKey>, value: impl Into<String>) -> ConfigValues {
        self.0.push((key.into(), NewValue::Secret(value.into())));
        self
    }
}

/// Shows only the keys.
impl fmt::Debug for ConfigValues {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keys = self.0.iter().map(|(key, _)| &key.text);
        f.debug_list().entries(keys).finish()
    }
}

/// A `Change` says how one value reaches the CLI.
enum Change {
    Alone(Call),
    /// With its neighbours: its key, its entry, and the bytes that they take.
    Batched(String, Json, usize),
}

/// Returns the entry by which `pulumi config set-all --json` sets a plain value at a whole key.
fn batch_entry(key: &str, value: &Json) -> (String, Json) {
    match value {
        Json::String(text) => (key.to_owned(), json!({ "value": text })),
        Json::Array(_) | Json::Object(_) => {
            // The CLI takes the key of a list or an object for a path, unless it is quoted.
            let (namespace, name) = key.split_at(key.rfind(':').map_or(0, |colon| colon + 1));
            let key = format!("{namespace}[\"{}\"]", name.replace('"', "\\\""));
            (
                key,
                json!({ "value": value.to_string(), "objectValue": {} }),
            )
        }
        scalar => (key.to_owned(), json!({ "value": scalar.to_string() })),
    }
}

impl Stack {
    /// Sets a plain value: text, a number or a boolean, or at a key that is no path, a list or an
    /// object.
    pub async fn set_config(&self, key: impl Into<ConfigKey>, value: impl Serialize) -> Result<()> {
        (self.set_all_config(ConfigValues::new().set(key, value))).await
    }

    /// Sets a secret, which reaches the CLI on its standard input. For a secret object give its
    /// JSON text, or set its secret fields by their [paths](ConfigKey::path).
    pub async fn set_secret(
        &self,
        key: impl Into<ConfigKey>,
        value: impl Into<String>,
    ) -> Result<()> {
        (self.set_all_config(ConfigValues::new().secret(key, value))).await
    }

    /// Sets many values. If one is refused, the stack's settings file stays as it was.
    ///
    /// Plain values at whole keys share a run of the CLI. Each secret takes a run of its own, since
    /// the CLI reads only one value from its standard input, and so does each value at a path.
    pub async fn set_all_config(&self, values: ConfigValues) -> Result<()> {
        let mut calls = Vec::new();
        let (mut batch, mut bytes) = (serde_json::Map::new(), 0);
        for (key, value) in values.0 {
            let change = self.change(&key, value)?;
            let joins = matches!(&change, Change::Batched(key, _, size)
                if bytes + size <= BATCH_BYTES && !batch.keys().any(|it| may_be_same(it, key)));
            if !joins {
                calls.extend(self.batch_call(std::mem::take(&mut batch)));
                bytes = 0;
            }
            match change {
                Change::Alone(call) => calls.push(call),
                Change::Batched(key, entry, size) => {
                    bytes += size;
                    batch.insert(key, entry);
                }
            }
        }
        calls.extend(self.batch_call(batch));
        self.change_config(calls).await
    }

    fn batch_call(&self, batch: serde_json::Map<String, Json>) -> Option<Call> {
        let call = (!batch.is_empty()).then(|| self.call("config set-all"))?;
        Some(call.option("--json", Json::Object(batch).to_string()))
    }

    fn change(&self, key: &ConfigKey, value: NewValue) -> Result<Change> {
        let refuse = |why: &str| Error::invalid(format!("cannot set `{}`: {why}", key.text));
        let set = key.call(self, "config set").flag("--raw");
        let value = match value {
            NewValue::Secret(text) => {
                return Ok(Change::Alone(set.flag("--secret").secret_input(text)));
            }
            NewValue::Plain(json) => json.map_err(|why| refuse(&why))?,
        };
        if !key.is_path && !value.is_null() {
            let (key, entry) = batch_entry(&key.text, &value);
            let size = key.len() + entry.to_string().len();
            if size <= BATCH_BYTES || !value.is_string() {
                return Ok(Change::Batched(key, entry, size));
            }
        }
        Ok(Change::Alone(match value {
            Json::Null => return Err(refuse("the value is null; use `remove_config`")),
            // At a path the engine guesses the type. It takes `--type` only without `--plaintext`.
            Json::String(text) if key.is_path && looks_typed(&text) => {
                set.flag("--type=string").input(text)
            }
            Json::String(text) => set.flag("--plaintext").input(text),
            Json::Number(number) if number.is_f64() => {
                set.flag("--type=float").input(number.to_string())
            }
            scalar @ (Json::Number(_) | Json::Bool(_)) => {
                set.flag("--plaintext").input(scalar.to_string())
            }
            _ => return Err(refuse("a path takes only text, a number or a boolean")),
        }))
    }

    /// Runs commands that edit the settings file, and puts the file back if one of them fails.
    async fn change_config(&self, calls: Vec<Call>) -> Result<()> {
        let name = self.name().to_owned();
        let work = move |cli: &Cli| {
            let run = || (calls.iter()).try_for_each(|call| cli.capture(call).map(drop));
            all_or_nothing(&stack_file(&cli.dir, &name)?, run)
        };
        self.cli.in_turn(Some(self.name()), work).await
    }

    /// Removes a value, if it is set.
    pub async fn remove_config(&self, key: impl Into<ConfigKey>) -> Result<()> {
        self.remove_all_config([key.into()]).await
    }

    /// Removes each of these values that is set.
    pub async fn remove_all_config(
        &self,
        keys: impl IntoIterator<Item: Into<ConfigKey>>,
    ) -> Result<()> {
        let keys: Vec<ConfigKey> = keys.into_iter().map(Into::into).collect();
        let call = |alike: &[ConfigKey]| {
            let first = alike[0].call(self, "config rm-all");
            (alike[1..].iter()).fold(first, |call, key| call.operand(&key.text))
        };
        let calls = keys
            .chunk_by(|a, b| a.is_path == b.is_path)
            .map(call)
            .collect();
        self.change_config(calls).await
    }
}

/// Returns whether two keys of a batch may be one, as `a` and `project:a` are. The CLI would set
/// them in no order.
fn may_be_same(one: &str, other: &str) -> bool {
    let names = [one, other].map(|key| key.rsplit(':').next().unwrap_or(key));
    let [one, other] = names.map(|name| name.trim_matches(['[', '"', ']']));
    one == other
}

fn looks_typed(text: &str) -> bool {
    ["true", "false"].contains(&text) || text.parse::<i128>().is_ok()
}
