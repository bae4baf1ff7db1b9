//! The protocol's operations on a resource, in terms of an author's [`Resource`].

use std::sync::Arc;

use pulumi_value::shape::Rewrite;

use super::operation::Progress;
use super::resource::{has_update, is_written};
use super::steps::{Snapshot, top};
use super::stored::{Notes, Stored, is_name};
use super::{Check, Resource, drift, property, secrecy};
use crate::secrets::revealed;
use crate::{
    Change, ChangeKind, CheckRequest, CheckResponse, Context, CreateRequest, CreateResponse,
    DeleteRequest, DiffRequest, DiffResponse, Error, Failure, Listed, Properties, ReadRequest,
    ReadResponse, Result, Severity, UpdateRequest, UpdateResponse, Value, naming,
};

/// One request about a resource of kind `R`.
pub struct LifeCycle<R: Resource> {
    pub client: Arc<R::Client>,
    /// Its secrets are those of the configuration.
    pub context: Context,
}

impl<R: Resource> LifeCycle<R> {
    pub fn new((client, context): (Arc<R::Client>, Context)) -> Self {
        LifeCycle { client, context }
    }

    pub async fn check(self, request: CheckRequest) -> Result<CheckResponse> {
        let mut inputs = request.inputs.clone();
        // An import, and ignoring all changes, both send stored inputs back.
        Notes::take(&mut inputs)?;
        let (old, old_notes) = Self::open(request.old_inputs.clone(), Stored::Inputs)?;
        let unnamed = Self::name_field().filter(|field| {
            (inputs.get(field.name)).is_none_or(|name| *name.unwrapped() == Value::Null)
        });
        let mut failure = None;
        if let Some(field) = unnamed {
            // The notes have the name that was generated, should the one in the cloud have drifted.
            let earlier = old_notes.auto_name.or(old.get(field.name).cloned());
            let longest = field.auto_name.unwrap_or(usize::MAX);
            let name =
                earlier.map_or_else(|| naming::generate(&request, longest).map(Value::from), Ok);
            let name = name.unwrap_or_else(|why| {
                failure = Some(Failure::new(top(field.name), why.to_string()));
                Value::Unknown
            });
            inputs.insert(field.name.to_owned(), name);
        }
        let hook = |check: &mut Check<R::Inputs>| R::check(&self.client, check);
        let mut checked = Check::run(&self.context, &request.target.name, inputs, old, hook).await;
        checked.failures.extend(failure);
        let generated = unnamed.and_then(|field| checked.inputs.get(field.name));
        let notes = Notes {
            auto_name: generated.filter(|name| is_name(name)).cloned(),
            ..Self::notes()
        };
        checked.inputs = notes.onto(checked.inputs);
        Ok(checked)
    }

    pub async fn diff(self, request: DiffRequest) -> Result<DiffResponse> {
        let (inputs, notes) = Self::open(request.inputs, Stored::Inputs)?;
        let mut old = Self::snapshot(
            request.target,
            request.id,
            request.old_inputs,
            request.old_state,
        )?;
        let last_state = old.state.clone();
        let exists = self.catch_up(&mut old).await?;
        let mut diff = Self::compare(&old, &inputs, &notes, &request.ignore_changes);
        if old.incomplete && !(exists && (has_update::<R>() || is_written(R::read))) {
            // It is gone, or nothing can tell how far it got and nothing can finish it.
            let change = Change::new(top("id"), ChangeKind::Update);
            diff.changes.push(change.with_replace(true));
        }
        if diff.changes.is_empty() {
            // An input that has become a secret must not stay in the state as plain text.
            let marked = self.mark_secrets(&inputs, last_state.clone());
            let hidden = marked.iter().filter(|(k, v)| last_state.get(*k) != Some(v));
            let changes = hidden.map(|(name, _)| Change::new(top(name), ChangeKind::Update));
            diff.changes.extend(changes);
        }
        Ok(diff.into_response())
    }

    pub async fn create(self, request: CreateRequest) -> Result<CreateResponse> {
        let (inputs, _) = Self::open(request.inputs, Stored::Inputs)?;
        if request.preview {
            return Ok(CreateResponse::preview(self.predict(&inputs, None, &[])));
        }
        let typed = property::decode(&inputs, "the inputs")?;
        let new = Snapshot {
            target: request.target,
            timeout: request.timeout,
            ..Snapshot::default()
        };
        let op = self.operation(&new, &inputs, Vec::new());
        let run = op.run.clone();
        let may_drop = |done: &Progress| done.id.is_some() && Self::can_resume(done);
        let result = run.supervise(R::create(op, typed), may_drop).await;
        let mut done = run.progress.borrow().clone();
        let result = result.and_then(|(id, state)| {
            if id.is_empty() {
                return Err(Error::new(
                    "`create` gave an empty id, which is a bug in it",
                ));
            }
            done.id = Some(id.clone());
            Ok(CreateResponse::new(
                id,
                self.stored_state(&inputs, Self::encode(&state)?, false),
            ))
        });
        result.map_err(|error| match done.id {
            Some(id) => self.partial(error, id, &inputs, done.state.unwrap_or_default()),
            None => error,
        })
    }

