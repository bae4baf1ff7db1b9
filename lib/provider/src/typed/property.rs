//! Rust values, to and from Pulumi's.

use std::fmt;
use std::str::FromStr;

use super::shape::{EnumShape, ObjectShape, Shape};
use crate::{Error, Failure, Properties, PropertyPath, Result, Segment, Value};

/// A conversion, or the place and the reason of its failure.
pub type Converted<T> = Result<T, Failure>;

/// A type that a field of an [`Object`] may have. Derive `Object` or `Enum` to make another.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a property of a resource",
    note = "derive `Object` or `Enum` for it, or use `String`, `bool`, `f64`, an integer, `Option`, `Vec`, a map, `Secret`, `Asset`, `Archive` or `Value`"
)]
pub trait Property: Sized + Send + 'static {
    /// What a program's outputs hold for it.
    #[doc(hidden)]
    type Plain;
    #[doc(hidden)]
    const OPTIONAL: bool = false;
    #[doc(hidden)]
    const SECRET: bool = false;
    #[doc(hidden)]
    fn shape() -> Shape;
    #[doc(hidden)]
    fn encode(&self) -> Converted<Value>;
    /// The value is known, and its secrets are revealed.
    #[doc(hidden)]
    fn decode(value: Value) -> Converted<Self>;
}

/// A struct that Pulumi sees as an object: inputs, state, configuration, or a part of them.
/// Derive it. Doc comments become descriptions, and `snake_case` names become `camelCase`.
///
/// The derive also makes a [`Field`](crate::Field) constant for each field, such as `Args::LABEL`.
///
/// | `#[pulumi(..)]` on the struct | Meaning |
/// |---|---|
/// | `token = "pkg:module:Name"` | Its name in the schema; by default `index:` and its Rust name. |
/// | `deprecated = "why"` | A warning for those who use it. |
/// | `check = function` | A `fn(&Self) -> Result<(), String>`, run once the whole is known. |
///
/// | `#[pulumi(..)]` on a field | Meaning |
/// |---|---|
/// | `rename = "name"` | Its name on the wire. |
/// | `secret` | Always a secret. The type [`Secret`] does the same, and hides it from `Debug`. |
/// | `replace` | A change to it, or to anything in it, needs a new resource. |
/// | `default`, `default = value` | Its value when it is left out. |
/// | `env = "NAME"`, `env = ["A", "B"]` | Variables to try before the default. |
/// | `auto_name`, `auto_name(max = 63)` | The resource's physical name, generated when left out. |
/// | `computed` | The cloud chooses it when it is left out, so leaving it out is no change. |
/// | `write_only` | The cloud never tells it, so the state keeps it from the inputs. |
/// | `read_only` | Only the cloud sets it, in a type that inputs and state share. |
/// | `unordered` | A list whose order is no change. |
/// | `stable` | An output that no update changes, so a preview knows it. |
/// | `derived_from = ["wireName"]` | An output that is secret when these inputs are, and known while they stay. |
/// | `check = function` | A `fn(&T) -> Result<(), String>`, run once the value is known. |
/// | `deprecated = "why"` | A warning for those who set it. |
/// | `flatten` | The fields of another `Object`, in its place. |
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an object of a schema",
    note = "put `#[derive(Object)]` on a struct"
)]
pub trait Object: Property {
    #[doc(hidden)]
    fn object_shape() -> &'static ObjectShape;
    #[doc(hidden)]
    fn write(&self, properties: &mut Properties) -> Converted<()>;
    #[doc(hidden)]
    fn take(properties: &mut Properties) -> Converted<Self>;
}

/// A value that is a secret in the schema and in the stack, and that `Debug` does not show.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Secret<T>(T);

impl<T> Secret<T> {
    /// Makes the value a secret.
    pub fn new(value: T) -> Secret<T> {
        Secret(value)
    }

    /// The value, which must reach no log and no error.
    pub fn expose(&self) -> &T {
        &self.0
    }
}

impl<T> From<T> for Secret<T> {
    fn from(value: T) -> Secret<T> {
        Secret(value)
    }
}

impl From<&str> for Secret<String> {
    fn from(text: &str) -> Secret<String> {
        Secret(text.to_owned())
    }
}

impl<T> fmt::Debug for Secret<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[secret]")
    }
}

pub(super) fn failure(reason: impl Into<String>) -> Failure {
    Failure::new(PropertyPath::default(), reason)
}

pub(super) fn mismatch<T: Property>(value: &Value) -> Failure {
    failure(T::shape().mismatch(value))
}

pub(super) fn inside<T>(result: Converted<T>, segment: impl FnOnce() -> Segment) -> Converted<T> {
    result.map_err(|mut failure| {
        failure.path.0.insert(0, segment());
        failure
    })
}

/// Writes a field, unless it is `None`.
pub fn put<T: Property>(properties: &mut Properties, name: &str, field: &T) -> Converted<()> {
    let value = inside(field.encode(), || Segment::Key(name.to_owned()))?;
    if *value.unwrapped() != Value::Null {
        properties.insert(name.to_owned(), value);
    }
    Ok(())
}

/// What was stored before a field existed lacks it, so its default applies here too.
pub fn take<T: Property>(from: &mut Properties, object: &ObjectShape, name: &str) -> Converted<T> {
    let value = from.remove(name).filter(|value| *value != Value::Null);
    let value = value.or_else(|| object.field(name)?.default.clone());
    inside(T::decode(value.unwrap_or_default()), || {
        Segment::Key(name.to_owned())
    })
}

/// [`Property::encode`] for an object.
pub fn encode_object<T: Object>(object: &T) -> Converted<Value> {
    let mut properties = Properties::new();
    object.write(&mut properties)?;
    Ok(Value::Object(properties))
}

/// [`Property::decode`] for an object.
pub fn decode_object<T: Object>(value: Value) -> Converted<T> {
    match value {
        Value::Object(mut properties) => T::take(&mut properties),
        other => Err(mismatch::<T>(&other)),
    }
}

/// [`Property::decode`] for an enum.
pub fn parse<T: FromStr>(shape: &EnumShape, value: Value) -> Converted<T> {
    (String::decode(value)?.parse()).map_err(|_| failure(shape.choices()))
}

/// A value of the wrong type passes, since that is reported on its own.
pub fn apply_rule<T: Property>(
    value: Value,
    rule: impl FnOnce(&T) -> Result<(), String>,
) -> Result<(), String> {
    T::decode(value).map_or(Ok(()), |value| rule(&value))
}

pub(super) fn encode<T: Object>(object: &T, what: &str) -> Result<Properties> {
    let mut properties = Properties::new();
    (object.write(&mut properties)).map_err(|failure| failed(what, &[failure]))?;
    Ok(properties)
}

pub(super) fn decode<T: Object>(properties: &Properties, what: &str) -> Result<T> {
    let mut plain = crate::secrets::revealed(properties);
    T::take(&mut plain).map_err(|failure| failed(what, &[failure]))
}

pub(super) fn failed(what: &str, failures: &[Failure]) -> Error {
    let each: Vec<_> = failures.iter().map(Failure::to_string).collect();
    Error::new(format!("in {what}, {}", each.join("; ")))
}
