//! Numbers, templates, lists and objects.

use std::f64::consts;

use pulumi_pcl::{Entry, Expr, ExprKind, Type};
use pulumi_schema::Constant;
use pulumi_sdkgen::names::Owner;

use super::Setters;
use crate::code::{Field, Precedence, Ty, Val, codes, text};
use crate::writer::Writer;

/// A part of a `format!`.
pub(crate) enum Piece {
    Text(String),
    Value(Val),
}

fn signed(code: String, ty: Ty) -> Val {
    match code.starts_with('-') {
        true => Val::new(code, ty).at(Precedence::Prefix),
        false => Val::new(code, ty),
    }
}

pub(super) fn integer(number: i64) -> Val {
    match i32::try_from(number) {
        Ok(small) => Val {
            constant: Some(small.into()),
            ..signed(small.to_string(), Ty::Int)
        },
        Err(_) => signed(format!("{number}_i64"), Ty::Int),
    }
}

/// The value beneath a conversion, if that is null or an optional value of the program's own.
/// A resource's optional output is nearly always there, and is left to fail if it is not.
fn may_be_null(value: &Expr) -> Option<&Expr> {
    let value = value.peeled();
    let lifted =
        matches!(value.kind, ExprKind::Property(..) | ExprKind::Index(..)) && value.ty.is_output();
    (value.ty == Type::Null || value.ty.is_optional() && !lifted).then_some(value)
}

/// Whether clippy would take a number for a careless spelling of one of these, and fail.
fn is_approx_constant(number: f64) -> bool {
    use consts::*;
    let fractions = [FRAC_1_PI, FRAC_1_SQRT_2, FRAC_2_PI, FRAC_2_SQRT_PI];
    let angles = [
        PI, TAU, FRAC_PI_2, FRAC_PI_3, FRAC_PI_4, FRAC_PI_6, FRAC_PI_8,
    ];
    let logarithms = [LN_2, LN_10, LOG2_E, LOG2_10, LOG10_E, LOG10_2];
    let others = [E, SQRT_2, EULER_GAMMA, GOLDEN_RATIO];
    let digits = number.abs().to_string();
    let decimals = digits.len().saturating_sub(2);
    let mut all = [&fractions[..], &angles, &logarithms, &others]
        .concat()
        .into_iter();
    decimals >= 2
        && all.any(|c| c.to_string().starts_with(&digits) || format!("{c:.decimals$}") == digits)
}

impl Writer<'_, '_> {
    pub(super) fn number(&mut self, number: f64) -> Val {
        if is_approx_constant(number) {
            let because = "the numbers are those of the original program";
            (self.shared.allowed).insert(("clippy::approx_constant", because));
        }
        signed(format!("{number:?}"), Ty::Num)
    }

    pub(super) fn enum_value(&mut self, ty: &Type, index: usize) -> Val {
        let Type::Enum(enumeration) = ty.inner() else {
            return Val::null();
        };
        match (Ty::of(ty.inner()), &enumeration.get().values[index].value) {
            (ty @ Ty::Enum(_), _) => Val::new(self.variant_path(enumeration, index), ty),
            (_, Constant::Boolean(flag)) => Val::new(flag.to_string(), Ty::Bool),
            (_, Constant::Integer(number)) => integer(*number),
            (_, Constant::Number(number)) => self.number(*number),
            (_, Constant::String(text)) => Val::text(text),
        }
    }

    pub(super) fn template(&mut self, parts: &[Expr]) -> Val {
        let piece = |part: &Expr| match &part.kind {
            ExprKind::String(text) => Piece::Text(text.clone()),
            // `format!` makes the same conversion.
            ExprKind::Convert(shown) if Ty::of(shown.ty.inner()).base().is_scalar() => {
                Piece::Value(self.access(shown, true))
            }
            _ => Piece::Value(self.lower(part)),
        };
        let pieces = parts.iter().map(piece).collect();
        self.format(pieces)
    }

