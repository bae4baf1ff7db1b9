//! `examples/three-clouds` as a project, with a stack that is pointed at the stand-ins.

use std::env::consts::EXE_SUFFIX;

use anyhow::{Result, bail, ensure};
use serde_json::Value;
use testbed::{CommandExt, Project, Resource, State, Steps};

use crate::clouds::{PACKAGES, StandIns, VERSION};

/// The example, its stack, and the clouds that it deploys to.
pub struct Deployment {
    /// The project, whose SDKs come from our providers' own schemas.
    pub project: Project,
    /// The stand-ins.
    pub clouds: StandIns,
    show: fn(&str),
}

impl Deployment {
    /// Sets it up as a user would. `show` is given each command, and what it printed.
    pub fn new(clouds: StandIns, show: fn(&str)) -> Result<Self> {
        let binaries = crate::clouds::binaries("dev")?;
        show("$ cargo pulumi new three-clouds");
        let mut project = Project::with_binaries("three-clouds", &binaries)?;
        project.env("PULUMI_GOOGLE_DISCOVERY", &clouds.discovery);
        project.scaffold()?;
        project.warm("")?;
        project.copy_example("three-clouds")?;

        // The build's folder is on `PATH`, where the engine would find the providers uninstalled.
        project.env("PULUMI_IGNORE_AMBIENT_PLUGINS", "true");
        let host = binaries.join(format!("pulumi-language-rust{EXE_SUFFIX}"));
        let mut install = project.pulumi_command(&["plugin", "install", "language", "rust"]);
        install
            .args([VERSION, "--file"])
            .arg(host)
            .capture()?
            .ok()?;

        show("$ cargo pulumi install-providers");
        (project.cargo_pulumi(&["install-providers", &binaries.to_string_lossy()])?).ok()?;
        let modules: [&[&str]; 3] = [&["compute-alpha", "compute-v1"], &[], &[]];
        for (package, modules) in PACKAGES.into_iter().zip(modules) {
            let source = format!("{package}@{VERSION}");
            let words = [&["add", &source], modules].concat();
            show(&format!("$ cargo pulumi {}", words.join(" ")));
            project.cargo_pulumi(&words)?.ok()?;
        }
        clouds.init_stack(&project, "dev")?;
        Ok(Self {
            project,
            clouds,
            show,
        })
    }

    /// Says what comes next.
    pub fn announce(&self, text: &str) {
        (self.show)(&format!("# {text}"));
    }

    /// Runs an operation of the engine, such as `up --config size=6`, which must succeed.
    pub fn pulumi(&self, line: &str) -> Result<Steps> {
        (self.show)(&format!("$ pulumi {line}"));
        let steps = self.project.steps(&Self::words(line))?;
        (self.show)(steps.run.stdout.trim_end());
        Ok(steps)
    }

    /// The arguments for an operation that asks no questions.
    pub fn words(line: &str) -> Vec<&str> {
        let mut words: Vec<_> = line.split(' ').collect();
        if words[0] != "preview" {
            words.extend(["--yes", "--skip-preview"]);
        }
        words.push("--suppress-progress");
        words
    }

    /// Requires that the stack and the clouds hold the same things: that none was made twice, and
    /// none was lost. Gives the stack's state.
    pub fn require_consistency(&self) -> Result<State> {
        let state = self.project.state()?;
        let pending = &state.pending_operations;
        ensure!(pending.is_empty(), "operations are pending: {pending:#?}");

        let mut held = self.clouds.resources()?;
        for resource in managed(&state) {
            let id = resource.id();
            let is_it = |held: &String| id == held || id.ends_with(&format!("/{held}"));
            match held.iter().position(is_it) {
                Some(at) => held.remove(at),
                None => bail!("no cloud has {}, which is {id}", resource.label()),
            };
        }
        ensure!(held.is_empty(), "the stack lacks {held:#?}");
        self.clouds.check_traffic()?;
        Ok(state)
    }

    /// Requires too that the stack is as the clouds have it, and as the program wants it.
    pub fn require_convergence(&self) -> Result<State> {
        self.pulumi("up --refresh --expect-no-changes")?;
        self.require_consistency()
    }

    /// Deletes one of the stack's resources from its cloud, without telling the stack.
    pub fn delete_out_of_band(&self, resource: &Resource) -> Result<()> {
        let (
            id,
            StandIns {
                google,
                yandex,
                linode,
                ..
            },
        ) = (resource.id(), &self.clouds);
        let token = resource["type"].as_str().unwrap_or_default();
        let was_there = match (token.split(':').next(), id.split_once(',')) {
            (Some("google-native"), _) => google.delete(id),
            (Some("yandex"), _) => yandex.delete(id),
            (_, Some((group, member))) => {
                let path = format!("placement/groups/{group}/unassign");
                let body = serde_json::json!({ "linodes": [member.parse::<u64>()?] });
                linode.out_of_band("POST", &path, body).is_ok()
            }
            _ => {
                let mut paths = linode.resources().into_iter();
                let path = paths.find(|path| path.ends_with(&format!("/{id}")));
                path.is_some_and(|p| linode.out_of_band("DELETE", &p, Value::Null).is_ok())
            }
        };
        ensure!(was_there, "cannot delete {}", resource.label());
        Ok(())
    }
}

/// The resources that stand for something in a cloud.
pub(crate) fn managed(state: &State) -> impl Iterator<Item = &Resource> {
    (state.resources.iter()).filter(|resource| resource["provider"].is_string())
}
