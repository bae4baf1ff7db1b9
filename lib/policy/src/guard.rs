//! Runs the pack's own code, whose errors and panics may quote secrets.

use pulumi::Result;
use pulumi_value::panics::{self, OnAbort};
use pulumi_view::internal::AccessLog;

/// Runs the code. A failure's reason is given without the secrets in `accesses`.
pub(crate) fn guard<T>(
    accesses: &AccessLog,
    code: impl FnOnce() -> Result<T>,
) -> Result<T, String> {
    // An error's `Debug` has the line where `?` met it.
    let outcome = panics::catch(OnAbort::PrintText, || {
        code().map_err(|error| format!("{error:?}"))
    });
    let outcome = outcome.unwrap_or_else(|panic| {
        let text = panic.text().unwrap_or("no message");
        Err(format!("panicked{}: {text}", panic.place))
    });
    outcome.map_err(|reason| accesses.redact(&reason))
}
