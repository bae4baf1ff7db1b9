//! These are the events that the engine reports while it works. It withholds every secret: in
//! properties, each is a [`Value::Secret`](pulumi::Value::Secret) that holds `Value::Unknown`.

use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, from_value};

use crate::{ResourceState, json, resource};

/// An `Event` is one report of the engine.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Event {
    /// Its place among the operation's events, from 0.
    pub sequence: u64,
    /// When it happened, to the second.
    pub time: SystemTime,
    /// What happened.
    pub kind: EventKind,
    json: String,
}

/// `EventKind` is the content of an [`Event`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum EventKind {
    /// The plugins are ready, and the deployment begins.
    Prelude,
    /// A step begins.
    StepStarted(Box<Step>),
    /// A step has ended, and its resource has its outputs.
    StepFinished(Box<Step>),
    /// A step has failed. A diagnostic says why.
    StepFailed(Box<Step>),
    /// A message from the program, a provider or the engine.
    Diagnostic(Diagnostic),
    /// A resource or the stack violates a policy.
    PolicyViolation(PolicyViolation),
    /// The deployment has ended, well or not.
    Summary(Summary),
    /// The last event of every operation. The engine's name for it is `cancelEvent`.
    End,
    /// Any other, by the engine's name for it, such as `progressEvent`. See [`Event::json`].
    Other(String),
}

/// `Op` says what a step does to its resource.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Op {
    /// Nothing.
    Same,
    /// Creates it.
    Create,
    /// Changes it in place.
    Update,
    /// Deletes it.
    Delete,
    /// Replaces it, by the next two.
    Replace,
    /// Creates its replacement.
    CreateReplacement,
    /// Deletes the one that was replaced.
    DeleteReplaced,
    /// Reads one that the stack does not manage.
    Read,
    /// Reads one in place of one that the stack did manage.
    ReadReplacement,
    /// Reads it again into the state.
    Refresh,
    /// Forgets one that was only read.
    Discard,
    /// Forgets one that was only read, and has been replaced.
    DiscardReplaced,
    /// Forgets one that was deleted ahead of its replacement.
    RemovePendingReplace,
    /// Adopts it.
    Import,
    /// Adopts one in its place.
    ImportReplacement,
    /// Any other, by the engine's name for it.
    #[serde(untagged)]
    Other(String),
}

/// Writes the engine's name for it, such as `create-replacement`.
impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// `Step` holds what the engine does, or in a preview would do, to one resource.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Step {
    /// What it does.
    pub op: Op,
    /// The resource's URN.
    pub urn: String,
    /// The token of the resource's type.
    #[serde(rename = "type")]
    pub token: String,
    /// The resource before the step.
    pub old: Option<ResourceState>,
    /// The resource after the step.
    pub new: Option<ResourceState>,
    /// The properties that differ.
    #[serde(default, deserialize_with = "json::or_default")]
    pub diffs: Vec<String>,
    /// The properties that force a replacement.
    #[serde(default, rename = "keys", deserialize_with = "json::or_default")]
    pub replace_keys: Vec<String>,
    /// How each property path differs, if the provider says.
    #[serde(default, deserialize_with = "json::or_default")]
    pub detailed_diff: BTreeMap<String, PropertyDiff>,
}

impl Step {
    /// Returns the name that the program gave the resource.
    pub fn name(&self) -> &str {
        resource::name_in(&self.urn)
    }

    /// Returns whether the resource is a provider that the engine made by itself. The CLI does not
    /// display such a step, and does not count it.
    pub fn is_default_provider(&self) -> bool {
        self.token.starts_with("pulumi:providers:") && self.name().starts_with("default")
    }
}

/// `PropertyDiff` says how one property differs.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PropertyDiff {
    /// The kind of change: `add`, `update` or `delete`, with `-replace` if it forces a replacement.
    #[serde(rename = "diffKind")]
    pub kind: String,
    /// Whether the new input was compared with the old input, and not with the old output.
    pub input_diff: bool,
}

/// A `Diagnostic` is a message from the program, a provider or the engine.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How grave it is.
    pub severity: Severity,
    /// Its text.
    pub message: String,
    /// The resource that it is about.
    #[serde(default, deserialize_with = "json::non_empty")]
    pub urn: Option<String>,
    /// Whether it is a passing status, which the next one replaces.
    #[serde(default)]
    pub ephemeral: bool,
}

/// `Severity` says how serious a [`Diagnostic`] is.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// For debugging.
    Debug,
    /// Information, or what a plugin or a local program wrote to standard output.
    Info,
    /// What a plugin or a local program wrote to standard error, such as the compiler's errors.
    #[serde(rename = "info#err")]
    Stderr,
    /// A warning.
    Warning,
    /// An error.
    Error,
    /// Any other, by the engine's name for it.
    #[serde(untagged)]
    Other(String),
}

