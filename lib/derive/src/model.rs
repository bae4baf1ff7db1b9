//! Parses and checks a derived struct, and writes its shape.

use heck::ToLowerCamelCase;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Fields, GenericArgument, Ident, LitStr, PathArguments, Result, Type};

use crate::attributes::{Attributes, docs, option, refuse, refuse_generics};

/// Which derive it is. All but `Provider` belong to the library `pulumi`.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Object,
    Config,
    Outputs,
    Component,
    Provider,
}

/// Attributes that contradict each other.
const CONFLICTS: [(&str, &str); 8] = [
    ("read_only", "write_only"),
    ("read_only", "replace"),
    ("read_only", "auto_name"),
    ("default", "computed"),
    ("default", "auto_name"),
    ("env", "auto_name"),
    ("computed", "auto_name"),
    ("computed", "write_only"),
];

impl Role {
    /// The attributes that have an effect on a struct, and on its fields.
    fn attributes(self) -> (String, String) {
        let (on_struct, on_field) = match self {
            Role::Object => (" check", "default check deprecated unrecorded"),
            Role::Config => (" check", "default check"),
            Role::Outputs => ("", "deprecated"),
            Role::Component => (" deprecated alias", "deprecated"),
            Role::Provider => (
                " check deprecated",
                "default check deprecated env replace auto_name computed write_only read_only \
                 unordered stable derived_from",
            ),
        };
        let on_field = format!("rename secret flatten {on_field}");
        (format!("token rename_all{on_struct}"), on_field)
    }

    /// The hidden module that generated code calls. Both libraries have the shapes there.
    pub fn runtime(self) -> TokenStream {
        match self {
            Role::Provider => quote!(::pulumi_provider::__private),
            _ => quote!(::pulumi::derived),
        }
    }
}

pub struct Struct<'a> {
    pub input: &'a DeriveInput,
    pub role: Role,
    pub attributes: Attributes,
    pub fields: Vec<Field<'a>>,
    /// Set if it stands for the fields of an enum's variant.
    pub variant: Option<Variant<'a>>,
}

/// A variant that is an object on the wire.
pub struct Variant<'a> {
    pub input: &'a syn::Variant,
    /// Its position among the members of its union.
    pub position: usize,
    /// The union's tag, and this variant's value of it.
    pub tag: Option<(&'a LitStr, &'a LitStr)>,
}

pub struct Field<'a> {
    pub input: &'a syn::Field,
    pub ident: &'a Ident,
    pub ty: &'a Type,
    /// Its name on the wire, or `None` if it is flattened.
    pub key: Option<LitStr>,
    pub attributes: Attributes,
}

impl<'a> Struct<'a> {
    pub fn parse(input: &'a DeriveInput, role: Role) -> Result<Struct<'a>> {
        let own = Attributes::parse(&input.attrs, &role.attributes().0)?;
        Struct::with_attributes(input, role, own, None)
    }

    /// Parses the fields of a struct whose own attributes are known.
    pub fn with_attributes(
        input: &'a DeriveInput,
        role: Role,
        own: Attributes,
        variant: Option<Variant<'a>>,
    ) -> Result<Struct<'a>> {
        let declared = named_fields(input)?;
        refuse_generics(&input.generics)?;
        let mut on_field = role.attributes().1;
        if variant.is_some() {
            // These have an effect only at the top level.
            on_field = on_field
                .replace(" unrecorded", "")
                .replace(" auto_name", "");
        }
        let case = own.rename_all.unwrap_or(str::to_lower_camel_case);
        let tag = variant.as_ref().and_then(|variant| variant.tag);
        let mut taken = Vec::from_iter(tag.map(|(tag, _)| tag.value()));
        let mut fields = Vec::new();
        for (input, ident) in declared {
            let attributes = Attributes::parse(&input.attrs, &on_field)?;
            let key = match attributes.has("flatten") {
                true => None,
                false => Some(attributes.wire_name(ident, case, &mut taken)?),
            };
            let ty = &input.ty;
            let field = Field {
                input,
                ident,
                ty,
                key,
                attributes,
            };
            field.check(role)?;
            fields.push(field);
        }
        Ok(Struct {
            input,
            role,
            attributes: own,
            fields,
            variant,
        })
    }

    /// The union's tag and its value, if this is a variant that has them.
    pub fn tag(&self) -> Option<(&LitStr, &LitStr)> {
        self.variant.as_ref()?.tag
    }

