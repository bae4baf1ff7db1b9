//! Prepares a value for its shape: parses text, fills in defaults, and marks secrets.

use super::{FieldShape, ObjectShape, Shape, UnionShape};
use crate::{Properties, Value};

/// A change that is made at every depth of a value.
#[derive(Clone, Copy, PartialEq)]
pub enum Rewrite {
    /// Reads a string as JSON wherever the shape wants something else, since configuration and the
    /// environment have only strings. Text that is not JSON stays, for the checker to refuse.
    ParseText,
    /// Does the same inside a list or an object, where a union that takes any string keeps it.
    ParseInnerText,
    /// Drops nulls, and gives each absent field its variable's value or its default.
    FillDefaults,
    /// Makes secrets of the fields that are declared so.
    MarkSecrets,
}

impl Rewrite {
    pub fn object(self, object: &ObjectShape, properties: &mut Properties) {
        if self == Rewrite::FillDefaults {
            properties.retain(|_, value| *value.unwrapped() != Value::Null);
            for field in object.inputs() {
                if !properties.contains_key(field.name)
                    && let Some(value) = from_environment(field).or_else(|| field.default_value())
                    && !(field.omit_empty && field.shape.is_empty(&value))
                {
                    properties.insert(field.name.to_owned(), value);
                }
            }
        }
        for field in &object.fields {
            match properties.get_mut(field.name) {
                Some(value) if self == Rewrite::MarkSecrets && field.secret => hide(value),
                Some(value) => self.value(&field.shape, value),
                None => {}
            }
        }
    }

    pub fn value(self, shape: &Shape, value: &mut Value) {
        let inside = match self {
            Rewrite::ParseText => Rewrite::ParseInnerText,
            other => other,
        };
        match (shape.unwrapped(), &mut *value) {
            (_, Value::Secret(inner)) if self != Rewrite::MarkSecrets => self.value(shape, inner),
            (_, Value::Output(output)) => self.value(shape, &mut output.value),
            (Shape::Any | Shape::String | Shape::Enum(_), _) => {}
            (Shape::Union(union), _) => self.union(union, value),
            (shape, Value::String(text)) if self.parses() => match parse(text) {
                Some(parsed @ (Value::List(_) | Value::Object(_))) => {
                    *value = parsed;
                    self.value(shape, value);
                }
                Some(parsed) if !matches!(shape, Shape::Json) => *value = parsed,
                _ => {}
            },
            (Shape::Object(object), Value::Object(fields)) => inside.object(object(), fields),
            (Shape::List(item), Value::List(items)) => {
                items.iter_mut().for_each(|value| inside.value(item, value));
            }
            (Shape::Map(item), Value::Object(entries)) => {
                let takes_null = item.is_optional() || item.unwrapped().admits(&Value::Null);
                if self == Rewrite::FillDefaults && !takes_null {
                    entries.retain(|_, value| *value != Value::Null);
                }
                (entries.values_mut()).for_each(|value| inside.value(item, value));
            }
            _ => {}
        }
    }

    fn parses(self) -> bool {
        matches!(self, Rewrite::ParseText | Rewrite::ParseInnerText)
    }

    fn union(self, union: &'static UnionShape, value: &mut Value) {
        let whole = Shape::Union(union);
        if self.parses()
            && let Value::String(text) = &*value
            && (self == Rewrite::ParseText || !matches!(*whole.narrow(Some(value)), Shape::String))
            && let Some(parsed) = parse(text).filter(|parsed| whole.admits(parsed))
        {
            *value = parsed;
        }
        match union.position(value).map(|at| &union.members[at]) {
            Some(member) if self == Rewrite::MarkSecrets && member.secret => hide(value),
            Some(member) => self.value(&(member.shape)(), value),
            // While the tag is unknown or wrong, what any member would hide is hidden.
            None if self == Rewrite::MarkSecrets && union.tag.is_some() => {
                (union.members.iter()).for_each(|member| self.value(&(member.shape)(), value));
            }
            None => {}
        }
    }
}

fn parse(text: &str) -> Option<Value> {
    Value::from_json(serde_json::from_str(text).ok()?).ok()
}

/// Makes one secret of the whole value. The wrappers inside it stay if they carry dependencies.
pub fn hide(value: &mut Value) {
    let whole = std::mem::take(value);
    *value = match whole.any(&mut |part| matches!(part, Value::Output(_))) {
        true => whole.into_secret(),
        false => whole.revealed().into_secret(),
    };
}

fn from_environment(field: &FieldShape) -> Option<Value> {
    let mut texts = field.env.iter().filter_map(|name| std::env::var(name).ok());
    let mut value = Value::String(texts.find(|text| !text.is_empty())?);
    Rewrite::ParseText.value(&field.shape, &mut value);
    Some(value)
}
