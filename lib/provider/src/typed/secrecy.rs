//! Keeps what was secret in the inputs secret in the state.

use pulumi_value::shape::{ObjectShape, Rewrite};

use crate::secrets::{Secrets, hide};
use crate::{Properties, Value};

/// Makes `to` secret wherever its shape says so, `from` is secret, or it holds one of `secrets`.
pub fn propagate(object: &ObjectShape, from: &Properties, secrets: &Secrets, to: &mut Properties) {
    Rewrite::MarkSecrets.object(object, to);
    carry(from, to);
    for field in &object.fields {
        let mut sources = field.derived_from.iter().filter_map(|name| from.get(*name));
        if sources.any(Value::contains_secret) {
            to.get_mut(field.name).map(hide);
        }
    }
    secrets.taint(to);
}

/// Makes `to` secret at each place where `from` is.
pub fn carry(from: &Properties, to: &mut Properties) {
    for (name, from) in from {
        if let Some(to) = to.get_mut(name) {
            carry_value(from, to);
        }
    }
}

fn carry_value(from: &Value, to: &mut Value) {
    match (from, &mut *to) {
        (_, Value::Secret(_)) => {}
        (Value::Object(from), Value::Object(to)) => carry(from, to),
        _ if !from.contains_secret() => {}
        // If items have moved, nothing says which was the secret.
        (Value::List(from), Value::List(to)) if same_items(from, to) => {
            (from.iter().zip(to)).for_each(|(from, to)| carry_value(from, to));
        }
        _ => hide(to),
    }
}

fn same_items(from: &[Value], to: &[Value]) -> bool {
    from.len() == to.len() && from.iter().zip(to).all(|(from, to)| corresponds(from, to))
}

fn corresponds(from: &Value, to: &Value) -> bool {
    match (from.unwrapped(), to.unwrapped()) {
        (Value::Object(from), Value::Object(to)) => {
            (from.iter()).all(|(name, from)| to.get(name).is_none_or(|to| corresponds(from, to)))
        }
        (Value::List(from), Value::List(to)) => same_items(from, to),
        (from, to) => from == to,
    }
}
