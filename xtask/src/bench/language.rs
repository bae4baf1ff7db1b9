//! How the "web" program is set up, edited and previewed in each language.

use std::ffi::OsString;
use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use testbed::{CommandExt, Project, checkout, files, tools};

use super::measure::{Cost, measure};

/// The program's eight resources and the stack.
const CREATED: u32 = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Language {
    Rust,
    Go,
    #[value(name = "typescript")]
    TypeScript,
    Python,
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// The program in one language, with everything downloaded and nothing compiled.
pub struct Contender {
    pub language: Language,
    project: Project,
    /// The command that previews it, once it is built.
    preview: Vec<OsString>,
    edits: u32,
}

impl Contender {
    pub fn prepare(language: Language, mut project: Project, schema: &Path) -> Result<Self> {
        let preview = match language {
            Language::Rust => {
                project.scaffold()?;
                project.copy_example("aws-web")?;
                project.add_package(schema, &["ec2", "iam", "lambda", "s3"])?;
                project.cargo(&["fetch"])?.ok()?;
                // A developer's compiler cache would warm the cold build.
                project.env("RUSTC_WRAPPER", "");
                words("pulumi preview")
            }
            Language::Go => {
                copy_peer(&project, "go", "go")?;
                tools::go(project.dir())?
                    .args(["list", "-deps", "-f="])
                    .capture()?
                    .ok()?;
                project.env("CGO_ENABLED", "0").env("GOWORK", "off");
                vec![project.dir().join("web").into()]
            }
            Language::TypeScript => {
                copy_peer(&project, "typescript", "nodejs")?;
                let npm =
                    tools::require("npm", "install Node.js 20 or later (https://nodejs.org)")?;
                let mut install = project.command(npm);
                install.args(["ci", "--ignore-scripts"]).capture()?.ok()?;
                words("node inline.js")
            }
            Language::Python => {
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

    /// The name and version of the compiler or interpreter.
    pub fn version(&self) -> Result<String> {
        let (command, name) = match self.language {
            Language::Rust => (words("rustc --version"), ""),
            Language::Go => (words("go env GOVERSION"), ""),
            Language::TypeScript => (words("node --version"), "Node.js "),
            Language::Python => (vec![self.preview[0].clone(), "--version".into()], ""),
        };
        let mut ask = self.project.command(&command[0]);
        let version = ask.args(&command[1..]).capture()?.ok()?.stdout;
        Ok(format!("{name}{}", version.trim()))
    }

    /// The first preview, with empty build caches.
    pub fn cold_preview(&mut self) -> Result<Cost> {
        let cache = self.project.scratch().join("cache");
        std::fs::create_dir(&cache)?;
        let mut built = Cost::default();
        match self.language {
            Language::Rust => {
                let built = self.project.dir().join("target/debug");
                ensure!(!built.exists(), "the Rust project is not cold");
            }
            Language::Go => {
                self.project.env("GOCACHE", cache);
                // This compiles just what an ordinary program would. The packages that only the
                // Automation API needs are then compiled off the clock.
                let program = words("go list -trimpath -export program.go");
                built = measure(&self.project, &program)?.0;
                let automation = "go build -trimpath github.com/pulumi/pulumi/sdk/v3/go/auto";
                measure(&self.project, &words(automation))?;
            }
            // Where ts-node keeps its cache.
            Language::TypeScript => _ = self.project.env("TMPDIR", cache),
            Language::Python => {}
        }
        Ok(built.then(self.preview()?))
    }

    /// Changes one string of the program.
    pub fn edit(&mut self) -> Result<()> {
        let file = match self.language {
            Language::Rust => "src/main.rs",
            Language::Go => "program.go",
            Language::TypeScript => "index.ts",
            Language::Python => "program.py",
        };
        let [old, new] = [self.edits, self.edits + 1].map(|n| format!("\"release-{n}\""));
        self.edits += 1;
        self.project.edit(file, &old, &new)
    }

    /// Builds what is stale and previews. A run that plans anything but the whole program fails.
    pub fn preview(&self) -> Result<Cost> {
        let built = match self.language {
            Language::Go => measure(&self.project, &words("go build -trimpath -o web ."))?.0,
            _ => Cost::default(),
        };
        let (mut cost, run) = measure(&self.project, &self.preview)?;
        let whole = if self.language == Language::Rust {
            run.stdout.contains(&format!("+ {CREATED} to create"))
        } else {
            let said: Value = serde_json::from_str(&run.stdout).with_context(|| run.to_string())?;
            // The Automation API runs the CLI to select the stack, which `pulumi preview` need not.
            cost.seconds -= (said["setupSeconds"].as_f64()).with_context(|| run.to_string())?;
            said["changeSummary"] == json!({ "create": CREATED })
        };
        ensure!(whole, "expected {CREATED} resources to create, but {run}");
        Ok(built.then(cost))
    }
}

/// Generates the SDK of a schema into an empty folder, without the CLI's share of the work.
pub fn generate(project: &Project, schema: &Path, profile: &str) -> Result<Cost> {
    let generator = checkout::build_example("pulumi-rs-sdkgen", "generate", profile)?;
    let out = tempfile::tempdir_in(project.dir())?;
    let command = [generator.into(), schema.into(), out.path().into()];
    Ok(measure(project, &command)?.0)
}

fn copy_peer(project: &Project, folder: &str, runtime: &str) -> Result<()> {
    let source = checkout::root().join("bench/web").join(folder);
    files::copy_sources(&source, project.dir())?;
    project.write("Pulumi.yaml", format!("name: web\nruntime: {runtime}\n"))
}

fn words(line: &str) -> Vec<OsString> {
    line.split(' ').map(OsString::from).collect()
}
