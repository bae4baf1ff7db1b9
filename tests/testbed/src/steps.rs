//! What the engine did in one operation, read from its event log.

use anyhow::{Context, Result};
use serde_json::Value;

use crate::Run;
use crate::state::{is_named, label, type_and_name};

/// The steps of a preview, an update, a refresh, an import or a destroy.
#[derive(Debug)]
pub struct Steps {
    /// Every step, in the order in which they began.
    pub all: Vec<Step>,
    /// The stack's outputs as the operation left them, or as a preview expects them.
    pub outputs: Value,
    /// The command's own output.
    pub run: Run,
}

/// One thing that the engine did, or planned to do, to one resource.
#[derive(Debug)]
pub struct Step {
    /// `same`, `create`, `update`, `create-replacement`, `replace`, `delete`, `read` and so on.
    /// For a refresh, it is what was found: `same`, `update` or `delete`.
    pub op: String,
    /// The resource's URN.
    pub urn: String,
    /// All that the engine said of it, such as `old`, `new`, `keys` and `diffs`.
    pub metadata: Value,
}

impl Steps {
    pub(crate) fn parse(log: &str, run: Run) -> Result<Self> {
        let mut all: Vec<Step> = Vec::new();
        let mut outputs = Value::Null;
        for line in log.lines() {
            let event: Value = serde_json::from_str(line).context("cannot read the event log")?;
            if let Some(step) = Step::from_event(&event["resourcePreEvent"]) {
                all.push(step);
            } else if let Some(found) = Step::from_event(&event["resOutputsEvent"]) {
                if found.metadata["type"] == "pulumi:pulumi:Stack" {
                    outputs = found.metadata["new"]["outputs"].clone();
                }
                // What a refresh found is known only when it ends.
                let mut refreshes = all.iter_mut().filter(|step| step.op == "refresh");
                if let Some(step) = refreshes.find(|step| step.urn == found.urn) {
                    *step = found;
                }
            }
        }
        Ok(Self { all, outputs, run })
    }

    /// Every step but `same`, as `create Instance:web`, sorted. The stack's own resource and
    /// default providers are left out.
    pub fn changes(&self) -> Vec<String> {
        let changes = self
            .all
            .iter()
            .filter(|s| s.op != "same" && !s.is_implied());
        let mut changes: Vec<_> = changes
            .map(|step| format!("{} {}", step.op, label(&step.urn)))
            .collect();
        changes.sort();
        changes
    }

    /// The operations on the resources with this name or label, in order.
    pub fn ops(&self, name: &str) -> Vec<&str> {
        let steps = self.all.iter().filter(|step| is_named(&step.urn, name));
        steps.map(|step| step.op.as_str()).collect()
    }

    /// The first step on the resource with this name or label.
    pub fn step(&self, name: &str) -> Result<&Step> {
        let step = self.all.iter().find(|step| is_named(&step.urn, name));
        step.with_context(|| format!("there is no step on `{name}`: {}", self.run))
    }
}

impl Step {
    fn from_event(event: &Value) -> Option<Self> {
        let metadata = event.get("metadata")?;
        Some(Self {
            op: metadata["op"].as_str()?.to_owned(),
            urn: metadata["urn"].as_str()?.to_owned(),
            metadata: metadata.clone(),
        })
    }

    /// Whether the resource is one that no program declares.
    fn is_implied(&self) -> bool {
        let (types, name) = type_and_name(&self.urn);
        types == "pulumi:pulumi:Stack"
            || types.starts_with("pulumi:providers:") && name.starts_with("default")
    }
}
