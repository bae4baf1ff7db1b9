//! Follows the references in a schema's types, across packages too.

use pulumi_schema::{EnumType, ExternalKind, Package, Property, Type, Union};
use pulumi_value::Value;

use crate::catalog::Catalog;

/// `Scope` is the package in which tokens are looked up.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub catalog: &'a Catalog,
    pub package: &'a Package,
}

impl<'a> Scope<'a> {
    pub fn typed(self, ty: &'a Type) -> Typed<'a> {
        Typed { scope: self, ty }
    }

    pub fn fields(self, properties: &'a [Property]) -> Fields<'a> {
        Fields {
            scope: self,
            properties,
        }
    }

    fn named(self, token: &str) -> Option<Shape<'a>> {
        let object = self.package.objects.get(token);
        let object = object.map(|object| Shape::Object(self.fields(&object.properties)));
        object.or_else(|| self.package.enums.get(token).map(Shape::Enum))
    }
}

/// `Fields` holds the properties of an object, or a resource's or function's inputs or outputs.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    pub scope: Scope<'a>,
    pub properties: &'a [Property],
}

impl<'a> Fields<'a> {
    pub fn get(self, name: &str) -> Option<&'a Property> {
        let all = self.properties;
        // All but a function's positional arguments are sorted.
        match all.binary_search_by(|property| property.name.as_str().cmp(name)) {
            Ok(index) => Some(&all[index]),
            Err(_) => all.iter().find(|property| property.name == name),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Typed<'a> {
    pub scope: Scope<'a>,
    pub ty: &'a Type,
}

#[derive(Clone, Copy)]
pub enum Shape<'a> {
    Boolean,
    Integer,
    Number,
    String,
    /// Also a type of a package whose schema the sandbox does not have.
    Any,
    Asset,
    Archive,
    List(Typed<'a>),
    Map(Typed<'a>),
    Object(Fields<'a>),
    Enum(&'a EnumType),
    Resource(&'a str),
    Union(&'a Union),
}

impl<'a> Typed<'a> {
    pub fn shape(self) -> Shape<'a> {
        let scope = self.scope;
        match self.ty {
            Type::Boolean => Shape::Boolean,
            Type::Integer => Shape::Integer,
            Type::Number => Shape::Number,
            Type::String => Shape::String,
            Type::Any | Type::Json => Shape::Any,
            Type::Asset => Shape::Asset,
            Type::Archive => Shape::Archive,
            Type::Array(item) => Shape::List(scope.typed(item)),
            Type::Map(item) => Shape::Map(scope.typed(item)),
            Type::Object(token) | Type::Enum(token) => scope.named(token).unwrap_or(Shape::Any),
            Type::Resource(token) => Shape::Resource(token),
            Type::Union(union) => Shape::Union(union),
            Type::External(other) if other.kind == ExternalKind::Resource => {
                Shape::Resource(&other.token)
            }
            Type::External(other) => (scope.catalog.scopes())
                .find_map(|scope| scope.named(&other.token))
                .unwrap_or(Shape::Any),
        }
    }

    /// Returns whether an unwrapped value is of the right kind, whatever lies inside it.
    pub fn accepts(self, value: &Value) -> bool {
        match (self.shape(), value) {
            (Shape::Enum(choices), _) => self.scope.typed(&choices.element).accepts(value),
            (Shape::Union(union), _) => self.members_for(union, value).next().is_some(),
            (Shape::Integer, Value::Number(number)) => number.fract() == 0.0,
            (Shape::Any, _)
            | (_, Value::Unknown)
            | (Shape::Boolean, Value::Bool(_))
            | (Shape::Number, Value::Number(_))
            | (Shape::String, Value::String(_))
            | (Shape::Asset | Shape::Archive, Value::Archive(_))
            | (Shape::Asset, Value::Asset(_))
            | (Shape::List(_), Value::List(_))
            | (Shape::Map(_) | Shape::Object(_), Value::Object(_))
            | (Shape::Resource(_), Value::Resource(_)) => true,
            _ => false,
        }
    }

    /// Returns the members of a union that an unwrapped value could be: the one that its tag names,
    /// or else those of its kind.
    pub fn members_for(self, union: &'a Union, value: &Value) -> impl Iterator<Item = Typed<'a>> {
        let tagged = union.discriminator.as_ref().and_then(|discriminator| {
            let tag = value.as_object()?.get(&discriminator.property)?;
            discriminator.mapping.get(tag.unwrapped().as_str()?)
        });
        let members = tagged.map_or(union.members.as_slice(), std::slice::from_ref);
        let members = members.iter().map(move |ty| self.scope.typed(ty));
        members.filter(move |member| member.accepts(value))
    }

    /// Returns the kind of value that it takes, in words.
    pub fn describe(self) -> String {
        match self.shape() {
            Shape::Boolean => "a boolean".into(),
            Shape::Integer => "an integer".into(),
            Shape::Number => "a number".into(),
            Shape::String => "a string".into(),
            Shape::Any => "any value".into(),
            Shape::Asset => "an asset".into(),
            Shape::Archive => "an archive".into(),
            Shape::List(_) => "a list".into(),
            Shape::Map(_) => "a map".into(),
            Shape::Object(_) => "an object".into(),
            Shape::Enum(choices) => self.scope.typed(&choices.element).describe(),
            Shape::Resource(token) => format!("a `{token}` resource"),
            Shape::Union(union) => {
                let members = union.members.iter();
                let mut kinds: Vec<_> = members.map(|ty| self.scope.typed(ty).describe()).collect();
                kinds.sort();
                kinds.dedup();
                kinds.join(" or ")
            }
        }
    }
}

/// Returns whether a property counts as set. An explicit null does not.
pub fn is_set(value: &&Value) -> bool {
    *value.unwrapped() != Value::Null
}

/// Returns whether this very value is a secret, as opposed to something inside it.
pub fn is_secret(value: &Value) -> bool {
    match value {
        Value::Secret(_) => true,
        Value::Output(output) => is_secret(&output.value),
        _ => false,
    }
}
