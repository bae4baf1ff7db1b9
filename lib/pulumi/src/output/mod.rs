//! Typed outputs, the inputs that setters take, and the types that both can hold.

mod bag;
mod collections;
mod deferred;
pub(crate) mod finite;
mod format;
mod generated;
mod input;
mod json;
pub(crate) mod literal;
mod methods;
mod misuse;
mod mode;
mod path;
mod resource;
mod scalars;
mod types;

use std::any::TypeId;
use std::fmt;
use std::ops::Deref;
use std::panic::Location;
use std::sync::Arc;

pub use bag::{Arguments, Bag, Completed, Declared, Fields, Given, Known, MethodArguments, Set};
pub use collections::{List, ListOf, MapInput, MapOf, Untyped, list, map};
pub use deferred::Resolver;
pub use format::{Argument, Displayed, Lifts, Part, Parts};
pub use generated::{Feeds, Generated, Inputs, PlainObject, Portable, Read, Yields, retain};
pub use input::{Allowed, Always, Input, IntoOutput, Later, Maybe, Now, OptionalInput, Prompt};
pub use json::to_json;
pub use misuse::RefuseMap;
pub use mode::{Get, GetOptional, Handle, Lifted, Live, Mode, Opaque};
pub use path::{IntoPath, Path, Route};
use pulumi_value::Value;
pub use resource::{AnyProvider, Resources};
pub(crate) use resource::{id_of, urn_of};
pub use types::{Accepts, Serde, Type};

use crate::error::Error;
use crate::expr::{Author, Expr, Next, Plain, Source, lineage};
use crate::run::{Captures, Failure, Resolution, Resolved};

/// A value that the engine gives later, such as a new server's address.
///
/// Beside its value, an output knows whether it is secret and which resources it came from. It
/// passes both to whatever is made from it, which is how the engine learns what to encrypt and in
/// what order to work. During a preview the value may be unknown.
///
/// Pass an output, or a reference to one, to any setter. An output of an object has that object's
/// getters, each of which gives another output; lists have [`index`](Output::index), and maps have
/// [`get`](Output::get). For anything else there is [`apply`](Output::apply).
// Each method on every `Output<T>` hides a getter of that name, so the set below is frozen: the
// generator reserves exactly these names.
pub struct Output<T: Type>(T::As<Lifted>);

impl<T: Type> Output<T> {
    /// An output of a plain value, of another output, or of a list, map or builder of either.
    ///
    /// This is the type for "a value or an output", in a struct or in the arms of an `if`.
    #[track_caller]
    pub fn new(value: impl Input<T>) -> Output<T> {
        Output::from_source(value.into_expr().into_source(Location::caller()))
    }

    pub(crate) fn from_source(mut source: Source) -> Output<T> {
        source.empty = T::EMPTY;
        Output(T::view(Lifted(source)))
    }

    pub(crate) fn source(&self) -> &Source {
        &T::mode(&self.0).0
    }

    /// Computes an output from this one's value. The closure may return a value or another output.
    ///
    /// The closure runs once the value is known, so a preview may not run it at all. For that
    /// reason, do not register resources in it. The result is secret if this output is, and so is
    /// whatever the closure exports. An absent list or map reads as empty.
    #[track_caller]
    pub fn apply<R: IntoOutput>(&self, f: impl FnOnce(T) -> R + Send + 'static) -> Output<R::Type> {
        self.derive(Author::User(Captures::of(&f)), move |value| {
            Ok(Next::Now(f(value).into_expr()))
        })
    }

    /// Like [`apply`](Output::apply), for a closure that may fail. A failure fails the run.
    #[track_caller]
    pub fn try_apply<R: IntoOutput>(
        &self,
        f: impl FnOnce(T) -> Result<R, Error> + Send + 'static,
    ) -> Output<R::Type> {
        let author = Author::User(Captures::of(&f));
        self.derive(author, move |value| {
            into_result_expr(f(value)).map(Next::Now)
        })
    }

