//! `cargo xtask proto`: the gRPC code, from the descriptors that the engine's Go module registers.

use std::fs::File;

use anyhow::{Result, ensure};
use testbed::{CommandExt, checkout, files, tools};

const GENERATED: &str = "crates/proto/src/generated";

pub fn generate(check: bool) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let descriptors = scratch.path().join("descriptors.bin");
    tools::go(&checkout::root().join("tools/engine"))?
        .args(["run", "-trimpath", "./descriptors"])
        .stdout(File::create(&descriptors)?)
        .show()?;

    let committed = checkout::root().join(GENERATED);
    let fresh = scratch.path().join("generated");
    std::fs::create_dir(&fresh)?;
    checkout::cargo()
        .args(["run", "--package", "pulumi-rs-protogen", "--"])
        .args([&descriptors, if check { &fresh } else { &committed }])
        .show()?;
    if check {
        for file in [files::sources(&fresh)?, files::sources(&committed)?].concat() {
            ensure!(
                files::read(&fresh.join(&file)).ok() == files::read(&committed.join(&file)).ok(),
                "{GENERATED}/{} is out of date: run `cargo xtask proto`",
                file.display()
            );
        }
    }
    Ok(())
}
