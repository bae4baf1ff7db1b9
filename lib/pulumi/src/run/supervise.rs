//! The life of a run, from its first task to telling the engine that it has finished.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Poll, Waker};
use std::time::Duration;

use super::{CURRENT, Deferred, Failure, Resource, Run, catch};
use crate::engine::{Engine, Request, Settings, Severity};
use crate::task::{Main, Place, Stopped, lock};

/// How a run ended.
#[derive(Debug)]
pub struct Outcome {
    /// Whether it had no failure.
    pub succeeded: bool,
    /// Every error, without secrets.
    pub errors: Vec<String>,
    /// Those that the engine could not be told of.
    pub unreported: Vec<String>,
}

/// A run that is closed when this is dropped, which breaks the cycles between it and what it owns.
pub(crate) struct OpenRun(pub Run);

impl OpenRun {
    pub(crate) fn new(settings: Settings, engine: Arc<dyn Engine>) -> OpenRun {
        OpenRun(Run::new(settings, engine))
    }
}

impl Drop for OpenRun {
    fn drop(&mut self) {
        let state = &self.0.0;
        state.scheduler.close();
        let registry = std::mem::take(&mut *lock(&state.registry));
        let exports = std::mem::take(&mut *lock(&state.exports));
        let deferred = std::mem::take(&mut *lock(&state.deferred));
        let callbacks = std::mem::take(&mut *lock(&state.callbacks));
        let blocked = std::mem::take(&mut *lock(&state.blocked));
        drop((exports, deferred, callbacks, blocked));
        let holders = std::mem::take(&mut *lock(&state.holders));
        drop(holders);
        if state.settings.ends_process {
            // It holds nothing of the user's, and the system frees it faster.
            std::mem::forget(registry);
        }
    }
}

type Program<'a> = Pin<&'a mut dyn Future<Output = Result<(), Failure>>>;

