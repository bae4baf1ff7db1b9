//! Records the names in a generated SDK.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use testbed::{CommandExt, Project, files};

use crate::record::Record;
use crate::rustdoc::Rustdoc;
use crate::{api, libraries};

pub fn record(project: &Project, rustdoc: &Rustdoc) -> Result<Record> {
    // A package whose SDK would have the name of one of our own crates.
    let namesake = project.scratch().join("policy.json");
    let schema = json!({"name": "policy", "version": "1.0.0"});
    files::write(&namesake, schema.to_string())?;
    let mut facts = libraries::manifest(&generate(project, &namesake)?);

    let package = generate(project, &crate::home().join("names.json"))?;
    facts.extend(libraries::manifest(&package));
    let name = libraries::library_name(&package).context("the SDK has no library")?;
    let source = package["targets"][0]["src_path"].as_str();
    let source = Path::new(source.context("the SDK has no source")?);
    rustdoc.add(name, source, &libraries::features(&package))?;
    let all = api::facts(rustdoc, name, &[])?;
    facts.extend(all.iter().filter_map(|fact| documented(fact, name)));
    let about = "The SDK of tests/promises/names.json, without the type parameters of its structs.";
    Ok(Record::new("generated", about, facts))
}

/// Generates an SDK, and returns what Cargo says of its package.
fn generate(project: &Project, schema: &Path) -> Result<Value> {
    let out = project.dir().join(schema.file_stem().unwrap_or_default());
    let mut command = project.pulumi_command(&["package", "gen-sdk", "--language=rust", "--out"]);
    command.args([&out, schema]).capture()?.ok()?;
    let packages = libraries::packages(project.command("cargo").current_dir(out.join("rust")))?;
    (packages.into_iter())
        .find(|package| package["metadata"]["pulumi"].is_object())
        .context("the engine made no SDK")
}

/// Returns what a fact says in the words of the manual. The rest is the runtime's hidden machinery:
/// its traits, and the modes that are the type parameters of an SDK's structs.
fn documented(fact: &str, name: &str) -> Option<String> {
    let fact = fact.split(" = ").next()?;
    let is_machinery = match fact.split_once(' ')? {
        ("impl", rest) => rest.starts_with("pulumi::"),
        // An associated type has its owner, a type, just before its name.
        ("pub", rest) if rest.starts_with("type ") => {
            let owner = without_modes(rest, name);
            (owner.rsplit("::").nth(1)).is_some_and(|it| it.contains(char::is_uppercase))
        }
        (first, rest) => first.starts_with("impl") || rest.starts_with("mod "),
    };
    (!is_machinery).then(|| without_modes(fact, name))
}

/// Drops the crate's name from each of its paths, and the `<..>` after it.
fn without_modes(fact: &str, name: &str) -> String {
    let prefix = format!("{name}::");
    let (mut stripped, mut rest) = (String::new(), fact);
    while let Some((before, own)) = rest.split_once(&prefix) {
        let after = own.trim_start_matches(|c: char| c.is_alphanumeric() || "_:".contains(c));
        stripped.extend([before, &own[..own.len() - after.len()]]);
        let mut depth = 0;
        rest = after.trim_start_matches(|c| {
            let is_inside = depth > 0 || c == '<';
            depth += i32::from(c == '<') - i32::from(c == '>');
            is_inside
        });
    }
    stripped + rest
}
