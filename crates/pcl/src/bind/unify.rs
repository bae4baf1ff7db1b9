//! Relations between types.

use std::sync::Arc;

use super::Binder;
use crate::{MAX_NESTING, MAX_TYPE_SIZE, Type};

/// The narrowest type that holds all of these. With none, that is `Null`.
pub(super) fn unify_all<'t>(types: impl IntoIterator<Item = &'t Type>) -> Type {
    let mut types = types.into_iter();
    let first = types.next().cloned().unwrap_or(Type::Null);
    types.fold(first, |all, next| unify(&all, next))
}

/// The narrowest type that holds both, with no value changed.
pub(super) fn unify(left: &Type, right: &Type) -> Type {
    use Type::*;
    match (left, right) {
        _ if left == right => left.clone(),
        _ if left.contains_output() || right.contains_output() => {
            unify(&left.resolved(), &right.resolved()).output()
        }
        (Null, other) | (other, Null) => other.clone().optional(),
        (Optional(_), _) | (_, Optional(_)) => unify(left.inner(), right.inner()).optional(),
        (Enum(it), other) | (other, Enum(it)) => unify(&it.base(), other),
        (Int, Number) | (Number, Int) => Number,
        (Asset | Archive | AssetOrArchive, Asset | Archive | AssetOrArchive) => AssetOrArchive,
        (Resource(_) | Component(_), Resource(_) | Component(_)) => Resource(None),
        (List(left), List(right)) => unify_items(left, right).list(),
        (Map(left), Map(right)) => unify_items(left, right).map(),
        (Record(left), Record(right)) if left.keys().eq(right.keys()) => {
            let pairs = left.iter().zip(right.values());
            Record(Arc::new(
                pairs
                    .map(|((name, left), right)| (name.clone(), unify(left, right)))
                    .collect(),
            ))
        }
        (Record(left), Record(right)) => item_type(left.values().chain(right.values())).map(),
        (Record(fields), Map(item)) | (Map(item), Record(fields)) => {
            unify_items(&item_type(fields.values()), item).map()
        }
        _ => Dynamic,
    }
}

/// Unifies the items of two collections. One of `Null` is empty: a list of nulls is of `Dynamic`.
fn unify_items(left: &Type, right: &Type) -> Type {
    match (left, right) {
        (Type::Null, other) | (other, Type::Null) => other.clone(),
        _ => unify(left, right),
    }
}

/// The type for the items of a collection of these.
pub(super) fn item_type<'t>(types: impl IntoIterator<Item = &'t Type>) -> Type {
    let mut types = types.into_iter().peekable();
    match (types.peek().is_some(), unify_all(types)) {
        (true, Type::Null) => Type::Dynamic,
        (true, ty) if *ty.awaited() == Type::Null => Type::Dynamic.output(),
        (_, ty) => ty,
    }
}

/// Whether a type is within the limits. Types share their parts, so a few lines can make one
/// that would take for ever to walk.
pub(super) fn is_within_limits(ty: &Type) -> bool {
    fn visit(ty: &Type, depth: usize, size: &mut usize) -> bool {
        *size += 1;
        if *size > MAX_TYPE_SIZE || depth > MAX_NESTING {
            return false;
        }
        match ty {
            Type::List(item) | Type::Map(item) => visit(item, depth + 1, size),
            Type::Optional(value) | Type::Output(value) => visit(value, depth, size),
            Type::Record(fields) => fields.values().all(|field| visit(field, depth + 1, size)),
            _ => true,
        }
    }
    visit(ty, 0, &mut 0)
}

impl Binder<'_> {
    /// Whether some value of one type converts to the other. Neither holds an output.
    pub(super) fn may_convert(&self, from: &Type, to: &Type) -> bool {
        // Unions of recursive objects branch at every level, so only the first few are compared.
        self.may_convert_within(from, to, 3)
    }

    fn may_convert_within(&self, from: &Type, to: &Type, objects: usize) -> bool {
        use Type::*;
        let may = |from: &Type, to: &Type| self.may_convert_within(from, to, objects);
        match (from, to) {
            (Dynamic, _) | (_, Dynamic) | (Null, Null | Optional(_)) => true,
            (Optional(_), _) | (_, Optional(_)) => may(from.inner(), to.inner()),
            (Union(members), _) => members.iter().any(|member| may(member, to)),
            (_, Union(members)) => members.iter().any(|member| may(from, member)),
            (Bool | Int | Number | String | Enum(_), Bool | Int | Number | String | Enum(_)) => {
                true
            }
            (Asset, Asset | AssetOrArchive) | (Archive, Archive | AssetOrArchive) => true,
            (AssetOrArchive, Asset | Archive | AssetOrArchive) => true,
            (Resource(_) | Component(_), Resource(_) | Component(_)) => true,
            (List(from), List(to)) | (Map(from), Map(to)) => **from == Null || may(from, to),
            (Record(fields), Map(item)) => fields
                .values()
                .all(|field| *field == Null || may(field, item)),
            (Record(from), Record(to)) => {
                (to.iter()).all(|(name, to)| may(from.get(name).unwrap_or(&Null), to))
            }
            (Record(fields), Object(object)) if objects > 0 => {
                object
                    .get()
                    .properties
                    .iter()
                    .all(|property| match fields.get(&property.name) {
                        None | Some(Null) => !crate::must_be_given(property),
                        Some(field) => self.may_convert_within(
                            field,
                            &self.schema_type(&object.package, &property.ty),
                            objects - 1,
                        ),
                    })
            }
            (Record(_) | Map(_) | Object(_) | Args(_), Record(_) | Map(_) | Object(_)) => true,
            _ => false,
        }
    }
}
