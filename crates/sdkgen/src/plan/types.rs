//! Decides the Rust type of each schema type.

use std::collections::BTreeSet;

use foldhash::HashMap;
use pulumi_schema::{Diagnostic, EnumType, External, ExternalKind, ObjectType, Type};

use super::unions::{Key, Union};
use super::{Crate, Crates};
use crate::names::{Item, Module, Scope};

/// A `Ty` is a Rust type. The order of the variants is the order in which a union tries its
/// members.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Ty<'a> {
    Named(Named<'a>),
    Bool,
    Integer,
    Number,
    String,
    Asset,
    Archive,
    AssetOrArchive,
    AnyResource,
    List(Box<Ty<'a>>),
    Map(Box<Ty<'a>>),
    Union(usize),
    Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Named<'a> {
    pub kind: Kind,
    /// The package, if it is not the one being generated.
    pub package: Option<&'a str>,
    pub token: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    Object,
    Enum,
    Resource,
}

impl Ty<'_> {
    pub(crate) fn primitive(ty: &Type) -> Option<Ty<'static>> {
        match ty {
            Type::Boolean => Some(Ty::Bool),
            Type::Integer => Some(Ty::Integer),
            Type::Number => Some(Ty::Number),
            Type::String => Some(Ty::String),
            _ => None,
        }
    }

    /// Returns the type under any lists and maps.
    pub(crate) fn element(&self) -> &Self {
        match self {
            Ty::List(inner) | Ty::Map(inner) => inner.element(),
            ty => ty,
        }
    }
}

impl<'a> Crates<'a> {
    fn of(&self, package: Option<&str>) -> &Crate<'a> {
        package.map_or(&self.own, |name| &self.others[name])
    }

    fn find(&self, named: Named) -> Option<&Item> {
        let names = &self.of(named.package).names;
        match named.kind {
            Kind::Resource => names.resource(named.token),
            Kind::Object | Kind::Enum => names.named_type(named.token),
        }
    }

    pub(crate) fn item(&self, named: Named) -> &Item {
        self.find(named)
            .expect("only a type that has an item is lowered to a name")
    }

    pub(crate) fn object(&self, named: Named) -> &'a ObjectType {
        &self.of(named.package).package.objects[named.token]
    }

    pub(crate) fn enumeration(&self, named: Named) -> &'a EnumType {
        &self.of(named.package).package.enums[named.token]
    }

    /// Returns the primitive type that a primitive or an enum travels as.
    pub(crate) fn scalar(&self, ty: &Ty<'a>) -> Option<Ty<'a>> {
        match ty {
            Ty::Bool | Ty::Integer | Ty::Number | Ty::String => Some(ty.clone()),
            Ty::Named(named) if named.kind == Kind::Enum => {
                Ty::primitive(&self.enumeration(*named).element)
            }
            _ => None,
        }
    }
}

/// A `UnionName` lazily makes the name that a union would have here. Most places have no union.
pub(super) type UnionName<'n> = &'n dyn Fn() -> String;

/// `UnionNames` holds the names of unions in one module.
#[derive(Default)]
pub(super) struct UnionNames {
    pub(super) scope: Scope,
    /// Each name that was asked for, and for which union.
    pub(super) given: BTreeSet<(String, usize)>,
}

pub(super) struct Lowering<'a> {
    pub(super) crates: &'a Crates<'a>,
    /// The module and the token of the item being planned.
    pub(super) module: &'a Module,
    pub(super) token: &'a str,
    pub(super) unions: Vec<Union<'a>>,
    pub(super) known: HashMap<Key<'a>, usize>,
    pub(super) scopes: HashMap<&'a Module, UnionNames>,
    pub(super) union_names: Vec<(String, usize)>,
    /// Each is reported once, at the first item that meets it.
    missing: BTreeSet<String>,
    warnings: Vec<Diagnostic>,
}

impl<'a> Lowering<'a> {
    pub(super) fn new(crates: &'a Crates<'a>, root: &'a Module) -> Self {
        Lowering {
            crates,
            module: root,
            token: "",
            unions: Vec::new(),
            known: HashMap::default(),
            scopes: HashMap::default(),
            union_names: Vec::new(),
            missing: BTreeSet::new(),
            warnings: Vec::new(),
        }
    }

    pub(super) fn enter(&mut self, module: &'a Module, token: &'a str) {
        (self.module, self.token) = (module, token);
    }

    pub(super) fn take_union_names(&mut self) -> Vec<(String, usize)> {
        std::mem::take(&mut self.union_names)
    }

    pub(super) fn finish(self) -> (Vec<Union<'a>>, Vec<Diagnostic>) {
        (self.unions, self.warnings)
    }

    pub(super) fn lower(&mut self, ty: &'a Type, name: UnionName) -> Ty<'a> {
        match ty {
            Type::Boolean => Ty::Bool,
            Type::Integer => Ty::Integer,
            Type::Number => Ty::Number,
            Type::String => Ty::String,
            Type::Any | Type::Json => Ty::Value,
            Type::Asset => Ty::AssetOrArchive,
            Type::Archive => Ty::Archive,
            Type::Array(element) => Ty::List(Box::new(self.lower(element, name))),
            Type::Map(element) => Ty::Map(Box::new(self.lower(element, name))),
            Type::Object(token) => self.named(Kind::Object, None, token),
            Type::Enum(token) => self.named(Kind::Enum, None, token),
            Type::Resource(token) => self.named(Kind::Resource, None, token),
            Type::Union(union) => self.union(union, name),
            Type::External(external) => self.external(external),
        }
    }

    fn named(&self, kind: Kind, package: Option<&'a str>, token: &'a str) -> Ty<'a> {
        let original = self.crates.of(package).shared.get(token);
        let original = original.filter(|_| kind == Kind::Object);
        let named = Named {
            kind,
            package,
            token: original.copied().unwrap_or(token),
        };
        match (self.crates.find(named), kind) {
            (Some(_), _) => Ty::Named(named),
            (None, Kind::Resource) => Ty::AnyResource,
            (None, _) => Ty::Value,
        }
    }

    fn external(&mut self, external: &'a External) -> Ty<'a> {
        let (name, token) = (external.package.package_name(), &*external.token);
        // A build has one SDK for a package, so another version of this one is this one.
        let package = Some(name).filter(|name| *name != self.crates.own.package.name);
        let untyped = match external.kind {
            ExternalKind::Resource => Ty::AnyResource,
            ExternalKind::Type => Ty::Value,
        };
        if package.is_some() && !self.crates.others.contains_key(name) {
            self.warn(format!(
                "the package `{name}` was not loaded, so its types are untyped"
            ));
            return untyped;
        }
        let kind = match external.kind {
            ExternalKind::Resource => Kind::Resource,
            _ if self.crates.of(package).package.enums.contains_key(token) => Kind::Enum,
            _ => Kind::Object,
        };
        let ty = self.named(kind, package, token);
        if ty == untyped {
            self.warn(format!(
                "the SDK of `{name}` has no `{token}`, so it is untyped"
            ));
        }
        ty
    }

    fn warn(&mut self, message: String) {
        if self.missing.insert(message.clone()) {
            self.warnings.push(Diagnostic {
                place: self.token.into(),
                message,
            });
        }
    }
}
