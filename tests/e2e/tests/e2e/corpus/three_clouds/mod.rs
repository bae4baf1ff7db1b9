//! `examples/three-clouds` in the sandbox, from the first preview to the last deletion.
//!
//! It is one test, because each part starts from the stack that the last one left, and because
//! its three SDKs take longer to compile than the rest takes to run.

mod declared;
mod existing;
mod sdk;

use std::path::PathBuf;

use anyhow::Context;
use serde_json::{Value, json};
use testbed::{Project, Resource, Result, checkout, files};

const MANAGER: &str = "RegionInstanceGroupManager:web";
const NODES: &str = "NodeTemplate:licensed";
const RESERVATION: &str = "Reservation:web";
const ZONAL: &str = "KubernetesCluster:zonal";
const REGIONAL: &str = "KubernetesCluster:regional";
const ASSIGNMENT: &str = "PlacementGroupAssignment:my-assignment";

/// The resources that the example is about.
const MAIN: [&str; 6] = [MANAGER, NODES, RESERVATION, ZONAL, REGIONAL, ASSIGNMENT];

/// The resources that those need.
const SUPPORTING: [&str; 15] = [
    "HealthCheck:web",
    "IamServiceAccount:cluster",
    "IamServiceAccount:nodes",
    "Instance:my-inst",
    "InstanceTemplate:canary",
    "InstanceTemplate:stable",
    "KmsSymmetricKey:secrets",
    "Network:web",
    "PlacementGroup:my-pg",
    "ResourcemanagerFolderIamMember:cluster",
    "VpcNetwork:main",
    "VpcSecurityGroup:masters",
    "VpcSubnet:ru-central1-a",
    "VpcSubnet:ru-central1-b",
    "VpcSubnet:ru-central1-d",
];

#[test]
#[ignore = "needs ../shared"]
fn resources_of_three_clouds_go_through_their_whole_life_cycle() -> Result<()> {
    let mut project = Project::new("three-clouds")?;
    project.copy_example("three-clouds")?;
    let google = checkout::corpus_schema("google-native.rebuilt")?;
    project.add_package(&google, &["compute-alpha", "compute-v1"])?;
    project.add_package(&checkout::corpus_schema("yandex")?, &[])?;
    project.add_package(&checkout::corpus_schema("linode")?, &[])?;
    project.use_sandbox();

    create(&project)?;
    declared::state_holds_what_the_program_says(&project)?;
    update(&project)?;
    replace(&project)?;
    refresh(&project)?;
    existing::import_with_the_cli(&project)?;
    existing::get_and_import_in_a_program(&project)?;
    destroy(&project)?;
    sdk::docs_hold_descriptions_and_import_notes(&project)?;
    sdk::a_missing_required_input_does_not_compile(&project)
}

fn create(project: &Project) -> Result<()> {
    let created = steps(&["create"], &[&MAIN[..], &SUPPORTING].concat());
    assert_eq!(project.preview()?.changes(), created);
    assert_eq!(stored(project)?, [] as [PathBuf; 0], "a preview made these");
    assert_eq!(project.up()?.changes(), created);
    assert_eq!(stored(project)?.len(), created.len());
    assert_settled(project)
}

fn update(project: &Project) -> Result<()> {
    let before = project.state()?;
    project.config("size", "6")?;
    project.config("team", "payments")?;
    project.config("compliantOnly", "true")?;
    assert_eq!(project.preview()?.changes(), steps(&["update"], &MAIN));
    let up = project.up()?;
    assert_eq!(up.changes(), steps(&["update"], &MAIN));

    let after = project.state()?;
    for (name, path, value) in [
        (MANAGER, "/targetSize", json!(6)),
        (NODES, "/nodeAffinityLabels/team", json!("payments")),
        (RESERVATION, "/specificReservation/count", json!("6")),
        (ZONAL, "/labels/team", json!("payments")),
        (REGIONAL, "/labels/team", json!("payments")),
        (ASSIGNMENT, "/compliantOnly", json!(true)),
    ] {
        let resource = after.resource(name)?;
        assert_eq!(resource["outputs"].pointer(path), Some(&value), "{name}");
        assert_eq!(resource.id(), before.resource(name)?.id(), "{name}");
        let property = path.split('/').nth(1);
        assert_eq!(
            up.step(name)?.metadata["diffs"],
            json!([property]),
            "{name}"
        );
    }
    assert_settled(project)
}

