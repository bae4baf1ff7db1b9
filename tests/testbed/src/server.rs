//! Processes that run in the background while a check does.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use crate::{Project, checkout, files};

/// Turns a server that never gets ready into a failure.
const START_DEADLINE: Duration = Duration::from_secs(300);

/// Returns a port of 127.0.0.1 that was free a moment ago.
pub(crate) fn free_port() -> Result<u16> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?.port())
}

/// A process that is ended when this is dropped.
pub struct Server(Child);

impl Server {
    /// Starts it.
    pub fn start(command: &mut Command) -> Result<Self> {
        let child = command.spawn();
        child
            .map(Self)
            .with_context(|| format!("cannot start {}", command.get_program().display()))
    }

    /// Starts it, and waits until it is ready. What it prints is shown only if it never is.
    pub fn start_and_wait(command: &mut Command, is_ready: impl Fn() -> bool) -> Result<Self> {
        let log = tempfile::NamedTempFile::new()?;
        let output = || log.as_file().try_clone();
        command.stdout(output()?).stderr(output()?);
        let mut server = Self::start(command.stdin(Stdio::null()))?;
        let start = Instant::now();
        while !is_ready() {
            if server.has_ended()? || start.elapsed() > START_DEADLINE {
                let (program, said) = (command.get_program().display(), files::read(log.path())?);
                bail!("{program} did not get ready:\n{said}");
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(server)
    }

    /// Starts it with pipes to its input and from its output.
    pub fn converse(command: &mut Command) -> Result<(Self, ChildStdin, BufReader<ChildStdout>)> {
        let mut server = Self::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
        let pipes = server.0.stdin.take().zip(server.0.stdout.take());
        let (input, output) = pipes.context("the process has no pipes")?;
        Ok((server, input, BufReader::new(output)))
    }

    /// Its process id.
    pub fn id(&self) -> u32 {
        self.0.id()
    }

    /// Whether it has ended by itself.
    pub fn has_ended(&mut self) -> Result<bool> {
        Ok(self.0.try_wait()?.is_some())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Both fail only when it is gone already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The sandbox's provider alone, which plain `pulumi` can use for a program in any language.
pub struct SandboxProvider {
    address: String,
    _server: Server,
    /// It serves until this closes.
    _input: ChildStdin,
    _resources: TempDir,
}

impl SandboxProvider {
    /// Serves `schema` as the provider `package`, from a build in the Cargo profile `profile`.
    pub fn start(package: &str, schema: &Path, profile: &str) -> Result<Self> {
        let resources = tempfile::tempdir()?;
        let mut command = Command::new(checkout::build_example("serve", profile)?);
        let (server, input, output) = Server::converse(command.args([schema, resources.path()]))?;
        let port = output.lines().next();
        let port = port.context("the sandbox's provider ended before it named its port")??;
        Ok(Self {
            address: format!("{package}:{port}"),
            _server: server,
            _input: input,
            _resources: resources,
        })
    }

    /// Its entry in `PULUMI_DEBUG_PROVIDERS`.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// Makes the project's engine use this provider, and look for no plugin of that name.
    pub fn attach(&self, project: &mut Project) {
        project.env("PULUMI_DEBUG_PROVIDERS", &self.address);
    }
}
