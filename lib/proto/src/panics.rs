//! Catches a panic in a plugin's own code before it is printed, since its text may quote a secret.

use std::any::Any;
use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    /// Where this thread last panicked. Only a panic hook is told.
    static PLACE: Cell<Option<String>> = const { Cell::new(None) };
}

/// A panic that was caught.
pub struct Panic {
    /// ` at FILE:LINE:COLUMN`, or empty without [`install_hook`].
    pub place: String,
    payload: Box<dyn Any + Send>,
}

impl Panic {
    /// Its text, which may quote a secret.
    pub fn text(&self) -> Option<&str> {
        let formatted = self.payload.downcast_ref::<String>().map(String::as_str);
        formatted.or(self.constant_text())
    }

    /// Its text, if that was written out in the code.
    pub fn constant_text(&self) -> Option<&str> {
        self.payload.downcast_ref::<&str>().copied()
    }
}

/// Runs the code, and catches its panic.
pub fn catch<T>(code: impl FnOnce() -> T) -> Result<T, Panic> {
    let outer = CATCHING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(code));
    CATCHING.set(outer);
    let place = PLACE.take().unwrap_or_default();
    outcome.map_err(|payload| Panic { place, payload })
}

/// Keeps the text of what [`catch`] will get from being printed. Any other panic goes to the
/// process's earlier hook.
pub fn install_hook() {
    static ONCE: Once = Once::new();
    ONCE.call_once(wrap_hook);
}

fn wrap_hook() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !CATCHING.get() {
            return print(info);
        }
        let place = info.location().map(|place| format!(" at {place}"));
        let trace = Backtrace::capture();
        // Before an abort, this is the last chance to say where it was.
        if cfg!(panic = "abort") || trace.status() == BacktraceStatus::Captured {
            let place = place.as_deref().unwrap_or_default();
            eprintln!("the plugin panicked{place}\n{trace}");
        }
        PLACE.set(place);
    }));
}
