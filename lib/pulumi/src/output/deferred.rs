//! Outputs that are used before the value that they stand for exists.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::{Input, Output, Type};
use crate::expr::lineage::MadeFrom;
use crate::run::{Cell, Deferred, Label, Run};
use crate::task::Place;

/// Gives a [deferred](crate::Context::deferred) output its value.
#[must_use = "the deferred output has no value until `resolve` is called"]
pub struct Resolver<T> {
    pending: Option<(Run, Deferred)>,
    value: PhantomData<fn(T)>,
}

impl<T: Type> Resolver<T> {
    pub(crate) fn new(run: &Run, at: Place) -> (Output<T>, Resolver<T>) {
        let cell = Cell::new(Some(run.clone()), Label::Made(at));
        let deferred = Deferred {
            cell: Arc::clone(&cell),
            at,
        };
        run.watch(deferred.clone());
        let resolver = Resolver {
            pending: Some((run.clone(), deferred)),
            value: PhantomData,
        };
        (Output::from_source(cell.into()), resolver)
    }

    /// Makes the deferred output the same as `value`: in its secrecy and its dependencies too.
    pub fn resolve(mut self, value: impl Input<T>) {
        if let Some((run, Deferred { cell, at })) = self.pending.take() {
            let mut value = value.into_expr();
            run.conceal(&mut value);
            MadeFrom::of(|| vec![Some(value.clone())]).make(Arc::clone(&cell).into());
            run.spawn(at, async move { cell.fill(value.resolve().await) });
        }
    }
}

impl<T> Drop for Resolver<T> {
    fn drop(&mut self) {
        let Some((run, deferred)) = self.pending.take() else {
            return;
        };
        match run.skipped_input() {
            // The closure that would have called it was due an unknown or a failure.
            Some(input) => deferred.cell.fill(input),
            None => deferred.fail("its resolver was dropped"),
        }
    }
}

impl<T> fmt::Debug for Resolver<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Resolver")
    }
}
