//! `cargo pulumi sandbox` runs the engine so that it can reach nothing real.
//!
//! The engine never reads the user's `Pulumi.yaml` or stack files. It runs in a project of the
//! sandbox's own, which holds only what was copied there on purpose and whose `main` is the user's
//! program. Every provider that the sandbox has a schema for is served from this process; for any
//! other, the engine finds no plugin and may not download one.

mod arguments;
mod config;
mod engine;
mod project;
mod signals;
mod stacks;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use pulumi_provider::{Package, Server};

use crate::{Error, Sandbox, files};
use arguments::{Arguments, CommandKind};
use engine::Engine;
use project::Project;
use stacks::Stack;
pub use stacks::referenced_stack;

/// The stack that is used when none is named or selected.
const DEFAULT_STACK: &str = "sandbox";

/// The providers that ship beside the engine, which it finds whatever the environment says.
const BUNDLED_PLUGINS: [&str; 2] = ["pulumi-nodejs", "pulumi-python"];

/// This leaves room for recursion over the deepest value, in a build that is not optimized.
const STACK_SIZE: usize = 16 << 20;

/// A `Launch` is one run of `pulumi` in a project's sandbox.
pub struct Launch {
    project: Project,
    arguments: Arguments,
    language_host_dir: PathBuf,
    schemas: Vec<PathBuf>,
    outputs: Vec<(Stack, PathBuf)>,
    /// The providers that simulate themselves.
    packages: Vec<Package>,
}

impl Launch {
    /// Finds the project at or above `current_dir`, and checks the arguments for `pulumi`.
    /// `language_host_dir` holds `pulumi-language-rust`. Nothing is written yet.
    pub fn new(
        current_dir: impl AsRef<Path>,
        language_host_dir: impl AsRef<Path>,
        arguments: Vec<OsString>,
    ) -> Result<Launch, Error> {
        let absolute = |path: &Path| std::path::absolute(path).map_err(Error::io(path));
        let current_dir = absolute(current_dir.as_ref())?;
        Ok(Launch {
            arguments: Arguments::validate(arguments, &current_dir)?,
            project: Project::find(&current_dir)?,
            language_host_dir: absolute(language_host_dir.as_ref())?,
            schemas: Vec::new(),
            outputs: Vec::new(),
            packages: Vec::new(),
        })
    }

    /// Returns the folder of the project's program.
    pub fn program_dir(&self) -> &Path {
        &self.project.program_dir
    }

    /// Returns whether the command is a preview or an update, and so will run the program.
    pub fn runs_program(&self) -> bool {
        let command = self.arguments.words.first().map(String::as_str);
        self.arguments.kind == CommandKind::Deploy
            && matches!(command, Some("preview" | "pre" | "up" | "update"))
    }

    /// Makes the sandbox simulate the package with this schema.
    pub fn schema(&mut self, path: impl Into<PathBuf>) {
        self.schemas.push(path.into());
    }

    /// Serves a provider of the caller's, which must reach nothing real.
    pub fn serve(&mut self, package: Package) {
        self.packages.push(package);
    }

    /// Gives the sandbox a stack for programs to refer to. The file holds its outputs, as
    /// `pulumi stack output --json` prints them.
    pub fn outputs(&mut self, stack: &str, path: impl Into<PathBuf>) -> Result<(), Error> {
        let stack = Stack::named(&self.project, stack)?;
        self.outputs.push((stack, path.into()));
        Ok(())
    }

