//! A package whose root module is large enough to be divided into groups.

use serde_json::{Value, json};
use testbed::{Project, Result};

use super::{add_schema, assert_says, program};

/// A schema with two resources, and this many types of twenty properties.
fn cloud(types: usize) -> String {
    let field = |n| (format!("field{n}"), json!({"type": "string"}));
    let fields: Value = (0..20).map(field).collect();
    let object = json!({"type": "object", "properties": fields});
    let rule = |n| (format!("cloud:index:WallRule{n}"), object.clone());
    json!({
        "name": "cloud",
        "version": "1.0.0",
        "resources": {"cloud:index:S3Bucket": {}, "cloud:index:SqsQueue": {}},
        "types": (0..types).map(rule).collect::<Value>(),
    })
    .to_string()
}

#[test]
fn an_old_project_keeps_every_group_and_a_new_one_gets_those_that_it_asks_for() -> Result<()> {
    let project = Project::new("groups")?;
    let fresh = project.read("Cargo.toml")?;
    let uses = "pulumi_cloud::S3Bucket::builder().register(&ctx, \"logs\");
        pulumi_cloud::SqsQueue::builder().register(&ctx, \"jobs\");";
    project.write("src/main.rs", program(uses))?;

    add_schema(&project, "", &cloud(1))?.ok()?;
    let grown = add_schema(&project, "", &cloud(500))?.ok()?;
    assert_says(&grown, "All of cloud is compiled");
    project.cargo(&["build"])?.ok()?;

    project.write("Cargo.toml", fresh)?;
    let added = add_schema(&project, "", &cloud(500))?.ok()?;
    assert_says(&added, "cargo pulumi add cloud s3");
    // The schema's file has gone, so these cannot be getting it again.
    project.cargo_pulumi(&["add", "cloud", "s3"])?.ok()?;
    let refused = project.cargo(&["build"])?.fails()?;
    assert_says(&refused, "Run `cargo pulumi add cloud sqs`");
    project.cargo_pulumi(&["add", "cloud", "sqs"])?.ok()?;
    project.cargo(&["build"])?.ok().map(drop)
}
