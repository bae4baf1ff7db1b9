//! Undoes a `cargo pulumi add` that fails or is interrupted.

use std::time::Duration;

use anyhow::Result;

use crate::manifest::{self, Manifest};
use crate::project::{PLUGIN, POLICY, Project};
use crate::sdks::committed;
use crate::sdks::dir::{self, SdkDir};
use crate::snapshot::Snapshot;
use crate::{files, lockfile, workspace};

/// The time that the language host gets to save its records, once it has written the SDKs.
const LAST_WRITES: Duration = Duration::from_millis(500);

/// All that adding a package may change, as it was before.
pub struct Rollback {
    /// Pulumi.yaml and each Cargo.toml.
    manifests: Snapshot,
    /// Cargo.lock, and the PulumiPlugin.yaml that a policy pack is given.
    generated: Snapshot,
    /// The folders of SDKs and schemas, if the engine is to run.
    sdks: Option<Snapshot>,
    interrupts: Interrupts,
}

impl Rollback {
    /// Saves the project. From now on, Ctrl-C stops the engine and not this process.
    pub fn prepare(
        project: Option<&Project>,
        user: &Manifest,
        sdk_dir: &SdkDir,
        runs_engine: bool,
    ) -> Result<Rollback> {
        let crates = [sdk_dir.graph()?, workspace::graph([user.dir.clone()])?];
        let manifests = (crates.iter().flat_map(|graph| &graph.crates))
            .filter(|it| !dir::is_generated(it))
            .map(Manifest::path)
            .chain([workspace::root(user)?.path()])
            .chain([sdk_dir.workspace.join(manifest::FILE)])
            .chain([Manifest::configuration(&sdk_dir.workspace)?.path()])
            .chain(project.map(|it| it.root.join(it.file)));
        let plugin = project.filter(|it| it.file == POLICY);
        let plugin = plugin.map(|it| it.root.join(PLUGIN));
        let lock = sdk_dir.workspace.join(lockfile::FILE);
        let own = project.map(|it| it.root.join(dir::OWN));
        let sdks = (own.into_iter().chain([sdk_dir.path.clone()]))
            .flat_map(|sdks| [files::join(&sdks, "..").join(committed::FOLDER), sdks]);
        Ok(Rollback {
            manifests: Snapshot::take(manifests)?,
            generated: Snapshot::take(plugin.into_iter().chain([lock]))?,
            sdks: runs_engine.then(|| Snapshot::take(sdks)).transpose()?,
            interrupts: Interrupts::catch()?,
        })
    }

    /// Puts the project back as it was.
    pub fn undo(mut self, sdk_dir: &SdkDir) -> Result<()> {
        // Until the engine has delivered an SDK, which may take minutes, it is the user who edits.
        if self.sdks.as_ref().is_none_or(Snapshot::has_changed) {
            // The language host outlives an interrupted engine, and finishes what it is writing.
            if self.interrupts.any() {
                drop(sdk_dir.open());
                std::thread::sleep(LAST_WRITES);
            }
            self.manifests.restore()?;
            self.sdks.iter().try_for_each(Snapshot::restore)?;
        }
        self.generated.restore()
    }
}

/// Catches Ctrl-C.
struct Interrupts {
    #[cfg(unix)]
    signals: tokio::signal::unix::Signal,
    #[cfg(windows)]
    signals: tokio::signal::windows::CtrlC,
    runtime: tokio::runtime::Runtime,
}

impl Interrupts {
    fn catch() -> Result<Interrupts> {
        let mut builder = tokio::runtime::Builder::new_current_thread();
        let runtime = builder.enable_all().build()?;
        let inside = runtime.enter();
        #[cfg(unix)]
        let signals = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::interrupt())?;
        #[cfg(windows)]
        let signals = tokio::signal::windows::ctrl_c()?;
        drop(inside);
        Ok(Interrupts { signals, runtime })
    }

    /// Returns whether there has been one.
    fn any(&mut self) -> bool {
        let soon = Duration::from_millis(10);
        let next = async { tokio::time::timeout(soon, self.signals.recv()).await };
        self.runtime.block_on(next).is_ok()
    }
}
