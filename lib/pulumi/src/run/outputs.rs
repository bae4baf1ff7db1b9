//! A resource's outputs, as the engine's reply gives them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use pulumi_value::{Properties, Value, wire};

use super::{Dependencies, Failure, Resolved, Resource, Run};
use crate::engine::{Registration, Reply};

type Values = Result<BTreeMap<String, Resolved>, Failure>;

pub(crate) struct Outputs {
    /// Most resources are asked for nothing but their id, so these are made when one is read.
    values: LazyLock<Values, Box<dyn FnOnce() -> Values + Send>>,
    /// Whether what is missing may yet come, as in a preview.
    pub partial: bool,
    /// Whether that holds at any depth. A provider previews only a part of a resource that is new or
    /// has an unknown input: Kubernetes gives a `metadata` without its `uid`.
    pub provisional: bool,
}

impl Outputs {
    /// Those of a resource that this run has registered or read.
    pub(crate) fn answered(run: &Run, sent: Box<Registration>, reply: Reply) -> Outputs {
        let partial = reply.unknown || run.settings().preview;
        let is_changing = || reply.id.is_empty() || sent.inputs.any(Value::contains_unknown);
        let provisional = partial && sent.custom && is_changing();
        let mut dependencies = BTreeMap::new();
        for (key, urns) in &reply.property_dependencies {
            let others = urns.iter().filter(|urn| **urn != reply.urn);
            let others = others.map(|urn| Resource::from_dependency(run, urn));
            dependencies.insert(key.clone(), Dependencies::of(others.collect()));
        }
        let (inputs, secret) = (sent.inputs, sent.policy.secret_outputs);
        let (decoded, encoded, unknown) = (reply.properties, reply.encoded, reply.unknown);
        let is_decoded = encoded.is_empty();
        let values = move || {
            let values = match (unknown, is_decoded) {
                (true, _) => Properties::new(),
                (false, true) => decoded,
                (false, false) => wire::decode_properties(&encoded)?,
            };
            let mut values = resolve(complete(values, inputs.into(), secret, partial));
            for (key, dependencies) in dependencies {
                if let Some(value) = values.get_mut(&key) {
                    value.dependencies = dependencies;
                }
            }
            Ok(values)
        };
        let outputs = Outputs {
            values: LazyLock::new(Box::new(values)),
            partial,
            provisional,
        };
        if is_decoded {
            // They may be large, and this frees the inputs.
            LazyLock::force(&outputs.values);
        }
        outputs
    }

    /// Those of a resource that another program has registered.
    pub(crate) fn fetched(run: &Run, state: Properties) -> Outputs {
        Outputs {
            values: LazyLock::new(Box::new(|| Ok(resolve(state)))),
            partial: run.settings().preview,
            provisional: false,
        }
    }

    /// One of them, or `None` if there is no such output.
    pub(crate) fn get(&self, key: &str) -> Result<Option<Resolved>, Failure> {
        let values = self.values.as_ref().map_err(Failure::clone)?;
        Ok(match values.get(key) {
            Some(found) if self.partial && *found.value.unwrapped() == Value::Null => {
                Some(Resolved::new(Value::Unknown).after(found))
            }
            None if self.partial => Some(Resolved::new(Value::Unknown)),
            found => found.cloned(),
        })
    }
}

/// Adds what the provider has left out, and the secrecy that the program has asked for.
fn complete(
    mut values: Properties,
    inputs: Properties,
    secret: Vec<String>,
    partial: bool,
) -> Properties {
    for (key, input) in inputs {
        // An output that the provider leaves out is as the input, as in the other SDKs.
        if !partial {
            values.entry(key).or_insert(input);
        } else if input.contains_secret() {
            values.entry(key).or_insert(Value::Unknown.into_secret());
        }
    }
    for key in secret {
        if let Some(value) = values.remove(&key).or(partial.then_some(Value::Unknown)) {
            values.insert(key, value.into_secret());
        }
    }
    values
}

fn resolve(values: Properties) -> BTreeMap<String, Resolved> {
    let resolve = |(key, value)| (key, Resolved::new(value));
    values.into_iter().map(resolve).collect()
}
