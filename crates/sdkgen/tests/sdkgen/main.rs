//! Generates SDKs, compiles them, and runs programs against them.

mod compiled;
mod corpus;
mod groups;
mod item_features;
mod messages;
mod output;
mod probe;
mod random;
mod workspace;
mod writing;

use std::path::Path;

use pulumi_schema::Package;
use pulumi_sdkgen::{Options, Sdk, Source};

fn tests_dir() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests"))
}

fn load(path: &Path) -> Package {
    Package::parse(&std::fs::read(path).unwrap()).unwrap()
}

fn fixture(name: &str) -> Package {
    load(&tests_dir().join(format!("fixtures/{name}.json")))
}

fn parse(schema: serde_json::Value) -> Package {
    Package::parse(schema.to_string().as_bytes()).unwrap()
}

fn generate(package: &Package) -> Sdk {
    let options = Options::new(Source::Path("../pulumi-rs".into()));
    pulumi_sdkgen::generate(package, &options).unwrap()
}
