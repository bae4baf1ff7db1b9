//! Records the crates that users write against.

use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;
use testbed::{CommandExt, checkout};

use crate::api::{self, list};
use crate::record::Record;
use crate::rustdoc::Rustdoc;

pub struct Library {
    pub name: &'static str,
    /// What is public only for our other crates: no library re-exports it, or names it.
    left_out: &'static [&'static str],
}

const fn whole(name: &'static str) -> Library {
    let left_out = &[];
    Library { name, left_out }
}

pub const LIBRARIES: [Library; 9] = [
    whole("pulumi"),
    whole("pulumi_automation"),
    whole("pulumi_builtins"),
    whole("pulumi_policy"),
    whole("pulumi_provider"),
    whole("pulumi_settings"),
    whole("pulumi_testing"),
    whole("pulumi_view"),
    Library {
        name: "pulumi_value",
        left_out: &["frame", "panics", "redact", "wire", "parse_duration", "Urn"],
    },
];

pub fn records(rustdoc: &Rustdoc) -> Result<Vec<Record>> {
    let packages = packages(&mut checkout::cargo())?;
    let mut records = vec![frames(rustdoc)?];
    for Library { name, left_out } in LIBRARIES {
        let package = packages.iter().find(|it| library_name(it) == Some(name));
        let mut facts = manifest(package.with_context(|| format!("there is no library {name}"))?);
        facts.extend(api::facts(rustdoc, name, left_out)?);
        let about = "The public API. Braces after an item hold all that a program must list.";
        records.push(Record::new(name, about, facts));
    }
    Ok(records)
}

/// Returns the packages of the workspace in which `cargo` is set to run.
pub fn packages(cargo: &mut Command) -> Result<Vec<Value>> {
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
    Ok(list(&cargo.capture()?.json()?["packages"]).to_vec())
}

pub fn library_name(package: &Value) -> Option<&str> {
    let mut targets = list(&package["targets"]).iter();
    targets.find(|target| target["kind"][0] == "lib")?["name"].as_str()
}

pub fn features(package: &Value) -> Vec<&str> {
    let features = package["features"].as_object().into_iter().flatten();
    features.map(|(name, _)| name.as_str()).collect()
}

/// Returns the facts of a package that a user's `Cargo.toml` may rely on.
pub fn manifest(package: &Value) -> Vec<String> {
    let (name, library) = (&package["name"], library_name(package).unwrap_or_default());
    let mut facts = vec![format!("package {name} has the library {library}")];
    let features = features(package).into_iter().filter(|it| *it != "default");
    facts.extend(features.map(|feature| format!("package {name} has the feature {feature:?}")));
    let defaults = list(&package["features"]["default"]).iter();
    facts.extend(defaults.map(|feature| format!("package {name} has {feature} on by default")));
    facts
}

/// Records the constants that a prebuilt program has compiled in, and will send to every later
/// host.
fn frames(rustdoc: &Rustdoc) -> Result<Record> {
    let krate = rustdoc.read("pulumi_value")?;
    let children = |module: &Value| {
        let ids = list(&module["inner"]["module"]["items"]).iter();
        Vec::from_iter(ids.map(|id| api::item(&krate, id)))
    };
    let mut top = children(api::item(&krate, &krate["root"])).into_iter();
    let frame = top.find(|item| item["name"] == "frame");
    let fact = |item: &Value| {
        let constant = &item["inner"]["constant"]["const"];
        let (name, value) = (item["name"].as_str()?, constant["expr"].as_str()?);
        (constant["is_literal"] == true).then(|| format!("{name} = {value}"))
    };
    let facts = frame.into_iter().flat_map(children).filter_map(fact);
    let about = "The constants of the frames between a prebuilt program and the host.";
    Ok(Record::new("frames", about, facts.collect()))
}
