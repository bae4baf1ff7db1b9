//! Descriptions of types, as the derives write them.

use super::{Object, Property, Secret};
use crate::{Error, Value};

/// An author's test of a value that is wholly known.
pub type Rule = fn(Value) -> Result<(), String>;

#[derive(Clone)]
pub enum Shape {
    Bool,
    /// With the least and the greatest value.
    Integer(i64, i64),
    Number,
    String,
    Any,
    Asset,
    Archive,
    AssetOrArchive,
    List(Box<Shape>),
    Map(Box<Shape>),
    /// A function, so that a type can hold itself.
    Object(fn() -> &'static ObjectShape),
    Enum(&'static EnumShape),
}

impl Shape {
    /// The shape of a list's or a map's items. Whatever lies inside `Any` is `Any` too.
    pub(crate) fn item(&self) -> &Shape {
        match self {
            Shape::List(item) | Shape::Map(item) => item,
            _ => &Shape::Any,
        }
    }

    /// The object that this is, or that its lists and maps hold.
    pub(crate) fn innermost_object(&self) -> Option<&'static ObjectShape> {
        match self {
            Shape::List(item) | Shape::Map(item) => item.innermost_object(),
            Shape::Object(object) => Some(object()),
            _ => None,
        }
    }

    /// Whether the value is of this kind, whatever it holds.
    pub(crate) fn admits(&self, value: &Value) -> bool {
        matches!(
            (self, value),
            (Shape::Any, _)
                | (Shape::Bool, Value::Bool(_))
                | (Shape::Integer(..) | Shape::Number, Value::Number(_))
                | (Shape::String | Shape::Enum(_), Value::String(_))
                | (Shape::Asset | Shape::AssetOrArchive, Value::Asset(_))
                | (Shape::Archive | Shape::AssetOrArchive, Value::Archive(_))
                | (Shape::List(_), Value::List(_))
                | (Shape::Map(_) | Shape::Object(_), Value::Object(_))
        )
    }

    /// Why a value that this does not admit is wrong, without showing it.
    pub(crate) fn mismatch(&self, value: &Value) -> String {
        let wanted = match self {
            Shape::Bool => "a boolean",
            Shape::Integer(least, most) if matches!(value, Value::Number(_)) => {
                return format!("must be a whole number from {least} to {most}");
            }
            Shape::Integer(..) => "an integer",
            Shape::Number => "a number",
            Shape::String | Shape::Enum(_) => "a string",
            Shape::Any => "a value",
            Shape::Asset => "an asset",
            Shape::Archive => "an archive",
            Shape::AssetOrArchive => "an asset or an archive",
            Shape::List(_) => "a list",
            Shape::Map(_) => "a map",
            Shape::Object(_) => "an object",
        };
        match value {
            Value::Null => "is required".to_owned(),
            _ => format!("must be {wanted}, not {}", value.kind()),
        }
    }

    /// Whether the value says no more than leaving it out does.
    pub(crate) fn is_nothing(&self, value: &Value) -> bool {
        match (self, value.unwrapped()) {
            (_, Value::Null) => true,
            (Shape::List(_), Value::List(items)) => items.is_empty(),
            (Shape::Map(_), Value::Object(entries)) => entries.is_empty(),
            _ => false,
        }
    }
}

pub struct ObjectShape {
    pub name: &'static str,
    pub token: Option<&'static str>,
    pub docs: &'static str,
    pub deprecated: Option<&'static str>,
    pub fields: Vec<FieldShape>,
    pub rules: Vec<Rule>,
}

impl ObjectShape {
    pub fn flatten<T: Object>(&mut self) {
        let inner = T::object_shape();
        self.fields.extend(inner.fields.iter().cloned());
        self.rules.extend(&inner.rules);
    }

    /// The fields that a program may set.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &FieldShape> {
        self.fields.iter().filter(|field| !field.read_only)
    }

    pub(crate) fn field(&self, name: &str) -> Option<&FieldShape> {
        self.fields.iter().find(|field| field.name == name)
    }
}

#[derive(Clone)]
pub struct FieldShape {
    pub name: &'static str,
    pub docs: &'static str,
    pub shape: Shape,
    pub optional: bool,
    pub secret: bool,
    pub replace: bool,
    pub computed: bool,
    pub stable: bool,
    pub write_only: bool,
    pub read_only: bool,
    pub unordered: bool,
    pub default: Option<Value>,
    pub env: &'static [&'static str],
    pub derived_from: &'static [&'static str],
    pub deprecated: Option<&'static str>,
    /// The longest name to generate.
    pub auto_name: Option<usize>,
    pub rule: Option<Rule>,
}

#[diagnostic::on_unimplemented(message = "`auto_name` is for a `String`, not for `{Self}`")]
pub trait Name {}
impl Name for String {}

#[diagnostic::on_unimplemented(message = "`unordered` is for a `Vec`, not for `{Self}`")]
pub trait List {}
impl<T> List for Vec<T> {}
impl<T> List for Secret<Vec<T>> {}

impl FieldShape {
    pub fn new<T: Property>(name: &'static str, docs: &'static str) -> FieldShape {
        FieldShape {
            name,
            docs,
            shape: T::shape(),
            optional: T::OPTIONAL,
            secret: T::SECRET,
            replace: false,
            computed: false,
            stable: false,
            write_only: false,
            read_only: false,
            unordered: false,
            default: None,
            env: &[],
            derived_from: &[],
            deprecated: None,
            auto_name: None,
            rule: None,
        }
    }

    pub fn set_default<T: Property>(&mut self, value: T) {
        // A default that cannot travel leaves the field without one.
        self.default = value.encode().ok().map(Value::revealed);
    }

    pub fn set_auto_name<T: Name>(&mut self, longest: usize) {
        self.auto_name = Some(longest);
    }

    pub fn set_unordered<T: List>(&mut self) {
        self.unordered = true;
    }

    /// Whether a program must give it.
    pub(crate) fn is_required(&self) -> bool {
        let has_source = self.default.is_some() || !self.env.is_empty() || self.auto_name.is_some();
        !self.optional && !self.read_only && !has_source
    }
}

pub struct EnumShape {
    pub name: &'static str,
    pub token: Option<&'static str>,
    pub docs: &'static str,
    /// Whether it takes values that are not listed.
    pub open: bool,
    pub variants: &'static [VariantShape],
}

impl EnumShape {
    pub fn unlisted(&self, text: &str) -> Error {
        Error::new(format!(
            "`{text}` is no {}: it {}",
            self.name,
            self.choices()
        ))
    }

    pub(crate) fn choices(&self) -> String {
        let values: Vec<_> = self.variants.iter().map(|variant| variant.value).collect();
        format!("must be one of `{}`", values.join("`, `"))
    }
}

pub struct VariantShape {
    pub name: &'static str,
    pub value: &'static str,
    pub docs: &'static str,
    pub deprecated: Option<&'static str>,
}
