//! The request and response of comparing old and new inputs.

use crate::{Properties, PropertyPath, Target};

/// Old and new inputs to compare. Assets in them have only their hashes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DiffRequest {
    /// The resource, or the provider itself.
    pub target: Target,
    /// Its id, which is empty for a provider.
    pub id: String,
    /// Its new checked inputs.
    pub inputs: Properties,
    /// Its last inputs.
    pub old_inputs: Properties,
    /// Its last outputs.
    pub old_state: Properties,
    /// Paths at or below which a change must not be reported.
    pub ignore_changes: Vec<PropertyPath>,
}

impl DiffRequest {
    /// A request with no id or state.
    pub fn new(target: Target, old_inputs: Properties, inputs: Properties) -> DiffRequest {
        DiffRequest {
            target,
            inputs,
            old_inputs,
            ..DiffRequest::default()
        }
    }
}

/// What would change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DiffResponse {
    /// The changes, or `None` to have the engine compare the inputs and update on any difference.
    pub changes: Option<Vec<Change>>,
    /// Whether the old resource must go before its replacement is created.
    pub delete_before_replace: bool,
}

impl DiffResponse {
    /// Exactly these changes. With none, the resource is left alone.
    pub fn new(changes: Vec<Change>) -> DiffResponse {
        DiffResponse {
            changes: Some(changes),
            delete_before_replace: false,
        }
    }

    /// Leaves the comparison to the engine.
    pub fn undecided() -> DiffResponse {
        DiffResponse::default()
    }
}

/// A change to one property.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// Where it is. The user sees the path, so it must not lead into a secret.
    pub path: PropertyPath,
    /// What happens there.
    pub kind: ChangeKind,
    /// Whether it needs a new resource.
    pub replace: bool,
    /// Whether the old value is the one in the old state, and not the one in the old inputs.
    pub against_state: bool,
}

impl Change {
    /// A change between the old and the new inputs that can be made in place.
    pub fn new(path: PropertyPath, kind: ChangeKind) -> Change {
        Change {
            path,
            kind,
            replace: false,
            against_state: false,
        }
    }

    /// Says whether it needs a new resource.
    #[must_use]
    pub fn with_replace(mut self, replace: bool) -> Change {
        self.replace = replace;
        self
    }
}

/// What happens to a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    /// It was not set.
    Add,
    /// It has another value.
    Update,
    /// It is no longer set.
    Delete,
}
