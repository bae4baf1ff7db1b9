//! Runs the recursive code of the PCL converter on a thread with a large stack.

use anyhow::{Context, Result, anyhow};

/// The stack size that the most deeply nested program needs, in a build without optimization.
const STACK: usize = 64 << 20;

/// Runs `work` on such a thread, and turns its panic into an error.
pub fn with_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK);
        let thread = thread.spawn_scoped(scope, work);
        let done = thread.context("cannot start a thread")?.join();
        done.map_err(|_| anyhow!("the converter failed; please report this with the program"))
    })
}
