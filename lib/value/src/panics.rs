//! The panic hook of programs and plugins, which keeps a panic's text from showing a secret.

use std::any::Any;
use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::Cell;
use std::io::Write;
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use crate::redact::Secrets;

thread_local! {
    /// It is set while this thread is inside [`catch`].
    static CATCHING: Cell<Option<OnAbort>> = const { Cell::new(None) };
    /// Where this thread last panicked. Only a panic hook is told.
    static PLACE: Cell<Option<String>> = const { Cell::new(None) };
}

/// Whether [`install_hook`] has been called.
static REDACTS_ALL: AtomicBool = AtomicBool::new(false);

static UNCAUGHT: AtomicUsize = AtomicUsize::new(0);

/// How many panics the [hook](install_hook) has seen outside of [`catch`], on any thread.
pub fn uncaught() -> usize {
    UNCAUGHT.load(Ordering::Relaxed)
}

/// What is printed of a panic that cannot be caught, as under `panic = "abort"`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnAbort {
    /// Its place, and its text without secrets.
    PrintText,
    /// Its place, and its text only if that is a constant, since the code has secrets that are in
    /// no [`Secrets`].
    PrintPlace,
}

/// A panic that was caught.
pub struct Panic {
    /// ` at FILE:LINE:COLUMN`, or empty without [`install_hook`].
    pub place: String,
    /// What the code panicked with.
    pub payload: Box<dyn Any + Send>,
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

/// Runs the code, and catches its panic, which the caller must report.
pub fn catch<T>(on_abort: OnAbort, code: impl FnOnce() -> T) -> Result<T, Panic> {
    let outer = CATCHING.replace(Some(on_abort));
    let outcome = panic::catch_unwind(AssertUnwindSafe(code));
    CATCHING.set(outer);
    let place = PLACE.take().unwrap_or_default();
    match outcome {
        Ok(value) => Ok(value),
        Err(payload) => Err(Panic { place, payload }),
    }
}

/// Wraps the process's panic hook, once.
///
/// The text of a panic that [`catch`] will get is not printed. Any other panic, on any thread, is
/// printed without the secrets of any [`Secrets`] that exists. It goes to the earlier hook if it
/// shows none.
pub fn install_hook() {
    REDACTS_ALL.store(true, Ordering::Relaxed);
    install_catch_hook();
}

/// Wraps the hook for [`catch`] alone, so that a test's own failures are printed as they are.
pub fn install_catch_hook() {
    static ONCE: Once = Once::new();
    ONCE.call_once(wrap_hook);
}

fn wrap_hook() {
    let earlier = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        let place = info.location().map(|place| format!(" at {place}"));
        let place = place.unwrap_or_default();
        if CATCHING.get().is_some() && cfg!(panic = "unwind") {
            print_backtrace();
            return PLACE.set(Some(place));
        }
        UNCAUGHT.fetch_add(1, Ordering::Relaxed);
        let Some(text) = censored(info) else {
            return earlier(info);
        };
        let thread = std::thread::current();
        let name = thread.name().unwrap_or("<unnamed>");
        // `eprintln!` would panic again if standard error were closed.
        let _ = writeln!(
            std::io::stderr(),
            "thread '{name}' panicked{place}:\n{text}"
        );
        print_backtrace();
    }));
}

/// The text to print in place of the panic's own, if that must not be shown.
fn censored(info: &PanicHookInfo<'_>) -> Option<String> {
    let is_ours = CATCHING.get().is_some() || REDACTS_ALL.load(Ordering::Relaxed);
    let text = info.payload_as_str().filter(|_| is_ours)?;
    let shown = if info.payload().is::<&str>() {
        Secrets::of_process().redact(text)
    } else if CATCHING.get() == Some(OnAbort::PrintPlace) {
        "its text is not shown, since it may quote a secret".into()
    } else {
        Secrets::of_process().redact_fragments(text)
    };
    (shown != text).then_some(shown)
}

/// Prints the calls that led here, if `RUST_BACKTRACE` asks for them.
fn print_backtrace() {
    let trace = Backtrace::capture();
    if trace.status() == BacktraceStatus::Captured {
        let _ = writeln!(std::io::stderr(), "backtrace of a panic:\n{trace}");
    }
}
