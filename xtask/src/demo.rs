//! `cargo xtask demo`: what a new user does, from an empty folder to a deployed stack.

use std::process::Command;

use anyhow::Result;
use testbed::{CommandExt, Project};

pub fn run() -> Result<()> {
    let mut project = Project::empty("demo")?;
    project.env("CARGO_TERM_COLOR", "auto");

    announce("cargo pulumi new demo");
    project.scaffold()?;
    announce("cp -r examples/demo/* demo && cd demo");
    project.copy_example("demo")?;
    show(
        "pulumi",
        project.pulumi_command(&["package", "add", "./acme.json"]),
    )?;

    project.use_sandbox();
    for args in [
        "config set --secret dbPassword correct-horse",
        "up --yes",
        "config set servers 3",
        "up --yes --skip-preview",
        "destroy --yes --skip-preview",
    ] {
        let args: Vec<_> = args.split(' ').collect();
        show("cargo", project.pulumi_command(&args))?;
    }
    eprintln!("\nThe program is examples/demo/src/main.rs. To write your own:");
    eprintln!("    eval \"$(cargo xtask env)\"; cd ..; cargo pulumi new hello");
    Ok(())
}

fn show(program: &str, mut command: Command) -> Result<()> {
    let args: Vec<_> = command.get_args().map(|a| a.to_string_lossy()).collect();
    announce(&format!("{program} {}", args.join(" ")));
    command.show()
}

fn announce(line: &str) {
    eprintln!("\n$ {line}");
}
