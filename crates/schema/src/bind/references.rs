//! Binds type expressions: primitives, lists, maps, unions and `$ref`s.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;

use super::metadata::{check_package_name, parse_version};
use super::{Binder, non_empty};
use crate::error::Place;
use crate::spec::{DiscriminatorSpec, PropertySpec};
use crate::{Dependency, Discriminator, External, ExternalKind, MAX_TYPE_DEPTH, Type, Union};

pub(super) fn primitive(name: &str) -> Option<Type> {
    match name {
        "boolean" => Some(Type::Boolean),
        "integer" => Some(Type::Integer),
        "number" => Some(Type::Number),
        "string" => Some(Type::String),
        _ => None,
    }
}

enum Unresolved {
    Malformed(String),
    Missing(String),
}

impl Binder {
    /// Binds a type that lies `depth` lists, maps and unions deep. A faulty one becomes `Any`.
    pub(super) fn ty(&mut self, place: &Place, spec: &PropertySpec, depth: usize) -> Type {
        if depth > MAX_TYPE_DEPTH {
            let message = format!("lists, maps and unions nest more than {MAX_TYPE_DEPTH} deep");
            self.error(place, message);
            return Type::Any;
        }
        let kind = spec.kind.as_deref().unwrap_or_default();
        if let Some(reference) = spec.reference.as_deref().filter(|r| !r.is_empty()) {
            return self.reference(&place.at("$ref"), reference, primitive(kind));
        }
        if let Some(members) = &spec.one_of {
            let union = Union {
                members: (members.iter().enumerate())
                    .map(|(i, member)| self.ty(&place.at(&format!("oneOf/{i}")), member, depth + 1))
                    .collect(),
                default_type: primitive(kind),
                discriminator: None,
            };
            return self.union(place, union, spec.discriminator.as_deref());
        }
        let message = match (kind, &spec.items, &spec.additional_properties) {
            ("array", Some(items), _) => {
                return Type::Array(Box::new(self.ty(&place.at("items"), items, depth + 1)));
            }
            ("object", _, Some(values)) => {
                let place = place.at("additionalProperties");
                return Type::Map(Box::new(self.ty(&place, values, depth + 1)));
            }
            ("object", _, None) => return Type::Map(Box::new(Type::String)),
            ("array", None, _) => "an array needs `items`".into(),
            ("", ..) => "a type needs `type`, `$ref` or `oneOf`".into(),
            _ => match primitive(kind) {
                Some(ty) => return ty,
                None => format!(
                    "`{kind}` is not one of boolean, integer, number, string, array and object"
                ),
            },
        };
        self.error(place, message);
        Type::Any
    }

    fn union(&mut self, place: &Place, mut union: Union, tag: Option<&DiscriminatorSpec>) -> Type {
        if union.members.is_empty() {
            self.error(&place.at("oneOf"), "a union needs members");
            return Type::Any;
        }
        union.discriminator =
            tag.and_then(|spec| self.discriminator(&place.at("discriminator"), spec, &union));
        Type::Union(Box::new(union))
    }

    fn discriminator(
        &mut self,
        place: &Place,
        spec: &DiscriminatorSpec,
        union: &Union,
    ) -> Option<Discriminator> {
        let Some(property) = non_empty(spec.property_name.clone()) else {
            self.error(place, "a discriminator needs `propertyName`");
            return None;
        };
        let mut mapping = BTreeMap::new();
        for (tag, target) in spec.mapping.iter().flatten() {
            // Pulumi does not check these, so published schemas have bare tokens and strays.
            let member = self
                .resolve(target)
                .or_else(|_| self.resolve(&format!("#/types/{target}")));
            match member {
                Ok(member) if union.members.contains(&member) => {
                    mapping.insert(tag.clone(), member);
                }
                _ => self.warn(
                    &place.at("mapping").at(tag),
                    format!("`{target}` is not a member of the union, so this tag is ignored"),
                ),
            }
        }
        for member in &union.members {
            if let Type::Object(token) = member
                && let Some(tag) = self.objects.get(token).and_then(|tags| tags.get(&property))
            {
                mapping.entry(tag.clone()).or_insert_with(|| member.clone());
            }
        }
        Some(Discriminator { property, mapping })
    }

