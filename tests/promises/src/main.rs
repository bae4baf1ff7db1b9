//! `cargo xtask promises` compares the product with the record of what it has promised.
//!
//! A record is a file in `records` with one fact on each line. A fact that no longer holds is a
//! break. This must never drop a fact that `excused.txt` does not excuse, and never link the
//! product: it sees what a user sees, through rustdoc, the engine and `--help`.

mod api;
mod commands;
mod libraries;
mod paths;
mod providers;
mod record;
mod rustdoc;
mod sdk;
mod sources;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use testbed::{Project, checkout};

use record::Record;
use rustdoc::Rustdoc;

fn home() -> PathBuf {
    checkout::root().join("tests/promises")
}

fn observe() -> Result<Vec<Record>> {
    let mut project = Project::with_binaries("promises", &checkout::binaries()?)?;
    let rustdoc = Rustdoc::run(&project.scratch().join("rustdoc"))?;
    let mut records = libraries::records(&rustdoc)?;
    records.push(sdk::record(&project, &rustdoc)?);
    records.push(commands::record(&project)?);
    records.extend(providers::records(&mut project)?);
    records.extend([sources::variables()?, sources::samples()?]);
    Ok(records)
}

fn run() -> Result<()> {
    if let Some(folder) = std::env::var_os(rustdoc::FOLDER_VAR) {
        return rustdoc::act_as_rustdoc(folder.as_ref());
    }
    let check = match &Vec::from_iter(std::env::args())[1..] {
        [] => false,
        [flag] if flag == "--check" => true,
        _ => bail!("usage: cargo xtask promises [--check]"),
    };
    println!("{}", record::compare(&home(), &observe()?, check)?);
    Ok(())
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