    /// The trait that has its `object_shape`: `of` for a struct, and `Variant<N>` for a variant.
    pub fn own_trait(&self, of: &TokenStream) -> TokenStream {
        let runtime = self.role.runtime();
        match &self.variant {
            Some(Variant { position, .. }) => quote!(#runtime::Variant<#position>),
            None => of.clone(),
        }
    }

    /// A variable's name for each field.
    pub fn locals(&self) -> Vec<Ident> {
        let local = |position| format_ident!("__field{position}");
        (0..self.fields.len()).map(local).collect()
    }

    /// The struct or the variant with these for its fields, as an expression or a pattern.
    pub fn literal(&self, values: &[impl ToTokens]) -> TokenStream {
        let names = self.fields.iter().map(|field| field.ident);
        match self
            .variant
            .as_ref()
            .map(|it| (&it.input.ident, &it.input.fields))
        {
            None => quote!(Self { #(#names: #values),* }),
            Some((variant, Fields::Unnamed(_))) => quote!(Self::#variant(#(#values),*)),
            Some((variant, _)) => quote!(Self::#variant { #(#names: #values),* }),
        }
    }

    /// The function `object_shape`, which other structs have in the trait `of`. `members` gives the members of a field's
    /// shape that depend on the library, and `rule` is the struct's own rule.
    pub fn shape(
        &self,
        of: &TokenStream,
        members: impl Fn(&Field) -> TokenStream,
        rule: Option<TokenStream>,
    ) -> TokenStream {
        let runtime = self.role.runtime();
        let fields = self.fields.iter().map(|field| {
            let (ty, attributes) = (field.ty, &field.attributes);
            let Some(key) = &field.key else {
                return quote!(__object.flatten(<#ty as #of>::object_shape()););
            };
            let flags = "unrecorded replace computed stable write_only read_only".split(' ');
            let flags = flags.filter_map(|flag| attributes.get(flag));
            let (docs, members) = (docs(&field.input.attrs), members(field));
            let deprecated = option(attributes.deprecated.as_ref());
            let (env, derived_from) = (&attributes.env, &attributes.derived_from);
            quote! {
                __object.fields.push(#runtime::FieldShape {
                    #(#flags: true,)*
                    #members
                    deprecated: #deprecated,
                    env: &[#(#env),*],
                    derived_from: &[#(#derived_from),*],
                    ..#runtime::field_shape::<#ty>(#key, #docs)
                });
            }
        });
        let info = type_info(self.input, &self.attributes, &runtime);
        let tag = self.tag().map(|(tag, value)| {
            let deprecated = option(self.attributes.deprecated.as_ref());
            quote!(#runtime::FieldShape::tag(#tag, #value, #deprecated))
        });
        quote! {
            #[allow(unused_mut)]
            fn object_shape() -> &'static #runtime::ObjectShape {
                static __SHAPE: ::std::sync::OnceLock<#runtime::ObjectShape> = ::std::sync::OnceLock::new();
                __SHAPE.get_or_init(|| {
                    let mut __object = #runtime::ObjectShape {
                        info: #info, fields: ::std::vec![#tag], rules: ::std::vec![#rule],
                    };
                    #(#fields)*
                    __object
                })
            }
        }
    }
}

/// Returns each field of a struct, with its name.
pub fn named_fields(input: &DeriveInput) -> Result<impl Iterator<Item = (&syn::Field, &Ident)>> {
    match &input.data {
        Data::Struct(data) if !matches!(data.fields, Fields::Unnamed(_)) => {
            Ok((data.fields.iter()).flat_map(|it| Some((it, it.ident.as_ref()?))))
        }
        _ => refuse(&input.ident, "this derive needs a struct with named fields"),
    }
}

/// An expression for the `TypeInfo` of a struct or an enum.
pub fn type_info(
    input: &DeriveInput,
    attributes: &Attributes,
    runtime: &TokenStream,
) -> TokenStream {
    let (name, docs) = (input.ident.unraw().to_string(), docs(&input.attrs));
    let [token, deprecated] =
        [&attributes.token, &attributes.deprecated].map(|it| option(it.as_ref()));
    quote! {
        #runtime::TypeInfo {
            module: ::core::module_path!(), name: #name, token: #token, docs: #docs, deprecated: #deprecated,
        }
    }
}

impl Field<'_> {
    /// Refuses attributes that cannot hold together, and reserved names.
    fn check(&self, role: Role) -> Result<()> {
        let attributes = &self.attributes;
        let may_be_absent = ["Option", "Vec", "BTreeMap", "HashMap"].map(|it| inside(self.ty, it));
        let may_be_absent = attributes.has("default") || may_be_absent.iter().any(Option::is_some);
        for key in &attributes.keys {
            let mut conflicts = CONFLICTS.iter().filter(|(_, other)| key == other);
            let message = if let Some((one, _)) = conflicts.find(|(one, _)| attributes.has(one)) {
                format!("a field cannot have both `{one}` and `{key}`")
            } else if self.key.is_none() && key != "flatten" {
                format!("`{key}` has no effect beside `flatten`: put it on the inner fields")
            } else if key == "read_only" && !may_be_absent {
                "inputs lack a `read_only` field: make it an `Option`, or give it a default".into()
            } else {
                continue;
            };
            return refuse(key, message);
        }
        let message = match (role, self.key.as_ref().map(LitStr::value).as_deref()) {
            (Role::Component, Some("urn")) => "every component has a `urn`: rename this output",
            (Role::Provider, Some(name)) if name.is_empty() || name.starts_with("__") => {
                "a property's name is not empty, and does not begin with `__`"
            }
            _ => return Ok(()),
        };
        refuse(&self.key, message)
    }

    /// Its type without the `Option` around it.
    pub fn without_option(&self) -> &Type {
        inside(self.ty, "Option").unwrap_or(self.ty)
    }

    /// Whether a builder must set it: it has no default, and is no `Option` or `Output` of one.
    pub fn is_required(&self) -> bool {
        let optional = inside(inside(self.ty, "Output").unwrap_or(self.ty), "Option");
        optional.is_none() && !self.attributes.has("default")
    }
}

/// The `T` of `Wrapper<T, …>`.
pub fn inside<'a>(ty: &'a Type, wrapper: &str) -> Option<&'a Type> {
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
