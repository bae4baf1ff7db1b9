//! Check fills in defaults and a generated name, and then validates the inputs.

use pulumi_provider::internal::auto_name;
use pulumi_provider::{Autonaming, CheckRequest, CheckResponse, Properties, Value};

use super::journal::Journal;
use super::validate::validate;
use super::{AUTONAMED, Handler, IMPORTED};
use crate::links;

/// The longest name that Compute allows.
const LONGEST: usize = 63;

impl Handler<'_> {
    pub fn check(&self, request: &CheckRequest) -> CheckResponse {
        let mut inputs = request.inputs.clone();
        inputs.retain(|name, value| {
            *value.unwrapped() != Value::Null && name != AUTONAMED && name != IMPORTED
        });
        for name in self.kind.insert.variables() {
            // A resource stays where it is when the provider's default changes.
            let default = || self.api.config.scope(&name).map(Value::from);
            let given = inputs.get(&name).or(request.old_inputs.get(&name));
            if let Some(value) = given.cloned().or_else(default) {
                inputs.insert(name, shortened(value));
            }
        }
        if !self.kind.is_numbered() && !inputs.contains_key("name") {
            name(request, &mut inputs);
        }

        let failures = validate(&self.kind, &mut inputs);
        (self.kind.document).mark_secrets(self.kind.shape, &mut inputs, None);
        if inputs.contains_key(AUTONAMED)
            && !request.old_inputs.contains_key("name")
            && let Some(entry) = Journal::new(&self.api.config, &request.target.urn).find(&inputs)
        {
            inputs.insert("name".into(), entry.name.into());
        }
        CheckResponse::new(inputs).with_failures(failures)
    }
}

/// A project, region or zone by its name, if it was given as a link.
fn shortened(value: Value) -> Value {
    match value {
        Value::String(link) => links::last_part(&link).into(),
        Value::Secret(inner) => shortened(*inner).into_secret(),
        other => other,
    }
}

fn name(request: &CheckRequest, inputs: &mut Properties) {
    let (name, may_differ) = match (request.old_inputs.get("name"), &request.autonaming) {
        (Some(old), None | Some(Autonaming::Propose(_))) => (old.clone(), true),
        (Some(old), _) => (old.clone(), false),
        (None, Some(Autonaming::Enforce(name))) => (name.as_str().into(), false),
        (None, Some(Autonaming::Propose(name))) => (adapted(name).into(), true),
        (None, Some(_)) => return,
        (None, None) => {
            let stem = adapted(&request.target.name);
            (auto_name(&stem, LONGEST, &request.random_seed).into(), true)
        }
    };
    inputs.insert("name".into(), name);
    if may_differ {
        inputs.insert(AUTONAMED.into(), true.into());
    }
}

/// A name in the letters that Compute allows.
fn adapted(name: &str) -> String {
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let name = name.trim_matches('-').to_ascii_lowercase();
    match name.starts_with(|first: char| first.is_ascii_lowercase()) {
        true => name,
        false => format!("r{name}"),
    }
}
