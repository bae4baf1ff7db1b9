//! Reads the JSON messages of `cargo build`.

use std::path::PathBuf;

use serde::Deserialize;

/// A unit of a build: a crate that was compiled, or a build script that was run.
#[derive(Clone, Deserialize)]
pub struct Unit {
    pub package_id: String,
    #[serde(default)]
    pub features: Vec<String>,
    #[serde(default)]
    pub filenames: Vec<PathBuf>,
    /// The output folder, if this is the run of a build script.
    pub out_dir: Option<PathBuf>,
    pub executable: Option<PathBuf>,
    /// Whether Cargo used an earlier build of the crate.
    pub fresh: Option<bool>,
}

impl Unit {
    /// Returns whether the crate comes from a folder, and not from a registry or from git.
    pub fn is_local(&self) -> bool {
        self.package_id.starts_with("path+")
    }

    /// Returns whether this build has compiled the crate.
    pub fn is_new(&self) -> bool {
        self.fresh == Some(false)
    }

    /// Returns the package's name and version. An id leaves out a name that ends its URL.
    pub fn name_and_version(&self) -> (&str, &str) {
        let (url, rest) = self.package_id.rsplit_once('#').unwrap_or_default();
        let path = url.split('?').next().unwrap_or_default();
        let last = path.rsplit('/').next().unwrap_or_default();
        rest.split_once('@').unwrap_or((last, rest))
    }
}

/// Lists the units that Cargo reports as done, in order.
pub fn units(messages: &[u8]) -> Vec<Unit> {
    let lines = messages.split(|byte| *byte == b'\n');
    (lines.filter_map(|line| serde_json::from_slice(line).ok())).collect()
}

/// Returns the executable that a build has made of a package, which is its last unit.
pub fn executable(units: &[Unit], package_id: &str) -> Option<PathBuf> {
    let last = units.iter().rfind(|it| it.package_id == package_id)?;
    last.executable.clone()
}
