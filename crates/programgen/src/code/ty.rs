//! The Rust types of generated expressions.

use std::rc::Rc;
use std::sync::Arc;

use pulumi_pcl::{ComponentProgram, EnumRef, ObjectRef, ResourceRef, Type};

/// The fields of a struct by their names in PCL, in order of name.
pub(crate) type Shape = Rc<[(String, Ty)]>;

/// The most fields that a struct has, since each use of it writes them all. More stay a map.
pub(crate) const MAX_FIELDS: usize = 64;

/// A Rust type. It is often more exact than PCL's, and may be an output where PCL's is not.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Ty {
    Unit,
    Bool,
    Int,
    /// `usize`.
    Size,
    Num,
    Str,
    /// `&'static str`.
    Lit,
    Value,
    Asset,
    Archive,
    /// `AssetOrArchive`.
    Either,
    List(Box<Ty>),
    Map(Box<Ty>),
    Option(Box<Ty>),
    Output(Box<Ty>),
    Tuple(Vec<Ty>),
    Struct(Shape),
    Object(ObjectRef),
    Builder(ObjectRef),
    Enum(EnumRef),
    Union(Vec<Ty>),
    Resource(Option<ResourceRef>),
    Component(Arc<ComponentProgram>),
    /// A type of the runtime that no output can hold.
    Runtime(&'static str),
}

impl Ty {
    /// The type for one of PCL's, once every output in it has come.
    pub(crate) fn of(ty: &Type) -> Ty {
        match ty {
            Type::Bool => Ty::Bool,
            Type::Int => Ty::Int,
            Type::Number => Ty::Num,
            Type::String => Ty::Str,
            Type::Null | Type::Dynamic | Type::Record(_) | Type::Component(_) => Ty::Value,
            Type::Asset => Ty::Asset,
            Type::Archive => Ty::Archive,
            Type::AssetOrArchive => Ty::Either,
            Type::List(item) => Ty::of(item).list(),
            Type::Map(item) => Ty::of(item).map(),
            Type::Optional(value) => Ty::of(value).option(),
            Type::Output(value) => Ty::of(value),
            Type::Object(object) | Type::Args(object) if object.get().is_overlay => Ty::Value,
            Type::Object(object) | Type::Args(object) => Ty::Object(object.clone()),
            Type::Enum(enumeration) if enumeration.get().is_overlay => Ty::Value,
            Type::Enum(enumeration) => Ty::Enum(enumeration.clone()),
            Type::Resource(resource) => Ty::Resource(resource.clone().filter(has_sdk)),
            Type::Union(members) => Ty::union(members.iter().map(Ty::of).collect()),
        }
    }

    /// The type for one that a program declares: as [`Ty::of`], but with structs for its objects.
    pub(crate) fn declared(ty: &Type) -> Ty {
        match ty {
            Type::List(item) => Ty::declared(item).list(),
            Type::Map(item) => Ty::declared(item).map(),
            Type::Optional(value) => Ty::declared(value).option(),
            Type::Record(fields) if (1..=MAX_FIELDS).contains(&fields.len()) => {
                let field = |(key, ty): (&String, &Type)| (key.clone(), Ty::declared(ty));
                Ty::Struct(fields.iter().map(field).collect())
            }
            _ => Ty::of(ty),
        }
    }

    pub(crate) fn has_struct(&self) -> bool {
        self.any(|ty| matches!(ty, Ty::Struct(_)))
    }

    /// One struct for several that have the same fields.
    pub(crate) fn join_structs(types: &[&Ty]) -> Option<Ty> {
        let shapes = types.iter().map(|ty| match ty {
            Ty::Struct(shape) => Some(shape),
            _ => None,
        });
        let shapes = shapes.collect::<Option<Vec<_>>>()?;
        let keys = |shape: &Shape| Vec::from_iter(shape.iter().map(|(key, _)| key.clone()));
        let first = keys(shapes.first()?);
        let field = |(index, key): (usize, &String)| {
            let column = shapes.iter().map(|shape| &shape[index].1);
            (key.clone(), Ty::join(column, Ty::Value))
        };
        let same = shapes.iter().all(|shape| keys(shape) == first);
        same.then(|| Ty::Struct(first.iter().enumerate().map(field).collect()))
    }

    /// A union, reduced as the SDK generator reduces it.
    fn union(members: Vec<Ty>) -> Ty {
        match &members[..] {
            _ if members.contains(&Ty::Value) => Ty::Value,
            [named @ Ty::Enum(_), base] | [base, named @ Ty::Enum(_)] if named.base() == *base => {
                named.clone()
            }
            [Ty::Archive, Ty::Either] | [Ty::Either, Ty::Archive] => Ty::Either,
            _ => Ty::Union(members),
        }
    }

    pub(crate) fn list(self) -> Ty {
        Ty::List(Box::new(self))
    }

    pub(crate) fn map(self) -> Ty {
        Ty::Map(Box::new(self))
    }

    pub(crate) fn option(self) -> Ty {
        match self {
            Ty::Value | Ty::Option(_) => self,
            _ => Ty::Option(Box::new(self)),
        }
    }

    pub(crate) fn output(&self) -> Ty {
        Ty::Output(Box::new(self.resolved()))
    }

    /// What an output of this holds.
    pub(crate) fn resolved(&self) -> Ty {
        match self {
            Ty::Size => Ty::Int,
            Ty::Lit => Ty::Str,
            Ty::List(item) => item.resolved().list(),
            Ty::Map(item) => item.resolved().map(),
            Ty::Option(value) => Ty::Option(Box::new(value.resolved())),
            Ty::Output(value) => Ty::clone(value),
            Ty::Tuple(items) => Ty::Tuple(items.iter().map(Ty::resolved).collect()),
            Ty::Builder(object) => Ty::Object(object.clone()),
            Ty::Struct(_) => Ty::Value,
            _ => self.clone(),
        }
    }

