//! Converts PCL programs without the engine: `convert SCHEMAS OUT PROGRAM...`.
//!
//! `SCHEMAS` is a folder of `NAME.json`. Each program's files go to `OUT/NAME`, and a line with that
//! folder and the packages that it needs goes to standard output.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;
use std::{env, fs};

use pulumi_pcl::{Packages, Source, Strictness, bind};
use pulumi_schema::Package;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [schemas, out, programs @ ..] = &arguments[..] else {
        return Err("usage: convert SCHEMAS OUT PROGRAM...".into());
    };
    let mut packages = Packages::default();
    for program in programs.iter().map(Path::new) {
        let out = Path::new(out).join(program.file_name().unwrap_or_default());
        match convert(program, schemas.as_ref(), &mut packages, &out) {
            Ok(needs) => println!("{} {needs}", out.display()),
            Err(error) => eprintln!("{}: {error}", program.display()),
        }
    }
    Ok(())
}

fn convert(program: &Path, schemas: &Path, packages: &mut Packages, out: &Path) -> Result<String> {
    let source = Source::read(program)?;
    while let Some(dependency) = packages.missing(&source) {
        let name = dependency.package_name();
        match fs::read(schemas.join(format!("{name}.json"))) {
            Ok(schema) => packages.provide(name, Arc::new(Package::parse(&schema)?)),
            Err(error) => packages.unavailable(name, error.to_string()),
        }
    }
    let generated = pulumi_programgen::generate(&bind(&source, packages, Strictness::Lenient)?)?;
    fs::create_dir_all(out)?;
    for (name, code) in &generated.files {
        fs::write(out.join(name), code)?;
    }
    Ok(format!("{:?}", generated.packages))
}
