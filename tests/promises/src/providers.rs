//! Records the schemas of our providers, from which SDKs in every language get their names.

use std::collections::BTreeSet;
use std::env::consts::EXE_SUFFIX;

use anyhow::Result;
use serde_json::{Value, json};
use testbed::{CommandExt, Project, checkout, files};

use crate::api::list;
use crate::record::Record;

pub fn records(project: &mut Project) -> Result<Vec<Record>> {
    // Google's resources are whatever its documents say that day. Empty ones leave the settings.
    let documents = project.scratch().join("discovery");
    for version in ["alpha", "beta", "v1"] {
        let id = format!("compute:{version}");
        let empty =
            json!({"id": id, "version": version, "revision": "0", "schemas": {}, "resources": {}});
        let file = documents.join(format!("compute.{version}.json"));
        files::write(&file, empty.to_string())?;
    }
    project.env("PULUMI_GOOGLE_DISCOVERY", documents);

    let mut records = Vec::new();
    for name in ["google-native", "linode", "yandex"] {
        let plugin = checkout::binaries()?.join(format!("pulumi-resource-{name}{EXE_SUFFIX}"));
        let mut command = project.pulumi_command(&["package", "get-schema"]);
        let schema = command.arg(plugin).capture()?.json()?;
        let about = "The provider's schema, without its prose.";
        records.push(Record::new(
            &format!("provider-{name}"),
            about,
            facts(&schema),
        ));
    }
    Ok(records)
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn facts(schema: &Value) -> Vec<String> {
    let mut facts = vec![format!(
        "package {}, with {}",
        schema["name"], schema["meta"]
    )];
    let config = &schema["config"];
    facts.extend(inputs("config", &config["variables"], &config["defaults"]));
    let provider = [(&"provider".to_owned(), &schema["provider"])];
    for (token, it) in provider.into_iter().chain(entries(&schema["resources"])) {
        facts.extend(inputs(token, &it["inputProperties"], &it["requiredInputs"]));
        facts.extend(outputs(token, it));
    }
    for (token, function) in entries(&schema["functions"]) {
        let arguments = &function["inputs"];
        facts.extend(inputs(
            token,
            &arguments["properties"],
            &arguments["required"],
        ));
        facts.extend(outputs(token, &function["outputs"]));
    }
    for (token, named) in entries(&schema["types"]) {
        let value = |it: &Value| format!("{token} has {} = {}", it["name"], it["value"]);
        facts.extend(list(&named["enum"]).iter().map(value));
        if named["enum"].is_null() {
            facts.extend(inputs(token, &named["properties"], &named["required"]));
        }
    }
    facts
}

fn inputs(owner: &str, properties: &Value, required: &Value) -> Vec<String> {
    let required: BTreeSet<_> = list(required).iter().filter_map(Value::as_str).collect();
    let required = Vec::from_iter(required).join(", ");
    let mut facts = vec![format!("{owner} requires only [{required}]")];
    let fact = |(name, property)| format!("{owner} takes {name}: {}", describe(property));
    facts.extend(entries(properties).map(fact));
    facts
}

fn outputs(owner: &str, object: &Value) -> Vec<String> {
    let fact = |(name, property): (&String, &Value)| {
        // A getter's type is an `Option` or not, so a change either way breaks programs.
        let is_there = list(&object["required"]).iter().any(|it| it == name);
        let verb = if is_there { "gives" } else { "may give" };
        format!("{owner} {verb} {name}: {}", describe(property))
    };
    entries(&object["properties"]).map(fact).collect()
}

fn describe(property: &Value) -> String {
    let mut text = match (property["$ref"].as_str(), property["type"].as_str()) {
        (Some(reference), _) => reference.trim_start_matches("#/types/").to_owned(),
        (_, Some("array")) => format!("list of {}", describe(&property["items"])),
        (_, Some("object")) => format!("map of {}", describe(&property["additionalProperties"])),
        (_, scalar) => scalar.unwrap_or("anything").to_owned(),
    };
    for key in ["plain", "secret", "default", "willReplaceOnChanges"] {
        match &property[key] {
            Value::Null => {}
            Value::Bool(true) if key != "default" => text += &format!(", {key}"),
            value => text += &format!(", {key} {value}"),
        }
    }
    text
}
