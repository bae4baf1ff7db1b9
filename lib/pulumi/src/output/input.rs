//! What setters take.
//!
//! There is one impl of [`OptionalInput`] for each shape of value, whatever the property's type.
//! Which types fit is a separate relation, [`Accepts`], so generated code adds a few impls for each
//! type and none for each property.

use std::panic::Location;

use pulumi_value::Value;

use super::{Accepts, Output, Type};
use crate::expr::Expr;

/// What a property of type `T` takes: a plain value, an output, a builder, a list or map of any of
/// these, or a reference to one.
///
/// Take `impl Input<T>` in your own functions to offer the same. To store one, use
/// [`Output::new`].
pub trait Input<T>: OptionalInput<T, Presence: Allowed<T>> {}

impl<T, V: OptionalInput<T, Presence: Allowed<T>>> Input<T> for V {}

/// What an optional property takes: an [`Input`], or an `Option` of one. `None` leaves the property
/// unset, as does an output that turns out to be `None` or absent.
///
/// Only the runtime and generated SDKs implement this trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an input of type `{T}`",
    label = "expected `{T}`, or an output of it",
    note = "an iterator goes in `list(…)` or `map(…)`, items of several types in `list![…]`, and a type of your own in `Serde(…)`"
)]
pub trait OptionalInput<T> {
    /// [`Always`] or [`Maybe`].
    #[doc(hidden)]
    type Presence;
    /// [`Now`] or [`Later`].
    #[doc(hidden)]
    type Timing;

    #[doc(hidden)]
    fn into_expr(self) -> Expr;
}

/// An input whose type follows from its own, as the result of `apply` must.
#[diagnostic::on_unimplemented(
    message = "an output cannot hold `{Self}`",
    note = "for a `Result`, use `try_apply`; collect an iterator into a `Vec`; wrap a type of your own in `Serde`"
)]
pub trait IntoOutput: Sized + Input<<Self as IntoOutput>::Type> {
    /// What the output holds: `String` for `&str`, `i64` for any integer, and so on.
    type Type: Type;

    /// This as an output.
    #[track_caller]
    fn into_output(self) -> Output<Self::Type> {
        Output::from_source(self.into_expr().into_source(Location::caller()))
    }
}

/// The presence of an input that always has a value.
pub enum Always {}

/// The presence of an input that may be `None`.
pub enum Maybe {}

/// A presence that a required input of type `T` may have.
#[diagnostic::on_unimplemented(
    message = "an `Option` cannot be used here: a `{T}` is required",
    label = "this may be `None`",
    note = "unwrap it, or give it a default with `unwrap_or`"
)]
pub trait Allowed<T> {}

#[diagnostic::do_not_recommend]
impl<T> Allowed<T> for Always {}
#[diagnostic::do_not_recommend]
impl<T> Allowed<Option<T>> for Maybe {}
#[diagnostic::do_not_recommend]
impl Allowed<Value> for Maybe {}

/// The timing of a plain value.
pub enum Now {}

/// The timing of an output.
pub enum Later {}

/// The timing that a property must have if the schema marks it plain.
#[diagnostic::on_unimplemented(
    message = "this input takes a plain value, not an output",
    label = "this is an output",
    note = "the component needs the value at once, to decide which resources to make"
)]
pub trait Prompt {}

#[diagnostic::do_not_recommend]
impl Prompt for Now {}

impl<T: Accepts<U::Present>, U: Type> OptionalInput<T> for Output<U> {
    type Presence = U::Presence;
    type Timing = Later;

    fn into_expr(self) -> Expr {
        self.source().clone().into()
    }
}

impl<U: Type> IntoOutput for Output<U> {
    type Type = U;
}

impl<T, V: OptionalInput<T> + Clone> OptionalInput<T> for &V {
    type Presence = V::Presence;
    type Timing = V::Timing;

    fn into_expr(self) -> Expr {
        self.clone().into_expr()
    }
}

impl<V: IntoOutput + Clone> IntoOutput for &V {
    type Type = V::Type;
}

impl<T, V: OptionalInput<T>> OptionalInput<T> for Option<V> {
    type Presence = Maybe;
    type Timing = V::Timing;

    fn into_expr(self) -> Expr {
        self.map(V::into_expr).unwrap_or_default()
    }
}

impl<V: IntoOutput + OptionalInput<Option<<V as IntoOutput>::Type>>> IntoOutput for Option<V> {
    type Type = Option<V::Type>;
}
