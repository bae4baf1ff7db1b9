//! `examples/linode`, in the sandbox.

use serde_json::json;
use testbed::{Project, Result, checkout};

#[test]
#[ignore = "needs ../shared"]
fn a_protected_server_joins_its_placement_group() -> Result<()> {
    let mut project = Project::new("linode")?;
    project.copy_example("linode")?;
    project.add_package(&checkout::corpus_schema("linode")?, &[])?;
    project.use_sandbox();
    project.secret_config("rootPass", "correct-horse")?;

    let created = [
        "create Instance:primary",
        "create Instance:standby",
        "create PlacementGroup:apart",
        "create PlacementGroupAssignment:primary",
        "create PlacementGroupAssignment:standby",
    ];
    assert_eq!(project.preview()?.changes(), created);
    assert_eq!(project.up()?.changes(), created);

    let state = project.state()?;
    let vm = state.resource("Instance:primary")?;
    assert_eq!(vm["inputs"]["region"], "eu-central");
    assert_eq!(vm["inputs"]["tags"], json!(["replicas", "primary"]));
    assert_eq!(vm.property_dependencies("tags"), ["PlacementGroup:apart"]);
    assert!(!project.stored_state()?.contains("correct-horse"));

    let outputs = &project.outputs()?["primary"];
    let address = vm["outputs"]["ipv4s"][0].as_str().unwrap_or_default();
    assert!(!address.is_empty(), "{vm:?}");
    assert_eq!(outputs["address"], format!("{address}:5432"));
    assert!(outputs["disk"].is_number(), "{outputs}");
    assert_eq!(outputs["disk"], vm["outputs"]["specs"][0]["disk"]);

    project.edit("src/main.rs", "label(), name]", r#"label(), "ignored"]"#)?;
    assert_eq!(project.up()?.changes(), [""; 0]);

    let refused = project.pulumi(&["destroy", "--yes"])?.fails()?;
    assert!(refused.text().contains("protect"), "{refused}");
    assert_eq!(project.state()?.resource("Instance:primary")?.id(), vm.id());
    project
        .pulumi(&["state", "unprotect", "--yes", vm.urn()])?
        .ok()?;
    assert_eq!(project.destroy()?.changes().len(), created.len());
    Ok(())
}
