//! Measures what the SDKs of large providers cost to generate and to build.

use std::path::Path;

use anyhow::Result;
use testbed::{Project, checkout, files};

use super::measure::{Cost, Usage, measure, usage};
use super::report::{Case, Language, Report};
use super::{side_by_side, words};

/// Each package, its schema in the corpus, and the modules that its program turns on.
pub const LARGE_PROVIDERS: [(&str, &str, &[&str]); 3] = [
    (
        "azure-native",
        "azure-native.rebuilt",
        &["compute", "network", "resources", "storage"],
    ),
    (
        "google-native",
        "google-native.rebuilt",
        &["compute-v1", "container-v1", "iam-v1", "storage-v1"],
    ),
    ("kubernetes", "kubernetes", &["full"]),
];

/// Runs `pulumi package gen-sdk`, and divides its CPU time between the CLI and our host.
pub fn generate(project: &Project, schema: &Path, report: &mut Report) -> Result<()> {
    let mut command = words("pulumi package gen-sdk --language=rust --out=../generated");
    command.push(schema.into());
    let Usage { cpu, own, .. } = usage(project, &command)?;
    for (language, seconds) in [(Language::Rust, cpu.seconds - own), (Language::Engine, own)] {
        // The largest process is the CLI, and the host's memory is not told apart.
        let bytes = cpu.bytes * u64::from(language == Language::Engine);
        report.add(Case::Generate, language, Cost { seconds, bytes });
    }
    Ok(())
}

/// Builds a program on each large provider, from cold.
pub fn build(project: impl Fn(&str) -> Result<Project> + Sync, report: &mut Report) -> Result<()> {
    let projects = side_by_side(LARGE_PROVIDERS, |(package, schema, modules)| {
        let mut project = project("giant")?;
        project.env("RUSTC_WRAPPER", "").scaffold()?;
        let program = checkout::root().join(format!("bench/rust/{package}.rs"));
        files::copy(&program, &project.dir().join("src/main.rs"))?;
        project.add_package(&checkout::corpus_schema(schema)?, modules)?;
        Ok((package, project))
    })?;
    for (package, project) in projects {
        let (cost, _) = measure(&project, &words("cargo build"))?;
        report.add(Case::Build(package), Language::Rust, cost);
    }
    Ok(())
}
