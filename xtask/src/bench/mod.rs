//! `cargo xtask bench` measures the same programs in four languages, side by side in one run.
//!
//! docs/performance.md states the method.

mod bridged;
mod editor;
pub mod measure;
mod report;
mod scale;
mod sdks;
mod targets;
mod web;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use testbed::{Project, SandboxProvider, checkout};

use self::report::{Case, Language, Report};
use self::web::WebProgram;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// The first preview of "web", which takes Go several minutes
    Cold,
    /// Later previews of it, and a type error
    Edit,
    /// rust-analyzer on it
    Editor,
    /// Large programs
    Scale,
    /// Generating AWS's SDK, and building those of other giants
    Sdks,
    /// Adding Terraform's AWS provider, and building on it
    Bridged,
}

#[derive(clap::Args)]
pub struct Options {
    /// Fail if a target is missed, or was not measured
    #[arg(long)]
    check: bool,
    /// Measure only these languages
    #[arg(long, value_delimiter = ',', default_values = ["rust", "go", "typescript", "python"])]
    only: Vec<Language>,
    /// Measure only these parts
    #[arg(long, value_delimiter = ',')]
    part: Vec<Part>,
    /// Leave out these parts
    #[arg(long, value_delimiter = ',')]
    skip: Vec<Part>,
    /// How many runs each median is taken from
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// The Cargo profile of our binaries. Only `release` gives figures worth keeping
    #[arg(long, default_value = "release")]
    profile: String,
}

impl Options {
    fn has(&self, part: Part) -> bool {
        !self.skip.contains(&part) && (self.part.is_empty() || self.part.contains(&part))
    }
}

pub fn run(options: &Options) -> Result<()> {
    let mut report = Report::default();
    let measured = measure_all(options, &mut report);
    // What was measured before a failure took minutes, and is still worth having.
    println!("{report}");
    measured?;
    ensure!(
        !options.check || targets::of(&report).iter().all(targets::Target::is_met),
        "a target was missed, or was not measured"
    );
    Ok(())
}

fn measure_all(options: &Options, report: &mut Report) -> Result<()> {
    let binaries = checkout::build_binaries(&["--profile", &options.profile])?;
    let engine = Project::with_binaries("version", &binaries)?.pulumi(&["version"])?;
    (report.versions).push(format!("Pulumi {}", engine.ok()?.stdout.trim()));
    if options.has(Part::Bridged) && options.only.contains(&Language::Rust) {
        bridged::run(|name| Project::with_binaries(name, &binaries), report)?;
    }
    // The other parts all need "web" in each language.
    let mut others = Part::value_variants()
        .iter()
        .filter(|it| **it != Part::Bridged);
    if !others.any(|part| options.has(*part)) {
        return Ok(());
    }

    let schema = checkout::corpus_schema("aws.rebuilt")?;
    let provider = SandboxProvider::start("aws", &schema, &options.profile)?;
    let project = |name: &str| -> Result<Project> {
        let mut project = Project::with_binaries(name, &binaries)?;
        provider.attach(&mut project);
        Ok(project)
    };

    // All downloads come first, so that none overlaps a measurement.
    let floor = options
        .has(Part::Edit)
        .then(|| web::Floor::prepare(project("floor")?));
    let floor = floor.transpose()?;
    let mut programs = Vec::new();
    for &language in &options.only {
        eprintln!("Preparing {language}");
        let program = WebProgram::prepare(language, project("web")?, &schema)?;
        report.versions.push(program.version()?);
        programs.push(program);
    }

    for program in &mut programs {
        if options.has(Part::Cold) {
            report.add(Case::Cold, program.language, program.cold_preview()?);
            if program.language == Language::Rust {
                let second = program.second_project(project("second")?, &schema)?;
                report.add(Case::Second, Language::Rust, second);
            }
        } else if options.has(Part::Edit) {
            program.preview()?;
        }
    }
    // The languages take turns, so that a drift of the machine falls on all alike.
    for floor in (0..options.runs).flat_map(|_| &floor) {
        report.add(Case::NoEdit, Language::Engine, floor.preview()?);
        for program in &mut programs {
            program.edit()?;
            for case in [Case::Edit, Case::NoEdit] {
                report.add(case, program.language, program.preview()?);
            }
            if let Some(cost) = program.type_error()? {
                report.add(Case::TypeError, program.language, cost);
            }
        }
    }
    if options.has(Part::Scale) {
        scale::run(options, &programs, project("scale")?, report)?;
    }
    if let Some(rust) = programs.iter().find(|it| it.language == Language::Rust) {
        if options.has(Part::Sdks) {
            sdks::generate(&rust.project, &schema, report)?;
            sdks::build(project, report)?;
        }
        if options.has(Part::Editor) {
            let cost = editor::first_completion(&rust.project)?;
            report.add(Case::Editor, Language::Rust, cost);
        }
    }
    Ok(())
}

fn words(line: &str) -> Vec<std::ffi::OsString> {
    line.split(' ').map(Into::into).collect()
}
