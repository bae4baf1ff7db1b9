//! Runs one operation of the engine from its start to its exit.

mod inline;
mod process;
mod progress;
mod request;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;

pub(crate) use inline::Program;
pub(crate) use request::Request;

use crate::cli::{SKIP_CHECKPOINTS, known_failure};
use crate::jobs::Job;
use crate::paths::private_folder;
use crate::{Error, ErrorKind, Event, Op, Result};
use process::Engine;
use progress::Progress;

/// How often the engine and its log are looked at.
const TICK: Duration = Duration::from_millis(10);

/// `Finished` holds what the engine left after a successful operation.
#[derive(Clone)]
pub(crate) struct Finished {
    pub changes: BTreeMap<Op, u64>,
    pub output: String,
    pub code: Option<String>,
}

pub(crate) async fn run(
    mut request: Request,
    job: Job,
    reader: Option<UnboundedSender<Event>>,
) -> Result<Finished> {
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
    // A preview throws each checkpoint away, and to make them costs the square of the resources.
    if dry_run {
        command.env(SKIP_CHECKPOINTS, "true");
    }
    create(&events)?;
    let mut log = Log {
        file: BufReader::new(File::open(&events).map_err(Error::io("open a temporary file"))?),
        line: Vec::new(),
        progress: Progress::default(),
        reader,
        redact: &|text| cli.hide(&call, text),
    };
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

async fn watch(engine: &mut Engine, log: &mut Log<'_>, job: &Job) -> io::Result<ExitStatus> {
    loop {
        // In this order, so that all that the engine wrote before its exit is read. A read that
        // fails is tried again, since the engine needs its host and its files until it exits.
        let (status, read) = (engine.try_wait()?, log.read());
        if let Some(status) = status {
            return read.map(|()| status);
        }
        if job.is_stopping() && log.progress.is_deploying() {
            engine.interrupt();
        }
        tokio::time::sleep(TICK).await;
    }
}

/// `Log` is the file to which the engine appends a line for each event.
struct Log<'a> {
    file: BufReader<File>,
    /// The start of a line whose end has not been written yet.
    line: Vec<u8>,
    progress: Progress,
    reader: Option<UnboundedSender<Event>>,
    redact: &'a dyn Fn(&str) -> String,
}

impl Log<'_> {
    fn read(&mut self) -> io::Result<()> {
        while self.file.read_until(b'\n', &mut self.line)? > 0 && self.line.ends_with(b"\n") {
            let mut event = Event::parse(&String::from_utf8_lossy(&self.line));
            self.line.clear();
            self.progress.record(&event.kind);
            if let Some(reader) = &self.reader {
                event.redact(self.redact);
                // The reader may have gone.
                let _ = reader.send(event);
            }
        }
        Ok(())
    }
}

fn text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).map_err(Error::io("read what the engine wrote"))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
