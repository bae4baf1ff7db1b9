//! Converts Rust values to and from Pulumi's.

use pulumi_value::Secret;
use pulumi_value::shape::{EnumShape, FieldShape, ObjectShape, Shape, UnionShape};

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
/// [The derive](macro@crate::Object) lists the attributes.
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

/// The variant at position `N` of a derived enum, which is an object on the wire.
pub trait Variant<const N: usize>: Property {
    /// Describes its tag and its fields.
    fn object_shape() -> &'static ObjectShape;
    /// Reads its fields.
    fn take(properties: &mut Properties) -> Converted<Self>;
}

pub(super) fn failure(reason: impl Into<String>) -> Failure {
    Failure::new(PropertyPath::default(), reason)
}

/// The failure of a value that is no `T`.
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

/// Reads a field. What was stored before a field existed lacks it, so its default applies here too.
pub fn take<T: Property>(object: &ObjectShape, from: &mut Properties, name: &str) -> Converted<T> {
    let value = from.remove(name).filter(|value| *value != Value::Null);
    let value = value.or_else(|| object.field(name)?.default_value());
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

/// [`Property::decode`] for the variants that are strings.
pub fn decode_string<T>(
    shape: &'static EnumShape,
    from_text: fn(&str) -> Option<T>,
    value: &Value,
) -> Converted<T> {
    let decoded = value.as_str().and_then(from_text);
    decoded.ok_or_else(|| failure(Shape::Enum(shape).mismatch(value)))
}

/// The position of the member of a union that a value is.
pub fn member(union: &UnionShape, value: &Value) -> Converted<usize> {
    union.pick(value).map_err(|why| {
        let tag = why.tag.map(|tag| Segment::Key(tag.to_owned()));
        Failure::new(PropertyPath(tag.into_iter().collect()), why.reason)
    })
}

/// [`Property::decode`] for a variant that is an object.
pub fn decode_variant<T: Variant<N>, const N: usize>(value: Value) -> Converted<T> {
    match value {
        Value::Object(mut properties) => T::take(&mut properties),
        other => Err(mismatch::<T>(&other)),
    }
}

/// The error of an enum's `FromStr`.
pub fn unlisted(shape: &'static EnumShape, text: &str) -> Error {
    let reason = Shape::Enum(shape).mismatch(&text.into());
    Error::new(format!("`{text}` is no {}: it {reason}", shape.info.name))
}

/// The shape of a field of type `T` that has no attributes.
pub fn field_shape<T: Property>(name: &'static str, docs: &'static str) -> FieldShape {
    FieldShape {
        optional: T::OPTIONAL,
        secret: T::SECRET,
        omit_empty: true,
        ..FieldShape::new(name, docs, T::shape())
    }
}

/// A field's default. One that cannot be encoded leaves the field without any.
pub fn default_value<T: Property>(value: T) -> Option<Value> {
    value.encode().ok().map(Value::revealed)
}

/// A type whose field can have `auto_name`.
#[diagnostic::on_unimplemented(message = "`auto_name` is for a `String`, not for `{Self}`")]
pub trait Name {
    /// Gives back the length. Calling it is what checks the type.
    fn longest(length: usize) -> usize {
        length
    }
}

impl Name for String {}

/// A type whose field can be `unordered`.
#[diagnostic::on_unimplemented(message = "`unordered` is for a `Vec`, not for `{Self}`")]
pub trait List {
    /// Always true. Naming it is what checks the type.
    const IS_LIST: bool = true;
}

impl<T> List for Vec<T> {}
impl<T> List for Secret<Vec<T>> {}

/// Runs an author's `check`. A value of the wrong type passes, since that is reported on its own.
pub fn apply_rule<T: Property>(
    value: Value,
    rule: impl FnOnce(&T) -> Result<(), String>,
) -> Result<(), String> {
    T::decode(value.revealed()).map_or(Ok(()), |value| rule(&value))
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
