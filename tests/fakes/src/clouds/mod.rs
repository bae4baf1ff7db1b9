//! Our providers for Google, Yandex Cloud and Linode together, on the real engine, against their
//! stand-ins. The tests of `examples/three-clouds`, the demo and the providers' benchmark share it.
//!
//! It must never run a provider without pointing it at a stand-in. It drives the providers as
//! the engine does, as binaries.

mod deployment;
pub mod life_cycle;
mod stand_ins;

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use anyhow::Result;
use testbed::checkout;

pub use self::deployment::Deployment;
pub use self::stand_ins::{Setting, StandIns};

/// The providers' names, as their tokens and settings begin.
pub const PACKAGES: [&str; 3] = ["google-native", "yandex", "linode"];

/// The version that the providers have.
pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "-rust");

/// Builds the host and the three providers in a Cargo profile, and returns their folder.
pub fn binaries(profile: &str) -> Result<PathBuf> {
    if let Some(dir) = std::env::var_os(checkout::PREBUILT).filter(|_| profile == "dev") {
        return Ok(dir.into());
    }
    let plugins = PACKAGES.map(|name| format!("--bin=pulumi-resource-{name}"));
    let mut args = vec!["--profile", profile];
    args.extend(plugins.iter().map(String::as_str));
    checkout::build_binaries(&args)
}

/// The executable of one of the [`PACKAGES`].
pub fn plugin(binaries: &Path, package: &str) -> PathBuf {
    binaries.join(format!("pulumi-resource-{package}{EXE_SUFFIX}"))
}
