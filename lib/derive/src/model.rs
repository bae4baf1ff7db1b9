//! A derived struct, parsed and checked.

use syn::{Data, DeriveInput, Error, GenericArgument, Ident, PathArguments, Result, Type};

use crate::attributes::Attributes;

/// Which derive it is.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Object,
    Config,
    Outputs,
    Component,
}

pub struct Struct<'a> {
    pub input: &'a DeriveInput,
    pub attributes: Attributes,
    pub fields: Vec<Field<'a>>,
}

pub struct Field<'a> {
    pub input: &'a syn::Field,
    pub ident: &'a Ident,
    pub wire_name: String,
    pub attributes: Attributes,
}

impl<'a> Struct<'a> {
    pub fn parse(input: &'a DeriveInput, role: Role) -> Result<Struct<'a>> {
        let (on_struct, on_field): (&[&str], &[&str]) = match role {
            Role::Object => (
                &["token"],
                &["default", "secret", "rename", "deprecated", "unrecorded"],
            ),
            Role::Config => (&["token"], &["default", "secret", "rename"]),
            Role::Outputs => (&["token"], &["secret", "rename", "deprecated"]),
            Role::Component => (&["token", "alias"], &["secret", "rename", "deprecated"]),
        };
        refuse_generics(&input.generics)?;
        let unnamed = || Error::new_spanned(&input.ident, "this derive needs named fields");
        let Data::Struct(data) = &input.data else {
            return Err(unnamed());
        };
        let mut fields = Vec::<Field>::new();
        for field in &data.fields {
            let ident = field.ident.as_ref().ok_or_else(unnamed)?;
            let attributes = Attributes::parse(&field.attrs, on_field)?;
            let wire_name = attributes.wire_name(ident, fields.iter().map(|it| &it.wire_name))?;
            if role == Role::Component && wire_name == "urn" {
                let message = "every component has a `urn` already: rename this output";
                return Err(Error::new_spanned(ident, message));
            }
            fields.push(Field {
                input: field,
                ident,
                wire_name,
                attributes,
            });
        }
        Ok(Struct {
            input,
            attributes: Attributes::parse(&input.attrs, on_struct)?,
            fields,
        })
    }
}

pub fn refuse_generics(generics: &syn::Generics) -> Result<()> {
    match generics.params.is_empty() {
        true => Ok(()),
        false => Err(Error::new_spanned(
            generics,
            "a schema has no generics, so this cannot have any",
        )),
    }
}

impl Field<'_> {
    /// Whether its type is written as an `Option`, or as an `Output` of one.
    pub fn is_optional(&self) -> bool {
        let ty = &self.input.ty;
        inside(inside(ty, "Output").unwrap_or(ty), "Option").is_some()
    }

    pub fn is_required(&self) -> bool {
        !self.is_optional() && self.attributes.default.is_none()
    }
}

/// The `T` of `Wrapper<T>`.
fn inside<'a>(ty: &'a Type, wrapper: &str) -> Option<&'a Type> {
    let last = match ty {
        Type::Group(group) => return inside(&group.elem, wrapper),
        Type::Path(path) => path.path.segments.last()?,
        _ => return None,
    };
    match &last.arguments {
        PathArguments::AngleBracketed(list) if last.ident == wrapper => match list.args.first()? {
            GenericArgument::Type(inner) => Some(inner),
            _ => None,
        },
        _ => None,
    }
}
