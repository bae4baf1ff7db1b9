//! The type that a config variable really has, which is not quite the one that it declares.
//!
//! Pulumi's converter from Terraform drops `optional` from each attribute of an object, and adds it
//! to the items of lists and maps. So here any attribute may be missing or null, and an item may be
//! null only where the program shows that it expects that.

use std::sync::Arc;

use super::Binder;
use crate::{Expr, ExprKind, Type};

impl Binder<'_> {
    /// The type of the config variable `name`, from its declared type and its default.
    pub(super) fn config_type(&self, name: &str, declared: &Type, default: Option<&Expr>) -> Type {
        let input = (self.scope.folder.clone(), name.to_owned());
        let is_given_null = self.facts.null_inputs.contains(&input)
            || default.is_some_and(|it| gives_null_item(it, declared));
        adjust(declared, &|item| {
            is_given_null || self.facts.null_tests.contains(&item.to_string())
        })
    }

    /// Notes that a value is compared with null, if it could be an item of a config variable.
    pub(super) fn note_null_test(&mut self, value: &Expr) {
        use ExprKind::*;
        let is_item = match &value.kind {
            Property(_, name) => name == "value",
            other => matches!(other, Variable(_) | RangeValue | Index(..) | Builtin(..)),
        };
        if is_item && !matches!(value.ty.awaited(), Type::Optional(_) | Type::Dynamic) {
            self.facts
                .null_tests
                .insert(value.ty.resolved().to_string());
        }
    }
}

/// Makes each attribute optional, and each item plain unless it `stays_optional`.
fn adjust(ty: &Type, stays_optional: &dyn Fn(&Type) -> bool) -> Type {
    let item = |item: &Type| {
        let plain = adjust(item.inner(), stays_optional);
        let optional = item.is_optional() && stays_optional(&plain);
        plain.optional_if(optional)
    };
    match ty {
        Type::List(it) => item(it).list(),
        Type::Map(it) => item(it).map(),
        Type::Optional(value) => adjust(value, stays_optional).optional(),
        Type::Record(fields) => {
            let fields = (fields.iter())
                .map(|(name, ty)| (name.clone(), adjust(ty, stays_optional).optional()));
            Type::Record(Arc::new(fields.collect()))
        }
        _ => ty.clone(),
    }
}

/// Whether a value shows that it may have null where `declared` has the item of a list or a map.
pub(super) fn gives_null_item(given: &Expr, declared: &Type) -> bool {
    let mut found = has_null_item(&given.ty, declared);
    // The type of `[null]` does not show it.
    given.walk(&mut |part| {
        found |= matches!(&part.kind, ExprKind::List(items) if items.iter().any(Expr::is_null));
    });
    found
}

fn has_null_item(given: &Type, declared: &Type) -> bool {
    let item = |given: &Type, declared| given.is_optional() || has_null_item(given, declared);
    match (given.inner(), declared.inner()) {
        (Type::List(given) | Type::Map(given), Type::List(declared) | Type::Map(declared)) => {
            item(given, declared)
        }
        (Type::Record(given), Type::Map(declared)) => {
            (given.values()).any(|given| *given == Type::Null || item(given, declared))
        }
        (Type::Record(given), Type::Record(declared)) => (given.iter()).any(|(name, given)| {
            declared
                .get(name)
                .is_some_and(|it| has_null_item(given, it))
        }),
        (Type::Map(given), Type::Record(declared)) => {
            declared.values().any(|it| has_null_item(given, it))
        }
        _ => false,
    }
}