    /// Like [`try_apply`](Output::try_apply), for a closure that returns a future. The run waits
    /// for it.
    #[track_caller]
    pub fn apply_async<R, F>(&self, f: impl FnOnce(T) -> F + Send + 'static) -> Output<R::Type>
    where
        R: IntoOutput,
        F: Future<Output = Result<R, Error>> + Send + 'static,
    {
        self.derive(Author::User(Captures::of(&f)), move |value| {
            let future = f(value);
            Ok(Next::Later(Box::pin(async move {
                into_result_expr(future.await)
            })))
        })
    }

    /// `None` if the value is absent. Without this, an absent output leaves an optional input
    /// unset, and is an error where a value is needed.
    #[track_caller]
    pub fn to_option(&self) -> Output<Option<T>> {
        Output::from_source(self.source().or_null(Location::caller()))
    }

    /// The same output without its type, to read what the schema does not list.
    pub fn untyped(&self) -> Output<Value> {
        Output::from_source(self.source().clone())
    }

    /// The same output as another type. The value is not converted, and is checked only where it
    /// is read: by `apply`, or by the provider that it is given to.
    ///
    /// From one of an SDK's object types to another that is an input, it leaves out the fields
    /// which that input does not have. `.untyped().cast()` keeps them.
    #[track_caller]
    pub fn cast<U: Type>(&self) -> Output<U> {
        let source = self.source();
        if !(T::HAS_OBJECT && U::HAS_OBJECT) || TypeId::of::<T>() == TypeId::of::<U>() {
            return Output::from_source(source.clone());
        }
        Output::from_source(source.adjust(Location::caller(), |resolution| {
            let mut resolved = resolution?;
            U::retain_inputs(Arc::make_mut(&mut resolved.value));
            Ok(resolved)
        }))
    }

    #[track_caller]
    pub(crate) fn derive<U: Type>(
        &self,
        author: Author,
        f: impl FnOnce(T) -> Result<Next, Failure> + Send + 'static,
    ) -> Output<U> {
        let function = Box::new(move |plain: Plain| match T::read(plain) {
            Ok(value) => f(value),
            Err(failure) => Ok(Next::Unreadable(failure, Box::new(f))),
        });
        let mut source = self.source().clone();
        source.if_absent = source.empty;
        Output::from_source(source.then(Location::caller(), author, function))
    }
}

pub(crate) fn into_result_expr<R: IntoOutput>(result: Result<R, Error>) -> Result<Expr, Failure> {
    result.map(R::into_expr).map_err(Error::into_failure)
}

/// One output from a tuple, list or map of outputs and plain values.
///
/// ```
/// # use pulumi::prelude::*;
/// # fn example(host: Output<String>, port: Output<i64>, sizes: Vec<Output<i64>>) {
/// let address = pulumi::all((&host, &port)).apply(|(host, port)| format!("{host}:{port}"));
/// let total = pulumi::all(sizes).apply(|sizes| sizes.iter().sum::<i64>());
/// # }
/// ```
#[track_caller]
pub fn all<V: IntoOutput>(values: V) -> Output<V::Type> {
    values.into_output()
}

/// Makes a value secret: the engine encrypts it in state and hides it in its display.
#[track_caller]
pub fn secret<V: IntoOutput>(value: V) -> Output<V::Type> {
    let hide = |resolution: Resolution| {
        let secrecy = Resolved {
            secret: true,
            ..Resolved::default()
        };
        // An absence or a failure is secret too, and so then is whatever takes its place.
        secrecy.leading_to(resolution)
    };
    let source = value.into_output().source().clone();
    lineage::note_secret(|| Some(source.clone().into()));
    Output::from_source(source.adjust(Location::caller(), hide))
}

/// Makes a value no longer secret. It will be in the state as plain text.
#[track_caller]
pub fn unsecret<V: IntoOutput>(value: V) -> Output<V::Type> {
    let reveal = |resolution: Resolution| {
        let Resolved {
            value,
            dependencies,
            ..
        } = resolution?;
        Ok(Resolved {
            dependencies,
            ..Resolved::new(Value::clone(&value).revealed())
        })
    };
    Output::from_source(
        value
            .into_output()
            .source()
            .adjust(Location::caller(), reveal),
    )
}

/// The output, or else what `fallback` makes of the message of its failure: that of a function, of
/// a fallible `apply`, or of an absent value. The failure then does not fail the run, unless
/// something else uses the output. A resource that fails always fails the run.
///
/// The fallback has the secrecy and the dependencies of the values that led to the failure.
#[track_caller]
pub fn recover<V: IntoOutput, R: Input<V::Type>>(
    output: V,
    fallback: impl FnOnce(String) -> R + Send + 'static,
) -> Output<V::Type> {
    let captures = Captures::of(&fallback);
    let fallback =
        move |message: Plain| Ok(Next::Now(fallback(String::read(message)?).into_expr()));
    Output::from_source(output.into_output().source().or_else(
        Location::caller(),
        captures,
        Box::new(fallback),
    ))
}

impl<T: Type> Deref for Output<T> {
    type Target = T::As<Lifted>;

    fn deref(&self) -> &T::As<Lifted> {
        &self.0
    }
}

impl<T: Type> Clone for Output<T> {
    fn clone(&self) -> Output<T> {
        Output::from_source(self.source().clone())
    }
}

/// Says where the output comes from, and never shows its value. A run refuses to deploy this text.
impl<T: Type> fmt::Debug for Output<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.source(), f)
    }
}
