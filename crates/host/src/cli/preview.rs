//! `cargo pulumi preview`.

use std::ffi::OsString;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

#[derive(clap::Args)]
pub struct Arguments {
    /// What to pass to `pulumi preview`, such as `--diff`
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

pub fn run(Arguments { args }: Arguments) -> Result<ExitCode> {
    let mut pulumi = Command::new("pulumi");
    // A preview throws each checkpoint away, and to make them costs the square of the resources.
    pulumi.env("PULUMI_SKIP_CHECKPOINTS", "true");
    pulumi.arg("preview").args(args);

    // The engine takes this process's place, so that Ctrl-C and the terminal are its own.
    #[cfg(unix)]
    let status = Err(std::os::unix::process::CommandExt::exec(&mut pulumi));
    #[cfg(not(unix))]
    let status = pulumi.status();
    let cure = "cannot start `pulumi`; install it from https://www.pulumi.com/docs/install/";
    status.map(super::exit_code).context(cure)
}
