//! Predicts the state that a create or an update would give.

use std::marker::PhantomData;

use pulumi_value::shape::{ObjectShape, Shape};

use super::field::{assign, key, overlap};
use super::{Field, Property, Resource};
use crate::{Change, Properties, PropertyPath, Segment, Value};

/// The state that the framework predicts, for [`Resource::preview`] to adjust.
pub struct Preview<R> {
    pub(super) inputs: Properties,
    pub(super) state: Properties,
    pub(super) of: PhantomData<fn() -> R>,
}

impl<R: Resource> Preview<R> {
    /// An input's value, if it is set and wholly known.
    pub fn input<V: Property>(&self, field: Field<R::Inputs, V>) -> Option<V> {
        field.get(&self.inputs)
    }

    /// Promises that the state will have this value.
    pub fn set<V: Property>(&mut self, field: Field<R, V>, value: V) {
        let value = value.encode().unwrap_or(Value::Unknown);
        assign(&mut self.state, &field.path(), value);
    }

    /// Takes back what was predicted for the field.
    pub fn unknown<V>(&mut self, field: Field<R, V>) {
        assign(&mut self.state, &field.path(), Value::Unknown);
    }
}

/// The state for these inputs. `old` is the last state, in an update. No value is a secret.
pub fn predict(
    (input_shape, state_shape): (&ObjectShape, &ObjectShape),
    inputs: &Properties,
    old: Option<&Properties>,
    changes: &[Change],
) -> Properties {
    let root = PropertyPath::default();
    Predictor { changes }.object(Some((input_shape, inputs)), state_shape, old, &root)
}

struct Predictor<'a> {
    changes: &'a [Change],
}

impl Predictor<'_> {
    fn is_unchanged(&self, path: &PropertyPath) -> bool {
        !self.changes.iter().any(|c| overlap(&c.path, path))
    }

    fn object(
        &self,
        inputs: Option<(&ObjectShape, &Properties)>,
        shape: &ObjectShape,
        old: Option<&Properties>,
        path: &PropertyPath,
    ) -> Properties {
        let mut state = Properties::new();
        for field in &shape.fields {
            let here = path.join(key(field.name));
            let last = old.map(|old| old.get(field.name));
            let input = inputs.and_then(|(object, values)| {
                let input = object.inputs().find(|input| input.name == field.name)?;
                Some((input, values.get(field.name)))
            });
            let sources_unchanged = !field.derived_from.is_empty()
                && (field.derived_from.iter()).all(|name| self.is_unchanged(&path.join(key(name))));
            let value = match (input, last, &field.shape) {
                (Some((input, _)), Some(last), _)
                    if input.unordered && self.is_unchanged(&here) =>
                {
                    last.cloned()
                }
                (Some((input, _)), ..) if input.unordered => Some(Value::Unknown),
                (Some((input, value)), ..) => {
                    self.value((&input.shape, &field.shape), value, last, &here)
                }
                (None, Some(last), _) if field.stable || sources_unchanged => last.cloned(),
                (None, Some(Some(Value::Object(last))), Shape::Object(inner))
                    if inner().fields.iter().any(|field| field.stable) =>
                {
                    Some(self.object(None, inner(), Some(last), &here).into())
                }
                _ => Some(Value::Unknown),
            };
            state.extend(value.map(|value| (field.name.to_owned(), value)));
        }
        state
    }

    /// `last` is `None` where there is no earlier state to go by.
    fn value(
        &self,
        (shape, output): (&Shape, &Shape),
        input: Option<&Value>,
        last: Option<Option<&Value>>,
        path: &PropertyPath,
    ) -> Option<Value> {
        let unchanged = last.filter(|_| self.is_unchanged(path));
        // What another member of a union held says nothing about this one.
        let last =
            last.filter(|last| !last.zip(input).is_some_and(|(a, b)| output.separates(a, b)));
        let (shape, output) = (&*shape.narrow(input), &*output.narrow(input));
        let items = (shape.item(), output.item());
        let holds_objects = output.holds_objects();
        Some(match (shape, output, input) {
            (.., Some(Value::Unknown)) => Value::Unknown,
            (Shape::Object(shape), Shape::Object(output), Some(Value::Object(fields))) => {
                let last = last.flatten().and_then(Value::as_object);
                (self.object(Some((shape(), fields)), output(), last, path)).into()
            }
            // Items of a list that changes may move, so nothing is known from their old places.
            (Shape::List(_), Shape::List(_), Some(Value::List(list))) if holds_objects => {
                let list = list.iter().enumerate().map(|(at, item)| {
                    let last = unchanged.map(|last| last?.as_list()?.get(at));
                    let value = self.value(items, Some(item), last, &path.join(Segment::Index(at)));
                    value.unwrap_or(Value::Unknown)
                });
                Value::List(list.collect())
            }
            (Shape::Map(_), Shape::Map(_), Some(Value::Object(map))) if holds_objects => {
                let map = map.iter().filter_map(|(name, item)| {
                    let last = last.map(|last| last?.as_object()?.get(name));
                    let value = self.value(items, Some(item), last, &path.join(key(name)))?;
                    Some((name.clone(), value))
                });
                Value::Object(map.collect())
            }
            _ if unchanged.is_some() => return unchanged.flatten().cloned(),
            (.., Some(value)) if !holds_objects && fits(output, value) => value.clone(),
            _ => Value::Unknown,
        })
    }
}

fn fits(shape: &Shape, value: &Value) -> bool {
    match value {
        Value::Unknown => true,
        _ if !shape.admits(value) => false,
        Value::List(items) => items.iter().all(|item| fits(shape.item(), item)),
        Value::Object(entries) => entries.values().all(|item| fits(shape.item(), item)),
        _ => true,
    }
}
