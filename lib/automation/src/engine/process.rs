//! Starts the engine's process, and sends it at most one signal.
//!
//! From its first event until its summary, the engine takes a signal as a request to stop after the
//! steps under way, and a second one as an order to abandon them. Before and after that it may hold
//! the stack's lock, and does with a signal what its parent has arranged.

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
        #[cfg(unix)]
        ignore_interrupts(&mut command);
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

    /// Sends `SIGINT`, or Ctrl-Break on Windows, the first time that it is called.
    pub fn interrupt(&mut self) {
        self.watchdog = None;
        if !std::mem::replace(&mut self.interrupted, true) {
            // If it cannot be reached it runs on to its end.
            let _ = if cfg!(unix) {
                self.child.interrupt()
            } else {
                self.child.terminate()
            };
        }
    }
}

/// Makes the engine ignore `SIGINT` while it is not listening for one.
///
/// The engine may end its steps between our last look at its log and the signal, which would then
/// kill it with the lock taken. Go puts back an inherited `SIG_IGN` when a program stops listening,
/// for `SIGINT` but not for `SIGTERM` (see its package `os/signal`).
#[cfg(unix)]
#[expect(
    unsafe_code,
    reason = "the safe way is `trap` in a shell, and dash drops variables with names such as `A-B`"
)]
fn ignore_interrupts(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    // SAFETY: `signal` is async-signal-safe, the closure allocates nothing, and no handler is set.
    unsafe {
        command.pre_exec(|| match libc::signal(libc::SIGINT, libc::SIG_IGN) {
            libc::SIG_ERR => Err(io::Error::last_os_error()),
            _ => Ok(()),
        });
    }
}

/// A `Watchdog` is a shell that sends the signal if this process dies, which closes its input.
struct Watchdog(Child);

const WATCHDOG: &str = r#"
read -r _
until [ -s "$2" ]; do kill -0 "$1" && sleep 0.01 || exit; done
kill -s INT "$1"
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
