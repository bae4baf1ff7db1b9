//! Our schema, against that of `pulumi-yandex`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::world::world;

/// A property's type, without its words.
fn shape(property: &Value) -> Value {
    let inner = |key| property.get(key).map(shape);
    let kind = property.get("$ref").unwrap_or(&property["type"]);
    // A reference is a URL's fragment, in which a slash may be escaped.
    let kind = kind.as_str().map(|kind| kind.replace("%2F", "/"));
    json!([kind, inner("items"), inner("additionalProperties")])
}

fn names(list: &Value) -> BTreeSet<&str> {
    let names = list.as_array().into_iter().flatten();
    names.filter_map(Value::as_str).collect()
}

/// Asserts that they have each of our properties, and notes those that only they have.
fn compare(owner: &str, ours: &Value, theirs: &Value, lacking: &mut BTreeSet<String>) {
    for (name, property) in ours.as_object().into_iter().flatten() {
        assert_eq!(shape(property), shape(&theirs[name]), "{owner}: {name}");
    }
    let owner = owner.rsplit(':').next().unwrap();
    let theirs = theirs.as_object().into_iter().flat_map(|all| all.keys());
    let only_theirs = theirs.filter(|name| ours.get(name).is_none());
    lacking.extend(only_theirs.map(|name| format!("{owner}.{name}")));
}

#[tokio::test]
#[ignore = "needs the corpus"]
async fn our_tokens_names_and_types_are_upstreams() {
    let theirs = std::fs::read(testbed::checkout::corpus_schema("yandex").unwrap());
    let theirs: Value = serde_json::from_slice(&theirs.unwrap()).unwrap();
    let ours = world().await.harness.schema().await.unwrap();
    assert_eq!(
        [&ours["name"], &ours["meta"]],
        [&theirs["name"], &theirs["meta"]]
    );

    let mut lacking = BTreeSet::new();
    for (section, parts, required) in [
        (
            "resources",
            &["inputProperties", "properties"][..],
            "requiredInputs",
        ),
        ("types", &["properties"], "required"),
    ] {
        for (token, ours) in ours[section].as_object().unwrap() {
            let theirs = theirs[section].get(token).expect(token);
            for part in parts {
                compare(token, &ours[part], &theirs[part], &mut lacking);
            }
            assert_eq!(names(&ours[required]), names(&theirs[required]), "{token}");
        }
    }
    let settings = |schema: &Value| schema["config"]["variables"].clone();
    compare("config", &settings(&ours), &settings(&theirs), &mut lacking);

    // docs/yandex.md lists these.
    let expected = [
        "KubernetesNodeGroupAllocationPolicyLocation.subnetId",
        "KubernetesNodeGroupInstanceTemplate.nat",
        "config.storageAccessKey",
        "config.storageEndpoint",
        "config.storageSecretKey",
        "config.ymqAccessKey",
        "config.ymqEndpoint",
        "config.ymqSecretKey",
    ];
    assert_eq!(Vec::from_iter(lacking), expected);
}
