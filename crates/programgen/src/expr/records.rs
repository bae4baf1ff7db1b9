//! Values of the structs that a program makes up.
//!
//! No input takes one, and no output holds one. Where either is wanted it becomes a map again.

use pulumi_pcl::Type;

use crate::code::{Field, Form, MAX_FIELDS, Precedence, Shape, Ty, Val, codes, text};
use crate::structs::identifiers;
use crate::writer::Writer;

/// How many bytes of code may be written again to take one value apart.
const MAX_REPEATED: usize = 1 << 20;

impl Writer<'_, '_> {
    /// A literal with fixed keys. It is a map if all its values are of one type.
    pub(crate) fn record_literal(&mut self, fields: Vec<Field>) -> Val {
        let entry = |field: &Field| {
            let ty = match (&field.value.ty, field.value.absent) {
                (Ty::Output(value), true) => value.clone().option().output(),
                (ty, _) => ty.clone(),
            };
            Some((field.key.as_text()?.to_owned(), ty))
        };
        let shape = fields.iter().map(entry).collect::<Option<Vec<_>>>();
        let types = || fields.iter().map(|field| &field.value.ty);
        let kind = |ty: &Ty| {
            if ty.has_struct() {
                ty.clone()
            } else {
                ty.resolved()
            }
        };
        let uniform = types()
            .zip(types().skip(1))
            .all(|(a, b)| kind(a) == kind(b))
            || Ty::join_structs(&Vec::from_iter(types())).is_some();
        let nameable = !types().any(|ty| {
            ty.any(|ty| {
                matches!(
                    ty,
                    Ty::Union(_) | Ty::Builder(_) | Ty::Component(_) | Ty::Runtime(_)
                )
            })
        });
        match shape.filter(|_| !uniform && nameable && fields.len() <= MAX_FIELDS) {
            Some(mut shape) => {
                shape.sort_by(|left, right| left.0.cmp(&right.0));
                Val::new("", Ty::Struct(shape.into())).with_form(Form::Map(fields))
            }
            None => self.map_literal(fields, Ty::Value),
        }
    }

    /// A field of a struct.
    pub(crate) fn struct_field(owner: &Val, shape: &Shape, key: &str) -> Option<Val> {
        let index = shape.iter().position(|(name, _)| name == key)?;
        let field = format!(".{}", identifiers(shape)[index]);
        Some(
            owner
                .then(field, shape[index].1.clone())
                .with_form(Form::Place),
        )
    }

    /// Whether a value's code may be written once for each field. That multiplies as values nest.
    fn may_repeat(&mut self, val: &Val, shape: &Shape) -> bool {
        let fits = val.code.len().saturating_mul(shape.len()) <= MAX_REPEATED;
        if !fits {
            self.error("this expression would be repeated too often; give it a name");
        }
        fits
    }

    /// A struct as a literal map of its fields.
    pub(super) fn spread(&mut self, val: &Val, shape: &Shape) -> Val {
        if !self.may_repeat(val, shape) {
            return Val::null();
        }
        let field = |(key, _): &(String, Ty)| {
            let value = Self::struct_field(val, shape, key)?;
            Some(Field::named(key, self.in_apply(value)))
        };
        let fields = shape.iter().filter_map(field).collect();
        self.map_literal(fields, Ty::Value)
    }

    /// A struct with the fields of a literal, or of any other value.
    pub(super) fn construct(&mut self, val: Val, shape: &Shape) -> Val {
        if !self.may_repeat(&val, shape) {
            return Val::new("", Ty::Struct(shape.clone()));
        }
        let path = self.struct_path(shape);
        let field = |((key, ty), name): (&(String, Ty), String)| {
            let mut comments = String::new();
            let value = match (&val.form, &val.ty) {
                (Form::Map(fields), _) => {
                    let given = fields.iter().find(|field| field.key.as_text() == Some(key));
                    comments.extend(given.map(|field| &*field.comments));
                    given.map(|field| field.value.clone())
                }
                (_, Ty::Struct(given)) => Self::struct_field(&val, given, key),
                _ => {
                    let lenient = matches!(ty, Ty::Option(_) | Ty::Value);
                    Some(self.step(val.clone(), Val::text(key), &Type::Dynamic, lenient))
                }
            };
            let value = value.unwrap_or_else(Val::null);
            let value = match (&value.form, ty) {
                (Form::Null, Ty::Option(_)) => Val::new("None", ty.clone()),
                _ => self.coerce(value, ty).owned(),
            };
            Val::of(
                comments + &text::field(&name, &value.code),
                Ty::Unit,
                [&value],
            )
        };
        let fields: Vec<_> = shape.iter().zip(identifiers(shape)).map(field).collect();
        let code = text::list(&format!("{path} {{ "), &codes(&fields), " }");
        Val::of(code, Ty::Struct(shape.clone()), &fields).at(Precedence::Loose)
    }
}
