//! Runs a program, or a part of another process's program, to its end.

mod entry;
mod recorder;

pub use entry::main;
pub use recorder::{Recorder, Recording};
use std::panic::Location;
use std::pin::pin;
use std::sync::Arc;

use crate::context::Context;
use crate::engine::{Engine, Settings};
use crate::error::Error;
use crate::registration::register_stack;
use crate::run::{OpenRun, Outcome, Resource};

/// Runs a program against an engine until all of its work has ended.
#[track_caller]
pub fn execute<E: Into<Error>>(
    settings: Settings,
    engine: Arc<dyn Engine>,
    program: impl AsyncFnOnce(Context) -> Result<(), E>,
) -> impl Future<Output = Outcome> {
    let at = Location::caller();
    async move {
        let run = OpenRun::new(settings, engine);
        let stack = register_stack(&run.0, at);
        let context = Context::root(at, stack.clone());
        let program = async {
            program(context)
                .await
                .map_err(|error| error.into().into_failure())
        };
        run.0.supervise(at, Some(stack), pin!(program)).await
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
        let run = OpenRun::new(settings, engine);
        let context = Context::root(at, Resource::from_dependency(&run.0, &parent));
        let mut result = None;
        let part = async {
            result = Some(part(context).await.map_err(Error::into_failure)?);
            Ok(())
        };
        let outcome = run.0.supervise(at, None, pin!(part)).await;
        let result = result.filter(|_| outcome.succeeded);
        done(outcome, result);
        run.0.serve_callbacks(at).await;
    }
}
