//! Measures large programs against a stub of the engine.

use std::ffi::OsString;
use std::io::{BufRead, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use testbed::{CommandExt, Project, Server, checkout, files, tools};

use super::measure::{Cost, Usage, cpu_seconds, meter, peak_bytes};
use super::report::{Case, Language, Report};
use super::web::WebProgram;
use super::{Options, words};

/// The seconds after which a peer is stopped.
pub const LIMIT: u64 = 20;

/// The setting that the manual gives for a very large stack.
const OPTIMIZED: &str = r#"profile.dev.package."*".opt-level=2"#;

/// A `Shape` is a row, the program's name for it, its size, and the least that the stub must then
/// have counted: resources, dependencies and bytes.
type Shape = (Case, &'static str, usize, [usize; 3]);

const fn wide(case: Case, size: usize) -> Shape {
    (case, "wide", size, [size + 2, size, size * 90])
}

const SHAPES: [Shape; 4] = [
    wide(Case::Wide(10_000), 10_000),
    (Case::Chain, "chain", 10_000, [3, 1, 0]),
    (Case::Fan, "fan", 2_000, [4_003, 4_000_000, 0]),
    (Case::Large, "large", 100_000_000, [3, 0, 100_000_000]),
];

/// This is a program that is compiled, and the command that runs it.
struct Program<'a> {
    language: Language,
    project: &'a Project,
    command: Vec<OsString>,
}

pub fn run(
    options: &Options,
    peers: &[WebProgram],
    rust: &Project,
    report: &mut Report,
) -> Result<()> {
    let stub = checkout::build_example("stub_engine", &options.profile)?;
    if options.only.contains(&Language::Rust) {
        rust.scaffold()?;
        let source = checkout::root().join("bench/rust/scale.rs");
        files::copy(&source, &rust.dir().join("src/main.rs"))?;
        let program = Program::build(Language::Rust, rust)?;
        let ten_times = wide(Case::Wide(100_000), 100_000);
        for shape in SHAPES.into_iter().chain([ten_times]) {
            program.repeat(&stub, shape, options.runs, report)?;
        }
        rust.cargo(&["build", "--config", OPTIMIZED])?.ok()?;
        program.repeat(&stub, wide(Case::Optimized, 10_000), options.runs, report)?;
    }
    for peer in peers.iter().filter(|it| it.language != Language::Rust) {
        let program = Program::build(peer.language, &peer.project)?;
        for shape in SHAPES {
            // A peer that cannot register 10,000 resources in time would be stopped again.
            let wide = report.cost(Case::Wide(10_000), peer.language);
            if shape.0 != Case::Fan || wide.is_some_and(|cost| cost.seconds.is_finite()) {
                program.repeat(&stub, shape, options.runs, report)?;
            }
        }
    }
    Ok(())
}

impl<'a> Program<'a> {
    fn build(language: Language, project: &'a Project) -> Result<Program<'a>> {
        let here = |path: &str| OsString::from(project.dir().join(path));
        let (build, command) = match language {
            Language::Rust => ("cargo build", vec![here("target/debug/scale")]),
            Language::Go => (
                "go build -trimpath -o scale.bin ./scale",
                vec![here("scale.bin")],
            ),
            Language::TypeScript => (
                "npx tsc --skipLibCheck --target es2020 --module commonjs scale.ts",
                words("node node_modules/@pulumi/pulumi/cmd/run --project scale --stack dev"),
            ),
            _ => ("true", vec![tools::python()?.into(), "scale.py".into()]),
        };
        let build = words(build);
        project
            .command(&build[0])
            .args(&build[1..])
            .capture()?
            .ok()?;
        Ok(Program {
            language,
            project,
            command,
        })
    }

    /// Measures it `runs` times, or fewer if they are long.
    fn repeat(&self, stub: &Path, shape: Shape, runs: u16, report: &mut Report) -> Result<()> {
        let mut spent = 0.0;
        for _ in 0..runs {
            let cost = self
                .alone(stub, shape)
                .with_context(|| format!("{}, {}", self.language, shape.0))?;
            report.add(shape.0, self.language, cost);
            spent += cost.seconds;
            if spent > 8.0 {
                break;
            }
        }
        Ok(())
    }

    fn alone(&self, stub: &Path, (_, name, size, mut least): Shape) -> Result<Cost> {
        let shape = [
            ("SCALE_CASE", name.to_owned()),
            ("SCALE_SIZE", size.to_string()),
        ];
        let is_rust = self.language == Language::Rust;
        let (mut meter, file) = meter(self.project, (!is_rust).then_some(LIMIT), &self.command)?;
        // The stub has the host run `./program` with its own arguments, which make that the meter.
        let mut stub = self.project.command(stub);
        let (_stub, mut ask, answers) = Server::converse(stub.args(meter.get_args()))?;
        let mut answers = answers.lines();
        let mut answer = || anyhow::Ok(answers.next().context("the stub has ended")??);
        let address = format!("127.0.0.1:{}", answer()?);

        let cost = if is_rust {
            let program: PathBuf = self.project.dir().join("program");
            if !program.exists() {
                files::copy(meter.get_program().as_ref(), &program)?;
            }
            let mut host = self.project.command("pulumi-language-rust");
            let (host, _open, port) = Server::converse(host.arg(&address).envs(shape))?;
            writeln!(
                ask,
                "{}",
                port.lines().next().context("the host has ended")??
            )?;
            answer()?;
            let program = Usage::read(&file)?.cpu;
            Cost {
                seconds: program.seconds + cpu_seconds(host.id())?[0],
                bytes: program.bytes + peak_bytes(host.id())?,
            }
        } else {
            if self.language == Language::TypeScript {
                meter.args(["--monitor", &address, "--engine", &address, "scale.js"]);
            }
            meter
                .envs(shape)
                .envs([("PULUMI_PROJECT", "scale"), ("PULUMI_STACK", "dev")]);
            meter.envs([("PULUMI_MONITOR", &address), ("PULUMI_ENGINE", &address)]);
            meter.capture()?.ok()?;
            let usage = Usage::read(&file)?;
            if usage.stopped {
                return Ok(Cost {
                    seconds: f64::INFINITY,
                    ..usage.cpu
                });
            }
            usage.cpu
        };
        drop(ask);
        if !is_rust {
            // Go misses those children of a component that are still being registered.
            least[1] = 0;
        }
        let counted: [usize; 3] = serde_json::from_str(&answer()?)?;
        let whole = counted
            .iter()
            .zip(least)
            .all(|(count, least)| *count >= least);
        ensure!(whole, "the stub counted {counted:?}, and not {least:?}");
        Ok(cost)
    }
}
