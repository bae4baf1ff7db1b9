//! The properties that a builder has been given.

use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use pulumi_value::Value;

use super::{Accepts, Feeds, Generated, Live, OptionalInput, Portable, Read, Type, Yields};
use crate::engine::RECEIVER;
use crate::expr::{Expr, Key, Plain, Preset};
use crate::run::Run;
use crate::task::Place;

/// The state of a required input that has been given. One that has not is a type named after it.
#[derive(Debug)]
pub struct Set;

/// The state of a builder for `Of` that has all its required inputs.
#[diagnostic::on_unimplemented(
    message = "`{Of}` is missing its required input `{Self}`",
    label = "set `{Self}` on this builder"
)]
pub trait Given<Of> {}

#[diagnostic::do_not_recommend]
impl<Of> Given<Of> for Set {}
#[diagnostic::do_not_recommend]
impl<Of> Given<Of> for () {}

macro_rules! given_tuples {
    ($(($($position:tt $state:ident $unused:ident),+))*) => {$(
        impl<Of, $($state: Given<Of>),+> Given<Of> for ($($state,)+) {}
    )*};
}

super::types::for_tuples!(given_tuples);

/// The state in which every required input of `Self` has been given.
pub trait Completed {
    /// That state.
    type State;
}

impl Completed for () {
    type State = ();
}

macro_rules! set {
    ($state:ident) => {
        Set
    };
}

macro_rules! completed_tuples {
    ($(($($position:tt $state:ident $unused:ident),+))*) => {$(
        impl<$($state),+> Completed for ($($state,)+) {
            type State = ($(set!($state),)+);
        }
    )*};
}

super::types::for_tuples!(completed_tuples);

