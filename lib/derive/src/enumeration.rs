//! Writes the code for a derived enum whose values are strings.

use heck::ToLowerCamelCase;
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{DeriveInput, Fields, Ident, Result, Variant};

use crate::attributes::{Attributes, Case, docs, option, refuse};
use crate::model::{Role, type_info};
use crate::program::value_impls;

/// The variants of an enum that are strings on the wire.
pub struct Strings {
    /// The static `__SHAPE` and the function `__from_text`.
    pub items: TokenStream,
    /// A pattern for each variant, with an expression for its text.
    pub texts: Vec<(TokenStream, TokenStream)>,
}

/// How the variants of an enum are spelled on the wire.
pub fn variant_case(own: &Attributes, role: Role) -> Case {
    // These spellings are in users' state, so the two libraries' defaults can never be made one.
    let default: Case = match role {
        Role::Provider => str::to_owned,
        _ => str::to_lower_camel_case,
    };
    own.rename_all.unwrap_or(default)
}

impl Strings {
    pub fn parse(
        input: &DeriveInput,
        own: &Attributes,
        role: Role,
        variants: &[&Variant],
    ) -> Result<Strings> {
        let (name, runtime) = (&input.ident, role.runtime());
        let (mut texts, mut taken, mut shapes) = (Vec::new(), Vec::new(), Vec::new());
        let (mut listed, mut other) = (Vec::new(), None);
        for variant in variants {
            let ident = &variant.ident;
            let attributes = Attributes::parse(&variant.attrs, "rename deprecated other")?;
            if attributes.has("other") {
                let has_one =
                    matches!(&variant.fields, Fields::Unnamed(it) if it.unnamed.len() == 1);
                if !has_one || other.is_some() {
                    return refuse(ident, "`other` is for one variant, such as `Other(String)`");
                }
                other = Some(quote!(#name::#ident(__text.into())));
                texts.push((quote!(#name::#ident(__text)), quote!(__text)));
                continue;
            }
            let value = attributes.wire_name(ident, variant_case(own, role), &mut taken)?;
            let (label, docs) = (ident.unraw().to_string(), docs(&variant.attrs));
            let deprecated = option(attributes.deprecated);
            shapes.push(quote! {
                #runtime::VariantShape { name: #label, value: #value, docs: #docs, deprecated: #deprecated }
            });
            listed.push(quote!(#value => ::core::option::Option::Some(#name::#ident),));
            texts.push((quote!(#name::#ident), quote!(#value)));
        }
        if listed.is_empty() {
            return refuse(name, "an enum needs a listed value");
        }
        let (info, open) = (type_info(input, own, &runtime), other.is_some());
        let other = option(other);
        let items = quote! {
            static __SHAPE: #runtime::EnumShape =
                #runtime::EnumShape { info: #info, open: #open, variants: &[#(#shapes),*] };

            fn __from_text(__text: &::core::primitive::str) -> ::core::option::Option<#name> {
                match __text { #(#listed)* _ => #other }
            }
        };
        Ok(Strings { items, texts })
    }
}

pub fn expand(name: &Ident, role: Role, Strings { items, texts }: Strings) -> TokenStream {
    let arms = texts
        .iter()
        .map(|(pattern, text)| quote!(#pattern => #text,));
    let impls = match role {
        Role::Provider => for_provider(name),
        _ => for_program(name),
    };
    quote! {
        const _: () = {
            #items

            fn __to_text(__value: &#name) -> &::core::primitive::str {
                match __value { #(#arms)* }
            }

            #impls
        };
    }
}

fn for_program(name: &Ident) -> TokenStream {
    let shape = quote!(::pulumi::derived::Shape::Enum(&__SHAPE));
    let from_given = quote!(__from_text(&__given.plain::<::std::string::String>(&#shape)?));
    let to_expr = quote!(::pulumi::Value::from(__to_text(self)).into());
    let impls = value_impls(
        name,
        quote!(::pulumi::__opaque_type!();),
        [shape, from_given, to_expr],
    );
    quote! {
        #impls

        #[diagnostic::do_not_recommend]
        impl ::pulumi::sdk::Accepts<#name> for ::std::string::String {}
    }
}

fn for_provider(name: &Ident) -> TokenStream {
    let runtime = Role::Provider.runtime();
    quote! {
        impl #name {
            /// The value as a program writes it.
            #[allow(dead_code)]
            pub fn as_str(&self) -> &str {
                __to_text(self)
            }
        }

        impl ::core::str::FromStr for #name {
            type Err = ::pulumi_provider::Error;

            fn from_str(__text: &str) -> ::pulumi_provider::Result<Self> {
                __from_text(__text).ok_or_else(|| #runtime::unlisted(&__SHAPE, __text))
            }
        }

        impl ::pulumi_provider::Property for #name {
            type Plain = ::std::string::String;

            fn shape() -> #runtime::Shape {
                #runtime::Shape::Enum(&__SHAPE)
            }

            fn encode(&self) -> #runtime::Converted<::pulumi_provider::Value> {
                ::core::result::Result::Ok(__to_text(self).into())
            }

            fn decode(__value: ::pulumi_provider::Value) -> #runtime::Converted<Self> {
                #runtime::decode_string(&__SHAPE, __from_text, &__value)
            }
        }
    }
}
