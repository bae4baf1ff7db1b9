//! Keeps what was secret in the inputs secret in the state, and out of messages.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use super::shape::{ObjectShape, Shape};
use crate::{Properties, Value};

/// A shorter secret is matched only whole: as a part, it would be found in any text.
const SHORTEST_PART: usize = 4;

pub fn revealed(properties: &Properties) -> Properties {
    let entries = properties.iter();
    (entries.map(|(key, value)| (key.clone(), value.clone().revealed()))).collect()
}

fn hide(value: &mut Value) {
    *value = std::mem::take(value).revealed().into_secret();
}

/// Makes `to` secret wherever its shape says so, `from` is secret, or it holds one of `secrets`.
pub fn guard(object: &ObjectShape, from: &Properties, secrets: &Secrets, to: &mut Properties) {
    mark(object, to);
    carry(from, to);
    for field in &object.fields {
        let mut sources = field.derived_from.iter().filter_map(|name| from.get(*name));
        if sources.any(Value::contains_secret) {
            to.get_mut(field.name).map(hide);
        }
    }
    secrets.taint(to);
}

/// Makes the fields secret that are declared so.
pub fn mark(object: &ObjectShape, properties: &mut Properties) {
    for field in &object.fields {
        match properties.get_mut(field.name) {
            Some(value) if field.secret => hide(value),
            Some(value) => mark_value(&field.shape, value),
            None => {}
        }
    }
}

fn mark_value(shape: &Shape, value: &mut Value) {
    match (shape, value) {
        (Shape::Object(object), Value::Object(fields)) => mark(object(), fields),
        (Shape::List(item), Value::List(items)) => {
            items.iter_mut().for_each(|value| mark_value(item, value));
        }
        (Shape::Map(item), Value::Object(entries)) => {
            (entries.values_mut()).for_each(|value| mark_value(item, value));
        }
        _ => {}
    }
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

/// The texts of the secrets that an operation has seen.
#[derive(Clone, Default)]
pub struct Secrets(Arc<BTreeSet<String>>);

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[secrets]")
    }
}

impl Secrets {
    /// These, and those in the properties.
    pub fn and<'a>(&self, more: impl IntoIterator<Item = &'a Properties>) -> Secrets {
        let mut texts = BTreeSet::clone(&self.0);
        for value in more.into_iter().flat_map(Properties::values) {
            collect(value, false, &mut texts);
        }
        Secrets(Arc::new(texts))
    }

    fn parts(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter(|text| text.len() >= SHORTEST_PART)
    }

    /// The message without the secrets in it, be they plain or quoted as by `{:?}`.
    pub fn redact(&self, message: &str) -> String {
        pulumi_value::redact::without_secrets(message, &self.parts().cloned().collect())
    }

    /// Makes a secret of each string that holds one, such as a URL with a password in it.
    pub fn taint(&self, properties: &mut Properties) {
        if !self.0.is_empty() {
            (properties.values_mut()).for_each(|value| self.taint_value(value));
        }
    }

    fn taint_value(&self, value: &mut Value) {
        match value {
            Value::String(text) if self.is_in(text) => hide(value),
            Value::List(items) => items.iter_mut().for_each(|item| self.taint_value(item)),
            Value::Object(fields) => self.taint(fields),
            _ => {}
        }
    }

    fn is_in(&self, text: &str) -> bool {
        self.0.contains(text) || self.parts().any(|part| text.contains(part))
    }
}

fn collect(value: &Value, secret: bool, texts: &mut BTreeSet<String>) {
    match value {
        Value::Secret(inner) => collect(inner, true, texts),
        Value::List(items) => items.iter().for_each(|item| collect(item, secret, texts)),
        Value::Object(fields) => fields
            .values()
            .for_each(|item| collect(item, secret, texts)),
        Value::String(text) if secret && !text.is_empty() => drop(texts.insert(text.clone())),
        Value::Number(number) if secret => drop(texts.insert(number.to_string())),
        _ => {}
    }
}