macro_rules! purposes {
    ($($(#[$doc:meta])* $mode:ident $purpose:ident)*) => {$(
        $(#[$doc])*
        pub type $mode<S> = Bag<S, $purpose>;

        #[doc(hidden)]
        pub enum $purpose {}
    )*};
}

purposes! {
    /// The mode of an object's builder.
    Fields ForObject
    /// The mode of a resource's builder.
    Declared ForResource
    /// The mode of the builder of an existing resource's state.
    Known ForState
    /// The mode of a function's call.
    Arguments ForFunction
    /// The mode of a method's call.
    MethodArguments ForMethod
}

impl<V: Generated, T: Accepts<V::With<Read<Plain>>>, S: Given<V::With<Read<Plain>>>> Feeds<V, T>
    for Fields<S>
{
    fn into_expr(self) -> Expr {
        self.restate::<(), ()>().into_expr()
    }
}

impl<V, O: Type + Accepts<O>, S: Given<O>> Yields<V> for Fields<S>
where
    V: Generated<With<Read<Plain>> = O>,
{
    type Type = O;
}

/// Warns if neither a resource's builder nor any clone of it is ever registered.
struct Watch {
    run: Run,
    at: Place,
    token: String,
    registered: AtomicBool,
}

impl Drop for Watch {
    fn drop(&mut self) {
        if !*self.registered.get_mut() {
            self.run.note_unregistered(self.at, &self.token);
        }
    }
}

#[derive(Clone)]
struct Contents {
    given: Vec<(Key, Expr)>,
    /// The [`bit`] of each key in `given`, which shows most new keys to be new without a search.
    bits: u64,
    presets: &'static [Preset],
    watch: Option<Arc<Watch>>,
}

/// One of 64 bits, chosen by a key's length and its last byte.
fn bit(key: &str) -> u64 {
    match *key.as_bytes() {
        [.., last] => 1 << ((key.len() * 11 + last as usize) % 64),
        [] => 1,
    }
}

impl Contents {
    fn new(presets: &'static [Preset], watch: Option<Arc<Watch>>) -> Arc<Contents> {
        Arc::new(Contents {
            given: Vec::new(),
            bits: 0,
            presets,
            watch,
        })
    }

    fn put(mut self: Arc<Contents>, key: Key, value: Expr) -> Arc<Contents> {
        let Contents { given, bits, .. } = Arc::make_mut(&mut self);
        let bit = bit(&key);
        let earlier = match *bits & bit {
            0 => None,
            _ => given.iter_mut().find(|(earlier, _)| *earlier == key),
        };
        *bits |= bit;
        match earlier {
            Some((_, earlier)) => *earlier = value,
            None => given.push((key, value)),
        }
        self
    }
}

/// The properties that a builder has been given. `S` says which required ones are among them, and
/// `K` what they are for.
pub struct Bag<S, K = ()>(Arc<Contents>, PhantomData<fn(K) -> S>);

impl<S, K> Bag<S, K> {
    /// An empty bag, with the values for what is left unset.
    pub fn new(presets: &'static [Preset]) -> Self {
        Bag(Contents::new(presets, None), PhantomData)
    }

    /// The bag of a resource's builder.
    #[track_caller]
    pub fn watched(token: &str, presets: &'static [Preset]) -> Self {
        Bag(
            Contents::new(presets, watch(token, Location::caller())),
            PhantomData,
        )
    }

    /// The bag of a method's call, whose first argument is the resource.
    pub fn for_method(receiver: &Read<impl Live>) -> Self {
        Self::new(&[]).put(RECEIVER.into(), receiver.0.source().into())
    }

    /// Sets an optional property, which an absent output leaves unset.
    pub fn set<T>(self, key: &'static str, value: impl OptionalInput<T>) -> Self {
        self.put(key.into(), value.into_expr().optional())
    }

    /// Like [`set`](Bag::set), for a property that the schema marks secret.
    pub fn set_secret<T>(self, key: &'static str, value: impl OptionalInput<T>) -> Self {
        self.put(key.into(), value.into_expr().optional().secret())
    }

    /// Sets a required property, for which an absent output is an error.
    pub fn require<T, Next>(self, key: &'static str, value: impl OptionalInput<T>) -> Bag<Next, K> {
        self.put(key.into(), value.into_expr())
    }

    /// Like [`require`](Bag::require), for a property that the schema marks secret.
    pub fn require_secret<T, Next>(
        self,
        key: &'static str,
        value: impl OptionalInput<T>,
    ) -> Bag<Next, K> {
        self.put(key.into(), value.into_expr().secret())
    }

    pub(crate) fn set_untyped(
        self,
        key: impl Into<String>,
        value: impl OptionalInput<Value>,
    ) -> Self {
        self.put(Key::Owned(key.into()), value.into_expr().optional())
    }

    pub(crate) fn put<Next>(self, key: Key, value: Expr) -> Bag<Next, K> {
        Bag(self.0.put(key, value), PhantomData)
    }

    pub(crate) fn restate<Next, Purpose>(self) -> Bag<Next, Purpose> {
        Bag(self.0, PhantomData)
    }
}

impl Bag<()> {
    pub(crate) fn into_expr(self) -> Expr {
        let Contents { given, presets, .. } = Arc::unwrap_or_clone(self.0);
        Expr::object(given, presets)
    }

    pub(crate) fn submit(self) -> (Vec<(Key, Expr)>, &'static [Preset]) {
        let Contents {
            given,
            presets,
            watch,
            ..
        } = Arc::unwrap_or_clone(self.0);
        if let Some(watch) = watch {
            watch.registered.store(true, Ordering::Relaxed);
        }
        (given, presets)
    }
}

fn watch(token: &str, at: Place) -> Option<Arc<Watch>> {
    let registered = AtomicBool::new(false);
    Run::current().map(|run| {
        Arc::new(Watch {
            run,
            at,
            token: token.into(),
            registered,
        })
    })
}

impl<S, K> Portable for Bag<S, K> {}

impl<S, K> Clone for Bag<S, K> {
    fn clone(&self) -> Self {
        Bag(self.0.clone(), PhantomData)
    }
}

impl<S, K> fmt::Debug for Bag<S, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map()
            .entries(self.0.given.iter().map(|(key, value)| (key, value)))
            .finish()
    }
}
