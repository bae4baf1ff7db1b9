//! Lets a resource adjust the changes that the framework found.

use std::marker::PhantomData;

use super::compare::conceal;
use super::field::overlap;
use super::{Field, Property, Resource};
use crate::{Change, ChangeKind, DiffResponse, Properties};

/// The changes that the framework found, for [`Resource::diff`] to adjust.
pub struct Diff<R> {
    pub(super) old: Properties,
    pub(super) new: Properties,
    pub(super) state: Properties,
    pub(super) changes: Vec<Change>,
    pub(super) delete_before_replace: bool,
    pub(super) of: PhantomData<fn() -> R>,
}

impl<R: Resource> Diff<R> {
    /// The input's last value.
    pub fn old<V: Property>(&self, field: Field<R::Inputs, V>) -> Option<V> {
        field.get(&self.old)
    }

    /// The input's new value, if it is set and wholly known.
    #[allow(clippy::new_ret_no_self, clippy::wrong_self_convention)]
    pub fn new<V: Property>(&self, field: Field<R::Inputs, V>) -> Option<V> {
        field.get(&self.new)
    }

    /// A part of the last state.
    pub fn state<V: Property>(&self, field: Field<R, V>) -> Option<V> {
        field.get(&self.state)
    }

    /// Whether the input changes, or anything in it.
    pub fn changed<V>(&self, field: Field<R::Inputs, V>) -> bool {
        let path = field.path();
        (self.changes.iter()).any(|change| overlap(&change.path, &path))
    }

    /// Makes the input's change, if it has one, need a new resource.
    pub fn replace<V>(&mut self, field: Field<R::Inputs, V>) {
        let path = field.path();
        for change in &mut self.changes {
            change.replace |= overlap(&change.path, &path);
        }
    }

    /// Asks for a new resource because of this part of the state, though no input may have changed.
    pub fn recreate<V>(&mut self, field: Field<R, V>) {
        let mut change = Change::new(field.path(), ChangeKind::Update).with_replace(true);
        change.against_state = true;
        self.changes.push(change);
    }

    /// Drops the changes at and inside the input, such as between two spellings of one value.
    pub fn ignore<V>(&mut self, field: Field<R::Inputs, V>) {
        let path = field.path();
        (self.changes).retain(|change| !change.path.0.starts_with(&path.0));
    }

    /// Whether any change needs a new resource.
    pub fn replaces(&self) -> bool {
        self.changes.iter().any(|change| change.replace)
    }

    /// Says whether the old resource must go before a replacement is created.
    pub fn delete_before_replace(&mut self, delete_first: bool) {
        self.delete_before_replace = delete_first;
    }

    pub(super) fn into_response(self) -> DiffResponse {
        DiffResponse {
            // Even with no change here: the engine has reasons of its own to replace.
            delete_before_replace: self.delete_before_replace,
            changes: Some(conceal(self.changes, &self.old, &self.new)),
        }
    }
}
