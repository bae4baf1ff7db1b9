//! Changes values as the engine does on their way to and from a provider.

use std::collections::BTreeSet;
use std::sync::Arc;

use pulumi::Value;
use pulumi_value::{OutputValue, Properties};

/// Takes the dependencies out of a value, which leaves it as a provider is given it.
pub(super) fn strip_dependencies(value: &mut Value, urns: &mut BTreeSet<Arc<str>>) {
    while let Value::Output(output) = value {
        urns.extend(output.dependencies.iter().map(|urn| urn.as_str().into()));
        *value = std::mem::take(&mut output.value);
    }
    match value {
        Value::Secret(inner) => strip_dependencies(inner, urns),
        Value::List(items) => items
            .iter_mut()
            .for_each(|item| strip_dependencies(item, urns)),
        Value::Object(fields) => fields
            .values_mut()
            .for_each(|field| strip_dependencies(field, urns)),
        _ => {}
    }
}

/// Makes a value carry its dependencies, as a transform is shown it.
pub(super) fn add_dependencies(value: &mut Value, urns: &[Arc<str>]) {
    let mut carried = BTreeSet::new();
    strip_dependencies(&mut value.clone(), &mut carried);
    if !urns.iter().all(|urn| carried.contains(urn)) {
        *value = Value::Output(Box::new(OutputValue {
            value: std::mem::take(value),
            dependencies: urns.iter().map(ToString::to_string).collect(),
        }));
    }
}

/// Makes each output secret whose input of the same name is.
pub(super) fn keep_secrets(outputs: &mut Properties, inputs: &Properties) {
    for (key, input) in inputs {
        match (outputs.get_mut(key), input) {
            (Some(Value::Object(output)), Value::Object(input)) => keep_secrets(output, input),
            (Some(output), _) if input.contains_secret() => {
                *output = std::mem::take(output).into_secret();
            }
            _ => {}
        }
    }
}
