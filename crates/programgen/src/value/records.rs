//! Structs for the object types that a program makes up.
//!
//! No input takes one, and no output holds one. Where either is wanted it becomes a map again.

use std::rc::Rc;

use heck::ToUpperCamelCase;
use pulumi_pcl::Type;

use super::{Field, Form, Ty, Val, codes};
use crate::scope::Scope;
use crate::text;
use crate::writer::Writer;

/// The fields of a struct by their names in PCL, in order of name.
pub(crate) type Shape = Rc<[(String, Ty)]>;

/// An object with more fields stays a map. Each use of a struct costs as much as all its fields.
const MAX_FIELDS: usize = 64;

/// How many bytes of code may be written again to take one value apart.
const MAX_REPEATED: usize = 1 << 20;

/// A struct that the program needs.
pub(crate) struct Record {
    shape: Shape,
    name: String,
    /// Whether it is read from the stack's configuration.
    configured: bool,
}

fn identifiers(shape: &Shape) -> Vec<String> {
    let mut scope = Scope::default();
    shape.iter().map(|(key, _)| scope.claim(key)).collect()
}

impl Ty {
    /// The type for one that a program declares: as [`Ty::of`], but with structs for its objects.
    pub(crate) fn declared(ty: &Type) -> Ty {
        match ty {
            Type::List(item) => Ty::declared(item).list(),
            Type::Map(item) => Ty::declared(item).map(),
            Type::Optional(value) => Ty::declared(value).option(),
            Type::Record(fields) if (1..=MAX_FIELDS).contains(&fields.len()) => {
                let field = |(key, ty): (&String, &Type)| (key.clone(), Ty::declared(ty));
                Ty::Struct(fields.iter().map(field).collect())
            }
            _ => Ty::of(ty),
        }
    }

    pub(crate) fn has_struct(&self) -> bool {
        self.any(|ty| matches!(ty, Ty::Struct(_)))
    }

    /// One struct for several that have the same fields.
    pub(super) fn join_structs(types: &[&Ty]) -> Option<Ty> {
        let shapes = types.iter().map(|ty| match ty {
            Ty::Struct(shape) => Some(shape),
            _ => None,
        });
        let shapes = shapes.collect::<Option<Vec<_>>>()?;
        let keys = |shape: &Shape| Vec::from_iter(shape.iter().map(|(key, _)| key.clone()));
        let first = keys(shapes.first()?);
        let field = |(index, key): (usize, &String)| {
            let column = shapes.iter().map(|shape| &shape[index].1);
            (key.clone(), Ty::join(column, Ty::Value))
        };
        let same = shapes.iter().all(|shape| keys(shape) == first);
        same.then(|| Ty::Struct(first.iter().enumerate().map(field).collect()))
    }
}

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
        let spelt = !types().any(|ty| {
            ty.any(|ty| {
                matches!(
                    ty,
                    Ty::Union(_) | Ty::Builder(_) | Ty::Component(_) | Ty::Engine(_)
                )
            })
        });
        match shape.filter(|_| !uniform && spelt && fields.len() <= MAX_FIELDS) {
            Some(mut shape) => {
                shape.sort_by(|left, right| left.0.cmp(&right.0));
                Val::new("", Ty::Struct(shape.into())).formed(Form::Map(fields))
            }
            None => self.map_literal(fields, Ty::Value),
        }
    }

    /// The struct's path. Its name comes from the first declaration that needs it.
    pub(crate) fn struct_path(&mut self, shape: &Shape) -> String {
        let known = self
            .shared
            .records
            .iter()
            .find(|record| record.shape == *shape);
        let name = known.map(|record| record.name.clone()).unwrap_or_else(|| {
            let stem = self
                .shared
                .record_names
                .claim(&format!("{}_data", self.subject));
            let (shape, name) = (shape.clone(), stem.to_upper_camel_case());
            self.shared.records.push(Record {
                shape,
                name: name.clone(),
                configured: false,
            });
            name
        });
        match self.component {
            Some(_) => format!("crate::{name}"),
            None => name,
        }
    }

    /// Notes that the structs in a type are read from the stack's configuration.
    pub(crate) fn configure(&mut self, ty: &Ty) {
        match ty {
            Ty::List(inner) | Ty::Map(inner) | Ty::Option(inner) => self.configure(inner),
            Ty::Struct(shape) => {
                self.struct_path(shape);
                let records = self.shared.records.iter_mut();
                (records.filter(|record| record.shape == *shape))
                    .for_each(|record| record.configured = true);
                self.shared.generated.uses_serde = true;
                shape.iter().for_each(|(_, field)| self.configure(field));
            }
            _ => {}
        }
    }

    /// A field of a struct.
    pub(crate) fn struct_field(owner: &Val, shape: &Shape, key: &str) -> Option<Val> {
        let index = shape.iter().position(|(name, _)| name == key)?;
        let field = format!(".{}", identifiers(shape)[index]);
        Some(
            owner
                .then(field, shape[index].1.clone())
                .formed(Form::Place),
        )
    }

    /// Whether a value's code may be written once for each field. That multiplies as values nest.
    fn may_repeat(&mut self, val: &Val, shape: &Shape) -> bool {
        let fits = val.code.len().saturating_mul(shape.len()) <= MAX_REPEATED;
        if !fits {
            self.refuse("this expression would be repeated too often; give it a name");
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
            Some(Field::named(key, self.close(value)))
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
                _ => self.exact(value, ty).owned(),
            };
            Val::of(
                comments + &text::field(&name, &value.code),
                Ty::Unit,
                [&value],
            )
        };
        let fields: Vec<_> = shape.iter().zip(identifiers(shape)).map(field).collect();
        let code = text::list(&format!("{path} {{ "), &codes(&fields), " }");
        Val::of(code, Ty::Struct(shape.clone()), &fields).at(super::Precedence::Loose)
    }

    /// The definitions of all structs, each after a blank line.
    pub(crate) fn struct_definitions(&mut self) -> String {
        let (mut code, mut next) = (String::new(), 0);
        // Spelling a field's type may add a struct.
        while let Some(record) = self.shared.records.get(next) {
            let (shape, name, configured) =
                (record.shape.clone(), record.name.clone(), record.configured);
            let field = |((key, ty), name): (&(String, Ty), String)| {
                let rename = match configured && *key != name {
                    true => format!("#[serde(rename = {})]\n", text::string(key)),
                    false => String::new(),
                };
                format!("{rename}pub {name}: {},", self.spell(ty))
            };
            let fields: Vec<_> = shape.iter().zip(identifiers(&shape)).map(field).collect();
            let serde = if configured {
                ", serde::Deserialize"
            } else {
                ""
            };
            let fields = text::block(&fields.join("\n"));
            code += &format!("\n#[derive(Clone{serde})]\npub struct {name} {fields}\n");
            next += 1;
        }
        code
    }
}