    /// Runs `pulumi` to its end. `notify` gets each line that the user should see first. It must
    /// not be called inside a Tokio runtime.
    pub fn run(mut self, mut notify: impl FnMut(&str)) -> Result<ExitStatus, Error> {
        let packages = std::mem::take(&mut self.packages);
        let kind = self.arguments.kind;
        let folder = self.project.sandbox_dir();
        let schemas = if kind == CommandKind::Deploy {
            &self.schemas[..]
        } else {
            &[]
        };
        let sandbox = Sandbox::open(&folder, schemas)?;

        let selection = folder.join("selected-stack");
        let selected = files::read(&selection)?;
        let stack = (self.arguments.stack.as_deref()).or(selected.as_deref());
        let stack = arguments::stack_name(stack.unwrap_or(DEFAULT_STACK).trim())?;
        notify(&format!(
            "SANDBOX: nothing here is real. Stack `{stack}` and its resources are only files in {}.",
            folder.display()
        ));
        if kind == CommandKind::Deploy {
            let names: Vec<_> = sandbox.package_names().into_iter().collect();
            let names = if names.is_empty() {
                "no provider".into()
            } else {
                names.join(", ")
            };
            notify(&format!(
                "SANDBOX: simulating {names}. Any other provider is refused."
            ));
        }

        let engine = Engine {
            project: &self.project,
            stack,
            passphrase: sandbox.store().passphrase(),
        };
        let lock = files::lock(&folder)?;
        self.project.write_copy(&self.language_host_dir)?;
        for (stack, outputs) in &self.outputs {
            stack.set_outputs(outputs)?;
        }
        if !matches!(kind, CommandKind::NewStack | CommandKind::NoStack) {
            engine.ensure_stack()?;
            config::copy(&engine, &mut notify)?;
        }
        drop(lock);
        if kind == CommandKind::Deploy {
            report_interrupted(&sandbox, &Stack::named(&self.project, stack)?, &mut notify);
        }

        let status = self.run_with_providers(&sandbox, packages, &engine)?;
        if status.success() && self.arguments.selects {
            files::write(&selection, stack)?;
        }
        Ok(status)
    }

    /// Serves the providers for as long as the engine runs.
    fn run_with_providers(
        &self,
        sandbox: &Sandbox,
        packages: Vec<Package>,
        engine: &Engine<'_>,
    ) -> Result<ExitStatus, Error> {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .enable_all()
            .thread_stack_size(STACK_SIZE)
            .build()
            .map_err(Error::start)?;
        let _inside = runtime.enter();
        let plugins = sandbox.plugins().into_iter().chain(BUNDLED_PLUGINS);
        let simulated = plugins.map(|it| (it.to_owned(), Server::bind(sandbox.provider(it))));
        let given = (packages.into_iter()).map(|it| (it.name().to_owned(), Server::bind(it)));
        let mut ports = Vec::new();
        for (plugin, server) in simulated.chain(given) {
            let server = server.map_err(Error::start)?;
            ports.push(format!("{plugin}:{}", server.port()));
            runtime.spawn(server.run(std::future::pending()));
        }

        let mut command = engine.command();
        command.env("PULUMI_DEBUG_PROVIDERS", ports.join(","));
        // Some engines before 3.278 make checkpoints in a preview, at the square of the resources.
        if let Some("preview" | "pre") = self.arguments.words.first().map(String::as_str) {
            command.env("PULUMI_SKIP_CHECKPOINTS", "true");
        }
        signals::outlast(command.args(&self.arguments.words))
    }
}

/// Names the resources that a killed update created and did not record. The engine warns of the
/// operation, but only the cloud can say what became of it.
fn report_interrupted(sandbox: &Sandbox, stack: &Stack, notify: &mut impl FnMut(&str)) {
    // The engine says what is wrong with a state that cannot be read.
    let deployment = stack.deployment().unwrap_or_default();
    let pending = deployment.pending_operations.iter();
    for resource in pending
        .filter(|it| it.kind == "creating")
        .map(|it| &it.resource)
    {
        for (id, file) in sandbox.store().made_for(&resource.token, &resource.urn) {
            let mut recorded = deployment.resources.iter();
            if !recorded.any(|it| it.token == resource.token && it.id == id) {
                notify(&format!(
                    "SANDBOX: an interrupted update created {} with the id {id}. Adopt it with \
                     the option `import`, or delete {}.",
                    resource.urn,
                    file.display()
                ));
            }
        }
    }
}
