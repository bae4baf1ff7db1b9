//! Writes the SDK's Cargo.toml.

use std::collections::BTreeMap;
use std::path::Path;

use pulumi_schema::Package;
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, value};

use crate::plan::{Needs, Part};
use crate::sdk::MARK;
use crate::{Error, Metadata, Options, Sdk, Source, names};

/// Writes the manifest. `needs` is by feature, with `""` for what is always compiled.
pub(crate) fn manifest(
    package: &Package,
    options: &Options,
    sdk: &Sdk,
    needs: &BTreeMap<String, Needs>,
) -> Result<String, Error> {
    let description = format!("The Rust SDK of the Pulumi package {}", package.name);
    let mut document = start(sdk, &sdk.crate_name, &sdk.library_name, description);
    let mut metadata = Table::from_iter([("pulumi", Item::Table(plugin(&sdk.metadata)))]);
    metadata.set_implicit(true);
    document["package"]["metadata"] = Item::Table(metadata);

    let mut dependencies = Table::new();
    dependencies["pulumi-rs"] = value(dependency(&options.runtime)?);
    for name in needs.values().flat_map(|needs| needs.keys()) {
        let mut entry = dependency(&options.references[name].source)?;
        entry.insert("default-features", false.into());
        let always = needs.get("").and_then(|needs| needs.get(name));
        if let Some(features) = always.filter(|features| !features.is_empty()) {
            entry.insert("features", Array::from_iter(features).into());
        }
        dependencies[&names::crate_name(name)] = value(entry);
    }
    for part in &sdk.parts {
        dependencies[&sdk.crate_of(*part)] = beside("", *part)?;
    }
    document["dependencies"] = Item::Table(dependencies);

    let mut features = Table::new();
    for (name, members) in sdk.collective_features() {
        features[name] = value(Array::from_iter(members));
    }
    for feature in sdk.features.iter().chain(&sdk.item_features) {
        let forwarded = needs.get(feature).into_iter().flatten();
        let forwarded = forwarded.flat_map(|(name, features)| {
            let name = names::crate_name(name);
            features
                .iter()
                .map(move |feature| format!("{name}/{feature}"))
        });
        let parts = (sdk.parts.iter()).filter(|part| sdk.features_of(**part).contains(feature));
        let own = parts.map(|part| format!("{}/{feature}", sdk.crate_of(*part)));
        features[feature] = value(Array::from_iter(own.chain(forwarded)));
    }
    document["features"] = Item::Table(features);
    if sdk.has_catalog() {
        let mut lint = InlineTable::from_iter([("level", "warn")]);
        lint.insert("check-cfg", Array::from_iter(["cfg(rust_analyzer)"]).into());
        let rust = Table::from_iter([("unexpected_cfgs", value(lint))]);
        let mut lints = Table::from_iter([("rust", Item::Table(rust))]);
        lints.set_implicit(true);
        document["lints"] = Item::Table(lints);
    }
    if options.standalone {
        document["workspace"] = toml_edit::table();
    }
    Ok(format!("# {MARK}\n{document}"))
}

/// Writes the manifest of a part. The facade turns its features on.
pub(crate) fn part_manifest(options: &Options, sdk: &Sdk, part: Part) -> Result<String, Error> {
    let description = format!("A part of {}", sdk.crate_name);
    let mut document = start(sdk, &sdk.crate_of(part), &sdk.library_of(part), description);
    let runtime = match &options.runtime {
        Source::Path(path) => Source::Path(Path::new("..").join(path)),
        Source::Version(requirement) => Source::Version(requirement.clone()),
    };
    document["dependencies"] = Item::Table(Table::from_iter([(
        "pulumi-rs",
        value(dependency(&runtime)?),
    )]));
    if part != Part::Common {
        document["dependencies"][&sdk.crate_of(Part::Common)] = beside("../", Part::Common)?;
    }
    let features = (sdk.features_of(part).iter()).map(|name| (name, value(Array::new())));
    document["features"] = Item::Table(Table::from_iter(features));
    Ok(format!("# {MARK}\n{document}"))
}

/// Returns the dependency on a part, where `up` leads to the SDK's folder.
fn beside(up: &str, part: Part) -> Result<Item, Error> {
    let folder = format!("{up}{}", part.suffix().unwrap_or_default());
    dependency(&Source::Path(folder.into())).map(value)
}

fn start(sdk: &Sdk, name: &str, library: &str, description: String) -> DocumentMut {
    let mut document = DocumentMut::new();
    // The schema's licence, keywords and links are free text, which Cargo's fields are not.
    document["package"] = Item::Table(Table::from_iter([
        ("name", value(name)),
        ("version", value(&sdk.version)),
        ("description", value(description)),
        ("edition", value("2024")),
        ("rust-version", value(env!("CARGO_PKG_RUST_VERSION"))),
        // A module may be named `bin`.
        ("autobins", value(false)),
    ]));
    document["lib"] = Item::Table(Table::from_iter([
        ("name", value(library)),
        ("test", value(false)),
        ("doctest", value(false)),
    ]));
    document
}

fn plugin(metadata: &Metadata) -> Table {
    let mut table = Table::from_iter([
        ("format", value(i64::from(metadata.format))),
        ("package", value(&metadata.package)),
        ("plugin", value(&metadata.plugin)),
    ]);
    for (key, text) in [
        ("version", &metadata.version),
        ("download-url", &metadata.download_url),
    ] {
        if let Some(text) = text {
            table[key] = value(text);
        }
    }
    for (key, parameter) in [
        ("parameterization", &metadata.parameterization),
        ("extension", &metadata.extension),
    ] {
        if let Some(parameter) = parameter {
            table[key] = Item::Table(Table::from_iter([
                ("name", value(&parameter.name)),
                ("version", value(&parameter.version)),
                ("value", value(parameter.base64())),
            ]));
        }
    }
    table
}

fn dependency(source: &Source) -> Result<InlineTable, Error> {
    Ok(InlineTable::from_iter([match source {
        Source::Version(requirement) => ("version", requirement.clone()),
        Source::Path(path) => {
            let text = path.to_str().ok_or_else(|| Error::Path(path.clone()))?;
            // A relative path is committed with the project, and must work on every system.
            match path.is_relative() {
                true => ("path", text.replace(std::path::MAIN_SEPARATOR, "/")),
                false => ("path", text.to_owned()),
            }
        }
    }]))
}
