//! A scratch project, and the commands that a user runs in it.

use std::ffi::{OsStr, OsString};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::{CommandExt, Run, State, Steps, checkout, files, processes, tools, warm};

/// The developer's settings that could lead a command out of its scratch folder.
const FOREIGN: [&str; 6] = [
    "PULUMI_",
    "AWS_",
    "KUBE",
    "CARGO_TARGET_DIR",
    "CARGO_BUILD_TARGET_DIR",
    "CARGO_BUILD_BUILD_DIR",
];

/// A project folder with its own `PULUMI_HOME` and file backend, deleted when this is dropped.
///
/// Set `PULUMI_RUST_TEST_KEEP` to keep the folder, and look at it after a failure.
pub struct Project {
    scratch: TempDir,
    name: String,
    dir: PathBuf,
    path: Vec<PathBuf>,
    env: Vec<(OsString, OsString)>,
    sandboxed: bool,
}

impl Drop for Project {
    fn drop(&mut self) {
        processes::end_terraform_providers(self.scratch());
    }
}

impl Project {
    /// The project that `cargo pulumi new` makes, with its runtime already compiled.
    pub fn new(name: &str) -> Result<Self> {
        let project = Self::empty(name)?;
        project.scaffold()?;
        project.warm("")?;
        Ok(project)
    }

    /// An empty folder named `name`.
    pub fn empty(name: &str) -> Result<Self> {
        Self::with_binaries(name, &checkout::binaries()?)
    }

    /// An empty folder named `name`, whose commands use our binaries from `binaries`.
    pub fn with_binaries(name: &str, binaries: &Path) -> Result<Self> {
        let scratch = tempfile::Builder::new()
            .prefix(&format!("pulumi-rust-{name}-"))
            .disable_cleanup(std::env::var_os("PULUMI_RUST_TEST_KEEP").is_some())
            .tempdir()?;
        let [dir, home, backend] = [name, ".home", ".backend"].map(|d| scratch.path().join(d));
        for dir in [&dir, &home, &backend] {
            std::fs::create_dir(dir)?;
        }
        let mut path = vec![binaries.to_owned()];
        if tools::engine_on_path().is_none() {
            path.extend(tools::engine()?.parent().map(Path::to_owned));
        }
        path.extend(std::env::split_paths(
            &std::env::var_os("PATH").unwrap_or_default(),
        ));
        let mut project = Self {
            scratch,
            name: name.to_owned(),
            dir,
            path,
            env: Vec::new(),
            sandboxed: false,
        };
        for (name, value) in tools::OFFLINE {
            project.env(name, value);
        }
        project
            .env("PULUMI_HOME", home)
            .env(
                "PULUMI_BACKEND_URL",
                format!("file://{}", backend.display()).replace(MAIN_SEPARATOR, "/"),
            )
            .env("PULUMI_CONFIG_PASSPHRASE", "scratch")
            // Reveals `--event-log`.
            .env("PULUMI_DEBUG_COMMANDS", "true")
            // A test's build is seeded in its own folder, and waits for no other's.
            .env("PULUMI_RUST_BUILD_CACHE", "off")
            .env("CARGO_TERM_COLOR", "never");
        Ok(project)
    }

    /// Runs `cargo pulumi new` to fill the empty folder.
    pub fn scaffold(&self) -> Result<()> {
        std::fs::remove_dir(&self.dir)?;
        let mut new = self.cargo_pulumi_command();
        new.args(["new", &self.name]).current_dir(self.scratch());
        new.capture()?.ok().map(drop)
    }

    /// Copies the files of `examples/NAME` over the project's.
    pub fn copy_example(&self, name: &str) -> Result<()> {
        files::copy_sources(&checkout::root().join("examples").join(name), &self.dir)
    }

    /// Runs `cargo pulumi add`, for a schema file or a provider's executable.
    pub fn add_package(&self, source: &Path, modules: &[&str]) -> Result<()> {
        let mut add = self.cargo_pulumi_command();
        add.arg("add").arg(source).args(modules);
        add.capture()?.ok().map(drop)
    }

    /// Gives the Cargo workspace in the folder `workspace` a build of the runtime and its
    /// dependencies. [`Project::new`] does this.
    pub fn warm(&self, workspace: &str) -> Result<()> {
        warm::seed(&self.dir.join(workspace))
    }

    /// Sends every later `pulumi` command through `cargo pulumi sandbox`.
    pub fn use_sandbox(&mut self) -> &mut Self {
        self.sandboxed = true;
        self
    }

    /// Sets a variable for every later command.
    pub fn env(&mut self, name: &str, value: impl AsRef<OsStr>) -> &mut Self {
        self.env.push((name.into(), value.as_ref().to_owned()));
        self
    }

    /// Puts the folder of `program` first on `PATH` for every later command.
    pub fn put_on_path(&mut self, program: &Path) -> &mut Self {
        self.path.splice(0..0, program.parent().map(Path::to_owned));
        self
    }

    /// The project's folder, where commands run.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The folder above the project, for files that should lie outside it.
    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// Reads a file of the project.
    pub fn read(&self, path: &str) -> Result<String> {
        files::read(&self.dir.join(path))
    }

