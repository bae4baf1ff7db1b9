//! Packages that are large enough to have features for groups, or for single resources.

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
    let found = project.cargo_pulumi(&["add", "cloud"])?.ok()?;
    assert_says(&found, "with sqs on");
    project.cargo(&["build"])?.ok().map(drop)
}

/// A large schema, whose module `net` has three resources and a type of this many properties.
fn modular(size: usize) -> String {
    let field = |n| (format!("field{n}"), json!({"type": "string"}));
    let object =
        |size| json!({"type": "object", "properties": (0..size).map(field).collect::<Value>()});
    json!({
        "name": "cloud",
        "version": "1.0.0",
        "resources": {
            "cloud:net:Vpc": {},
            "cloud:net:Subnet": {},
            "cloud:net:Wall": {"inputProperties": {"rule": {"$ref": "#/types/cloud:net:Rule"}}},
        },
        "types": {
            "cloud:bulk:Wide": object(8_001),
            "cloud:net:Route": object(size),
            "cloud:net:Rule": object(1),
        },
    })
    .to_string()
}

#[test]
fn a_project_gets_the_resources_that_it_names_and_keeps_them_if_their_module_shrinks() -> Result<()>
{
    let project = Project::new("items")?;
    let uses = "use pulumi_cloud::net; net::Vpc::builder().register(&ctx, \"main\");";
    project.write("src/main.rs", program(uses))?;
    add_schema(&project, "", &modular(501))?.ok()?;
    project.cargo_pulumi(&["add", "cloud"])?.ok()?;
    assert!(
        project
            .read("Cargo.toml")?
            .contains("features = [\"net-Vpc\"]")
    );
    let with_type = format!("{uses} let _ = net::types::Rule::builder();");
    project.write("src/main.rs", program(&with_type))?;
    assert_says(
        &project.cargo_pulumi(&["add", "cloud"])?.ok()?,
        "with net-Wall on",
    );
    project.cargo(&["build"])?.ok()?;
    let pasted = project.cargo_pulumi(&["add", "cloud", "pulumi_cloud::net::types::Rule"])?;
    assert_says(&pasted.ok()?, "with net-Wall on");

    // This is how a library names an SDK.
    let own = project.read("Cargo.toml")?;
    project.edit(
        "Cargo.toml",
        "path = \"sdks/cloud\"",
        "version = \"1\", registry = \"pulumi\"",
    )?;
    let shared = project.cargo_pulumi(&["add", "cloud", "net::Subnet"])?;
    assert_says(&shared.ok()?, "with net on");
    project.write("Cargo.toml", own)?;

    add_schema(&project, "", &modular(1))?.ok()?;
    assert!(project.read("Cargo.toml")?.contains("features = [\"net\"]"));
    Ok(())
}
