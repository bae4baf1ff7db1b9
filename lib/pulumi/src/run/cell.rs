//! Where the value of an output arrives.

use pulumi_value::Value;
use std::sync::Arc;

use super::{Dependencies, Failure, Run};
use crate::task::{Place, Slot};

/// What an output comes to.
#[derive(Clone, Default)]
pub(crate) struct Resolved {
    /// It may be or hold unknowns, and keeps the secret wrappers inside it.
    pub value: Arc<Value>,
    /// Whether all of it is secret, which it is if any part is.
    pub secret: bool,
    pub dependencies: Dependencies,
}

pub(crate) type Resolution = Result<Resolved, Failure>;

impl Resolved {
    pub(crate) fn new(value: Value) -> Resolved {
        Resolved {
            secret: value.contains_secret(),
            value: Arc::new(value),
            dependencies: Dependencies::default(),
        }
    }

    /// Adds the secrecy and the dependencies of something that this was computed from.
    pub(crate) fn after(mut self, earlier: &Resolved) -> Resolved {
        self.secret |= earlier.secret;
        self.dependencies.add(&earlier.dependencies);
        self
    }

    /// Passes its secrecy and its dependencies to what was computed from it, even to a failure.
    pub(crate) fn leading_to(&self, result: Resolution) -> Resolution {
        result
            .map(|resolved| resolved.after(self))
            .map_err(|failure| failure.after(self))
    }

    /// The value for the engine: one secret if any of it is.
    pub(crate) fn into_value(self) -> Value {
        let value = Arc::unwrap_or_clone(self.value);
        if self.secret {
            value.revealed().into_secret()
        } else {
            value
        }
    }
}

/// The root of an output that is no resource.
pub(crate) struct Cell {
    pub slot: Slot<Resolution>,
    pub run: Option<Run>,
    pub label: Label,
}

/// What messages call a cell.
#[derive(Clone, Copy)]
pub(crate) enum Label {
    Constant,
    Made(Place),
    Result(&'static str, Place),
}

impl Cell {
    pub(crate) fn new(run: Option<Run>, label: Label) -> Arc<Cell> {
        Arc::new(Cell {
            slot: Slot::new(),
            run,
            label,
        })
    }

    pub(crate) fn fill(&self, resolution: Resolution) {
        self.slot.fill(resolution);
    }

    pub(crate) fn is_filled(&self) -> bool {
        self.slot.get().is_some()
    }
}

/// A deferred output, as its run keeps it.
#[derive(Clone)]
pub(crate) struct Deferred {
    pub cell: Arc<Cell>,
    pub at: Place,
}

impl Deferred {
    /// Fails the output if it has no value yet, and says whether it did.
    pub(crate) fn abandon(&self) -> bool {
        let pending = !self.cell.is_filled();
        if pending {
            self.fail("it depends on itself, or its resolver is never called");
        }
        pending
    }

    pub(crate) fn fail(&self, reason: &str) {
        let message = format!("this deferred output can never resolve: {reason}");
        self.cell.fill(Err(Failure::at(self.at, message)));
    }
}
