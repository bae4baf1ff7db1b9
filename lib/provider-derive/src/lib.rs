//! The derives of `pulumi_provider`, which re-exports and documents them.
//!
//! They describe a type and convert it, and nothing more: all behaviour is in `pulumi_provider`.
//! An attribute that would have no effect must be a compile error, never ignored.

mod attributes;
mod enumeration;
mod object;

use proc_macro::TokenStream;
use syn::{DeriveInput, Error, parse_macro_input};

/// Implements `Object` for a struct with named fields. The trait lists the attributes.
#[proc_macro_derive(Object, attributes(pulumi))]
pub fn object(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let code = object::derive(&input);
    code.unwrap_or_else(Error::into_compile_error).into()
}

/// Makes an enum of unit variants a `Property` whose values are strings, and gives it `as_str`
/// and `FromStr`.
///
/// | `#[pulumi(..)]` | On | Meaning |
/// |---|---|---|
/// | `token = "pkg:module:Name"` | the enum | Its name in the schema. |
/// | `rename_all = "snake_case"` | the enum | Also `SCREAMING_SNAKE_CASE`, `kebab-case`, `camelCase`. |
/// | `rename = "text"` | a variant | Its value, which is otherwise its name. |
/// | `deprecated = "why"` | a variant | A warning for those who use it. |
/// | `other` | `Other(String)` | Takes every value that is not listed. |
#[proc_macro_derive(Enum, attributes(pulumi))]
pub fn enumeration(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let code = enumeration::derive(&input);
    code.unwrap_or_else(Error::into_compile_error).into()
}

#[cfg(test)]
mod tests;
