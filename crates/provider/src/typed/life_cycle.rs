//! The protocol's operations on a resource, in terms of an author's [`Resource`].

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use super::compare::Comparison;
use super::field::key;
use super::operation::{Progress, Run};
use super::resource::{has_update, is_written};
use super::secrecy::{self, revealed};
use super::shape::{FieldShape, ObjectShape};
use super::stored::{self, Notes, Stored};
use super::{Check, Diff, Object, Operation, Preview, Resource, drift, naming, preview, property};
use crate::{
    Change, ChangeKind, CheckRequest, CheckResponse, Context, CreateRequest, CreateResponse,
    DeleteRequest, DiffRequest, DiffResponse, Error, Failure, Listed, PartialState, Properties,
    PropertyPath, ReadRequest, ReadResponse, Result, Severity, Target, UpdateRequest,
    UpdateResponse, Value,
};

/// One request about a resource of kind `R`.
pub struct LifeCycle<R: Resource> {
    pub client: Arc<R::Client>,
    /// Its secrets are those of the configuration.
    pub context: Context,
}

/// A resource as the stack holds it, upgraded, or as it was read since.
#[derive(Clone, Default)]
struct Known {
    target: Target,
    id: String,
    inputs: Properties,
    input_notes: Notes,
    state: Properties,
    incomplete: bool,
    /// The stack does not manage it yet.
    import: bool,
    timeout: Option<Duration>,
}

impl<R: Resource> LifeCycle<R> {
    pub async fn check(self, request: CheckRequest) -> Result<CheckResponse> {
        let mut inputs = request.inputs.clone();
        // An import, and ignoring all changes, both send stored inputs back.
        Notes::take(&mut inputs)?;
        let (old, old_notes) = Self::open(request.old_inputs.clone(), Stored::Inputs)?;
        let unnamed = Self::name_field().filter(|field| {
            (inputs.get(field.name)).is_none_or(|name| *name.unwrapped() == Value::Null)
        });
        let mut refusal = None;
        if let Some(field) = unnamed {
            // The notes have the name that was generated, should the one in the cloud have drifted.
            let kept = (old_notes.auto_name.map(Value::from)).or(old.get(field.name).cloned());
            let longest = field.auto_name.unwrap_or(usize::MAX);
            let name =
                kept.map_or_else(|| naming::generate(&request, longest).map(Value::from), Ok);
            let name = name.unwrap_or_else(|why| {
                refusal = Some(Failure::new(top(field.name), why.to_string()));
                Value::Unknown
            });
            inputs.insert(field.name.to_owned(), name);
        }
        let hook = |check: &mut Check<R::Inputs>| R::check(&self.client, check);
        let mut checked = Check::run(&self.context, &request.target.name, inputs, old, hook).await;
        checked.failures.extend(refusal);
        let generated = unnamed.and_then(|field| checked.inputs.get(field.name)?.as_str());
        let notes = Notes {
            auto_name: generated.map(str::to_owned),
            ..Self::notes()
        };
        checked.inputs = notes.onto(checked.inputs);
        Ok(checked)
    }

