//! Keeps the launcher alive until the engine has ended.
//!
//! The engine needs its providers in order to stop cleanly. If they went first, it would take a
//! resource that had just been created for one that had failed, and keep no record of it.

use std::process::{Command, ExitStatus};

use crate::Error;

/// Runs the engine to its end, inside a Tokio runtime. Ctrl-C reaches the engine by itself, and
/// `SIGTERM` is passed on.
#[cfg(unix)]
pub fn outlast(engine: &mut Command) -> Result<ExitStatus, Error> {
    use rustix::process::{Pid, Signal, kill_process};
    use tokio::signal::unix::{SignalKind, signal};

    let _interrupts = signal(SignalKind::interrupt()).map_err(Error::start)?;
    let mut terminations = signal(SignalKind::terminate()).map_err(Error::start)?;
    let mut engine = engine.spawn().map_err(Error::Engine)?;
    let id = Pid::from_child(&engine);
    let passing = tokio::spawn(async move {
        while terminations.recv().await.is_some() {
            // This fails only if the engine has ended.
            let _ = kill_process(id, Signal::TERM);
        }
    });
    let status = engine.wait().map_err(Error::Engine);
    passing.abort();
    status
}

/// Runs the engine to its end, inside a Tokio runtime. Ctrl-C reaches the engine by itself.
#[cfg(windows)]
pub fn outlast(engine: &mut Command) -> Result<ExitStatus, Error> {
    let _interrupts = tokio::signal::windows::ctrl_c().map_err(Error::start)?;
    engine.status().map_err(Error::Engine)
}
