//! PCL's conversions between types.

use pulumi::{Archive, Asset, AssetOrArchive, Error, Map, Result, Value};

mod sealed {
    pub trait Sealed {}
}

use sealed::Sealed;

/// A type that [`to_value`] takes: text, numbers, booleans, assets, and options, lists and maps of them.
pub trait ToValue: Sealed {
    #[doc(hidden)]
    fn value(&self) -> Value;
}

/// A type that [`convert`] gives: text, numbers, booleans, and options, lists and maps of them.
pub trait FromValue: Sealed + Sized {
    #[doc(hidden)]
    fn read(value: Value) -> Result<Self, String>;
}

/// Turns a plain value into an untyped one.
pub fn to_value(value: &(impl ToValue + ?Sized)) -> Value {
    value.value()
}

/// Converts as PCL does: numbers and booleans to text and back, and each item of a list or a map.
///
/// # Errors
/// If the value cannot be read as a `T`. A fraction is not rounded to an integer.
#[track_caller]
pub fn convert<T: FromValue>(value: &(impl ToValue + ?Sized)) -> Result<T> {
    match T::read(value.value()) {
        Ok(converted) => Ok(converted),
        Err(reason) => Err(Error::msg(reason)),
    }
}

macro_rules! to_values {
    ($([$($generics:tt)*] $source:ty: $this:ident => $value:expr;)*) => {$(
        impl<$($generics)*> Sealed for $source {}

        impl<$($generics)*> ToValue for $source {
            fn value(&self) -> Value {
                let $this = self;
                $value
            }
        }
    )*};
}

to_values! {
    [] Value: value => value.clone();
    [] bool: flag => Value::Bool(*flag);
    [] i32: number => Value::Number(f64::from(*number));
    [] i64: number => Value::Number(*number as f64);
    [] usize: number => Value::Number(*number as f64);
    [] f64: number => Value::Number(*number);
    [] str: text => text.into();
    [] String: text => text.as_str().into();
    [] Asset: asset => asset.clone().into();
    [] Archive: archive => archive.clone().into();
    [] AssetOrArchive: either => match either {
        AssetOrArchive::Asset(asset) => asset.value(),
        AssetOrArchive::Archive(archive) => archive.value(),
    };
    [T: ToValue + ?Sized] &T: inner => T::value(inner);
    [T: ToValue] Option<T>: option => option.as_ref().map_or(Value::Null, T::value);
    [T: ToValue] [T]: items => Value::List(items.iter().map(T::value).collect());
    [T: ToValue, const N: usize] [T; N]: items => items.as_slice().value();
    [T: ToValue] Vec<T>: items => items.as_slice().value();
    [T: ToValue] Map<T>: map => {
        Value::Object(map.iter().map(|(key, item)| (key.clone(), item.value())).collect())
    };
}

fn mismatch(value: &Value, wanted: &str) -> String {
    match value {
        Value::Secret(_) => format!("a secret cannot be read as {wanted}: keep it in an output"),
        _ => format!("{} cannot be read as {wanted}", value.kind()),
    }
}

impl FromValue for Value {
    fn read(value: Value) -> Result<Value, String> {
        Ok(value)
    }
}

impl FromValue for String {
    fn read(value: Value) -> Result<String, String> {
        match value {
            Value::String(text) => Ok(text),
            Value::Number(number) => Ok(number.to_string()),
            Value::Bool(flag) => Ok(flag.to_string()),
            other => Err(mismatch(&other, "text")),
        }
    }
}

impl FromValue for bool {
    fn read(value: Value) -> Result<bool, String> {
        match (value.as_bool(), value.as_str()) {
            (Some(flag), _) => Ok(flag),
            (_, Some("true" | "1")) => Ok(true),
            (_, Some("false" | "0")) => Ok(false),
            _ => Err(mismatch(&value, "`true` or `false`")),
        }
    }
}

fn number(value: &Value) -> Option<f64> {
    let parsed = || value.as_str()?.parse().ok();
    (value.as_f64().or_else(parsed)).filter(|number| number.is_finite())
}

impl FromValue for f64 {
    fn read(value: Value) -> Result<f64, String> {
        number(&value).ok_or_else(|| mismatch(&value, "a number"))
    }
}

impl FromValue for i64 {
    fn read(value: Value) -> Result<i64, String> {
        let exact = value.as_str().and_then(|text| text.parse().ok());
        (exact.or_else(|| Value::Number(number(&value)?).as_i64()))
            .ok_or_else(|| mismatch(&value, "an integer"))
    }
}

impl<T: FromValue + ToValue> FromValue for Option<T> {
    fn read(value: Value) -> Result<Option<T>, String> {
        match value {
            Value::Null => Ok(None),
            present => T::read(present).map(Some),
        }
    }
}

impl<T: FromValue + ToValue> FromValue for Vec<T> {
    fn read(value: Value) -> Result<Vec<T>, String> {
        match value {
            Value::List(items) => items.into_iter().map(T::read).collect(),
            other => Err(mismatch(&other, "a list")),
        }
    }
}

impl<T: FromValue + ToValue> FromValue for Map<T> {
    fn read(value: Value) -> Result<Map<T>, String> {
        match value {
            Value::Object(fields) => (fields.into_iter())
                .map(|(key, field)| Ok((key, T::read(field)?)))
                .collect(),
            other => Err(mismatch(&other, "a map")),
        }
    }
}
