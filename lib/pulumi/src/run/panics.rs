//! Turns a panic in the user's code into one failure of the run.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::Poll;

pub use pulumi_value::panics::install_hook;
use pulumi_value::panics::{self, OnAbort, Panic};

use super::{Failure, Run};
use crate::task::Place;

/// Awaits the user's code, which starts at `at`.
pub(crate) async fn catch<T, F>(at: Place, mut future: Pin<&mut F>) -> Result<T, Failure>
where
    F: Future<Output = Result<T, Failure>> + ?Sized,
{
    poll_fn(|context| {
        panics::catch(OnAbort::PrintText, || future.as_mut().poll(context))
            .unwrap_or_else(|panic| Poll::Ready(Err(failure(at, &panic))))
    })
    .await
}

fn failure(at: Place, panic: &Panic) -> Failure {
    if let Some(failure) = panic.payload.downcast_ref::<Failure>() {
        return failure.clone().placed(at);
    }
    let text = panic.text().unwrap_or("no message");
    Failure::at(at, format!("panicked{}: {text}", panic.place))
}

/// Fails the run from code that cannot return an error.
#[track_caller]
pub(crate) fn raise(failure: Failure) -> ! {
    if Run::current().is_none() || cfg!(panic = "abort") {
        panic!("{}", failure.message());
    }
    std::panic::resume_unwind(Box::new(failure))
}
