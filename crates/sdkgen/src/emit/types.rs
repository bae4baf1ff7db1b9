//! Writes objects, enums and unions.

use std::collections::BTreeSet;

use pulumi_schema::{EnumType, ObjectType};

use super::file::{File, constant, literal, put, strings};
use super::properties::{Builder, Detail};
use super::tree::{Exports, Namespace};
use crate::plan::{Field, Kind, Member, Preset, Ty, Union};
use crate::{docs, names};

impl<'a> File<'_, 'a> {
    pub(super) fn object(
        &mut self,
        name: &str,
        object: &'a ObjectType,
        (fields, presets): (&'a [Field<'a>], Option<&[Preset]>),
        out: &mut Exports,
    ) {
        let description = self.markdown(&object.description);
        put!(self, "\nrt::object! {{");
        self.docs(1, &[description]);
        let inputs = presets.map(|presets| self.inputs(fields, presets));
        put!(self, "    {name}{}\n}}", inputs.unwrap_or_default());
        self.getters((name, "Read"), fields, Detail::Full);
        out.add(Namespace::Types, name);

        let Some(presets) = presets else { return };
        let builder = format!("{name}Builder");
        let (missing, complete) = (self.missing(fields), self.complete(fields));
        let presets = self.presets(1, presets);
        put!(self, "\nrt::object_builder! {{");
        put!(
            self,
            "    /// The fields of a new [`{name}`](struct@{name})."
        );
        put!(self, "    {builder} for {name},");
        put!(
            self,
            "    missing: {missing},\n    complete: {complete},\n    presets: {presets}\n}}"
        );
        self.setters(Builder::alias(&builder), fields);
        out.add(Namespace::TypeBuilders, &builder);
    }

    /// The names of an input object's fields, for `cast`, with the types of those that hold objects.
    fn inputs(&mut self, fields: &[Field], presets: &[Preset]) -> String {
        let tags = presets.iter().map(|preset| preset.key);
        let tags = tags.filter(|key| fields.iter().all(|field| field.property.name != *key));
        let (mut flat, mut nested) = (Vec::from_iter(tags.map(|key| format!("{key:?}"))), vec![]);
        for Field { property, ty, .. } in fields {
            match holds_object(ty) {
                true => nested.push(format!("{:?}: {}", property.name, self.ty(ty))),
                false => flat.push(format!("{:?}", property.name)),
            }
        }
        let (flat, nested) = (flat.join(", "), nested.join(", "));
        format!(",\n    inputs: [{flat}],\n    nested: [{nested}]")
    }

    pub(super) fn enumeration(&mut self, name: &str, enumeration: &'a EnumType, out: &mut Exports) {
        // The macro reads these as words, so a schema's `String` does not hide them.
        let base = match Ty::primitive(&enumeration.element) {
            Some(Ty::Bool) => "bool",
            Some(Ty::Integer) => "i64",
            Some(Ty::Number) => "f64",
            _ => "String",
        };
        let description = self.markdown(&enumeration.description);
        put!(self, "\nrt::enumeration! {{");
        self.docs(1, &[description]);
        put!(self, "    {name}: {base} {{");
        for (value, variant) in enumeration.values.iter().zip(names::variants(enumeration)) {
            let (description, literal) = (self.markdown(&value.description), literal(&value.value));
            self.docs(2, &[description, &docs::code(&literal)]);
            self.deprecation(2, &value.deprecation);
            put!(self, "        {variant} = {literal},");
        }
        put!(self, "    }}\n}}");
        out.add(Namespace::Types, name);
    }

    pub(super) fn union(&mut self, union: &Union<'a>, out: &mut Exports) {
        let name = &union.name;
        put!(self, "\nrt::union! {{");
        put!(
            self,
            "    /// One of several types. A setter takes any of them as it is."
        );
        put!(self, "    {name} {{");
        for member in &union.members {
            let (ty, shape) = (self.ty(&member.ty), self.member_shape(member));
            for (property, value) in &member.tags {
                let (property, value) = (docs::code(property), docs::code(&format!("{value:?}")));
                put!(self, "        /// When {property} is {value}.");
            }
            put!(self, "        {}({ty}) = {shape},", member.variant);
        }
        let accepted: Vec<_> = self.accepted(union).iter().map(|ty| self.ty(ty)).collect();
        put!(self, "    }}\n    accepts: [{}]\n}}", accepted.join(", "));
        for (collection, item) in [("ListOf", &union.list_item), ("MapOf", &union.map_item)] {
            if let Some(item) = item {
                let item = self.ty(item);
                put!(
                    self,
                    "\nimpl rt::{collection} for {name} {{ type Item = {item}; }}"
                );
            }
        }
        out.add(Namespace::Unions, name);
    }

    /// Returns the members, and whatever a setter of one of them would take in its place.
    fn accepted(&self, union: &Union<'a>) -> BTreeSet<Ty<'a>> {
        let mut accepted = BTreeSet::new();
        for member in &union.members {
            accepted.insert(member.ty.clone());
            accepted.extend(self.shared.plan.crates.scalar(&member.ty));
        }
        if accepted.contains(&Ty::Number) {
            accepted.insert(Ty::Integer);
        }
        if accepted.contains(&Ty::Asset) {
            accepted.insert(Ty::AssetOrArchive);
        }
        accepted
    }

    fn member_shape(&self, member: &Member<'a>) -> String {
        let tagged = |(property, value)| format!("rt::Shape::Tagged({property:?}, {value:?})");
        let tags: Vec<String> = member.tags.iter().copied().map(tagged).collect();
        match &tags[..] {
            [] => self.shape(&member.ty),
            [only] => only.clone(),
            several => format!("rt::Shape::Either(&[{}])", several.join(", ")),
        }
    }

    fn shape(&self, ty: &Ty<'a>) -> String {
        let plan = self.shared.plan;
        let shape = match ty {
            Ty::Bool => "Bool",
            Ty::Integer => "Integer",
            Ty::Number => "Number",
            Ty::String => "Text",
            Ty::Asset => "Asset",
            Ty::Archive => "Archive",
            Ty::AssetOrArchive => "Either(&[rt::Shape::Asset, rt::Shape::Archive])",
            Ty::Value | Ty::AnyResource => "Any",
            Ty::List(item) => &format!("List(&{})", self.shape(item)),
            Ty::Map(item) => &format!("Map(&{})", self.shape(item)),
            Ty::Union(index) => {
                let members = plan.unions[*index].members.iter();
                let shapes: Vec<String> = members.map(|member| self.member_shape(member)).collect();
                &format!("Either(&[{}])", shapes.join(", "))
            }
            Ty::Named(named) => match named.kind {
                Kind::Resource => &format!("Resource({:?})", named.token),
                Kind::Enum => {
                    let values = plan.crates.enumeration(*named).values.iter();
                    let values: Vec<String> = values.map(|v| constant(Some(&v.value))).collect();
                    &format!("OneOf(&[{}])", values.join(", "))
                }
                Kind::Object => {
                    let properties = plan.crates.object(*named).properties.iter();
                    let required = properties.clone().filter(|p| p.required && !p.omittable);
                    let required = strings(required.map(|p| &p.name));
                    let known = strings(properties.map(|p| &p.name));
                    &format!("Object {{ required: {required}, known: {known} }}")
                }
            },
        };
        format!("rt::Shape::{shape}")
    }
}

fn holds_object(ty: &Ty) -> bool {
    match ty {
        Ty::List(item) | Ty::Map(item) => holds_object(item),
        Ty::Named(named) => named.kind == Kind::Object,
        _ => false,
    }
}