    /// This without an `Option` around it.
    pub(crate) fn present(&self) -> &Ty {
        match self {
            Ty::Option(value) => value,
            _ => self,
        }
    }

    /// The type that an enum travels as, or else this.
    pub(crate) fn base(&self) -> Ty {
        match self {
            Ty::Enum(enumeration) => Ty::of(&enumeration.base()),
            _ => self.clone(),
        }
    }

    /// Whether `test` holds for this type or for one that it contains.
    pub(crate) fn any(&self, test: fn(&Ty) -> bool) -> bool {
        test(self)
            || match self {
                Ty::List(inner) | Ty::Map(inner) | Ty::Option(inner) | Ty::Output(inner) => {
                    inner.any(test)
                }
                Ty::Tuple(items) => items.iter().any(|item| item.any(test)),
                Ty::Struct(fields) => fields.iter().any(|(_, field)| field.any(test)),
                _ => false,
            }
    }

    /// The type beneath any lists, maps and options.
    fn leaf(&self) -> &Ty {
        match self {
            Ty::List(inner) | Ty::Map(inner) | Ty::Option(inner) => inner.leaf(),
            _ => self,
        }
    }

    pub(crate) fn is_output(&self) -> bool {
        matches!(self, Ty::Output(_))
    }

    /// Whether some of it can be read only in an `apply`.
    pub(crate) fn has_output(&self) -> bool {
        self.any(|ty| matches!(ty, Ty::Output(_) | Ty::Builder(_)))
    }

    /// Whether some of it is neither an input nor what an output can hold.
    pub(crate) fn is_opaque(&self) -> bool {
        self.any(|ty| matches!(ty, Ty::Component(_) | Ty::Runtime(_) | Ty::Struct(_)))
    }

    pub(crate) fn has_name(&self) -> bool {
        !self.is_opaque() && !self.any(|ty| matches!(ty, Ty::Union(_) | Ty::Builder(_)))
    }

    pub(crate) fn is_copy(&self) -> bool {
        let scalar = self.present();
        matches!(scalar, Ty::Bool | Ty::Int | Ty::Size | Ty::Num | Ty::Lit)
    }

    pub(crate) fn is_scalar(&self) -> bool {
        matches!(self.resolved(), Ty::Bool | Ty::Int | Ty::Num | Ty::Str) && !self.is_output()
    }

    /// Whether `builtins::convert` can give it.
    pub(crate) fn is_readable(&self) -> bool {
        let leaf = self.leaf();
        matches!(leaf, Ty::Bool | Ty::Int | Ty::Num | Ty::Str | Ty::Value)
    }

    /// Whether `builtins::to_value` takes it.
    pub(crate) fn is_data(&self) -> bool {
        let leaf = self.leaf();
        leaf.is_scalar() || matches!(leaf, Ty::Value | Ty::Asset | Ty::Archive | Ty::Either)
    }

    /// Whether an input of this type takes a `given`. It mirrors the runtime's `Accepts`.
    pub(crate) fn accepts(&self, given: &Ty) -> bool {
        !given.is_opaque() && self.takes(&given.resolved())
    }

    fn takes(&self, given: &Ty) -> bool {
        match (self, given) {
            (Ty::Value, _) | (Ty::Num, Ty::Int) | (Ty::Either, Ty::Asset | Ty::Archive) => true,
            (Ty::Option(wanted), _) => wanted.takes(given.present()),
            (Ty::List(wanted), Ty::List(item)) | (Ty::Map(wanted), Ty::Map(item)) => {
                wanted.takes(item)
            }
            (Ty::Resource(None), Ty::Resource(_)) => true,
            (Ty::Union(wanted), Ty::Union(members)) => {
                wanted.len() == members.len() && members.iter().all(|m| wanted.contains(m))
            }
            (Ty::Union(members), _) => members.iter().any(|member| match (member, given) {
                (Ty::Num, Ty::Int) | (Ty::Either, Ty::Asset | Ty::Archive) => true,
                _ => *member != Ty::Either && (member == given || member.base() == *given),
            }),
            _ => self == given || self.base() == *given || *self == given.base(),
        }
    }

    /// A type that values of all of `types` can be converted to, which at worst is `otherwise`.
    pub(crate) fn join<'a>(types: impl Iterator<Item = &'a Ty> + Clone, otherwise: Ty) -> Ty {
        let Some(first) = types.clone().next() else {
            return otherwise;
        };
        if types.clone().all(|ty| ty == first) {
            return first.clone();
        }
        if let Some(joined) = Ty::join_structs(&Vec::from_iter(types.clone())) {
            return joined;
        }
        let resolved = first.resolved();
        let joined = match types.clone().all(|ty| ty.resolved() == resolved) {
            true => resolved,
            false if otherwise.has_name() => otherwise,
            false => Ty::Value,
        };
        let only_in_outputs = !joined.is_data() && !matches!(joined.leaf(), Ty::Resource(_));
        let later =
            |ty: &Ty| ty.has_output() || joined == Ty::Value && !ty.is_data() && !ty.has_struct();
        match types.clone().any(later) || only_in_outputs && types.clone().any(Ty::is_data) {
            true => joined.output(),
            false => joined,
        }
    }
}

/// Whether an SDK has this resource. None has the engine's own, or a hand-written overlay.
pub(crate) fn has_sdk(resource: &ResourceRef) -> bool {
    resource.package.name != "pulumi" && !resource.get().is_overlay
}
