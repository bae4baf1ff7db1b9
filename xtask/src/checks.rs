//! `cargo xtask test`, `corpus` and `kubernetes`: set-up, then `cargo test`.
//!
//! Tests get what they need by themselves. Doing it here first shows its progress, and reports a
//! missing prerequisite once.

use std::process::Command;

use anyhow::Result;
use testbed::{CommandExt, checkout, tools};

pub fn test(args: &[String]) -> Result<()> {
    tools::terraform_random()?;
    tools::engine()?;
    tools::bridge()?;
    cargo_test(&[])?.args(args).show()
}

pub fn corpus(sample: bool) -> Result<()> {
    checkout::shared("corpus")?;
    tools::python()?;
    tools::engine()?;
    let mut test = cargo_test(&["--tests"])?;
    let _ = sample;
    test.args(["--ignored", "corpus"]).show()
}

pub fn kubernetes() -> Result<()> {
    for server in ["etcd", "kube-apiserver", "kube-controller-manager"] {
        tools::kubernetes_server(server)?;
    }
    tools::engine()?;
    tools::kubernetes_provider()?;
    let mut test = cargo_test(&["--test", "e2e"])?;
    test.args(["--ignored", "kubernetes::"]).show()
}

/// `cargo test` for some targets of the workspace, up to the arguments of the test binaries.
fn cargo_test(targets: &[&str]) -> Result<Command> {
    // With the features of the whole workspace's tests, so that no dependency is compiled twice.
    let binaries = checkout::build_binaries(&["--workspace", "--tests"])?;
    let mut cargo = checkout::cargo();
    cargo
        .env(checkout::PREBUILT, binaries)
        .args(["test", "--workspace", "--no-fail-fast"])
        .args(targets)
        .arg("--");
    Ok(cargo)
}
