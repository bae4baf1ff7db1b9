//! Derived enums with fields, from a plugin's types through its generated SDK to the state.

use serde_json::json;
use testbed::{Project, Result};

#[test]
fn a_generated_sdk_gives_unions_to_a_resource_and_a_component() -> Result<()> {
    let project = Project::new("site")?;
    project.init_stack()?;
    let plugin = include_str!("../../fixtures/unions/plugin.rs");
    project.provider_folder("depot", &["provider", "derive"], plugin)?;
    project.pulumi(&["package", "add", "../depot"])?.ok()?;
    project.write(
        "src/main.rs",
        include_str!("../../fixtures/unions/program.rs"),
    )?;

    // The variant is known in a preview, though a field of it is not.
    let preview = project.preview()?;
    assert_eq!(preview.ops("web-image"), ["create"]);
    let created = project.up()?;
    let image = json!({"from": "image", "name": "one.test:22", "token": "battery-staple"});
    let expected = json!({
        "isBucket": false,
        "listens": ["name one.test:22", "number 80"],
        "sources": [image, {"from": "scratch"}],
    });
    assert_eq!(project.outputs()?, expected);
    let state = project.state()?;
    assert_eq!(
        state.resource("web-image")?.dependencies(),
        ["Backup:nightly"]
    );
    assert_eq!(
        state.resource("web-image")?["inputs"]["input"],
        "one.test:22"
    );
    let shown = project.stored_state()? + &preview.run.text() + &created.run.text();
    assert!(
        !shown.contains("correct-horse") && !shown.contains("battery-staple"),
        "{shown}"
    );

    project.config("host", "two.test")?;
    assert_eq!(project.preview()?.ops("Backup:nightly"), ["update"]);
    project.config("bucket", "logs")?;
    let replaced = project.up()?;
    assert!(
        replaced.ops("Backup:nightly").contains(&"replace"),
        "{}",
        replaced.run
    );
    assert_eq!(project.outputs()?["isBucket"], true);

    project.config("untyped", r#"{"kind": "tape"}"#)?;
    let refused = project.pulumi(&["preview"])?.fails()?.text();
    assert!(
        refused.contains("target.kind") && refused.contains("must be one of `server`, `bucket`"),
        "{refused}"
    );
    Ok(())
}
