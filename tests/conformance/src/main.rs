//! `cargo xtask conformance` runs Pulumi's own language conformance suite against our language
//! host.
//!
//! Pulumi's runner generates, builds, runs and judges each program. This crate only starts it and
//! counts. It must never supply a program of its own, or count as passed a test that did not run.

mod process;
mod report;
mod suite;
mod work_dir;

use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Parser;

use report::{Outcome, Report};
use suite::Suite;
use work_dir::WorkDir;

/// The tests that download from the internet.
const ONLINE: [&str; 1] = ["l2-resource-asset-archive"];

/// Run Pulumi's language conformance suite
#[derive(Parser)]
#[command(bin_name = "cargo xtask conformance")]
struct Options {
    /// Run only the tests whose names contain one of these; a final `$` matches a name's end
    filters: Vec<String>,
    /// Also run the tests that download from the internet
    #[arg(long)]
    online: bool,
    /// How many tests run at once [default: the number of cores]
    #[arg(long, short)]
    jobs: Option<NonZeroUsize>,
}

fn is_selected(test: &str, filters: &[String]) -> bool {
    let name = format!("{test}$");
    filters.is_empty() || filters.iter().any(|filter| name.contains(filter))
}

/// Returns whether every test that ran passed.
fn run(options: &Options) -> Result<bool> {
    let runner = process::build_runner()?;
    let work_dir = WorkDir::open()?;
    let started = Instant::now();
    let suite = Suite::start(&runner, &work_dir)?;

    let all = suite.tests()?;
    let (skipped, selected): (Vec<_>, Vec<_>) = (all.into_iter())
        .filter(|test| is_selected(test, &options.filters))
        .partition(|test| !options.online && ONLINE.contains(&test.as_str()));
    ensure!(
        !(selected.is_empty() && skipped.is_empty()),
        "no test's name contains {}",
        options.filters.join(" or ")
    );

    let mut report = Report::default();
    let mut record = |test: &str, outcome| println!("{}", report.record(test, outcome));
    for test in &skipped {
        record(test, Outcome::Skipped);
    }
    let jobs = (options.jobs).map_or_else(std::thread::available_parallelism, Ok)?;
    suite.run(&selected, jobs.get(), record)?;
    drop(suite);
    work_dir.tidy()?;

    println!("\nLogs: {}", work_dir.logs().display());
    println!("Programs and SDKs: {}", work_dir.snapshots().display());
    println!("Took {} s.\n\n{report}", started.elapsed().as_secs());
    Ok(report.is_success())
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_matches_any_part_of_a_name_or_only_its_end() {
        let filters = ["l1-main$".to_owned(), "invoke".to_owned()];
        assert!(is_selected("l1-main", &filters) && is_selected("l2-invoke-simple", &filters));
        assert!(!is_selected("l1-main-other", &filters));
        assert!(is_selected("l1-main-other", &[]));
    }
}