    pub async fn read(self, request: ReadRequest) -> Result<Option<ReadResponse>> {
        let mut snapshot =
            Self::snapshot(request.target, request.id, request.inputs, request.state)?;
        snapshot.timeout = request.timeout;
        let import = snapshot.import;
        if is_written(R::read) {
            if !self.refresh(&mut snapshot).await? {
                return Ok(None);
            }
            snapshot.incomplete = false;
        } else if import {
            let token = &snapshot.target.token;
            return Err(Error::new(format!(
                "`{token}` cannot be imported or looked up"
            )));
        }
        if import {
            snapshot.inputs = drift::import(Self::shapes().0, &revealed(&snapshot.state));
            secrecy::carry(&snapshot.state, &mut snapshot.inputs);
            Rewrite::MarkSecrets.object(Self::shapes().0, &mut snapshot.inputs);
            snapshot.input_notes.imported = true;
        }
        let state = self.stored_state(&snapshot.inputs, snapshot.state, snapshot.incomplete);
        let inputs = snapshot.input_notes.onto(snapshot.inputs);
        Ok(Some(
            ReadResponse::new(snapshot.id, state).with_inputs(inputs),
        ))
    }

    pub async fn update(self, request: UpdateRequest) -> Result<UpdateResponse> {
        let (inputs, notes) = Self::open(request.inputs, Stored::Inputs)?;
        let mut old = Self::snapshot(
            request.target,
            request.id,
            request.old_inputs,
            request.old_state,
        )?;
        old.timeout = request.timeout;
        let stored_inputs = old.inputs.clone();
        if !self.catch_up(&mut old).await? {
            return Err(Error::new(
                "the resource is gone; run `pulumi up` again to replace it",
            ));
        }
        let changes = Self::compare(&old, &inputs, &notes, &request.ignore_changes).changes;
        if changes.is_empty() && !(old.incomplete && has_update::<R>()) {
            return Ok(UpdateResponse::new(
                self.stored_state(&inputs, old.state, false),
            ));
        }
        if request.preview {
            let whole = property::decode::<R>(&old.state, "").is_ok() || !old.incomplete;
            let last = whole.then_some(&old.state);
            // What the cloud chooses may still be moving after an operation that stopped midway.
            let moving = (Self::shapes().0.inputs())
                .filter(|field| old.incomplete && field.computed && !field.replace)
                .map(|field| Change::new(top(field.name), ChangeKind::Update));
            let changes: Vec<_> = changes.into_iter().chain(moving).collect();
            return Ok(UpdateResponse::new(self.predict(&inputs, last, &changes)));
        }
        let typed = property::decode(&inputs, "the inputs")?;
        let op = self.operation(&old, &inputs, changes);
        let run = op.run.clone();
        let result = run.supervise(R::update(op, typed), Self::can_resume).await;
        let done = run.progress.borrow().clone();
        match result.and_then(|state| Self::encode(&state)) {
            Ok(state) => Ok(UpdateResponse::new(
                self.stored_state(&inputs, state, false),
            )),
            Err(error) if Self::can_resume(&done) => {
                // The state may show either side's secrets, but write-only inputs stay the old ones.
                let state = self.mark_secrets(&inputs, done.state.unwrap_or(old.state));
                Err(self.partial(error, old.id, &stored_inputs, state))
            }
            Err(error) => Err(error),
        }
    }

    pub async fn delete(self, request: DeleteRequest) -> Result<()> {
        let mut old = Self::snapshot(request.target, request.id, request.inputs, request.state)?;
        old.timeout = request.timeout;
        if !is_written(R::delete) {
            if is_written(R::read) {
                let warning = format!("this provider cannot delete `{}`, so it remains", old.id);
                self.context.log(Severity::Warning, warning).await;
            }
            return Ok(());
        }
        // A resource that cannot be read may still be one that can be deleted.
        if let Ok(false) = self.catch_up(&mut old).await {
            return Ok(());
        }
        let op = self.operation(&old, &old.inputs, Vec::new());
        op.run.clone().supervise(R::delete(op), |_| true).await
    }

    pub async fn list(self) -> Result<Vec<Listed>> {
        let op = self.operation(&Snapshot::default(), &Properties::new(), Vec::new());
        op.run.clone().supervise(R::list(op), |_| true).await
    }
}
