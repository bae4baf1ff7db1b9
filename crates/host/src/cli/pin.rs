//! `cargo pulumi pin` pins base images to the digests that their tags have now.

use anyhow::{Context, Result, ensure};
use pulumi_artifacts::Pins;

use crate::blocking;
use crate::project::Project;

#[derive(clap::Args)]
pub struct Arguments {
    /// Each base as the program names it, such as `debian:13-slim`. With none, all that are pinned
    #[arg(value_name = "BASE")]
    bases: Vec<String>,
}

pub fn run(Arguments { bases }: Arguments) -> Result<()> {
    let project = Project::around(&super::current_dir()?)?;
    let project =
        project.context("there is no Pulumi.yaml here or above; go to the project's folder")?;
    let mut pins = Pins::read(&project.root)?;
    let bases = if bases.is_empty() {
        pins.bases()
    } else {
        bases
    };
    ensure!(
        !bases.is_empty(),
        "no base is pinned yet. Name one, as in `cargo pulumi pin debian:13-slim`"
    );
    let mut report = Vec::new();
    for base in bases {
        let old = pins.digest(&base).map(str::to_owned);
        let new =
            blocking::wait(pins.pin(&base)).with_context(|| format!("cannot pin `{base}`"))?;
        report.push(match old {
            Some(old) if old == new => format!("{base} stays at {new}"),
            Some(old) => format!("{base} moved from {old:.19} to {new}"),
            None => format!("{base} is pinned to {new}"),
        });
    }
    pins.write()?;
    eprintln!("{}", report.join("\n"));
    Ok(())
}
