//! Binds programs and prints what is wrong with them, or the type of each node.
//!
//! `bind strict|lenient SCHEMA_DIR PROGRAM_DIR...`, where a schema is in `NAME.json`.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use pulumi_pcl::{Diagnostics, Packages, Program, Source, Strictness, bind};
use pulumi_schema::Package;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (strictness, schemas, programs) = match &arguments[..] {
        [mode, schemas, rest @ ..] if mode == "strict" => (Strictness::Strict, schemas, rest),
        [mode, schemas, rest @ ..] if mode == "lenient" => (Strictness::Lenient, schemas, rest),
        _ => return Err("usage: bind strict|lenient SCHEMA_DIR PROGRAM_DIR...".into()),
    };
    let mut packages = Packages::default();
    for dir in programs {
        match load(
            Path::new(dir),
            Path::new(schemas),
            &mut packages,
            strictness,
        ) {
            Ok(program) => {
                println!("bound {dir}");
                program
                    .warnings
                    .iter()
                    .for_each(|it| println!("  warning: {it}"));
                program
                    .nodes
                    .iter()
                    .for_each(|it| println!("  {}: {}", it.name, it.ty));
            }
            Err(errors) => {
                println!("refused {dir}");
                errors.0.iter().for_each(|it| println!("  error: {it}"));
            }
        }
    }
    Ok(())
}

fn load(
    dir: &Path,
    schemas: &Path,
    packages: &mut Packages,
    strictness: Strictness,
) -> Result<Program, Diagnostics> {
    let source = Source::read(dir)?;
    while let Some(wanted) = packages.missing(&source) {
        let name = wanted.package_name();
        let read = || -> Result<Package, Box<dyn Error>> {
            Ok(Package::parse(&std::fs::read(
                schemas.join(format!("{name}.json")),
            )?)?)
        };
        match read() {
            Ok(package) => packages.provide(name, Arc::new(package)),
            Err(error) => packages.unavailable(name, error.to_string()),
        }
    }
    bind(&source, packages, strictness)
}
