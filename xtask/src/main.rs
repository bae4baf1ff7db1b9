//! The project's chores, run as `cargo xtask`.
//!
//! It must never link the product, so that it builds quickly, and builds when the product does not.

mod bench;
mod check;
mod circles;
mod env;
mod fuzz;
mod proto;
mod real;
mod release;
mod suites;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "The chores of Rust for Pulumi")]
enum Task {
    /// Build what is missing, and print shell exports: eval "$(cargo xtask env)"
    Env {
        /// Build our binaries optimized, as users get them
        #[arg(long)]
        release: bool,
    },
    /// Deploy to stand-ins for three clouds, with the real engine and our providers
    Demo,
    /// Check formatting, run Clippy, and run the tests that need no engine
    Check {
        /// Arguments for each test binary, such as a filter
        #[arg(allow_hyphen_values = true)]
        args: Vec<String>,
    },
    /// Get the engine and the providers, and run all tests
    Test {
        /// Arguments for each test binary, such as a filter
        #[arg(allow_hyphen_values = true)]
        args: Vec<String>,
    },
    /// Run each feature's main tests on the oldest engine that the manual claims
    OldestEngine,
    /// Fail if an import circle spans two folders of a crate
    Circles {
        /// Check only the crates in this folder
        dir: Option<PathBuf>,
    },
    /// Run the checks that need the corpus in ../shared
    Corpus {
        /// Take only a sample of the programs, and of the largest schemas' modules
        #[arg(long)]
        sample: bool,
    },
    /// Deploy with real providers to servers on loopback: postgresql, aws, backends, kubernetes and services
    Real {
        /// Take only those whose names contain this
        filter: Option<String>,
    },
    /// Check that rust-analyzer completes the fields of `new!`
    Editor,
    /// Count the tokens of the corpus's programs in Rust and in TypeScript
    Tokens,
    /// Run Pulumi's language conformance suite against our host
    #[command(disable_help_flag = true)]
    Conformance {
        #[arg(allow_hyphen_values = true)]
        args: Vec<String>,
    },
    /// Fuzz our parsers and the decoding of the wire
    Fuzz(fuzz::Options),
    /// Measure Rust beside the official Go, TypeScript and Python SDKs
    Bench(bench::Options),
    /// Measure how parallel our three cloud providers are, and how soon they are ready
    #[command(disable_help_flag = true)]
    BenchProviders {
        #[arg(allow_hyphen_values = true)]
        args: Vec<String>,
    },
    /// Generate lib/proto from the protocol of the pinned engine
    Proto {
        /// Change nothing, and fail if the committed code is out of date
        #[arg(long)]
        check: bool,
    },
    /// Record the public API, generated names, commands and settings, and refuse a break
    Promises {
        /// Change nothing, and fail too if something is not recorded
        #[arg(long)]
        check: bool,
    },
    /// Build the release archive for this system, in target/dist
    Dist(release::Options),
    /// Install the last commit from git and from an archive, and use it with the source deleted
    InstallCheck(release::Options),
    /// Package every crate that is to be published, and build each from its package
    Package {
        /// Only pack them
        #[arg(long)]
        no_verify: bool,
    },
    /// Compile and lint every crate that is to be published for another system
    Portable(release::Portable),
    /// Run a test binary for `check`, unless it is a slow one
    #[command(hide = true)]
    RunIfQuick {
        binary: PathBuf,
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        args: Vec<String>,
    },
    /// Run a command, and write what it cost to a file
    #[command(hide = true)]
    Measure(bench::measure::Options),
}

fn run(task: Task) -> Result<ExitCode> {
    let done = match task {
        Task::Env { release } => env::print(release),
        Task::Demo => return suites::binary("demo", &[]),
        Task::Check { args } => check::run(&args),
        Task::Test { args } => suites::test(&args),
        Task::OldestEngine => suites::oldest_engine(),
        Task::Circles { dir } => circles::check(dir.as_deref()),
        Task::Corpus { sample } => suites::corpus(sample),
        Task::Real { filter } => real::run(&filter.unwrap_or_default()),
        Task::Editor => suites::ignored("rust_analyzer"),
        Task::Tokens => suites::ignored("conversion::tokens::"),
        Task::Conformance { args } => return suites::binary("conformance", &args),
        Task::Fuzz(options) => fuzz::run(&options),
        Task::Bench(options) => bench::run(&options),
        Task::BenchProviders { args } => return suites::binary("bench-providers", &args),
        Task::Proto { check } => proto::generate(check),
        Task::Promises { check } => return suites::promises(check),
        Task::Dist(options) => release::dist(&options),
        Task::InstallCheck(options) => release::check(&options),
        Task::Package { no_verify } => release::package(no_verify),
        Task::Portable(options) => release::portable(&options),
        Task::RunIfQuick { binary, args } => check::run_if_quick(&binary, &args),
        Task::Measure(options) => bench::measure::run(&options),
    };
    done.map(|()| ExitCode::SUCCESS)
}

fn main() -> ExitCode {
    match run(Task::parse()) {
        Ok(code) => code,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
