//! Edits of JSON values.

use serde_json::{Value, json};

use crate::google::spec::{Shape, Spec};

/// Applies a JSON merge patch (RFC 7386).
pub fn merge(target: &mut Value, patch: Value) {
    let Value::Object(fields) = patch else {
        return *target = patch;
    };
    if !target.is_object() {
        *target = json!({});
    }
    for (name, value) in fields {
        match value {
            Value::Null => remove(target, &name),
            value => merge(&mut target[name], value),
        }
    }
}

/// Fills in what `target` lacks, at any depth.
pub fn fill(target: &mut Value, mut defaults: Value) {
    merge(&mut defaults, target.take());
    *target = defaults;
}

pub fn remove(object: &mut Value, name: &str) {
    if let Some(fields) = object.as_object_mut() {
        fields.remove(name);
    }
}

/// Removes the fields, at any depth, that `keep` refuses. It is given `None` for an unknown one.
pub fn retain(
    spec: &Spec,
    shape: &Shape,
    value: &mut Value,
    keep: &dyn Fn(Option<&Shape>, &Value) -> bool,
) {
    let shape = spec.resolve(shape);
    match (value, &shape.items) {
        (Value::Array(items), Some(each)) => {
            items.iter_mut().for_each(|it| retain(spec, each, it, keep));
        }
        (Value::Object(fields), _) => fields.retain(|name, field| {
            let shape = shape.field(name);
            if let Some(shape) = shape {
                retain(spec, shape, field, keep);
            }
            keep(shape, field)
        }),
        _ => {}
    }
}

/// Writes 64-bit integers as text. Compute takes them as numbers too.
pub fn quote_long_integers(spec: &Spec, shape: &Shape, value: &mut Value) {
    let shape = spec.resolve(shape);
    match (&mut *value, &shape.items) {
        (Value::Number(number), _) if shape.format.ends_with("int64") => {
            *value = number.to_string().into()
        }
        (Value::Array(items), Some(each)) => {
            for item in items {
                quote_long_integers(spec, each, item);
            }
        }
        (Value::Object(fields), _) => {
            for (name, field) in fields {
                if let Some(shape) = shape.field(name) {
                    quote_long_integers(spec, shape, field);
                }
            }
        }
        _ => {}
    }
}

/// Visits each string, with the name of the nearest field that holds it.
pub fn strings(name: &str, value: &mut Value, visit: &mut dyn FnMut(&str, &mut String)) {
    match value {
        Value::String(text) => visit(name, text),
        Value::Array(items) => items.iter_mut().for_each(|it| strings(name, it, visit)),
        Value::Object(fields) => fields.iter_mut().for_each(|(n, it)| strings(n, it, visit)),
        _ => {}
    }
}
