//! Generates an SDK without the engine: `generate SCHEMA.json OUT_DIR`.
//!
//! The SDK uses the runtime in this checkout, and what it refers to in other packages is untyped.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use pulumi_schema::Package;
use pulumi_sdkgen::{Options, Source, generate};

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(Into::into).collect();
    let [schema, out] = &arguments[..] else {
        return Err("usage: generate SCHEMA.json OUT_DIR".into());
    };
    let json = std::fs::read(schema).map_err(|e| format!("{}: {e}", schema.display()))?;
    let runtime = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../lib/pulumi");
    let sdk = generate(
        &Package::parse(&json)?,
        &Options::new(Source::Path(runtime)),
    )?;
    for warning in &sdk.warnings {
        eprintln!("warning: {warning}");
    }
    let changes = sdk.write(out)?;
    println!(
        "{} files: {} written, {} removed",
        sdk.files.len(),
        changes.written,
        changes.removed
    );
    Ok(())
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
