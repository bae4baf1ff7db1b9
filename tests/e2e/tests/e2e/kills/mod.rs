//! The program, the host or a provider dies at a random point of an update.
//!
//! A seed chooses who dies, and at which of the points that the program and the provider report.
//! The engine works in parallel, so a failure shows those points in the order that they came.

mod cloud;
mod processes;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use anyhow::{Context, ensure};
use serde_json::Value;
use testbed::{CommandExt, Project, Result, Run, checkout, files};

use cloud::{Cloud, Round, Victim};

const PASSWORD: &str = "correct-horse";

/// What the cloud must hold after an edition of the program.
fn goal(edition: u64) -> BTreeMap<String, String> {
    let entries = [
        ("kept@0".into(), PASSWORD),
        ("edited@0".into(), &format!("{PASSWORD}-{edition}")),
        (format!("moved@{edition}"), PASSWORD),
        (format!("follower@{edition}"), "plain"),
        (format!("swapped@{edition}"), "plain"),
        (format!("passing{edition}@0"), "plain"),
        ("last@0".into(), "plain"),
    ];
    entries.map(|(id, content)| (id, content.into())).into()
}

struct Stack {
    project: Project,
    cloud: Arc<Mutex<Cloud>>,
    address: String,
    edition: u64,
}

impl Stack {
    fn new() -> Result<Stack> {
        let mut project = Project::new("killed")?;
        let (cloud, address) = Cloud::start()?;
        project.env("LEDGER_CLOUD", &address);
        project.write(
            "src/main.rs",
            include_str!("../../../fixtures/kills/main.rs"),
        )?;
        let ledger = checkout::build_example("ledger", "dev")?;
        let folder = project.scratch().join("alone");
        std::fs::create_dir(&folder)?;
        std::os::unix::fs::symlink(&ledger, folder.join("pulumi-resource-ledger"))?;
        let hosted = format!("runtime: {{name: rust, options: {{binary: {ledger:?}}}}}\n");
        project.write("../hosted/PulumiPlugin.yaml", hosted)?;
        project.init_stack()?;
        project.secret_config("password", PASSWORD)?;
        Ok(Stack {
            project,
            cloud,
            address,
            edition: 0,
        })
    }

    /// The engine starts the provider in the folder `alone`, and the host that in `hosted`.
    fn next_edition(&mut self, provider: &str) -> Result<()> {
        self.edition += 1;
        let plugins = format!("plugins: {{providers: [{{name: ledger, path: ../{provider}}}]}}");
        let settings = format!("name: killed\nruntime: rust\n{plugins}\n");
        self.project.write("Pulumi.yaml", settings)
    }

    fn up(&self, plan: Option<(Victim, usize)>) -> Result<(Run, Round)> {
        self.cloud.lock().unwrap().round = Round::new(plan);
        let mut up = (self.project).pulumi_command(&["up", "--yes", "--skip-preview"]);
        let run = up.env("EDITION", self.edition.to_string()).capture()?;
        Cloud::settle(&self.address)?;
        let mut round = std::mem::take(&mut self.cloud.lock().unwrap().round);
        match round.trouble.take() {
            Some(trouble) => Err(trouble),
            None => Ok((run, round)),
        }
    }

    /// The ids in the state, each as often as it is there. The stack must have its output.
    fn recorded(&self) -> Result<Vec<String>> {
        let state: Value = serde_json::from_str(&self.project.stored_state()?)?;
        let resources = state["deployment"]["resources"].as_array();
        let has_output = |resource: &Value| resource["outputs"]["password"].is_object();
        ensure!(
            resources.is_some_and(|all| all.iter().any(has_output)),
            "the output is lost"
        );
        let entries = (resources.into_iter().flatten())
            .filter(|resource| resource["type"] == "ledger:index:Entry");
        let mut ids = Vec::from_iter(entries.filter_map(|it| Some(it["id"].as_str()?.to_owned())));
        ids.sort();
        Ok(ids)
    }

    /// What holds after any update.
    fn check(&self, run: &Run, round: &Round) -> Result<()> {
        processes::await_end(&Vec::from_iter(round.processes.iter().copied()))?;
        let (goal, entries) = (
            goal(self.edition),
            self.cloud.lock().unwrap().entries.clone(),
        );
        let recorded = self.recorded()?;
        if run.status.success() {
            ensure!(entries == goal, "the cloud has {entries:?}");
            ensure!(
                recorded.iter().eq(goal.keys()),
                "the state has {recorded:?}"
            );
        }
        for id in &round.deleted {
            ensure!(!goal.contains_key(id), "{id} is deleted");
        }

        // Only the provider can tell the engine of what it has just made.
        let is_untold = |id: &String| round.provider_died && round.created.contains(id);
        for id in entries.keys().filter(|id| !is_untold(id)) {
            ensure!(recorded.contains(id), "the state has lost {id}");
        }

        ensure!(!run.text().contains(PASSWORD), "the secret is shown");
        let scratch = self.project.scratch();
        for file in files::list(scratch, &["target", "sdks", "alone"])? {
            let bytes = std::fs::read(scratch.join(&file))?;
            let leaks = String::from_utf8_lossy(&bytes).contains(PASSWORD);
            ensure!(!leaks, "{} has the secret", file.display());
        }
        Ok(())
    }

    /// Runs an update that must succeed, and gives how many points it has.
    fn converge(&self) -> Result<usize> {
        let (run, round) = self.up(None)?;
        let run = run.ok()?;
        let checked = self.check(&run, &round);
        checked.with_context(|| format!("{round:#?}\n{run}"))?;
        Ok(round.points.len())
    }

    fn kill(&self, victim: Victim, point: usize) -> Result<()> {
        let (run, round) = self.up(Some((victim, point)))?;
        let story = || format!("{round:#?}\n{run}");
        let killed_at = round.killed_at.with_context(story)?;
        let point = &round.points[killed_at];
        println!("{victim:?} at `{point}`: {}", run.status);
        self.check(&run, &round).with_context(story)?;

        let was_early = !round.points[..killed_at]
            .iter()
            .any(|it| it.contains("export"));
        if was_early && victim != Victim::Provider {
            // A replacement that deletes first is no part of the sweep at the end.
            let swept = round.deleted.iter().any(|id| !id.starts_with("swapped"));
            ensure!(!swept && !run.status.success(), story());
        }
        self.converge().map(drop).with_context(story)
    }
}

#[test]
fn whoever_is_killed_the_state_stays_whole_and_the_next_update_converges() -> Result<()> {
    let mut stack = Stack::new()?;
    stack.next_edition("alone")?;
    stack.converge()?;
    stack.next_edition("hosted")?;
    let points = stack.converge()?;

    for seed in testbed::seeds(6)? {
        let victim = [Victim::Program, Victim::Host, Victim::Provider][seed as usize % 3];
        let provider = ["alone", "hosted"][seed as usize % 2];
        print!("seed {seed}, provider {provider}: ");
        stack.next_edition(provider)?;
        stack.kill(victim, fastrand::Rng::with_seed(seed).usize(..points))?;
    }
    Ok(())
}
