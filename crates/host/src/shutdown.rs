//! Tells the host when to shut down.

use std::io;
use std::time::Duration;

use tokio::sync::oneshot;

/// The time for which work on a project's files may go on after that.
pub const TIMEOUT: Duration = Duration::from_secs(4);

/// Completes at an interrupt, which is how the engine stops a plugin, or at the engine's death.
pub fn requested() -> io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let mut interrupt = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::interrupt())?;
    #[cfg(windows)]
    let mut interrupt = tokio::signal::windows::ctrl_break()?;

    // The engine gives a plugin a pipe for its input, and never writes to it.
    let (closed, orphaned) = oneshot::channel();
    if input_is_a_pipe() {
        std::thread::spawn(|| {
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            closed.send(())
        });
    }
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            Ok(()) = orphaned => {}
        }
    })
}

#[cfg(unix)]
fn input_is_a_pipe() -> bool {
    use rustix::fs::{FileType, fstat};

    fstat(io::stdin()).is_ok_and(|input| FileType::from_raw_mode(input.st_mode) == FileType::Fifo)
}

#[cfg(windows)]
fn input_is_a_pipe() -> bool {
    let input = winapi_util::HandleRef::stdin();
    winapi_util::file::typ(input).is_ok_and(|kind| kind.is_pipe())
}
