//! Picks the member of a union that a value is.

use pulumi_value::{Urn, Value};

use crate::expr::{Constant, Plain};

/// How to tell a member of a union by its value.
#[derive(Debug)]
pub enum Shape {
    Any,
    Bool,
    Integer,
    Number,
    Text,
    OneOf(&'static [Constant]),
    List(&'static Shape),
    Map(&'static Shape),
    /// Any of these.
    Either(&'static [Shape]),
    Asset,
    Archive,
    /// A resource with this token.
    Resource(&'static str),
    /// An object whose discriminator, the first, has the value that is the second.
    Tagged(&'static str, &'static str),
    Object {
        required: &'static [&'static str],
        known: &'static [&'static str],
    },
}

impl Shape {
    /// The position of the first shape that the value fits exactly, or else loosely: with fields
    /// or an enum value that the schema does not list.
    pub fn pick(shapes: &[Shape], plain: &Plain) -> Option<usize> {
        let first = |exactly| {
            shapes
                .iter()
                .position(|shape| shape.fits(plain.value(), exactly))
        };
        first(true).or_else(|| first(false))
    }

    /// The value of the variant for what fits no member.
    pub fn unlisted(plain: Plain) -> Value {
        plain.into_value()
    }

    fn fits(&self, value: &Value, exactly: bool) -> bool {
        match (self, value.unwrapped()) {
            (Shape::Any, _)
            | (Shape::Bool, Value::Bool(_))
            | (Shape::Number, Value::Number(_))
            | (Shape::Text, Value::String(_))
            | (Shape::Asset, Value::Asset(_))
            | (Shape::Archive, Value::Archive(_)) => true,
            (Shape::Either(shapes), _) => shapes.iter().any(|shape| shape.fits(value, exactly)),
            (Shape::Integer, value) => value.as_i64().is_some(),
            (Shape::OneOf(listed), value) => {
                let mut listed = listed.iter().filter_map(|constant| constant.value());
                listed.any(|one| {
                    if exactly {
                        one == *value
                    } else {
                        one.kind() == value.kind()
                    }
                })
            }
            (Shape::List(shape), Value::List(items)) => {
                items.iter().all(|item| shape.fits(item, exactly))
            }
            (Shape::Map(shape), Value::Object(fields)) => {
                fields.values().all(|field| shape.fits(field, exactly))
            }
            (Shape::Resource(token), Value::Resource(reference)) => {
                Urn::parse(&reference.urn).is_some_and(|urn| urn.token() == *token)
            }
            (Shape::Tagged(key, tag), Value::Object(fields)) => {
                fields
                    .get(*key)
                    .and_then(|found| found.unwrapped().as_str())
                    == Some(tag)
            }
            (Shape::Object { required, known }, Value::Object(fields)) => {
                required.iter().all(|key| fields.contains_key(*key))
                    && (!exactly || fields.keys().all(|key| known.contains(&key.as_str())))
            }
            _ => false,
        }
    }
}
