//! An operation is one run of the engine. It has options, events while it runs, and an outcome.

mod import;
mod options;

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_core::Stream;
use futures_core::future::BoxFuture;
use tokio::sync::mpsc;

pub use import::ImportResource;

use crate::cli::Call;
use crate::engine::{self, Finished, Readers, Request};
use crate::jobs::{JobKind, Pending};
use crate::{Error, Event, Op, OutputLine, Result};

/// This marks the operation of [`Stack::up`](crate::Stack::up).
pub enum Up {}

/// This marks the operation of [`Stack::preview`](crate::Stack::preview).
pub enum Preview {}

/// This marks the operation of [`Stack::refresh`](crate::Stack::refresh).
pub enum Refresh {}

/// This marks the operation of [`Stack::destroy`](crate::Stack::destroy).
pub enum Destroy {}

/// This marks the operation of [`Stack::import`](crate::Stack::import).
pub enum Import {}

/// An `Operation` is a run of the engine that has not begun. Set its options, then `.await` it, or
/// [`start`](Self::start) it to read its events. Each kind has only the options that apply to it.
///
/// To drop its future stops the engine as Ctrl-C does: steps that are under way finish, the state is
/// saved, and the lock is released. The stack's next command waits for that.
#[must_use = "an operation does nothing until it is awaited or started"]
pub struct Operation<Kind> {
    request: Request,
    kind: PhantomData<fn() -> Kind>,
}

impl<Kind> Operation<Kind> {
    pub(crate) fn new(request: Request) -> Self {
        Operation {
            request,
            kind: PhantomData,
        }
    }

    pub(crate) fn needing_program(self) -> Self {
        if self.request.program.is_some() || !self.request.cli.is_inline {
            return self;
        }
        self.refuse("the workspace is inline, so give the stack a program with `with_program`")
    }

    pub(crate) fn dry_run(mut self) -> Self {
        self.request.dry_run = true;
        self
    }

    fn refuse(mut self, why: &str) -> Self {
        let message = format!("cannot run {}: {why}", self.request.call.title());
        self.request.refusal.get_or_insert(Error::invalid(message));
        self
    }

    fn with(mut self, change: impl FnOnce(Call) -> Call) -> Self {
        self.request.call = change(self.request.call);
        self
    }

    /// Begins the operation now. It goes on whether or not you read its events.
    pub fn start(self) -> Running {
        self.begin(None)
    }

    /// Works like [`start`](Self::start), and also gives the CLI's display, line by line as it is
    /// written.
    pub fn start_with_output(self) -> (Running, OutputLines) {
        let (sender, lines) = mpsc::unbounded_channel();
        (self.begin(Some(sender)), OutputLines(lines))
    }

    fn begin(self, lines: Option<mpsc::UnboundedSender<OutputLine>>) -> Running {
        let (sender, events) = mpsc::unbounded_channel();
        let readers = Readers {
            events: Some(sender),
            lines,
        };
        let pending = launch(self.request, readers);
        Running { pending, events }
    }
}

fn launch(request: Request, readers: Readers) -> Pending<Outcome> {
    let (jobs, stack) = (request.cli.jobs.clone(), request.stack.clone());
    let work = async move |job| engine::run(request, job, readers).await.map(Outcome);
    jobs.start(Some(&stack), JobKind::Operation, work)
}

impl<Kind> IntoFuture for Operation<Kind> {
    type Output = Result<Outcome>;
    type IntoFuture = BoxFuture<'static, Result<Outcome>>;

    fn into_future(self) -> Self::IntoFuture {
        let request = self.request;
        Box::pin(async move { launch(request, Readers::default()).wait().await })
    }
}

impl<Kind> fmt::Debug for Operation<Kind> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Operation({})", self.request.call.title())
    }
}

/// `Running` is an operation under way. It is a [`Stream`] of events, which wait in memory until
/// they are read. `.await` it for its outcome. Dropping it stops the engine, as for an
/// [`Operation`].
#[must_use = "to drop this stops the operation"]
pub struct Running {
    pending: Pending<Outcome>,
    events: mpsc::UnboundedReceiver<Event>,
}

impl Running {
    /// Returns the next event, or `None` once the engine has exited and all its events have been
    /// read. No event is lost if this future is dropped.
    pub async fn next_event(&mut self) -> Option<Event> {
        self.events.recv().await
    }

    /// Asks the engine to stop after the steps that are under way. Events go on until it has, and
    /// the result is then [`Cancelled`](crate::ErrorKind::Cancelled), unless it had finished.
    pub fn stop(&self) {
        self.pending.stop();
    }
}

impl Stream for Running {
    type Item = Event;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Event>> {
        self.events.poll_recv(context)
    }
}

impl IntoFuture for Running {
    type Output = Result<Outcome>;
    type IntoFuture = BoxFuture<'static, Result<Outcome>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(self.pending.wait())
    }
}

impl fmt::Debug for Running {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Running").finish_non_exhaustive()
    }
}

/// `OutputLines` is the [`Stream`] of what the CLI displays during an operation. Lines wait in memory
/// until they are read, and dropping it does not stop the engine.
#[derive(Debug)]
pub struct OutputLines(mpsc::UnboundedReceiver<OutputLine>);

impl OutputLines {
    /// Returns the next line, or `None` once the engine has exited and all have been read.
    pub async fn next_line(&mut self) -> Option<OutputLine> {
        self.0.recv().await
    }
}

impl Stream for OutputLines {
    type Item = OutputLine;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<OutputLine>> {
        self.0.poll_recv(context)
    }
}

/// `Outcome` holds what a successful operation did, or in a preview would do.
#[derive(Clone)]
pub struct Outcome(Finished);

impl Outcome {
    /// Returns how many steps of each kind it took. The stack itself counts as a resource.
    pub fn changes(&self) -> &BTreeMap<Op, u64> {
        &self.0.changes
    }

    /// Returns how many steps of one kind it took.
    pub fn count(&self, op: Op) -> u64 {
        self.0.changes.get(&op).copied().unwrap_or(0)
    }

    /// Returns whether any step did more than leave a resource alone, read it or forget what was
    /// read.
    pub fn has_changes(&self) -> bool {
        let idle = [Op::Same, Op::Read, Op::Discard, Op::ReadReplacement];
        (self.0.changes.iter()).any(|(op, count)| *count > 0 && !idle.contains(op))
    }

    /// Returns what the CLI displayed.
    pub fn output(&self) -> &str {
        &self.0.output
    }

    /// Returns the operation's page in Pulumi Cloud. Other backends give a link only if
    /// [asked to](Operation::suppress_permalink).
    pub fn permalink(&self) -> Option<&str> {
        crate::url::permalink(self.output())
    }

    /// Returns the code that declares the imported resources, if `generate_code` asked for it.
    pub fn generated_code(&self) -> Option<&str> {
        self.0.code.as_deref()
    }
}

/// Leaves out the generated code, which may hold secrets.
impl fmt::Debug for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Outcome");
        (fields.field("changes", &self.0.changes)).finish_non_exhaustive()
    }
}
