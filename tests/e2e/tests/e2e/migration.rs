//! A stack that a program on the official Go SDK deployed is taken over by its twin in Rust.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use testbed::{CommandExt, Project, Result, SandboxProvider, State, checkout, tools};

const RUST: &str = include_str!("../../fixtures/migration/main.rs");
const PASSWORD: &str = "correct-horse";

#[test]
fn a_stack_deployed_from_go_has_no_changes_in_rust() -> Result<()> {
    let schema = checkout::root().join("tools/migration/shop.json");
    let provider = SandboxProvider::start("shop", &schema, "dev")?;
    let mut project = Project::new("app")?;
    provider.attach(&mut project);
    project.env("SHOP_OWNER", "operations");
    project.write("www/index.html", "<h1>Hello</h1>")?;
    project.edit("Pulumi.yaml", "runtime: rust", "runtime: go")?;
    project.init_stack()?;
    project.secret_config("password", PASSWORD)?;
    project.command(tools::migration()?).capture()?.ok()?;
    let state = project.state()?;
    has_all_that_is_hard_to_move(&state)?;
    let from_go = recorded(&state);

    project.edit("Pulumi.yaml", "runtime: go", "runtime: rust")?;
    project.add_package(&schema, &[])?;
    project.write("src/main.rs", RUST)?;
    project.use_libraries(&["derive"])?;
    let steps = project.steps(&["preview", "--expect-no-changes"])?;
    assert_eq!(steps.ops("www-index"), ["same"]);

    // The engine rewrites dependencies and options with no step, so a preview cannot vouch for them.
    project.steps(&["up", "--yes", "--skip-preview", "--expect-no-changes"])?;
    let from_rust = recorded(&project.state()?);
    assert_eq!(from_rust.len(), from_go.len());
    for (place, value) in &from_rust {
        let before = from_go.get(&place.replace("::new-name", "::old-name"));
        assert_eq!(Some(value), before, "{place}");
    }
    assert!(!project.stored_state()?.contains(PASSWORD));

    // The engine compares a provider's number with the JSON text that TypeScript and Python send for
    // it, and so updates that provider. It leaves the provider's resources alone.
    project.edit("src/main.rs", r#".untyped("retries", "5")"#, ".retries(5)")?;
    // The other difference that the manual names: Go leaves the defaults out of a list's objects.
    let untyped = r#".untyped("rules", pulumi::value!([{ "prefix": "logs/" }]))"#;
    let typed = r#".rules([pulumi_shop::types::Rule::builder().prefix("logs/")])"#;
    project.edit("src/main.rs", untyped, typed)?;
    // A file's content counts, alone and inside an archive.
    project.write("www/index.html", "<h1>Goodbye</h1>")?;
    // The children that Go made follow their component's alias, and none is replaced.
    let renamed = r#"register_with(&inside, "site", |o| o.alias(Alias::new().name("www")))"#;
    project.edit("src/main.rs", r#"register(&inside, "www")"#, renamed)?;
    let changed = [
        "update Bucket:site-files",
        "update File:site-index",
        "update Worker:mailer",
        "update shop:textual",
    ];
    assert_eq!(project.preview()?.changes(), changed);
    Ok(())
}

/// Without these in the first state, that the second equals it would show little.
fn has_all_that_is_hard_to_move(state: &State) -> Result<()> {
    let [site, bucket, file, database, worker, south] =
        ["www", "www-files", "www-index", "orders", "mailer", "south"].map(|it| state.resource(it));
    let (bucket, database, worker, south) = (bucket?, database?, worker?, south?);

    assert!(site?.urn().contains("app:index:Platform$app:index:Site"));
    let provider = format!("{}::{}", south.urn(), south.id());
    assert_eq!(bucket["provider"], provider);
    assert_eq!(database["protect"], true);

    let defaults = ["public", "tier", "owner"].map(|name| bucket["inputs"][name].clone());
    assert_eq!(json!(defaults), json!([false, "hot", "operations"]));
    assert_eq!(bucket["inputs"]["expiry"]["days"], 30);

    for secret in [&south["inputs"]["token"], &database["inputs"]["password"]] {
        assert_eq!(secret["plaintext"], format!("{PASSWORD:?}"));
    }
    assert!(worker["inputs"]["environment"]["DATABASE"]["plaintext"].is_string());
    assert_eq!(worker.property_dependencies("policy"), ["Bucket:www-files"]);

    assert!(file?["inputs"]["source"]["hash"].is_string());
    assert!(worker["inputs"]["code"]["assets"]["www"]["hash"].is_string());
    Ok(())
}

/// What the state says of each resource, by URN and field.
fn recorded(state: &State) -> BTreeMap<String, Value> {
    const FIELDS: [&str; 8] = [
        "id",
        "inputs",
        "outputs",
        "parent",
        "provider",
        "protect",
        "additionalSecretOutputs",
        "dependencies",
    ];
    let mut recorded = BTreeMap::new();
    for resource in &state.resources {
        for field in FIELDS {
            let mut value = resource[field].clone();
            if let Value::Array(set) = &mut value {
                set.sort_by_key(Value::to_string);
            }
            recorded.insert(format!("{} {field}", resource.urn()), value);
        }
        // These decide which dependents go when a resource is deleted before it is replaced.
        for (input, _) in resource["inputs"].as_object().into_iter().flatten() {
            let place = format!("{} dependencies of {input}", resource.urn());
            recorded.insert(place, json!(resource.property_dependencies(input)));
        }
    }
    recorded
}
