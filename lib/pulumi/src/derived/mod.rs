//! What the derives are made of: components, config and stack outputs as structs.
//!
//! Apart from what the crate's root exports, nothing here is covered by the promise of
//! compatibility. The macros only list a struct's fields; all logic is here.

mod builder;
mod component;
mod config;
mod conform;
mod describe;
mod field;
mod given;
mod served;
mod stack;

pub use builder::{Argument, NoArguments, OptionalArgument, Suits, finish, set};
pub use component::{ComponentHandle, ComponentType, Construct, register};
pub use describe::{Choice, Choices, Property, Record, Ty};
pub use field::{Bare, Field, Hideable, OutputField, reread};
pub use given::{Fields, Given, from_plain};
pub use served::{Method, MethodCall, MethodResult, NoMethods, Served};

pub use crate::__derived_builder as builder;
pub use crate::output::Source;

use crate::Type;
use crate::input::{Expr, Key};

/// A struct that derives [`Object`](macro@crate::Object), [`Config`](macro@crate::Config),
/// [`Outputs`](macro@crate::Outputs) or [`Component`](macro@crate::Component).
///
/// Only those derives implement this trait.
#[diagnostic::on_unimplemented(
    message = "Pulumi does not know the fields of `{Self}`",
    note = "add `#[derive(pulumi::Config)]` or `#[derive(pulumi::Object)]` to it"
)]
pub trait Structured: Type {
    #[doc(hidden)]
    const RECORD: &'static Record;

    /// Reads every field, even after one has failed, so that all problems are noted.
    #[doc(hidden)]
    fn from_fields(fields: &mut Fields<'_>) -> Option<Self>;
    #[doc(hidden)]
    fn to_fields(&self) -> Vec<Expr>;
}

/// A struct with a builder: the arguments of a component or of a method, or a part of them. `()`
/// stands for no arguments.
///
/// Only [its derive](macro@crate::Object) implements this trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a component's arguments",
    note = "add `#[derive(pulumi::Object)]` to it"
)]
pub trait Object: Structured {
    /// Its builder with nothing set, for the component `C`.
    #[doc(hidden)]
    type Builder<C>;

    #[doc(hidden)]
    #[track_caller]
    fn start<C>(token: &str) -> Self::Builder<C>;
}

/// A struct whose fields are all outputs: those of a stack, a component or a method.
///
/// Only [its derive](macro@crate::Outputs) and that of a component implement this trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a struct of outputs",
    note = "add `#[derive(pulumi::Outputs)]` to it"
)]
pub trait Outputs: Structured {
    #[doc(hidden)]
    fn from_sources(source: &dyn Fn(usize) -> Source) -> Self;
}

/// A struct's fields by their wire names, with the secret ones marked.
fn entries<T: Structured>(value: &T) -> Vec<(Key, Expr)> {
    T::RECORD.name_fields(value.to_fields())
}

/// A struct as an input.
pub fn to_expr<T: Structured>(value: &T) -> Expr {
    Expr::object(entries(value), &[])
}

impl Structured for () {
    const RECORD: &'static Record = &Record {
        module: "",
        name: "()",
        token: None,
        docs: "",
        properties: &[],
    };

    fn from_fields(_: &mut Fields<'_>) -> Option<()> {
        Some(())
    }

    fn to_fields(&self) -> Vec<Expr> {
        Vec::new()
    }
}

impl Outputs for () {
    fn from_sources(_: &dyn Fn(usize) -> Source) {}
}
