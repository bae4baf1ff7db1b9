//! Parses and runs the commands of `cargo pulumi`.

mod add;
mod doctor;
mod gen_crate;
mod install_plugin;
mod install_providers;
mod library;
mod new;
mod pin;
mod preview;
mod rollback;
mod run;
mod sandbox;
mod service_template;
mod template;
mod upgrade_providers;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{CommandFactory, Parser};
use clap_complete::Shell;

use crate::files;
use crate::manifest::{self, Manifest};
use crate::project::Project;
use crate::sdks::dir::{self, SdkDir};

#[derive(Parser)]
#[command(name = "cargo pulumi", bin_name = "cargo pulumi", version)]
/// Start and work on Pulumi projects in Rust
enum Command {
    /// Start a project, a service, a library, a component package, a provider or a policy pack
    New(new::Arguments),
    /// Turn on modules of a package's SDK, adding the package first if need be
    Add(add::Arguments),
    /// Use libraries of Rust for Pulumi, such as those for unit tests or policies
    Use(library::Arguments),
    /// Write a package's SDK as a crate that can be published to a registry
    GenCrate(gen_crate::Arguments),
    /// Run `pulumi preview`, and compile an edit while the engine starts
    Preview(preview::Arguments),
    /// Build a service and run it on this machine, with the settings that a stack has for it
    Run(run::Arguments),
    /// Run a pulumi command against stand-ins for the project's providers, with no cloud account
    Sandbox(sandbox::Arguments),
    /// Pin base images in images.lock, or move them to what their tags are now
    Pin(pin::Arguments),
    /// Install the plugin through which Pulumi runs Rust, in Pulumi's plugin cache
    InstallPlugin,
    /// Install the providers for Google, Linode and Yandex Cloud that come with this release
    InstallProviders(install_providers::Arguments),
    /// Move a project and its stacks to this release's providers, changing nothing in a cloud
    UpgradeProviders(upgrade_providers::Arguments),
    /// Check that everything needed is installed, and say how to get what is not
    Doctor,
    /// Print a script that completes the command `cargo-pulumi` in a shell
    Completions { shell: Shell },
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
        Command::Use(arguments) => library::run(arguments).map(|()| ExitCode::SUCCESS),
        Command::GenCrate(arguments) => gen_crate::run(arguments).map(|()| ExitCode::SUCCESS),
        Command::Preview(arguments) => preview::run(arguments),
        Command::Run(arguments) => run::run(arguments),
        Command::Sandbox(arguments) => sandbox::run(arguments),
        Command::Pin(arguments) => pin::run(arguments).map(|()| ExitCode::SUCCESS),
        Command::InstallPlugin => install_plugin::run().map(|()| ExitCode::SUCCESS),
        Command::InstallProviders(it) => install_providers::run(it).map(|()| ExitCode::SUCCESS),
        Command::UpgradeProviders(it) => upgrade_providers::run(it).map(|()| ExitCode::SUCCESS),
        Command::Doctor => Ok(doctor::run()),
        Command::Completions { shell } => complete(shell).map(|()| ExitCode::SUCCESS),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn complete(shell: Shell) -> Result<()> {
    // Writing straight to a closed pipe would panic.
    let mut script = Vec::new();
    if shell == Shell::Bash {
        // The generator's script does not find the subcommands of a name that has a hyphen.
        clap_complete::generate(shell, &mut Command::command(), "cargo_pulumi", &mut script);
        script.extend(b"complete -F _cargo_pulumi -o bashdefault -o default cargo-pulumi\n");
    } else {
        clap_complete::generate(shell, &mut Command::command(), "cargo-pulumi", &mut script);
    }
    Ok(std::io::stdout().write_all(&script)?)
}

fn current_dir() -> Result<PathBuf> {
    files::canonical(".".as_ref())
}

/// Passes on the failure of a command that has said why.
fn exit_code(status: std::process::ExitStatus) -> ExitCode {
    let code = status.code().and_then(|code| u8::try_from(code).ok());
    code.map_or(ExitCode::FAILURE, ExitCode::from)
}

/// Has a command take this process's place, so that signals and the terminal are its own.
#[cfg(unix)]
fn hand_over(mut command: std::process::Command) -> std::io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(&mut command))
}

/// Runs a command to its end. Ctrl-C reaches both processes, and the shell must not come back while
/// the command shuts down.
#[cfg(windows)]
fn hand_over(mut command: std::process::Command) -> std::io::Result<ExitCode> {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_all().build()?;
    let _inside = runtime.enter();
    let _interrupts = tokio::signal::windows::ctrl_c()?;
    command.status().map(exit_code)
}

/// Finds the package that is to get a dependency, and the SDK folder from which it comes.
fn user(
    here: &Path,
    named: Option<PathBuf>,
    project: Option<&Project>,
) -> Result<(Manifest, SdkDir)> {
    let user = package(here, named.as_deref(), project)?;
    let sdk_dir = match project {
        Some(project) => SdkDir::of(&project.package()?, Some(&project.root))?,
        None => SdkDir::of(&user, None)?,
    };
    Ok((user, sdk_dir))
}

/// Finds the package named, the nearest, or else the project's program.
fn package(here: &Path, named: Option<&Path>, project: Option<&Project>) -> Result<Manifest> {
    let mut near = here
        .ancestors()
        .take_while(|dir| project.is_none_or(|p| dir.starts_with(&p.root)));
    let dir = match named.map(files::canonical).transpose()? {
        Some(path) if path.is_file() => Some(files::join(&path, "..")),
        Some(path) => Some(path),
        None => near
            .find(|dir| dir.join(manifest::FILE).is_file())
            .map(Path::to_owned),
    };
    let found = dir.as_deref().map(Manifest::load).transpose()?;
    match (
        found.filter(|found| found.name().is_some() && !dir::is_generated(found)),
        project,
    ) {
        (Some(found), _) => Ok(found),
        (None, Some(project)) if named.is_none() => project.package(),
        _ => bail!(
            "there is no Cargo package in {}; start a project with `cargo pulumi new`",
            dir.as_deref().unwrap_or(here).display()
        ),
    }
}
