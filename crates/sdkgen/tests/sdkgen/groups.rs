//! A schema in the shape that the Terraform bridge gives: everything is in the root module, and a
//! recursive type is spelled out again at each depth.

use pulumi_sdkgen::Sdk;
use pulumi_sdkgen::names::Names;
use serde_json::{Value, json};

use crate::{generate, parse};

fn token(name: &str) -> String {
    format!("cloud:index/{name}:{name}")
}

fn of(name: &str) -> Value {
    json!({"$ref": format!("#/types/{}", token(name).replace('/', "%2F"))})
}

fn texts(count: usize) -> Value {
    let text = |n| (format!("note{n}"), json!({"type": "string"}));
    (0..count).map(text).collect()
}

/// Adds the type `name`, whose `all` and `any` lead to more like it, `depth` levels down.
fn add_condition(types: &mut Value, name: &str, depth: usize) {
    let mut pattern = texts(19);
    pattern["headerName"] = json!({"type": "string"});
    let matcher = format!("{name}Match");
    types[token(&matcher)] = json!({"properties": pattern, "required": ["headerName"]});
    let mut properties = json!({"match": of(&matcher)});
    for (key, suffix) in [("all", "All"), ("any", "Any")]
        .iter()
        .filter(|_| depth > 0)
    {
        let inner = format!("{name}{suffix}");
        properties[key] = json!({"type": "array", "items": of(&inner)});
        add_condition(types, &inner, depth - 1);
    }
    types[token(name)] = json!({"properties": properties});
}

/// Returns the schema, with a group `bulk` of that many properties.
pub fn cloud(bulk: usize) -> Value {
    let text = json!({"type": "string"});
    let mut types = json!({
        token("BulkItemWide"): {"properties": texts(bulk)},
        token("S3BucketRule"): {"properties": {"maxDays": text}, "required": ["maxDays"]},
        token("IamDocument"): {"properties": {"version": text}},
        token("ProviderEndpoint"): {"properties": {"url": text}},
    });
    add_condition(&mut types, "WallRuleWhen", 8);
    let policy = json!({"oneOf": [text, of("IamDocument")]});
    let rules = json!({"type": "array", "items": of("S3BucketRule")});
    let when = json!({"when": of("WallRuleWhen")});
    json!({
        "name": "cloud",
        "meta": {"moduleFormat": "(.*)(?:/[^/]*)"},
        "provider": {"inputProperties": {"endpoint": of("ProviderEndpoint")}},
        "types": types,
        "resources": {
            token("DefaultVpc"): {},
            token("IamGroup"): {"inputProperties": {"policy": policy}},
            token("IamRole"): {"inputProperties": {"trustPolicy": policy}},
            token("S3Bucket"): {"inputProperties": {"rules": rules}},
            token("SqsQueue"): {},
            token("WallRule"): {"inputProperties": when, "properties": when},
        },
        "functions": {token("getS3Object"): {}, token("getSqsQueue"): {}},
    })
}

fn features(sdk: &Sdk) -> Value {
    let manifest: Value = toml_edit::de::from_str(&sdk.files["Cargo.toml"]).unwrap();
    manifest["features"].clone()
}

/// Counts the structs for `WallRuleWhen` and the types below it.
fn conditions(sdk: &Sdk) -> usize {
    let files = sdk.files.iter().filter(|it| it.0.contains("types/wall"));
    files.map(|it| it.1.matches("rt::object! {").count()).sum()
}

#[test]
fn a_group_is_the_first_word_of_a_name_however_the_schema_grows() {
    let mut grown = cloud(0);
    for name in ["S3", "S3controlBucket", "Sqs", "Default", "Index"] {
        grown["resources"][token(name)] = json!({});
    }
    for package in [parse(cloud(0)), parse(grown)] {
        let names = Names::new(&package);
        let resource = |name| names.resource(&token(name)).unwrap().feature().unwrap();
        assert_eq!(
            ["S3Bucket", "SqsQueue", "DefaultVpc"].map(resource),
            ["s3", "sqs", "default_"]
        );
        let function = names.function(&token("getS3Object")).unwrap();
        assert_eq!(function.feature().unwrap(), "s3");
        assert_eq!(function.path(), "get_s3_object");
        let provider = names.resource("pulumi:providers:cloud").unwrap();
        assert_eq!(provider.feature(), None);
    }
}

#[test]
fn a_manifest_that_names_no_feature_gets_all_of_a_root_that_can_be_compiled() {
    let mut small = cloud(0);
    add_condition(&mut small["types"], "WallRuleWhen", 0);
    let is_deep = |token: &str| token.contains("WhenA");
    (small["types"].as_object_mut().unwrap()).retain(|token, _| !is_deep(token));
    let small = features(&generate(&parse(small)));
    assert_eq!(small, json!({"default": ["full"], "full": []}));

    let large = features(&generate(&parse(cloud(0))));
    assert_eq!(large["default"], json!(["index", "full"]));
    assert_eq!(large["full"], json!(["index"]));
    let groups = ["bulk", "default_", "iam", "provider", "s3", "sqs", "wall"];
    assert_eq!(large["index"], json!(groups));

    let mut huge = cloud(0);
    add_condition(&mut huge["types"], "WallRuleWhen", 12);
    assert_eq!(features(&generate(&parse(huge)))["default"], json!([]));
}

#[test]
fn each_shape_is_compiled_once_and_any_difference_makes_another() {
    // One condition for each depth, and their matcher.
    assert_eq!(conditions(&generate(&parse(cloud(0)))), 10);
    for (key, value) in [
        ("secret", json!(true)),
        ("default", json!("a")),
        ("type", json!("boolean")),
        ("description", json!("Another.")),
    ] {
        let mut schema = cloud(0);
        schema["types"][token("WallRuleWhenAllMatch")]["properties"]["note0"][key] = value;
        // That matcher, and the condition that holds it.
        assert_eq!(conditions(&generate(&parse(schema))), 12, "{key}");
    }
}

#[test]
fn types_in_a_cycle_or_in_a_union_keep_their_own_structs() {
    let mut schema = cloud(0);
    for name in ["WallLoopA", "WallLoopB"] {
        schema["types"][token(name)] = json!({"properties": {"next": of(name)}});
    }
    let either = json!({"oneOf": [of("WallRuleWhenAllMatch"), of("WallRuleWhenAnyMatch")]});
    schema["resources"][token("WallRule")]["inputProperties"]["either"] = either;
    let text: String = generate(&parse(schema)).files.into_values().collect();
    for name in ["LoopA", "LoopB", "RuleWhenAllMatch", "RuleWhenAnyMatch"] {
        assert!(text.contains(&format!("Wall{name}Builder for")), "{name}");
    }
}
