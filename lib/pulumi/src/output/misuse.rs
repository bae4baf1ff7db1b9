//! Gives our own message to code that uses an output as if it were its value.
//!
//! rustc shows a custom message only for a trait of ours that is not implemented. So each operation
//! is implemented here under a bound that no type meets, and that bound has the message.
//!
//! No item here may hide a getter, since a schema can name a property `map`, `count` or `eq`. Method
//! lookup passes over an impl whose bound fails, so most impls are for every output. The
//! others are only for outputs without getters, or come after the getters in the lookup.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Div, Index, Mul, Sub};
use std::pin::Pin;
use std::task::{Context, Poll};

use super::{Generated, Lifted, Live, Opaque, Output, Read, Type};

/// The type that each bound is on. Were that `T`, rustc would have its own message whenever the other
/// operand is a `T` too.
pub enum Never {}

macro_rules! refusals {
    ($($name:ident: $message:literal, $note:literal;)*) => {$(
        /// Nothing implements this trait. It holds a message about an `Output<T>`.
        #[diagnostic::on_unimplemented(message = $message, label = "this is an output", note = $note)]
        pub trait $name<T> {}
    )*};
}

refusals! {
    NeverText: "an `Output<{T}>` is not text: its value comes later",
        "use `pulumi::format!` to make text from outputs, or `.apply(|value| …)` to get at the value";
    NeverToString: "an output has no `.to_string()`: its value comes later",
        "a setter takes the output as it is, and `pulumi::format!` makes text from outputs";
    NeverName: "an `Output<{T}>` cannot be a name: its value comes later",
        "make the resource's name from plain values, and give the output to one of its inputs";
    NeverAwaited: "an `Output<{T}>` cannot be awaited: a preview may never know its value",
        "give the output to a setter as it is, or use `.apply(|value| …)`; to await a function, call `.fetch(&ctx)` in place of `.invoke(&ctx)`";
    NeverMapped: "an output has no `.map`",
        "use `.apply(|value| …)`, which gives another output";
    NeverIterated: "cannot loop over an `Output<{T}>`: its items come later",
        "loop inside `.apply(|items| …)`; to register a resource for each item, loop over a plain list, or over the result of `.fetch(&ctx).await?`";
    NeverIter: "an output has no `.iter()`: its items come later",
        "loop inside `.apply(|items| …)`, or take one item with `.index(0)`";
    NeverIndexed: "an `Output<{T}>` cannot be indexed with `[…]`",
        "use `.index(0)` for a list, or `.get(key)` for a map; each gives another output";
    NeverCompared: "an `Output<{T}>` cannot be compared: its value comes later",
        "compare inside `.apply(|value| value == …)`, or join two outputs with `pulumi::all((&a, &b))` first";
    NeverOperand: "an `Output<{T}>` has no `+`, `-`, `*` or `/`: its value comes later",
        "join text with `pulumi::format!`, and compute inside `.apply(|value| value + 1)`";
}

/// Implements traits for outputs under a bound that nothing meets. Their methods can never run.
macro_rules! refuse {
    ($(
        [$($generics:tt)*] $operation:ty, for $this:ty $(, where $never:ident)? {
            $(type $item:ident = $value:ty;)?
            fn $method:ident($($parameters:tt)*) -> $result:ty
        }
    )*) => {$(
        #[doc(hidden)]
        impl<$($generics)*> $operation for $this $(where Never: $never<T>)? {
            $(type $item = $value;)?

            fn $method($($parameters)*) -> $result {
                unreachable!()
            }
        }
    )*};
}

refuse! {
    [T: Type] fmt::Display, for Output<T>, where NeverText {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result
    }
    [T: Type] From<Output<T>>, for String, where NeverText {
        fn from(_: Output<T>) -> String
    }
    [T: Type] AsRef<str>, for Output<T>, where NeverName {
        fn as_ref(&self) -> &str
    }
    [T: Type, I] Index<I>, for Output<T>, where NeverIndexed {
        type Output = Self;
        fn index(&self, _: I) -> &Self
    }
    [T: Type] PartialEq<Output<T>>, for &str, where NeverCompared {
        fn eq(&self, _: &Output<T>) -> bool
    }
    [T: Type] PartialEq<Output<T>>, for String, where NeverCompared {
        fn eq(&self, _: &Output<T>) -> bool
    }
    [T: Type] PartialEq<Output<T>>, for i64, where NeverCompared {
        fn eq(&self, _: &Output<T>) -> bool
    }
    [T: Type<As<Lifted> = Opaque<Lifted>>, R: Compared<T> + ?Sized] PartialEq<R>, for Output<T> {
        fn eq(&self, _: &R) -> bool
    }
    [T: Type<As<Lifted> = Opaque<Lifted>>, R: Compared<T> + ?Sized] PartialOrd<R>, for Output<T> {
        fn partial_cmp(&self, _: &R) -> Option<Ordering>
    }
}

// With `IntoFuture` or `IntoIterator`, rustc would see two impls that fail, and name neither bound.
macro_rules! refuse_waits_and_loops {
    ($($output:ty),*) => {$(refuse! {
        [T: Type] Future, for $output, where NeverAwaited {
            type Output = T;
            fn poll(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<T>
        }
        [T: Type] Iterator, for $output, where NeverIterated {
            type Item = T;
            fn next(&mut self) -> Option<T>
        }
    })*};
}

refuse_waits_and_loops!(Output<T>, &Output<T>);

// `String + output` is left out: a second `Add` for `String` would stop `text + &other` from compiling.
macro_rules! refuse_arithmetic {
    ($($operator:ident $method:ident),*) => {$(refuse! {
        [T: Type<As<Lifted> = Opaque<Lifted>>, R: Operand<T>] $operator<R>, for Output<T> {
            type Output = Output<T>;
            fn $method(self, _: R) -> Output<T>
        }
        [T: Type<As<Lifted> = Opaque<Lifted>>, R: Operand<T>] $operator<R>, for &Output<T> {
            type Output = Output<T>;
            fn $method(self, _: R) -> Output<T>
        }
        [T: Type] $operator<Output<T>>, for i64, where NeverOperand {
            type Output = Output<T>;
            fn $method(self, _: Output<T>) -> Output<T>
        }
    })*};
}

refuse_arithmetic!(Add add, Sub sub, Mul mul, Div div);

/// The right side of a comparison. rustc looks for an operator's impl before it knows that side,
/// and has its own message if it finds none, so the bound must not fail until then.
pub trait Compared<T> {}

impl<T, R: ?Sized> Compared<T> for R where Never: NeverCompared<T> {}

/// The right side of an arithmetic operator, which delays the failure as [`Compared`] does.
pub trait Operand<T> {}

impl<T, R> Operand<T> for R where Never: NeverOperand<T> {}

// An output without getters dereferences to this type.
#[doc(hidden)]
impl<M: Live> Opaque<M> {
    pub fn map<R>(&self, _: impl Sized) -> R
    where
        Never: NeverMapped<M>,
    {
        unreachable!()
    }

    pub fn iter<R>(&self) -> R
    where
        Never: NeverIter<M>,
    {
        unreachable!()
    }

    pub fn to_string<R>(&self) -> R
    where
        Never: NeverToString<M>,
    {
        unreachable!()
    }
}

/// Refuses `.map` on an output of an object. A getter of that name is inherent, so it comes first.
#[doc(hidden)]
pub trait RefuseMap: Sized {
    fn map<R>(&self, _: impl Sized) -> R
    where
        Never: NeverMapped<Self>,
    {
        unreachable!()
    }
}

impl<G: Generated<Mode = Read<Lifted>>> RefuseMap for G {}
