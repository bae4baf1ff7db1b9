//! The package's schema, made from the documents with the names that `google-native` uses.

mod types;

use std::sync::Arc;

use serde_json::{Map, Value as Json, json};

use self::types::{Direction, Fields, Types};
use crate::config::SETTINGS;
use crate::discovery::{Document, Kind, Method, VERSIONS, capitalized, sdk_name};
use crate::{PACKAGE, VERSION, functions};

pub fn package(documents: &[Arc<Document>]) -> Json {
    let (mut resources, mut types, mut functions) = (Map::new(), Map::new(), own_functions());
    for document in documents {
        let mut made = Types::new(document);
        for kind in document.kinds() {
            resources.insert(document.token(&kind.name()), resource(&kind, &mut made));
            let outputs = made.properties(&kind.name(), kind.shape, Direction::Output);
            let get = document.token(&functions::get_name(&kind));
            functions.insert(get, function(kind.get, outputs));
            if let Some((list, item)) = kind.method("list").zip(kind.insert.request.as_ref()) {
                let mut outputs = Fields::default();
                let item = made.of("", "", item, Direction::Output);
                outputs.add("items", json!({"type": "array", "items": item}), true);
                let token = document.token(&functions::list_name(&kind));
                functions.insert(token, function(list, outputs));
            }
        }
        types.extend(made.finish());
    }
    let text = json!({"type": "string"});
    let namespace = |it| {
        (
            format!("compute/{it}"),
            format!("Compute.{}", capitalized(it)).into(),
        )
    };
    let mut namespaces = Map::from_iter(VERSIONS.map(namespace));
    namespaces.insert(PACKAGE.into(), "GoogleNative".into());
    let mut package = json!({
        "name": PACKAGE,
        "version": VERSION,
        "pluginDownloadURL": pulumi_provider_http::DOWNLOAD_URL,
        "description": "Google Compute Engine, as its Discovery documents describe it.",
        "license": "Apache-2.0",
        "language": {"csharp": {"namespaces": namespaces}},
        "config": {"variables": settings()},
        "provider": {
            "description": "Settings and credentials for Google Compute Engine.",
            "inputProperties": settings(),
            "properties": {"project": text, "region": text, "zone": text},
        },
    });
    package["resources"] = resources.into();
    package["types"] = types.into();
    package["functions"] = functions.into();
    package
}

/// The settings have no defaults here: the provider reads the environment itself, so that a token
/// from there is never stored in a stack.
fn settings() -> Map<String, Json> {
    let each = SETTINGS.iter().map(|setting| {
        let mut description = setting.description.to_owned();
        if let Some(variable) = setting.variables.first() {
            description += &format!(" It may also come from `{variable}`.");
        }
        let mut spec = json!({"type": setting.kind, "description": description});
        if setting.kind == "array" {
            spec["items"] = json!({"type": "string"});
        }
        if setting.secret {
            spec["secret"] = true.into();
        }
        (setting.name.to_owned(), spec)
    });
    each.collect()
}

fn resource(kind: &Kind, types: &mut Types) -> Json {
    let name = kind.name();
    let mut inputs = Fields::default();
    let mut outputs = types.properties(&name, kind.shape, Direction::Output);
    for (api, shape) in &kind.shape.properties {
        let input = sdk_name(api);
        if kind.field(&input).is_some() {
            let spec = types.property(&name, &input, shape, Direction::Input);
            inputs.add(&input, spec, types::is_required(shape) && input != "name");
        }
    }
    for (input, shape) in kind.insert.query() {
        if kind.parameter(input).is_some() {
            let spec = json!({"type": shape.kind, "description": shape.description});
            inputs.add(input, spec.clone(), shape.required);
            outputs.add(input, spec, shape.required);
        }
    }
    for variable in kind.insert.variables() {
        let spec = json!({"type": "string", "replaceOnChanges": true});
        let has_default = variable == "project" || variable == "zone";
        inputs.add(&variable, spec.clone(), !has_default);
        outputs.add(&variable, spec, true);
    }
    let mut spec = outputs.into_object(&kind.insert.description);
    spec["inputProperties"] = inputs.properties.into();
    spec["requiredInputs"] = Json::from_iter(inputs.required);
    spec
}

fn function(method: &Method, outputs: Fields) -> Json {
    let mut inputs = Fields::default();
    for (name, shape) in functions::options(method) {
        inputs.add(name, json!({"type": shape.kind}), shape.required);
    }
    for variable in method.variables() {
        inputs.add(&variable, json!({"type": "string"}), variable != "project");
    }
    let mut spec = json!({"description": method.description, "inputs": inputs.into_object("")});
    spec["outputs"] = outputs.into_object("");
    spec
}

fn own_functions() -> Map<String, Json> {
    let text = json!({"type": "string"});
    let config = json!({
        "description": "The provider's default project, region and zone.",
        "outputs": {
            "type": "object",
            "properties": {"project": text, "region": text, "zone": text},
            "required": ["project", "region"],
        },
    });
    let token = json!({
        "description": "An access token for the provider's credentials.",
        "outputs": {
            "type": "object",
            "properties": {"accessToken": {"type": "string", "secret": true}, "tokenType": text},
            "required": ["accessToken", "tokenType"],
        },
    });
    Map::from_iter([
        (functions::CLIENT_CONFIG.into(), config),
        (functions::CLIENT_TOKEN.into(), token),
    ])
}
