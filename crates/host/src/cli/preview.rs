//! `cargo pulumi preview` runs a preview, and builds while the engine starts.

use std::ffi::OsString;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use crate::build;

#[derive(clap::Args)]
pub struct Arguments {
    /// What to pass to `pulumi preview`, such as `--diff`
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

pub fn run(Arguments { args }: Arguments) -> Result<ExitCode> {
    // With one of these, the project here is not the one that runs.
    let is_elsewhere = |arg: &OsString| {
        let flags = ["-C", "--cwd", "--remote", "-h", "--help"];
        flags.iter().any(|it| arg.to_string_lossy().starts_with(it))
    };
    if !args.iter().any(is_elsewhere) {
        build::early::start(&super::current_dir()?);
    }
    let mut pulumi = Command::new("pulumi");
    // Engines before 3.278 make checkpoints only to throw them away, in the square of the resources.
    pulumi.env("PULUMI_SKIP_CHECKPOINTS", "true");
    pulumi.arg("preview").args(args);
    let hint = "cannot start `pulumi`; install it from https://www.pulumi.com/docs/install/";
    super::hand_over(pulumi).context(hint)
}
