//! Starts the engine's process, and sends it at most one signal.
//!
//! From its first event until its summary, the engine takes a signal as a request to stop after the
//! steps under way. Before and after that it may hold the stack's lock, and a signal kills it. So does
//! a second signal, in effect.

use std::io;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};

use send_ctrlc::{Interruptible, InterruptibleChild, InterruptibleCommand};

pub(super) struct Engine {
    child: InterruptibleChild,
    interrupted: bool,
    watchdog: Option<Watchdog>,
}

impl Engine {
    pub fn start(mut command: Command, log: &Path) -> io::Result<Engine> {
        let child = command.spawn_interruptible()?;
        Ok(Engine {
            // With no shell, the engine of a dead process runs on to its end, which is safe too.
            watchdog: Watchdog::start(child.id(), log).ok(),
            interrupted: false,
            child,
        })
    }

    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.child.try_wait()
    }

    /// Sends `SIGTERM`, or Ctrl-Break on Windows, the first time that it is called.
    pub fn interrupt(&mut self) {
        self.watchdog = None;
        if !std::mem::replace(&mut self.interrupted, true) {
            // If it cannot be reached it runs on to its end.
            let _ = self.child.terminate();
        }
    }
}

/// A `Watchdog` is a shell that sends the signal if this process dies, which closes its input.
struct Watchdog(Child);

const WATCHDOG: &str = r#"
read -r _
until [ -s "$2" ]; do kill -0 "$1" && sleep 0.01 || exit; done
grep -Eq '^[{]"sequence":[0-9]+,"timestamp":[0-9]+,"(summary|cancel)Event"' "$2" || kill -s TERM "$1"
"#;

impl Watchdog {
    fn start(engine: u32, log: &Path) -> io::Result<Watchdog> {
        if !cfg!(unix) {
            return Err(io::ErrorKind::Unsupported.into());
        }
        let mut shell = Command::new("/bin/sh");
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut shell, 0);
        (shell.args(["-c", WATCHDOG, "pulumi-watchdog", &engine.to_string()]))
            .arg(log)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .map(Watchdog)
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // Both fail only when it is gone already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
