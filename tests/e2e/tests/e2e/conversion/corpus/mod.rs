//! The programs in `../shared/corpus/programs`, converted by the real CLI.
//!
//! Set `PULUMI_RUST_TEST_PROGRAMS` to parts of names, with commas between, to try only some.

mod pcl;
pub mod schemas;
mod yaml;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use anyhow::ensure;
use serde_json::{Value, json};
use testbed::cache::Entry;
use testbed::{CommandExt, Project, Result, SandboxProvider, checkout, files};

const ONLY: &str = "PULUMI_RUST_TEST_PROGRAMS";

/// A program's folder, and the text of its files.
pub struct Program {
    pub name: String,
    pub dir: PathBuf,
    pub text: String,
}

/// The programs in one of the corpus's archives.
pub fn programs(language: &str) -> Result<Vec<Program>> {
    let archive = checkout::shared(&format!("corpus/programs/{language}.tar.xz"))?;
    let unpack = |dir: &Path| {
        Command::new("tar")
            .arg("-xf")
            .arg(&archive)
            .arg("-C")
            .arg(dir)
            .show()
    };
    let root = Entry::new("programs", &[language], Some(&archive))?
        .get(unpack)?
        .join(language);
    let mut programs: Vec<Program> = Vec::new();
    let mut paths = files::list(&root, &[])?;
    // A component's folder is inside its program's.
    paths.sort_by_key(|path| path.components().count());
    for path in paths {
        let (file, folder) = (root.join(&path), path.parent().unwrap_or(&path));
        let text = files::read(&file)?;
        match programs.iter_mut().find(|it| file.starts_with(&it.dir)) {
            Some(program) => program.text += &text,
            None => programs.push(Program {
                name: folder.to_string_lossy().replace(['/', '\\', '.', '_'], "-"),
                dir: root.join(folder),
                text,
            }),
        }
    }
    Ok(programs)
}

/// A sample has one program in this many.
const SAMPLE: usize = 4;

/// Whether every program is checked, so that the outcomes can be counted.
pub fn is_whole() -> bool {
    std::env::var_os(checkout::WHOLE_CORPUS).is_some() && std::env::var_os(ONLY).is_none()
}

/// Checks each program, a few at a time, and gives what came of each. Every failure is reported.
pub fn check_each<T: Send + std::fmt::Debug>(
    programs: &[Program],
    check: impl Fn(&Program) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let only = std::env::var(ONLY).unwrap_or_default();
    let chosen = programs
        .iter()
        .filter(|it| only.split(',').any(|part| it.name.contains(part)))
        .step_by(if only.is_empty() && !is_whole() {
            SAMPLE
        } else {
            1
        });
    let (queue, results) = (Mutex::new(chosen), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                while let Some(program) = next() {
                    let result = check(program);
                    match &result {
                        Ok(outcome) => println!("{}: {outcome:?}", program.name),
                        Err(error) => println!("{}: FAILED: {error:#}", program.name),
                    }
                    results
                        .lock()
                        .unwrap()
                        .push(result.map_err(|_| &program.name));
                }
            });
        }
    });
    let results = results.into_inner().unwrap();
    let failed: Vec<_> = results.iter().filter_map(|it| it.as_ref().err()).collect();
    ensure!(failed.is_empty(), "these failed: {failed:?}");
    Ok(results.into_iter().flatten().collect())
}

/// The sandbox's provider for each schema that the programs need.
pub struct Providers(Vec<SandboxProvider>);

impl Providers {
    pub fn start() -> Result<Providers> {
        let schemas = schemas::cut_to_fit()?;
        let started = schemas
            .iter()
            .map(|(name, path)| SandboxProvider::start(name, path, "dev"));
        Ok(Providers(started.collect::<Result<_>>()?))
    }

    /// An empty project that uses these. All share a target folder, so each SDK compiles once.
    pub fn project(&self, name: &str) -> Result<Project> {
        let mut project = Project::empty(name)?;
        let addresses: Vec<_> = self.0.iter().map(SandboxProvider::address).collect();
        project
            .env("PULUMI_DEBUG_PROVIDERS", addresses.join(","))
            .env("CARGO_TARGET_DIR", checkout::binaries()?.join("converted"))
            .env("CARGO_INCREMENTAL", "0");
        Ok(project)
    }
}

/// Runs `pulumi convert` on a copy of a program that is beside the project.
pub fn convert(project: &Project, from: &str, to: &str, strict: bool) -> Result<testbed::Run> {
    let out = match to {
        "rust" => project.dir().to_owned(),
        _ => project.scratch().join(to).join("converted"),
    };
    let mut command = project.pulumi_command(&[
        "convert",
        "--generate-only",
        "--from",
        from,
        "--language",
        to,
    ]);
    command
        .args(strict.then_some("--strict"))
        .arg("--out")
        .arg(out);
    command.current_dir(original(project)).capture()
}

pub fn original(project: &Project) -> PathBuf {
    let name = project.dir().file_name().unwrap_or_default();
    project.scratch().join("original").join(name)
}

fn build_without_warnings(project: &Project) -> Result<()> {
    checkout::pin_versions(project.dir())?;
    let built = project.cargo(&["build", "--quiet"])?.ok()?;
    ensure!(!built.stderr.contains("warning"), "{built}");
    Ok(())
}

/// A stack's file, with a value for each key that some program requires.
pub fn stack_settings() -> Value {
    json!({"config": {
        "requiredString": "a", "requiredInt": "1", "requiredFloat": "1.5", "requiredBool": "true",
        "requiredAny": "{}", "value": "a", "localGatewayVirtualInterfaceGroupId": "a",
        "egress": r#"[{"FromPort": 80, "ToPort": 81}]"#,
        "publicKeyPath": "key", "privateKeyPath": "key", "inputs": {"length": 9},
    }})
}
