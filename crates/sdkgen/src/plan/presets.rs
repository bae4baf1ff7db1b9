//! Decides which inputs a program must set, and what is sent for those that it does not.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use pulumi_schema::{Constant, Property, Type};

use super::{Crates, Field, Preset, Setter, Ty, Union};

/// `Tags` holds an object's discriminator properties, and the values that unions know it by.
pub(super) type Tags<'a> = BTreeMap<&'a str, BTreeSet<&'a str>>;

/// Returns the tags of this package's objects, by token.
pub(super) fn tags<'a>(unions: &[Union<'a>]) -> HashMap<&'a str, Tags<'a>> {
    let mut tags: HashMap<&str, Tags> = HashMap::default();
    for member in unions.iter().flat_map(|union| &union.members) {
        if let Ty::Named(named) = &member.ty
            && named.package.is_none()
        {
            for (property, value) in &member.tags {
                let values = tags.entry(named.token).or_default().entry(property);
                values.or_default().insert(value);
            }
        }
    }
    tags
}

/// Decides each field's setter. `sends` picks the constants that go without being set.
pub(super) fn of_inputs<'a>(
    crates: &Crates<'a>,
    fields: &mut [Field<'a>],
    sends: impl Fn(&Property) -> bool,
) -> Vec<Preset<'a>> {
    let mut presets = Vec::new();
    for field in fields {
        let property = field.property;
        if property.constant.is_some() && sends(property) {
            field.setter = Setter::None;
            presets.push(preset(crates, field));
        } else if property.default.is_some() || !property.environment.is_empty() {
            presets.push(preset(crates, field));
        } else if property.required && !property.omittable {
            field.setter = Setter::Required;
        }
    }
    presets
}

pub(super) fn of_object<'a>(
    crates: &Crates<'a>,
    fields: &mut [Field<'a>],
    tags: Option<&Tags<'a>>,
) -> Vec<Preset<'a>> {
    let is_tag = |p: &Property| tags.is_some_and(|tags| tags.contains_key(&*p.name));
    let mut presets = of_inputs(crates, fields, |p| p.required || is_tag(p));
    // A tag that only a union's mapping gives is a default, if the mappings leave no choice.
    for (&key, values) in tags.into_iter().flatten() {
        if let (Some(&value), 1) = (values.first(), values.len())
            && presets.iter().all(|preset| preset.key != key)
        {
            let field = fields.iter_mut().find(|field| field.property.name == key);
            field
                .into_iter()
                .for_each(|field| field.setter = Setter::Optional);
            presets.push(Preset {
                key,
                environment: &[],
                scalar: Ty::String,
                value: Some(Constant::String(value.into())),
                secret: false,
            });
        }
    }
    presets
}

pub(super) fn preset<'a>(crates: &Crates<'a>, field: &Field<'a>) -> Preset<'a> {
    let property = field.property;
    let stands_for = match &property.ty {
        Type::Union(union) => union.default_type.as_ref().and_then(Ty::primitive),
        _ => None,
    };
    let scalar = match (crates.scalar(&field.ty).or(stands_for), &property.default) {
        (Some(scalar), _) => scalar,
        (None, Some(Constant::Boolean(_))) => Ty::Bool,
        (None, Some(Constant::Integer(_))) => Ty::Integer,
        (None, Some(Constant::Number(_))) => Ty::Number,
        (None, _) => Ty::String,
    };
    Preset {
        key: &property.name,
        environment: match property.constant {
            Some(_) => &[],
            None => &property.environment,
        },
        scalar,
        value: property
            .constant
            .clone()
            .or_else(|| property.default.clone()),
        secret: property.secret,
    }
}
