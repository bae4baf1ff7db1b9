//! `cargo xtask check` is the quick check: formatting, Clippy, and the tests that need only Cargo.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use testbed::{CommandExt, checkout};

/// The integration tests that are left out, because they need the engine or a tool in Go.
const SLOW_BINARIES: [&str; 5] = ["automation", "clouds", "e2e", "vendor", "yandex"];

/// The tests in other binaries that need those too, or that compile SDKs.
const SLOW_TESTS: [&str; 5] = [
    "compiled::",
    "go_client::",
    "linodego::",
    "python::",
    "random::any_valid_schema",
];

pub fn run(args: &[String]) -> Result<()> {
    let start = Instant::now();
    checkout::cargo().args(["fmt", "--all", "--check"]).show()?;
    let clippy = ["clippy", "--workspace", "--all-targets"];
    (checkout::cargo()
        .args(clippy)
        .args(["--", "-D", "warnings"]))
    .show()?;

    // To select fewer targets would change their features, and compile dependencies again.
    let built = checkout::cargo()
        .args(["test", "--workspace", "--tests", "--no-run"])
        .arg("--message-format=json-render-diagnostics")
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(built.status.success(), "the tests do not compile");
    let mut failed = Vec::new();
    for made in serde_json::Deserializer::from_slice(&built.stdout).into_iter::<Value>() {
        let made = made?;
        let Some((name, executable)) = quick_test(&made) else {
            continue;
        };
        let manifest = made["manifest_path"].as_str().map(Path::new);
        let package = (manifest.and_then(Path::parent)).context("Cargo names no manifest")?;
        let (mut test, began) = (Command::new(executable), Instant::now());
        test.current_dir(package).env("CARGO_MANIFEST_DIR", package);
        test.args(SLOW_TESTS.map(|it| format!("--skip={it}")));
        let run = test.arg("--quiet").args(args).capture()?;
        println!("{name:<24} {:>5.1} s", began.elapsed().as_secs_f64());
        if !run.status.success() {
            println!("{}", run.text());
            failed.push(name.to_owned());
        }
    }
    ensure!(failed.is_empty(), "tests failed in {}", failed.join(", "));
    println!("The quick check passed in {} s.", start.elapsed().as_secs());
    Ok(())
}

/// Gives the name and the executable of a test binary to run, if Cargo's message is about one.
fn quick_test(made: &Value) -> Option<(&str, &str)> {
    let name = made["target"]["name"].as_str()?;
    let is_quick = made["profile"]["test"] == true && !SLOW_BINARIES.contains(&name);
    Some((name, made["executable"].as_str().filter(|_| is_quick)?))
}
