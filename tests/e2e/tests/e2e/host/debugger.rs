//! `--attach-debugger`, with a real debugger.

use std::fs::File;
use std::process::Command;

use anyhow::Context;
use serde_json::Value;
use testbed::{CommandExt, Project, Result, Run, files, tools};

use super::processes::until;
use super::{assert_says, program};

/// Runs an update with `flag`, stops what it asks to debug at the line of `source` that holds
/// `text`, and prints an expression there.
pub fn debug(project: &Project, flag: &str, source: &str, text: &str, show: &str) -> Result<Run> {
    let gdb = tools::require("gdb", "install the package `gdb`")?;
    let [events, said] = ["debug.jsonl", "debug.txt"].map(|name| project.scratch().join(name));
    let mut up = project.pulumi_command(&["up", "--yes", "--skip-preview", flag, "--event-log"]);
    let output = File::create(&said)?;
    let up = up.arg(&events).stdout(output.try_clone()?).stderr(output);
    let mut engine = up.spawn()?;

    let asked = || {
        let log = files::read(&events).unwrap_or_default();
        let mut all = log.lines().flat_map(serde_json::from_str::<Value>);
        all.find_map(|event| event.get("startDebuggingEvent").cloned())
    };
    until("the request for a debugger", || {
        Ok(asked().is_some() || engine.try_wait()?.is_some())
    })?;
    let config = &asked().with_context(|| files::read(&said).unwrap_or_default())?["config"];
    let line = source.lines().position(|line| line.contains(text));
    let stop = format!("break src/main.rs:{}", line.context("no such line")? + 1);
    let session = Command::new(gdb)
        .args(["-nx", "-batch", "-iex", "set debuginfod enabled off"])
        .args(["-p", &config["pid"].to_string()])
        .args(["-ex", &stop, "-ex", "continue"])
        .args(["-ex", &format!("print {show}"), "-ex", "detach"])
        .capture()?;
    if !session.status.success() {
        engine.kill()?;
    }
    let (ended, said) = (engine.wait()?, files::read(&said)?);
    assert!(ended.success(), "{said}\n{session}");
    assert!(
        said.contains(&format!("rust-gdb -p {}", config["pid"])),
        "{said}"
    );
    Ok(session)
}

#[test]
fn a_program_waits_for_the_debugger_which_sees_its_variables() -> Result<()> {
    let project = Project::new("debugged")?;
    let source = program("let answer = std::hint::black_box(42);\nctx.export(\"answer\", answer);");
    project.write("src/main.rs", &source)?;
    project.init_stack()?;
    let session = debug(&project, "--attach-debugger", &source, "export", "answer")?;
    assert_says(&session, "$1 = 42");
    assert_eq!(project.outputs()?["answer"], 42);
    Ok(())
}