    fn reference(&mut self, place: &Place, reference: &str, underlying: Option<Type>) -> Type {
        match self.resolve(reference) {
            Ok(ty) => ty,
            Err(Unresolved::Malformed(why)) => {
                self.error(place, format!("`{reference}` is not a reference: {why}"));
                Type::Any
            }
            // Published schemas have these, and Pulumi's generators allow them.
            Err(Unresolved::Missing(token)) => {
                let result = match underlying {
                    Some(_) => "its `type` is used",
                    None => "the value is untyped",
                };
                self.warn(place, format!("`{token}` does not exist, so {result}"));
                underlying.unwrap_or(Type::Any)
            }
        }
    }

    fn resolve(&self, reference: &str) -> Result<Type, Unresolved> {
        match reference {
            "pulumi.json#/Any" => return Ok(Type::Any),
            "pulumi.json#/Json" => return Ok(Type::Json),
            "pulumi.json#/Asset" => return Ok(Type::Asset),
            "pulumi.json#/Archive" => return Ok(Type::Archive),
            _ => {}
        }
        let malformed = |why: &str| Unresolved::Malformed(why.into());
        let (document, fragment) = reference
            .split_once('#')
            .ok_or_else(|| malformed("it has no `#`"))?;
        let other = self.document(document).map_err(Unresolved::Malformed)?;
        let fragment = percent_decode_str(fragment.trim_start_matches('/'))
            .decode_utf8()
            .map_err(|_| malformed("its escapes are not UTF-8"))?;
        let (kind, token) = match fragment.split_once('/') {
            Some(("types", token)) => (ExternalKind::Type, token.to_owned()),
            Some(("resources", token)) => (ExternalKind::Resource, token.to_owned()),
            None if fragment == "provider" => {
                let name = other.as_ref().map_or(&*self.name, |d| d.package_name());
                (ExternalKind::Resource, format!("pulumi:providers:{name}"))
            }
            _ => {
                return Err(malformed(
                    "expected `#/types/`, `#/resources/` or `#/provider`",
                ));
            }
        };
        match (other, kind) {
            (Some(package), _) => Ok(Type::External(Box::new(External {
                package,
                kind,
                token,
            }))),
            (_, ExternalKind::Type) if self.objects.contains_key(&token) => Ok(Type::Object(token)),
            (_, ExternalKind::Type) if self.enums.contains_key(&token) => Ok(Type::Enum(token)),
            (_, ExternalKind::Resource) if self.resources.contains(&token) => {
                Ok(Type::Resource(token))
            }
            _ => Err(Unresolved::Missing(token)),
        }
    }

    /// Returns the package that the part of a reference before `#` names, unless it is this one.
    fn document(&self, document: &str) -> Result<Option<Dependency>, String> {
        if document.is_empty() {
            return Ok(None);
        }
        let path = percent_decode_str(document).decode_utf8_lossy();
        // Only the path of a full URL counts.
        let [.., name, version, "schema.json"] = path.split('/').collect::<Vec<_>>()[..] else {
            return Err("another package is written `/NAME/vVERSION/schema.json`".into());
        };
        check_package_name(name)?;
        let version = parse_version(version)?;
        if name == self.name && self.version.as_ref().is_none_or(|own| *own == version) {
            return Ok(None);
        }
        let declared = self.dependencies.iter().find(|d| {
            d.package_name() == name && d.package_version().is_none_or(|v| *v == version)
        });
        Ok(Some(declared.cloned().unwrap_or_else(|| Dependency {
            name: name.into(),
            version: Some(version),
            download_url: None,
            parameterization: None,
        })))
    }
}