    pub async fn diff(self, request: DiffRequest) -> Result<DiffResponse> {
        let (inputs, notes) = Self::open(request.inputs, Stored::Inputs)?;
        let mut old = Self::known(
            request.target,
            request.id,
            request.old_inputs,
            request.old_state,
        )?;
        let stored_state = old.state.clone();
        let exists = self.catch_up(&mut old).await?;
        let mut diff = Self::compare(&old, &inputs, &notes, &request.ignore_changes);
        if old.incomplete && !(exists && (has_update::<R>() || is_written(R::read))) {
            // It is gone, or nothing can tell how far it got and nothing can finish it.
            let change = Change::new(top("id"), ChangeKind::Update);
            diff.changes.push(change.with_replace(true));
        }
        if diff.changes.is_empty() {
            // An input that has become a secret must not stay in the state as plain text.
            let guarded = self.guard(&inputs, stored_state.clone());
            let hidden = guarded
                .iter()
                .filter(|(k, v)| stored_state.get(*k) != Some(v));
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
        let new = Known {
            target: request.target,
            timeout: request.timeout,
            ..Known::default()
        };
        let op = self.operation(&new, &inputs, Vec::new())?;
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
                self.seal(&inputs, Self::encode(&state)?, false),
            ))
        });
        result.map_err(|error| match done.id {
            Some(id) => self.partial(error, id, &inputs, done.state.unwrap_or_default()),
            None => error,
        })
    }

    pub async fn read(self, request: ReadRequest) -> Result<Option<ReadResponse>> {
        let mut known = Self::known(request.target, request.id, request.inputs, request.state)?;
        known.timeout = request.timeout;
        let import = known.import;
        if is_written(R::read) {
            if !self.refresh(&mut known).await? {
                return Ok(None);
            }
            known.incomplete = false;
        } else if import {
            let token = &known.target.token;
            return Err(Error::new(format!(
                "`{token}` cannot be imported or looked up"
            )));
        }
        if import {
            known.inputs = drift::import(Self::shapes().0, &revealed(&known.state));
            secrecy::carry(&known.state, &mut known.inputs);
            secrecy::mark(Self::shapes().0, &mut known.inputs);
            known.input_notes.imported = true;
        }
        let state = self.seal(&known.inputs, known.state, known.incomplete);
        let inputs = known.input_notes.onto(known.inputs);
        Ok(Some(ReadResponse::new(known.id, state).with_inputs(inputs)))
    }

    pub async fn update(self, request: UpdateRequest) -> Result<UpdateResponse> {
        let (inputs, notes) = Self::open(request.inputs, Stored::Inputs)?;
        let mut old = Self::known(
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
            return Ok(UpdateResponse::new(self.seal(&inputs, old.state, false)));
        }
        if request.preview {
            let whole = property::decode::<R>(&old.state, "").is_ok() || !old.incomplete;
            let last = whole.then_some(&old.state);
            return Ok(UpdateResponse::new(self.predict(&inputs, last, &changes)));
        }
        let typed = property::decode(&inputs, "the inputs")?;
        let op = self.operation(&old, &inputs, changes)?;
        let run = op.run.clone();
        let result = run.supervise(R::update(op, typed), Self::can_resume).await;
        let done = run.progress.borrow().clone();
        match result.and_then(|state| Self::encode(&state)) {
            Ok(state) => Ok(UpdateResponse::new(self.seal(&inputs, state, false))),
            Err(error) if Self::can_resume(&done) => {
                // The state may show either side's secrets, but write-only inputs stay the old ones.
                let state = self.guard(&inputs, done.state.unwrap_or(old.state));
                Err(self.partial(error, old.id, &stored_inputs, state))
            }
            Err(error) => Err(error),
        }
    }

    pub async fn delete(self, request: DeleteRequest) -> Result<()> {
        let mut old = Self::known(request.target, request.id, request.inputs, request.state)?;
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
        let op = self.operation(&old, &old.inputs, Vec::new())?;
        op.run.clone().supervise(R::delete(op), |_| true).await
    }

    pub async fn list(self) -> Result<Vec<Listed>> {
        let op = self.operation(&Known::default(), &Properties::new(), Vec::new())?;
        op.run.clone().supervise(R::list(op), |_| true).await
    }

    fn shapes() -> (&'static ObjectShape, &'static ObjectShape) {
        (R::Inputs::object_shape(), R::object_shape())
    }

    fn name_field() -> Option<&'static FieldShape> {
        (Self::shapes().0.fields.iter()).find(|field| field.auto_name.is_some())
    }

    fn notes() -> Notes {
        Notes {
            version: R::VERSION,
            ..Notes::default()
        }
    }

    fn open(properties: Properties, stored: Stored) -> Result<(Properties, Notes)> {
        stored::open(properties, stored, R::VERSION, R::upgrade)
    }

    fn known(target: Target, id: String, inputs: Properties, state: Properties) -> Result<Known> {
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

    fn encode(state: &R) -> Result<Properties> {
        property::encode(state, "the resource's state")
    }

    /// Whether a later run can find out how far this one got.
    fn can_resume(done: &Progress) -> bool {
        is_written(R::read) || done.state.is_some()
    }

    fn operation(
        &self,
        old: &Known,
        new: &Properties,
        changes: Vec<Change>,
    ) -> Result<Operation<R>> {
        let context = self.context.guarding([&old.inputs, &old.state, new]);
        let mut run = Run::new(context, old.target.clone(), old.timeout.or(R::TIMEOUT))?;
        run.id = old.id.clone();
        run.state = old.state.clone();
        run.old_inputs = old.inputs.clone();
        run.inputs = new.clone();
        run.resuming = old.incomplete;
        run.import = old.import;
        run.changes = changes;
        Ok(Operation {
            client: self.client.clone(),
            run: Arc::new(run),
        })
    }

    /// Reads the resource into `known`, and says whether it exists.
    async fn refresh(&self, known: &mut Known) -> Result<bool> {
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
    async fn catch_up(&self, known: &mut Known) -> Result<bool> {
        if known.incomplete {
            if is_written(R::read) {
                return self.refresh(known).await;
            }
            Self::follow_state(known, None);
        }
        Ok(true)
    }

    fn compare(old: &Known, new: &Properties, notes: &Notes, ignored: &[PropertyPath]) -> Diff<R> {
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

    fn predict(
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

    fn guard(&self, inputs: &Properties, mut state: Properties) -> Properties {
        let secrets = self.context.secrets.and([inputs]);
        secrecy::guard(R::object_shape(), inputs, &secrets, &mut state);
        state
    }

    /// The state as the stack stores it.
    fn seal(&self, inputs: &Properties, mut state: Properties, incomplete: bool) -> Properties {
        drift::keep_write_only(Self::shapes(), inputs, &mut state);
        let notes = Notes {
            incomplete,
            ..Self::notes()
        };
        notes.onto(self.guard(inputs, state))
    }

    fn partial(&self, error: Error, id: String, inputs: &Properties, state: Properties) -> Error {
        error.with_state(PartialState::new(id, self.seal(inputs, state, true)))
    }
}

fn top(name: &str) -> PropertyPath {
    PropertyPath(vec![key(name)])
}
