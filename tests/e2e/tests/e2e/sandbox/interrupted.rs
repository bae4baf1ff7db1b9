//! Updates that are interrupted or killed.

use std::fs;
use std::os::unix::process::CommandExt as _;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::Duration;

use anyhow::ensure;
use serde_json::{Value, json};
use testbed::{CommandExt, Project, Result, files};

use super::shop_project;

const STATE: &str = ".pulumi-sandbox/project/.pulumi/stacks/stalls/sandbox.json";

/// Where [`interrupt`] keeps what the engine prints.
const OUTPUT: &str = "output.txt";

#[test]
fn an_update_that_is_stopped_or_killed_loses_nothing() -> Result<()> {
    let program = include_str!("../../../fixtures/sandbox/stalls.rs");
    let project = shop_project("stalls", program)?;
    // Ctrl-C goes to the whole group, and `kill` to the launcher alone.
    for (height, signal) in [(1, "INT -- -"), (2, "TERM ")] {
        let is_stalled = || fs::remove_file(project.dir().join("stalled")).is_ok();
        let status = interrupt(&project, height, signal, is_stalled)?;
        // An exit code, and not a death by signal: the launcher outlived the engine.
        assert!(status.code().is_some_and(|code| code != 0), "{status}");
        // The signal ended the update, and nothing else did.
        let said = project.read(OUTPUT)?;
        assert!(said.contains("received; cancelling"), "{said}");
        assert!(!said.contains("can never finish"), "{said}");
        assert_eq!(
            project.state()?.resource("left")?["inputs"]["height"],
            height
        );
    }
    a_killed_operation_stays_pending(&project)?;
    what_a_killed_creation_made_is_named(&project)
}

/// Starts an update, and signals it when it is ready. The launcher's id follows `signal`.
fn interrupt(
    project: &Project,
    height: i64,
    signal: &str,
    is_ready: impl Fn() -> bool,
) -> Result<ExitStatus> {
    let height = format!("--config=height={height}");
    let mut up = project.pulumi_command(&["up", "--yes", "--skip-preview", &height]);
    let output = fs::File::create(project.dir().join(OUTPUT))?;
    let mut up = up.process_group(0).stdout(output).spawn()?;
    while !is_ready() {
        ensure!(up.try_wait()?.is_none(), "the update ended by itself");
        std::thread::sleep(Duration::from_millis(50));
    }
    let kill = format!("kill -s {signal}{}", up.id());
    project.command("sh").args(["-c", &kill]).capture()?.ok()?;
    Ok(up.wait()?)
}

fn only_resource(project: &Project) -> Result<PathBuf> {
    let resources = project.dir().join(".pulumi-sandbox/resources");
    let all = files::list(&resources, &[])?;
    ensure!(all.len() == 1, "the sandbox has {all:?}");
    Ok(resources.join(&all[0]))
}

fn a_killed_operation_stays_pending(project: &Project) -> Result<()> {
    // To read a pipe that nobody writes holds the provider in the middle of the update.
    let file = only_resource(project)?;
    let stored = files::read(&file)?;
    fs::remove_file(&file)?;
    project.command("mkfifo").arg(&file).capture()?.ok()?;
    let is_pending = || project.read(STATE).is_ok_and(|it| it.contains("updating"));
    interrupt(project, 3, "KILL -- -", is_pending)?;
    fs::remove_file(&file)?;
    files::write(&file, stored)?;

    project.pulumi(&["cancel", "--yes"])?.ok()?;
    let pending = project.state()?.pending_operations;
    assert_eq!(
        (pending.len(), &pending[0]["type"]),
        (1, &json!("updating"))
    );
    let steps = project.steps(&["up", "--yes", "--skip-preview", "--config=stall=false"])?;
    assert_eq!(steps.changes(), ["update Shelf:left"]);
    assert!(
        steps.run.text().contains("interrupted while updating"),
        "{}",
        steps.run
    );
    Ok(())
}

/// A creation is too quick to be killed on purpose, so this writes the state that it would leave.
fn what_a_killed_creation_made_is_named(project: &Project) -> Result<()> {
    let id = project.state()?.resource("left")?.id().to_owned();
    let mut state: Value = serde_json::from_str(&project.read(STATE)?)?;
    let latest = &mut state["checkpoint"]["latest"];
    let shelf = latest["resources"].as_array_mut().and_then(Vec::pop);
    let mut shelf = shelf.unwrap_or_default();
    shelf["id"] = "".into();
    latest["pending_operations"] = json!([{"type": "creating", "resource": shelf}]);
    project.write(STATE, state.to_string())?;

    let adopt = format!("--config=adopt={id}");
    let steps = project.steps(&["up", "--yes", "--skip-preview", &adopt])?;
    let notice = format!("::left with the id {id}. Adopt it");
    assert!(steps.run.stderr.contains(&notice), "{}", steps.run);
    assert_eq!(steps.changes(), ["import Shelf:left"]);
    let refresh = project.steps(&[
        "refresh",
        "--yes",
        "--skip-preview",
        "--clear-pending-creates",
    ])?;
    assert!(!refresh.run.stderr.contains(&notice), "{}", refresh.run);
    assert!(project.state()?.pending_operations.is_empty());
    only_resource(project).map(drop)
}
