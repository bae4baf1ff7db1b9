//! The steps that the operations of a [`LifeCycle`] share.

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use super::compare::Comparison;
use super::field::key;
use super::life_cycle::LifeCycle;
use super::operation::{Progress, Run};
use super::resource::{has_update, is_written};
use super::shape::{FieldShape, ObjectShape};
use super::stored::{self, Notes, Stored};
use super::{Diff, Object, Operation, Preview, Resource, drift, preview, property, secrecy};
use crate::secrets::revealed;
use crate::{Change, Error, PartialState, Properties, PropertyPath, Result, Target, Value};

/// A resource as the stack holds it, upgraded, or as it was read since.
#[derive(Clone, Default)]
pub struct Known {
    pub target: Target,
    pub id: String,
    pub inputs: Properties,
    pub input_notes: Notes,
    pub state: Properties,
    pub incomplete: bool,
    /// The stack does not manage it yet.
    pub import: bool,
    pub timeout: Option<Duration>,
}

impl<R: Resource> LifeCycle<R> {
    pub(super) fn shapes() -> (&'static ObjectShape, &'static ObjectShape) {
        (R::Inputs::object_shape(), R::object_shape())
    }

    pub(super) fn name_field() -> Option<&'static FieldShape> {
        (Self::shapes().0.fields.iter()).find(|field| field.auto_name.is_some())
    }

    pub(super) fn notes() -> Notes {
        Notes {
            version: R::VERSION,
            ..Notes::default()
        }
    }

    pub(super) fn open(properties: Properties, stored: Stored) -> Result<(Properties, Notes)> {
        stored::open(properties, stored, R::VERSION, R::upgrade)
    }

    pub(super) fn known(
        target: Target,
        id: String,
        inputs: Properties,
        state: Properties,
    ) -> Result<Known> {
        // Stored inputs are never empty. A state without them is what a program gave to `get`.
        let import = inputs.is_empty();
        let state = match import {
            true => Self::notes().unless_present(state),
            false => state,
        };
        let (inputs, input_notes) = Self::open(inputs, Stored::Inputs)?;
        let (state, notes) = Self::open(state, Stored::State)?;
        Ok(Known {
            target,
            id,
            inputs,
            input_notes,
            state,
            incomplete: notes.incomplete,
            import,
            timeout: None,
        })
    }

    pub(super) fn encode(state: &R) -> Result<Properties> {
        property::encode(state, "the resource's state")
    }

    /// Whether a later run can find out how far this one got.
    pub(super) fn can_resume(done: &Progress) -> bool {
        is_written(R::read) || done.state.is_some()
    }

    pub(super) fn operation(
        &self,
        old: &Known,
        new: &Properties,
        changes: Vec<Change>,
    ) -> Result<Operation<R>> {
        let context = self.context.guarding([&old.inputs, &old.state, new]);
        let mut run = Run::new(context, old.target.clone(), old.timeout.or(R::TIMEOUT))?;
        run.id = old.id.clone();
        run.state = old.state.clone();
        run.inputs = new.clone();
        run.old_inputs = old.inputs.clone();
        run.resuming = old.incomplete;
        run.import = old.import;
        run.changes = changes;
        Ok(Operation {
            client: self.client.clone(),
            run: Arc::new(run),
        })
    }

    /// Reads the resource into `known`, and says whether it exists.
    pub(super) async fn refresh(&self, known: &mut Known) -> Result<bool> {
        let op = self.operation(known, &known.inputs, Vec::new())?;
        let run = op.run.clone();
        let Some(now) = run.supervise(R::read(op), |_| true).await? else {
            return Ok(false);
        };
        let mut now = self.guard(&known.inputs, Self::encode(&now)?);
        secrecy::carry(&known.state, &mut now);
        if let Some(id) = run.progress.borrow().id.clone() {
            known.id = id;
        }
        let before = std::mem::replace(&mut known.state, now);
        Self::follow_state(
            known,
            Some(&revealed(&before)).filter(|_| !known.incomplete),
        );
        Ok(true)
    }

    fn follow_state(known: &mut Known, before: Option<&Properties>) {
        let mut inputs = revealed(&known.inputs);
        drift::reconcile(Self::shapes(), &mut inputs, before, &revealed(&known.state));
        secrecy::carry(&known.inputs, &mut inputs);
        secrecy::carry(&known.state, &mut inputs);
        secrecy::mark(Self::shapes().0, &mut inputs);
        known.inputs = inputs;
    }

    /// Learns how far a failed operation got, and says whether the resource exists.
    pub(super) async fn catch_up(&self, known: &mut Known) -> Result<bool> {
        if known.incomplete {
            if is_written(R::read) {
                return self.refresh(known).await;
            }
            Self::follow_state(known, None);
        }
        Ok(true)
    }

    pub(super) fn compare(
        old: &Known,
        new: &Properties,
        notes: &Notes,
        ignored: &[PropertyPath],
    ) -> Diff<R> {
        let (inputs, state) = Self::shapes();
        let imported = old.input_notes.imported;
        let mut ignored = ignored.to_vec();
        let untold = inputs.fields.iter().filter(|field| {
            imported && state.field(field.name).is_none() && !old.inputs.contains_key(field.name)
        });
        ignored.extend(untold.map(|field| top(field.name)));
        let mut changes =
            Comparison::new(&ignored, imported).run(inputs, &old.inputs, new, &old.state);
        for change in &mut changes {
            change.replace |= !has_update::<R>();
        }
        let name_is_taken = Self::name_field().is_some_and(|field| {
            let [old, new] =
                [&old.inputs, new].map(|side| side.get(field.name).map(Value::unwrapped));
            notes.auto_name.is_none() && old == new
        });
        let mut diff = Diff {
            old: old.inputs.clone(),
            new: new.clone(),
            state: old.state.clone(),
            changes,
            delete_before_replace: R::DELETE_BEFORE_REPLACE || name_is_taken,
            of: PhantomData,
        };
        R::diff(&mut diff);
        diff
    }

    pub(super) fn predict(
        &self,
        inputs: &Properties,
        old: Option<&Properties>,
        changes: &[Change],
    ) -> Properties {
        let (plain, last) = (revealed(inputs), old.map(revealed));
        let mut preview = Preview {
            state: preview::predict(Self::shapes(), &plain, last.as_ref(), changes),
            inputs: plain,
            of: PhantomData,
        };
        R::preview(&mut preview);
        if let Some(old) = old {
            secrecy::carry(old, &mut preview.state);
        }
        self.guard(inputs, preview.state)
    }

    pub(super) fn guard(&self, inputs: &Properties, mut state: Properties) -> Properties {
        let secrets = self.context.secrets.and([inputs]);
        secrecy::guard(R::object_shape(), inputs, &secrets, &mut state);
        state
    }

    /// The state as the stack stores it.
    pub(super) fn seal(
        &self,
        inputs: &Properties,
        mut state: Properties,
        incomplete: bool,
    ) -> Properties {
        drift::keep_write_only(Self::shapes(), inputs, &mut state);
        let notes = Notes {
            incomplete,
            ..Self::notes()
        };
        notes.onto(self.guard(inputs, state))
    }

    pub(super) fn partial(
        &self,
        error: Error,
        id: String,
        inputs: &Properties,
        state: Properties,
    ) -> Error {
        error.with_state(PartialState::new(id, self.seal(inputs, state, true)))
    }
}

pub fn top(name: &str) -> PropertyPath {
    PropertyPath(vec![key(name)])
}
