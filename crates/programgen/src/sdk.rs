//! What generated SDKs call things.

use std::collections::HashMap;
use std::sync::Arc;

use pulumi_pcl::{EnumRef, FunctionRef, ObjectRef, ResourceRef};
use pulumi_schema::{Package, Property};
use pulumi_sdkgen::names::{self, Item, Names, Owner};

use crate::code::Ty;
use crate::writer::Writer;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Resource,
    Function,
    Type,
}

type Items = HashMap<(Kind, String), Item>;

#[derive(Default)]
pub(crate) struct Sdks {
    /// Naming a large package takes far longer than converting a program, so it is done once.
    items: Vec<(Arc<Package>, Items)>,
}

fn items(package: &Package) -> Items {
    let names = Names::new(package);
    let provider = package.provider.iter().map(|provider| &provider.token);
    let resources = package.resources.keys().chain(provider);
    let types = package.objects.keys().chain(package.enums.keys());
    let functions = package.functions.keys();
    (resources.map(|token| (Kind::Resource, token, names.resource(token))))
        .chain(functions.map(|token| (Kind::Function, token, names.function(token))))
        .chain(types.map(|token| (Kind::Type, token, names.named_type(token))))
        .filter_map(|(kind, token, item)| Some(((kind, token.clone()), item?.clone())))
        .collect()
}

/// A property, and the identifier of its getter and setter.
pub(crate) fn member<'a>(
    properties: &'a [Property],
    name: &str,
    owner: Owner,
) -> Option<(&'a Property, String)> {
    let index = properties.iter().position(|p| p.name == name)?;
    let mut all = names::members(properties.iter().map(|p| &*p.name), owner);
    Some((&properties[index], all.swap_remove(index)))
}

impl Writer<'_, '_> {
    fn item(&mut self, package: &Arc<Package>, kind: Kind, token: &str) -> Option<Item> {
        let all = &mut self.shared.sdks.items;
        let index = all
            .iter()
            .position(|(known, _)| Arc::ptr_eq(known, package));
        let index = index.unwrap_or_else(|| {
            all.push((package.clone(), items(package)));
            all.len() - 1
        });
        all[index].1.get(&(kind, token.into())).cloned()
    }

    fn path(&mut self, package: &Package, path: &str) -> String {
        let shared = &mut *self.shared;
        let alias = (shared.aliases.entry(package.name.clone()))
            .or_insert_with(|| shared.modules.claim(&package.name));
        let library = names::library_name(&package.name);
        (self.imports).insert(alias.clone(), (library, Some(package.name.clone())));
        format!("{alias}::{path}")
    }

    /// The path of an item that only its own feature compiles.
    fn gated(&mut self, package: &Package, item: &Item) -> String {
        let features = self.shared.generated.packages.entry(package.name.clone());
        let feature = item.own_feature().or_else(|| item.feature());
        features.or_default().extend(feature);
        self.path(package, &item.path())
    }

    pub(crate) fn resource_path(&mut self, resource: &ResourceRef) -> String {
        self.note_deprecation(&resource.token, &resource.get().deprecation);
        match self.item(&resource.package, Kind::Resource, &resource.token) {
            Some(item) => self.gated(&resource.package, &item),
            None => "Resource".into(),
        }
    }

    /// The path of a function or the name of a method, unless the SDK lacks it.
    pub(crate) fn function_path(&mut self, function: &FunctionRef) -> Option<String> {
        let item = self.item(&function.package, Kind::Function, &function.token)?;
        self.note_deprecation(&function.token, &function.get().deprecation);
        Some(match function.get().method_of {
            Some(_) => item.name().into(),
            None => self.gated(&function.package, &item),
        })
    }

    /// The path of a type. It is compiled along with whatever uses it, so it needs no feature.
    fn type_path(&mut self, package: &Arc<Package>, token: &str) -> String {
        match self.item(package, Kind::Type, token) {
            Some(item) => self.path(package, &item.path()),
            None => "Value".into(),
        }
    }

    /// The name of a type without its module, unless the SDK lacks it.
    pub(crate) fn own_name(&mut self, package: &Arc<Package>, token: &str) -> Option<String> {
        Some(self.item(package, Kind::Type, token)?.name().into())
    }

    pub(crate) fn object_path(&mut self, object: &ObjectRef) -> String {
        if !object.is_result {
            return self.type_path(&object.package, &object.token);
        }
        match self.item(&object.package, Kind::Function, &object.token) {
            Some(item) => {
                let name = format!("{}Result", item.stem());
                self.path(&object.package, &item.module().path(&["results", &name]))
            }
            None => "Value".into(),
        }
    }

    pub(crate) fn variant_path(&mut self, enumeration: &EnumRef, index: usize) -> String {
        let variant = names::variants(enumeration.get()).swap_remove(index);
        self.note_deprecation(&variant, &enumeration.get().values[index].deprecation);
        let path = self.type_path(&enumeration.package, &enumeration.token);
        format!("{path}::{variant}")
    }

    /// A type as Rust spells it. A union has no name but the SDK's, so it is left to inference.
    pub(crate) fn type_name(&mut self, ty: &Ty) -> String {
        match ty {
            Ty::Bool => "bool".into(),
            Ty::Int => "i64".into(),
            Ty::Size => "usize".into(),
            Ty::Num => "f64".into(),
            Ty::Str => "String".into(),
            Ty::Lit => "&'static str".into(),
            Ty::Struct(shape) => self.struct_path(shape),
            Ty::Value => "Value".into(),
            Ty::Asset => "Asset".into(),
            Ty::Archive => "Archive".into(),
            Ty::Either => "pulumi::AssetOrArchive".into(),
            Ty::List(item) => format!("Vec<{}>", self.type_name(item)),
            Ty::Map(item) => format!("Map<{}>", self.type_name(item)),
            Ty::Option(value) => format!("Option<{}>", self.type_name(value)),
            Ty::Output(value) => format!("Output<{}>", self.type_name(value)),
            Ty::Object(object) => self.object_path(object),
            Ty::Enum(enumeration) => self.type_path(&enumeration.package, &enumeration.token),
            Ty::Resource(Some(resource)) => self.resource_path(resource),
            Ty::Resource(None) => "Resource".into(),
            Ty::Runtime(name) => format!("pulumi::{name}"),
            Ty::Unit => "()".into(),
            Ty::Builder(_) | Ty::Union(_) | Ty::Component(_) | Ty::Tuple(_) => "_".into(),
        }
    }
}
