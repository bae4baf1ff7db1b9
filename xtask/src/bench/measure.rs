//! Measures what a command costs, with all the processes under it.
//!
//! The system keeps one high-water mark for all the children that a process has ever reaped, so
//! each measurement is made by a process of its own: `xtask measure`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use testbed::{CommandExt, Project, Run, files};

/// The unit of the times in /proc.
const TICKS: f64 = 100.0;

/// `Cost` holds what some work cost.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    pub seconds: f64,
    pub bytes: u64,
}

impl Cost {
    /// Returns the cost of this work, followed by `next`.
    pub fn then(self, next: Self) -> Self {
        Self {
            seconds: self.seconds + next.seconds,
            bytes: self.bytes.max(next.bytes),
        }
    }

    /// Returns the median time and the median memory of one or more runs; of two middles, the
    /// greater.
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

/// `Usage` holds what `xtask measure` found. The memory is that of the largest process.
pub struct Usage {
    pub wall: Cost,
    pub cpu: Cost,
    /// The CPU seconds of the command's own process.
    pub own: f64,
    /// Whether it was ended at its limit.
    pub stopped: bool,
}

impl Usage {
    pub fn read(report: &Path) -> Result<Usage> {
        let (wall, cpu, own, bytes, stopped) = serde_json::from_str(&files::read(report)?)?;
        let [wall, cpu] = [wall, cpu].map(|seconds| Cost { seconds, bytes });
        Ok(Usage {
            wall,
            cpu,
            own,
            stopped,
        })
    }
}

/// Returns the command that measures `words` in a project, and the file that it writes.
pub fn meter(
    project: &Project,
    limit: Option<u64>,
    words: &[OsString],
) -> Result<(Command, PathBuf)> {
    let report = project.scratch().join("cost.json");
    let mut meter = project.command(std::env::current_exe()?);
    meter.arg("measure").arg(&report);
    meter.args(limit.map(|seconds| format!("--limit={seconds}")));
    meter.arg("--").args(words);
    Ok((meter, report))
}

/// Runs a command in a project, requires success, and gives its wall time.
pub fn measure(project: &Project, words: &[OsString]) -> Result<(Cost, Run)> {
    let (mut meter, report) = meter(project, None, words)?;
    let run = meter.capture()?.ok()?;
    Ok((Usage::read(&report)?.wall, run))
}

/// Runs a command in a project, requires success, and gives all that it used.
pub fn usage(project: &Project, words: &[OsString]) -> Result<Usage> {
    let (mut meter, report) = meter(project, None, words)?;
    meter.capture()?.ok()?;
    Usage::read(&report)
}

/// Returns the CPU seconds of a process, and then those of the children that it has reaped.
pub fn cpu_seconds(id: u32) -> Result<[f64; 2]> {
    let stat = files::read(Path::new(&format!("/proc/{id}/stat")))?;
    let fields = stat.rsplit(')').next().unwrap_or_default();
    let times = fields.split_whitespace().skip(11).take(4).map(str::parse);
    let times = times.collect::<Result<Vec<f64>, _>>()?;
    Ok([0, 2].map(|at| times.iter().skip(at).take(2).sum::<f64>() / TICKS))
}

/// Returns the peak memory of a process that is still running.
pub fn peak_bytes(id: u32) -> Result<u64> {
    let status = files::read(Path::new(&format!("/proc/{id}/status")))?;
    let mut words = status.split_whitespace();
    let kibibytes = words.find(|word| *word == "VmHWM:").and(words.next());
    Ok(kibibytes.context("the process has ended")?.parse::<u64>()? * 1024)
}

#[derive(clap::Args)]
pub struct Options {
    report: PathBuf,
    /// End the command after this many seconds
    #[arg(long)]
    limit: Option<u64>,
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

/// Runs `xtask measure`.
#[cfg(target_os = "linux")]
pub fn run(options: &Options) -> Result<()> {
    use std::sync::mpsc::{RecvTimeoutError, channel};
    use std::time::{Duration, Instant};

    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;
    use nix::sys::wait::{Id, WaitPidFlag, wait, waitid};

    // The engine does not reap every plugin. As orphans they come to us, with their figures.
    nix::sys::prctl::set_child_subreaper(true)?;
    let (command, start) = (&options.command, Instant::now());
    let mut child = Command::new(&command[0]).args(&command[1..]).spawn()?;
    let id = nix::unistd::Pid::from_raw(child.id().try_into()?);
    let (ended, end) = channel();
    // It stays a zombie for now, so that its own time can be read.
    let flags = WaitPidFlag::WEXITED | WaitPidFlag::WNOWAIT;
    std::thread::spawn(move || ended.send(waitid(Id::Pid(id), flags)));
    let limit = options.limit.map_or(Duration::MAX, Duration::from_secs);
    let stopped = end.recv_timeout(limit) == Err(RecvTimeoutError::Timeout);
    let (wall, [own, _]) = (start.elapsed().as_secs_f64(), cpu_seconds(child.id())?);
    child.kill()?;
    let status = child.wait()?;

    while wait().is_ok() {}
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    let cpu = (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6;
    let figures = (wall, cpu, own, usage.max_rss() * 1024, stopped);
    files::write(&options.report, serde_json::to_string(&figures)?)?;
    anyhow::ensure!(
        stopped || status.success(),
        "{command:?} ended with {status}"
    );
    Ok(())
}

#[cfg(not(target_os = "linux"))]
pub fn run(options: &Options) -> Result<()> {
    let _ = (&options.report, options.limit, &options.command);
    anyhow::bail!("the benchmark runs only on Linux")
}
