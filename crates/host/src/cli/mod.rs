//! `cargo pulumi`.

mod add;
mod new;
mod sandbox;

pub use new::finish_package;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo pulumi", bin_name = "cargo pulumi", version)]
/// Start and work on Pulumi projects in Rust
enum Command {
    /// Start a project
    New(new::Arguments),
    /// Turn on modules of a package's SDK, adding the package first if need be
    Add(add::Arguments),
    /// Run a pulumi command against stand-ins for the project's providers, with no cloud account
    Sandbox(sandbox::Arguments),
}

/// Runs `cargo pulumi`.
pub fn main() -> ExitCode {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    // Cargo passes the name of its subcommand.
    if arguments.get(1).is_some_and(|first| first == "pulumi") {
        arguments.remove(1);
    }
    let result = match Command::parse_from(arguments) {
        Command::New(arguments) => new::run(arguments).map(|()| ExitCode::SUCCESS),
        Command::Add(arguments) => add::run(arguments),
        Command::Sandbox(arguments) => sandbox::run(arguments),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn current_dir() -> anyhow::Result<std::path::PathBuf> {
    crate::files::canonical(".".as_ref())
}

/// Passes on the failure of a command that has said why.
fn exit_code(status: std::process::ExitStatus) -> ExitCode {
    let code = status.code().and_then(|code| u8::try_from(code).ok());
    code.map_or(ExitCode::FAILURE, ExitCode::from)
}
