//! Reads `#[pulumi(…)]` and doc comments.

use heck::ToLowerCamelCase;
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Attribute, Error, Expr, ExprLit, Ident, Lit, LitStr, Meta, Result, Token};

/// All that `#[pulumi(…)]` can say, on anything.
#[derive(Default)]
pub struct Attributes {
    pub token: Option<LitStr>,
    pub aliases: Vec<LitStr>,
    pub rename: Option<LitStr>,
    pub deprecated: Option<LitStr>,
    /// `Some(None)` if it has no value.
    pub default: Option<Option<Expr>>,
    pub secret: bool,
    pub unrecorded: bool,
}

impl Attributes {
    pub fn parse(attributes: &[Attribute], allowed: &[&str]) -> Result<Attributes> {
        let (mut all, mut seen) = (Attributes::default(), Vec::new());
        for attribute in attributes.iter().filter(|it| it.path().is_ident("pulumi")) {
            attribute.parse_nested_meta(|meta| {
                let key = meta.path.require_ident()?.to_string();
                let text = || meta.value()?.parse::<LitStr>();
                match key.as_str() {
                    key if !allowed.contains(&key) => {
                        let allowed = allowed.join("`, `");
                        return Err(meta.error(format!("`{key}` is not one of `{allowed}`")));
                    }
                    "alias" => all.aliases.push(token(text()?)?),
                    _ if seen.contains(&key) => {
                        return Err(meta.error(format!("`{key}` is given twice")));
                    }
                    "token" => all.token = Some(token(text()?)?),
                    "rename" => all.rename = Some(text()?),
                    "deprecated" => all.deprecated = Some(text()?),
                    "default" if meta.input.peek(Token![=]) => {
                        all.default = Some(Some(meta.value()?.parse()?));
                    }
                    "default" => all.default = Some(None),
                    "secret" => all.secret = true,
                    _ => all.unrecorded = true,
                }
                seen.push(key);
                Ok(())
            })?;
        }
        Ok(all)
    }

    /// The name on the wire of what is called `ident` in Rust, which must not be among `taken`.
    pub fn wire_name<'a>(
        &self,
        ident: &Ident,
        mut taken: impl Iterator<Item = &'a String>,
    ) -> Result<String> {
        let name = (self.rename.as_ref()).map_or_else(|| camel_case(ident), LitStr::value);
        match taken.any(|other| *other == name) {
            false => Ok(name),
            true => Err(Error::new_spanned(
                ident,
                format!("another is also named `{name}` on the wire: rename one"),
            )),
        }
    }
}

pub fn camel_case(ident: &Ident) -> String {
    ident.unraw().to_string().to_lower_camel_case()
}

fn token(text: LitStr) -> Result<LitStr> {
    let value = text.value();
    let is_part = |part: &str| {
        let allowed = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
        !part.is_empty() && part.chars().all(allowed)
    };
    match value.split(':').count() == 3 && value.split(':').all(is_part) {
        true => Ok(text),
        false => Err(Error::new_spanned(
            text,
            "a token is `package:module:Type`, as in `acme:index:Site`",
        )),
    }
}

pub fn doc_attributes(attributes: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    let is_doc =
        |it: &&Attribute| matches!(&it.meta, Meta::NameValue(it) if it.path.is_ident("doc"));
    attributes.iter().filter(is_doc)
}

/// An expression for the text of the doc comments. A line may be a macro, such as `include_str!`.
pub fn docs(attributes: &[Attribute]) -> TokenStream {
    let lines = doc_attributes(attributes).filter_map(|it| it.meta.require_name_value().ok());
    let lines = lines.map(|line| match &line.value {
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) => {
            let text = text.value();
            let text = text.strip_prefix(' ').unwrap_or(&text);
            quote!(#text)
        }
        other => quote!(#other),
    });
    quote!(::core::concat!(#(#lines, "\n"),*))
}

pub fn option(value: Option<impl quote::ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}
