//! `cargo xtask demo` and `bench-providers`. They link the stand-ins, so they are binaries of
//! `tests/fakes/clouds`, and this only builds and starts them.

use std::process::Command;

use anyhow::Result;
use testbed::{CommandExt, checkout};

pub fn run(binary: &str, args: &[String]) -> Result<()> {
    let binaries = checkout::build_binaries(&["--bin", binary])?;
    Command::new(binaries.join(binary)).args(args).show()
}
