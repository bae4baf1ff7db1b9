//! The code for a derived enum.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Error, Fields, Result};

use crate::attributes::{Attributes, docs, option};
use crate::model::refuse_generics;
use crate::record::as_input;

pub fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let name = &input.ident;
    refuse_generics(&input.generics)?;
    let variants = match &input.data {
        Data::Enum(data) if !data.variants.is_empty() => &data.variants,
        _ => return Err(Error::new_spanned(name, "this derive needs variants")),
    };
    let (mut values, mut choices) = (Vec::new(), Vec::new());
    for variant in variants {
        if !matches!(variant.fields, Fields::Unit) {
            let message = "a variant is text on the wire, so it cannot have fields";
            return Err(Error::new_spanned(&variant.fields, message));
        }
        let attributes = Attributes::parse(&variant.attrs, &["rename"])?;
        let value = attributes.wire_name(&variant.ident, values.iter())?;
        let (name, docs) = (variant.ident.unraw().to_string(), docs(&variant.attrs));
        choices.push(quote!(::pulumi::derived::Choice { name: #name, value: #value, docs: #docs }));
        values.push(value);
    }
    let token = option(Attributes::parse(&input.attrs, &["token"])?.token);
    let (text, docs, as_input) = (name.unraw().to_string(), docs(&input.attrs), as_input(name));
    let idents: Vec<_> = variants.iter().map(|variant| &variant.ident).collect();
    let positions = 0..idents.len();
    Ok(quote! {
        const _: () = {
            const __CHOICES: &::pulumi::derived::Choices = &::pulumi::derived::Choices {
                module: ::core::module_path!(),
                name: #text,
                token: #token,
                docs: #docs,
                choices: &[#(#choices),*],
            };

            impl ::pulumi::Type for #name {
                ::pulumi::__opaque_type!();

                fn read(__plain: ::pulumi::sdk::Plain) -> ::core::result::Result<Self, ::pulumi::sdk::Failure> {
                    ::pulumi::derived::from_plain(__plain)
                }

                fn ty() -> ::pulumi::derived::Ty {
                    ::pulumi::derived::Ty::Enum(__CHOICES)
                }
            }

            impl ::pulumi::derived::Field for #name {
                type Type = Self;
                type Timing = ::pulumi::sdk::Now;

                fn from_given(__given: ::pulumi::derived::Given<'_>) -> ::core::option::Option<Self> {
                    match __given.choice(__CHOICES)? {
                        #(#positions => ::core::option::Option::Some(Self::#idents),)*
                        _ => ::core::option::Option::None,
                    }
                }

                fn to_expr(&self) -> ::pulumi::sdk::Expr {
                    ::pulumi::OptionalInput::<::std::string::String>::into_expr(match self {
                        #(Self::#idents => #values,)*
                    })
                }
            }

            #[diagnostic::do_not_recommend]
            impl ::pulumi::sdk::Accepts<#name> for ::std::string::String {}

            #as_input
        };
    })
}
