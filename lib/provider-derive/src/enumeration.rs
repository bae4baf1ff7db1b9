//! `#[derive(Enum)]`.

use std::collections::BTreeSet;

use heck::{ToKebabCase, ToLowerCamelCase, ToShoutySnakeCase, ToSnakeCase};
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Error, Fields, LitStr, Result};

use crate::attributes::{self, docs, option};

fn case(name: &LitStr) -> Result<fn(&str) -> String> {
    Ok(match name.value().as_str() {
        "snake_case" => str::to_snake_case,
        "SCREAMING_SNAKE_CASE" => str::to_shouty_snake_case,
        "kebab-case" => str::to_kebab_case,
        "camelCase" => str::to_lower_camel_case,
        _ => {
            let cure = "use `snake_case`, `SCREAMING_SNAKE_CASE`, `kebab-case` or `camelCase`";
            return Err(Error::new(name.span(), cure));
        }
    })
}

pub fn derive(input: &DeriveInput) -> Result<TokenStream> {
    let name = &input.ident;
    let Data::Enum(data) = &input.data else {
        let cure = "`Enum` is for enums; derive `Object` for a struct";
        return Err(Error::new(name.span(), cure));
    };
    attributes::refuse_generics(input)?;
    let mut token = None;
    let mut spell: fn(&str) -> String = str::to_owned;
    attributes::each(&input.attrs, &["token", "rename_all"], |key, meta| {
        match key {
            "token" => token = Some(attributes::token(meta)?),
            _ => spell = case(&meta.value()?.parse()?)?,
        }
        Ok(())
    })?;

    let (mut variants, mut values, mut shapes) = (Vec::new(), Vec::new(), Vec::new());
    let mut taken = BTreeSet::new();
    let mut other = None;
    for variant in &data.variants {
        let ident = &variant.ident;
        let label = ident.unraw().to_string();
        let mut value = LitStr::new(&spell(&label), ident.span());
        let (mut deprecated, mut is_other) = (None::<LitStr>, false);
        let known = ["rename", "deprecated", "other"];
        attributes::each(&variant.attrs, &known, |key, meta| {
            match key {
                "rename" => value = meta.value()?.parse()?,
                "deprecated" => deprecated = Some(meta.value()?.parse()?),
                _ => is_other = true,
            }
            Ok(())
        })?;
        match &variant.fields {
            Fields::Unnamed(one) if is_other && other.is_none() && one.unnamed.len() == 1 => {
                other = Some(ident);
                continue;
            }
            Fields::Unit if !is_other => {}
            _ => {
                let cure = "a variant has no fields, but for one `#[pulumi(other)] Other(String)`";
                return Err(Error::new(ident.span(), cure));
            }
        }
        if !taken.insert(value.value()) {
            let reason = format!("two variants have the value `{}`", value.value());
            return Err(Error::new(value.span(), reason));
        }
        let (docs, deprecated) = (docs(&variant.attrs), option(&deprecated));
        shapes.push(quote! {
            __private::VariantShape { name: #label, value: #value, docs: #docs, deprecated: #deprecated }
        });
        variants.push(ident);
        values.push(value);
    }
    if variants.is_empty() {
        return Err(Error::new(name.span(), "an enum needs a listed value"));
    }

    let label = name.unraw().to_string();
    let (docs, token, open) = (docs(&input.attrs), option(&token), other.is_some());
    let other_text = other.map(|other| quote!(Self::#other(text) => text,));
    let unlisted = match other {
        Some(other) => quote!(::core::result::Result::Ok(Self::#other(text.into()))),
        None => quote!(::core::result::Result::Err(SHAPE.unlisted(text))),
    };
    Ok(quote! {
        const _: () = {
            use ::pulumi_provider::__private;

            static SHAPE: __private::EnumShape = __private::EnumShape {
                name: #label, token: #token, docs: #docs, open: #open, variants: &[#(#shapes),*],
            };

            impl #name {
                /// The value as a program writes it.
                #[allow(dead_code)]
                pub fn as_str(&self) -> &str {
                    match self { #(Self::#variants => #values,)* #other_text }
                }
            }

            impl ::core::str::FromStr for #name {
                type Err = ::pulumi_provider::Error;

                fn from_str(text: &str) -> ::pulumi_provider::Result<Self> {
                    match text {
                        #(#values => ::core::result::Result::Ok(Self::#variants),)*
                        _ => #unlisted,
                    }
                }
            }

            impl ::pulumi_provider::Property for #name {
                type Plain = ::std::string::String;

                fn shape() -> __private::Shape {
                    __private::Shape::Enum(&SHAPE)
                }

                fn encode(&self) -> __private::Converted<::pulumi_provider::Value> {
                    ::core::result::Result::Ok(self.as_str().into())
                }

                fn decode(value: ::pulumi_provider::Value) -> __private::Converted<Self> {
                    __private::parse(&SHAPE, value)
                }
            }
        };
    })
}
