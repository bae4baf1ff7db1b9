//! Google's Discovery documents, which its Python client ships and we must not commit.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::cache::Entry;
use crate::{CommandExt, files, tools};

const PACKAGE: &str = "google-api-python-client==2.204.1";

/// A folder with `compute.alpha.json`, `compute.beta.json` and `compute.v1.json`.
pub fn compute() -> Result<PathBuf> {
    Entry::new("discovery", &[PACKAGE], None)?.get(|dir| {
        let cure = "install Python 3.10 or later (https://www.python.org/downloads/)";
        let unpacked = tempfile::tempdir()?;
        eprintln!("Getting Compute's Discovery documents from {PACKAGE}.");
        Command::new(tools::require("python3", cure)?)
            .args(["-m", "pip", "install", "--disable-pip-version-check"])
            .args(["--quiet", "--no-deps", "--no-compile", PACKAGE, "--target"])
            .arg(unpacked.path())
            .stdout(std::io::stderr())
            .show()?;
        let documents = (unpacked.path()).join("googleapiclient/discovery_cache/documents");
        ["alpha", "beta", "v1"].iter().try_for_each(|version| {
            let name = format!("compute.{version}.json");
            files::copy(&documents.join(&name), &dir.join(name))
        })
    })
}
