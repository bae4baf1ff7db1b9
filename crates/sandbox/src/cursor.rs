//! Follows a path through a schema to learn what it says of the property there.

use std::ptr;

use pulumi_value::{Properties, Value};

use crate::shape::{Fields, Shape, Typed, is_secret};

/// A `Cursor` is a place in a resource's properties.
///
/// Some schemas put their flags on the inputs and some on the outputs, whose types may differ, and
/// a union has many types. So a place has a set of types, and a flag on any of them counts.
#[derive(Clone, Default)]
pub struct Cursor<'a> {
    objects: Vec<Fields<'a>>,
    /// The types of the items, where the place is a list or a map.
    items: Vec<Typed<'a>>,
    /// Whether a change at or below this place replaces the resource.
    pub replaces: bool,
    /// Whether the schema says that this very property is secret.
    secret: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(objects: impl IntoIterator<Item = Fields<'a>>) -> Cursor<'a> {
        Cursor {
            objects: objects.into_iter().collect(),
            ..Cursor::default()
        }
    }

    pub fn item(&self) -> Cursor<'a> {
        let mut next = Cursor {
            replaces: self.replaces,
            ..Cursor::default()
        };
        self.items.iter().for_each(|item| next.add(*item));
        next
    }

    pub fn key(&self, name: &str) -> Cursor<'a> {
        let mut next = self.item();
        for fields in &self.objects {
            if let Some(property) = fields.get(name) {
                next.replaces |= property.replace_on_changes || property.will_replace_on_changes;
                next.secret |= property.secret;
                next.add(fields.scope.typed(&property.ty));
            }
        }
        next
    }

    /// Adds a type to the set once, or a recursive union would double the set at every step.
    fn add(&mut self, typed: Typed<'a>) {
        match typed.shape() {
            Shape::Union(union) => {
                for member in &union.members {
                    self.add(typed.scope.typed(member));
                }
            }
            Shape::Object(fields) => {
                let same = |other: &Fields<'_>| ptr::eq(other.properties, fields.properties);
                if !self.objects.iter().any(same) {
                    self.objects.push(fields);
                }
            }
            Shape::List(item) | Shape::Map(item)
                if !self.items.iter().any(|other| ptr::eq(other.ty, item.ty)) =>
            {
                self.items.push(item);
            }
            _ => {}
        }
    }

    /// Marks as secret every property that the schema says is one.
    pub fn mark_secrets(&self, properties: &mut Properties) {
        for (name, value) in properties {
            self.key(name).mark_secrets_in(value);
        }
    }

    fn mark_secrets_in(&self, value: &mut Value) {
        match value {
            Value::Null => {}
            _ if is_secret(value) => {}
            _ if self.secret => *value = std::mem::take(value).into_secret(),
            Value::Object(fields) => self.mark_secrets(fields),
            Value::List(items) => {
                let cursor = self.item();
                items
                    .iter_mut()
                    .for_each(|item| cursor.mark_secrets_in(item));
            }
            _ => {}
        }
    }
}
