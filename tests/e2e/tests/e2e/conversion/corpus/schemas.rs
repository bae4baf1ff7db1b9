//! The corpus's schemas, without what none of its programs can reach.
//!
//! To generate and compile all of AWS for each of dozens of programs would take hours. What is
//! kept is unchanged. Their versions go too: programs and other schemas ask for versions that the
//! corpus lacks, and the engine would refuse to load any other.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde_json::Value;
use testbed::cache::Entry;
use testbed::{Result, checkout, files};

const SCHEMAS: [&str; 10] = [
    "aws.rebuilt",
    "awsx",
    "azure-native.rebuilt",
    "command",
    "docker",
    "eks",
    "kubernetes",
    "random",
    "std",
    "tls",
];

const SECTIONS: [&str; 3] = ["resources", "functions", "types"];

/// Each package's name and schema file.
pub fn cut_to_fit() -> Result<BTreeMap<&'static str, PathBuf>> {
    let programs = [super::programs("pcl")?, super::programs("yaml")?];
    let text: String = programs
        .iter()
        .flatten()
        .map(|it| it.text.as_str())
        .collect();
    let words = text.split(|c: char| c.is_whitespace() || c == '"');
    let named: BTreeSet<_> = words
        .filter_map(|word| gist(word.trim_start_matches("fn::").trim_end_matches(':')))
        .collect();
    cut(&SCHEMAS, &text, |token| {
        gist(token).is_some_and(|it| named.contains(&it))
    })
}

/// Cuts some of the corpus's schemas down to the resources and functions that `is_used`, and what
/// those reach. `recipe` is all that `is_used` depends on.
pub fn cut(
    names: &[&'static str],
    recipe: &str,
    is_used: impl Fn(&str) -> bool,
) -> Result<BTreeMap<&'static str, PathBuf>> {
    let package = |schema: &'static str| schema.trim_end_matches(".rebuilt");
    let whole = checkout::shared("corpus/schemas")?;
    let recipe = [&[recipe, include_str!("schemas.rs")], names].concat();
    let dir = Entry::new("cut-schemas", &recipe, Some(&whole))?.get(|dir| {
        let mut schemas = BTreeMap::new();
        for &schema in names {
            let json = files::read(&checkout::corpus_schema(schema)?)?;
            schemas.insert(package(schema), serde_json::from_str(&json)?);
        }
        let kept = reachable(&schemas, is_used);
        schemas.into_iter().try_for_each(|(name, mut schema)| {
            for section in SECTIONS {
                if let Some(members) = schema.get_mut(section).and_then(Value::as_object_mut) {
                    members.retain(|token, _| kept.contains(token));
                }
            }
            schema
                .as_object_mut()
                .map(|fields| fields.remove("version"));
            files::write(&dir.join(name), schema.to_string())
        })
    })?;
    let file = |name: &&'static str| (package(name), dir.join(package(name)));
    Ok(names.iter().map(file).collect())
}

/// What is left of a token however it is written: its package, module and name.
fn gist(token: &str) -> Option<(&str, &str, String)> {
    let (package, rest) = token.split_once(':')?;
    let (module, name) = rest.split_once(':').unwrap_or(("index", rest));
    let module = module.split('/').next().filter(|it| !it.is_empty());
    Some((package, module.unwrap_or("index"), name.to_lowercase()))
}

fn reachable(schemas: &BTreeMap<&str, Value>, is_used: impl Fn(&str) -> bool) -> BTreeSet<String> {
    let mut pending = Vec::new();
    for schema in schemas.values() {
        let members = ["resources", "functions"].map(|section| schema[section].as_object());
        let tokens = members
            .into_iter()
            .flatten()
            .flat_map(|members| members.keys());
        pending.extend(tokens.filter(|it| is_used(it)).cloned());
        references(&schema["provider"], &mut pending);
        references(&schema["config"], &mut pending);
    }
    let mut kept = BTreeSet::new();
    while let Some(token) = pending.pop() {
        if kept.insert(token.clone()) {
            for schema in schemas.values() {
                SECTIONS
                    .iter()
                    .for_each(|section| references(&schema[section][&token], &mut pending));
            }
        }
    }
    kept
}

/// Adds the tokens that a definition refers to.
fn references(definition: &Value, tokens: &mut Vec<String>) {
    match definition {
        Value::Array(items) => items.iter().for_each(|item| references(item, tokens)),
        Value::Object(fields) => {
            let target = definition["$ref"]
                .as_str()
                .and_then(|it| it.split_once("#/")?.1.split_once('/'));
            tokens.extend(target.map(|(_, token)| token.replace("%2F", "/").replace("%2f", "/")));
            let methods = definition["methods"]
                .as_object()
                .into_iter()
                .flat_map(|it| it.values());
            tokens.extend(methods.filter_map(Value::as_str).map(str::to_owned));
            fields.values().for_each(|field| references(field, tokens));
        }
        _ => {}
    }
}

/// The name of each property that has a default or a constant, with that value as JSON.
pub fn presets() -> Result<BTreeSet<(String, String)>> {
    fn collect(definition: &Value, found: &mut BTreeSet<(String, String)>) {
        for (name, inner) in definition.as_object().into_iter().flatten() {
            let values = ["default", "const"]
                .into_iter()
                .filter_map(|key| inner.get(key));
            found.extend(values.map(|value| (name.clone(), value.to_string())));
            collect(inner, found);
        }
    }
    let mut found = BTreeSet::new();
    for path in cut_to_fit()?.values() {
        collect(&serde_json::from_str(&files::read(path)?)?, &mut found);
    }
    Ok(found)
}
