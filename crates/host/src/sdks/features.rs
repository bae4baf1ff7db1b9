//! Finds an SDK's features, from what a person types or a program names.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use pulumi_sdkgen::names::{self, ALL_GROUPS, split_item_feature};

use super::dir;
use super::mentions::Segments;
use crate::files;
use crate::manifest::Manifest;

/// The feature that turns on all the others.
const FULL: &str = "full";

/// The features of one SDK.
pub struct Features<'a> {
    sdk: &'a Manifest,
    /// Those of modules and groups.
    pub modules: Vec<&'a str>,
    groups: Vec<&'a str>,
    /// Those of single resources and functions, by their module's.
    items: BTreeMap<&'a str, Vec<&'a str>>,
}

/// Returns a name without its case and punctuation.
fn simple(name: &str) -> String {
    name.replace(|c: char| !c.is_alphanumeric(), "")
        .to_lowercase()
}

fn is_for_types(namespace: &str) -> bool {
    ["types", "unions"].contains(&namespace)
}

/// Picks the feature of a type's gate that compiles least: that of the resource which it is named
/// after, or of any other in its module, or else the module's.
fn narrowest<'a>(module: &str, name: &str, gate: &[&'a str]) -> Option<&'a str> {
    let rank = |feature: &&str| match split_item_feature(feature) {
        Some((of, item)) if of == module && name.starts_with(item) => 2 + item.len(),
        Some((of, _)) if of == module => 2,
        _ => usize::from(*feature == module),
    };
    gate.iter().copied().rev().max_by_key(rank)
}

impl<'a> Features<'a> {
    pub fn of(sdk: &'a Manifest) -> Features<'a> {
        let mut features = Features {
            sdk,
            modules: Vec::new(),
            groups: sdk.strings(&["features", ALL_GROUPS]),
            items: BTreeMap::new(),
        };
        for name in sdk.keys(&["features"]) {
            match split_item_feature(name) {
                Some((module, _)) => features.items.entry(module).or_default().push(name),
                None if ["default", FULL].contains(&name) || name.starts_with('_') => {}
                None => features.modules.push(name),
            }
        }
        features
    }

    /// Returns the feature that has taken over from that of an item, whose module is now too small
    /// for its items to have their own.
    pub fn successor(&self, feature: &str) -> Option<&'a str> {
        let (module, _) = split_item_feature(feature)?;
        let found = self.modules.iter().find(|it| **it == module);
        found.copied().filter(|it| !self.items.contains_key(it))
    }

    /// Finds the feature of a module or an item, which may be spelt as in the schema, in Rust or in
    /// Cargo.toml.
    pub fn named(&self, name: &str) -> Result<&'a str> {
        let modules = [&self.modules[..], &[FULL]].concat();
        let items = Vec::from_iter(self.items.values().flatten().copied());
        if let Some(exact) = modules.iter().chain(&items).find(|it| **it == name) {
            return Ok(exact);
        }
        let alike = modules.iter().filter(|it| simple(it) == simple(name));
        if let [only] = Vec::from_iter(alike)[..] {
            return Ok(only);
        }
        let words = name.split([':', '-', '/']).filter(|it| !it.is_empty());
        let path = Vec::from_iter(words.map(|it| it.trim_start_matches("r#").to_owned()));
        // A pasted import starts with the crate.
        let path = &path[usize::from(path.len() > 1 && path[0].starts_with("pulumi_"))..];
        if let Some((module, [namespace, name])) = self.module_of(path)
            && is_for_types(namespace)
        {
            let gate = self.type_gates(module).remove(name);
            return Ok(gate
                .and_then(|it| narrowest(module, name, &it))
                .unwrap_or(module));
        }
        if let Some((module, [item])) = self.module_of(path) {
            match self.items.contains_key(module) {
                true if let [only] = self.items_named(module, item)[..] => return Ok(only),
                // A word in lower case may as well be a misspelt module.
                false if item.contains(|c: char| c.is_uppercase() || c == '_') => {
                    return Ok(module);
                }
                _ => {}
            }
        }

