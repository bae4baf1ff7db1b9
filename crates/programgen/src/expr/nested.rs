//! Inputs as they are written inside `new!`, where an object takes its type from its place.

use pulumi_pcl::ObjectRef;
use pulumi_schema::Type;

use crate::code::{Form, Literal, Val, text};
use crate::writer::Writer;

/// The names that a union's variant for something other than an object has, or ends with.
const OTHER_VARIANTS: [&str; 10] = [
    "Archive", "Asset", "Boolean", "Integer", "List", "Map", "Number", "Resource", "String",
    "Unlisted",
];

/// The code of a field's value.
pub(super) struct Nested {
    pub code: String,
    /// Whether it leaves out the name of some type, which a setter could not.
    pub omits_type: bool,
}

impl Writer<'_, '_> {
    /// Writes an argument for a property that has any of these types.
    pub(super) fn nested(&mut self, val: &Val, types: &[&Type]) -> Nested {
        let mut members = Vec::new();
        types.iter().for_each(|ty| flatten(ty, &mut members));
        // The SDK has no union if one member is untyped, as that of another package may be.
        let is_untyped = |ty: &&Type| matches!(ty, Type::Any | Type::Json | Type::External(_));
        let is_known = members.len() == 1 || !members.iter().any(is_untyped);
        let written = match &val.form {
            Form::Literal(literal) if is_known => self.literal(literal, &members),
            _ => None,
        };
        written.unwrap_or_else(|| Nested {
            code: val.code.clone(),
            omits_type: false,
        })
    }

    fn literal(&mut self, literal: &Literal, members: &[&Type]) -> Option<Nested> {
        let is_map = matches!(literal, Literal::Map(_));
        let items = members.iter().filter_map(|member| match member {
            Type::Array(item) if !is_map => Some(&**item),
            Type::Map(item) if is_map => Some(&**item),
            _ => None,
        });
        let items: Vec<_> = items.collect();
        let entries = match literal {
            Literal::Object(object, braces) => {
                return Some(Nested {
                    code: self.member_prefix(object, members)? + braces,
                    omits_type: true,
                });
            }
            _ if items.is_empty() => return None,
            // In a union, `{}` is an object.
            Literal::Map(entries) if entries.is_empty() && members.len() > 1 => return None,
            Literal::List(entries) | Literal::Map(entries) => entries,
        };
        let (mut codes, mut omits_type) = (Vec::new(), false);
        for (before, value) in entries {
            let value = self.nested(value, &items);
            omits_type |= value.omits_type;
            codes.push(format!("{before}{}", value.code));
        }
        let code = match is_map {
            true => text::list("{ ", &codes, " }"),
            false => text::hugging_list(&codes),
        };
        Some(Nested { code, omits_type })
    }

    /// Returns what says which of these members an object is, unless only its type's path can.
    fn member_prefix(&mut self, object: &ObjectRef, members: &[&Type]) -> Option<String> {
        if let [Type::Object(_) | Type::External(_)] = members {
            return Some(String::new());
        }
        let mut names = Vec::new();
        for member in members {
            if let Type::Object(token) | Type::Enum(token) = member {
                names.push(self.own_name(&object.package, token)?);
            }
        }
        let objects = members.iter().filter(|it| matches!(it, Type::Object(_)));
        let name = self.own_name(&object.package, &object.token)?;
        // The SDK adds a hash to a variant whose name is taken.
        let is_free = names.iter().filter(|other| **other == name).count() == 1
            && !OTHER_VARIANTS.iter().any(|end| name.ends_with(end));
        match objects.count() {
            0 => None,
            1 => Some(String::new()),
            _ => is_free.then(|| format!("_::{name} ")),
        }
    }
}

/// Adds the types that a union has, or else the type itself.
fn flatten<'t>(ty: &'t Type, members: &mut Vec<&'t Type>) {
    match ty {
        Type::Union(union) => {
            let tagged = union
                .discriminator
                .iter()
                .flat_map(|it| it.mapping.values());
            (union.members.iter().chain(tagged)).for_each(|member| flatten(member, members));
        }
        _ if members.contains(&ty) => {}
        _ => members.push(ty),
    }
}
