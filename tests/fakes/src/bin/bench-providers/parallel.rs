//! One update, through the engine, that creates many resources whose operations take a second.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use fakes::clouds::StandIns;
use fakes::kit::Fault;
use testbed::{Project, checkout, files};

use crate::{RESOURCES, Subject};

/// How long operations are held, if not all of them start.
const LONGEST_HOLD: Duration = Duration::from_secs(60);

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
        // Or the engine writes the whole stack before it starts each operation, one write at a
        // time, and the first operations end long before the last begin.
        project.env("PULUMI_SKIP_CHECKPOINTS", "true");
        project.scaffold()?;
        let source = checkout::root().join("bench/providers/main.rs");
        project.write("src/main.rs", files::read(&source)?)?;
        project.cargo(&["build"])?.ok()?;
        Ok(Self { project, stacks: 0 })
    }

    /// Deploys a new stack to new stand-ins. With `hold`, no operation ends until all have started,
    /// so the peak shows any limit on parallelism, and not how quickly this machine starts them.
    pub fn create_all(&mut self, subject: &Subject, hold: bool) -> Result<Update> {
        let clouds = StandIns::start(None)?;
        // Linode's own limit on creates would be all that we measured.
        (clouds.linode).set_rate_limit(u32::MAX, Duration::from_secs(60));
        for control in clouds.controls() {
            control.set_operation_time(Duration::from_secs(1));
            if hold {
                control.inject("*", usize::MAX, Fault::HangOperation);
            }
        }
        self.stacks += 1;
        let project = &self.project;
        clouds.init_stack(project, &format!("run-{}", self.stacks))?;
        project.config("token", subject.token)?;
        project.config("inputs", &subject.inputs.to_string())?;
        project.config("count", &RESOURCES.to_string())?;

        let parallel = format!("--parallel={RESOURCES}");
        let start = Instant::now();
        let controls = clouds.controls();
        let peak = || -> usize { controls.iter().map(|c| c.peak_operations()).sum() };
        let up = std::thread::scope(|scope| {
            let up = scope.spawn(|| project.pulumi(&["up", "--yes", "--skip-preview", &parallel]));
            while hold && peak() < RESOURCES && !up.is_finished() && start.elapsed() < LONGEST_HOLD
            {
                std::thread::sleep(Duration::from_millis(20));
            }
            for control in controls {
                control.clear_faults();
                control.release();
            }
            up.join().expect("running a command does not panic")
        })?;
        let seconds = start.elapsed().as_secs_f64();
        up.ok()?;

        let made = clouds.resources()?.len();
        ensure!(made == RESOURCES, "{made} resources were made");
        Ok(Update {
            seconds,
            peak: peak(),
        })
    }
}
