//! Describes the Rust types that the derives expose to Pulumi, for components and providers alike.
//!
//! A derive writes a [`Shape`]. Defaults, checks and schemas then work on untyped values beside
//! shapes, so they are compiled once and cope with unknowns.

mod check;
mod rewrite;
mod union;

use std::borrow::Cow;

pub use check::{Checker, Position, Problem};
pub use rewrite::{Rewrite, hide};
pub use union::{MemberShape, NoMember, UnionShape};

use crate::{MAX_INTEGER, Value};

/// A test of a value that is wholly known. The value keeps its secret wrappers.
pub type Rule = fn(Value) -> Result<(), String>;

/// The type of a value.
#[derive(Clone, Debug, Default)]
pub enum Shape {
    #[default]
    Any,
    /// Any value too, but in configuration a list or an object comes as JSON text.
    Json,
    Bool,
    /// An integer, with its least and its greatest value.
    Integer(i64, i64),
    Number,
    String,
    Asset,
    Archive,
    AssetOrArchive,
    List(Box<Shape>),
    Map(Box<Shape>),
    /// An object. Its shape is behind a function, so that a type can hold itself.
    Object(fn() -> &'static ObjectShape),
    Enum(&'static EnumShape),
    Union(&'static UnionShape),
    /// An `Option` in a program. A provider's types use only [`FieldShape::optional`].
    Optional(Box<Shape>),
    /// An `Output` in a program, with a test that a value can be read as its Rust type.
    Output(Box<Shape>, Rule),
    /// A reference to a resource of a generated SDK.
    Resource(Box<ResourceShape>),
}

impl Shape {
    /// The shape of an integer type, less the values that the wire would round.
    pub fn integer(least: i128, most: i128) -> Shape {
        let exact = |n: i128| n.clamp((-MAX_INTEGER).into(), MAX_INTEGER.into()) as i64;
        Shape::Integer(exact(least), exact(most))
    }

    /// This shape without the `Option` and `Output` around it.
    pub fn unwrapped(&self) -> &Shape {
        match self {
            Shape::Optional(inner) | Shape::Output(inner, _) => inner.unwrapped(),
            other => other,
        }
    }

    fn is_optional(&self) -> bool {
        match self {
            Shape::Output(inner, _) => inner.is_optional(),
            other => matches!(other, Shape::Optional(_)),
        }
    }

    /// The shape of a list's or a map's items. Whatever lies inside `Any` is `Any` too.
    pub fn item(&self) -> &Shape {
        match self {
            Shape::List(item) | Shape::Map(item) => item,
            _ => &Shape::Any,
        }
    }

    /// Whether it is an object or a union, or its lists and maps hold such.
    pub fn holds_objects(&self) -> bool {
        match self {
            Shape::List(item) | Shape::Map(item) => item.holds_objects(),
            other => matches!(other, Shape::Object(_) | Shape::Union(_)),
        }
    }

    /// The shape of the member that a value is, if this is a union and that is known. Else this shape.
    pub fn narrow(&self, value: Option<&Value>) -> Cow<'_, Shape> {
        if let (Shape::Union(union), Some(value)) = (self, value)
            && let Some(at) = union.position(value)
        {
            let member = (union.members[at].shape)();
            return Cow::Owned(member.narrow(Some(value)).into_owned());
        }
        Cow::Borrowed(self)
    }

    /// Whether this is a union, and the values are not both of one of its members.
    pub fn separates(&self, one: &Value, other: &Value) -> bool {
        let Shape::Union(union) = self else {
            return false;
        };
        match union.position(one) {
            Some(at) if union.position(other) == Some(at) => {
                (union.members[at].shape)().separates(one, other)
            }
            _ => true,
        }
    }

    /// Whether the value is of this kind, whatever it holds.
    pub fn admits(&self, value: &Value) -> bool {
        if let Shape::Union(union) = self {
            return match union.tag {
                Some(_) => value.as_object().is_some(),
                None => union.position(value).is_some(),
            };
        }
        matches!(
            (self, value),
            (Shape::Any | Shape::Json, _)
                | (Shape::Bool, Value::Bool(_))
                | (Shape::Integer(..) | Shape::Number, Value::Number(_))
                | (Shape::String | Shape::Enum(_), Value::String(_))
                | (Shape::String, Value::ByteString(_))
                | (Shape::Asset | Shape::AssetOrArchive, Value::Asset(_))
                | (Shape::Archive | Shape::AssetOrArchive, Value::Archive(_))
                | (Shape::List(_), Value::List(_))
                | (Shape::Map(_) | Shape::Object(_), Value::Object(_))
        )
    }

    /// Says why a value is not of this shape, without showing the value.
    pub fn mismatch(&self, value: &Value) -> String {
        let wanted = match (self, value) {
            (_, Value::Null) => return "is required".to_owned(),
            (Shape::Optional(inner) | Shape::Output(inner, _), _) => return inner.mismatch(value),
            (Shape::Union(union), _) => return union.mismatch(value),
            (Shape::Integer(least, most), Value::Number(_)) => {
                return format!("must be a whole number from {least} to {most}");
            }
            (Shape::Enum(it), Value::String(_)) => {
                let values: Vec<_> = it.variants.iter().map(|variant| variant.value).collect();
                return format!("must be one of `{}`", values.join("`, `"));
            }
            (Shape::Any | Shape::Json, _) => "a value",
            (Shape::Bool, _) => "a boolean",
            (Shape::Integer(..), _) => "an integer",
            (Shape::Number, _) => "a number",
            (Shape::String | Shape::Enum(_), _) => "a string",
            (Shape::Asset, _) => "an asset",
            (Shape::Archive, _) => "an archive",
            (Shape::AssetOrArchive, _) => "an asset or an archive",
            (Shape::List(_), _) => "a list",
            (Shape::Map(_), _) => "a map",
            (Shape::Object(_), _) => "an object",
            (Shape::Resource(_), _) => "a resource",
        };
        format!("must be {wanted}, not {}", value.kind())
    }

    /// Whether the value is null, or an empty list or map.
    pub fn is_empty(&self, value: &Value) -> bool {
        match (self, value.unwrapped()) {
            (_, Value::Null) => true,
            (Shape::List(_), Value::List(items)) => items.is_empty(),
            (Shape::Map(_), Value::Object(entries)) => entries.is_empty(),
            _ => false,
        }
    }
}

/// The name and the documentation of a struct or an enum.
#[derive(Debug, Default)]
pub struct TypeInfo {
    /// Its module in Rust, for messages.
    pub module: &'static str,
    pub name: &'static str,
    pub token: Option<&'static str>,
    pub docs: &'static str,
    pub deprecated: Option<&'static str>,
}

/// The description of a struct.
#[derive(Debug, Default)]
pub struct ObjectShape {
    pub info: TypeInfo,
    /// Its fields in order, with those of a flattened struct in that struct's place.
    pub fields: Vec<FieldShape>,
    pub rules: Vec<Rule>,
}

impl ObjectShape {
    /// Adds the fields and the rules of another struct.
    pub fn flatten(&mut self, inner: &ObjectShape) {
        self.fields.extend(inner.fields.iter().cloned());
        self.rules.extend(&inner.rules);
    }

    /// The fields that a program may set.
    pub fn inputs(&self) -> impl Iterator<Item = &FieldShape> {
        self.fields.iter().filter(|field| !field.read_only)
    }

    pub fn field(&self, name: &str) -> Option<&FieldShape> {
        self.fields.iter().find(|field| field.name == name)
    }
}

/// The description of a struct's field. Most of its members are attributes of the same name.
#[derive(Clone, Debug, Default)]
pub struct FieldShape {
    /// Its name on the wire.
    pub name: &'static str,
    pub docs: &'static str,
    pub shape: Shape,
    pub optional: bool,
    /// Whether a default that is an empty list or map is left out, as providers do.
    pub omit_empty: bool,
    /// Gives the default, unless that is no plain value.
    pub default: Option<fn() -> Option<Value>>,
    pub deprecated: Option<&'static str>,
    pub rule: Option<Rule>,
    pub secret: bool,
    pub unrecorded: bool,
    pub replace: bool,
    pub computed: bool,
    pub stable: bool,
    pub write_only: bool,
    pub read_only: bool,
    pub unordered: bool,
    pub env: &'static [&'static str],
    pub derived_from: &'static [&'static str],
    /// The length of the longest name to generate.
    pub auto_name: Option<usize>,
    /// Its only value, if it is the tag of a union's member.
    pub constant: Option<&'static str>,
}

