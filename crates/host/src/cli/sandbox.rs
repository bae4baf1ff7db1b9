//! `cargo pulumi sandbox` runs the engine against stand-ins for providers.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use pulumi_artifacts::provider;
use pulumi_sandbox::Launch;

use crate::language_plugin::LanguagePlugin;
use crate::project::Project;
use crate::{build, sdks, workspace};

#[derive(clap::Args)]
pub struct Arguments {
    /// The schema of a provider that the program uses without an SDK
    #[arg(long = "schema", value_name = "FILE")]
    schemas: Vec<PathBuf>,
    /// The outputs of a stack that the program refers to, as `pulumi stack output --json` prints them
    #[arg(long, value_name = "STACK=FILE", value_parser = stack_and_file)]
    outputs: Vec<(String, PathBuf)>,
    /// What to pass to pulumi, such as `up --yes`
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

fn stack_and_file(text: &str) -> Result<(String, PathBuf), &'static str> {
    let (stack, file) = (text.split_once('=')).ok_or("write it as `acme/network/prod=FILE`")?;
    Ok((stack.to_owned(), file.into()))
}

pub fn run(
    Arguments {
        mut schemas,
        outputs,
        args,
    }: Arguments,
) -> Result<ExitCode> {
    let here = super::current_dir()?;
    let hosts = LanguagePlugin::find(None)?.dir();
    let mut launch = Launch::new(&here, &hosts, args)?;
    if launch.runs_program() {
        build::early::start(&here);
    }
    let project = Project::around(&here)?.filter(|it| it.package().is_ok());
    if let Some(project) = project {
        // The engine in the sandbox can get no plugin, and so no schema.
        for warning in sdks::restore::frozen(&project)? {
            eprintln!("warning: {warning}");
        }
        let package = project.package()?;
        sdks::check::ensure_present(&project, &workspace::used_by(&package)?)?;
        let all = sdks::published::all_sdks(&package)?.into_iter();
        schemas.extend(all.map(|sdk| sdk.dir.join(pulumi_sandbox::SCHEMA_FILE)));
    }
    for schema in schemas {
        launch.schema(schema);
    }
    launch.serve(provider::simulated());
    for (stack, file) in outputs {
        launch.outputs(&stack, file)?;
    }
    let status = launch.run(|notice| eprintln!("{notice}"))?;
    if !status.success() {
        // Neither the engine nor a program knows of the sandbox when it gives a hint.
        eprintln!(
            "note: this ran in the sandbox. If a message suggests `pulumi …`, run `cargo pulumi \
             sandbox -- …`: plain `pulumi` acts on a real stack."
        );
    }
    Ok(super::exit_code(status))
}
