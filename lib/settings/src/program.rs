//! What a derived builder needs from a Pulumi program.
//!
//! The builder is generic over the program's `Context`, which implements these traits. So a crate of
//! settings has no feature for the program's sake, and Cargo cannot unify the runtime into a service.

use std::fmt::Debug;

use crate::variable::Variable;

/// The runtime's `Context`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot register settings",
    note = "give it the program's `&Context`, and run `cargo pulumi use settings` in the program's folder"
)]
pub trait Program {
    /// The inputs that a builder has been given.
    type Inputs: Clone + Debug;
    /// The environment variables that are made from them.
    type Environment;

    /// Returns no inputs.
    fn start() -> Self::Inputs;

    /// Makes the variables, and records them in the stack.
    #[track_caller]
    fn register(
        &self,
        name: &str,
        variables: &'static [Variable],
        inputs: Self::Inputs,
    ) -> Self::Environment;
}

/// A program in which `V` is an optional input of type `T`.
pub trait TakesOptional<V, T>: Program {
    /// Gives a variable its input, in place of any earlier one.
    fn set(inputs: Self::Inputs, variable: &'static Variable, value: V) -> Self::Inputs;
}

/// A program in which `V` is an input of type `T` that is no `Option`.
pub trait Takes<V, T>: TakesOptional<V, T> {}

/// The type for which the runtime implements [`Linked`].
pub enum Runtime {}

/// The trait by whose only impl rustc infers the type of `Context` as soon as a builder is started.
#[diagnostic::on_unimplemented(
    message = "only a Pulumi program with the feature `settings` can fill settings",
    note = "run `cargo pulumi use settings` in the program's folder; a service calls `from_env()`"
)]
pub trait Linked<P> {}

/// The state of a required field that has been given. One that has not is a type named after it.
pub enum Set {}

/// The state of a field that a builder for `Of` does not lack.
#[diagnostic::on_unimplemented(
    message = "`{Of}` is missing its required setting `{Self}`",
    label = "set `{Self}` on this builder"
)]
pub trait Given<Of> {}

#[diagnostic::do_not_recommend]
impl<Of> Given<Of> for Set {}
