//! The steps that the operations of a [`LifeCycle`] share.

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use pulumi_value::shape::{FieldShape, ObjectShape, Rewrite};

use super::compare::Comparison;
use super::field::key;
use super::life_cycle::LifeCycle;
use super::operation::{Progress, Run};
use super::resource::{has_update, is_written};
use super::stored::{self, Notes, Stored};
use super::{Diff, Object, Operation, Preview, Resource, drift, preview, property, secrecy};
use crate::secrets::revealed;
use crate::{Change, Error, PartialState, Properties, PropertyPath, Result, Target, Value};

/// A resource as the stack holds it, upgraded, or as it was read since.
#[derive(Clone, Default)]
pub struct Snapshot {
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

    pub(super) fn snapshot(
        target: Target,
        id: String,
        inputs: Properties,
        state: Properties,
    ) -> Result<Snapshot> {
        // Stored inputs are never empty. A state without them is what a program gave to `get`.
        let import = inputs.is_empty();
        let state = match import {
            true => Self::notes().unless_present(state),
            false => state,
        };
        let (inputs, input_notes) = Self::open(inputs, Stored::Inputs)?;
        let (state, notes) = Self::open(state, Stored::State)?;
        Ok(Snapshot {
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
        old: &Snapshot,
        new: &Properties,
        changes: Vec<Change>,
    ) -> Operation<R> {
        let context = self.context.with_secrets([&old.inputs, &old.state, new]);
        let mut run = Run::new(context, old.target.clone(), old.timeout.or(R::TIMEOUT));
        run.id = old.id.clone();
        run.state = old.state.clone();
        run.inputs = new.clone();
        run.old_inputs = old.inputs.clone();
        run.resuming = old.incomplete;
        run.import = old.import;
        run.changes = changes;
        let (client, run) = (self.client.clone(), Arc::new(run));
        Operation { client, run }
    }

    /// Reads the resource into `snapshot`, and says whether it exists.
    pub(super) async fn refresh(&self, snapshot: &mut Snapshot) -> Result<bool> {
        let op = self.operation(snapshot, &snapshot.inputs, Vec::new());
        let run = op.run.clone();
        let Some(now) = run.supervise(R::read(op), |_| true).await? else {
            return Ok(false);
        };
        let mut now = self.mark_secrets(&snapshot.inputs, Self::encode(&now)?);
        secrecy::carry(&snapshot.state, &mut now);
        if let Some(id) = run.progress.borrow().id.clone() {
            snapshot.id = id;
        }
        let before = std::mem::replace(&mut snapshot.state, now);
        Self::follow_state(
            snapshot,
            Some(&revealed(&before)).filter(|_| !snapshot.incomplete),
        );
        Ok(true)
    }

    fn follow_state(snapshot: &mut Snapshot, before: Option<&Properties>) {
        let mut inputs = revealed(&snapshot.inputs);
        drift::reconcile(
            Self::shapes(),
            &mut inputs,
            before,
            &revealed(&snapshot.state),
        );
        secrecy::carry(&snapshot.inputs, &mut inputs);
        secrecy::carry(&snapshot.state, &mut inputs);
        Rewrite::MarkSecrets.object(Self::shapes().0, &mut inputs);
        snapshot.inputs = inputs;
    }

    /// Learns how far a failed operation got, and says whether the resource exists.
    pub(super) async fn catch_up(&self, snapshot: &mut Snapshot) -> Result<bool> {
        if snapshot.incomplete {
            if is_written(R::read) {
                return self.refresh(snapshot).await;
            }
            Self::follow_state(snapshot, None);
        }
        Ok(true)
    }

    pub(super) fn compare(
        old: &Snapshot,
        new: &Properties,
        notes: &Notes,
        ignored: &[PropertyPath],
    ) -> Diff<R> {
        let (inputs, state) = Self::shapes();
        let imported = old.input_notes.imported;
        let mut ignored = ignored.to_vec();
        let unreported = inputs.fields.iter().filter(|field| {
            imported && state.field(field.name).is_none() && !old.inputs.contains_key(field.name)
        });
        ignored.extend(unreported.map(|field| top(field.name)));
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
        self.mark_secrets(inputs, preview.state)
    }

    pub(super) fn mark_secrets(&self, inputs: &Properties, mut state: Properties) -> Properties {
        let secrets = self.context.secrets.and([inputs]);
        secrecy::propagate(R::object_shape(), inputs, &secrets, &mut state);
        state
    }

    /// The state as the stack stores it.
    pub(super) fn stored_state(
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
        notes.onto(self.mark_secrets(inputs, state))
    }

    pub(super) fn partial(
        &self,
        error: Error,
        id: String,
        inputs: &Properties,
        state: Properties,
    ) -> Error {
        error.with_state(PartialState::new(
            id,
            self.stored_state(inputs, state, true),
        ))
    }
}

pub fn top(name: &str) -> PropertyPath {
    PropertyPath(vec![key(name)])
}
