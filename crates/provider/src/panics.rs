//! Turns a panic in a provider's code into an error that says where it was.
//!
//! The engine hides what a provider prints, until `--debug` or a crash shows all of it. So a panic
//! is of no use there, and the secrets that its text may quote are not safe there.

use std::any::Any;
use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::Cell;
use std::future::poll_fn;
use std::panic::{self, AssertUnwindSafe};
use std::pin::pin;
use std::sync::Once;
use std::task::Poll;

use crate::secrets::Secrets;
use crate::{Error, Result};

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    /// Where this thread last panicked. Only a panic hook is told.
    static PLACE: Cell<Option<String>> = const { Cell::new(None) };
}

/// Awaits a provider's code. Unless `secrets` are all that it was given, only a panic's constant
/// text is shown.
pub async fn catch<T>(
    secrets: Option<&Secrets>,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(wrap_hook);
    let mut work = pin!(work);
    poll_fn(|context| {
        let outer = CATCHING.replace(true);
        let polled = panic::catch_unwind(AssertUnwindSafe(|| work.as_mut().poll(context)));
        CATCHING.set(outer);
        let place = PLACE.take().unwrap_or_default();
        polled.unwrap_or_else(|panic| Poll::Ready(Err(error(&place, &*panic, secrets))))
    })
    .await
}

fn error(place: &str, panic: &dyn Any, secrets: Option<&Secrets>) -> Error {
    let constant = panic.downcast_ref::<&str>().map(|text| (*text).to_owned());
    let text = constant.or_else(|| Some(secrets?.redact_pieces(panic.downcast_ref::<String>()?)));
    let text = text.map(|text| format!(": {text}")).unwrap_or_default();
    Error::new(format!(
        "the provider panicked{place}, which is a bug in it{text}"
    ))
}

/// Any panic that [`catch`] will not get goes to the process's earlier hook.
fn wrap_hook() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !CATCHING.get() {
            return print(info);
        }
        let place = info.location().map(|place| format!(" at {place}"));
        let trace = Backtrace::capture();
        if cfg!(panic = "abort") || trace.status() == BacktraceStatus::Captured {
            let place = place.as_deref().unwrap_or_default();
            eprintln!("the provider panicked{place}\n{trace}");
        }
        PLACE.set(place);
    }));
}
