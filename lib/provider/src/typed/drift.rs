//! Works out, from a resource's state, the inputs that would give it. No value here is a secret.

use pulumi_value::shape::{FieldShape, ObjectShape, Shape};

use super::compare::same;
use crate::{Properties, Value};

/// The part of a state's value that an input of this shape can hold.
pub fn project(shape: &Shape, state: &Value) -> Option<Value> {
    let shape = &*shape.narrow(Some(state));
    Some(match (shape, state) {
        (_, Value::Null) | (Shape::Union(_), _) => return None,
        (Shape::Object(object), Value::Object(fields)) => import(object(), fields).into(),
        (Shape::List(item), Value::List(items)) => {
            let items = items.iter().map(|value| project(item, value));
            Value::List(items.collect::<Option<_>>()?)
        }
        (Shape::Map(item), Value::Object(entries)) => {
            let entries = entries.iter();
            let entries = entries.filter_map(|(key, v)| Some((key.clone(), project(item, v)?)));
            Value::Object(entries.collect())
        }
        _ => return shape.admits(state).then(|| state.clone()),
    })
}

/// All the inputs that the state holds.
pub fn import(object: &ObjectShape, state: &Properties) -> Properties {
    let input = |field: &FieldShape| {
        let value = project(&field.shape, state.get(field.name)?)?;
        (!field.shape.is_empty(&value)).then(|| (field.name.to_owned(), value))
    };
    let fields = object.inputs().filter(|field| !field.write_only);
    fields.filter_map(input).collect()
}

/// Updates `inputs` wherever the state has moved from `before` to `now`. So a value that the cloud
/// spells in its own way, or a default that it adds, is not taken for drift.
///
/// After an operation that failed, no earlier state matches the inputs. Then `before` is `None`,
/// and all is taken from `now` but what needs a replacement, which that operation did not change.
pub fn reconcile(
    shapes: (&ObjectShape, &ObjectShape),
    inputs: &mut Properties,
    before: Option<&Properties>,
    now: &Properties,
) {
    let (input_shape, state_shape) = shapes;
    for field in input_shape.inputs() {
        let Some(output) = state_shape.field(field.name) else {
            continue;
        };
        if field.write_only
            || output.write_only
            || (field.replace && before.is_none())
            || (field.computed && !inputs.contains_key(field.name))
        {
            continue;
        }
        let before = before.map(|before| before.get(field.name));
        let shapes = (&field.shape, &output.shape);
        let input = inputs.remove(field.name);
        let value = follow(shapes, field.unordered, input, before, now.get(field.name));
        inputs.extend(value.map(|value| (field.name.to_owned(), value)));
    }
}

fn follow(
    (shape, output): (&Shape, &Shape),
    unordered: bool,
    input: Option<Value>,
    before: Option<Option<&Value>>,
    now: Option<&Value>,
) -> Option<Value> {
    let projected = now.and_then(|now| project(shape, now));
    if now.is_some() && projected.is_none() {
        // The state uses this name for something of another type.
        return input;
    }
    if let Some(before) = before {
        let before = before.and_then(|before| project(shape, before));
        let (before, now) = (before.as_ref(), projected.as_ref());
        if same(shape, before, now) && same(shape, now, before) {
            return input;
        }
    }
    if let (Some(input), Some(now)) = (&input, now)
        && shape.separates(input, now)
    {
        return projected;
    }
    let (shape, output) = (&*shape.narrow(now), &*output.narrow(now));
    let items = (shape.item(), output.item());
    match (shape, output, input, now) {
        (
            Shape::Object(shape),
            Shape::Object(output),
            Some(Value::Object(mut fields)),
            Some(Value::Object(now)),
        ) => {
            let before = before.flatten().and_then(Value::as_object);
            reconcile((shape(), output()), &mut fields, before, now);
            Some(fields.into())
        }
        (Shape::List(_), _, Some(Value::List(list)), Some(Value::List(now)))
            if list.len() == now.len() && !unordered =>
        {
            let list = list
                .into_iter()
                .zip(now)
                .enumerate()
                .map(|(at, (item, now))| {
                    let before = before.map(|before| before?.as_list()?.get(at));
                    follow(items, false, Some(item), before, Some(now))
                });
            Some(Value::List(list.flatten().collect()))
        }
        (Shape::Map(_), _, Some(Value::Object(mut map)), Some(Value::Object(now))) => {
            let names: std::collections::BTreeSet<_> =
                map.keys().chain(now.keys()).cloned().collect();
            let entries = names.into_iter().filter_map(|name| {
                let before = before.map(|before| before?.as_object()?.get(&name));
                let value = follow(items, false, map.remove(&name), before, now.get(&name))?;
                Some((name, value))
            });
            Some(Value::Object(entries.collect()))
        }
        _ => projected,
    }
}

/// Copies into the state the inputs that the cloud never returns.
pub fn keep_write_only(
    shapes: (&ObjectShape, &ObjectShape),
    inputs: &Properties,
    state: &mut Properties,
) {
    for field in &shapes.0.fields {
        let (Some(output), Some(input)) = (shapes.1.field(field.name), inputs.get(field.name))
        else {
            continue;
        };
        if field.write_only || output.write_only {
            state.insert(field.name.to_owned(), input.clone());
        } else if let Some(state) = state.get_mut(field.name) {
            keep_inside((&field.shape, &output.shape), input.unwrapped(), state);
        }
    }
}

fn keep_inside((shape, output): (&Shape, &Shape), input: &Value, state: &mut Value) {
    if shape.separates(input, state) {
        return;
    }
    let (shape, output) = (&*shape.narrow(Some(input)), &*output.narrow(Some(state)));
    let items = (shape.item(), output.item());
    match (shape, output, input, state) {
        (.., Value::Secret(state)) => keep_inside((shape, output), input, state),
        (
            Shape::Object(shape),
            Shape::Object(output),
            Value::Object(input),
            Value::Object(state),
        ) => {
            keep_write_only((shape(), output()), input, state);
        }
        (Shape::List(_), _, Value::List(input), Value::List(state))
            if input.len() == state.len() =>
        {
            for (input, state) in input.iter().zip(state) {
                keep_inside(items, input.unwrapped(), state);
            }
        }
        (Shape::Map(_), _, Value::Object(input), Value::Object(state)) => {
            for (name, input) in input {
                if let Some(state) = state.get_mut(name) {
                    keep_inside(items, input.unwrapped(), state);
                }
            }
        }
        _ => {}
    }
}