/// A `PolicyViolation` is what a policy found wrong.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct PolicyViolation {
    /// The policy's name.
    #[serde(rename = "policyName")]
    pub policy: String,
    /// The name of the policy's pack.
    #[serde(rename = "policyPackName")]
    pub pack: String,
    /// The policy's level, such as `advisory` or `mandatory`.
    pub enforcement_level: String,
    /// Its text.
    pub message: String,
    /// The resource that it is about.
    #[serde(rename = "resourceUrn", deserialize_with = "json::non_empty")]
    pub urn: Option<String>,
}

/// `Summary` holds the totals of a deployment.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Summary {
    /// How many steps of each kind it took.
    #[serde(rename = "resourceChanges", deserialize_with = "json::or_default")]
    pub changes: BTreeMap<Op, u64>,
    /// How long it took.
    pub duration_seconds: u64,
    /// Whether a provider's failure left a resource in a state that the engine does not know.
    pub maybe_corrupt: bool,
}

impl Event {
    /// Returns all that the engine said, as one line of JSON.
    pub fn json(&self) -> &str {
        &self.json
    }

    /// Parses a line of the event log. What cannot be read is passed on as [`EventKind::Other`].
    pub(crate) fn parse(line: &str) -> Event {
        let mut fields: Map<String, Json> = json::parse(line).unwrap_or_default();
        let mut number = |name| fields.remove(name).and_then(|n| n.as_u64()).unwrap_or(0);
        let (sequence, seconds) = (number("sequence"), number("timestamp"));
        let body = fields.into_iter().find(|(name, _)| name.ends_with("Event"));
        let (name, body) = body.unwrap_or_default();
        let epoch = SystemTime::UNIX_EPOCH;
        Event {
            sequence,
            time: (epoch.checked_add(Duration::from_secs(seconds))).unwrap_or(epoch),
            kind: known(&name, body).unwrap_or(EventKind::Other(name)),
            json: line.trim_end().to_owned(),
        }
    }

    /// Cuts from a diagnostic the secrets that the engine does not know to be secret.
    pub(crate) fn redact(&mut self, redact: impl Fn(&str) -> String) {
        if let EventKind::Diagnostic(diagnostic) = &mut self.kind
            && let message = redact(&diagnostic.message)
            && message != diagnostic.message
        {
            let mut json: Json = json::parse(&self.json).unwrap_or_default();
            json["diagnosticEvent"]["message"] = message.as_str().into();
            (diagnostic.message, self.json) = (message, json.to_string());
        }
    }
}

fn known(name: &str, body: Json) -> Option<EventKind> {
    let step = |mut body: Json| from_value(body.get_mut("metadata")?.take()).ok();
    Some(match name {
        "preludeEvent" => EventKind::Prelude,
        "resourcePreEvent" => EventKind::StepStarted(step(body)?),
        "resOutputsEvent" => EventKind::StepFinished(step(body)?),
        "resOpFailedEvent" => EventKind::StepFailed(step(body)?),
        "diagnosticEvent" => EventKind::Diagnostic(from_value(body).ok()?),
        "policyEvent" => EventKind::PolicyViolation(from_value(body).ok()?),
        "summaryEvent" => EventKind::Summary(from_value(body).ok()?),
        "cancelEvent" => EventKind::End,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_or_a_shape_that_we_do_not_know_is_passed_on() {
        for (line, name) in [
            (r#"{"sequence":7,"quantumEvent":{"a":1}}"#, "quantumEvent"),
            (r#"{"sequence":7,"diagnosticEvent":[]}"#, "diagnosticEvent"),
        ] {
            let event = Event::parse(&format!("{line}\n"));
            assert!(matches!(&event.kind, EventKind::Other(found) if found == name));
            assert_eq!((event.sequence, event.json()), (7, line));
        }
    }

    #[test]
    fn an_op_that_we_do_not_know_keeps_its_name() {
        let line = r#"{"summaryEvent":{"resourceChanges":{"delete-replaced":1,"warp":2}}}"#;
        let EventKind::Summary(summary) = Event::parse(line).kind else {
            panic!("no summary");
        };
        let expected = [(Op::DeleteReplaced, 1), (Op::Other("warp".into()), 2)];
        assert_eq!(summary.changes, BTreeMap::from(expected));
        let names: Vec<_> = summary.changes.keys().map(Op::to_string).collect();
        assert_eq!(names, ["delete-replaced", "warp"]);
    }
}
