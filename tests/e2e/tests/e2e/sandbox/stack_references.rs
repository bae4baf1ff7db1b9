use serde_json::json;
use testbed::{Project, Result};

#[test]
fn the_user_supplies_the_outputs_of_another_projects_stack() -> Result<()> {
    let mut project = Project::new("reader")?;
    let program = include_str!("../../../fixtures/sandbox/stack_references.rs");
    project.write("src/main.rs", program)?;
    project.use_sandbox();
    let missing = project.pulumi(&["preview"])?.fails()?;
    let hint = "--outputs acme/network/prod=FILE";
    assert!(missing.text().contains(hint), "{missing}");

    project.write(
        "network.json",
        r#"{"zones": ["a", "b"], "key": "[secret]"}"#,
    )?;
    let supply = |stack: &str| {
        let outputs = format!("--outputs={stack}=network.json");
        project.cargo_pulumi(&["sandbox", &outputs, "--", "up", "--yes", "--skip-preview"])
    };
    supply("acme/network/prod")?.ok()?;
    let refused = supply("sandbox")?.fails()?;
    assert!(refused.stderr.contains("outputs of its own"), "{refused}");

    // The sandbox keeps them.
    project.steps(&["up", "--yes", "--skip-preview", "--refresh"])?;
    let mut expected = json!({"name": "acme/network/prod", "zone": "b", "key": "[secret]"});
    assert_eq!(
        project.pulumi(&["stack", "output", "--json"])?.json()?,
        expected
    );
    expected["key"] = "sandbox-placeholder".into();
    assert_eq!(project.outputs()?, expected);
    Ok(())
}
