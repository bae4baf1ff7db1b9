//! Runs one operation of the engine from its start to its exit.

mod inline;
mod logs;
mod process;
mod progress;
mod request;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

pub(crate) use inline::Program;
pub use logs::OutputLine;
pub(crate) use logs::Readers;
pub(crate) use request::Request;

use crate::cli::{SKIP_CHECKPOINTS, known_failure};
use crate::jobs::Job;
use crate::paths::private_folder;
use crate::{Error, ErrorKind, Op, Result};
use logs::Logs;
use process::Engine;

/// How often the engine and its log are looked at.
const TICK: Duration = Duration::from_millis(10);

/// `Finished` holds what the engine left after a successful operation.
#[derive(Clone)]
pub(crate) struct Finished {
    pub changes: BTreeMap<Op, u64>,
    pub output: String,
    pub code: Option<String>,
}

pub(crate) async fn run(mut request: Request, job: Job, readers: Readers) -> Result<Finished> {
    request.refusal.take().map_or(Ok(()), Err)?;
    // The engine writes to files, which never hold it up. A pipe would kill it if this process died.
    let folder = private_folder()?;
    let [events, display, stderr, code] =
        ["events", "display", "stderr", "code"].map(|name| folder.path().join(name));
    let create = |path: &Path| File::create(path).map_err(Error::io("make a temporary file"));

    let (cli, dry_run) = (request.cli.clone(), request.dry_run);
    let host = request.is_inline().then(|| request.program.clone());
    let host = (host.map(|program| inline::serve(program, job.clone()))).transpose()?;
    let client = host.as_ref().map(|host| host.address);
    let call = request.into_call(folder.path(), client, &code)?;
    let call = call.option("--event-log", &events);

    let mut command = cli.command(&call);
    command
        .stdin(Stdio::null())
        .stdout(create(&display)?)
        .stderr(create(&stderr)?)
        // Reveals `--event-log`.
        .env("PULUMI_DEBUG_COMMANDS", "true");
    // Some engines before 3.278 make checkpoints in a preview, at the square of the resources.
    if dry_run {
        command.env(SKIP_CHECKPOINTS, "true");
    }
    create(&events)?;
    let redact = |text: &str| cli.hide(&call, text);
    let log = Logs::open(
        [&events, &display, &stderr].map(|it| it.as_path()),
        readers,
        &redact,
    );
    let mut log = log.map_err(Error::io("open a temporary file"))?;
    let mut engine = Engine::start(command, &events).map_err(|cause| cli.cannot_start(cause))?;
    let status = watch(&mut engine, &mut log, &job).await;
    let status = status.map_err(Error::io("follow the engine"))?;

    let stderr = text(&stderr)?;
    let output = text(&display)? + &stderr;
    if status.success() {
        return Ok(Finished {
            changes: log.progress.changes,
            output: cli.hide(&call, &output),
            code: code.exists().then(|| text(&code)).transpose()?,
        });
    }
    let kind = match known_failure(status, &stderr) {
        Some(kind) => kind,
        None if job.is_stopping() => ErrorKind::Cancelled,
        None => log.progress.error_kind(host.map(|host| host.failed())),
    };
    let reasons = log.progress.reasons(kind) + &stderr;
    Err(cli.failure(&call, kind, status, &reasons, &output))
}

async fn watch(engine: &mut Engine, log: &mut Logs<'_>, job: &Job) -> io::Result<ExitStatus> {
    loop {
        // In this order, so that all that the engine wrote before its exit is read. A read that
        // fails is tried again, since the engine needs its host and its files until it exits.
        let status = engine.try_wait()?;
        let read = log.read(status.is_some());
        if let Some(status) = status {
            return read.map(|()| status);
        }
        if job.is_stopping() && log.progress.is_deploying() {
            engine.interrupt();
        }
        tokio::time::sleep(TICK).await;
    }
}

fn text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).map_err(Error::io("read what the engine wrote"))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