/// The schema says that these are replaced when their region or their zone changes.
fn replace(project: &Project) -> Result<()> {
    let before = project.state()?;
    project.config("region", "europe-west4")?;
    let ops = ["create-replacement", "replace", "delete-replaced"];
    let replaced = [MANAGER, NODES, RESERVATION];
    assert_eq!(project.preview()?.changes(), steps(&ops, &replaced));
    let up = project.up()?;
    assert_eq!(up.changes(), steps(&ops, &replaced));
    assert_eq!(up.ops(MANAGER), ops);
    assert_eq!(up.step(MANAGER)?.metadata["keys"], json!(["region"]));

    let after = project.state()?;
    assert_eq!(
        after.resource(MANAGER)?["outputs"]["region"],
        "europe-west4"
    );
    for name in replaced {
        assert_ne!(after.resource(name)?.id(), before.resource(name)?.id());
    }
    assert_eq!(stored(project)?.len(), MAIN.len() + SUPPORTING.len());
    assert_settled(project)
}

fn refresh(project: &Project) -> Result<()> {
    assert_eq!(project.refresh()?.changes(), [""; 0]);

    // Behind Pulumi's back, someone resizes the group and deletes the assignment.
    let state = project.state()?;
    let (file, mut manager) = in_sandbox(project, state.resource(MANAGER)?)?;
    manager["inputs"]["targetSize"] = json!(40);
    files::write(&file, manager.to_string())?;
    std::fs::remove_file(in_sandbox(project, state.resource(ASSIGNMENT)?)?.0)?;

    let found = [format!("delete {ASSIGNMENT}"), format!("update {MANAGER}")];
    assert_eq!(project.refresh()?.changes(), found);
    assert_eq!(
        project.state()?.resource(MANAGER)?["outputs"]["targetSize"],
        40
    );
    let mended = [format!("create {ASSIGNMENT}"), format!("update {MANAGER}")];
    assert_eq!(project.up()?.changes(), mended);
    assert_eq!(
        project.state()?.resource(MANAGER)?["outputs"]["targetSize"],
        6
    );
    Ok(())
}

fn destroy(project: &Project) -> Result<()> {
    let destroy = project.destroy()?;
    let all = [&MAIN[..], &SUPPORTING].concat();
    assert_eq!(destroy.changes(), steps(&["delete"], &all));
    assert_eq!(project.state()?.resources, []);
    assert_eq!(stored(project)?, [] as [PathBuf; 0]);
    Ok(())
}

fn assert_settled(project: &Project) -> Result<()> {
    let up = project.up()?;
    assert_eq!(up.changes(), [""; 0]);
    for name in MAIN {
        assert_eq!(up.ops(name), ["same"], "{name}");
    }
    Ok(())
}

/// Each operation on each resource, as `Steps::changes` lists them.
fn steps(ops: &[&str], names: &[&str]) -> Vec<String> {
    let each = |op| names.iter().map(move |name| format!("{op} {name}"));
    let mut steps: Vec<_> = ops.iter().flat_map(each).collect();
    steps.sort();
    steps
}

/// The files in which the sandbox keeps its resources.
fn stored(project: &Project) -> Result<Vec<PathBuf>> {
    let dir = project.dir().join(".pulumi-sandbox/resources");
    let all = match dir.exists() {
        true => files::list(&dir, &[])?,
        false => Vec::new(),
    };
    let in_a_type = all
        .into_iter()
        .filter(|file| file.components().count() == 2);
    let resources = in_a_type.filter(|file| file.extension() == Some("json".as_ref()));
    Ok(resources.map(|file| dir.join(file)).collect())
}

/// The sandbox's file for a resource, and what it holds.
fn in_sandbox(project: &Project, resource: &Resource) -> Result<(PathBuf, Value)> {
    let mut stored = stored(project)?.into_iter();
    let file = stored.find(|file| file.file_stem() == Some(resource.id().as_ref()));
    let file = file.with_context(|| format!("the sandbox lacks {}", resource.urn()))?;
    let content = serde_json::from_str(&files::read(&file)?)?;
    Ok((file, content))
}
