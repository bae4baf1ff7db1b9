//! `cargo xtask demo` and `bench-providers`. They link the stand-ins, so they are binaries of
//! `crates/clouds`, and this only builds and starts them.

use std::process::Command;

use anyhow::Result;
use testbed::{CommandExt, checkout};

pub fn run(binary: &str, args: &[String]) -> Result<()> {
    // In one build with the host and the providers, so that no dependency is compiled twice.
    let packages = [
        "clouds",
        "host",
        "resource-google",
        "resource-yandex",
        "resource-linode",
    ];
    let packages = packages.map(|name| format!("--package=pulumi-rs-{name}"));
    let mut build = vec!["--bins"];
    build.extend(packages.iter().map(String::as_str));
    let binaries = checkout::build_binaries(&build)?;
    Command::new(binaries.join(binary))
        .env(checkout::PREBUILT, &binaries)
        .args(args)
        .show()
}
