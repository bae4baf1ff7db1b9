//! Outputs without their types: where a value will come from, and how it is read.

use std::fmt;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use pulumi_value::{PropertyPath, Segment, Value};

use crate::run::{
    Cell, Dependencies, Failure, Label, Resolution, Resolved, Resource, Run, debug_text,
};
use crate::task::{BoxFuture, Place};

#[derive(Clone)]
enum Root {
    Cell(Arc<Cell>),
    Resource(Resource),
}

/// One step into a value. Steps are taken only when an output is read, so lifting costs no task,
/// and a property that is absent troubles nobody until then.
#[derive(Clone)]
pub(crate) enum Step {
    Key(String),
    Index(usize),
    Id,
    Urn,
}

/// An output without its type.
#[derive(Clone)]
pub struct Source {
    root: Root,
    steps: Vec<Step>,
    /// Whether null is a value of the type at the last step, and not an absence.
    nullable: bool,
    /// The empty value of its type, if that has one.
    pub(crate) empty: Option<fn() -> Value>,
    /// What it comes to if it is absent, where that is no error.
    pub(crate) if_absent: Option<fn() -> Value>,
}

impl From<Arc<Cell>> for Source {
    fn from(cell: Arc<Cell>) -> Source {
        Source::new(Root::Cell(cell), Vec::new(), true)
    }
}

impl From<Resource> for Source {
    fn from(resource: Resource) -> Source {
        Source::new(Root::Resource(resource), Vec::new(), true)
    }
}

impl Source {
    fn new(root: Root, steps: Vec<Step>, nullable: bool) -> Source {
        Source {
            root,
            steps,
            nullable,
            empty: None,
            if_absent: None,
        }
    }

    pub(crate) fn ready(run: Option<Run>, resolution: Resolution) -> Source {
        let cell = Cell::new(run, Label::Constant);
        cell.fill(resolution);
        cell.into()
    }

    /// An output that `work` computes, as a task of the run.
    pub(crate) fn compute(
        run: Option<Run>,
        label: Label,
        at: Place,
        work: BoxFuture<'static, Resolution>,
    ) -> Source {
        let run = run.or_else(Run::current);
        let cell = Cell::new(run.clone(), label);
        let result = Arc::clone(&cell);
        match run {
            Some(run) => run.spawn(at, async move { result.fill(work.await) }),
            // With no run there are only constants, which need no waiting.
            None => result.fill(
                match pin!(work).poll(&mut Context::from_waker(Waker::noop())) {
                    Poll::Ready(resolution) => resolution,
                    Poll::Pending => Err(Failure::at(
                        at,
                        "this output was made outside the program: use `ctx.spawn`",
                    )),
                },
            ),
        }
        cell.into()
    }

    pub(crate) fn run(&self) -> Option<&Run> {
        match &self.root {
            Root::Cell(cell) => cell.run.as_ref(),
            Root::Resource(resource) => Some(resource.run()),
        }
    }

    pub(crate) fn is_pending(&self) -> bool {
        match &self.root {
            Root::Cell(cell) => !cell.is_filled(),
            Root::Resource(resource) => !resource.is_settled(),
        }
    }

    /// Waits until it is no longer [pending](Source::is_pending).
    pub(crate) async fn arrival(&self) {
        match &self.root {
            Root::Cell(cell) => _ = cell.slot.wait().await,
            Root::Resource(resource) => _ = resource.identity().await,
        }
    }

    /// The resource, if this is a plain reference to one.
    pub(crate) fn resource(&self) -> Option<&Resource> {
        match (&self.root, self.steps.is_empty()) {
            (Root::Resource(resource), true) => Some(resource),
            _ => None,
        }
    }

    pub(crate) fn step(&self, step: Step, nullable: bool) -> Source {
        let mut steps = self.steps.clone();
        steps.push(step);
        Source::new(self.root.clone(), steps, nullable)
    }

    /// Whether it is a resource, or one of a resource's outputs.
    pub(crate) fn is_of_resource(&self) -> bool {
        matches!(self.root, Root::Resource(_))
    }

    /// The value that it is, or is a part of, if that has come.
    pub(crate) fn constant(&self) -> Option<&Value> {
        match &self.root {
            Root::Cell(cell) => Some(&cell.slot.get()?.as_ref().ok()?.value),
            Root::Resource(_) => None,
        }
    }

    /// Identifies what it is a part of: a cell by its address, or a resource's output by name too.
    pub(crate) fn origin(&self) -> (usize, Option<String>) {
        match &self.root {
            Root::Cell(cell) => (Arc::as_ptr(cell).addr(), None),
            Root::Resource(resource) => {
                (resource.serial(), Some(self.name(self.steps.len().min(1))))
            }
        }
    }

    /// What a value depends on by the output wrappers on the way to it and inside it.
    fn depending_on(&self, urns: &[String], resolved: Resolved) -> Resolved {
        let Some(run) = self.run().filter(|_| !urns.is_empty()) else {
            return resolved;
        };
        let named = urns.iter().map(|urn| Resource::from_dependency(run, urn));
        let dependencies = Dependencies::of(named.collect());
        resolved.after(&Resolved {
            dependencies,
            ..Resolved::default()
        })
    }

