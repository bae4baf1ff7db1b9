//! The ways in which users get the product.

mod archive;
mod check;
mod crates;

use std::path::PathBuf;

use anyhow::{Context, Result};

pub use archive::dist;
pub use check::check;
pub use crates::{Portable, package, portable};

#[derive(clap::Args)]
pub struct Options {
    /// The Cargo profile to build in
    #[arg(long, default_value = "release")]
    profile: String,
}

fn cargo_home() -> Result<PathBuf> {
    let home = std::env::var_os("CARGO_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(std::env::home_dir()?.join(".cargo")));
    home.context("Cargo has no home")
}