    /// Text made of pieces, which is an output if any of them is.
    pub(crate) fn format(&mut self, pieces: Vec<Piece>) -> Val {
        let (mut whole, mut template) = (String::new(), String::new());
        let (mut arguments, mut parts) = (Vec::new(), Vec::new());
        let alone = pieces.len() == 1;
        for piece in pieces {
            let text = match piece {
                Piece::Text(text) => text,
                Piece::Value(val) if val.as_text().is_some() => val.hint.unwrap_or_default(),
                Piece::Value(val) if alone => return self.fit(val, &Ty::Str),
                Piece::Value(val) => {
                    let val = match val.ty.resolved().base().is_scalar() {
                        true => val,
                        false => self.fit(val, &Ty::Str),
                    };
                    let val = self.in_apply(val);
                    if val.uses.first().is_some_and(|var| var.name == val.code) {
                        template += &format!("{{{}}}", val.code);
                    } else {
                        template += "{}";
                        arguments.push(val.clone());
                    }
                    parts.push(val);
                    continue;
                }
            };
            template += &text.replace('{', "{{").replace('}', "}}");
            whole += &text;
        }
        let (function, ty) = match parts.iter().any(|part| part.ty.is_output()) {
            _ if parts.is_empty() => return Val::text(&whole),
            true => ("pulumi::format!", Ty::Str.output()),
            false => ("format!", Ty::Str),
        };
        let arguments = [vec![text::string(&template)], codes(&arguments)].concat();
        Val::of(text::call(function, &arguments), ty, &parts)
    }

    pub(super) fn list(&mut self, items: &[Expr], ty: &Type) -> Val {
        let items = items.iter().map(|item| self.applied(item)).collect();
        let otherwise = match Ty::of(ty.inner()) {
            Ty::List(item) => *item,
            _ => Ty::Value,
        };
        self.list_literal(items, otherwise)
    }

    /// The entries of an object literal, whose values `lower` writes.
    pub(super) fn fields(
        &mut self,
        entries: &[Entry],
        lower: fn(&mut Self, &Expr) -> Val,
    ) -> Vec<Field> {
        let field = |entry: &Entry| Field {
            key: self.as_string(&entry.key),
            value: lower(self, &entry.value),
            comments: text::comments("//", &entry.comments),
        };
        entries.iter().map(field).collect()
    }

    /// A map that cannot hold null, and so leaves out each entry whose value turns out to be that.
    fn sparse_map(&mut self, entries: &[Entry], item: &Ty) -> Val {
        let fields = self.fields(entries, |w, value| {
            w.applied(may_be_null(value).unwrap_or(value))
        });
        let values = || fields.iter().map(|field| &field.value);
        let decided_later =
            |val: &Val| val.ty.is_output() && matches!(val.ty.resolved(), Ty::Option(_));
        let item = match values().any(|val| val.ty.has_output()) && !values().any(decided_later) {
            true => item.output(),
            false => item.clone(),
        };
        let all = self.map_literal(fields, Ty::Value);
        let all = self.coerce(all, &item.clone().option().map());
        let calls = [
            ".into_iter()",
            ".filter_map(|(key, value)| Some((key, value?)))",
            ".collect::<Map<_>>()",
        ];
        Val::of(
            text::chain(&all.code, &calls.map(String::from)),
            item.map(),
            [&all],
        )
    }

    pub(super) fn object(&mut self, entries: &[Entry], ty: &Type) -> Val {
        if let (Type::Args(_), Ty::Object(object)) = (ty.inner(), Ty::of(ty.inner())) {
            let builder = format!("{}::builder()", self.object_path(&object));
            let mut setters = Setters::new(Some(&object.get().properties), Owner::Object);
            for entry in entries {
                let name = entry.key.as_str().unwrap_or_default();
                self.set(&mut setters, name, &entry.value, &entry.comments);
            }
            let builder = Val::new(builder, Ty::Value);
            return setters.finish(builder, None, Ty::Builder(object.clone()));
        }
        if let Ty::Map(item) = Ty::of(ty.inner())
            && !matches!(*item, Ty::Option(_) | Ty::Value)
            && entries
                .iter()
                .any(|entry| may_be_null(&entry.value).is_some())
        {
            return self.sparse_map(entries, &item);
        }
        let fields = self.fields(entries, Self::applied);
        let waits = fields.iter().any(|field| !field.key.waits.is_empty());
        let map = match Ty::of(ty.inner()) {
            Ty::Map(item) => self.map_literal(fields, *item),
            _ => self.record_literal(fields),
        };
        if waits { self.materialize(map) } else { map }
    }
}
