//! What the derives say of a type, which is all that checks and schemas need.

use pulumi_value::Value;

use super::Given;
use crate::input::{Expr, Key};
use crate::sdk::ResourceInfo;

/// The type of a field.
#[derive(Debug)]
pub enum Ty {
    Any,
    Bool,
    Integer,
    Number,
    Text,
    /// An asset or an archive.
    Asset,
    Archive,
    List(Box<Ty>),
    Map(Box<Ty>),
    Optional(Box<Ty>),
    /// An output. What is not beneath one is plain.
    Later(Box<Ty>),
    Object(&'static Record),
    Enum(&'static Choices),
    Resource(ResourceInfo),
}

impl Ty {
    /// Whether it may be left out.
    pub fn is_optional(&self) -> bool {
        match self {
            Ty::Later(inner) => inner.is_optional(),
            other => matches!(other, Ty::Optional(_)),
        }
    }
}

/// A struct.
#[derive(Debug)]
pub struct Record {
    /// Its module and its name in Rust.
    pub module: &'static str,
    pub name: &'static str,
    pub token: Option<&'static str>,
    pub docs: &'static str,
    pub properties: &'static [Property],
}

impl Record {
    pub(super) fn name_fields(&self, fields: Vec<Expr>) -> Vec<(Key, Expr)> {
        let name = |(property, field): (&Property, Expr)| {
            let field = if property.secret {
                field.secret()
            } else {
                field
            };
            (property.name.into(), field)
        };
        self.properties.iter().zip(fields).map(name).collect()
    }
}

/// A struct's field.
#[derive(Debug)]
pub struct Property {
    /// Its name on the wire.
    pub name: &'static str,
    pub docs: &'static str,
    pub deprecated: Option<&'static str>,
    /// A function, since a type may hold itself.
    pub ty: fn() -> Ty,
    pub secret: bool,
    /// Whether it is among the inputs that the state holds of a component.
    pub recorded: bool,
    pub default: Option<fn() -> Expr>,
    /// Reads a value as the field's Rust type, and gives it back.
    pub reread: fn(Given<'_>) -> Option<Expr>,
}

impl Property {
    /// Its default, unless that is no plain value.
    pub fn default_value(&self) -> Option<Value> {
        self.default?().build().ok().flatten()
    }
}

/// An enum.
#[derive(Debug)]
pub struct Choices {
    /// Its module and its name in Rust.
    pub module: &'static str,
    pub name: &'static str,
    pub token: Option<&'static str>,
    pub docs: &'static str,
    pub choices: &'static [Choice],
}

impl Choices {
    /// It does not quote the value, which may be secret.
    pub(super) fn complaint(&self) -> String {
        let values: Vec<_> = self.choices.iter().map(|choice| choice.value).collect();
        format!("should be one of {values:?}")
    }
}

/// An enum's variant.
#[derive(Debug)]
pub struct Choice {
    pub name: &'static str,
    pub value: &'static str,
    pub docs: &'static str,
}
