//! `format!` for outputs.

use std::fmt::Display;
use std::marker::PhantomData;
use std::panic::Location;

use super::{IntoOutput, OptionalInput, Output, Type};
use crate::expr::{Author, Expr, Next, Plain};

/// Formats text as [`std::format!`] does, from outputs and plain values, and gives an
/// `Output<String>`. The text is secret if any argument is.
///
/// ```
/// # use pulumi::prelude::*;
/// # fn example(host: Output<String>, port: Output<i64>) {
/// let url = pulumi::format!("https://{host}:{}/{path}", port, path = "health");
/// # }
/// ```
#[macro_export]
macro_rules! format {
    ($template:literal $(, $($arguments:tt)*)?) => {
        $crate::__format_split!($template [] $($($arguments)*)?)
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __format_split {
    ($template:literal [$($done:tt)*]) => {
        $crate::internal::format_parts!($crate $template $($done)*)
    };
    ($template:literal [$($done:tt)*] $name:ident = $value:expr $(, $($rest:tt)*)?) => {
        $crate::__format_split!($template [$($done)* ($name $value)] $($($rest)*)?)
    };
    ($template:literal [$($done:tt)*] $value:expr $(, $($rest:tt)*)?) => {
        $crate::__format_split!($template [$($done)* ($value)] $($($rest)*)?)
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __format_part {
    ($parts:ident, $value:expr) => {{
        #[allow(unused_imports)]
        use $crate::internal::{Displayed as _, Lifts as _};
        (&$crate::internal::Argument(&$value)).add_to(&mut $parts)
    }};
}

/// The arguments of one `format!`.
#[derive(Default)]
pub struct Parts(Vec<Expr>);

/// Where one argument is among the [`Parts`].
pub struct Part<T>(usize, PhantomData<fn() -> T>);

impl Parts {
    /// No arguments yet.
    pub fn new() -> Parts {
        Parts::default()
    }

    fn add<T>(&mut self, argument: Expr) -> Part<T> {
        self.0.push(argument);
        Part(self.0.len() - 1, PhantomData)
    }

    /// The text that `format` makes once every argument is known.
    #[track_caller]
    pub fn finish(self, format: impl FnOnce(&Plain) -> String + Send + 'static) -> Output<String> {
        let at = Location::caller();
        let format =
            move |values: Plain| Ok(Next::Now(pulumi_value::Value::from(format(&values)).into()));
        Output::from_source(Expr::list(self.0).into_source(at).then(
            at,
            Author::Runtime,
            Box::new(format),
        ))
    }
}

impl<T: Type> Part<T> {
    /// This raises its failure, because `?` would keep the type of a number from being inferred.
    #[track_caller]
    pub fn read(&self, values: &Plain) -> T {
        match values.item(self.0).and_then(T::read) {
            Ok(value) => value,
            Err(failure) => crate::run::raise(failure),
        }
    }
}

/// An argument. Method lookup tries [`Lifts`] on it first, and [`Displayed`] only if that fails.
pub struct Argument<'a, V: ?Sized>(pub &'a V);

/// An argument that is an output, or can be one.
pub trait Lifts<T> {
    /// Adds it to the arguments.
    fn add_to(&self, parts: &mut Parts) -> Part<T>;
}

impl<'a, V: ?Sized> Lifts<<&'a V as IntoOutput>::Type> for Argument<'a, V>
where
    &'a V: IntoOutput,
{
    fn add_to(&self, parts: &mut Parts) -> Part<<&'a V as IntoOutput>::Type> {
        parts.add(self.0.into_expr())
    }
}

/// Any other argument, such as an IP address, which is turned into text at once.
pub trait Displayed {
    /// Adds it to the arguments.
    fn add_to(&self, parts: &mut Parts) -> Part<String>;
}

impl<V: Display + ?Sized> Displayed for &Argument<'_, V> {
    fn add_to(&self, parts: &mut Parts) -> Part<String> {
        parts.add(OptionalInput::<String>::into_expr(self.0.to_string()))
    }
}
