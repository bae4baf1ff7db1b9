//! The properties that a builder has been given.

use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use pulumi_value::Value;

use super::{Preset, Source};
use crate::error::Place;
use crate::function::RECEIVER;
use crate::input::{Expr, Key, OptionalInput};
use crate::run::Run;

/// The state of a required input that has been given. One that has not is a type named after it.
#[derive(Debug)]
pub struct Set;

/// The state of a builder for `Of` that has all its required inputs.
#[diagnostic::on_unimplemented(
    message = "`{Of}` is missing its required input `{Self}`",
    label = "call `.{Self}(…)` on this builder"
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

crate::types::for_tuples!(given_tuples);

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
struct Fields {
    given: Vec<(Key, Expr)>,
    presets: &'static [Preset],
    watch: Option<Arc<Watch>>,
}

impl Fields {
    fn put(&mut self, key: Key, value: Expr) {
        match self.given.iter_mut().find(|(earlier, _)| *earlier == key) {
            Some((_, earlier)) => *earlier = value,
            None => self.given.push((key, value)),
        }
    }
}

/// The properties that a builder has been given. `S` says which required ones are among them.
pub struct Bag<S>(Fields, PhantomData<fn() -> S>);

impl<S> Bag<S> {
    pub fn new(presets: &'static [Preset]) -> Bag<S> {
        Bag(
            Fields {
                given: Vec::new(),
                presets,
                watch: None,
            },
            PhantomData,
        )
    }

    /// The bag of a resource's builder.
    #[track_caller]
    pub fn watched(token: &str, presets: &'static [Preset]) -> Bag<S> {
        Bag(
            Fields {
                given: Vec::new(),
                presets,
                watch: watch(token, Location::caller()),
            },
            PhantomData,
        )
    }

    /// The bag of a method's call, whose first argument is the resource.
    pub fn for_method(receiver: Source) -> Bag<S> {
        let given = vec![(Key::Borrowed(RECEIVER), receiver.into())];
        Bag(
            Fields {
                given,
                presets: &[],
                watch: None,
            },
            PhantomData,
        )
    }

    pub fn set<T, Next>(mut self, key: &'static str, value: impl OptionalInput<T>) -> Bag<Next> {
        self.0.put(Key::Borrowed(key), value.into_expr());
        self.restate()
    }

    pub fn set_secret<T, Next>(
        mut self,
        key: &'static str,
        value: impl OptionalInput<T>,
    ) -> Bag<Next> {
        self.0.put(Key::Borrowed(key), value.into_expr().secret());
        self.restate()
    }

    pub fn set_untyped(
        mut self,
        key: impl Into<String>,
        value: impl OptionalInput<Value>,
    ) -> Bag<S> {
        self.0.put(Key::Owned(key.into()), value.into_expr());
        self
    }

    pub fn restate<Next>(self) -> Bag<Next> {
        Bag(self.0, PhantomData)
    }

    pub fn into_expr(self) -> Expr {
        Expr::object(self.0.given, self.0.presets)
    }
}

impl Bag<()> {
    pub(crate) fn submit(self) -> (Vec<(Key, Expr)>, &'static [Preset]) {
        if let Some(watch) = &self.0.watch {
            watch.registered.store(true, Ordering::Relaxed);
        }
        (self.0.given, self.0.presets)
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

impl<S> Clone for Bag<S> {
    fn clone(&self) -> Bag<S> {
        Bag(self.0.clone(), PhantomData)
    }
}

impl<S> fmt::Debug for Bag<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map()
            .entries(self.0.given.iter().map(|(key, value)| (key, value)))
            .finish()
    }
}
