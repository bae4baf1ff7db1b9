//! How large a program may be. Past a limit, it is refused with a located error.

use crate::{Diagnostic, Diagnostics, Location};

/// The largest source file, in bytes.
pub const MAX_FILE_BYTES: usize = 8 << 20;

/// The size of all the files of a program and its components, in bytes.
pub(crate) const MAX_PROGRAM_BYTES: usize = 32 << 20;

/// The largest count that may be written for a `range`. No deployment has so many resources, and a
/// program would run out of memory before it said why.
pub(crate) const MAX_RANGE: i64 = 1_000_000;

/// How deeply blocks, brackets, templates and types may nest.
pub const MAX_NESTING: usize = 64;

/// How deep the tree of one expression may be, counting each operator and each `.name`.
pub const MAX_DEPTH: usize = 256;

/// How often a chain of operators may occur inside the third or a later operand of another.
///
/// The parser reads such an operand twice if it has a syntax error, so its work doubles with each.
pub const MAX_NESTED_CHAINS: usize = 10;

/// How many entries one object or block may have. The parser compares each key with every other.
pub const MAX_ENTRIES: usize = 10_000;

/// How many parts the type of one expression may have.
pub const MAX_TYPE_SIZE: usize = 50_000;

/// How deeply components may use other components.
pub const MAX_COMPONENT_DEPTH: usize = 32;

/// How many folders a program and its components may have.
pub const MAX_FOLDERS: usize = 1000;

/// How many errors are reported.
pub const MAX_ERRORS: usize = 100;

/// Runs recursive work on a stack that the limits fit in, whatever the caller's stack is.
pub(crate) fn on_large_stack<T: Send>(
    work: impl FnOnce() -> Result<T, Diagnostics> + Send,
) -> Result<T, Diagnostics> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(64 << 20);
        match thread.spawn_scoped(scope, work) {
            Ok(thread) => thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(error) => {
                let message = format!("cannot start a thread: {error}");
                Err(Diagnostic::new(&Location::start_of("."), message).into())
            }
        }
    })
}
