//! Turns a panic in a provider's code into an error that says where it was.
//!
//! The engine hides what a provider prints, until `--debug` or a crash shows all of it. So a panic
//! is of no use there, and the secrets that its text may quote are not safe there.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

use pulumi_value::panics::{self, OnAbort, Panic};

use crate::secrets::Secrets;
use crate::{Error, Result};

/// Awaits a provider's code. Unless `secrets` are all that it was given, only a panic's constant
/// text is shown.
pub async fn catch<T>(
    secrets: Option<&Secrets>,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    panics::install_catch_hook();
    let on_abort = secrets.map_or(OnAbort::PrintPlace, |_| OnAbort::PrintText);
    let mut work = pin!(work);
    poll_fn(|context| {
        panics::catch(on_abort, || work.as_mut().poll(context))
            .unwrap_or_else(|panic| Poll::Ready(Err(error(&panic, secrets))))
    })
    .await
}

fn error(panic: &Panic, secrets: Option<&Secrets>) -> Error {
    let constant = panic.constant_text().map(str::to_owned);
    let text = constant.or_else(|| Some(secrets?.redact_fragments(panic.text()?)));
    let text = text.map(|text| format!(": {text}")).unwrap_or_default();
    let place = &panic.place;
    Error::new(format!(
        "the provider panicked{place}, which is a bug in it{text}"
    ))
}
