//! From a schema's types to those of expressions.

use std::sync::Arc;

use pulumi_schema::{self as schema, ExternalKind, Package, Property, Returns};

use super::Binder;
use crate::{EnumRef, FunctionRef, ObjectRef, ResourceRef, Type};

impl Binder<'_> {
    pub(super) fn schema_type(&self, package: &Arc<Package>, ty: &schema::Type) -> Type {
        match ty {
            schema::Type::Boolean => Type::Bool,
            schema::Type::Integer => Type::Int,
            schema::Type::Number => Type::Number,
            schema::Type::String => Type::String,
            schema::Type::Any | schema::Type::Json => Type::Dynamic,
            schema::Type::Asset => Type::AssetOrArchive,
            schema::Type::Archive => Type::Archive,
            schema::Type::Array(item) => self.schema_type(package, item).list(),
            schema::Type::Map(item) => self.schema_type(package, item).map(),
            schema::Type::Object(token) | schema::Type::Enum(token) => named_type(package, token),
            schema::Type::Resource(token) => resource_type(package, token),
            schema::Type::Union(union) => self.union(package, &union.members),
            schema::Type::External(external) => match (
                self.packages.get(external.package.package_name()),
                external.kind,
            ) {
                (Some(other), ExternalKind::Type) => named_type(other, &external.token),
                (Some(other), ExternalKind::Resource) => resource_type(other, &external.token),
                (None, ExternalKind::Type) => Type::Dynamic,
                (None, ExternalKind::Resource) => Type::Resource(None),
            },
        }
    }

    fn union(&self, package: &Arc<Package>, written: &[schema::Type]) -> Type {
        let mut members = Vec::new();
        for member in written {
            let flattened = match self.schema_type(package, member) {
                Type::Union(inner) => inner.to_vec(),
                member => vec![member],
            };
            for member in flattened {
                if !members.contains(&member) {
                    members.push(member);
                }
            }
        }
        match &members[..] {
            _ if members.contains(&Type::Dynamic) => Type::Dynamic,
            [only] => only.clone(),
            [Type::AssetOrArchive, Type::Archive] | [Type::Archive, Type::AssetOrArchive] => {
                Type::AssetOrArchive
            }
            _ => Type::Union(members.into()),
        }
    }

    /// The type of a property when it is read.
    pub(super) fn read_type(&self, package: &Arc<Package>, property: &Property) -> Type {
        self.schema_type(package, &property.ty)
            .optional_if(!property.required && !property.computed)
    }

    pub(super) fn result_type(&self, function: &FunctionRef) -> Type {
        match &function.get().returns {
            Returns::Nothing => Type::Null,
            Returns::Object(_) => Type::Object(ObjectRef {
                package: function.package.clone(),
                token: function.token.clone(),
                is_result: true,
            }),
            Returns::Value(ty) => self.schema_type(&function.package, ty),
        }
    }
}

fn named_type(package: &Arc<Package>, token: &str) -> Type {
    let (package, token) = (package.clone(), Arc::<str>::from(token));
    if package.objects.contains_key(&*token) {
        Type::Object(ObjectRef {
            package,
            token,
            is_result: false,
        })
    } else if package.enums.contains_key(&*token) {
        Type::Enum(EnumRef { package, token })
    } else {
        Type::Dynamic
    }
}

fn resource_type(package: &Arc<Package>, token: &str) -> Type {
    Type::Resource(package.resource(token).map(|_| ResourceRef {
        package: package.clone(),
        token: token.into(),
    }))
}

impl EnumRef {
    /// The type of its values.
    pub fn base(&self) -> Type {
        match self.get().element {
            schema::Type::Boolean => Type::Bool,
            schema::Type::Integer => Type::Int,
            schema::Type::Number => Type::Number,
            _ => Type::String,
        }
    }
}
