//! These commands get what a suite of tests needs, and then run it.
//!
//! Tests get what they need by themselves. Doing it here first shows its progress, and reports a
//! missing prerequisite once.

use std::process::{Command, ExitCode};

use anyhow::Result;
use testbed::{CommandExt, checkout, tools};

pub fn oldest_engine() -> Result<()> {
    const TESTS: &str = "components:: config:: demo:: host::doctor host::early host::installing \
        host::packages host::settings life_cycle:: local:: policy:: provider:: released:: runtime:: \
        sandbox:: stopping:: terraform:: unions::";
    const SKIPPED: [&str; 2] = [
        // That engine has no state migrations, so the runtime refuses the program.
        "--skip=hooks_transforms_and_migrations",
        // It goes online for the plugins that a component's package refers to, whatever it is told.
        "--skip=one_component_serves",
    ];
    let mut folder = tools::oldest_engine()?;
    folder.pop();
    let path = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths([folder].into_iter().chain(std::env::split_paths(&path)))?;
    let mut test = cargo_test(&["--test", "e2e", "--test", "automation"])?;
    test.args(TESTS.split(' ')).args(SKIPPED);
    test.env("PATH", path).show()
}

pub fn test(args: &[String]) -> Result<()> {
    tools::terraform_random()?;
    tools::engine()?;
    tools::bridge()?;
    tools::migration()?;
    cargo_test(&[])?.args(args).show()
}

pub fn corpus(sample: bool) -> Result<()> {
    checkout::shared("corpus")?;
    tools::python()?;
    tools::engine()?;
    let mut test = cargo_test(&["--tests"])?;
    match sample {
        true => test.env_remove(checkout::WHOLE_CORPUS),
        false => test.env(checkout::WHOLE_CORPUS, "1"),
    };
    test.args(["--ignored", "corpus"]).show()
}

/// Runs the ignored end-to-end tests that match a filter, and shows what they print.
pub fn ignored(filter: &str) -> Result<()> {
    tools::engine()?;
    let mut test = cargo_test(&["--test", "e2e"])?;
    test.env(checkout::WHOLE_CORPUS, "1");
    test.args(["--ignored", "--nocapture", filter]).show()
}

/// Builds and starts one of the workspace's binaries, whose output and exit code are the command's.
pub fn binary(name: &str, args: &[String]) -> Result<ExitCode> {
    let binaries = checkout::build_binaries(&["--bin", name])?;
    hand_over(Command::new(binaries.join(name)).args(args))
}

pub fn promises(check: bool) -> Result<ExitCode> {
    let binaries = checkout::build_binaries(&["--bins"])?;
    let mut promises = Command::new(binaries.join("promises"));
    promises.env(checkout::PREBUILT, binaries);
    hand_over(promises.args(check.then_some("--check")))
}

fn hand_over(command: &mut Command) -> Result<ExitCode> {
    let status = command.status()?;
    let code = status.code().and_then(|code| u8::try_from(code).ok());
    Ok(code.map_or(ExitCode::FAILURE, ExitCode::from))
}

/// Prepares `cargo test` for some targets of the workspace, up to the test binaries' arguments.
fn cargo_test(targets: &[&str]) -> Result<Command> {
    let binaries = checkout::build_binaries(&["--bins", "--tests", "--examples"])?;
    let mut cargo = checkout::cargo();
    cargo
        .env(checkout::PREBUILT, binaries)
        .args(["test", "--workspace", "--no-fail-fast"])
        .args(targets)
        .arg("--");
    Ok(cargo)
}
