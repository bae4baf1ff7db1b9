//! Lists, maps and values whose type is not known until the program runs.

use pulumi::{Error, Result, Value};

use crate::{ToValue, convert, text_length};

/// The field of an object, or the item of a list.
///
/// # Errors
/// If there is none. A field that is null is there.
#[track_caller]
pub fn get(collection: &Value, key: impl ToValue) -> Result<&Value> {
    let (found, problem) = match collection {
        Value::Object(fields) => (
            fields.get(&convert::<String>(&key)?),
            "the object has no such field",
        ),
        Value::List(items) => {
            let index = usize::try_from(convert::<i64>(&key)?);
            let found = index.ok().and_then(|index| items.get(index));
            (found, "the list has no such item")
        }
        other => return Err(no_collection(other)),
    };
    match found {
        Some(found) => Ok(found),
        None => Err(Error::msg(problem)),
    }
}

/// The keys and values of an object in the order of the keys, or the indexes and items of a list.
///
/// # Errors
/// If the value is neither.
#[track_caller]
pub fn entries(collection: &Value) -> Result<Vec<(Value, Value)>> {
    match collection {
        Value::Object(fields) => Ok((fields.iter())
            .map(|(key, field)| (key.value(), field.clone()))
            .collect()),
        Value::List(items) => Ok((items.iter().enumerate())
            .map(|(index, item)| (index.value(), item.clone()))
            .collect()),
        other => Err(no_collection(other)),
    }
}

/// The number of items in a list, of fields in an object, or of [characters](text_length) in text.
///
/// # Errors
/// If the value is none of these.
#[track_caller]
pub fn length(value: &Value) -> Result<usize> {
    match value {
        Value::String(text) => Ok(text_length(text)),
        Value::List(items) => Ok(items.len()),
        Value::Object(fields) => Ok(fields.len()),
        other => Err(no_collection(other)),
    }
}

#[track_caller]
fn no_collection(value: &Value) -> Error {
    Error::msg(format_args!("{} is not a list or a map", value.kind()))
}

/// The item at an index, which starts again from the first item once it is past the last.
///
/// # Errors
/// If the list is empty, or the index is negative.
#[track_caller]
pub fn element<T>(list: &[T], index: i64) -> Result<&T> {
    match usize::try_from(index).map(|index| index.checked_rem(list.len())) {
        Ok(Some(index)) => Ok(&list[index]),
        Ok(None) => Err(Error::msg("an empty list has no element")),
        Err(_) => Err(Error::msg("the index of an element is negative")),
    }
}

/// The only item of a list, or `None` if it is empty.
///
/// # Errors
/// If it has several.
#[track_caller]
pub fn single_or_none<T>(list: &[T]) -> Result<Option<&T>> {
    match list.len() {
        0 | 1 => Ok(list.first()),
        count => Err(Error::msg(format_args!(
            "the list has {count} items, and may have at most one"
        ))),
    }
}

/// Unwraps a value that must be there.
///
/// # Errors
/// If it is `None`.
#[track_caller]
pub fn required<T>(value: Option<T>) -> Result<T> {
    match value {
        Some(value) => Ok(value),
        None => Err(Error::msg("a value that is needed here is null or missing")),
    }
}
