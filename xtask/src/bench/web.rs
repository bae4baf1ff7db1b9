//! Sets up, edits and previews the "web" program in each language.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use testbed::{CommandExt, Project, checkout, files, tools};

use super::measure::{Cost, Usage, measure, meter};
use super::report::Language;
use super::words;

/// The program's eight resources and the stack.
const CREATED: u32 = 9;

const GO_BUILD: &str = "go build -trimpath -o web.bin ./web";

/// Where Rust projects share what they compile.
const CACHE: &str = "PULUMI_RUST_BUILD_CACHE";

/// `WebProgram` is the program in one language, with everything downloaded and nothing compiled.
pub struct WebProgram {
    pub language: Language,
    pub project: Project,
    /// The command that previews it, once it is built.
    preview: Vec<OsString>,
    edits: u32,
}

impl WebProgram {
    pub fn prepare(language: Language, mut project: Project, schema: &Path) -> Result<Self> {
        let preview = match language {
            Language::Rust => {
                project.scaffold()?;
                project.copy_example("aws-web")?;
                // As the manual has it, the command names no module and reads the program.
                project.add_package(schema, &[])?;
                project.cargo(&["fetch"])?.ok()?;
                // A developer's compiler cache would warm the cold build.
                project.env("RUSTC_WRAPPER", "");
                project.env(CACHE, project.scratch().join("cache"));
                words("pulumi preview")
            }
            Language::Go => {
                copy_peer(&project, "go", "go")?;
                tools::go(project.dir())?
                    .args(["list", "-deps", "-f=", "./..."])
                    .capture()?
                    .ok()?;
                project.env("CGO_ENABLED", "0").env("GOWORK", "off");
                vec![project.dir().join("web.bin").into()]
            }
            Language::TypeScript => {
                copy_peer(&project, "typescript", "nodejs")?;
                let npm =
                    tools::require("npm", "install Node.js 20 or later (https://nodejs.org)")?;
                let mut install = project.command(npm);
                install.args(["ci", "--ignore-scripts"]).capture()?.ok()?;
                words("node inline.js")
            }
            Language::Python | Language::Engine => {
                copy_peer(&project, "python", "python")?;
                let driver = tools::python_driver();
                vec![tools::python()?.into(), driver.into(), "preview".into()]
            }
        };
        project.init_stack()?;
        Ok(Self {
            language,
            project,
            preview,
            edits: 0,
        })
    }

    /// Returns the name and version of the compiler or interpreter.
    pub fn version(&self) -> Result<String> {
        let (command, name) = match self.language {
            Language::Rust => (words("rustc --version"), ""),
            Language::Go => (words("go env GOVERSION"), ""),
            Language::TypeScript => (words("node --version"), "Node.js "),
            _ => (vec![self.preview[0].clone(), "--version".into()], ""),
        };
        let mut ask = self.project.command(&command[0]);
        let version = ask.args(&command[1..]).capture()?.ok()?.stdout;
        Ok(format!("{name}{}", version.trim()))
    }

    /// Times the first preview, with empty build caches.
    pub fn cold_preview(&mut self) -> Result<Cost> {
        let cache = self.project.scratch().join("cache");
        std::fs::create_dir(&cache).context("the build is not cold")?;
        let mut built = Cost::default();
        match self.language {
            Language::Go => {
                self.project.env("GOCACHE", cache);
                // This compiles just what an ordinary program would. The packages that only the
                // Automation API needs are then compiled off the clock.
                let program = words("go list -trimpath -export web/program.go");
                built = measure(&self.project, &program)?.0;
                let automation = "go build -trimpath github.com/pulumi/pulumi/sdk/v3/go/auto";
                measure(&self.project, &words(automation))?;
            }
            // Where ts-node keeps its cache.
            Language::TypeScript => _ = self.project.env("TMPDIR", cache),
            _ => {}
        }
        Ok(built.then(self.preview()?))
    }

    /// Prepares another Rust project, which shares what this one has compiled.
    pub fn second_project(&self, project: Project, schema: &Path) -> Result<WebProgram> {
        let mut second = WebProgram::prepare(self.language, project, schema)?;
        second
            .project
            .env(CACHE, self.project.scratch().join("cache"));
        Ok(second)
    }

