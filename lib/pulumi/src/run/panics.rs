//! Turns a panic in the user's code into one failure of the run.

use std::any::Any;
use std::cell::Cell;
use std::future::poll_fn;
use std::panic::{self, AssertUnwindSafe};
use std::pin::Pin;
use std::sync::Once;
use std::task::Poll;

use super::Run;
use crate::error::{Failure, Place};

thread_local! {
    /// Where this thread last panicked. Only a panic hook is told, so only [`install_hook`] sets it.
    static LAST: Cell<Option<String>> = const { Cell::new(None) };
}

/// Keeps the panics that a run catches from being printed too, since they may quote a secret. Any
/// other panic goes to the process's earlier hook.
pub fn install_hook() {
    static ONCE: Once = Once::new();
    ONCE.call_once(wrap_hook);
}

fn wrap_hook() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if Run::current().is_none() || cfg!(panic = "abort") {
            return print(info);
        }
        LAST.set(info.location().map(ToString::to_string));
    }));
}

/// Awaits the user's code, which starts at `at`.
pub(crate) async fn catch<T, F>(at: Place, mut future: Pin<&mut F>) -> Result<T, Failure>
where
    F: Future<Output = Result<T, Failure>> + ?Sized,
{
    poll_fn(|context| {
        panic::catch_unwind(AssertUnwindSafe(|| future.as_mut().poll(context)))
            .unwrap_or_else(|payload| Poll::Ready(Err(failure(at, payload))))
    })
    .await
}

fn failure(at: Place, payload: Box<dyn Any + Send>) -> Failure {
    if let Some(failure) = payload.downcast_ref::<Failure>() {
        return failure.clone().placed(at);
    }
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    let text = owned
        .or(payload.downcast_ref::<&str>().copied())
        .unwrap_or("no message");
    let place = LAST
        .take()
        .map(|place| format!(" at {place}"))
        .unwrap_or_default();
    Failure::at(at, format!("panicked{place}: {text}"))
}

/// Fails the run from code that cannot return an error.
#[track_caller]
pub(crate) fn raise(failure: Failure) -> ! {
    if Run::current().is_none() || cfg!(panic = "abort") {
        panic!("{}", failure.message());
    }
    panic::resume_unwind(Box::new(failure))
}
