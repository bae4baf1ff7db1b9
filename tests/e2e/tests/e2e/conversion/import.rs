//! `pulumi import` prints a program that the engine finds nothing to change in.

use serde_json::json;
use testbed::{Project, Result};

#[test]
fn the_code_that_import_prints_previews_with_no_changes() -> Result<()> {
    let mut project = Project::new("import")?;
    project.add_package(&super::depot_schema(), &[])?;
    project.write(
        "src/main.rs",
        include_str!("../../../fixtures/conversion/stocked.rs"),
    )?;
    project.use_sandbox().up()?;
    let ids = project.outputs()?;

    // The stacks of a sandbox share its resources, so to another stack these already exist.
    let token = "depot:stock:Shelf";
    let wanted = json!({"resources": [
        {"type": token, "name": "type", "id": ids["full"]},
        {"type": token, "name": "child", "logicalName": "2nd shelf", "id": ids["bare"], "parent": "type"},
    ]});
    project.write("import.json", wanted.to_string())?;
    let import = [
        "import",
        "--stack=other",
        "--yes",
        "--skip-preview",
        "--file=import.json",
    ];
    let printed = project.pulumi(&import)?.ok()?.stdout;
    let start = printed
        .find("use pulumi::")
        .unwrap_or_else(|| panic!("{printed}"));
    let end = printed.rfind('}').unwrap_or(start);
    project.write("src/main.rs", &printed[start..=end])?;

    let steps = project.steps(&["preview", "--stack=other", "--expect-no-changes"])?;
    assert_eq!(
        [steps.ops("type"), steps.ops("2nd shelf")],
        [["same"], ["same"]]
    );
    let shelf = &steps.step("type")?.metadata["new"];
    assert_eq!(shelf["protect"], true);
    assert_eq!(
        shelf["inputs"]["bins"],
        json!([{"label": "", "weights": [1, -2.5]}])
    );
    Ok(())
}
