//! The wall time of a command, and the peak memory of the largest process under it.
//!
//! The system keeps one high-water mark for all the children that a process has ever reaped, so
//! each measurement is made by a process of its own: `xtask measure`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use testbed::{CommandExt, Project, Run, files};

/// What some work cost.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    pub seconds: f64,
    pub bytes: u64,
}

impl Cost {
    /// The cost of this work, followed by `next`.
    pub fn then(self, next: Self) -> Self {
        Self {
            seconds: self.seconds + next.seconds,
            bytes: self.bytes.max(next.bytes),
        }
    }

    /// The median time and the median memory of one or more runs; of two middles, the greater.
    pub fn median(mut runs: Vec<Self>) -> Self {
        let middle = runs.len() / 2;
        runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let seconds = runs[middle].seconds;
        runs.sort_by_key(|run| run.bytes);
        let bytes = runs[middle].bytes;
        Self { seconds, bytes }
    }

    pub fn megabytes(self) -> f64 {
        self.bytes as f64 / 1e6
    }
}

/// Runs a command in a project, requires success, and says what it cost.
pub fn measure(project: &Project, words: &[OsString]) -> Result<(Cost, Run)> {
    let report = project.scratch().join("cost.json");
    let mut meter = project.command(std::env::current_exe()?);
    meter.arg("measure").arg(&report).arg("--").args(words);
    let run = meter.capture()?.ok()?;
    let (seconds, bytes) = serde_json::from_str(&files::read(&report)?)?;
    Ok((Cost { seconds, bytes }, run))
}

#[derive(clap::Args)]
pub struct Options {
    report: PathBuf,
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

/// The body of `xtask measure`.
pub fn run(Options { report, command }: &Options) -> Result<()> {
    // The engine does not reap every plugin. As orphans they come to us, with their figures.
    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_child_subreaper(true)?;
    let start = Instant::now();
    Command::new(&command[0]).args(&command[1..]).show()?;
    write(report, start.elapsed().as_secs_f64())
}

#[cfg(unix)]
fn write(report: &Path, seconds: f64) -> Result<()> {
    use nix::sys::resource::{UsageWho, getrusage};

    while nix::sys::wait::wait().is_ok() {}
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    let bytes = getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss() * unit;
    files::write(report, serde_json::to_string(&(seconds, bytes))?)
}

#[cfg(not(unix))]
fn write(_: &Path, _: f64) -> Result<()> {
    anyhow::bail!("the benchmark measures memory only on Linux and macOS")
}
