//! Builds the program while the engine starts.
//!
//! The engine needs about as long to ask for a run as rustc needs for a small edit. So whoever knows
//! that a run is coming starts a process that builds, and that ends with the engine at the latest.
//! It must be a process, since the engine closes the first host that it starts, and `cargo pulumi
//! preview` turns into the engine.
//!
//! Only the run checks the SDKs against the project. It then waits for the package's lock. A build
//! that succeeded with no warning leaves it a [`Receipt`]. After any other, the run calls Cargo, which
//! repeats the warnings or meets the same errors. So the early build prints nothing, and gives up
//! wherever it would have to download a crate, restore an SDK or write Cargo.lock.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

use super::layout::Layout;
use super::receipt::{self, Receipt};
use super::{Build, Purpose};
use crate::project::Project;
use crate::{blocking, files, workspace};

/// Makes either of our programs build early, for the engine whose process id follows.
const FLAG: &str = "--build-early";

/// The file that says what was compiled early, until a run has shown it.
const LOG: &str = "compiled-early.txt";

/// Starts to build the project around `dir` for an engine that is this process, or its child.
pub fn start(dir: &Path) {
    let _ = spawn(dir, std::process::id());
}

/// Starts to build the project around `dir` for the engine that has started this process.
pub fn start_for_parent(dir: &Path) {
    let _ = parent().map(|engine| spawn(dir, engine));
}

/// Returns the id of the process that has started this one, on a system that builds early.
pub(super) fn parent() -> Option<u32> {
    #[cfg(unix)]
    return Some(std::os::unix::process::parent_id());
    #[cfg(not(unix))]
    None
}

#[cfg(not(unix))]
fn spawn(_: &Path, _: u32) -> std::io::Result<std::process::Child> {
    Err(std::io::ErrorKind::Unsupported.into())
}

#[cfg(unix)]
fn spawn(dir: &Path, engine: u32) -> std::io::Result<std::process::Child> {
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};

    Command::new(std::env::current_exe()?)
        .args([FLAG, &engine.to_string()])
        .arg(dir)
        // The engine interrupts a host's whole group, and waits for its pipes to close.
        .process_group(0)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
}

/// Builds, if this process was started for that. Returns nothing if it was not.
pub fn main() -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    arguments.next().filter(|first| first == FLAG)?;
    let engine = arguments.next()?.to_str()?.parse().ok()?;
    let dir = arguments.next()?;
    let built = blocking::wait(async {
        tokio::select! {
            built = build(dir.as_ref(), engine) => built,
            () = end_of(engine) => Ok(()),
        }
    });
    Some(built.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS))
}

/// Completes when a process has ended. It is not this one's child, so it cannot be waited for.
#[cfg(unix)]
async fn end_of(process: u32) {
    use rustix::process::{Pid, test_kill_process};

    // A signal also reaches one that its parent has not yet waited for. Linux tells them apart.
    let status = format!("/proc/{process}/status");
    let is_zombie = || std::fs::read_to_string(&status).is_ok_and(|it| it.contains("State:\tZ"));
    let process = process.try_into().ok().and_then(Pid::from_raw);
    while process.is_some_and(|it| test_kill_process(it).is_ok()) && !is_zombie() {
        tokio::time::sleep(super::POLL).await;
    }
}

#[cfg(not(unix))]
async fn end_of(_: u32) {}

async fn build(dir: &Path, engine: u32) -> Result<()> {
    let project = match Project::around(dir)? {
        Some(project) if !project.is_plugin() && project.is_built_by_cargo()? => {
            project.with_bin()?
        }
        _ => return Ok(()),
    };
    let manifest = project.package()?;
    let Some(layout) = Layout::kept(&manifest) else {
        return Ok(());
    };
    let Some(_lock) = super::try_lock(&layout.state_dir)? else {
        return Ok(());
    };
    Receipt::take(&layout)?;
    let graph = workspace::used_by(&manifest)?;
    let mut build = Build::open(&manifest, &graph, &layout).await?;
    // That is also so if an SDK has lost its sources.
    if build.sources.dependencies_changed() {
        return Ok(());
    }
    let bin = layout.program(&project)?;
    let inputs = receipt::inputs(engine, bin, &layout, &build.sources);
    let Some(built) = build.compile(bin, Purpose::Early).await? else {
        return Ok(());
    };
    let compiled = built.units.iter().filter(|unit| unit.is_new());
    let compiled: BTreeSet<_> = compiled.map(|unit| unit.name_and_version()).collect();
    let line = |(name, version)| format!("   Compiling {name} v{version}\n");
    let log: String = compiled.into_iter().map(line).collect();
    // `cargo pulumi preview` and the host both build early, and the second finds nothing to do.
    if !log.is_empty() {
        std::fs::write(layout.state_dir.join(LOG), log)?;
    }
    build.share(&built.units).await?;
    match built.has_warnings {
        true => Ok(()),
        false => Receipt::leave(&layout, inputs, built.path),
    }
}

/// Shows what was compiled early, which Cargo will not say again. The caller holds the package's lock.
pub(super) fn report(layout: &Layout) -> Result<()> {
    let path = layout.state_dir.join(LOG);
    let _ = std::io::stderr().write_all(&files::read(&path).unwrap_or_default());
    files::remove(&path)
}
