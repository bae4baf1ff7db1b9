//! The types of expressions.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use crate::{ComponentProgram, EnumRef, ObjectRef, ResourceRef};

/// The type of an expression.
///
/// Nothing inside an `Output` is an output, and an `Optional` never holds an `Output`, an
/// `Optional`, `Null` or `Dynamic`. So an optional output is always `Output(Optional(T))`.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// The type of `null`, and of the items of a `[]` that nothing gives a type to.
    Null,
    /// `true` or `false`.
    Bool,
    /// A whole number.
    Int,
    /// A 64-bit float.
    Number,
    /// Text. Ids and URNs are text too.
    String,
    /// Any value, null included, that is not an output.
    Dynamic,
    /// An asset.
    Asset,
    /// An archive.
    Archive,
    /// An asset or an archive, which is what a schema's `Asset` takes.
    AssetOrArchive,
    /// A list. Items of different types are converted to one type, which is `Dynamic` at worst.
    List(Arc<Type>),
    /// A map from strings.
    Map(Arc<Type>),
    /// An object whose type the program made up: a literal with fixed keys, or `object({..})`.
    Record(Arc<BTreeMap<String, Type>>),
    /// A value of a schema's object type.
    Object(ObjectRef),
    /// A literal written where a schema's object type is wanted. Its fields may be outputs.
    /// It occurs only inside inputs, and nothing reads from it.
    Args(ObjectRef),
    /// A schema's enum.
    Enum(EnumRef),
    /// A schema's union: two or more types, of which none is a union.
    Union(Arc<[Type]>),
    /// A resource, with its schema if that is known. Its properties are outputs.
    Resource(Option<ResourceRef>),
    /// An instance of a component. Its properties are outputs.
    Component(Arc<ComponentProgram>),
    /// A value or null.
    Optional(Arc<Type>),
    /// A value that comes later, and may be secret or unknown.
    Output(Arc<Type>),
}

impl Type {
    /// A list of this type.
    pub fn list(self) -> Type {
        Type::List(Arc::new(self))
    }

    /// A map of this type.
    pub fn map(self) -> Type {
        Type::Map(Arc::new(self))
    }

    /// This type or null.
    pub fn optional(self) -> Type {
        match self {
            Type::Null | Type::Dynamic | Type::Optional(_) => self,
            Type::Output(value) => Type::Output(Arc::new(Type::clone(&value).optional())),
            _ => Type::Optional(Arc::new(self)),
        }
    }

    /// An output of this type, with every output inside it resolved.
    pub fn output(self) -> Type {
        match self {
            Type::Output(_) => self,
            _ => Type::Output(Arc::new(self.resolved())),
        }
    }

    /// Whether the value itself is an output.
    pub fn is_output(&self) -> bool {
        matches!(self, Type::Output(_))
    }

    /// Whether the value is an output, or a list, map or record with an output in it.
    pub fn contains_output(&self) -> bool {
        match self {
            Type::Output(_) => true,
            Type::List(inner) | Type::Map(inner) | Type::Optional(inner) => inner.contains_output(),
            Type::Record(fields) => fields.values().any(Type::contains_output),
            _ => false,
        }
    }

    /// Whether the value, once it has come, is `Optional`.
    pub fn is_optional(&self) -> bool {
        matches!(self.awaited(), Type::Optional(_))
    }

    /// This type without an `Output` around it.
    pub fn awaited(&self) -> &Type {
        match self {
            Type::Output(value) => value,
            _ => self,
        }
    }

    /// This type without an `Output` or an `Optional` around it.
    pub fn inner(&self) -> &Type {
        match self.awaited() {
            Type::Optional(value) => value,
            value => value,
        }
    }

    /// This type with every output in it replaced by its value.
    pub fn resolved(&self) -> Type {
        match self {
            _ if !self.contains_output() => self.clone(),
            Type::List(item) => item.resolved().list(),
            Type::Map(item) => item.resolved().map(),
            Type::Optional(value) => value.resolved().optional(),
            Type::Record(fields) => {
                let fields = fields.iter().map(|(k, ty)| (k.clone(), ty.resolved()));
                Type::Record(Arc::new(fields.collect()))
            }
            _ => self.awaited().clone(),
        }
    }
}

/// Writes a type as PCL does.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Null => f.write_str("null"),
            Type::Bool => f.write_str("bool"),
            Type::Int => f.write_str("int"),
            Type::Number => f.write_str("number"),
            Type::String => f.write_str("string"),
            Type::Dynamic => f.write_str("any"),
            Type::Asset => f.write_str("asset"),
            Type::Archive => f.write_str("archive"),
            Type::AssetOrArchive => f.write_str("union(asset, archive)"),
            Type::List(item) => write!(f, "list({item})"),
            Type::Map(item) => write!(f, "map({item})"),
            Type::Record(fields) => {
                let fields: Vec<_> = fields.iter().map(|(k, ty)| format!("{k} = {ty}")).collect();
                write!(f, "object({{{}}})", fields.join(", "))
            }
            Type::Object(object) | Type::Args(object) => f.write_str(&object.token),
            Type::Enum(enumeration) => f.write_str(&enumeration.token),
            Type::Union(members) => {
                let members: Vec<_> = members.iter().map(Type::to_string).collect();
                write!(f, "union({})", members.join(", "))
            }
            Type::Resource(Some(resource)) => f.write_str(&resource.token),
            Type::Resource(None) => f.write_str("resource"),
            Type::Component(component) => write!(f, "component({})", component.path),
            Type::Optional(value) => write!(f, "optional({value})"),
            Type::Output(value) => write!(f, "output({value})"),
        }
    }
}