    /// Writes a file of the project, and makes the folders above it.
    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        files::write(&self.dir.join(path), contents)
    }

    /// Replaces text that a file of the project holds exactly once.
    pub fn edit(&self, path: &str, old: &str, new: &str) -> Result<()> {
        let text = self.read(path)?;
        let count = text.matches(old).count();
        ensure!(count == 1, "{path} holds `{old}` {count} times, not once");
        self.write(path, text.replace(old, new))
    }

    /// Any program, set to run in the project's folder and environment.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        checkout::forget_our_package(&mut command);
        for (name, _) in std::env::vars_os() {
            if (FOREIGN.iter()).any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        let path = std::env::join_paths(&self.path).expect("a folder's name holds a separator");
        command
            .current_dir(&self.dir)
            .env("PATH", path)
            .envs(self.env.iter().cloned());
        command
    }

    /// Cargo would prefer an installed `cargo-pulumi` to ours, so this calls ours as Cargo does.
    fn cargo_pulumi_command(&self) -> Command {
        let mut command = self.command("cargo-pulumi");
        command.arg("pulumi");
        command
    }

    /// The engine, in the sandbox if [`Project::use_sandbox`] was called.
    pub fn pulumi_command(&self, args: &[&str]) -> Command {
        let mut command = match self.sandboxed {
            true => self.cargo_pulumi_command(),
            false => self.command("pulumi"),
        };
        if self.sandboxed {
            command.args(["sandbox", "--"]);
        }
        command.args(args);
        command
    }

    /// Runs `pulumi`.
    pub fn pulumi(&self, args: &[&str]) -> Result<Run> {
        self.run_engine(&mut self.pulumi_command(args))
    }

    /// Runs the engine, and ends the Terraform providers that it leaves, which may be large.
    fn run_engine(&self, command: &mut Command) -> Result<Run> {
        let run = command.capture();
        processes::end_terraform_providers(self.scratch());
        run
    }

    /// Runs `cargo pulumi`.
    pub fn cargo_pulumi(&self, args: &[&str]) -> Result<Run> {
        self.cargo_pulumi_command().args(args).capture()
    }

    /// Runs `pulumi` in another folder, given relative to the project's.
    pub fn pulumi_in(&self, dir: &str, args: &[&str]) -> Result<Run> {
        (self.pulumi_command(args).current_dir(self.dir.join(dir))).capture()
    }

    /// Runs `cargo pulumi` in another folder, given relative to the project's.
    pub fn cargo_pulumi_in(&self, dir: &str, args: &[&str]) -> Result<Run> {
        let mut command = self.cargo_pulumi_command();
        command.args(args).current_dir(self.dir.join(dir)).capture()
    }

    /// Runs `cargo`.
    pub fn cargo(&self, args: &[&str]) -> Result<Run> {
        self.command("cargo").args(args).capture()
    }

    /// Creates the stack `dev`, and selects it.
    pub fn init_stack(&self) -> Result<()> {
        self.pulumi(&["stack", "init", "dev"])?.ok().map(drop)
    }

    /// Sets a plain configuration value.
    pub fn config(&self, key: &str, value: &str) -> Result<()> {
        let args = ["config", "set", "--plaintext", key, "--", value];
        self.pulumi(&args)?.ok().map(drop)
    }

    /// Sets a secret configuration value.
    pub fn secret_config(&self, key: &str, value: &str) -> Result<()> {
        let args = ["config", "set", "--secret", key, "--", value];
        self.pulumi(&args)?.ok().map(drop)
    }

    /// Runs an operation of the engine, requires success, and returns the steps that it took.
    pub fn steps(&self, args: &[&str]) -> Result<Steps> {
        let log = self.scratch().join("events.jsonl");
        let mut command = self.pulumi_command(args);
        let run = self
            .run_engine(command.arg("--event-log").arg(&log))?
            .ok()?;
        Steps::parse(&files::read(&log)?, run)
    }

    /// `pulumi preview`.
    pub fn preview(&self) -> Result<Steps> {
        self.steps(&["preview"])
    }

    /// `pulumi up`, without its preview.
    pub fn up(&self) -> Result<Steps> {
        self.steps(&["up", "--yes", "--skip-preview"])
    }

    /// `pulumi refresh`, without its preview.
    pub fn refresh(&self) -> Result<Steps> {
        self.steps(&["refresh", "--yes", "--skip-preview"])
    }

    /// `pulumi destroy`, without its preview.
    pub fn destroy(&self) -> Result<Steps> {
        self.steps(&["destroy", "--yes", "--skip-preview"])
    }

    /// The stack's state, in which each secret is an object with the key `plaintext`.
    pub fn state(&self) -> Result<State> {
        State::parse(
            self.pulumi(&["stack", "export", "--show-secrets"])?
                .json()?,
        )
    }

    /// The stack's state as it is stored, with its secrets encrypted.
    pub fn stored_state(&self) -> Result<String> {
        Ok(self.pulumi(&["stack", "export"])?.ok()?.stdout)
    }

    /// The stack's outputs, with its secrets as plain values.
    pub fn outputs(&self) -> Result<Value> {
        self.pulumi(&["stack", "output", "--json", "--show-secrets"])?
            .json()
            .context("cannot read the stack's outputs")
    }
}
