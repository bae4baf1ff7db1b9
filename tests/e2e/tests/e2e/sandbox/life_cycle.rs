use std::fs;

use testbed::{CommandExt, Project, Result, files};

use super::{fake_service, shop_project};

const PROGRAM: &str = include_str!("../../../fixtures/sandbox/life_cycle.rs");

#[test]
fn a_resource_goes_through_its_whole_life() -> Result<()> {
    let project = shop_project("whole-life", PROGRAM)?;
    let folder = project.dir().join(".pulumi-sandbox");
    // The preview and the update share one server.
    let first = project.pulumi(&["up", "--yes"])?.ok()?;
    assert!(
        first.stderr.contains("SANDBOX: nothing here is real"),
        "{first}"
    );
    assert!(!first.text().contains("resource plugin"), "{first}");
    let outputs = project.outputs()?;
    assert!(outputs["room"]["doorId"].is_number() && outputs["key"].is_string());
    assert_eq!(outputs["key"], outputs["keyAsRead"]);
    for path in files::list(&folder, &[])? {
        let text = String::from_utf8_lossy(&fs::read(folder.join(&path))?).into_owned();
        let leaks = text.contains("hunter2") || text.contains("sandbox-masterKey");
        assert!(!leaks, "{} holds a secret", path.display());
    }
    assert_eq!(project.up()?.ops("left"), ["same"]);

    project.config("height", "2")?;
    assert_eq!(project.up()?.ops("left"), ["update"]);
    assert_eq!(project.outputs()?, outputs);
    project.config("room", "cellar")?;
    assert!(project.up()?.ops("left").contains(&"replace"));
    let left = project.state()?.resource("left")?.clone();
    assert_ne!(left.id(), outputs["id"].to_string());

    let resources = folder.join("resources");
    let [file] = &files::list(&resources, &[])?[..] else {
        panic!("the replaced shelf is still there");
    };
    let file = resources.join(file);
    files::write(
        &file,
        files::read(&file)?.replace("\"height\": 2", "\"height\": 9"),
    )?;
    project.refresh()?;
    assert_eq!(project.state()?.resource("left")?["outputs"]["height"], 9);
    assert_eq!(project.up()?.ops("left"), ["update"]);

    project.pulumi(&["stack", "select", "other"])?.ok()?;
    for (key, value) in [("height", "2"), ("room", "cellar"), ("adopt", left.id())] {
        project.config(key, value)?;
    }
    assert_eq!(project.up()?.ops("left"), ["import"]);
    project.destroy()?;
    assert!(!file.exists());

    project.pulumi(&["stack", "select", "sandbox"])?.ok()?;
    project.refresh()?;
    assert!(project.state()?.resource("left").is_err());
    Ok(())
}

#[test]
fn a_wrong_input_is_named_and_nothing_is_created() -> Result<()> {
    let project = shop_project("wrong-input", &PROGRAM.replace("\"pin\"", "\"pni\""))?;
    let run = project
        .pulumi(&["up", "--yes", "--skip-preview"])?
        .fails()?;
    assert!(
        run.text()
            .contains("`pni` is not in the schema; did you mean `pin`?"),
        "{run}"
    );
    assert!(!project.dir().join(".pulumi-sandbox/resources").exists());
    assert!(project.state()?.pending_operations.is_empty());
    Ok(())
}

#[test]
fn a_remote_component_has_outputs_children_and_methods() -> Result<()> {
    let program = include_str!("../../../fixtures/sandbox/component.rs");
    let project = shop_project("component", program)?;
    assert_eq!(
        project.preview()?.changes(),
        ["create Corner:nook", "create Shelf:nook"]
    );
    project.up()?;
    let outputs = project.outputs()?;
    assert_eq!(outputs["theme"], "sea");
    assert!(outputs["shelfRoom"].is_string() && outputs["description"]["text"].is_string());
    project.pulumi(&["preview", "--expect-no-changes"])?.ok()?;
    Ok(())
}

#[test]
fn a_parameterized_package_needs_no_plugin_even_after_a_fresh_clone() -> Result<()> {
    let mut schema: serde_json::Value = serde_json::from_str(super::SHOP)?;
    schema["parameterization"] = serde_json::json!({
        "baseProvider": {"name": "bridge", "version": "3.0.0"},
        "parameter": "c2hvcA==",
    });
    let (port, downloads) = fake_service()?;
    schema["pluginDownloadURL"] = format!("http://127.0.0.1:{port}").into();
    let mut project = Project::new("bridged")?;
    project.write("shop.json", schema.to_string())?;
    project.add_package(&project.dir().join("shop.json"), &[])?;
    project.write(
        "src/main.rs",
        include_str!("../../../fixtures/sandbox/parameterized.rs"),
    )?;

    fs::remove_dir_all(project.dir().join("sdks"))?;
    let run = project.use_sandbox().pulumi(&["preview"])?.fails()?;
    assert!(run.stderr.contains("pulumi install"), "{run}");
    project
        .command("pulumi")
        .args(["install", "--no-plugins"])
        .capture()?
        .ok()?;

    assert_eq!(project.up()?.changes(), ["create Shelf:left"]);
    let outputs = project.outputs()?;
    assert!(outputs["aisle"].is_number() && outputs["owner"].is_number());
    assert_eq!(project.destroy()?.changes(), ["delete Shelf:left"]);
    assert!(downloads.try_recv().is_err(), "a plugin was asked for");
    Ok(())
}
