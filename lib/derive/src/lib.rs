//! The derives that `pulumi` exports with its feature `derive`.
//!
//! They only list a type's fields for `pulumi::derived`, which has the logic. They must never
//! accept an attribute and then ignore it, and a program without the feature must not compile them.

mod attributes;
mod builder;
mod choices;
mod methods;
mod model;
mod record;

use model::Role;
use proc_macro::TokenStream;
use syn::{DeriveInput, ItemImpl, parse_macro_input};

fn emit(code: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    code.unwrap_or_else(syn::Error::into_compile_error).into()
}

fn derive(input: TokenStream, role: Role) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    emit(record::expand(&input, role))
}

/// Makes a struct the arguments of a component or of a method, or a part of any derived struct.
///
/// It gets `builder()`, with a setter for each field, and an `Output` of it gets a getter for each.
/// A field is required unless it is an `Option` or has a default. Only an `Output` field takes an
/// output. On the wire a field's name is in camel case.
///
/// | on a field, `#[pulumi(…)]` | effect |
/// |---|---|
/// | `default = VALUE`, `default` | the value if none is given; without one, that of `Default` |
/// | `secret` | makes the value secret; the field must be an `Output` |
/// | `rename = "name"` | its name on the wire |
/// | `deprecated = "why"` | marks it in the schema |
/// | `unrecorded` | keeps it out of the component's inputs in the state, so that the component need not wait for it |
///
/// On the struct, `#[pulumi(token = "package:module:Type")]` names it in a schema.
#[proc_macro_derive(Object, attributes(pulumi))]
pub fn object(input: TokenStream) -> TokenStream {
    derive(input, Role::Object)
}

/// Makes a struct something that `ctx.config().load()` reads, or a part of such a struct.
///
/// Its fields take `default`, `secret` and `rename`, as those of an [`Object`](macro@Object) do.
#[proc_macro_derive(Config, attributes(pulumi))]
pub fn config(input: TokenStream) -> TokenStream {
    derive(input, Role::Config)
}

/// Makes a struct of `Output` fields the outputs of a stack, or the result of a method.
///
/// Its fields take `secret`, `rename` and `deprecated`, as those of an [`Object`](macro@Object) do.
#[proc_macro_derive(Outputs, attributes(pulumi))]
pub fn outputs(input: TokenStream) -> TokenStream {
    derive(input, Role::Outputs)
}

/// Makes a struct of `Output` fields a component, whose code is its `impl Construct`.
///
/// It needs `#[pulumi(token = "package:module:Type")]`, and takes `alias = "…"` for each token that
/// it had before. It gets `builder()`, and a getter for each field. Its fields take `secret`,
/// `rename` and `deprecated`, as those of an [`Object`](macro@Object) do.
#[proc_macro_derive(Component, attributes(pulumi))]
pub fn component(input: TokenStream) -> TokenStream {
    derive(input, Role::Component)
}

/// Makes an enum without fields the type of a field, or of an output.
///
/// On the wire a variant is its name in camel case, or what `#[pulumi(rename = "…")]` says. On the
/// enum, `#[pulumi(token = "package:module:Type")]` names it in a schema.
#[proc_macro_derive(Enum, attributes(pulumi))]
pub fn enumeration(input: TokenStream) -> TokenStream {
    emit(choices::expand(&parse_macro_input!(input as DeriveInput)))
}

/// Offers the `pub` methods in a component's `impl` to the programs that its provider serves.
///
/// A method takes `&self`, then `&Context` if it needs one, then an [`Object`](macro@Object) if it
/// has arguments. It returns [`Outputs`](macro@Outputs) or `()`, or a `Result` of either.
#[proc_macro_attribute]
pub fn methods(arguments: TokenStream, input: TokenStream) -> TokenStream {
    parse_macro_input!(arguments as syn::parse::Nothing);
    let mut code = input.clone();
    code.extend(emit(methods::expand(&parse_macro_input!(
        input as ItemImpl
    ))));
    code
}

#[cfg(test)]
mod tests;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/components.md")]
struct Manual;
