//! Typed paths, and reading and writing untyped values along them.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::marker::PhantomData;

use super::Property;
use crate::{Properties, PropertyPath, Segment, Value};

/// The place of a `V` in an `O`. `#[derive(Object)]` makes a constant for each field, whose `V` is
/// the field's type without its `Option`: `Args::MASTER.then(Master::ZONES).at(0)`.
pub struct Field<O, V> {
    /// `None` for a flattened field, which adds no step.
    first: Option<&'static str>,
    rest: Vec<Segment>,
    types: PhantomData<fn(O) -> V>,
}

/// The constant of a field with this wire name.
pub const fn field<O, V>(name: Option<&'static str>) -> Field<O, V> {
    Field {
        first: name,
        rest: Vec::new(),
        types: PhantomData,
    }
}

impl<O, V> Field<O, V> {
    /// A field inside this one.
    pub fn then<W>(self, inner: Field<V, W>) -> Field<O, W> {
        self.extend(inner.path().0)
    }

    /// The path, in the names of the wire.
    pub fn path(&self) -> PropertyPath {
        let first = self.first.map(|name| Segment::Key(name.to_owned()));
        PropertyPath(first.into_iter().chain(self.rest.clone()).collect())
    }

    fn extend<W>(mut self, more: impl IntoIterator<Item = Segment>) -> Field<O, W> {
        self.rest.extend(more);
        Field {
            first: self.first,
            rest: self.rest,
            types: PhantomData,
        }
    }

    /// Its value, if that is set, wholly known, and of the right type.
    pub(super) fn get(&self, properties: &Properties) -> Option<V>
    where
        V: Property,
    {
        let value = match self.path() {
            path if path.0.is_empty() => Value::Object(properties.clone()),
            path => lookup(properties, &path)?.clone(),
        };
        let known = Some(value).filter(|value| !value.contains_unknown())?;
        V::decode(known.revealed()).ok()
    }
}

impl<O, V> Field<O, Vec<V>> {
    /// An item of this list.
    pub fn at(self, index: usize) -> Field<O, V> {
        self.extend([Segment::Index(index)])
    }
}

impl<O, V> Field<O, BTreeMap<String, V>> {
    /// An entry of this map.
    pub fn key(self, key: impl Into<String>) -> Field<O, V> {
        self.extend([Segment::Key(key.into())])
    }
}

impl<O, V> Field<O, HashMap<String, V>> {
    /// An entry of this map.
    pub fn key(self, key: impl Into<String>) -> Field<O, V> {
        self.extend([Segment::Key(key.into())])
    }
}

impl<O, V> Field<O, Box<V>> {
    /// What the box holds.
    pub fn unboxed(self) -> Field<O, V> {
        self.extend([])
    }
}

impl<O, V> Clone for Field<O, V> {
    fn clone(&self) -> Self {
        field::<O, V>(self.first).extend(self.rest.clone())
    }
}

impl<O, V> fmt::Debug for Field<O, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path())
    }
}

/// The value at the path, unless it is null. Whatever lies in an unknown is that unknown.
pub fn lookup<'a>(properties: &'a Properties, path: &PropertyPath) -> Option<&'a Value> {
    let (Segment::Key(first), rest) = path.0.split_first()? else {
        return None;
    };
    let mut value = properties.get(first)?;
    for segment in rest {
        value = match (value.unwrapped(), segment) {
            (Value::Unknown, _) => break,
            (Value::Object(fields), Segment::Key(key)) => fields.get(key)?,
            (Value::List(items), Segment::Index(index)) => items.get(*index)?,
            _ => return None,
        };
    }
    Some(value).filter(|value| *value.unwrapped() != Value::Null)
}

/// Writes the value at the path, making objects on the way. What was a secret stays one, and a
/// path into an unknown or past the end of a list changes nothing.
pub fn assign(properties: &mut Properties, path: &PropertyPath, value: Value) {
    match (path.0.split_first(), value) {
        (Some((Segment::Key(first), rest)), value) => {
            assign_in(properties.entry(first.clone()).or_default(), rest, value);
        }
        (None, Value::Object(flattened)) => properties.extend(flattened),
        _ => {}
    }
}

fn assign_in(place: &mut Value, path: &[Segment], value: Value) {
    match (place, path) {
        (Value::Secret(inner), _) => assign_in(inner, path, value.revealed()),
        (place, []) => *place = value,
        (place @ Value::Null, [Segment::Key(_), ..]) => {
            *place = Value::Object(Properties::new());
            assign_in(place, path, value);
        }
        (Value::Object(fields), [Segment::Key(key), rest @ ..]) => {
            assign_in(fields.entry(key.clone()).or_default(), rest, value);
        }
        (Value::List(items), [Segment::Index(index), rest @ ..]) if *index < items.len() => {
            assign_in(&mut items[*index], rest, value);
        }
        _ => {}
    }
}

/// Whether one path is the other, or leads to it.
pub fn overlap(one: &PropertyPath, other: &PropertyPath) -> bool {
    (one.0.iter().zip(&other.0)).all(|(a, b)| a == b)
}

pub fn key(name: &str) -> Segment {
    Segment::Key(name.to_owned())
}
