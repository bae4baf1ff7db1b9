//! Property values, with their secrets and unknowns.

use std::collections::BTreeMap;
use std::fmt;

use crate::{Archive, Asset};

/// How many lists, objects and secrets may lie inside one another.
pub const MAX_DEPTH: usize = 400;

/// The greatest integer below which a 64-bit float, the wire's only number, holds every integer.
pub const MAX_INTEGER: i64 = 1 << 53;

/// The properties of a resource or an object, by their wire names.
pub type Properties = BTreeMap<String, Value>;

/// A value as the engine sees it.
#[derive(Clone, Default, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// An explicit null, which differs from a property that is left out.
    #[default]
    Null,
    /// A boolean.
    Bool(bool),
    /// A number. Integers travel as numbers too.
    Number(f64),
    /// Text.
    String(String),
    /// A string that is not UTF-8, in base64. It can be passed on, but not read as text.
    ByteString(String),
    /// A list.
    List(Vec<Value>),
    /// An object or a map.
    Object(Properties),
    /// One file's content.
    Asset(Asset),
    /// A set of files.
    Archive(Archive),
    /// A value that the engine encrypts in state and hides in its display.
    Secret(Box<Value>),
    /// A value that a preview cannot know.
    Unknown,
    /// A reference to a resource.
    Resource(Box<ResourceRef>),
    /// A value with dependencies of its own, as remote components and methods exchange them.
    Output(Box<OutputValue>),
}

/// A reference to a resource.
#[derive(Clone, Debug, PartialEq)]
pub struct ResourceRef {
    /// The resource's URN.
    pub urn: String,
    /// `None` for a component. Empty for a custom resource whose id is not known yet.
    pub id: Option<String>,
    /// The version of the resource's package, or empty.
    pub package_version: String,
}

/// A value together with the resources that it was computed from.
#[derive(Clone, Debug, PartialEq)]
pub struct OutputValue {
    /// The value. It carries its own secrecy, and is [`Value::Unknown`] when it is not known.
    pub value: Value,
    /// The URNs that it depends on.
    pub dependencies: Vec<String>,
}

impl Value {
    /// Marks the value as a secret, unless it is one.
    #[must_use]
    pub fn into_secret(self) -> Value {
        match self {
            Value::Secret(_) => self,
            other => Value::Secret(Box::new(other)),
        }
    }

    /// The value beneath any secret and output wrappers at the top.
    pub fn unwrapped(&self) -> &Value {
        let mut value = self;
        loop {
            match value {
                Value::Secret(inner) => value = inner,
                Value::Output(output) => value = &output.value,
                _ => return value,
            }
        }
    }

    /// Like [`unwrapped`](Value::unwrapped), to change the value and leave its wrappers in place.
    #[doc(hidden)]
    pub fn unwrapped_mut(&mut self) -> &mut Value {
        match self {
            Value::Secret(inner) => inner.unwrapped_mut(),
            Value::Output(output) => output.value.unwrapped_mut(),
            value => value,
        }
    }

    /// Removes the secret and output wrappers at every depth.
    #[must_use]
    pub fn revealed(mut self) -> Value {
        self.reveal();
        self
    }

    fn reveal(&mut self) {
        loop {
            match self {
                Value::Secret(inner) => *self = std::mem::take(inner),
                Value::Output(output) => *self = std::mem::take(&mut output.value),
                Value::List(items) => return items.iter_mut().for_each(Value::reveal),
                Value::Object(fields) => return fields.values_mut().for_each(Value::reveal),
                _ => return,
            }
        }
    }

    /// Whether `test` holds for this value or for one inside it.
    pub fn any(&self, test: &mut dyn FnMut(&Value) -> bool) -> bool {
        test(self)
            || match self {
                Value::List(items) => items.iter().any(|item| item.any(test)),
                Value::Object(fields) => fields.values().any(|field| field.any(test)),
                Value::Secret(inner) => inner.any(test),
                Value::Output(output) => output.value.any(test),
                _ => false,
            }
    }

    /// Whether there is a secret at any depth.
    pub fn contains_secret(&self) -> bool {
        self.any(&mut |value| matches!(value, Value::Secret(_)))
    }

    /// Whether there is an unknown at any depth.
    pub fn contains_unknown(&self) -> bool {
        self.any(&mut |value| matches!(value, Value::Unknown))
    }

    /// The text, if this is a string that is not secret.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    /// The boolean, if this is one that is not secret.
    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Value::Bool(flag) => Some(*flag),
            _ => None,
        }
    }

    /// The number, if this is one that is not secret.
    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Value::Number(number) => Some(*number),
            _ => None,
        }
    }

    /// The number, if it is whole and small enough that the wire cannot have rounded it.
    pub fn as_i64(&self) -> Option<i64> {
        self.as_f64()
            .filter(|number| number.fract() == 0.0 && number.abs() <= MAX_INTEGER as f64)
            .map(|number| number as i64)
    }

    /// The items, if this is a list that is not secret.
    pub fn as_list(&self) -> Option<&[Value]> {
        match self {
            Value::List(items) => Some(items),
            _ => None,
        }
    }

    /// The fields, if this is an object that is not secret.
    pub fn as_object(&self) -> Option<&Properties> {
        match self {
            Value::Object(fields) => Some(fields),
            _ => None,
        }
    }

    /// The kind of value in words, such as "a string", for messages that must not show it.
    pub fn kind(&self) -> &'static str {
        match self {
            Value::Null => "null",
            Value::Bool(_) => "a boolean",
            Value::Number(_) => "a number",
            Value::String(_) => "a string",
            Value::ByteString(_) => "a string that is not UTF-8",
            Value::List(_) => "a list",
            Value::Object(_) => "an object",
            Value::Asset(_) => "an asset",
            Value::Archive(_) => "an archive",
            Value::Unknown => "an unknown value",
            Value::Resource(_) => "a resource",
            Value::Secret(_) | Value::Output(_) => self.unwrapped().kind(),
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Null => f.write_str("null"),
            Value::Bool(flag) => flag.fmt(f),
            Value::Number(number) => write!(f, "{number}"),
            Value::String(text) => text.fmt(f),
            Value::ByteString(base64) => write!(f, "base64({base64:?})"),
            Value::List(items) => items.fmt(f),
            Value::Object(fields) => fields.fmt(f),
            Value::Asset(asset) => asset.fmt(f),
            Value::Archive(archive) => archive.fmt(f),
            Value::Secret(_) => f.write_str("[secret]"),
            Value::Unknown => f.write_str("[unknown]"),
            Value::Resource(reference) => reference.fmt(f),
            Value::Output(output) => output.fmt(f),
        }
    }
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(source: $source) -> Value {
                Value::$variant(source.into())
            }
        }
    )*};
}

value_from!(
    bool => Bool, f64 => Number, i32 => Number, &str => String, String => String,
    Vec<Value> => List, Properties => Object, Asset => Asset, Archive => Archive
);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn debug_hides_a_secret_at_any_depth() {
        let value = Value::List(vec![1.into(), Value::from("hunter2").into_secret()]);
        assert_eq!(format!("{value:?}"), "[1, [secret]]");
        assert_eq!(format!("{:?}", value.revealed()), r#"[1, "hunter2"]"#);
    }

    #[test]
    fn a_number_is_an_integer_only_when_it_is_exact() {
        assert_eq!(Value::Number(-60.0).as_i64(), Some(-60));
        assert_eq!(Value::Number(2.5).as_i64(), None);
        assert_eq!(Value::Number(1e17).as_i64(), None);
    }
}
