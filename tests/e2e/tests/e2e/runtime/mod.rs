//! The runtime on the real engine, with the sandbox as its provider.

mod advice;
mod finishing;
mod literals;
mod mistakes;
mod secrets;

use std::path::Path;

use serde_json::json;
use testbed::{Project, Result};

fn shop(name: &str, program: &str) -> Result<Project> {
    let mut project = Project::new(name)?;
    project.write(
        "shop.json",
        include_str!("../../../fixtures/runtime/shop.json"),
    )?;
    project.add_package(Path::new("./shop.json"), &[])?;
    project.write("src/main.rs", program)?;
    project.use_sandbox();
    Ok(project)
}

#[test]
fn the_engine_acts_on_each_option() -> Result<()> {
    let project = shop(
        "options",
        include_str!("../../../fixtures/runtime/options.rs"),
    )?;
    project.up()?;
    let state = project.state()?;
    let (inherits, quiet) = (state.resource("unit-inherits")?, state.resource("quiet")?);
    assert_eq!(
        [&inherits["protect"], &inherits["retainOnDelete"]],
        [true, true]
    );
    assert!(inherits["provider"].to_string().contains("::explicit::"));
    assert_ne!(state.resource("unit-opts-out")?["protect"], true);
    assert_eq!(
        quiet.dependencies(),
        ["Shelf:unit-inherits", "Shelf:unit-opts-out"]
    );
    assert_eq!(quiet["customTimeouts"]["create"], 90);
    assert_eq!(quiet["deletedWith"], state.resource("owner")?.urn());
    assert!(quiet["sourcePosition"].to_string().contains("src/main.rs#"));

    // It has been in a list and a map, and through `apply`.
    let barcode = project.outputs()?["barcodes"]["quiet"][0].to_string();
    assert!(
        !project
            .stored_state()?
            .contains(barcode.trim_matches(['"', '!']))
    );

    // The component's children follow its alias, so none of them is replaced.
    project.config("second", "true")?;
    let steps = project.up()?;
    for kept in ["renamed-inherits", "renamed-opts-out", "quiet"] {
        assert_eq!(steps.ops(kept), ["same"], "{kept}");
    }
    for replaced in ["trigger", "relabelled", "follower"] {
        assert!(steps.ops(replaced).contains(&"replace"), "{replaced}");
    }
    assert_eq!(steps.ops("follower")[0], "delete-replaced");
    Ok(())
}

#[test]
fn the_engine_calls_hooks_transforms_and_migrations() -> Result<()> {
    let mut project = shop(
        "callbacks",
        include_str!("../../../fixtures/runtime/callbacks.rs"),
    )?;
    let dir = project.dir().to_owned();
    project
        .env("HOOK_LOG", dir.join("hooks"))
        .env("MIGRATION_LOG", dir.join("migration"));
    project.up()?;
    let state = project.state()?;
    let (tagged, plain) = (state.resource("tagged")?, state.resource("plain")?);
    assert_eq!(plain["inputs"]["tags"]["team"], "web");
    assert_eq!(tagged["ignoreChanges"], json!(["notes", "width"]));
    assert!(tagged["inputs"]["label"].is_null());
    assert!(
        tagged["inputs"]["tags"]["plaintext"]
            .to_string()
            .contains("team")
    );
    for resource in [tagged, plain] {
        assert_eq!(resource.property_dependencies("tags"), ["Shelf:first"]);
    }
    let remote_child = state
        .resources
        .iter()
        .find(|child| child.urn().contains("Aisle$"));
    assert_eq!(
        remote_child.map(|child| &child["inputs"]["tags"]["team"]),
        Some(&json!("web"))
    );
    assert_eq!(project.outputs()?["item"], "new lamp");

    // The delete comes after the program has declared everything, so the program must still be there.
    project.config("second", "true")?;
    assert_eq!(project.up()?.ops("hooked"), ["delete"]);
    let noted = "created hooked Some(\"porch\")\ndeleted hooked Some(\"porch\")\n";
    assert_eq!(project.read("hooks")?, noted);
    assert_eq!(project.read("migration")?, "\"test:index:Old\"");
    Ok(())
}

#[test]
fn large_and_deep_values_and_stack_references_pass() -> Result<()> {
    let project = shop(
        "limits",
        include_str!("../../../fixtures/runtime/limits.rs"),
    )?;
    project.pulumi(&["up", "--yes", "--skip-preview"])?.ok()?;
    let outputs = project.outputs()?;
    assert_eq!(
        (&outputs["length"], &outputs["bottom"]),
        (&json!(5 << 20), &json!("bottom"))
    );

    project
        .pulumi(&["up", "--yes", "--skip-preview", "--stack", "reader"])?
        .ok()?;
    let read = project
        .pulumi(&["stack", "output", "--json", "--stack", "reader"])?
        .json()?;
    assert_eq!(read, json!({ "length": 5 << 20, "token": "[secret]" }));
    Ok(())
}
