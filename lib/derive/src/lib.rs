//! The derives of `pulumi`, with its feature `derive`, of `pulumi_provider` and of `pulumi_settings`.
//!
//! They describe a type and convert it, and leave all logic to those libraries. They must never
//! accept an attribute and then ignore it, and a program without the feature must not compile them.
//! The manual lists the attributes, under "Attributes" in `docs/components.md`.

mod attributes;
mod builder;
mod enumeration;
mod methods;
mod model;
mod program;
mod provider;
mod settings;
mod union;

use attributes::{Attributes, refuse, refuse_generics};
use enumeration::Strings;
use model::{Role, Struct};
use proc_macro::TokenStream;
use syn::{Data, DeriveInput, parse_macro_input};

type Code = syn::Result<proc_macro2::TokenStream>;

fn emit(code: Code) -> TokenStream {
    code.unwrap_or_else(syn::Error::into_compile_error).into()
}

fn structure(input: &DeriveInput, role: Role) -> Code {
    let model = Struct::parse(input, role)?;
    match role {
        Role::Provider => Ok(provider::expand(&model)),
        _ => program::expand(&model),
    }
}

fn any_enum(input: &DeriveInput, role: Role) -> Code {
    let Data::Enum(data) = &input.data else {
        return refuse(
            &input.ident,
            "`Enum` is for enums; derive `Object` for a struct",
        );
    };
    refuse_generics(&input.generics)?;
    let own = Attributes::parse(&input.attrs, "token rename_all tag")?;
    let (mut strings, mut others) = (Vec::new(), Vec::new());
    for variant in &data.variants {
        let attributes =
            Attributes::parse(&variant.attrs, "rename deprecated other token rename_all")?;
        let is_string = matches!(variant.fields, syn::Fields::Unit) || attributes.has("other");
        match is_string && own.tag.is_none() {
            true => strings.push(variant),
            false => others.push(variant),
        }
    }
    if others.is_empty() {
        let strings = Strings::parse(input, &own, role, &strings)?;
        return Ok(enumeration::expand(&input.ident, role, strings));
    }
    union::expand(input, &own, role, &strings, &others)
}

/// Makes a struct the arguments of a component or of a method, or a part of any derived struct.
///
/// It gets `builder()`, with a setter for each field, and an `Output` of it gets a getter for each.
/// A field is required unless it is an `Option` or has a default. Only an `Output` field takes an
/// output. On the wire a field's name is in camel case.
///
/// In `#[pulumi(…)]` the struct takes `token`, `rename_all` and `check`. A field takes `rename`,
/// `secret`, `flatten`, `default`, `check`, `deprecated` and `unrecorded`.
#[proc_macro_derive(Object, attributes(pulumi))]
pub fn object(input: TokenStream) -> TokenStream {
    emit(structure(&parse_macro_input!(input), Role::Object))
}

/// Makes a struct something that `ctx.config().load()` reads, or a part of such a struct.
///
/// It takes the attributes of an [`Object`](macro@Object), except `deprecated` and `unrecorded`.
#[proc_macro_derive(Config, attributes(pulumi))]
pub fn config(input: TokenStream) -> TokenStream {
    emit(structure(&parse_macro_input!(input), Role::Config))
}

/// Makes a struct of `Output` fields the outputs of a stack, or the result of a method.
///
/// It takes the attributes of an [`Object`](macro@Object), except `default`, `check` and `unrecorded`.
#[proc_macro_derive(Outputs, attributes(pulumi))]
pub fn outputs(input: TokenStream) -> TokenStream {
    emit(structure(&parse_macro_input!(input), Role::Outputs))
}

/// Makes a struct of `Output` fields a component, whose code is its `impl Construct`.
///
/// It gets `builder()`, and a getter for each field. It needs `#[pulumi(token = "package:module:Type")]`,
/// and takes `deprecated`, an `alias` for each former token, and what [`Outputs`](macro@Outputs) takes.
#[proc_macro_derive(Component, attributes(pulumi))]
pub fn component(input: TokenStream) -> TokenStream {
    emit(structure(&parse_macro_input!(input), Role::Component))
}

/// Makes an enum the type of a field, or of an output.
///
/// On the wire a variant without fields is its name in camel case, and one that holds a value is that
/// value. With `#[pulumi(tag = "kind")]` each variant is an object, whose property `kind` has its name.
///
/// In `#[pulumi(…)]` the enum takes `tag`, `token` and `rename_all`. A variant takes `rename`,
/// `deprecated` and `other`, and `token` and `rename_all` if it is an object.
#[proc_macro_derive(Enum, attributes(pulumi))]
pub fn enumeration(input: TokenStream) -> TokenStream {
    emit(any_enum(&parse_macro_input!(input), Role::Object))
}

/// Makes a struct the inputs, state or configuration of a provider, or a part of them.
///
/// In `#[pulumi(…)]` the struct takes `token`, `rename_all`, `check` and `deprecated`. A field takes
/// `rename`, `secret`, `flatten`, `default`, `check`, `deprecated`, `env`, `replace`, `auto_name`,
/// `computed`, `write_only`, `read_only`, `unordered`, `stable` and `derived_from`.
#[proc_macro_derive(ProviderObject, attributes(pulumi))]
pub fn provider_object(input: TokenStream) -> TokenStream {
    emit(structure(&parse_macro_input!(input), Role::Provider))
}

/// Makes an enum a provider's `Property`. One without fields also gets `as_str` and `FromStr`.
///
/// On the wire a variant without fields is its name as it is written, and one that holds a value is
/// that value. With `#[pulumi(tag = "kind")]` each variant is an object, whose property `kind` has its name.
///
/// In `#[pulumi(…)]` the enum takes `tag`, `token` and `rename_all`. A variant takes `rename`,
/// `deprecated` and `other`, and `token` and `rename_all` if it is an object.
#[proc_macro_derive(ProviderEnum, attributes(pulumi))]
pub fn provider_enumeration(input: TokenStream) -> TokenStream {
    emit(any_enum(&parse_macro_input!(input), Role::Provider))
}

/// Makes a struct the settings of a service, with an environment variable for each field.
///
/// The service gets `from_env()` and `from_vars(…)`, and its Pulumi program gets `builder()`. A field
/// has any type with `FromStr`, inside any of `Option<Secret<Vec<…>>>`. Its variable is its name in
/// upper case.
///
/// In `#[pulumi(…)]` the struct takes `prefix`. A field takes `rename` and `default`.
#[proc_macro_derive(Settings, attributes(pulumi))]
pub fn settings(input: TokenStream) -> TokenStream {
    emit(settings::expand(&parse_macro_input!(input)))
}

/// Offers the `pub` methods in a component's `impl` to the programs that its provider serves.
///
/// A method takes `&self`, then `&Context` if it needs one, then an [`Object`](macro@Object) if it
/// has arguments. It returns [`Outputs`](macro@Outputs) or `()`, or a `Result` of either.
#[proc_macro_attribute]
pub fn methods(arguments: TokenStream, input: TokenStream) -> TokenStream {
    parse_macro_input!(arguments as syn::parse::Nothing);
    let mut code = input.clone();
    code.extend(emit(methods::expand(&parse_macro_input!(input))));
    code
}

#[cfg(test)]
mod tests;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/components.md")]
struct Manual;
