//! One update, through the engine, that creates many resources whose operations take a second.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clouds::StandIns;
use testbed::{Project, checkout, files};

use crate::{RESOURCES, Subject};

/// The built program of `bench/providers`.
pub struct Program {
    pub project: Project,
    stacks: u32,
}

pub struct Update {
    /// The whole of `pulumi up`.
    pub seconds: f64,
    /// The most operations that the stand-in had under way at once.
    pub peak: usize,
}

impl Program {
    pub fn build(binaries: &Path) -> Result<Self> {
        let mut project = Project::with_binaries("many", binaries)?;
        project.env("PULUMI_GOOGLE_DISCOVERY", testbed::discovery::compute()?);
        project.scaffold()?;
        let source = checkout::root().join("bench/providers/main.rs");
        project.write("src/main.rs", files::read(&source)?)?;
        project.cargo(&["build"])?.ok()?;
        Ok(Self { project, stacks: 0 })
    }

    /// Deploys a new stack to new stand-ins.
    pub fn create_all(&mut self, subject: &Subject) -> Result<Update> {
        let clouds = StandIns::start(None)?;
        // Linode's own limit on creates would be all that we measured.
        (clouds.linode).set_rate_limit(u32::MAX, Duration::from_secs(60));
        for control in clouds.controls() {
            control.set_operation_time(Duration::from_secs(1));
        }
        self.stacks += 1;
        let project = &self.project;
        clouds.init_stack(project, &format!("run-{}", self.stacks))?;
        project.config("token", subject.token)?;
        project.config("inputs", &subject.inputs.to_string())?;
        project.config("count", &RESOURCES.to_string())?;

        let parallel = format!("--parallel={RESOURCES}");
        let start = Instant::now();
        let up = project.pulumi(&["up", "--yes", "--skip-preview", &parallel])?;
        let seconds = start.elapsed().as_secs_f64();
        up.ok()?;

        let made = clouds.holdings()?.len();
        ensure!(made == RESOURCES, "{made} resources were made");
        let peaks = clouds.controls().map(|control| control.peak_operations());
        Ok(Update {
            seconds,
            peak: peaks.iter().sum(),
        })
    }
}
