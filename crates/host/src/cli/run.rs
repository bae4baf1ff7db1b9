//! `cargo pulumi run` starts a service on this machine, with the settings that a stack has for it.
//!
//! The stack's secrets come through a pipe, and leave only in the service's environment.

use std::ffi::OsString;
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result, ensure};

use crate::build::{self, Executable};
use crate::manifest::Manifest;
use crate::project::Project;
use crate::service_settings::{self, Settings};
use crate::{blocking, cargo, files, sdks, workspace};

#[derive(clap::Args)]
pub struct Arguments {
    /// A binary of the workspace [default: the one that the stack has settings for]
    binary: Option<String>,
    /// The stack whose settings to use [default: the selected one]
    #[arg(long, short)]
    stack: Option<String>,
    /// Use a stack of the sandbox
    #[arg(long)]
    sandbox: bool,
    /// The name or URN of the settings, if they are not named after the binary
    #[arg(long, value_name = "NAME")]
    settings: Option<String>,
    /// The binary's package, if several have a binary of that name
    #[arg(long, short)]
    package: Option<String>,
    /// Override a variable. With no value, it is taken from this command's environment
    #[arg(long, short, value_name = "NAME[=VALUE]")]
    env: Vec<String>,
    /// What to pass to the binary
    #[arg(last = true)]
    args: Vec<OsString>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let project = Project::around(&super::current_dir()?)?.filter(|it| !it.is_plugin());
    let project = project.context("run this in the folder of the service's Pulumi project")?;
    for name in arguments.env.iter().filter(|it| !it.contains('=')) {
        ensure!(
            std::env::var_os(name).is_some(),
            "`--env {name}` takes the value from your shell, which has no {name}. Export it, or \
             write `--env {name}=VALUE`"
        );
    }
    let Settings { name, variables } = read_settings(&arguments)?;
    let binary = arguments.binary.unwrap_or(name);

    let built = build(project, &binary, arguments.package.as_deref());
    let Some(Executable { path, lock }) = blocking::wait(built)? else {
        return Ok(ExitCode::FAILURE);
    };
    // Elsewhere the lock ends as the service starts.
    let _lock = lock.filter(|_| !cfg!(windows));

    let mut service = Command::new(&path);
    service.args(arguments.args);
    let overrides = arguments
        .env
        .iter()
        .map(|it| it.split_once('=').ok_or(&**it));
    for (name, value) in variables {
        if overrides
            .clone()
            .any(|it| it.map_or_else(|name| name, |it| it.0) == name)
        {
            continue;
        }
        if std::env::var_os(&name).is_some() {
            eprintln!("note: the stack decides {name}. To use your own, add `--env {name}`.");
        }
        match value {
            Some(value) => service.env(name, value),
            None => service.env_remove(name),
        };
    }
    service.envs(overrides.flatten());
    super::hand_over(service).with_context(|| format!("cannot start {}", path.display()))
}

fn read_settings(arguments: &Arguments) -> Result<Settings> {
    let mut export = Command::new("pulumi");
    if arguments.sandbox {
        export = Command::new(std::env::current_exe()?);
        export.args(["sandbox", "--"]);
    }
    export.args(["stack", "export", "--show-secrets"]);
    export.args(arguments.stack.iter().map(|it| format!("--stack={it}")));
    let exported = export.stderr(Stdio::inherit()).output();
    let exported = exported.context("cannot start `pulumi`; run `cargo pulumi doctor`")?;

    let named = arguments.stack.as_ref();
    let stack = named.map_or("the selected stack".into(), |it| {
        format!("the stack `{it}`")
    });
    let (place, hint) = match arguments.sandbox {
        true => (" of the sandbox", ""),
        false => (
            "",
            ". If it does not exist because it is the sandbox's, add `--sandbox`",
        ),
    };
    ensure!(
        exported.status.success(),
        "cannot read {stack}{place}, as `pulumi` says above{hint}"
    );
    let wanted = arguments.settings.as_ref().or(arguments.binary.as_ref());
    service_settings::find(&exported.stdout, wanted.map(String::as_str))
        .with_context(|| format!("cannot use {stack}{place}"))
}

/// Builds a binary of the project's workspace. Returns nothing if Cargo has said why it cannot.
async fn build(
    mut project: Project,
    binary: &str,
    package: Option<&str>,
) -> Result<Option<Executable>> {
    let mut warnings = sdks::restore::frozen(&project)?;
    let members = cargo::metadata(&project.package()?.dir).await?.packages;
    let owner = build::binary::find(&members, binary, package, |it| format!("--package {it}"));
    let owner = owner.with_context(|| format!("cannot run the binary `{binary}`"))?;
    let owner = Manifest::load(&files::join(&owner.manifest_path, ".."))?;
    let graph = workspace::used_by(&owner)?;
    warnings.extend(sdks::check::check(&project, &owner, &graph)?);
    warnings.iter().for_each(|it| eprintln!("warning: {it}"));
    project.bin = Some(binary.to_owned());
    build::build(&project, &owner, &graph, false).await
}
