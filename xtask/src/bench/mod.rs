//! `cargo xtask bench` measures the same programs in four languages, side by side in one run.
//!
//! docs/performance.md states the method.

mod bridged;
mod editor;
pub mod measure;
mod report;
mod scale;
mod sdks;
mod ship;
mod targets;
mod web;

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::ValueEnum;
use testbed::{Editor, Project, SandboxProvider, checkout, files};

use self::report::{Case, Language, Report};
use self::web::{Floor, WebProgram};

/// The parts of the benchmark, in the order that they run.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Part {
    /// The first preview of "web", which takes Go several minutes, and its first unit test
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
    /// Packing and pushing a service's image, beside ko
    Ship,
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
    /// The file that gets the tables as each part ends
    #[arg(long, default_value = "target/bench.md")]
    out: PathBuf,
    /// Only build our binaries, which needs no quiet machine
    #[arg(long)]
    build_only: bool,
}

impl Options {
    fn has(&self, part: Part) -> bool {
        let is_rusts_alone = !matches!(part, Part::Cold | Part::Edit | Part::Scale);
        !self.skip.contains(&part)
            && (self.part.is_empty() || self.part.contains(&part))
            && (!is_rusts_alone || self.only.contains(&Language::Rust))
    }
}

pub fn run(options: &Options) -> Result<()> {
    if options.has(Part::Editor) {
        Editor::require()?;
    }
    let binaries = build(&options.profile)?;
    if options.build_only {
        return Ok(());
    }
    let mut report = Report::default();
    let engine = Project::with_binaries("version", &binaries)?.pulumi(&["version"])?;
    (report.versions).push(format!("Pulumi {}", engine.ok()?.stdout.trim()));
    let mut bench = Bench::prepare(options, binaries)?;
    for program in &bench.programs {
        report.versions.push(program.version()?);
    }

    // A part takes minutes, so one that fails does not stop the others.
    let mut failures = Vec::new();
    for &part in Part::value_variants().iter().filter(|it| options.has(**it)) {
        if let Err(error) = bench.measure(part, &mut report) {
            eprintln!("error: {error:#}");
            failures.push(part);
        }
        files::write(&options.out, format!("{report}\n"))?;
    }
    println!("{report}");
    ensure!(failures.is_empty(), "these parts failed: {failures:?}");
    ensure!(
        !options.check || targets::of(&report).iter().all(targets::Target::is_met),
        "a target was missed, or was not measured"
    );
    Ok(())
}

/// Builds the host and the two servers that stand in for others, and returns the host's folder.
fn build(profile: &str) -> Result<PathBuf> {
    let args = ["--example", "stub_engine", "--profile", profile];
    let built = checkout::build_cargo_pulumi(&args)?;
    // One binary is both, as after `cargo pulumi install-plugin`, which saves a long link.
    let folder = built.with_file_name("bench");
    for name in ["cargo-pulumi", "pulumi-language-rust"] {
        files::copy(&built, &folder.join(name))?;
    }
    Ok(folder)
}

/// `Bench` holds what the parts share.
struct Bench<'a> {
    options: &'a Options,
    binaries: PathBuf,
    schema: PathBuf,
    provider: SandboxProvider,
    /// "web" in each language, if a part needs it.
    programs: Vec<WebProgram>,
}

impl<'a> Bench<'a> {
    /// Does the downloads, so that none overlaps a measurement.
    fn prepare(options: &'a Options, binaries: PathBuf) -> Result<Bench<'a>> {
        let schema = checkout::corpus_schema("aws.rebuilt")?;
        let mut bench = Bench {
            provider: SandboxProvider::start("aws", &schema, &options.profile)?,
            programs: Vec::new(),
            options,
            binaries,
            schema,
        };
        let needs_web = |language: &Language| {
            let parts: &[Part] = match language {
                Language::Rust => &[Part::Cold, Part::Edit, Part::Editor],
                _ => &[Part::Cold, Part::Edit, Part::Scale],
            };
            parts.iter().any(|part| options.has(*part))
        };
        let languages = options.only.iter().copied().filter(needs_web);
        bench.programs = side_by_side(languages, |language| {
            eprintln!("Preparing {language}");
            WebProgram::prepare(language, bench.project("web")?, &bench.schema)
        })?;
        Ok(bench)
    }

    fn project(&self, name: &str) -> Result<Project> {
        let mut project = Project::with_binaries(name, &self.binaries)?;
        self.provider.attach(&mut project);
        Ok(project)
    }

    fn rust(&self) -> Option<&WebProgram> {
        (self.programs.iter()).find(|it| it.language == Language::Rust)
    }

    fn measure(&mut self, part: Part, report: &mut Report) -> Result<()> {
        let plain = |name: &str| Project::with_binaries(name, &self.binaries);
        match part {
            Part::Cold => self.cold(report),
            Part::Edit => self.edits(report),
            Part::Editor => match self.rust() {
                Some(rust) => editor::run(&rust.project, &plain("empty")?, report),
                None => Ok(()),
            },
            Part::Scale => scale::run(self.options, &self.programs, &plain("scale")?, report),
            Part::Sdks => {
                sdks::generate(&plain("generate")?, &self.schema, report)?;
                sdks::build(plain, report)
            }
            Part::Bridged => bridged::run(plain, report),
            Part::Ship => ship::run(plain("ship")?, self.options.runs, report),
        }
    }

    fn cold(&mut self, report: &mut Report) -> Result<()> {
        for program in &mut self.programs {
            report.add(Case::Cold, program.language, program.cold_preview()?);
        }
        if let Some(rust) = self.rust() {
            let second = rust.second_project(self.project("second")?, &self.schema)?;
            report.add(Case::Second, Language::Rust, second.preview()?);
            // It is made here, so that the first project's later rows have no test in them.
            report.add(Case::FirstTest, Language::Rust, second.first_test()?);

            let project = self.project("modules")?;
            let mut whole = WebProgram::prepare(Language::Rust, project, &self.schema)?;
            let add = ["add", "aws", "ec2", "iam", "lambda", "s3"];
            whole.project.cargo_pulumi(&add)?.ok()?;
            report.add(Case::ColdModules, Language::Rust, whole.cold_preview()?);
        }
        Ok(())
    }

    fn edits(&mut self, report: &mut Report) -> Result<()> {
        let floor = Floor::prepare(self.project("floor")?)?;
        if !self.options.has(Part::Cold) {
            for program in &self.programs {
                program.preview()?;
            }
        }
        // The languages take turns, so that a drift of the machine falls on all alike.
        for _ in 0..self.options.runs {
            report.add(Case::NoEdit, Language::Engine, floor.preview()?);
            for program in &mut self.programs {
                let language = program.language;
                if language == Language::Rust {
                    program.edit()?;
                    report.add(Case::CargoEdit, language, program.cargo_preview()?);
                }
                program.edit()?;
                for case in [Case::Edit, Case::NoEdit] {
                    report.add(case, language, program.preview()?);
                }
                if let Some(cost) = program.type_error()? {
                    report.add(Case::TypeError, language, cost);
                }
            }
        }
        Ok(())
    }
}

/// Does work that is not timed for all items at once, and returns the results in their order.
fn side_by_side<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    std::thread::scope(|scope| {
        let start = |item| scope.spawn(|| work(item));
        let threads: Vec<_> = items.into_iter().map(start).collect();
        let results = threads.into_iter().map(|thread| thread.join());
        results
            .map(|result| result.map_err(|_| anyhow!("a preparation panicked"))?)
            .collect()
    })
}

fn words(line: &str) -> Vec<std::ffi::OsString> {
    line.split(' ').map(Into::into).collect()
}
