//! Runs a program for a preview or an update.

mod callbacks;
mod connection;
mod debug;
mod lambda;
mod output;
mod plugin;
mod relay;
mod sandboxed;

pub use debug::become_debuggee;
pub use plugin::Plugins;

use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use prost::Message;
use pulumi_proto::pulumirpc::engine_client::EngineClient;
use pulumi_proto::pulumirpc::{LogRequest, LogSeverity, RunRequest, RunResponse};
use pulumi_proto::{MonitorClient, RawClient};
use pulumi_value::frame;
use tokio_util::sync::CancellationToken;
use tonic::transport::Channel;

use crate::artifacts::Builder;
use crate::build::Executable;
use crate::process::ProcessTree;
use crate::project::Project;
use crate::{blocking, build, sdks, workspace};

/// The time for which the connection may stay open after the program's exit.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(10);

enum Outcome {
    Finished,
    /// The user has been told why, or asked for it.
    Stopped,
}

pub async fn run(request: RunRequest, engine: Channel, cancel: CancellationToken) -> RunResponse {
    let (mut error, mut bail) = (String::new(), true);
    match build_and_run(request, &engine, &cancel).await {
        Ok(Outcome::Finished) => bail = false,
        Ok(Outcome::Stopped) => {}
        // The engine would call a returned error "unhandled", as if the program had thrown it.
        Err(cause) => {
            let message = format!("{cause:#}");
            if !log(&engine, LogSeverity::Error, &message).await {
                (error, bail) = (message, false);
            }
        }
    }
    RunResponse { error, bail }
}

async fn log(engine: &Channel, severity: LogSeverity, message: &str) -> bool {
    let request = LogRequest {
        severity: severity.into(),
        message: message.to_owned(),
        ..LogRequest::default()
    };
    EngineClient::new(engine.clone()).log(request).await.is_ok()
}

async fn build_and_run(
    mut request: RunRequest,
    engine: &Channel,
    cancel: &CancellationToken,
) -> Result<Outcome> {
    let debug = request.attach_debugger;
    crate::engine::ensure_recent(&request.monitor_address).await?;
    let project = Project::described(request.info.as_ref())?;
    if let (Some(info), Ok(real)) = (&mut request.info, std::env::var(pulumi_sandbox::ROOT_VAR)) {
        info.root_directory = real;
    }
    let built = cancel
        .run_until_cancelled(executable(&project, engine, debug))
        .await;
    let Some(Executable {
        path: executable,
        lock,
    }) = built.transpose()?.flatten()
    else {
        return Ok(Outcome::Stopped);
    };

    let listener = connection::Listener::bind().await?;
    let mut command = debug::command(&executable, debug)?;
    command
        .args(&request.args)
        .current_dir(&request.pwd)
        .env(frame::ADDRESS_VAR, listener.address.to_string())
        .env(frame::TOKEN_VAR, listener.token.as_str())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut program = ProcessTree::spawn(&mut command)
        .with_context(|| format!("cannot start the program {}", executable.display()))?;
    drop(lock);

    let secrets = output::Secrets::default();
    let printing = output::Printing::start(&mut program.child, &secrets);

    let watched = watch(
        &mut program,
        &executable,
        listener,
        &request,
        engine,
        secrets,
        Builder::new(project, request.pwd.clone().into()),
    );
    let outcome = cancel.run_until_cancelled(watched).await;
    match outcome {
        Some(_) => drop(program),
        None => program.stop().await,
    }
    printing.finish().await;
    outcome.unwrap_or(Ok(Outcome::Stopped))
}

async fn executable(
    project: &Project,
    engine: &Channel,
    debug: bool,
) -> Result<Option<Executable>> {
    debug::ensure_supported(debug)?;
    if let Some(binary) = &project.binary {
        let with_suffix = binary.with_added_extension(std::env::consts::EXE_EXTENSION);
        ensure!(
            binary.is_file() || with_suffix.is_file(),
            "`runtime.options.binary` in {} names {}, which is not there. Build it, or \
             remove the option",
            project.file,
            binary.display()
        );
        let path = binary.clone();
        return Ok(Some(Executable { path, lock: None }));
    }
    let own = project.clone();
    for warning in blocking::run(move || sdks::restore::frozen(&own)).await? {
        log(engine, LogSeverity::Warning, &warning).await;
    }
    let package = project.package()?;
    let graph = workspace::used_by(&package)?;
    for warning in sdks::check::check(project, &package, &graph)? {
        log(engine, LogSeverity::Warning, &warning).await;
    }
    build::build(project, &package, &graph, debug).await
}

async fn watch(
    program: &mut ProcessTree,
    executable: &Path,
    listener: connection::Listener,
    request: &RunRequest,
    engine: &Channel,
    secrets: output::Secrets,
    builder: Builder,
) -> Result<Outcome> {
    let monitor = MonitorClient::new(&request.monitor_address)?;
    let id = program.child.id().filter(|_| request.attach_debugger);
    let ready = async {
        let stream = listener.accept().await?;
        if let Some(id) = id {
            debug::await_debugger(engine, "Program", executable, id).await?;
        }
        anyhow::Ok(stream)
    };
    let stream = tokio::select! {
        biased;
        stream = ready => stream?,
        status = program.child.wait() => return outcome_of(status?, None),
    };
    let engine = RawClient::new(engine.clone());
    let relay = relay::relay(
        stream,
        request.encode_to_vec().into(),
        engine,
        monitor,
        secrets,
        builder,
    );
    let mut relay = std::pin::pin!(relay);
    tokio::select! {
        finished = &mut relay => {
            let finished = finished?;
            outcome_of(program.child.wait().await?, Some(finished))
        }
        status = program.child.wait() => {
            let finished = tokio::time::timeout(CLOSE_TIMEOUT, relay).await.unwrap_or(Ok(false))?;
            outcome_of(status?, Some(finished))
        }
    }
}

/// Decides how a run has ended. `finished` is `None` if the program never called the host.
///
/// After a successful run the engine deletes every resource that was not registered, so an exit
/// code of 0 is not enough.
fn outcome_of(status: ExitStatus, finished: Option<bool>) -> Result<Outcome> {
    match (status.code(), finished) {
        (Some(0), Some(true)) => Ok(Outcome::Finished),
        (Some(0), Some(false)) => bail!(
            "the program exited before its run had finished, so nothing is deleted. Return from \
             `main` instead of calling `std::process::exit`"
        ),
        (Some(0), None) => bail!(
            "the program exited without starting a Pulumi run, so nothing is deleted. Its `main` \
             needs `#[pulumi::main]`"
        ),
        (Some(code), Some(_)) if code == i32::from(frame::EXIT_REPORTED) => Ok(Outcome::Stopped),
        (Some(code), _) => bail!("the program exited with code {code}"),
        (None, _) => bail!("the program was ended by {status}"),
    }
}
