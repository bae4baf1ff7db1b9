//! Builds and runs a provider or a policy pack, as if the engine had started its executable.

use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use pulumi_proto::pulumirpc::run_plugin_response::Output;
use pulumi_proto::pulumirpc::{RunPluginRequest, RunPluginResponse};
use pulumi_value::frame;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::sync::{Mutex, RwLock, mpsc};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic::transport::Channel;

use super::connection::Listener;
use super::debug;
use super::output::{self, Secrets};
use crate::build::Executable;
use crate::process::ProcessTree;
use crate::project::Project;
use crate::sdks::placeholder;

/// The most that is sent in one message, and that is read of a line before the port.
const CHUNK: usize = 1 << 16;

/// How long a plugin that has printed something else may take to print its port.
const PORT_TIMEOUT: Duration = Duration::from_secs(60);

/// How long the last output of a plugin that has ended may take to be read.
const LINGER: Duration = Duration::from_secs(2);

/// How long a plugin outlasts its stream. `pulumi install` drops the stream first and sends `Cancel`
/// afterwards, and reports a crash if that gets no answer. It then stops the host.
const GRACE_PERIOD: Duration = Duration::from_secs(5);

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
struct Responses(mpsc::Sender<Message>);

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
            let responses = Responses(sender);
            let mut process = None;
            let work = async {
                let ended = plugins.run(request, &engine, cancel, &responses, &mut process);
                responses.finish(ended.await).await;
            };
            let dropped = async {
                responses.0.closed().await;
                tokio::time::sleep(GRACE_PERIOD).await;
            };
            tokio::select! {
                () = work => {}
                () = dropped => {}
                () = plugins.closing.cancelled() => {}
            }
            if let Some(process) = process {
                process.stop().await;
            }
        });
        receiver
    }

    /// Ends every plugin, and waits until they have gone.
    pub async fn close(&self) {
        self.closing.cancel();
        drop(self.running.write().await);
    }

    /// The process is left in `process`, so that it can be ended gently when this is dropped.
    async fn run(
        &self,
        request: RunPluginRequest,
        engine: &Channel,
        cancel: CancellationToken,
        responses: &Responses,
        process: &mut Option<ProcessTree>,
    ) -> Result<ExitStatus> {
        let project = Project::plugin(request.info.as_ref(), &request.kind)?;
        let build = async {
            let _turn = self.building.lock().await;
            let package = project.binary.is_none().then(|| project.package());
            if package.is_some() {
                let plugin = project.clone();
                crate::blocking::run(move || placeholder::generate_patched(&plugin)).await?;
            }
            let _placeholders = package.map(|it| placeholder::fill(&it?)).transpose()?;
            super::executable(&project, engine, request.attach_debugger).await
        };
        let built = tokio::select! {
            built = cancel.run_until_cancelled(build) => built,
            () = responses.0.closed() => None,
        };
        let Executable {
            path: executable,
            lock,
        } = (built.context("the build was cancelled")??).with_context(|| {
            let root = project.root.display();
            format!("the plugin in {root} does not compile; see Cargo's errors")
        })?;

        let mut command = debug::command(&executable, request.attach_debugger)?;
        let variables = request.env.iter().filter_map(|entry| entry.split_once('='));
        command
            .args(&request.args)
            // Windows has variables whose names begin with `=`.
            .envs(variables.filter(|(name, _)| !name.is_empty()))
            .env(frame::SOURCE_VAR, &project.main)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        if !request.pwd.is_empty() {
            command.current_dir(&request.pwd);
        }
        // A tool serves nothing, and its output is the user's.
        let secrets = (request.kind != "tool").then(Secrets::default);
        let mut collecting = JoinSet::new();
        if let Some(secrets) = secrets.clone() {
            let listener = Listener::bind().await?;
            let host = format!("{} {}", listener.address, listener.token.as_str());
            command.env(frame::PLUGIN_VAR, host);
            collecting.spawn(output::collect_secrets(listener, secrets));
        }
        let started = ProcessTree::spawn(&mut command)
            .with_context(|| format!("cannot start the plugin {}", executable.display()))?;
        drop(lock);
        let process = process.insert(started);
        let pipes = process.child.stdout.take().zip(process.child.stderr.take());
        let (stdout, stderr) = pipes.expect("both were asked for");

        let debuggee = process.child.id().filter(|_| request.attach_debugger);
        let output = async {
            let mut stdout = BufReader::new(stdout);
            if secrets.is_some()
                && let Some(port) = responses.port(&mut stdout).await?
            {
                if let Some(id) = debuggee {
                    let name = project.root.file_name().unwrap_or_default().display();
                    let name = format!("Plugin {name}");
                    debug::await_debugger(engine, &name, &executable, id).await?;
                }
                responses.send(Output::Stdout(port)).await;
            }
            responses
                .pass(stdout, secrets.as_ref(), Output::Stdout)
                .await
        };
        let errors = responses.pass(BufReader::new(stderr), secrets.as_ref(), Output::Stderr);
        let both = async { tokio::try_join!(output, errors) };
        let mut both = std::pin::pin!(both);
        tokio::select! {
            passed = &mut both => {
                passed?;
                Ok(process.child.wait().await?)
            }
            status = process.child.wait() => {
                // A child of the plugin would keep the pipes open.
                process.kill();
                let _ = tokio::time::timeout(LINGER, both).await;
                Ok(status?)
            }
        }
    }
}

impl Responses {
    async fn send(&self, output: Output) {
        let output = Some(output);
        // If the engine has gone, the plugin is about to be ended.
        let _ = self.0.send(Ok(RunPluginResponse { output })).await;
    }

    /// Copies a stream: by lines if there are secrets to cut, and otherwise as it comes.
    async fn pass(
        &self,
        mut pipe: BufReader<impl AsyncRead + Unpin>,
        secrets: Option<&Secrets>,
        wrap: fn(Vec<u8>) -> Output,
    ) -> Result<()> {
        if let Some(secrets) = secrets {
            while let Some(line) = output::next_line(&mut pipe, secrets).await {
                for chunk in line.as_bytes().chunks(CHUNK) {
                    self.send(wrap(chunk.to_vec())).await;
                }
            }
            return Ok(());
        }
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
        let mut timeout = Duration::MAX;
        loop {
            let (mut line, mut piece) = (Vec::new(), (&mut *stdout).take(CHUNK as u64));
            let read = tokio::time::timeout(timeout, piece.read_until(b'\n', &mut line));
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
            timeout = PORT_TIMEOUT;
        }
    }

    async fn finish(&self, ended: Result<ExitStatus>) {
        let code = ended.and_then(|status| {
            (status.code()).ok_or_else(|| anyhow!("the plugin was ended by {status}"))
        });
        match code {
            Ok(code) => self.send(Output::Exitcode(code)).await,
            Err(error) => drop(
                self.0
                    .send(Err(Status::unknown(format!("{error:#}"))))
                    .await,
            ),
        }
    }
}
