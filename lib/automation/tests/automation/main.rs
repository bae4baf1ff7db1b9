//! The Automation API on the real engine. A shell script stands before the engine to note its calls,
//! so these need Unix.
#![cfg(unix)]

mod config;
mod failures;
mod git;
mod life_cycle;
mod local;
mod management;
mod options;
mod providers;
mod server;
mod stopping;

use std::path::Path;
use std::process::{Command, Stdio};

use pulumi_automation::{Error, ErrorKind, Event, Running, Workspace, WorkspaceBuilder};
use testbed::{Project, Result, files, tools};

const PASSPHRASE: &str = "open-sesame";

/// A scratch backend, whose engine is spied on.
struct Bed(Project);

/// One start of the CLI.
#[derive(Debug)]
struct Call {
    pid: String,
    skips_checkpoints: bool,
    args: String,
}

impl Bed {
    /// With none of our binaries on `PATH`, since an inline program needs none.
    fn inline() -> Result<Bed> {
        Bed::around(Project::with_binaries("app", Path::new("nowhere"))?)
    }

    fn around(mut project: Project) -> Result<Bed> {
        let log = project.scratch().join("calls");
        project
            .put_on_path(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/spy/pulumi"))
            .env("SPY_ENGINE", tools::engine()?)
            .env("SPY_LOG", log)
            .env("PULUMI_CONFIG_PASSPHRASE", PASSPHRASE)
            .env("PULUMI_DEBUG_COMMANDS", "false");
        Ok(Bed(project))
    }

    fn settings(&self, mut builder: WorkspaceBuilder) -> WorkspaceBuilder {
        for (name, value) in self.0.command("pulumi").get_envs() {
            builder = match value {
                Some(value) => builder.env(name, value),
                None => builder.env_remove(name),
            };
        }
        builder.passphrase(PASSPHRASE)
    }

    async fn open(&self) -> Result<Workspace> {
        Ok(self.settings(Workspace::inline("app")).open().await?)
    }

    fn calls(&self) -> Result<Vec<Call>> {
        let log = files::read(&self.0.scratch().join("calls"))?;
        let call = |line: &str| {
            let (pid, rest) = line.split_once(" skip=")?;
            let (skip, args) = rest.split_once(' ')?;
            Some(Call {
                pid: pid.to_owned(),
                skips_checkpoints: !skip.is_empty(),
                args: args.to_owned(),
            })
        };
        Ok(log.lines().filter_map(call).collect())
    }

    fn is_locked(&self) -> Result<bool> {
        let files = files::list(&self.0.scratch().join(".backend"), &[])?;
        Ok(files.iter().any(|file| file.starts_with(".pulumi/locks")))
    }

    fn has_live_engine(&self) -> Result<bool> {
        let pids: Vec<_> = self.calls()?.into_iter().map(|call| call.pid).collect();
        let mut any = Command::new("/bin/sh");
        any.args(["-c", r#"for p; do kill -0 "$p" && exit; done"#, "any"]);
        Ok(any.args(pids).stderr(Stdio::null()).status()?.success())
    }
}

#[track_caller]
fn fails<T: std::fmt::Debug>(result: Result<T, Error>, kind: ErrorKind) -> Error {
    let error = result.expect_err("it should have failed");
    assert_eq!(error.kind(), kind, "{error}\n{}", error.output());
    error
}

async fn events(running: &mut Running) -> Vec<Event> {
    let mut events = Vec::new();
    while let Some(event) = running.next_event().await {
        events.push(event);
    }
    events
}
