//! Starts child processes that cannot outlive the work they were started for.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use tokio::process::{Child, Command};

/// The time that an interrupted process has to end by itself. The engine gives the host five seconds.
const GRACE: Duration = Duration::from_secs(2);

/// A process with all its descendants, which end when this is dropped or the host dies.
pub struct ProcessTree {
    pub child: Child,
    group: Group,
}

impl ProcessTree {
    pub fn spawn(command: &mut Command) -> io::Result<ProcessTree> {
        // The host's own input is how it learns of the engine's death.
        let (child, group) = Group::spawn(command.stdin(Stdio::null()).kill_on_drop(true))?;
        Ok(ProcessTree { child, group })
    }

    /// Ends them all now.
    pub fn kill(&mut self) {
        self.group.kill();
    }

    /// Spares the servers that the process has left running, such as sccache and the one that
    /// Microsoft's linker shares among builds. Call it once the process has ended by itself.
    pub fn spare_servers(&self) -> io::Result<()> {
        self.group.spare_servers()
    }

    /// Does what Ctrl-C does, and then ends whatever is left.
    pub async fn stop(mut self) {
        if self.group.interrupt() {
            let _ = tokio::time::timeout(GRACE, self.child.wait()).await;
        }
    }
}

/// A process group, led by a shell that kills it when its input closes. Only the host holds the
/// other end of that pipe, so this works even if the host is killed outright.
#[cfg(unix)]
struct Group(std::process::Child);

#[cfg(unix)]
impl Group {
    fn spawn(command: &mut Command) -> io::Result<(Child, Group)> {
        use std::os::unix::process::CommandExt;

        let leader = std::process::Command::new("/bin/sh")
            .args(["-c", "trap '' INT TERM HUP; read -r _; kill -s KILL 0"])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let group = Group(leader);
        let child = command.process_group(group.id().as_raw_pid()).spawn()?;
        Ok((child, group))
    }

    /// The id cannot pass to another process, because the leader is not reaped before the drop.
    fn id(&self) -> rustix::process::Pid {
        rustix::process::Pid::from_child(&self.0)
    }

    fn interrupt(&self) -> bool {
        rustix::process::kill_process_group(self.id(), rustix::process::Signal::INT).is_ok()
    }

    /// A server has left the group already, for a session of its own.
    fn spare_servers(&self) -> io::Result<()> {
        Ok(())
    }

    fn kill(&mut self) {
        let _ = rustix::process::kill_process_group(self.id(), rustix::process::Signal::KILL);
    }
}

#[cfg(unix)]
impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
        let _ = self.0.wait();
    }
}

/// A job, which Windows ends when its last handle closes.
#[cfg(windows)]
struct Group(Option<win32job::Job>);

#[cfg(windows)]
impl Group {
    fn spawn(command: &mut Command) -> io::Result<(Child, Group)> {
        let mut limits = win32job::ExtendedLimitInfo::new();
        // Without the second, a process that asks to leave the job cannot be started.
        limits.limit_kill_on_job_close().limit_breakaway_ok();
        let job = win32job::Job::create_with_limit_info(&limits)?;
        let child = command.spawn()?;
        if let Some(handle) = child.raw_handle() {
            job.assign_process(handle as isize)?;
        }
        Ok((child, Group(Some(job))))
    }

    fn interrupt(&self) -> bool {
        false
    }

    /// A server stays in the job, so the job must close without ending anything, as Cargo's does.
    fn spare_servers(&self) -> io::Result<()> {
        if let Some(job) = &self.0 {
            job.set_extended_limit_info(win32job::ExtendedLimitInfo::new().limit_breakaway_ok())?;
        }
        Ok(())
    }

    fn kill(&mut self) {
        drop(self.0.take());
    }
}
