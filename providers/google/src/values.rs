//! Property values: paths into them, their secrets, and their names in the API and the SDK.

pub use pulumi_provider::internal::revealed;
use pulumi_provider::{Properties, PropertyPath, Result, Segment, Value};
use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use crate::discovery::{Document, Shape, sdk_name};
use crate::knowledge::Fact;

/// The path of a top-level property.
pub fn path(name: &str) -> PropertyPath {
    PropertyPath(vec![Segment::Key(name.into())])
}

/// Whether a path is at or below one that is written with dots.
pub fn is_under(path: &[Segment], dotted: &str) -> bool {
    let mut steps = path.iter();
    (dotted.split('.')).all(|name| matches!(steps.next(), Some(Segment::Key(key)) if key == name))
}

/// What is at a path, beneath any secret.
pub fn at<'a>(properties: &'a Properties, path: &[Segment]) -> Option<&'a Value> {
    let (Segment::Key(name), rest) = path.split_first()? else {
        return None;
    };
    let mut steps = rest.iter();
    let found = steps.try_fold(properties.get(name)?, |value, step| match step {
        Segment::Key(key) => value.unwrapped().as_object()?.get(key),
        Segment::Index(index) => value.unwrapped().as_list()?.get(*index),
        Segment::Each => None,
    });
    found.map(Value::unwrapped)
}

/// A top-level string, secret or not.
pub fn text<'a>(properties: &'a Properties, name: &str) -> Option<&'a str> {
    properties.get(name)?.unwrapped().as_str()
}

/// Sets or removes what is at a path of keys, in properties that hold no secrets.
pub fn put(properties: &mut Properties, path: &[Segment], value: Option<Value>) {
    let Some((Segment::Key(name), rest)) = path.split_first() else {
        return;
    };
    match (rest, value) {
        ([], Some(value)) => drop(properties.insert(name.clone(), value)),
        ([], None) => drop(properties.remove(name)),
        (_, None) if !properties.contains_key(name) => {}
        (_, value) => {
            let parent = properties.entry(name.clone());
            if let Value::Object(fields) = parent.or_insert_with(|| Properties::new().into()) {
                put(fields, rest, value);
            }
        }
    }
}

fn into_properties(value: Value) -> Properties {
    match value {
        Value::Object(properties) => properties,
        _ => Properties::new(),
    }
}

/// Gives each property at every depth the name that `rename` makes of its name in the API, or
/// drops it. Keys of maps, and properties that the document lacks, stay if `keep_unknown`.
struct Renaming<'a> {
    document: &'a Document,
    rename: fn(&str, &Shape) -> Option<String>,
    keep_unknown: bool,
}

impl Renaming<'_> {
    fn apply(&self, shape: &Shape, value: &Value) -> Value {
        let shape = self.document.resolve(shape);
        match (value, &shape.items) {
            (Value::Secret(inner), _) => self.apply(shape, inner).into_secret(),
            (Value::List(items), Some(each)) => {
                Value::List(items.iter().map(|item| self.apply(each, item)).collect())
            }
            (Value::Object(fields), _) => self.fields(shape, fields).into(),
            _ => value.clone(),
        }
    }

    fn fields(&self, shape: &Shape, fields: &Properties) -> Properties {
        let field = |(key, value): (&String, &Value)| match (
            shape.property(key),
            &shape.additional_properties,
        ) {
            (Some((api, shape)), _) => Some(((self.rename)(api, shape)?, self.apply(shape, value))),
            (None, Some(shape)) => Some((key.clone(), self.apply(shape, value))),
            (None, None) => self.keep_unknown.then(|| (key.clone(), value.clone())),
        };
        fields.iter().filter_map(field).collect()
    }
}

impl Document {
    /// A request's body.
    pub fn to_api(&self, shape: &Shape, properties: &Properties) -> Result<Json> {
        let renaming = Renaming {
            document: self,
            rename: |api, _| Some(api.to_owned()),
            keep_unknown: true,
        };
        let body = renaming.fields(self.resolve(shape), properties);
        Ok(Value::Object(body).revealed().to_json()?)
    }

    /// A reply's properties.
    pub fn outputs(&self, shape: &Shape, reply: Json) -> Result<Properties> {
        Ok(self.to_sdk(shape, &into_properties(Value::from_json(reply)?)))
    }

    /// The same properties, by the SDK's names.
    pub fn to_sdk(&self, shape: &Shape, properties: &Properties) -> Properties {
        let renaming = Renaming {
            document: self,
            rename: |api, _| Some(sdk_name(api)),
            keep_unknown: true,
        };
        renaming.fields(shape, properties)
    }

    /// Those of a resource's properties that a program may set.
    pub fn settable(&self, shape: &Shape, properties: &Properties) -> Properties {
        let renaming = Renaming {
            document: self,
            rename: |api, shape| shape.is_input(api).then(|| sdk_name(api)),
            keep_unknown: false,
        };
        renaming.fields(shape, properties)
    }

    /// Makes a secret of each property that always is one, or that is one in `inputs`.
    pub fn conceal(&self, shape: &Shape, properties: &mut Properties, inputs: Option<&Properties>) {
        for (key, value) in properties {
            let input = inputs.and_then(|inputs| inputs.get(key));
            self.conceal_value(self.child(shape, key), value, input);
        }
    }

    fn conceal_value(&self, shape: Option<&Shape>, value: &mut Value, input: Option<&Value>) {
        match (&mut *value, shape, input) {
            (Value::Object(fields), Some(shape), None | Some(Value::Object(_))) => {
                self.conceal(shape, fields, input.and_then(Value::as_object));
            }
            // A list may come back in another order, so a secret in it hides all of it.
            _ if input.is_some_and(Value::contains_secret)
                || shape.is_some_and(|shape| shape.is(&Fact::Secret)) =>
            {
                *value = std::mem::take(value).into_secret();
            }
            (Value::List(items), Some(shape), _) => {
                for item in items {
                    self.conceal_value(shape.items.as_deref(), item, None);
                }
            }
            _ => {}
        }
    }
}

/// SHA-256, in hexadecimal.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}