        let closeness = |it: &str| strsim::jaro_winkler(&simple(it), &simple(name));
        let mut close = [&modules[..], if path.len() > 1 { &items } else { &[] }].concat();
        close.retain(|it| closeness(it) > 0.75);
        close.sort_by(|a, b| closeness(b).total_cmp(&closeness(a)));
        close.truncate(5);
        let hint = match close.is_empty() {
            true => format!(
                "It has: {}",
                Vec::from_iter(BTreeSet::from_iter(modules)).join(", ")
            ),
            false => format!("Did you mean {}?", close.join(", ")),
        };
        let stem = dir::stem(self.sdk.name().unwrap_or_default());
        bail!("{stem} has no module `{name}`. {hint}")
    }

    /// Lists the features that some paths into the SDK need, besides those that are `on`.
    pub fn needed(&self, paths: &BTreeSet<Segments>, on: &[&str]) -> BTreeSet<&'a str> {
        let (mut needed, mut modules) = (BTreeSet::new(), BTreeMap::<_, Vec<_>>::new());
        for path in paths {
            match self.module_of(path) {
                Some((module, [namespace, name, ..])) if is_for_types(namespace) => {
                    modules.entry(module).or_default().push(name);
                }
                Some((module, rest)) => {
                    modules.entry(module).or_default();
                    needed.extend(
                        rest.first()
                            .into_iter()
                            .flat_map(|it| self.items_named(module, it)),
                    );
                }
                None => needed.extend(self.group_of(path)),
            }
        }
        for (module, types) in modules {
            let gates = (!types.is_empty()).then(|| self.type_gates(module));
            for name in types {
                let gate = gates.as_ref().and_then(|it| it.get(name));
                if let Some(gate) = gate
                    && !gate.iter().any(|it| needed.contains(it) || on.contains(it))
                {
                    needed.extend(narrowest(module, name, gate));
                }
            }
            // A module with none of its items on would not be there to import.
            let mut items = self.items.get(module).into_iter().flatten();
            if !items.any(|item| needed.contains(item) || on.contains(item)) {
                needed.insert(module);
            }
        }

        let defaults = self.sdk.strings(&["features", "default"]);
        let is_on =
            |it: &str| on.contains(&it) || on.contains(&"default") && defaults.contains(&it);
        needed.retain(|feature| {
            let wider = match self.groups.contains(feature) {
                true => Some(ALL_GROUPS),
                false => split_item_feature(feature).map(|(module, _)| module),
            };
            ![*feature, FULL].into_iter().chain(wider).any(is_on)
        });
        needed
    }

    /// Returns the feature of the innermost module in a path, and the rest of the path.
    fn module_of<'p>(&self, path: &'p [String]) -> Option<(&'a str, &'p [String])> {
        let is_module = |word: &&String| !word.starts_with(char::is_uppercase);
        let words = Vec::from_iter(path.iter().take_while(is_module).map(|it| simple(it)));
        let modules = self.modules.iter().filter(|it| !self.groups.contains(it));
        let matches = modules.filter_map(|module| {
            let own = Vec::from_iter(module.split('-').map(simple));
            words
                .starts_with(&own)
                .then(|| (*module, &path[own.len()..]))
        });
        matches.min_by_key(|(_, rest)| rest.len())
    }

    /// Lists the features in a module that are named like a resource or a function.
    fn items_named(&self, module: &str, identifier: &str) -> Vec<&'a str> {
        let names = [identifier, identifier.trim_start_matches("get_")].map(simple);
        let is_named = |feature: &&str| {
            split_item_feature(feature).is_some_and(|(_, name)| names.contains(&simple(name)))
        };
        let items = self.items.get(module).into_iter().flatten();
        items.copied().filter(is_named).collect()
    }

    /// Reads which features turn on each type of a module whose items have features. Only the
    /// module's exports say so, where each has its `cfg`.
    fn type_gates(&self, module: &str) -> BTreeMap<String, Vec<&'a str>> {
        let file = format!("src/{}/mod.rs", module.replace('-', "/"));
        let source = self
            .items
            .get(module)
            .and_then(|_| files::read_text(&self.sdk.dir.join(file)).ok());
        let source = source.unwrap_or_default();
        let start = source
            .find("pub mod types {")
            .or(source.find("pub mod unions {"));
        let all = BTreeSet::from_iter(self.sdk.keys(&["features"]));
        let mut gates = BTreeMap::new();
        for export in source[start.unwrap_or(source.len())..].split(';') {
            let (cfg, path) = export.rsplit_once("pub ").unwrap_or_default();
            let gate = Vec::from_iter(cfg.split('"').filter_map(|it| all.get(it).copied()));
            let names = match path.split_once('=') {
                Some((alias, _)) => alias,
                None => path.rsplit("::").next().unwrap_or_default(),
            };
            for name in names.split(|c: char| !c.is_alphanumeric() && c != '_') {
                gates.entry(name.to_owned()).or_insert_with(|| gate.clone());
            }
        }
        gates
    }

    /// Returns the group of what a path names in the root module.
    fn group_of(&self, path: &[String]) -> Option<&'a str> {
        let name = path
            .iter()
            .find(|it| !names::NAMESPACES.contains(&it.as_str()))?;
        let word = name.trim_start_matches("get_").split('_').next()?;
        let group = names::group(word);
        let is_provider = name == "Provider" || name == "config";
        let found = self.groups.iter().find(|it| **it == group);
        found.copied().filter(|_| !is_provider)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sdk() -> Manifest {
        let text = r#"package.name = "pulumi-rs-aws"
            [features]
            default = ["index"]
            full = []
            index = ["lambda", "provider", "vpc"]
            lambda = []
            provider = []
            vpc = []
            ec2 = []
            ec2-v1 = []
            sqs = []
            ec2-Ami = []
            ec2-Subnet = []
            ec2-V1 = []
            ec2-Vpc = []"#;
        Manifest::parse("aws".as_ref(), text.as_bytes()).unwrap()
    }

    #[test]
    fn a_name_gives_the_narrowest_feature_or_a_hint() {
        let sdk = sdk();
        let features = Features::of(&sdk);
        for (name, feature) in [
            ("ec2", "ec2"),
            ("ec2/v1", "ec2-v1"),
            ("ec2-V1", "ec2-V1"),
            ("ec2::Vpc", "ec2-Vpc"),
            ("ec2-vpc", "ec2-Vpc"),
            ("ec2::get_ami", "ec2-Ami"),
            ("sqs::Queue", "sqs"),
        ] {
            assert_eq!(features.named(name).unwrap(), feature, "{name}");
        }
        for (name, hint) in [("ec2::Subnt", "mean ec2-Subnet"), ("sqs-v2", "mean sqs")] {
            let error = features.named(name).unwrap_err().to_string();
            assert!(error.contains(hint), "{error}");
        }
        assert_eq!(features.successor("sqs-Queue"), Some("sqs"));
        assert_eq!(features.successor("ec2-Gone"), None);
    }

    #[test]
    fn paths_need_the_least_that_is_not_on_yet() {
        let sdk = sdk();
        for (paths, on, expected) in [
            ("ec2 ec2::Vpc::builder ec2::get_ami", "", "ec2-Ami ec2-Vpc"),
            (
                "ec2::Vpc ec2::Subnet sqs::Queue",
                "ec2-Vpc",
                "ec2-Subnet sqs",
            ),
            ("ec2::v1::Vpc", "", "ec2-v1"),
            ("ec2 ec2::types::Route", "", "ec2"),
            ("ec2 ec2::types::Route", "ec2-Vpc", ""),
            ("ec2::Vpc", "ec2", ""),
            ("ec2::Vpc sqs", "full", ""),
            (
                "types::LambdaLayer get_vpc_endpoint Provider",
                "",
                "lambda vpc",
            ),
            ("LambdaFunction sqs", "default", "sqs"),
        ] {
            let segments = |path: &str| path.split("::").map(str::to_owned).collect();
            let paths = paths.split(' ').map(segments).collect();
            let needed = Features::of(&sdk).needed(&paths, &[on]);
            assert_eq!(Vec::from_iter(needed).join(" "), expected, "{paths:?}");
        }
    }
}
