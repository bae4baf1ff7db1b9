//! Builds and runs a provider or a policy pack, as if the engine had started its executable.

use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use pulumi_proto::pulumirpc::run_plugin_response::Output;
use pulumi_proto::pulumirpc::{RunPluginRequest, RunPluginResponse};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::sync::{Mutex, RwLock, mpsc};
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic::transport::Channel;

use super::debug;
use crate::process::Family;
use crate::project::Project;

/// The most that is sent in one message, and that is read of a line before the port.
const CHUNK: usize = 1 << 16;

/// How long a plugin that has printed something else may take to print its port.
const PORT_PATIENCE: Duration = Duration::from_secs(60);

/// How long the last output of a plugin that has ended may take to be read.
const LINGER: Duration = Duration::from_secs(2);

/// How long a plugin outlasts its stream. `pulumi install` drops the stream first and sends `Cancel`
/// afterwards, and reports a crash if that gets no answer. It then dismisses the host.
const FAREWELL: Duration = Duration::from_secs(5);

type Message = Result<RunPluginResponse, Status>;

/// The plugins that this host runs.
#[derive(Clone, Default)]
pub struct Plugins {
    /// The engine starts a provider several times at once, and Cargo would complain of its lock.
    building: Arc<Mutex<()>>,
    /// Each plugin holds this until its processes have ended.
    running: Arc<RwLock<()>>,
    closing: CancellationToken,
}

/// The stream to the engine.
struct Outlet(mpsc::Sender<Message>);

impl Plugins {
    /// Starts a plugin, which lasts until the engine drops the stream.
    ///
    /// `cancel` stops only the build. After Ctrl-C the engine still waits for the operations that
    /// a provider has begun, and would lose their resources if it were ended.
    pub fn start(
        &self,
        request: RunPluginRequest,
        engine: Channel,
        cancel: CancellationToken,
    ) -> mpsc::Receiver<Message> {
        let (sender, receiver) = mpsc::channel(16);
        let plugins = self.clone();
        tokio::spawn(async move {
            let _running = plugins.running.read().await;
            let outlet = Outlet(sender);
            let mut family = None;
            let work = async {
                let ended = plugins.run(request, &engine, cancel, &outlet, &mut family);
                outlet.finish(ended.await).await;
            };
            let dropped = async {
                outlet.0.closed().await;
                tokio::time::sleep(FAREWELL).await;
            };
            tokio::select! {
                () = work => {}
                () = dropped => {}
                () = plugins.closing.cancelled() => {}
            }
            if let Some(family) = family {
                family.stop().await;
            }
        });
        receiver
    }

    /// Ends every plugin, and waits until they have gone.
    pub async fn close(&self) {
        self.closing.cancel();
        drop(self.running.write().await);
    }

    /// The process is left in `family`, so that it can be ended gently when this is dropped.
    async fn run(
        &self,
        request: RunPluginRequest,
        engine: &Channel,
        cancel: CancellationToken,
        outlet: &Outlet,
        family: &mut Option<Family>,
    ) -> Result<ExitStatus> {
        let project = Project::plugin(request.info.as_ref(), &request.kind)?;
        let build = async {
            let _turn = self.building.lock().await;
            let package = project.binary.is_none().then(|| project.package());
            let _placeholders = package
                .map(|it| crate::sdks::vacancy::fill(&it?))
                .transpose()?;
            super::executable(&project, engine, request.attach_debugger).await
        };
        let built = tokio::select! {
            built = cancel.run_until_cancelled(build) => built,
            () = outlet.0.closed() => None,
        };
        let executable = (built.context("the build was cancelled")??).with_context(|| {
            let root = project.root.display();
            format!("the plugin in {root} does not compile; see Cargo's errors")
        })?;

        let mut command = debug::command(&executable, request.attach_debugger)?;
        let variables = request.env.iter().filter_map(|entry| entry.split_once('='));
        command
            .args(&request.args)
            // Windows has variables whose names begin with `=`.
            .envs(variables.filter(|(name, _)| !name.is_empty()))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        if !request.pwd.is_empty() {
            command.current_dir(&request.pwd);
        }
        let started = Family::spawn(&mut command)
            .with_context(|| format!("cannot start the plugin {}", executable.display()))?;
        let family = family.insert(started);
        let pipes = family.child.stdout.take().zip(family.child.stderr.take());
        let (stdout, stderr) = pipes.expect("both were asked for");

        let debuggee = family.child.id().filter(|_| request.attach_debugger);
        let output = async {
            let mut stdout = BufReader::new(stdout);
            // A tool serves nothing, and its output is the user's.
            if request.kind != "tool"
                && let Some(port) = outlet.port(&mut stdout).await?
            {
                if let Some(id) = debuggee {
                    let name = project.root.file_name().unwrap_or_default().display();
                    let name = format!("Plugin {name}");
                    debug::await_debugger(engine, &name, &executable, id).await?;
                }
                outlet.send(Output::Stdout(port)).await;
            }
            outlet.pass(stdout, Output::Stdout).await
        };
        let both = async { tokio::try_join!(output, outlet.pass(stderr, Output::Stderr)) };
        let mut both = std::pin::pin!(both);
        tokio::select! {
            passed = &mut both => {
                passed?;
                Ok(family.child.wait().await?)
            }
            status = family.child.wait() => {
                // A child of the plugin would keep the pipes open.
                family.kill();
                let _ = tokio::time::timeout(LINGER, both).await;
                Ok(status?)
            }
        }
    }
}

impl Outlet {
    async fn send(&self, output: Output) {
        let output = Some(output);
        // If the engine has gone, the plugin is about to be ended.
        let _ = self.0.send(Ok(RunPluginResponse { output })).await;
    }

    async fn pass(
        &self,
        mut pipe: impl AsyncRead + Unpin,
        wrap: fn(Vec<u8>) -> Output,
    ) -> Result<()> {
        let mut chunk = vec![0; CHUNK];
        loop {
            match pipe.read(&mut chunk).await? {
                0 => return Ok(()),
                length => self.send(wrap(chunk[..length].to_vec())).await,
            }
        }
    }

    /// Reads up to the line with the port, which the engine wants first. What a plugin prints
    /// before that goes with its errors.
    async fn port(
        &self,
        stdout: &mut BufReader<impl AsyncRead + Unpin>,
    ) -> Result<Option<Vec<u8>>> {
        let mut patience = Duration::MAX;
        loop {
            let (mut line, mut piece) = (Vec::new(), (&mut *stdout).take(CHUNK as u64));
            let read = tokio::time::timeout(patience, piece.read_until(b'\n', &mut line));
            let Ok(length) = read.await else {
                bail!(
                    "the plugin has printed no line with only its port. End with a line break what \
                     it prints before it serves, or print that with `eprintln!`"
                );
            };
            if length? == 0 {
                return Ok(None);
            }
            let text = String::from_utf8_lossy(&line);
            if text.trim().parse::<u16>().is_ok_and(|port| port >= 1024) {
                return Ok(Some(line));
            }
            self.send(Output::Stderr(line)).await;
            patience = PORT_PATIENCE;
        }
    }

    async fn finish(&self, ended: Result<ExitStatus>) {
        let code = ended.and_then(|status| {
            (status.code()).ok_or_else(|| anyhow!("the plugin was ended by {status}"))
        });
        match code {
            Ok(code) => self.send(Output::Exitcode(code)).await,
            Err(error) => drop(self.0.send(Err(crate::server::failure(error))).await),
        }
    }
}
