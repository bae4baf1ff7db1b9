//! The third stage: generates an SDK's code in memory.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use pulumi_schema::Package;
use pulumi_sdkgen::{Options, Reference, Sdk, Source};

use crate::{examples, files, progress};

/// An SDK that is to be generated.
pub struct Step {
    pub package: Arc<Package>,
    pub dir: PathBuf,
    /// The packages that it refers to, each with the folder of its SDK.
    pub references: Vec<(Arc<Package>, PathBuf)>,
}

/// Generates an SDK. A `standalone` one is the root of its own Cargo workspace.
pub fn generate(step: &Step, runtime: &Path, standalone: bool) -> Result<Sdk> {
    let source = |to: &Path| Source::Path(files::relative(&step.dir, to).into());
    let mut options = Options::new(source(runtime));
    options.standalone = standalone;
    for (package, dir) in &step.references {
        let (package, source) = (package.clone(), source(dir));
        (options.references).insert(package.name.clone(), Reference { package, source });
    }
    let what = format!("Generating the SDK of {}", step.package.name);
    progress::during(&what, || {
        options.examples = examples::convert(&step.package, &options.references);
        Ok(pulumi_sdkgen::generate(&step.package, &options)?)
    })
}
