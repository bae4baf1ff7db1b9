//! `examples/kubernetes-addons`, which has Helm, YAML manifests and untyped custom resources.

use serde_json::json;
use testbed::{Project, Result};

use super::{Cluster, assert_hidden, deploy_in_sandbox, project};

const TOKEN: [&str; 2] = ["correct-horse", "Y29ycmVjdC1ob3JzZQ"];

const TEAM: &str = "/api/v1/namespaces/team";
const QUEUES: &str = "/apis/example.com/v1/namespaces/team/queues";
const DEFINITION: &str =
    "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/queues.example.com";

fn queue(name: &str) -> String {
    format!("{QUEUES}/{name}")
}

#[test]
#[ignore = "the provider takes long to build: run `cargo xtask real`"]
fn charts_manifests_and_custom_resources_go_through_their_whole_life_cycle() -> Result<()> {
    let cluster = Cluster::start()?;
    let modules = ["apiextensions", "helm-v3", "helm-v4", "yaml-v2"];
    let project = project("addons", &cluster, &modules)?;
    project.copy_example("kubernetes-addons")?;
    project.warm_libraries("")?;
    project.secret_config("token", TOKEN[0])?;

    create(&project, &cluster)?;
    edit(&project, &cluster)?;
    refresh_and_import(&project, &cluster)?;
    remove_the_patch(&project, &cluster)?;
    assert_hidden(&project, &TOKEN)?;
    project.destroy()?;
    assert_eq!([cluster.get(TEAM)?, cluster.get(DEFINITION)?], [None, None]);

    project.copy_example("kubernetes-addons")?;
    deploy_in_sandbox(&project, "token")?;
    cluster.stop(&project)
}

fn create(project: &Project, cluster: &Cluster) -> Result<()> {
    let planned = project.preview()?;
    for label in [
        "Namespace:team:team",
        "CustomResourceDefinition:queues:queues.example.com",
        "Release:staging",
        "Queue:orders",
        "QueuePatch:retention",
    ] {
        assert_eq!(planned.ops(label), ["create"], "{label}: {}", planned.run);
    }
    assert_eq!(cluster.get(TEAM)?, None);

    let created = project.up()?;
    assert!(!created.run.text().contains(TOKEN[0]), "{}", created.run);
    let orders = cluster.object(&queue("orders"))?;
    assert_eq!(orders["spec"], json!({"size": 1, "password": TOKEN[0]}));
    let patched = cluster.object(&queue("queues-default"))?;
    assert_eq!(patched["spec"], json!({"size": 1, "retention": "7d"}));
    for release in ["queues", "staging"] {
        let token = cluster.object(&format!("{TEAM}/secrets/{release}-token"))?;
        assert_eq!(token["data"]["token"], format!("{}==", TOKEN[1]));
    }
    let index = cluster.object(&format!("{TEAM}/configmaps/index"))?;
    assert_eq!(index["data"]["orders"], orders["metadata"]["uid"]);

    let state = project.state()?;
    let token = &state.resource("Queue:orders")?["type"];
    assert_eq!(token, "kubernetes:example.com/v1beta1:Queue");
    assert_hidden(project, &TOKEN)?;
    assert_eq!(project.up()?.changes(), [""; 0]);
    Ok(())
}

/// Changes a value, a manifest, and the version of an API.
fn edit(project: &Project, cluster: &Cluster) -> Result<()> {
    let before = cluster.object(&queue("orders"))?;
    project.config("size", "5")?;
    project.edit("team.yaml", "bronze", "gold")?;
    project.edit("src/main.rs", "example.com/v1beta1", "example.com/v1")?;
    let steps = project.up()?;
    for label in ["Queue:orders", "QueuePatch:retention", "Release:staging"] {
        assert_eq!(steps.ops(label), ["update"], "{label}: {}", steps.run);
    }
    let after = cluster.object(&queue("orders"))?;
    assert_eq!(after["metadata"]["uid"], before["metadata"]["uid"]);
    for name in ["orders", "queues-default", "staging-default"] {
        assert_eq!(cluster.object(&queue(name))?["spec"]["size"], 5, "{name}");
    }
    let worker = cluster.object(&format!("{TEAM}/serviceaccounts/worker"))?;
    assert_eq!(worker["metadata"]["labels"]["tier"], "gold");
    Ok(())
}

fn refresh_and_import(project: &Project, cluster: &Cluster) -> Result<()> {
    cluster.set_status(&queue("orders"), json!({"length": 12}))?;
    project.refresh()?;

    let mut legacy = json!({"apiVersion": "example.com/v1", "kind": "Queue", "spec": {"size": 5}});
    legacy["metadata"] = json!({"name": "legacy"});
    cluster.create(QUEUES, &legacy)?;
    let before = cluster.object(&queue("legacy"))?;
    project.config("adopt", "legacy")?;
    let steps = project.up()?;
    assert_eq!(
        steps.ops("adopted").first(),
        Some(&"import"),
        "{}",
        steps.run
    );
    let after = cluster.object(&queue("legacy"))?;
    assert_eq!(after["metadata"]["uid"], before["metadata"]["uid"]);
    assert_eq!(project.outputs()?["status"], json!({"length": 12}));
    Ok(())
}

/// Reads the chart's queue in place of patching it.
fn remove_the_patch(project: &Project, cluster: &Cluster) -> Result<()> {
    project.edit("src/main.rs", "CustomResourcePatch::", "CustomResource::")?;
    let registers = r#".register_with(&ctx, "retention","#;
    let reads = r#".get_with(&ctx, "read", "team/queues-default","#;
    project.edit("src/main.rs", registers, reads)?;
    assert_eq!(project.up()?.ops("QueuePatch:retention"), ["delete"]);
    let left = cluster.object(&queue("queues-default"))?;
    assert_eq!(left["spec"], json!({"size": 5}));
    let read = project.state()?.resource("Queue:read")?.clone();
    assert_eq!(read["outputs"]["metadata"]["uid"], left["metadata"]["uid"]);
    Ok(())
}
