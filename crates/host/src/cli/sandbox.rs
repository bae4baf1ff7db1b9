//! `cargo pulumi sandbox` runs the engine against stand-ins for providers.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use pulumi_sandbox::Launch;

use crate::project::Project;
use crate::{files, sdks, workspace};

#[derive(clap::Args)]
pub struct Arguments {
    /// The schema of a provider that the program uses without an SDK
    #[arg(long = "schema", value_name = "FILE")]
    schemas: Vec<PathBuf>,
    /// What to pass to pulumi, such as `up --yes`
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

pub fn run(Arguments { mut schemas, args }: Arguments) -> Result<ExitCode> {
    let here = super::current_dir()?;
    let hosts = files::join(&std::env::current_exe()?, "..");
    let mut launch = Launch::new(&here, &hosts, args)?;
    if let Some(project) = Project::around(&here)? {
        let graph = workspace::graph(project.package_dir().map(PathBuf::from))?;
        sdks::check::ensure_present(&project, &graph)?;
        for manifest in &graph.crates {
            let schema = manifest.dir.join(pulumi_sandbox::SCHEMA_FILE);
            schemas.extend(sdks::metadata::read(manifest)?.map(|_| schema));
        }
    }
    for schema in schemas {
        launch.schema(schema);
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
