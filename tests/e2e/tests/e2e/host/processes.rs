//! However a run ends, it leaves no process behind.

use std::os::unix::process::CommandExt as _;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::ensure;
use testbed::{CommandExt, Project, Result};

use super::program;

/// Starts a child that ignores interrupts, notes its parent, itself and that child, and waits.
const LINGER: &str = r#"
    let child = std::process::Command::new("sh").args(["-c", "trap '' INT TERM; exec sleep 600"]).spawn();
    let (parent, me) = (std::os::unix::process::parent_id(), std::process::id());
    std::fs::write("ids.new", format!("{parent} {me} {}", child.unwrap().id())).unwrap();
    std::fs::rename("ids.new", "ids").unwrap();
    std::thread::sleep(std::time::Duration::from_secs(600));
"#;

fn ps(column: &str, id: &str) -> Result<String> {
    let run = Command::new("ps")
        .args(["-o", &format!("{column}="), "-p", id])
        .capture()?;
    Ok(run.stdout.trim().to_owned())
}

pub fn is_gone(id: &str) -> Result<bool> {
    ps("stat", id).map(|state| state.is_empty() || state.starts_with('Z'))
}

/// The limit turns a hang into a failure, and is shorter than the processes would live.
pub fn until(what: &str, mut done: impl FnMut() -> Result<bool>) -> Result<()> {
    let start = Instant::now();
    while !done()? {
        ensure!(
            start.elapsed() < Duration::from_secs(300),
            "{what} never happened"
        );
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}

/// Ends an update in each way, while `LINGER` runs `depth` processes below the host.
fn nothing_is_left(project: &Project, depth: usize) -> Result<()> {
    project.init_stack()?;
    for (signal, whom) in [("-INT", "engine"), ("-KILL", "host"), ("-KILL", "engine")] {
        let mut up = project.pulumi_command(&["up", "--yes", "--skip-preview"]);
        up.process_group(0)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let mut engine = up.spawn()?;
        let file = project.dir().join("ids");
        until("the start", || {
            Ok(file.exists() || engine.try_wait()?.is_some())
        })?;
        let mut ids: Vec<_> = project.read("ids")?.split(' ').map(str::to_owned).collect();
        std::fs::remove_file(file)?;
        for _ in 1..depth {
            ids.insert(0, ps("ppid", &ids[0])?);
        }
        let engine_id = engine.id().to_string();
        assert_eq!(ps("ppid", &ids[0])?, engine_id);

        let target = if whom == "host" { &ids[0] } else { &engine_id };
        Command::new("kill")
            .args([signal, target])
            .capture()?
            .ok()?;
        until("the engine's end", || Ok(engine.try_wait()?.is_some()))?;
        assert!(!engine.wait()?.success());
        for id in &ids {
            until(
                &format!("after {signal} to the {whom}, the end of {id}"),
                || is_gone(id),
            )?;
        }
    }
    project.pulumi(&["cancel", "--yes"])?.ok()?;
    assert!(project.state()?.pending_operations.is_empty());
    Ok(())
}

#[test]
fn the_program_ends_with_its_children() -> Result<()> {
    let project = Project::new("running")?;
    project.write("src/main.rs", program(&format!("drop(ctx); {LINGER}")))?;
    nothing_is_left(&project, 1)
}

#[test]
fn cargo_ends_with_its_children() -> Result<()> {
    let project = Project::new("building")?;
    project.write("build.rs", format!("fn main() {{ {LINGER} }}"))?;
    nothing_is_left(&project, 2)
}
