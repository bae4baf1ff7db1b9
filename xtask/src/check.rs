//! `cargo xtask check` is the quick check: formatting, Clippy, and the tests that need only Cargo.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::json;
use testbed::{CommandExt, checkout};

/// The integration tests that are left out, because they need the engine or a tool in Go.
const SLOW_BINARIES: [&str; 3] = ["automation", "e2e", "yandex"];

/// The tests in other binaries that need those too, or that compile SDKs.
const SLOW_TESTS: [&str; 9] = [
    "clouds::",
    "compiled::",
    "go_client::",
    "item_features::one_resource",
    "linodego::",
    "messages::errors_use_names",
    "python::",
    "random::any_valid_schema",
    "yandex_sdk::",
];

pub fn run(args: &[String]) -> Result<()> {
    // Cargo can leave out a test binary only by a selection that compiles dependencies again, with
    // other features. So it builds them all, and starts each through this program.
    let runner = json!([std::env::current_exe()?.to_str(), "run-if-quick"]);
    checkout::cargo().args(["fmt", "--all", "--check"]).show()?;
    let clippy = ["clippy", "--workspace", "--all-targets"];
    (checkout::cargo()
        .args(clippy)
        .args(["--", "-D", "warnings"]))
    .show()?;
    checkout::cargo()
        .args(["test", "--workspace", "--tests", "--no-fail-fast"])
        .arg(format!("--config=target.'cfg(all())'.runner={runner}"))
        .args(["--", "--quiet"])
        .args(SLOW_TESTS.map(|it| format!("--skip={it}")))
        .args(args)
        .show()
}

/// Runs a test binary, which Cargo names `TARGET-HASH`, unless it is a slow one.
pub fn run_if_quick(binary: &Path, args: &[String]) -> Result<()> {
    let name = binary.file_name().unwrap_or_default().to_string_lossy();
    match name.rsplit_once('-') {
        Some((target, _)) if SLOW_BINARIES.contains(&target) => Ok(()),
        _ => Command::new(binary).args(args).show(),
    }
}