impl FieldShape {
    /// A field with no attributes.
    pub fn new(name: &'static str, docs: &'static str, shape: Shape) -> FieldShape {
        FieldShape {
            name,
            docs,
            optional: shape.is_optional(),
            shape,
            ..FieldShape::default()
        }
    }

    /// The tag of a union's member.
    pub fn tag(
        name: &'static str,
        value: &'static str,
        deprecated: Option<&'static str>,
    ) -> FieldShape {
        FieldShape {
            constant: Some(value),
            deprecated,
            ..FieldShape::new(name, "", Shape::String)
        }
    }

    pub fn default_value(&self) -> Option<Value> {
        self.default?()
    }

    /// Whether a program must give it.
    pub fn is_required(&self) -> bool {
        let has_source = self.default.is_some() || !self.env.is_empty() || self.auto_name.is_some();
        !self.optional && !self.read_only && !has_source
    }

    /// The message for when it is left out and nothing has filled it in.
    pub fn missing(&self) -> String {
        match self.env {
            [] => "is required".to_owned(),
            names => format!("is required: set it, or {}", names.join(" or ")),
        }
    }
}

/// The description of an enum, whose values are strings.
#[derive(Debug)]
pub struct EnumShape {
    pub info: TypeInfo,
    /// Whether it takes values that are not listed.
    pub open: bool,
    pub variants: &'static [VariantShape],
}

/// The description of an enum's variant.
#[derive(Debug)]
pub struct VariantShape {
    pub name: &'static str,
    pub value: &'static str,
    pub docs: &'static str,
    pub deprecated: Option<&'static str>,
}

/// A type of resource, and the package that a schema finds it in.
#[derive(Clone, Debug)]
pub struct ResourceShape {
    pub token: &'static str,
    pub aliases: &'static [&'static str],
    pub plugin: &'static str,
    /// The plugin's version, or empty if no schema can refer to the package.
    pub version: &'static str,
    pub download_url: &'static str,
    /// The name, version and parameter of the package, if the plugin is parameterized.
    pub parameterization: Option<(&'static str, &'static str, &'static [u8])>,
}
