//! Running a command and judging how it ended.

use std::fmt;
use std::fs::File;
use std::io::{Read, Seek};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

/// Turns a hang into a failure. It is far above any honest run, on the busiest machine.
const DEADLINE: Duration = Duration::from_secs(30 * 60);

/// A command that has ended, with all that it printed.
#[derive(Debug)]
pub struct Run {
    command: String,
    /// How it ended.
    pub status: ExitStatus,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Run {
    /// Requires success. The error holds all that the command printed.
    pub fn ok(self) -> Result<Self> {
        ensure!(self.status.success(), "{self}");
        Ok(self)
    }

    /// Requires a non-zero exit.
    pub fn fails(self) -> Result<Self> {
        ensure!(!self.status.success(), "expected a failure, but {self}");
        Ok(self)
    }

    /// Standard output, then standard error.
    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    /// Standard output as JSON, after a success.
    pub fn json(self) -> Result<serde_json::Value> {
        let run = self.ok()?;
        serde_json::from_str(&run.stdout).with_context(|| format!("expected JSON, but {run}"))
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            command,
            status,
            stdout,
            stderr,
        } = self;
        write!(
            f,
            "`{command}` ended with {status}\n--- stdout\n{stdout}--- stderr\n{stderr}"
        )
    }
}

/// The two ways in which we run a command.
pub trait CommandExt {
    /// Runs it with no input, and keeps what it prints.
    fn capture(&mut self) -> Result<Run>;

    /// Runs it on our own terminal, and requires success.
    fn show(&mut self) -> Result<()>;
}

impl CommandExt for Command {
    fn capture(&mut self) -> Result<Run> {
        let command = describe(self);
        // Files, because a stray grandchild would hold a pipe open for ever.
        let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let mut child = self
            .stdin(Stdio::null())
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?)
            .spawn()
            .with_context(|| format!("cannot start `{command}`"))?;
        let start = Instant::now();
        let mut hung = false;
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            if start.elapsed() > DEADLINE {
                hung = true;
                child.kill()?;
            }
            std::thread::sleep(Duration::from_millis(10));
        };
        let run = Run {
            command,
            status,
            stdout: text_of(stdout)?,
            stderr: text_of(stderr)?,
        };
        if hung {
            bail!("gave up after {DEADLINE:?}: {run}");
        }
        Ok(run)
    }

    fn show(&mut self) -> Result<()> {
        let command = describe(self);
        let status = self
            .status()
            .with_context(|| format!("cannot start `{command}`"))?;
        ensure!(status.success(), "`{command}` ended with {status}");
        Ok(())
    }
}

fn describe(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
    words.join(" ")
}

fn text_of(mut file: File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
