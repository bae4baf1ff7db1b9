//! Reads a stack's configuration, and restores it from the stack's history.

use std::collections::BTreeMap;

use pulumi::Value;
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;

use crate::cli::Cli;
use crate::settings::stack_file;
use crate::{Result, Stack, json};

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
        let (name, call) = (self.name().to_owned(), self.call("config refresh"));
        let work = move |cli: &Cli| match stack_file(&cli.dir, &name)?.exists() {
            true => Ok(()),
            false => cli.capture(&call).map(drop),
        };
        match self.cli.in_turn(Some(self.name()), work).await {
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
