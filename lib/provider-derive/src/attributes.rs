//! What the two derives read in the same way.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::quote;
use syn::meta::ParseNestedMeta;
use syn::punctuated::Punctuated;
use syn::{Attribute, DeriveInput, Error, LitStr, Meta, Result, Token, bracketed, token};

/// Hands each item of each `#[pulumi(..)]` to `read`, with its name, which must be among `known`.
pub fn each(
    attributes: &[Attribute],
    known: &[&str],
    mut read: impl FnMut(&str, &ParseNestedMeta) -> Result<()>,
) -> Result<()> {
    let mut seen = BTreeSet::new();
    for attribute in attributes.iter().filter(|a| a.path().is_ident("pulumi")) {
        attribute.parse_nested_meta(|meta| {
            let Some(name) = known.iter().find(|name| meta.path.is_ident(name)) else {
                let known = known.join("`, `");
                return Err(meta.error(format!("unknown attribute; here there are `{known}`")));
            };
            if !seen.insert(name) {
                return Err(meta.error(format!("`{name}` is given twice")));
            }
            read(name, &meta)
        })?;
    }
    Ok(())
}

/// An expression for the doc comment, with a line end after each line.
pub fn docs(attributes: &[Attribute]) -> TokenStream {
    let lines = attributes.iter().filter_map(|a| match &a.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => Some(&pair.value),
        _ => None,
    });
    quote!(::core::concat!(#(#lines, "\n"),*))
}

/// `= "a"` or `= ["a", "b"]`.
pub fn strings(meta: &ParseNestedMeta) -> Result<Vec<LitStr>> {
    let input = meta.value()?;
    if !input.peek(token::Bracket) {
        return Ok(vec![input.parse()?]);
    }
    let inside;
    bracketed!(inside in input);
    let list = Punctuated::<LitStr, Token![,]>::parse_terminated(&inside)?;
    Ok(list.into_iter().collect())
}

/// `= "package:module:Name"` or `= "module:Name"`.
pub fn token(meta: &ParseNestedMeta) -> Result<LitStr> {
    let token: LitStr = meta.value()?.parse()?;
    let text = token.value();
    let is_part = |part: &str| {
        part.starts_with(|c: char| !c.is_ascii_digit())
            && (part.chars()).all(|c| c.is_ascii_alphanumeric() || "._/-".contains(c))
    };
    if matches!(text.split(':').count(), 2 | 3) && text.split(':').all(is_part) {
        return Ok(token);
    }
    let cure = "a token is `package:module:Name`, or `module:Name` in whichever package serves it";
    Err(Error::new(token.span(), cure))
}

/// An expression for an `Option` of this.
pub fn option(value: &Option<impl quote::ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}

pub fn refuse_generics(input: &DeriveInput) -> Result<()> {
    if input.generics.params.is_empty() {
        return Ok(());
    }
    let reason = "a schema has no generic types: write a type for each use, with owned fields";
    Err(Error::new_spanned(&input.generics, reason))
}
