//! Gives a project the runtime and the SDKs that it compiles.
//!
//! A schema passes through five stages, in one direction. [`load`] puts it in its SDK's folder,
//! [`plan`] finds the SDKs that are missing or out of date, [`generate`] makes their code in
//! memory, [`checksum`] writes it, and [`link`] edits Cargo.toml. Before a run, [`check`] refuses a
//! project that needs to go through them again.

pub mod check;
pub mod checksum;
pub mod committed;
pub mod dir;
mod generate;
pub mod groups;
pub mod link;
pub mod load;
pub mod metadata;
pub mod origin;
pub mod pack;
pub mod placeholder;
mod plan;
pub mod runtime;
pub mod standalone;
mod strip_docs;

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::project::Project;
use committed::Added;
use dir::SdkDir;

/// The result of [`sync`].
pub struct Synced {
    /// Warnings and instructions for the user.
    pub notes: String,
    /// The packages that the engine delivered.
    pub added: Vec<Added>,
}

/// Adds the SDKs in `dirs` to a project, and restores whatever else its workspace lacks.
///
/// `earlier` are the packages from this host's earlier calls, whose schemas are not yet saved.
pub fn sync(project: &Project, dirs: &[PathBuf], earlier: &[Added]) -> Result<Synced> {
    let mut sdk_dir = SdkDir::of(&project.package()?, Some(&project.root))?;
    let delivered = project.root.join(dir::OWN);
    let (delivered, packed): (Vec<_>, Vec<_>) =
        (dirs.iter()).partition(|dir| dir.parent() == Some(&delivered));
    for dir in packed {
        load::packed(&mut sdk_dir, dir)?;
    }
    let _lock = sdk_dir.open()?;
    for (name, dir) in load::move_to_workspace(project, &sdk_dir)? {
        link::redirect(&sdk_dir, &name, &dir)?;
    }
    let added = load::load(project, &mut sdk_dir, &delivered, earlier)?;

    let mut notes = String::new();
    for step in plan::plan(&sdk_dir)? {
        let failed = || format!("cannot generate the SDK in {}", step.dir.display());
        let sdk = generate::generate(&step, &sdk_dir.runtime, false).with_context(failed)?;
        if sdk_dir.incoming.values().any(|dir| *dir == step.dir) {
            notes.extend(sdk.warnings.iter().map(|it| format!("warning: {it}\n")));
        }
        checksum::write(&step.dir, plan::record_inputs(&step, &sdk_dir, sdk)?)?;
    }
    notes += &link::link(&sdk_dir)?;
    Ok(Synced { notes, added })
}
