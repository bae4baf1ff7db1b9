//! A stack that a program on the official Go SDK deployed is taken over by its twin in Rust.

use std::collections::BTreeMap;

use serde_json::Value;
use testbed::{CommandExt, Project, Result, SandboxProvider, checkout, files, tools};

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
    let from_go = recorded(&project)?;

    project.edit("Pulumi.yaml", "runtime: go", "runtime: rust")?;
    project.add_package(&schema, &[])?;
    project.write("src/main.rs", RUST)?;
    project.use_libraries(&["derive"])?;
    let steps = project.steps(&["preview", "--expect-no-changes"])?;
    assert_eq!(steps.ops("www-index"), ["same"]);

    // The engine rewrites dependencies and options with no step, so a preview cannot vouch for them.
    project.steps(&["up", "--yes", "--skip-preview", "--expect-no-changes"])?;
    let from_rust = recorded(&project)?;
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
    let typed = r#".rules([Rule::builder().prefix("logs/")])"#;
    project.edit("src/main.rs", untyped, typed)?;
    let changes = project.preview()?.changes();
    assert_eq!(changes, ["update Bucket:www-files", "update shop:textual"]);
    Ok(())
}

#[test]
fn the_manual_quotes_that_program() -> Result<()> {
    let page = files::read(&checkout::root().join("docs/migrating.md"))?;
    let samples: Vec<_> = page.split("```rust\n").skip(1).collect();
    assert!(!samples.is_empty());
    for sample in samples {
        let sample = sample.split("```").next().unwrap_or_default();
        assert!(RUST.contains(sample), "{sample}");
    }
    Ok(())
}

/// What the state says of each resource, by URN and field.
fn recorded(project: &Project) -> Result<BTreeMap<String, Value>> {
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
    for resource in project.state()?.resources {
        for field in FIELDS {
            let mut value = resource[field].clone();
            if let Value::Array(set) = &mut value {
                set.sort_by_key(Value::to_string);
            }
            recorded.insert(format!("{} {field}", resource.urn()), value);
        }
    }
    Ok(recorded)
}
