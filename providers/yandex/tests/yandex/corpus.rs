//! Our provider, against the schema of `pulumi-yandex` and an SDK that is made from it.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use testbed::{Project, Result, checkout};

use crate::world::{stand_in, world};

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
    let theirs = std::fs::read(checkout::corpus_schema("yandex").unwrap());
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

#[test]
#[ignore = "needs the corpus"]
fn a_program_on_upstreams_sdk_runs_on_the_real_engine_with_our_provider() -> Result<()> {
    let yandex = stand_in();
    let mut project = Project::new("nodes")?;
    project.add_package(&checkout::corpus_schema("yandex")?, &[])?;
    project.write("src/main.rs", include_str!("program/main.rs"))?;
    project.put_on_path(env!("CARGO_BIN_EXE_pulumi-resource-yandex").as_ref());
    project.init_stack()?;
    for setting in yandex.config().iter().filter(|it| !it.secret) {
        project.config(setting.key, &setting.value)?;
    }
    let key = fakes::yandex::service_account_key();
    project.config("yandex:serviceAccountKeyFile", &key)?;

    assert_eq!(project.up()?.changes().len(), 6);
    assert_eq!(yandex.held().len(), 6);
    assert!(!project.stored_state()?.contains("PRIVATE KEY"));

    let group = project
        .state()?
        .resource("KubernetesNodeGroup:webNodes")?
        .clone();
    yandex.set_description(group.id(), "by hand");
    project.refresh()?;
    assert_eq!(
        project.up()?.ops("KubernetesNodeGroup:webNodes"),
        ["update"]
    );

    project
        .pulumi(&["state", "delete", "--yes", group.urn()])?
        .ok()?;
    let token = "yandex:index/kubernetesNodeGroup:KubernetesNodeGroup";
    let flags = ["--yes", "--protect=false", "--generate-code=false"];
    project
        .pulumi(&[&["import", token, "webNodes", group.id()], &flags[..]].concat())?
        .ok()?;
    assert_eq!(project.up()?.changes(), [""; 0]);

    project.destroy()?;
    assert_eq!(yandex.held(), []);
    assert_eq!(yandex.control().violations(), [""; 0]);
    Ok(())
}
