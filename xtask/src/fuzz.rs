//! `cargo xtask fuzz` runs the targets of `tests/fuzz` under libFuzzer.
//!
//! None of our code that they reach is unsafe, so it needs no sanitizer, and so no nightly compiler.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use testbed::{CommandExt, checkout, tools};

/// What libFuzzer needs to see which branches an input takes, and what it is compared with.
const COVERAGE: [&str; 5] = [
    "-Cpasses=sancov-module",
    "-Cllvm-args=-sanitizer-coverage-level=3",
    "-Cllvm-args=-sanitizer-coverage-inline-8bit-counters",
    "-Cllvm-args=-sanitizer-coverage-pc-table",
    "-Cllvm-args=-sanitizer-coverage-trace-compares",
];

#[derive(clap::Args)]
pub struct Options {
    /// The targets to run, or all of them
    targets: Vec<String>,
    /// How long to run each
    #[arg(long, default_value_t = 60)]
    seconds: u32,
}

pub fn run(options: &Options) -> Result<()> {
    let root = checkout::root().join("target/fuzz");
    let (fuzzer, work) = (build(&root)?, root.join("work"));
    let mut prepare = Command::new(&fuzzer);
    let listed = prepare.env("PULUMI_RUST_FUZZ_PREPARE", &work).capture()?;
    let listed = listed.ok()?.stdout;
    let mut names: Vec<_> = listed.lines().collect();
    for name in &options.targets {
        let all = names.join(", ");
        ensure!(names.contains(&&**name), "`{name}` is not one of {all}");
    }
    names.retain(|name| options.targets.is_empty() || options.targets.iter().any(|it| it == name));

    let mut failed = Vec::new();
    for name in names {
        let run = Command::new(&fuzzer)
            .current_dir(work.join(name))
            .env("PULUMI_RUST_FUZZ_TARGET", name)
            .args(["corpus", "-dict=dictionary", "-max_len=4096", "-timeout=20"])
            .args(["-verbosity=0", "-print_funcs=0", "-print_final_stats=1"])
            .arg(format!("-max_total_time={}", options.seconds))
            .capture()?;
        let mut lines = run.stderr.lines();
        let count = lines.find_map(|line| line.strip_prefix("stat::number_of_executed_units:"));
        println!("{name:<10} {:>9} inputs", count.unwrap_or("?").trim());
        if !run.status.success() {
            eprintln!("{}", run.stderr);
            failed.push(name);
        }
    }
    ensure!(
        failed.is_empty(),
        "{} failed. Each input is kept in its target's folder in {}",
        failed.join(", "),
        work.display()
    );
    Ok(())
}

fn build(root: &Path) -> Result<PathBuf> {
    tools::require(
        "c++",
        "install a C++ compiler, which libFuzzer is built with",
    )?;
    let mut rustc = Command::new("rustc");
    let host = rustc.args(["--print", "host-tuple"]).capture()?.ok()?;
    let host = host.stdout.lines().next().context("rustc names no host")?;
    // With a target named, the flags do not reach build scripts and macros.
    checkout::cargo()
        .args(["build", "--package=pulumi-rs-fuzz", "--features=libfuzzer"])
        .args(["--config=profile.dev.opt-level=1", "--target", host])
        .arg("--target-dir")
        .arg(root)
        .env("RUSTFLAGS", COVERAGE.join(" "))
        .show()?;
    Ok(root.join(host).join("debug/fuzz"))
}
