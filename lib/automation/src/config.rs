//! Reads and writes a stack's configuration.

use std::collections::BTreeMap;

use pulumi::Value;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value as Json, json};

use crate::cli::Call;
use crate::jobs::{JobKind, last_part};
use crate::{Error, Result, Stack, json};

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

/// An `Entry` is a value as `pulumi config --json` writes it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    value: Option<String>,
    object_value: Option<Json>,
    secret: bool,
}

impl From<Entry> for Value {
    fn from(entry: Entry) -> Value {
        // The CLI rounds the integers in `objectValue`, and not those in the text.
        let object = entry.object_value.map(|rounded| {
            let exact = entry.value.as_ref().and_then(|text| json::parse(text).ok());
            let mut object = exact.unwrap_or(rounded);
            quote_long_integers(&mut object);
            json::value(object)
        });
        let value = object.unwrap_or(entry.value.map_or(Value::Unknown, Value::String));
        match entry.secret {
            true => value.into_secret(),
            false => value,
        }
    }
}

/// Turns each integer that a 64-bit float could round, such as a long id, into its digits.
fn quote_long_integers(json: &mut Json) {
    let is_long = |number: i128| number.abs() > pulumi_value::MAX_INTEGER.into();
    match json {
        Json::Array(items) => items.iter_mut().for_each(quote_long_integers),
        Json::Object(entries) => entries.values_mut().for_each(quote_long_integers),
        Json::Number(it) if it.as_i128().is_some_and(is_long) => *json = it.to_string().into(),
        _ => {}
    }
}

#[derive(Deserialize)]
struct All(#[serde(deserialize_with = "entries")] BTreeMap<String, Value>);

pub(crate) fn entries<'de, D: Deserializer<'de>>(
    reader: D,
) -> Result<BTreeMap<String, Value>, D::Error> {
    let entries: BTreeMap<String, Entry> = json::or_default(reader)?;
    let convert = |(key, entry): (String, Entry)| (key, entry.into());
    Ok(entries.into_iter().map(convert).collect())
}

impl Stack {
    /// Sets a plain value: text, a number or a boolean, or at a key that is no path, a list or an
    /// object.
    pub async fn set_config(&self, key: impl Into<ConfigKey>, value: impl Serialize) -> Result<()> {
        let call = self.plain_call(&key.into(), &value)?;
        self.cli.run(call).await
    }

    fn plain_call(&self, key: &ConfigKey, value: &impl Serialize) -> Result<Call> {
        let refuse = |why: &str| Error::invalid(format!("cannot set `{}`: {why}", key.text));
        let set = key.call(self, "config set").flag("--raw");
        Ok(match pulumi::internal::inspect::to_json(value) {
            Err(error) => return Err(refuse(&error.to_string())),
            Ok(Json::Null) => return Err(refuse("the value is null; use `remove_config`")),
            // At a path the engine guesses the type. It takes `--type` only without `--plaintext`.
            Ok(Json::String(text)) if key.is_path && looks_typed(&text) => {
                set.flag("--type=string").input(text)
            }
            Ok(Json::String(text)) => set.flag("--plaintext").input(text),
            Ok(Json::Number(number)) if key.is_path && number.is_f64() => {
                set.flag("--type=float").input(number.to_string())
            }
            Ok(scalar @ (Json::Number(_) | Json::Bool(_))) => {
                set.flag("--plaintext").input(scalar.to_string())
            }
            Ok(_) if key.is_path => {
                return Err(refuse("a path takes only text, a number or a boolean"));
            }
            Ok(object) => {
                let entry = json!({ "value": object.to_string(), "objectValue": {} });
                let all = json!({ &key.text: entry }).to_string();
                self.call("config set-all").option("--json", all)
            }
        })
    }

    /// Sets a secret, which reaches the CLI on its standard input. For a secret object give its
    /// JSON text, or set its secret fields by their [paths](ConfigKey::path).
    pub async fn set_secret(
        &self,
        key: impl Into<ConfigKey>,
        value: impl Into<String>,
    ) -> Result<()> {
        let call = key.into().call(self, "config set").flag("--raw");
        let call = call.flag("--secret").secret_input(value.into());
        self.cli.run(call).await
    }

    /// Removes a value, if it is set.
    pub async fn remove_config(&self, key: impl Into<ConfigKey>) -> Result<()> {
        let call = key.into().call(self, "config rm");
        self.cli.run(call).await
    }

    /// Returns all values, by their full keys, such as `shop:region`. Each is text, a list or an
    /// object, inside a [`Value::Secret`] if any part of it is secret. An integer that a 64-bit float
    /// could round is given as its digits.
    pub async fn config(&self) -> Result<BTreeMap<String, Value>> {
        let call = self.call("config").flag("--json").flag("--show-secrets");
        let All(values) = self.cli.read(call, json::parse).await?;
        Ok(values)
    }

    /// Replaces the configuration with that of the stack's latest update, refresh or destroy.
    pub async fn refresh_config(&self) -> Result<()> {
        let call = self.call("config refresh").flag("--force");
        self.cli.run(call).await
    }

    /// Fetches the latest configuration, unless the workspace has some for this stack already.
    /// Without it a program would fall back on its defaults, and delete what they leave out.
    pub(crate) async fn restore_config(&self) -> Result<()> {
        let (cli, call) = (self.cli.clone(), self.call("config refresh"));
        let file = (cli.dir).join(format!("Pulumi.{}.yaml", last_part(self.name())));
        let work = async move |_| match file.exists() {
            true => Ok(()),
            false => cli.capture(&call).map(drop),
        };
        let pending = self
            .cli
            .jobs
            .start(Some(self.name()), JobKind::Command, work);
        match pending.wait().await {
            Err(error)
                if NOTHING_TO_RESTORE
                    .iter()
                    .any(|it| error.output().contains(it)) =>
            {
                Ok(())
            }
            other => other,
        }
    }
}

/// What `config refresh` says of a stack that has never run, or whose backend holds its settings.
const NOTHING_TO_RESTORE: [&str; 3] = [
    "no previous deployment",
    "stacks with remote config",
    "stacks with an ESC-managed environment",
];

fn looks_typed(text: &str) -> bool {
    ["true", "false"].contains(&text) || text.parse::<i128>().is_ok()
}
