//! `cargo xtask proto` generates the gRPC code from the descriptors that the vendors' Go modules
//! have.

use std::fs::File;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use testbed::{CommandExt, checkout, files, tools};

pub fn generate(check: bool) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let descriptors = scratch.path().join("descriptors.bin");
    tools::go(&checkout::root().join("tools/engine"))?
        .args(["run", "-trimpath", "./descriptors"])
        .stdout(File::create(&descriptors)?)
        .show()?;
    write("pulumi", &descriptors, "lib/proto/src/generated", check)?;

    std::fs::write(&descriptors, tools::yandex_descriptors()?)?;
    let generated = "providers/yandex/api/src/generated";
    write("yandex", &descriptors, generated, check)
}

fn write(protocol: &str, descriptors: &Path, generated: &str, check: bool) -> Result<()> {
    let committed = checkout::root().join(generated);
    let scratch = tempfile::tempdir()?;
    let fresh = scratch.path();
    let binaries = checkout::build_binaries(&["--bin", "pulumi-rs-protogen"])?;
    Command::new(binaries.join("pulumi-rs-protogen"))
        .arg(protocol)
        .args([descriptors, if check { fresh } else { &committed }])
        .show()?;
    if check {
        for file in [files::sources(fresh)?, files::sources(&committed)?].concat() {
            ensure!(
                files::read(&fresh.join(&file)).ok() == files::read(&committed.join(&file)).ok(),
                "{generated}/{} is out of date: run `cargo xtask proto`",
                file.display()
            );
        }
    }
    Ok(())
}
