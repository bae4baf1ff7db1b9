//! `examples/kubernetes-operator`, which registers the types of `kube` and `k8s-openapi`.

use serde_json::json;
use testbed::Result;

use super::{Cluster, assert_hidden, deploy_in_sandbox, project};

/// The arguments of `cargo add`. Only this scratch project depends on these crates.
const DEPENDENCIES: [&str; 5] = [
    "kube@=5.3.0 --no-default-features --features=derive",
    "k8s-openapi@=0.29.0 --features=v1_34",
    "schemars@1",
    "serde@1 --features=derive",
    "serde_json@1",
];

const ORDERS: &str = "/apis/example.com/v1/namespaces/default/databases/orders";

const CREATED: [&str; 3] = [
    "create CustomResourceDefinition:databases",
    "create Database:orders",
    "create Secret:login",
];

#[test]
#[ignore = "the provider takes long to build: run `cargo xtask real`"]
fn an_operators_own_types_register_as_they_are() -> Result<()> {
    let cluster = Cluster::start()?;
    let project = project("operator", &cluster, &["apiextensions"])?;
    project.copy_example("kubernetes-operator")?;
    for dependency in DEPENDENCIES {
        let add = Vec::from_iter(["add"].into_iter().chain(dependency.split(' ')));
        project.cargo(&add)?.ok()?;
    }
    project.warm_libraries("")?;
    project.secret_config("password", "correct-horse")?;

    assert_eq!(project.preview()?.changes(), CREATED);
    assert_eq!(project.up()?.changes(), CREATED);
    let state = project.state()?;
    let name = state.resource("login")?.id().trim_start_matches("default/");
    let login = format!("/api/v1/namespaces/default/secrets/{name}");
    let data = json!({"user": "b3JkZXJzLWFkbWlu", "password": "Y29ycmVjdC1ob3JzZQ=="});
    assert_eq!(cluster.object(&login)?["data"], data);
    let spec = json!({"replicas": 1, "secretName": name, "extensions": ["citext"]});
    assert_eq!(cluster.object(ORDERS)?["spec"], spec);
    let dependencies = state.resource("orders")?.property_dependencies("spec");
    assert_eq!(dependencies, ["Secret:login"]);
    let definition =
        "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/databases.example.com";
    let definition = cluster.object(definition)?.to_string();
    assert!(definition.contains(r#""x-kubernetes-list-type":"set""#));
    // All of a `Secret`'s data is secret, and not only what came from a secret.
    let secrets = [
        "correct-horse",
        "Y29ycmVjdC1ob3JzZQ",
        "orders-admin",
        "b3JkZXJz",
    ];
    assert_hidden(&project, &secrets)?;
    assert!(project.outputs()?["endpoint"].is_null());
    assert_eq!(project.up()?.changes(), [""; 0]);

    cluster.set_status(ORDERS, json!({"endpoint": "orders:5432"}))?;
    project.refresh()?;
    project.config("replicas", "3")?;
    assert_eq!(project.up()?.changes(), ["update Database:orders"]);
    assert_eq!(cluster.object(ORDERS)?["spec"]["replicas"], 3);
    assert_eq!(project.outputs()?["endpoint"], "orders:5432");
    assert_hidden(&project, &secrets)?;

    assert_eq!(project.destroy()?.changes().len(), CREATED.len());
    assert_eq!([cluster.get(ORDERS)?, cluster.get(&login)?], [None, None]);
    deploy_in_sandbox(&project, "password")?;
    cluster.stop(&project)
}
