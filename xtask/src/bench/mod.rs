//! `cargo xtask bench`: the same program in four languages, side by side in one run.
//!
//! docs/performance.md states the method.

mod language;
pub mod measure;
mod report;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use testbed::{Project, SandboxProvider, checkout};

use self::language::{Contender, Language};
use self::measure::Cost;
use self::report::{Case, Report};

#[derive(clap::Args)]
pub struct Options {
    /// Fail if a target is missed, or was not measured
    #[arg(long)]
    check: bool,
    /// Measure only these languages
    #[arg(long, value_delimiter = ',', default_values = ["rust", "go", "typescript", "python"])]
    only: Vec<Language>,
    /// Leave out the cold builds, which take Go several minutes
    #[arg(long)]
    skip_cold: bool,
    /// How many runs each median is taken from
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// The Cargo profile of our binaries. Only `release` gives figures worth keeping
    #[arg(long, default_value = "release")]
    profile: String,
}

pub fn run(options: &Options) -> Result<()> {
    let binaries = checkout::build_products(&options.profile)?;
    let common = Project::with_binaries("common", &binaries)?;
    let schema = checkout::corpus_schema("aws.rebuilt")?;
    let provider = SandboxProvider::start("aws", &schema, &options.profile)?;

    // All downloads come first, so that none overlaps a measurement.
    let mut contenders = Vec::new();
    for &language in Language::value_variants() {
        if options.only.contains(&language) {
            eprintln!("Preparing {language}");
            let mut project = Project::with_binaries("web", &binaries)?;
            provider.attach(&mut project);
            contenders.push(Contender::prepare(language, project, &schema)?);
        }
    }

    let mut report = Report::default();
    for contender in &mut contenders {
        report.versions.push(contender.version()?);
        if options.skip_cold {
            contender.preview()?;
        } else {
            let cost = contender.cold_preview()?;
            note(&mut report, Case::Cold, contender.language, cost);
        }
    }
    // The languages take turns, so that a drift of the machine falls on all alike.
    for _ in 0..options.runs {
        for contender in &mut contenders {
            contender.edit()?;
            for case in [Case::Edit, Case::NoEdit] {
                note(&mut report, case, contender.language, contender.preview()?);
            }
        }
    }
    if options.only.contains(&Language::Rust) {
        for _ in 0..options.runs {
            let cost = language::generate(&common, &schema, &options.profile)?;
            note(&mut report, Case::Generate, Language::Rust, cost);
        }
    }
    let engine = common.pulumi(&["version"])?.ok()?.stdout;
    report.versions.push(format!("Pulumi {}", engine.trim()));

    println!("{report}");
    ensure!(
        !options.check || report.meets_every_target(),
        "a target was missed, or was not measured"
    );
    Ok(())
}

fn note(report: &mut Report, case: Case, language: Language, cost: Cost) {
    eprintln!("{language}, {case}: {:.2} s", cost.seconds);
    report.add(case, language, cost);
}
