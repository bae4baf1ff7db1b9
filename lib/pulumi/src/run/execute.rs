//! Runs a program, or a part of another process's program, to its end.

use std::panic::Location;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::time::Duration;

use super::{Run, catch, lock};
use crate::engine::{Engine, Settings};
use crate::error::{Failure, Place};
use crate::{Context, Error, Resource, resource};

/// How a run ended.
#[derive(Debug)]
pub struct Outcome {
    /// Whether it had no failure.
    pub succeeded: bool,
    /// Every error, without secrets.
    pub errors: Vec<String>,
    /// Those that the engine could not be told of.
    pub untold: Vec<String>,
}

/// Breaks the cycles between a run and what it owns, also when its future is dropped early.
struct Closing(Run);

impl Drop for Closing {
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

/// Runs a program against an engine until all of its work has ended.
#[track_caller]
pub fn execute<E: Into<Error>>(
    settings: Settings,
    engine: Arc<dyn Engine>,
    program: impl AsyncFnOnce(Context) -> Result<(), E>,
) -> impl Future<Output = Outcome> {
    let at = Location::caller();
    async move {
        let run = Closing(Run::new(settings, engine));
        let stack = resource::register_stack(&run.0, at);
        let context = Context::root(at, stack.clone());
        let program = async {
            program(context)
                .await
                .map_err(|error| error.into().into_failure())
        };
        supervise(at, &run.0, Some(stack), pin!(program)).await
    }
}

/// Runs a component's or a method's code, inside the run of another process. Its context's parent
/// is the resource with the URN `parent`, or none if that is empty.
///
/// `done` is called when all of its work has ended. If it has given the engine a hook or a
/// transform, the future then serves those for as long as it is polled.
#[track_caller]
pub fn execute_part<T>(
    settings: Settings,
    engine: Arc<dyn Engine>,
    parent: String,
    part: impl AsyncFnOnce(Context) -> Result<T, Error>,
    done: impl FnOnce(Outcome, Option<T>),
) -> impl Future<Output = ()> {
    let at = Location::caller();
    async move {
        let run = Closing(Run::new(settings, engine));
        let context = Context::root(at, Resource::from_dependency(&run.0, &parent));
        let mut result = None;
        let part = async {
            result = Some(part(context).await.map_err(Error::into_failure)?);
            Ok(())
        };
        let outcome = supervise(at, &run.0, None, pin!(part)).await;
        let result = result.filter(|_| outcome.succeeded);
        done(outcome, result);
        if run.0.has_callbacks() {
            let _due = run.0.0.scheduler.expect_reply();
            run.0.drain(at, pin!(std::future::pending())).await;
        }
    }
}

type Program<'a> = Pin<&'a mut dyn Future<Output = Result<(), Failure>>>;

/// The part of [`execute`] that is not generic, and so is not compiled again with each edit.
fn supervise<'a>(
    at: Place,
    run: &'a Run,
    stack: Option<Resource>,
    program: Program<'a>,
) -> Pin<Box<dyn Future<Output = Outcome> + 'a>> {
    Box::pin(async move {
        let earlier_panics = pulumi_value::panics::uncaught();
        let main = async {
            let _running = run.running();
            if let Err(failure) = catch(at, program).await {
                run.fail(at, &failure);
            }
        };
        let watch = run.watch_for_stalls(at);
        run.drain(at, pin!(main)).await;
        run.await_holders(at, earlier_panics).await;
        drop(watch);
        run.conclude(at, stack).await;
        let mut report = lock(&run.0.report);
        Outcome {
            succeeded: !report.failed,
            errors: std::mem::take(&mut report.errors),
            untold: std::mem::take(&mut report.untold),
        }
    })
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
