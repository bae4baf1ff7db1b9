//! Runs the derives: components, config and stack outputs as structs.
//!
//! Apart from what the crate's root exports, nothing here is covered by the promise of
//! compatibility. The macros only list a struct's fields; all logic is here.

mod builder;
mod component;
mod config;
mod field;
mod given;
mod reader;
mod secret_arguments;
mod served;
mod stack;

pub use builder::{Argument, NoArguments, OptionalArgument, Suits, finish, set, set_flattened};
pub use component::{ComponentHandle, ComponentType, Construct, register};
pub use field::{Field, OutputField, SecretField, ValueOf, field_shape};
pub use given::{Fields, Given, from_plain};
pub use pulumi_value::shape::{
    EnumShape, FieldShape, MemberShape, ObjectShape, Shape, TypeInfo, UnionShape, VariantShape,
};
pub use served::{Method, MethodCall, MethodResult, NoMethods, Served};

pub use crate::__derived_builder as builder;
pub use crate::expr::Source;
pub use crate::output::RefuseMap;

use std::sync::LazyLock;

use crate::Value;
use crate::expr::{Expr, Key};
use crate::output::Type;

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
    fn object_shape() -> &'static ObjectShape;

    /// The default of the field with this wire name. Unlike that in its shape, it may hold outputs.
    #[doc(hidden)]
    fn default_of(name: &str) -> Option<Expr>;

    /// Reads every field, even after one has failed, so that all problems are recorded.
    #[doc(hidden)]
    fn from_fields(fields: &mut Fields<'_>) -> Option<Self>;
    #[doc(hidden)]
    fn to_fields(&self) -> Vec<Expr>;
}

/// The variant at position `N` of a derived enum, which is an object on the wire. Its items are
/// those of [`Structured`].
pub trait Variant<const N: usize>: Sized {
    fn object_shape() -> &'static ObjectShape;
    fn default_of(name: &str) -> Option<Expr>;
    fn from_fields(fields: &mut Fields<'_>) -> Option<Self>;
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
    /// Takes the next source for each field of its shape.
    #[doc(hidden)]
    fn from_sequence(next: &mut dyn FnMut() -> Source) -> Self;

    /// Takes the source for each position in its shape.
    #[doc(hidden)]
    fn from_sources(source: &dyn Fn(usize) -> Source) -> Self {
        let mut taken = 0;
        Self::from_sequence(&mut || {
            taken += 1;
            source(taken - 1)
        })
    }
}

/// Gives a struct's fields their wire names, and marks the secret ones.
fn name_fields(object: &ObjectShape, values: Vec<Expr>) -> Vec<(Key, Expr)> {
    let name = |(field, value): (&FieldShape, Expr)| match field.secret {
        true => name_field(field, value.secret()),
        false => name_field(field, value),
    };
    object.fields.iter().zip(values).map(name).collect()
}

/// An absent output leaves an optional field unset.
fn name_field(field: &FieldShape, value: Expr) -> (Key, Expr) {
    match field.optional {
        true => (field.name.into(), value.optional()),
        false => (field.name.into(), value),
    }
}

fn entries<T: Structured>(value: &T) -> Vec<(Key, Expr)> {
    name_fields(T::object_shape(), value.to_fields())
}

/// The value of a field's default, unless that is no plain value.
pub fn default_value(default: Option<Expr>) -> Option<Value> {
    default?.build().ok().flatten()
}

/// A struct as an input.
pub fn to_expr<T: Structured>(value: &T) -> Expr {
    object_expr(T::object_shape(), value.to_fields())
}

/// The fields of a struct or a variant as an input.
pub fn object_expr(object: &ObjectShape, fields: Vec<Expr>) -> Expr {
    Expr::object(name_fields(object, fields), &[])
}

impl Structured for () {
    fn object_shape() -> &'static ObjectShape {
        static EMPTY: LazyLock<ObjectShape> = LazyLock::new(ObjectShape::default);
        &EMPTY
    }

    fn default_of(_: &str) -> Option<Expr> {
        None
    }

    fn from_fields(_: &mut Fields<'_>) -> Option<()> {
        Some(())
    }

    fn to_fields(&self) -> Vec<Expr> {
        Vec::new()
    }
}

impl Outputs for () {
    fn from_sequence(_: &mut dyn FnMut() -> Source) {}
}
