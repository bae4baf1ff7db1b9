//! Each PCL program converts and compiles, and previews in the sandbox if it can.

use anyhow::ensure;
use testbed::{Result, files};

use super::*;

/// What a program names if it needs a file, a server or another stack.
const OUTSIDE: [&str; 7] = [
    "readFile(",
    "fileAsset(",
    "fileArchive(",
    "filebase64",
    "remoteAsset(",
    "remoteArchive(",
    "StackReference",
];

/// What makes a program fail in any language, and what ours must then say.
const FAULTS: [(&str, &str); 2] = [
    ("notImplemented(", "not implemented"),
    // This indexes a list with a person's name.
    ("user[range.value]", "a string cannot be read as an integer"),
];

#[derive(Debug, PartialEq)]
enum Outcome {
    /// Pulumi's binder refuses it unless it is lenient. It compiles all the same.
    Unsound,
    /// It compiles, and would need something outside it to run.
    Compiled,
    /// It compiles, and stops at a fault of its own, as it should.
    Stopped,
    Previewed,
}

#[test]
#[ignore = "needs ../shared"]
fn every_program_compiles_and_those_that_need_nothing_else_preview() -> Result<()> {
    let providers = Providers::start()?;
    let outcomes = check_each(&programs("pcl")?, |program| check(&providers, program))?;
    let count = |wanted| outcomes.iter().filter(|it| **it == wanted).count();
    let counts = [
        Outcome::Previewed,
        Outcome::Stopped,
        Outcome::Compiled,
        Outcome::Unsound,
    ]
    .map(count);
    assert!(counts[0] > 0, "no program was previewed");
    if is_whole() {
        assert_eq!(counts, [31, 2, 6, 21]);
    }
    Ok(())
}

fn check(providers: &Providers, program: &Program) -> Result<Outcome> {
    let mut project = providers.project(&program.name)?;
    files::copy_sources(&program.dir, &original(&project))?;
    // To write PCL, the CLI runs its own binder.
    let is_sound = convert(&project, "pcl", "pcl", true)?.ok().is_ok();
    convert(&project, "pcl", "rust", is_sound)?.ok()?;
    build_without_warnings(&project)?;
    if !is_sound {
        return Ok(Outcome::Unsound);
    } else if OUTSIDE.iter().any(|it| program.text.contains(it)) {
        return Ok(Outcome::Compiled);
    }
    project.write("Pulumi.sandbox.yaml", stack_settings().to_string())?;
    project.use_sandbox();
    if let Some((_, message)) = FAULTS.iter().find(|(it, _)| program.text.contains(it)) {
        let stopped = project.pulumi(&["preview"])?.fails()?;
        ensure!(stopped.text().contains(message), "{stopped}");
        return Ok(Outcome::Stopped);
    }
    let steps = project.preview()?;
    let declares = program
        .text
        .lines()
        .any(|line| line.starts_with("resource "));
    ensure!(declares != steps.changes().is_empty(), "{}", steps.run);
    Ok(Outcome::Previewed)
}