    /// Gives a Rust project a unit test, and times its first `cargo test`.
    pub fn first_test(&self) -> Result<Cost> {
        let project = &self.project;
        project.cargo_pulumi(&["use", "testing"])?.ok()?;
        let test = checkout::root().join("bench/rust/web-tests.rs");
        files::copy(&test, &project.dir().join("src/tests.rs"))?;
        let program = project.read("src/main.rs")? + "\n#[cfg(test)]\nmod tests;\n";
        project.write("src/main.rs", program)?;
        project.cargo(&["fetch"])?.ok()?;
        let (cost, run) = measure(project, &words("cargo test"))?;
        ensure!(run.stdout.contains("1 passed"), "no test ran: {run}");
        Ok(cost)
    }

    fn replace(&self, old: &str, new: &str) -> Result<()> {
        let file = match self.language {
            Language::Rust => "src/main.rs",
            Language::Go => "web/program.go",
            Language::TypeScript => "index.ts",
            _ => "program.py",
        };
        self.project.edit(file, old, new)
    }

    fn release(&self) -> String {
        format!("\"release-{}\"", self.edits)
    }

    /// Changes one string of the program.
    pub fn edit(&mut self) -> Result<()> {
        let old = self.release();
        self.edits += 1;
        self.replace(&old, &self.release())
    }

    /// Puts a list in that string's place, and times the compiler's refusal. Python has none.
    pub fn type_error(&self) -> Result<Option<Cost>> {
        let (check, wrong, printed) = match self.language {
            Language::Rust => ("cargo check", "[1]", "E0277"),
            Language::Go => (GO_BUILD, "[]int{1}", "cannot convert"),
            Language::TypeScript => (
                "node node_modules/typescript/bin/tsc --noEmit",
                "[1]",
                "TS2322",
            ),
            _ => return Ok(None),
        };
        let check = words(check);
        if self.language == Language::Rust {
            // A check has artifacts of its own, which an editor keeps fresh.
            measure(&self.project, &check)?;
        }
        let wrong = format!("/* wrong */ {wrong}");
        self.replace(&self.release(), &wrong)?;
        let (mut meter, report) = meter(&self.project, None, &check)?;
        let run = meter.capture()?.fails()?;
        ensure!(
            run.to_string().contains(printed),
            "expected {printed}, but {run}"
        );
        self.replace(&wrong, &self.release())?;
        Ok(Some(Usage::read(&report)?.wall))
    }

    /// Times `cargo pulumi preview` in a Rust project.
    pub fn cargo_preview(&self) -> Result<Cost> {
        let command = words("cargo pulumi preview");
        preview(self.language, &self.project, &command, CREATED)
    }

    /// Builds what is stale, and previews.
    pub fn preview(&self) -> Result<Cost> {
        let built = match self.language {
            Language::Go => measure(&self.project, &words(GO_BUILD))?.0,
            _ => Cost::default(),
        };
        Ok(built.then(preview(
            self.language,
            &self.project,
            &self.preview,
            CREATED,
        )?))
    }
}

/// Times a preview. One that plans anything but to create this many resources fails.
fn preview(
    language: Language,
    project: &Project,
    command: &[OsString],
    created: u32,
) -> Result<Cost> {
    let (mut cost, run) = measure(project, command)?;
    let whole = if [Language::Rust, Language::Engine].contains(&language) {
        run.stdout.contains(&format!("+ {created} to create"))
    } else {
        let printed: Value = serde_json::from_str(&run.stdout).with_context(|| run.to_string())?;
        // The Automation API runs the CLI to select the stack, which `pulumi preview` need not.
        cost.seconds -= (printed["setupSeconds"].as_f64()).with_context(|| run.to_string())?;
        printed["changeSummary"] == json!({ "create": created })
    };
    ensure!(whole, "expected {created} resources to create, but {run}");
    Ok(cost)
}

/// A `Floor` is a YAML program with one output and no resource: the least that any preview costs.
pub struct Floor {
    project: Project,
}

impl Floor {
    pub fn prepare(mut project: Project) -> Result<Floor> {
        project.put_on_path(&tools::yaml(true)?);
        project.write(
            "Pulumi.yaml",
            "name: floor\nruntime: yaml\noutputs:\n  one: 1\n",
        )?;
        project.init_stack()?;
        Ok(Floor { project })
    }

    pub fn preview(&self) -> Result<Cost> {
        preview(Language::Engine, &self.project, &words("pulumi preview"), 1)
    }
}

fn copy_peer(project: &Project, folder: &str, runtime: &str) -> Result<()> {
    let source = checkout::root().join("bench").join(folder);
    files::copy_sources(&source, project.dir())?;
    project.write("Pulumi.yaml", format!("name: web\nruntime: {runtime}\n"))
}
