//! These types model a schema's types and properties.

use std::collections::BTreeMap;

use pulumi_value::Value;

use crate::Dependency;

/// `Type` is the type of a property. The tokens in it are those of items that the package has.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// `true` or `false`.
    Boolean,
    /// A whole number.
    Integer,
    /// A 64-bit float.
    Number,
    /// Text.
    String,
    /// Any value. A reference that leads nowhere is bound to this, with a warning.
    Any,
    /// Any JSON value.
    Json,
    /// An asset. Pulumi's SDKs accept an archive here too.
    Asset,
    /// An archive.
    Archive,
    /// A list.
    Array(Box<Type>),
    /// A map with string keys.
    Map(Box<Type>),
    /// A key of [`Package::objects`](crate::Package::objects).
    Object(String),
    /// A key of [`Package::enums`](crate::Package::enums).
    Enum(String),
    /// A token for [`Package::resource`](crate::Package::resource).
    Resource(String),
    /// One of several types.
    Union(Box<Union>),
    /// A type or a resource of another package.
    External(Box<External>),
}

impl Type {
    /// Returns the type under any lists and maps.
    pub fn element(&self) -> &Type {
        match self {
            Type::Array(element) | Type::Map(element) => element.element(),
            other => other,
        }
    }

    /// Calls `visit` with each type in this one that is not a list, a map or a union.
    pub fn each_leaf<'a>(&'a self, visit: &mut impl FnMut(&'a Type)) {
        match self {
            Type::Array(element) | Type::Map(element) => element.each_leaf(visit),
            Type::Union(union) => union.members.iter().for_each(|m| m.each_leaf(visit)),
            leaf => visit(leaf),
        }
    }
}

/// A `Union` is a `oneOf`, as written: members may repeat, and may be unions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Union {
    /// Its members, of which there is at least one.
    pub members: Vec<Type>,
    /// The primitive type that stands for the union where unions cannot be expressed.
    pub default_type: Option<Type>,
    /// How to tell the members apart.
    pub discriminator: Option<Discriminator>,
}

/// `Discriminator` is the property whose value says which member of a union an object is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Discriminator {
    /// The property's name.
    pub property: String,
    /// The member for each value. Members that the schema's `mapping` leaves out are listed
    /// under their constant for the property, if they have one.
    pub mapping: BTreeMap<String, Type>,
}

/// An `External` is a reference into another package, which has not been checked.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct External {
    /// The other package.
    pub package: Dependency,
    /// Which section of it to look in.
    pub kind: ExternalKind,
    /// The token there.
    pub token: String,
}

/// `ExternalKind` says what an [`External`] refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ExternalKind {
    /// An object type or an enum.
    Type,
    /// A resource or the provider.
    Resource,
}

/// A `Constant` is a default, a constant or an enum's value.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// A boolean.
    Boolean(bool),
    /// An integer that a 64-bit float holds exactly.
    Integer(i64),
    /// A finite number.
    Number(f64),
    /// A string.
    String(String),
}

impl Constant {
    /// Converts it to the value that the engine is sent.
    pub fn to_value(&self) -> Value {
        match self {
            Constant::Boolean(value) => Value::from(*value),
            Constant::Integer(value) => Value::from(*value as f64),
            Constant::Number(value) => Value::from(*value),
            Constant::String(value) => Value::from(value.as_str()),
        }
    }
}

/// A `Property` is an input, an output, a field of an object or a configuration variable.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Property {
    /// Its name on the wire.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// Its documentation, in Markdown.
    pub description: String,
    /// Why not to use it.
    pub deprecation: Option<String>,
    /// Whether the schema lists it as required, even if it has a default or a constant.
    pub required: bool,
    /// Whether an output, or a field that need not be set, is always there when it is read.
    /// Kubernetes and bridged providers say so in `language.nodejs.requiredOutputs`.
    pub computed: bool,
    /// Whether a program may leave it out although it is `required`, which the Terraform bridge
    /// says of some fields without knowing.
    pub omittable: bool,
    /// Whether it takes only a plain value, not an output.
    pub plain: bool,
    /// The only value that it may have.
    pub constant: Option<Constant>,
    /// Its value when neither the program nor the environment gives one.
    pub default: Option<Constant>,
    /// Environment variables that give its value, of which the first that is set wins.
    pub environment: Vec<String>,
    /// Whether it is always secret.
    pub secret: bool,
    /// Whether the SDK must ask for a replacement when it changes.
    pub replace_on_changes: bool,
    /// Whether the provider will ask for a replacement when it changes.
    pub will_replace_on_changes: bool,
}

/// An `ObjectType` is a type with named properties.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ObjectType {
    /// Its token.
    pub token: String,
    /// Its documentation, in Markdown.
    pub description: String,
    /// Its properties, sorted by name.
    pub properties: Vec<Property>,
    /// Whether it is written by hand in each SDK.
    pub is_overlay: bool,
}

impl ObjectType {
    /// Returns the property with this name.
    pub fn property(&self, name: &str) -> Option<&Property> {
        let found = self
            .properties
            .binary_search_by(|p| p.name.as_str().cmp(name));
        found.ok().map(|index| &self.properties[index])
    }
}

/// An `EnumType` is a primitive type with a list of known values.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EnumType {
    /// Its token.
    pub token: String,
    /// Its documentation, in Markdown.
    pub description: String,
    /// [`Type::String`], [`Type::Integer`], [`Type::Number`] or [`Type::Boolean`].
    pub element: Type,
    /// Its values, in the schema's order. A value may be listed twice.
    pub values: Vec<EnumValue>,
    /// Whether it is written by hand in each SDK.
    pub is_overlay: bool,
}

/// An `EnumValue` is one value of an [`EnumType`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EnumValue {
    /// The name that the schema suggests for it.
    pub name: Option<String>,
    /// The value.
    pub value: Constant,
    /// Its documentation, in Markdown.
    pub description: String,
    /// Why not to use it.
    pub deprecation: Option<String>,
}
