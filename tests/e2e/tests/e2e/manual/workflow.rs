//! Runs the GitHub Actions workflow of docs/ci.md, each job on a machine of its own.
//!
//! Its `run` steps are executed as they are written. Its actions, conditions and expressions are
//! imitated, and one that is not known here fails the test.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use pulumi_files::yaml::{self, Node};
use testbed::{CommandExt, Project, checkout, files, tools};

use super::page::Page;

const PASSPHRASE: &str = "for-the-workflow";

/// The programs that a runner lacks until a step installs them.
const OURS: [&str; 2] = ["cargo-pulumi", "pulumi-language-rust"];

/// What GitHub holds for a repository.
struct Repository {
    /// The developer's project, which has the commits, the backend and the artifacts.
    origin: Project,
    release_server: String,
    workflow: Node,
}

#[test]
fn the_workflow_previews_a_pull_request_and_deploys_a_push_without_rust() -> Result<()> {
    let mut origin = Project::new("infra")?;
    origin.env("PULUMI_CONFIG_PASSPHRASE", PASSPHRASE);
    origin.pulumi(&["stack", "init", "prod"])?.ok()?;
    origin.config("name", "workflow")?;
    origin.pulumi(&["install"])?.ok()?;
    let commit = "git add . && git -c user.name=test -c user.email=test@invalid commit -m Start";
    origin.command("sh").args(["-c", commit]).capture()?.ok()?;

    let page = Page::load("docs/ci.md")?;
    let block = page.blocks.iter().find(|block| block.language() == "yaml");
    let repository = Repository {
        workflow: Node::Mapping(yaml::parse(&block.context("it has no workflow")?.text)?),
        release_server: serve_release(&origin)?,
        origin,
    };

    let previewed = repository.run("pull_request")?;
    assert!(previewed.contains("Hello, workflow!"), "{previewed}");
    assert_eq!(repository.origin.outputs()?, serde_json::json!({}));
    let deployed = repository.run("push")?;
    assert_eq!(repository.origin.outputs()?["greeting"], "Hello, workflow!");
    assert!(!(previewed + &deployed).contains("warning"), "{deployed}");
    Ok(())
}

/// Serves an archive like a release's on loopback. Its programs are scripts that become ours,
/// which would take long to compress.
fn serve_release(origin: &Project) -> Result<String> {
    let dir = origin.scratch().join("release");
    for name in OURS {
        let real = checkout::binaries()?.join(name);
        files::write(
            &dir.join(name),
            format!("#!/bin/sh\nexec {real:?} \"$@\"\n"),
        )?;
        std::fs::set_permissions(dir.join(name), PermissionsExt::from_mode(0o755))?;
    }
    let mut tar = origin.command("tar");
    let archive = tar
        .args(["-czf", "-"])
        .args(OURS)
        .current_dir(dir)
        .output()?
        .stdout;
    testbed::serve_download(
        concat!("pulumi-language-rust-v", env!("CARGO_PKG_VERSION")),
        archive,
    )
}

fn text<'a>(node: &'a Node, keys: &[&str]) -> Result<&'a str> {
    (node.at(keys).and_then(Node::text)).with_context(|| format!("no {keys:?} in {node:?}"))
}

fn applies(node: &Node, event: &str) -> Result<bool> {
    let Ok(condition) = text(node, &["if"]) else {
        return Ok(true);
    };
    let wanted = condition.strip_prefix("github.event_name == ");
    Ok(wanted.context("the condition is not known")? == format!("'{event}'"))
}

impl Repository {
    /// Runs the jobs for an event, and returns all that they printed.
    fn run(&self, event: &str) -> Result<String> {
        let jobs = self.workflow.at(&["jobs"]).and_then(Node::entries);
        let mut printed = String::new();
        for (name, job) in jobs.context("the workflow has no jobs")? {
            if applies(job, event)? {
                printed += &self.run_job(job, event, name != "deploy")?;
            }
        }
        Ok(printed)
    }

    fn run_job(&self, job: &Node, event: &str, has_rust: bool) -> Result<String> {
        let runner = Project::empty("runner")?;
        let absent = [&OURS[..], if has_rust { &[] } else { &["cargo", "rustc"] }].concat();
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let mut path: Vec<PathBuf> = std::env::split_paths(&inherited).collect();
        path.retain(|dir| absent.iter().all(|name| !dir.join(name).exists()));
        let added = runner.scratch().join("path");
        files::write(&added, "")?;

        let mut printed = String::new();
        for step in job.at(&["steps"]).context("the job has no steps")?.items() {
            if !applies(step, event)? {
                continue;
            }
            if let Ok(action) = text(step, &["uses"]) {
                self.imitate(action, step, &runner, &mut path)?;
                continue;
            }
            let more = files::read(&added)?;
            let all = more.lines().rev().map(PathBuf::from).chain(path.clone());
            let mut bash = runner.command("/bin/bash");
            bash.args(["-e", "-c", text(step, &["run"])?])
                .env("PATH", std::env::join_paths(all)?)
                .env("GITHUB_PATH", &added)
                .env("RUNNER_TEMP", runner.scratch())
                .env_remove("PULUMI_CONFIG_PASSPHRASE");
            for level in [&self.workflow, job, step] {
                let variables = level.at(&["env"]).and_then(Node::entries);
                for (name, value) in variables.into_iter().flatten() {
                    bash.env(name, self.evaluate(text(value, &[])?)?);
                }
            }
            printed += &bash.capture()?.ok()?.text();
        }
        Ok(printed)
    }

    fn evaluate(&self, value: &str) -> Result<String> {
        let backend = self.origin.scratch().join(".backend");
        Ok(match value {
            "${{ vars.RELEASE_SERVER }}" => self.release_server.clone(),
            "${{ vars.PULUMI_BACKEND_URL }}" => format!("file://{}", backend.display()),
            "${{ secrets.PULUMI_CONFIG_PASSPHRASE }}" => PASSPHRASE.into(),
            _ if value.contains("${{") => bail!("{value} is not known"),
            _ => value.into(),
        })
    }

    fn imitate(
        &self,
        action: &str,
        step: &Node,
        runner: &Project,
        path: &mut Vec<PathBuf>,
    ) -> Result<()> {
        let artifact = || anyhow::Ok(self.origin.scratch().join(text(step, &["with", "name"])?));
        let local = || anyhow::Ok(runner.dir().join(text(step, &["with", "path"])?));
        match action.split('@').next().unwrap_or(action) {
            "actions/checkout" => {
                let mut git = runner.command("git");
                git.arg("clone")
                    .arg(self.origin.dir())
                    .arg(".")
                    .capture()?
                    .ok()?;
            }
            "pulumi/actions" => {
                let dir = runner.scratch().join("engine");
                std::fs::create_dir(&dir)?;
                std::os::unix::fs::symlink(tools::engine()?, dir.join("pulumi"))?;
                path.insert(0, dir);
            }
            "actions/cache" => runner.warm("")?,
            "actions/upload-artifact" => {
                let file = local()?;
                let name = file.file_name().map(Path::new).context("it is no file")?;
                // An artifact loses its permissions.
                files::write(&artifact()?.join(name), std::fs::read(&file)?)?;
            }
            "actions/download-artifact" => files::copy_sources(&artifact()?, &local()?)?,
            _ => bail!("the action {action} is not known"),
        }
        Ok(())
    }
}
