//! Gets rustdoc's JSON for our libraries, and compiles nothing that the tests have not.
//!
//! That JSON needs `RUSTC_BOOTSTRAP`, and build scripts watch the variable: given to Cargo, it
//! would compile most dependencies again. So Cargo is asked for the doctests, with this program
//! in place of rustdoc, and we pass what it says of each library to the real one.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;
use testbed::{CommandExt, checkout, files};

use crate::libraries::LIBRARIES;

/// Tells this program that Cargo has started it as rustdoc, and where to write.
pub const FOLDER_VAR: &str = "PROMISES_RUSTDOC_FOLDER";

/// The file of the arguments with which a crate can use the runtime.
const RUNTIME: &str = "runtime.args";

/// A `Rustdoc` is a folder of rustdoc's JSON.
pub struct Rustdoc(PathBuf);

impl Rustdoc {
    /// Describes each of the [`LIBRARIES`], with the features that the workspace's tests use.
    pub fn run(folder: &Path) -> Result<Rustdoc> {
        checkout::cargo()
            .args(["test", "--workspace", "--doc"])
            .env("RUSTDOC", std::env::current_exe()?)
            .env(FOLDER_VAR, folder)
            .capture()?
            .ok()?;
        Ok(Rustdoc(folder.to_owned()))
    }

    /// Describes a library that depends only on the runtime.
    pub fn add(&self, name: &str, source: &Path, features: &[&str]) -> Result<()> {
        rustdoc(&self.0)
            .arg(format!("@{}", self.0.join(RUNTIME).display()))
            .args(["--crate-type=lib", "--edition=2024", "--crate-name", name])
            .args(features.iter().map(|it| format!("--cfg=feature={it:?}")))
            .arg(source)
            .show()
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.0.join(name).with_extension("json")
    }

    pub fn read(&self, name: &str) -> Result<Value> {
        serde_json::from_str(&files::read(&self.file(name))?)
            .with_context(|| format!("cannot read what rustdoc says of {name}"))
    }
}

fn rustdoc(folder: &Path) -> Command {
    let mut rustdoc = Command::new("rustdoc");
    rustdoc
        .env("RUSTC_BOOTSTRAP", "1")
        .args(["-Zunstable-options", "--output-format=json"])
        .args(["--cap-lints=allow", "--out-dir"])
        .arg(folder);
    rustdoc
}

/// Takes the arguments that would run a library's doctests, and describes the library instead.
pub fn act_as_rustdoc(folder: &Path) -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let values = |flag: &'static str| {
        let pairs = args.windows(2).filter(move |pair| pair[0] == flag);
        pairs.map(|pair| pair[1].as_str())
    };
    let name = values("--crate-name").next();
    if !LIBRARIES.iter().any(|library| name == Some(library.name)) {
        return Ok(());
    }
    if name == Some("pulumi") {
        let runtime = values("--extern").filter(|it| it.starts_with("pulumi="));
        let runtime = runtime.map(|it| format!("--extern={it}\n"));
        let paths = values("-L").map(|it| format!("-L{it}\n"));
        files::write(
            &folder.join(RUNTIME),
            String::from_iter(runtime.chain(paths)),
        )?;
    }
    // Without this, what a crate re-exports from a hidden module would be left out too.
    let hidden = "--document-hidden-items";
    let args = args.iter().filter(|arg| *arg != "--test");
    rustdoc(folder).arg(hidden).args(args).show()
}
