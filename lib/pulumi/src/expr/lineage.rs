//! Records what each output is made from while a component's code runs, so that the component can
//! tell which of its arguments reach a secret input.

use std::cell::RefCell;

use super::{Expr, Source};
use crate::hash::QuickMap;

thread_local! {
    /// It is set while a component's code runs, which never awaits.
    pub(crate) static LINEAGE: RefCell<Option<Lineage>> = const { RefCell::new(None) };
}

#[derive(Default)]
pub(crate) struct Lineage {
    /// By the address of an output's cell: the output, which keeps that address taken, and what it
    /// is made from. `None` there stands for whatever a closure has captured.
    pub made_from: QuickMap<usize, (Source, Vec<Option<Expr>>)>,
    /// What has been marked secret. `None` stands for whatever a task may mark later.
    pub secrets: Vec<Option<Expr>>,
}

/// Notes that a value is marked secret, if a component's code is running.
pub(crate) fn note_secret(value: impl FnOnce() -> Option<Expr>) {
    LINEAGE.with_borrow_mut(|lineage| {
        if let Some(lineage) = lineage {
            lineage.secrets.push(value());
        }
    });
}

/// What an output is about to be made from, if a component's code is running.
pub(crate) struct MadeFrom(Vec<Option<Expr>>);

impl MadeFrom {
    pub(crate) fn of(list: impl FnOnce() -> Vec<Option<Expr>>) -> MadeFrom {
        let is_wanted = LINEAGE.with_borrow(Option::is_some);
        MadeFrom(if is_wanted { list() } else { Vec::new() })
    }

    pub(crate) fn make(self, output: Source) -> Source {
        LINEAGE.with_borrow_mut(|lineage| {
            if let Some(lineage) = lineage {
                let made = (output.clone(), self.0);
                lineage.made_from.insert(output.origin().0, made);
            }
        });
        output
    }
}