    pub(crate) fn resolve(&self) -> BoxFuture<'_, Resolution> {
        let owner = match &self.root {
            Root::Resource(resource) if self.steps.len() > 1 => Some(resource),
            _ => None,
        };
        if owner.is_none() && self.if_absent.is_none() {
            return self.read();
        }
        Box::pin(async move {
            match (self.read().await, self.if_absent) {
                (Err(failure), _)
                    if failure.is_absence() && owner.is_some_and(Resource::is_provisional) =>
                {
                    failure.fill_in(Value::Unknown)
                }
                (Err(failure), Some(fallback)) if failure.is_absence() => {
                    failure.fill_in(fallback())
                }
                (resolution, _) => resolution,
            }
        })
    }

    fn read(&self) -> BoxFuture<'_, Resolution> {
        Box::pin(async move {
            let (mut taken, mut urns) = (0, Vec::new());
            let mut here = match (&self.root, self.steps.is_empty()) {
                (Root::Cell(cell), _) => cell.slot.wait().await.clone()?,
                (Root::Resource(resource), true) => resource.reference().await?,
                (Root::Resource(resource), false) => self.enter(resource, &mut taken).await?,
            };
            while taken < self.steps.len() {
                let next = match (self.walk(&here, &mut taken, &mut urns)?, self.run()) {
                    (Value::Resource(reference), Some(run)) if taken < self.steps.len() => {
                        let resource = Resource::from_reference(run, reference);
                        self.enter(&resource, &mut taken).await
                    }
                    (value, _) => {
                        taken = self.steps.len();
                        Ok(Resolved::new(value.clone()))
                    }
                };
                here = here.leading_to(next)?;
            }
            if here
                .value
                .any(&mut |value| matches!(value, Value::Output(_)))
            {
                unwrap_outputs(Arc::make_mut(&mut here.value), &mut urns);
            }
            let here = self.depending_on(&urns, here);
            if !self.nullable && *here.value.unwrapped() == Value::Null {
                return Err(self.absent(taken, &here));
            }
            Ok(here)
        })
    }

    /// Takes one step into a resource.
    async fn enter(&self, resource: &Resource, taken: &mut usize) -> Resolution {
        *taken += 1;
        let absent = || self.absent(*taken, &resource.resolved(Value::Null));
        match &self.steps[*taken - 1] {
            Step::Key(key) => resource.property(key).await?.ok_or_else(absent),
            Step::Id => resource.resolved_id().await?.ok_or_else(absent),
            Step::Urn => resource.resolved_urn().await,
            Step::Index(_) => Err(self
                .mismatch(*taken - 1, "a resource")
                .after(&resource.resolved(Value::Null))),
        }
    }

    /// Takes steps until the last, an unknown or a resource.
    fn walk<'v>(
        &self,
        from: &'v Resolved,
        taken: &mut usize,
        urns: &mut Vec<String>,
    ) -> Result<&'v Value, Failure> {
        let mut value = &*from.value;
        while let Some(step) = self.steps.get(*taken) {
            let next = match (value, step) {
                (Value::Secret(inner), _) => {
                    value = inner;
                    continue;
                }
                (Value::Output(output), _) => {
                    urns.extend_from_slice(&output.dependencies);
                    value = &output.value;
                    continue;
                }
                (Value::Unknown | Value::Resource(_), _) => return Ok(value),
                (Value::Null, _) => None,
                (Value::Object(fields), Step::Key(key)) => fields.get(key),
                (Value::List(items), Step::Index(index)) => items.get(*index),
                (other, _) => {
                    let owner = self.depending_on(urns, from.clone());
                    return Err(self.mismatch(*taken, other.kind()).after(&owner));
                }
            };
            *taken += usize::from(*value != Value::Null);
            value =
                next.ok_or_else(|| self.absent(*taken, &self.depending_on(urns, from.clone())))?;
        }
        Ok(value)
    }

    fn absent(&self, steps: usize, owner: &Resolved) -> Failure {
        let what = self.name(steps);
        Failure::absent(
            format!("{what} is absent: if it may be, read it with `.to_option()`"),
            owner,
        )
    }

    fn mismatch(&self, steps: usize, found: &str) -> Failure {
        let (whole, part) = (self.name(self.steps.len()), self.name(steps));
        Failure::new(format!("{whole} cannot be read, because {part} is {found}"))
    }

    /// What to call the value after the first few steps.
    fn name(&self, steps: usize) -> String {
        let root = match &self.root {
            Root::Resource(resource) => resource.to_string(),
            Root::Cell(cell) => match cell.label {
                Label::Constant => "the value".to_owned(),
                Label::Made(at) => format!("the output made at {at}"),
                Label::Result(token, at) => format!("the result of {token} (called at {at})"),
            },
        };
        let segment = |step: &Step| match step {
            Step::Key(key) => Segment::Key(key.clone()),
            Step::Index(index) => Segment::Index(*index),
            Step::Id => Segment::Key("id".into()),
            Step::Urn => Segment::Key("urn".into()),
        };
        match steps {
            0 => root,
            _ => format!(
                "`{}` of {root}",
                PropertyPath(self.steps[..steps].iter().map(segment).collect())
            ),
        }
    }
}

/// Removes the output wrappers in a value, and gathers their dependencies.
fn unwrap_outputs(value: &mut Value, urns: &mut Vec<String>) {
    while let Value::Output(output) = value {
        urns.append(&mut output.dependencies);
        *value = std::mem::take(&mut output.value);
    }
    match value {
        Value::Secret(inner) => unwrap_outputs(inner, urns),
        Value::List(items) => items.iter_mut().for_each(|item| unwrap_outputs(item, urns)),
        Value::Object(fields) => fields
            .values_mut()
            .for_each(|field| unwrap_outputs(field, urns)),
        _ => {}
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name(self.steps.len()))
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.root {
            Root::Cell(cell) if matches!(cell.label, Label::Constant) => {
                debug_text::write(f, &"..")
            }
            _ => debug_text::write(f, self),
        }
    }
}
