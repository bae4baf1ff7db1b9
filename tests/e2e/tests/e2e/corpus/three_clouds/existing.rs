//! Resources that exist already: `get`, and both kinds of import.

use serde_json::json;
use testbed::{Project, Result};

use super::{ASSIGNMENT, MAIN, MANAGER, NODES, REGIONAL, RESERVATION, ZONAL};
use super::{assert_settled, steps};

const PROGRAM: &str = include_str!("../../../../fixtures/corpus/existing.rs");

/// The stack forgets its resources, and `pulumi import` brings them back as the program has them.
pub fn import_with_the_cli(project: &Project) -> Result<()> {
    let before = project.state()?;
    let mut resources = Vec::new();
    for name in MAIN {
        let resource = before.resource(name)?;
        project
            .pulumi(&["state", "delete", "--yes", resource.urn()])?
            .ok()?;
        let name = name.split(':').nth(1);
        resources.push(json!({ "type": resource["type"], "name": name, "id": resource.id() }));
    }
    project.write("import.json", json!({ "resources": resources }).to_string())?;
    let import = project.steps(&[
        "import",
        "--file=import.json",
        "--yes",
        "--skip-preview",
        "--protect=false",
        "--generate-code=false",
    ])?;
    assert_eq!(import.changes(), steps(&["import"], &MAIN));
    assert_settled(project)?;

    let after = project.state()?;
    for name in MAIN {
        let (before, after) = (before.resource(name)?, after.resource(name)?);
        assert_eq!(
            (after.id(), &after["outputs"]),
            (before.id(), &before["outputs"])
        );
    }
    Ok(())
}

/// Another program, on another stack, reads the example's resources and adopts one of them.
pub fn get_and_import_in_a_program(project: &Project) -> Result<()> {
    let owned = project.state()?;
    let example = project.read("src/main.rs")?;
    project.write("src/main.rs", PROGRAM)?;
    let on_stack = |args: &[&'static str]| [args, &["--stack", "reader"]].concat();
    for (key, name) in [
        ("manager", MANAGER),
        ("nodes", NODES),
        ("reservation", RESERVATION),
        ("zonal", ZONAL),
        ("regional", REGIONAL),
        ("assignment", ASSIGNMENT),
        ("group", "PlacementGroup:my-pg"),
    ] {
        let id = owned.resource(name)?.id();
        let set = ["config", "set", "--stack", "reader", "--plaintext", key, id];
        project.pulumi(&set)?.ok()?;
    }

    let mut expected = vec!["import PlacementGroup:my-pg".to_owned()];
    expected.extend(steps(&["read"], &MAIN));
    assert_eq!(project.steps(&on_stack(&["preview"]))?.changes(), expected);
    let up = project.steps(&on_stack(&["up", "--yes", "--skip-preview"]))?;
    assert_eq!(up.changes(), expected);

    // The state given to `get` reaches the engine. These two have it; the others have none.
    let given = |name| up.step(name).map(|step| &step.metadata["new"]["inputs"]);
    assert_eq!(given(REGIONAL)?, &json!({ "releaseChannel": "STABLE" }));
    assert_eq!(given(ASSIGNMENT)?, &json!({ "compliantOnly": true }));
    assert_eq!(given(ZONAL)?, &json!({}));

    let of = |name| owned.resource(name).map(|resource| &resource["outputs"]);
    let id = |name| owned.resource(name).map(|resource| resource.id());
    assert_eq!(
        project
            .pulumi(&on_stack(&["stack", "output", "--json"]))?
            .json()?,
        json!({
            "canaryPercent": 10,
            "team": "payments",
            "reserved": 6,
            "linodeId": of(ASSIGNMENT)?["linodeId"],
            "thirdZone": "ru-central1-d",
            "secondOfList": id(REGIONAL)?,
            "zonalOfMap": of(ZONAL)?["master"]["externalV4Endpoint"],
            "areClusters": [false, true, true, false],
            "groupId": id("PlacementGroup:my-pg")?,
        })
    );

    // What was only read is let go, and the imported group was marked to be kept.
    let destroy = project.steps(&on_stack(&["destroy", "--yes", "--skip-preview"]))?;
    for name in MAIN {
        assert_eq!(destroy.ops(name), ["discard"]);
    }
    project.write("src/main.rs", example)?;
    assert_eq!(project.refresh()?.changes(), [""; 0]);
    Ok(())
}
