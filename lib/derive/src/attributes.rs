//! Reads `#[pulumi(…)]` and doc comments.

use heck::{ToKebabCase, ToLowerCamelCase, ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Error, Expr, ExprLit, Ident, Lit, LitInt, LitStr, Meta, Result, Token, token,
};

/// Turns a name in Rust into its name on the wire.
pub type Case = fn(&str) -> String;

/// All that `#[pulumi(…)]` can say, on anything.
#[derive(Default)]
pub struct Attributes {
    /// The name of each attribute that was given.
    pub keys: Vec<Ident>,
    pub token: Option<LitStr>,
    pub tag: Option<LitStr>,
    pub aliases: Vec<LitStr>,
    pub prefix: Option<LitStr>,
    pub rename: Option<LitStr>,
    pub rename_all: Option<Case>,
    pub deprecated: Option<LitStr>,
    /// The expression after `default =`.
    pub default: Option<Expr>,
    pub check: Option<Expr>,
    pub env: Vec<LitStr>,
    pub derived_from: Vec<LitStr>,
    /// The number in `auto_name(max = …)`.
    pub longest_name: Option<LitInt>,
}

impl Attributes {
    /// Parses the attributes, whose names must be among the words of `allowed`.
    pub fn parse(attributes: &[Attribute], allowed: &str) -> Result<Attributes> {
        let mut all = Attributes::default();
        for attribute in attributes.iter().filter(|it| it.path().is_ident("pulumi")) {
            attribute.parse_nested_meta(|meta| all.add(&meta, allowed))?;
        }
        Ok(all)
    }

    fn add(&mut self, meta: &ParseNestedMeta, allowed: &str) -> Result<()> {
        let key = meta.path.require_ident()?;
        let (text, has_value) = (|| meta.value()?.parse(), meta.input.peek(Token![=]));
        match key.to_string().as_str() {
            name if !allowed.split(' ').any(|it| it == name) => {
                let allowed = allowed.replace(' ', "`, `");
                return refuse(key, format!("`{key}` is not one of `{allowed}`"));
            }
            "alias" => self.aliases.push(token(text()?, 3)?),
            name if self.has(name) => return refuse(key, format!("`{key}` is given twice")),
            "token" => self.token = Some(token(text()?, 2)?),
            "tag" => self.tag = Some(text()?),
            "prefix" => self.prefix = Some(text()?),
            "rename" => self.rename = Some(text()?),
            "rename_all" => self.rename_all = Some(case(&text()?)?),
            "deprecated" => self.deprecated = Some(text()?),
            "default" if has_value => self.default = Some(meta.value()?.parse()?),
            "check" => self.check = Some(meta.value()?.parse()?),
            "env" => self.env = strings(meta)?,
            "derived_from" => self.derived_from = strings(meta)?,
            "auto_name" if meta.input.peek(token::Paren) => meta.parse_nested_meta(|inner| {
                if !inner.path.is_ident("max") {
                    return Err(inner.error("write `auto_name` or `auto_name(max = 63)`"));
                }
                let max = self.longest_name.insert(inner.value()?.parse()?);
                match max.base10_parse::<usize>()? {
                    9.. => Ok(()),
                    _ => refuse(max, "a name needs at least 9 characters, 8 for its suffix"),
                }
            })?,
            _ if has_value => return refuse(key, format!("`{key}` takes no value")),
            _ => {}
        }
        self.keys.push(key.clone());
        Ok(())
    }

    pub fn get(&self, key: &str) -> Option<&Ident> {
        self.keys.iter().find(|given| *given == key)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// The name on the wire of what is called `ident` in Rust. It joins the `taken` ones.
    pub fn wire_name(&self, ident: &Ident, case: Case, taken: &mut Vec<String>) -> Result<LitStr> {
        let derived = || LitStr::new(&case(&ident.unraw().to_string()), ident.span());
        let name = self.rename.clone().unwrap_or_else(derived);
        let text = name.value();
        if taken.contains(&text) {
            return refuse(
                name,
                format!("another is also `{text}` on the wire: rename one"),
            );
        }
        taken.push(text);
        Ok(name)
    }
}

/// A compile error that underlines `at`.
pub fn refuse<T>(at: impl ToTokens, message: impl std::fmt::Display) -> Result<T> {
    Err(Error::new_spanned(at, message))
}

pub fn refuse_generics(generics: &syn::Generics) -> Result<()> {
    match generics.params.is_empty() {
        true => Ok(()),
        false => refuse(
            generics,
            "a schema has no generics: write a type for each use",
        ),
    }
}

fn case(name: &LitStr) -> Result<Case> {
    Ok(match name.value().as_str() {
        "camelCase" => str::to_lower_camel_case,
        "PascalCase" => str::to_upper_camel_case,
        "snake_case" => str::to_snake_case,
        "SCREAMING_SNAKE_CASE" => str::to_shouty_snake_case,
        "kebab-case" => str::to_kebab_case,
        _ => {
            let hint = "use `camelCase`, `PascalCase`, `snake_case`, `SCREAMING_SNAKE_CASE` or `kebab-case`";
            return refuse(name, hint);
        }
    })
}

/// Checks that a token has from `fewest_parts` to three parts.
pub fn token(text: LitStr, fewest_parts: usize) -> Result<LitStr> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
    let is_part = |part: &str| !part.is_empty() && part.chars().all(is_allowed);
    let value = text.value();
    match (fewest_parts..=3).contains(&value.split(':').count()) && value.split(':').all(is_part) {
        true => Ok(text),
        false => refuse(
            text,
            "a token is `package:module:Type`, as in `acme:index:Site`",
        ),
    }
}

/// Parses `= "a"` or `= ["a", "b"]`.
fn strings(meta: &ParseNestedMeta) -> Result<Vec<LitStr>> {
    let input = meta.value()?;
    if !input.peek(token::Bracket) {
        return Ok(vec![input.parse()?]);
    }
    let inside;
    syn::bracketed!(inside in input);
    let list = Punctuated::<LitStr, Token![,]>::parse_terminated(&inside)?;
    Ok(list.into_iter().collect())
}

/// The text, if the expression is a string literal.
pub fn as_string(expression: &Expr) -> Option<String> {
    match expression {
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) => Some(text.value()),
        _ => None,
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
    let lines = lines.map(|line| match as_string(&line.value) {
        Some(text) => text.strip_prefix(' ').unwrap_or(&text).to_token_stream(),
        None => line.value.to_token_stream(),
    });
    quote!(::core::concat!(#(#lines, "\n"),*))
}

/// An expression for an `Option` of this.
pub fn option(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}
