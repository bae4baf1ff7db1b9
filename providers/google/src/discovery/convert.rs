//! Converts properties between the API's form and the SDK's.

use pulumi_provider::{Properties, Result, Value};
use serde_json::Value as Json;

use super::{Document, Shape, sdk_name};
use crate::knowledge::Fact;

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

    /// A resource's properties without those that a request may give but a reply should not.
    pub fn readable(&self, shape: &Shape, properties: &Properties) -> Properties {
        let renaming = Renaming {
            document: self,
            rename: |api, shape| (!shape.is_write_only()).then(|| sdk_name(api)),
            keep_unknown: true,
        };
        renaming.fields(shape, properties)
    }

    /// Makes a secret of each property that always is one, or that is one in `inputs`.
    pub fn mark_secrets(
        &self,
        shape: &Shape,
        properties: &mut Properties,
        inputs: Option<&Properties>,
    ) {
        for (key, value) in properties {
            let input = inputs.and_then(|inputs| inputs.get(key));
            self.mark_secret(self.child(shape, key), value, input);
        }
    }

    fn mark_secret(&self, shape: Option<&Shape>, value: &mut Value, input: Option<&Value>) {
        match (&mut *value, shape, input) {
            (Value::Object(fields), Some(shape), None | Some(Value::Object(_))) => {
                self.mark_secrets(shape, fields, input.and_then(Value::as_object));
            }
            // A list may come back in another order, so a secret in it hides all of it.
            _ if input.is_some_and(Value::contains_secret)
                || shape.is_some_and(|shape| shape.is(&Fact::Secret)) =>
            {
                *value = std::mem::take(value).into_secret();
            }
            (Value::List(items), Some(shape), _) => {
                for item in items {
                    self.mark_secret(shape.items.as_deref(), item, None);
                }
            }
            _ => {}
        }
    }
}
