//! Writes the code for a derived enum.

use heck::ToLowerCamelCase;
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Fields, Ident, Result};

use crate::attributes::{Attributes, Case, docs, option, refuse, refuse_generics};
use crate::model::{Role, type_info};
use crate::program::value_impls;

pub fn expand(input: &DeriveInput, role: Role) -> Result<TokenStream> {
    let (name, runtime) = (&input.ident, role.runtime());
    let Data::Enum(data) = &input.data else {
        return refuse(name, "`Enum` is for enums; derive `Object` for a struct");
    };
    refuse_generics(&input.generics)?;
    // These spellings are in users' state, so the two libraries' defaults can never be made one.
    let (default_case, impls): (Case, _) = match role {
        Role::Provider => (str::to_owned, for_provider(name)),
        _ => (str::to_lower_camel_case, for_program(name)),
    };
    let own = Attributes::parse(&input.attrs, "token rename_all")?;
    let case = own.rename_all.unwrap_or(default_case);
    let (mut idents, mut values, mut shapes, mut other) =
        (Vec::new(), Vec::new(), Vec::new(), None);
    for variant in &data.variants {
        let ident = &variant.ident;
        let attributes = Attributes::parse(&variant.attrs, "rename deprecated other")?;
        match (&variant.fields, attributes.has("other")) {
            (Fields::Unit, false) => idents.push(ident),
            (Fields::Unnamed(one), true) if other.is_none() && one.unnamed.len() == 1 => {
                other = Some(ident);
                continue;
            }
            _ => {
                let hint = "a variant has no fields, but for one `#[pulumi(other)] Other(String)`";
                return refuse(ident, hint);
            }
        }
        let value = attributes.wire_name(ident, case, &mut values)?;
        let (label, docs) = (ident.unraw().to_string(), docs(&variant.attrs));
        let deprecated = option(attributes.deprecated);
        shapes.push(quote! {
            #runtime::VariantShape { name: #label, value: #value, docs: #docs, deprecated: #deprecated }
        });
    }
    if idents.is_empty() {
        return refuse(name, "an enum needs a listed value");
    }
    let (info, open) = (type_info(input, &own, &runtime), other.is_some());
    let from_other = option(other.map(|other| quote!(#name::#other(__text.into()))));
    let other = other.iter();
    Ok(quote! {
        const _: () = {
            static __SHAPE: #runtime::EnumShape =
                #runtime::EnumShape { info: #info, open: #open, variants: &[#(#shapes),*] };

            fn __to_text(__value: &#name) -> &::core::primitive::str {
                match __value { #(#name::#idents => #values,)* #(#name::#other(__text) => __text,)* }
            }

            fn __from_text(__text: &::core::primitive::str) -> ::core::option::Option<#name> {
                match __text {
                    #(#values => ::core::option::Option::Some(#name::#idents),)*
                    _ => #from_other,
                }
            }

            #impls
        };
    })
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
                __value.as_str().and_then(__from_text).ok_or_else(|| #runtime::mismatch::<Self>(&__value))
            }
        }
    }
}
