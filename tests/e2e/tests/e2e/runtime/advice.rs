//! What a run says of mistakes that compile.

use std::time::Duration;

use testbed::{CommandExt, Project, Result, files};

#[test]
fn a_run_points_at_each_mistake_and_prints_no_secret() -> Result<()> {
    let mut project = Project::new("advice")?;
    project.copy_example("mistakes")?;
    project.env("PULUMI_RUST_EXPLAIN_AFTER", "0.2");
    project.init_stack()?;
    let source = project.read("src/main.rs")?;
    let place = |code: &str| {
        let line = source.lines().position(|line| line.contains(code));
        format!("src/main.rs:{}:", line.expect("the example has it") + 1)
    };

    let log = project.scratch().join("stalled.jsonl");
    let stall = format!("still running at {}", place("let approval"));
    let mut up = project.pulumi_command(&["up", "--yes", "--skip-preview", "--event-log"]);
    let said = std::thread::scope(|scope| {
        let up = scope.spawn(|| up.arg(&log).capture());
        while !up.is_finished() && !files::read(&log).is_ok_and(|log| log.contains(&stall)) {
            std::thread::sleep(Duration::from_millis(50));
        }
        project.write("approved", "")?;
        up.join().expect("it does not panic")?.ok()
    })?;
    let said = said.to_string();
    for expected in [
        &stall,
        "These exports wait: `approved`",
        "the key is \"[secret]\"",
        &place("\"late\""),
        "\"late\" is registered inside `apply`",
    ] {
        assert!(said.contains(expected), "no `{expected}` in {said}");
    }
    assert!(!said.contains("c2hoaGho"), "{said}");

    project.config("duplicate", "true")?;
    let said = project.pulumi(&["preview"])?.fails()?.to_string();
    let places = [place("\"vault\", key"), place("\"vault\", \"again\"")];
    assert!(places.iter().all(|place| said.contains(place)), "{said}");
    Ok(())
}
