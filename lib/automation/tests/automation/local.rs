use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use pulumi_automation::{ErrorKind, Workspace};
use testbed::{CommandExt, Project, Result, checkout};

use crate::{Bed, fails};

const PROGRAM: &str = r#"
use pulumi::prelude::*;

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let mode: u8 = ctx.config().string_or("mode", "plain")?;
    let stash = pulumi::Stash::new(&ctx, &mode, 1);
    match mode.as_str() {
        "failing" => return Err("out of luck".into()),
        "stalling" => ctx.export("never", stash.output().apply(|_| {
            std::thread::sleep(std::time::Duration::from_secs(3600));
            0
        })),
        _ => {}
    }
    Ok(())
}
"#;

#[tokio::test]
async fn a_local_program_is_built_deployed_and_stopped_with_its_driver() -> Result<()> {
    let bed = Bed::around(Project::new("app")?)?;
    let project = &bed.0;
    project.write("src/main.rs", PROGRAM)?;
    let workspace = bed.settings(Workspace::local(project.dir())).open().await?;
    let stack = workspace.create_stack("dev").await?;

    let error = fails(stack.preview().await, ErrorKind::Compile).to_string();
    assert!(error.contains("src/main.rs:6"), "{error}");
    project.edit("src/main.rs", "mode: u8", "mode")?;

    let preview = project.cargo_pulumi(&["preview", "--stack", "dev", "--json"])?;
    assert_eq!(preview.json()?["changeSummary"]["create"], 2);
    assert!(bed.calls()?.pop().unwrap().skips_checkpoints);
    let missing = project.cargo_pulumi(&["preview", "--stack=missing"])?;
    assert_eq!(missing.status.code(), Some(6));

    let rollout = checkout::build_example("rollout", "dev")?;
    let mut rollout = project.command(rollout);
    // A killed driver leaves its temporary folder behind.
    rollout.args([".", "dev"]).env("TMPDIR", project.scratch());
    // As in a process that a preview has started.
    rollout.env("PULUMI_SKIP_CHECKPOINTS", "true");
    assert!((rollout.capture()?.ok()?.stdout).contains("dev: create plain\n"));
    assert!(!bed.calls()?.pop().unwrap().skips_checkpoints);

    stack.set_config("mode", "failing").await?;
    let error = fails(stack.preview().await, ErrorKind::Program).to_string();
    assert!(error.contains("out of luck"), "{error}");

    // The driver is killed outright, and its engine stops as if asked to.
    stack.set_config("mode", "stalling").await?;
    let mut driver = rollout.stdout(Stdio::piped()).spawn()?;
    let mut lines = BufReader::new(driver.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap()?, "dev: create stalling");
    assert!(bed.is_locked()?);
    driver.kill()?;
    driver.wait()?;
    let released = async {
        while bed.is_locked().unwrap_or(true) {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(600), released).await?;
    let resources = stack.resources().await?;
    let names: Vec<_> = resources.iter().map(|found| found.name()).collect();
    assert!(names.ends_with(&["stalling", "plain"]), "{names:?}");
    Ok(())
}
