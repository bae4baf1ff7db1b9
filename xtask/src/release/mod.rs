//! The ways in which users get the product.

mod archive;
mod check;
mod crates;

pub use archive::dist;
pub use check::check;
pub use crates::{Portable, package, portable};

#[derive(clap::Args)]
pub struct Options {
    /// The Cargo profile to build in
    #[arg(long, default_value = "release")]
    profile: String,
}
