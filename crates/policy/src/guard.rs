//! Runs the pack's own code, whose errors and panics may quote secrets.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use pulumi::Result;
use pulumi_view::internal::Witness;

thread_local! {
    static GUARDED: Cell<bool> = const { Cell::new(false) };
    /// Where this thread last panicked. Only a panic hook is told.
    static PLACE: Cell<Option<String>> = const { Cell::new(None) };
}

/// Keeps a policy's panic from being printed with its secrets in it. The hook belongs to the
/// process, so only a pack's `main` may call this.
pub(crate) fn install_hook() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        let place = info.location().map(|place| format!(" at {place}"));
        match GUARDED.get() {
            false => print(info),
            // Nothing will catch it, and this is the last chance to say where it was.
            true if cfg!(panic = "abort") => {
                eprintln!("a policy panicked{}", place.unwrap_or_default());
            }
            true => PLACE.set(place),
        }
    }));
}

/// Gives the reason for a failure without the secrets that `witness` has seen.
pub(crate) fn guard<T>(witness: &Witness, code: impl FnOnce() -> Result<T>) -> Result<T, String> {
    let outer = GUARDED.replace(true);
    // An error's `Debug` has the line where `?` met it.
    let code = || code().map_err(|error| format!("{error:?}"));
    let outcome = panic::catch_unwind(AssertUnwindSafe(code));
    GUARDED.set(outer);
    let place = PLACE.take().unwrap_or_default();
    let outcome = outcome.unwrap_or_else(|panic| {
        let owned = panic.downcast_ref::<String>().map(String::as_str);
        let text = owned.or(panic.downcast_ref::<&str>().copied());
        Err(format!("panicked{place}: {}", text.unwrap_or("no message")))
    });
    outcome.map_err(|reason| witness.redact(&reason))
}
