//! Makes explicit the conversions that PCL makes silently.

use super::literals::{enum_index, scalar};
use super::{Binder, unify};
use crate::*;

impl Expr {
    /// This expression without a conversion that was put around it for some other use.
    pub(super) fn unconverted(self) -> Expr {
        match self.kind {
            ExprKind::Convert(operand) => *operand,
            _ => self,
        }
    }

    /// A conversion of this expression to a type that holds no output.
    pub(super) fn converted(self, to: Type) -> Expr {
        let (ty, location) = (
            to.output_if(self.ty.contains_output()),
            self.location.clone(),
        );
        Expr {
            kind: ExprKind::Convert(Box::new(self)),
            ty,
            location,
        }
    }

    /// The entries, if this is an object literal whose keys are all literal.
    pub(super) fn fixed_entries(&self) -> Option<&[Entry]> {
        match &self.kind {
            ExprKind::Object(entries) if entries.iter().all(|it| it.key.as_str().is_some()) => {
                Some(entries)
            }
            _ => None,
        }
    }
}

impl Binder<'_> {
    pub(super) fn expr_as(&mut self, written: &syntax::Expr, wanted: &Type) -> Expr {
        let expr = self.expr(written);
        self.convert(expr, wanted)
    }

    /// Gives an expression a type that holds no output. Its own outputs stay where they are if
    /// they can, so that one secret or unknown does not spread to the values beside it.
    pub(super) fn convert(&mut self, expr: Expr, wanted: &Type) -> Expr {
        let expr = expr.unconverted();
        let have = expr.ty.resolved();
        let fits = have == *wanted
            || (wanted.is_optional()
                && (have == *wanted.inner() || matches!(expr.kind, ExprKind::Null)));
        if fits {
            return expr;
        }
        if *wanted == Type::Dynamic {
            return expr.converted(Type::Dynamic);
        }
        if let Type::Union(members) = wanted.inner()
            && let Some(member) = self.member_for(&expr, have.inner(), members)
        {
            return self.convert(expr, &member.clone().optional_if(wanted.is_optional()));
        }
        let expr = match self.rewrite(expr, wanted) {
            Ok(rewritten) => return rewritten,
            Err(expr) => *expr,
        };
        if !self.may_convert(&have, wanted) {
            self.type_error(
                &expr.location,
                format!(
                    "expected {}, but this is {}",
                    wanted.inner().quoted(),
                    have.quoted()
                ),
            );
        } else if self.is_wrong_literal(&expr, wanted.inner()) {
            let message = format!("this is not a value of {}", wanted.inner().quoted());
            // Only a warning, since a condition may keep it from ever being evaluated.
            self.warn(&expr.location, message);
        }
        let may_be_null = matches!(have, Type::Optional(_) | Type::Dynamic | Type::Null);
        expr.converted(if may_be_null { wanted } else { wanted.inner() }.clone())
    }

    /// Gives an expression a type that it was unified into, outputs and all.
    pub(super) fn fit(&mut self, expr: Expr, unified: &Type) -> Expr {
        if expr.ty == *unified {
            return expr;
        }
        let expr = self.convert(expr, &unified.resolved());
        match expr.ty.contains_output() && !expr.ty.is_output() {
            true => {
                let gathered = expr.ty.resolved();
                expr.converted(gathered)
            }
            false => expr,
        }
    }

    /// The member of a union that a value is plainly meant for.
    fn member_for<'t>(&self, expr: &Expr, have: &Type, members: &'t [Type]) -> Option<&'t Type> {
        let rank = |member: &Type| match (have, member) {
            (_, Type::Enum(it)) if scalar(expr).is_some() => enum_index(expr, it)
                .filter(|_| unify::unify(have, &it.base()) == it.base())
                .map(|_| 0),
            _ if have == member => Some(1),
            (Type::Int, Type::Number) | (Type::Asset | Type::Archive, Type::AssetOrArchive) => {
                Some(2)
            }
            (Type::Enum(it), base) | (base, Type::Enum(it)) if it.base() == *base => Some(3),
            (Type::Record(_) | Type::Map(_), Type::Object(object)) => match expr.fixed_entries() {
                Some(entries) => mismatches(entries, object).map(|mismatches| {
                    4 + 4 * mismatches + usize::from(!self.may_convert(have, member))
                }),
                None => None,
            },
            (Type::Record(_) | Type::Map(_), Type::Map(_)) | (Type::List(_), Type::List(_)) => {
                let alone = members
                    .iter()
                    .filter(|it| std::mem::discriminant(*it) == std::mem::discriminant(member))
                    .count()
                    == 1;
                let is_literal = matches!(expr.kind, ExprKind::List(_) | ExprKind::Object(_));
                (self.may_convert(have, member)
                    && (alone || !is_literal || self.is_exact(expr, member)))
                .then_some(6)
            }
            _ => None,
        };
        let ranked = members
            .iter()
            .filter_map(|member| Some((rank(member)?, member)));
        ranked
            .min_by_key(|(rank, _)| *rank)
            .map(|(_, member)| member)
    }

    /// Whether the items of a literal would keep their values in a list or a map of this type.
    fn is_exact(&self, literal: &Expr, collection: &Type) -> bool {
        let (Type::List(item) | Type::Map(item)) = collection else {
            return false;
        };
        let is_scalar = matches!(**item, Type::Bool | Type::Int | Type::Number | Type::String);
        !is_scalar || unify::unify(&literal.ty.resolved(), collection) == *collection
    }
}

/// How many keys of a literal an object type lacks or needs, unless a constant rules it out.
fn mismatches(entries: &[Entry], object: &ObjectRef) -> Option<usize> {
    let object = object.get();
    let mut mismatches = object
        .properties
        .iter()
        .filter(|it| must_be_given(it))
        .count();
    for entry in entries {
        let Some(property) = object.property(entry.key.as_str()?) else {
            mismatches += 1;
            continue;
        };
        mismatches -= usize::from(must_be_given(property));
        if let (Some(constant), Some(value)) = (&property.constant, scalar(&entry.value))
            && constant.to_value() != value.to_value()
        {
            return None;
        }
    }
    Some(mismatches)
}
