//! What a stack stores of a resource: Compute's properties, and how far our work on it has come.

use std::collections::BTreeSet;

use pulumi_provider::internal::Secrets;
use pulumi_provider::{Error, Properties, PropertyPath, Result, Value};
use serde::{Deserialize, Serialize};

use super::{Address, lists};
use crate::discovery::Kind;
use crate::values;

/// The output that holds [`Progress`]. State without it was written by `google-native`.
const KEY: &str = "__progress";
/// The output that holds [`Progress::attempted`], apart from the rest so that secrets stay marked.
const ATTEMPTED: &str = "__attempted";
const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    version: u32,
    /// An insert may have been accepted, and the resource has not been seen complete.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub creating: bool,
    /// The path of an operation that may still be running.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,
    /// The property paths that an update set out to change, and may not have.
    #[serde(rename = "unsettled", skip_serializing_if = "Vec::is_empty")]
    pub unfinished: Vec<String>,
    /// The lists that each unfinished update asked for. Their items are ours to remove.
    #[serde(skip)]
    pub attempted: Vec<Properties>,
}

impl Progress {
    /// Records an update before it starts. After a failure the program may go back to its old
    /// inputs, and then no diff shows what must be undone.
    pub fn begin(&mut self, paths: &BTreeSet<PropertyPath>, kind: &Kind, inputs: &Properties) {
        self.unfinished = paths.iter().map(ToString::to_string).collect();
        let mut lists = inputs.clone();
        lists.retain(|name, _| {
            let path = values::path(name);
            paths.contains(&path) && kind.list(&path.0).is_some()
        });
        if !lists.is_empty() && !self.attempted.contains(&lists) {
            self.attempted.push(lists);
        }
    }

    pub fn unfinished(&self) -> impl Iterator<Item = PropertyPath> {
        self.unfinished.iter().filter_map(|path| path.parse().ok())
    }
}

/// Splits stored outputs of any version into the resource's properties and our progress.
pub fn open(kind: &Kind, stored: &Properties) -> Result<(Properties, Progress)> {
    let mut progress: Progress = match stored.get(KEY) {
        Some(progress) => serde_json::from_value(progress.clone().revealed().to_json()?)?,
        None => Progress::default(),
    };
    if progress.version > VERSION {
        return Err(Error::new(format!(
            "this resource's state has version {}, and this provider reads up to version \
             {VERSION}: upgrade the provider",
            progress.version
        )));
    }
    let attempted = lists::items(stored, &values::path(ATTEMPTED).0).iter();
    progress.attempted = attempted.filter_map(Value::as_object).cloned().collect();
    // `google-native` stores the API's names, and copies of the inputs that we do not need.
    let mut properties = kind.document.to_sdk(kind.shape, stored);
    properties.retain(|name, _| !name.starts_with("__"));
    Ok((properties, progress))
}

/// The outputs to store.
pub fn store(
    kind: &Kind,
    address: &Address,
    inputs: &Properties,
    mut properties: Properties,
    mut progress: Progress,
) -> Result<Properties> {
    // The engine has the `id` of a resource, which is not Compute's number.
    properties.retain(|name, _| name != "id" && !name.starts_with("__"));
    let parameters = (inputs.clone().into_iter()).filter(|(it, _)| kind.parameter(it).is_some());
    for (name, value) in address.inputs(kind).into_iter().chain(parameters) {
        properties.entry(name).or_insert(value);
    }
    (kind.document).mark_secrets(kind.shape, &mut properties, Some(inputs));
    if !progress.attempted.is_empty() {
        let attempted = Vec::from_iter(progress.attempted.drain(..).map(Value::from));
        properties.insert(ATTEMPTED.into(), attempted.into());
    }
    // A link repeats a name.
    Secrets::of(inputs).taint(&mut properties);

    // A path can hold the key of a secret map.
    let is_secret = !progress.unfinished.is_empty() && inputs.values().any(Value::contains_secret);
    progress.version = VERSION;
    let progress = Value::from_json(serde_json::to_value(progress)?)?;
    let progress = match is_secret {
        true => progress.into_secret(),
        false => progress,
    };
    properties.insert(KEY.into(), progress);
    Ok(properties)
}
