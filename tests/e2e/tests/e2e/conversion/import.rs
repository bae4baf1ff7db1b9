//! `pulumi import` prints a program that the engine finds nothing to change in.

use serde_json::json;
use testbed::{Project, Result};

/// Runs an import, and makes what it prints the project's program.
fn use_printed_code(project: &Project, import: &[&str]) -> Result<()> {
    let printed = project.pulumi(import)?.ok()?.stdout;
    let start = printed
        .find("use pulumi::")
        .unwrap_or_else(|| panic!("{printed}"));
    let end = printed.rfind('}').unwrap_or(start);
    project.write("src/main.rs", &printed[start..=end])
}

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
    use_printed_code(&project, &import)?;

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

    // The parent and the provider are in the user's program, which the printed one cannot see.
    let state = project.state()?;
    let parent = format!("--parent=above={}", state.resource("bare")?.urn());
    let provider = format!("--provider=east={}", state.resource("east")?.urn());
    let id = ids["full"].as_str().unwrap();
    let import = [
        "import",
        token,
        "again",
        id,
        &parent,
        &provider,
        "--yes",
        "--skip-preview",
    ];
    use_printed_code(&project, &import)?;
    let code = project.read("src/main.rs")?;
    assert_eq!(code.matches("crate::todo_resource(").count(), 2, "{code}");
    let lints = ["clippy", "--quiet", "--", "-Dwarnings"];
    project.cargo(&lints)?.ok()?;
    Ok(())
}