impl Run {
    /// Runs a program to its end. This is not generic, so it is not compiled again with each edit.
    pub(crate) fn supervise<'a>(
        &'a self,
        at: Place,
        stack: Option<Resource>,
        program: Program<'a>,
    ) -> Pin<Box<dyn Future<Output = Outcome> + 'a>> {
        Box::pin(async move {
            let earlier_panics = pulumi_value::panics::uncaught();
            let main = async {
                let _running = self.running();
                if let Err(failure) = catch(at, program).await {
                    self.fail(at, &failure);
                }
            };
            let watch = self.watch_for_stalls(at);
            self.drain(at, pin!(main)).await;
            self.await_holders(at, earlier_panics).await;
            drop(watch);
            self.finish(at, stack).await;
            let mut report = lock(&self.0.report);
            Outcome {
                succeeded: !report.failed,
                errors: std::mem::take(&mut report.errors),
                unreported: std::mem::take(&mut report.unreported),
            }
        })
    }

    /// Answers the engine's calls of hooks and transforms, if there are any, for ever.
    pub(crate) async fn serve_callbacks(&self, at: Place) {
        if self.has_callbacks() {
            let _due = self.0.scheduler.expect_reply();
            self.drain(at, pin!(std::future::pending())).await;
        }
    }

    /// Drives `main` and every task until all have ended, or fails the run if some never can.
    pub(super) async fn drain(&self, at: Place, main: Pin<&mut dyn Future<Output = ()>>) {
        if self.0.scheduler.is_closed() {
            return;
        }
        let scheduler = &self.0.scheduler;
        let mut main = scheduler.main(main);
        loop {
            let rest = poll_fn(|context| {
                let outer = CURRENT.replace(Some(self.clone()));
                let rest = self.drive(&mut main, context.waker());
                CURRENT.set(outer);
                rest
            });
            let Stopped::Stuck(waiting) = rest.await else {
                return;
            };
            // To end one of these waits lets everything behind it go on.
            let goes_on = self.registry().stop_waiting_for_a_closure()
                || self.blocked().count() == 0
                    && lock(&self.0.deferred).iter().any(Deferred::abandon);
            if !goes_on {
                return self.abort(at, waiting).await;
            }
        }
    }

    fn drive(&self, main: &mut Main<'_>, waker: &Waker) -> Poll<Stopped> {
        let scheduler = &self.0.scheduler;
        loop {
            let mut rest = scheduler.drive(main, waker);
            let blocked = self.blocked().count();
            if rest.is_pending() && blocked > 0 {
                rest = scheduler.rest(main, blocked);
            }
            let is_time =
                rest.is_ready() || scheduler.is_idle() && self.is_time_to_drop_skipped(waker);
            if !(is_time && self.drop_skipped()) {
                return rest;
            }
        }
    }

    async fn abort(&self, at: Place, waiting: Vec<Place>) {
        lock(&self.0.report).failed = true;
        let mut places: Vec<String> = waiting.iter().take(8).map(ToString::to_string).collect();
        if places.is_empty() {
            places.push(at.to_string());
        }
        let cycle = self.blocked().describe();
        let message = self.redact(&cycle.unwrap_or_else(|| {
            let places = places.join(", ");
            format!("the program can never finish: nothing will wake the work at {places}")
        }));
        lock(&self.0.report).errors.push(message.clone());
        let told = self
            .ask(&Request::Log(Severity::Error, message.clone(), None))
            .await;
        lock(&self.0.report)
            .unreported
            .extend(told.err().map(|_| message));
        self.0.scheduler.close();
    }

    pub(super) fn has_failed(&self) -> bool {
        lock(&self.0.report).failed
    }

    /// Everything after the program's own work. Each step is skipped once the run has failed: the
    /// stack then keeps its outputs, and the engine deletes nothing.
    async fn finish(&self, at: Place, stack: Option<Resource>) {
        let exports = std::mem::take(&mut *lock(&self.0.exports));
        let mut outputs = BTreeMap::new();
        let gather = async {
            for (name, (at, value)) in exports {
                match value.value().await {
                    Ok(value) => outputs.extend(value.map(|value| (name, value))),
                    Err(failure) => {
                        self.fail(at, &failure.with_context(at, &format!("export `{name}`")))
                    }
                }
            }
            let unhandled = std::mem::take(&mut lock(&self.0.report).unhandled);
            unhandled
                .iter()
                .filter(|failure| !failure.is_recovered())
                .for_each(|failure| self.fail(at, failure));
            self.report_gaps();
            let unregistered = std::mem::take(&mut lock(&self.0.report).unregistered);
            for (at, token) in unregistered.iter().filter(|_| !self.has_failed()) {
                let message =
                    format!("{at}: this {token} is never registered: call `.register(&ctx, name)`");
                self.log(at, Severity::Warning, &message, None);
            }
        };
        self.drain(at, pin!(gather)).await;
        let Some(stack) = stack.filter(|_| !self.has_failed()) else {
            return;
        };
        let finish = async {
            let urn = stack.identity().await?.urn.clone();
            self.request(at, &Request::Outputs(urn, outputs)).await?;
            self.request(at, &Request::Finish).await
        };
        let finish = async {
            if let Err(failure) = finish.await {
                self.fail(at, &failure.with_context(at, &"the stack's outputs"));
            }
        };
        self.drain(at, pin!(finish)).await;
    }
}

/// Drives a run on this thread, inside a Tokio runtime of its own.
pub fn block_on(run: impl Future<Output = Outcome>) -> std::io::Result<Outcome> {
    block_on_dyn(pin!(run))
}

fn block_on_dyn(run: Pin<&mut dyn Future<Output = Outcome>>) -> std::io::Result<Outcome> {
    let tokio = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        // An idle thread would look like one that may still use a `Context`.
        .thread_keep_alive(Duration::from_millis(100))
        .build()?;
    let outcome = tokio.block_on(run);
    // Work that the program left behind is not part of the run, and must not hold up its end.
    tokio.shutdown_background();
    Ok(outcome)
}
