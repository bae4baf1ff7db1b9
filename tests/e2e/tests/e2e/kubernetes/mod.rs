//! `examples/kubernetes`, on the real provider and a real API server.

mod cluster;

use anyhow::Context;
use serde_json::Value;
use testbed::{Project, Result, files, tools};

use self::cluster::Cluster;

/// The label of each object in the engine, and its collection in the API.
const OBJECTS: [(&str, &str); 4] = [
    ("ConfigMap:web", "/api/v1/namespaces/default/configmaps"),
    (
        "Deployment:web",
        "/apis/apps/v1/namespaces/default/deployments",
    ),
    ("Secret:web", "/api/v1/namespaces/default/secrets"),
    ("Service:web", "/api/v1/namespaces/default/services"),
];

const CREATED: [&str; 5] = [
    "create ConfigMap:web",
    "create Deployment:web",
    "create Secret:web",
    "create Service:web",
    "create kubernetes:cluster",
];

#[test]
#[ignore = "the provider takes long to build: run `cargo xtask kubernetes`"]
fn a_web_app_is_deployed_updated_and_destroyed() -> Result<()> {
    let cluster = Cluster::start()?;
    let provider = tools::kubernetes_provider()?;
    let mut project = Project::new("kubernetes-app")?;
    project
        .put_on_path(&provider)
        .env("KUBECONFIG", cluster.kubeconfig());
    project.copy_example("kubernetes")?;
    project.add_package(&provider, &["apps-v1", "core-v1"])?;
    project.init_stack()?;
    project.config("pulumi:disable-default-providers", r#"["kubernetes"]"#)?;
    project.secret_config("kubeconfig", &files::read(&cluster.kubeconfig())?)?;
    project.secret_config("apiKey", "first-api-key")?;

    assert_eq!(project.preview()?.changes(), CREATED);
    assert_eq!(project.up()?.changes(), CREATED);
    let first = paths(&project)?;
    let [settings, deployment, secret, service] = live(&cluster, &first)?;
    assert_eq!(settings["data"]["GREETING"], "hello");
    assert_eq!(secret["data"]["API_KEY"], "Zmlyc3QtYXBpLWtleQ==");
    assert_eq!(deployment["spec"]["replicas"], 2);
    assert_mounts(&deployment, &settings, &secret);
    assert_eq!(service["spec"]["ports"][0]["port"], 80);
    assert_eq!(service["spec"]["ports"][0]["targetPort"], "http");
    assert_eq!(
        service["spec"]["selector"],
        deployment["spec"]["template"]["metadata"]["labels"]
    );
    assert_eq!(project.outputs()?["address"], service["spec"]["clusterIP"]);

    let stored = project.stored_state()?;
    for secret in [
        "first-api-key",
        "Zmlyc3QtYXBpLWtleQ",
        "certificate-authority",
    ] {
        assert!(!stored.contains(secret), "the state reveals {secret}");
    }
    assert_eq!(project.up()?.changes(), [""; 0]);

    // The provider replaces a ConfigMap or a Secret whose data changes, so that pods restart.
    project.config("replicas", "3")?;
    project.config("greeting", "здравствуй")?;
    project.config("port", "8080")?;
    project.secret_config("apiKey", "second-api-key")?;
    let steps = project.up()?;
    for replaced in ["ConfigMap:web", "Secret:web"] {
        let ops = ["create-replacement", "replace", "delete-replaced"];
        assert_eq!(steps.ops(replaced), ops, "{}", steps.run);
    }
    for updated in ["Deployment:web", "Service:web"] {
        assert_eq!(steps.ops(updated), ["update"], "{}", steps.run);
    }
    let second = paths(&project)?;
    let [settings, deployment, secret, service] = live(&cluster, &second)?;
    assert_eq!(settings["data"]["GREETING"], "здравствуй");
    assert_eq!(secret["data"]["API_KEY"], "c2Vjb25kLWFwaS1rZXk=");
    assert_eq!(deployment["spec"]["replicas"], 3);
    assert_mounts(&deployment, &settings, &secret);
    assert_eq!(service["spec"]["ports"][0]["port"], 8080);

    let deleted = CREATED.map(|step| step.replace("create", "delete"));
    assert_eq!(project.destroy()?.changes(), deleted);
    for path in first.iter().chain(&second) {
        assert_eq!(cluster.get(path)?, None, "{path} is left");
    }
    Ok(())
}

/// Where the API server keeps each of [`OBJECTS`], by the names in the stack's state.
fn paths(project: &Project) -> Result<Vec<String>> {
    let state = project.state()?;
    let path = |&(label, collection): &(&str, &str)| {
        let name = state.resource(label)?.id().trim_start_matches("default/");
        Ok(format!("{collection}/{name}"))
    };
    OBJECTS.iter().map(path).collect()
}

fn live(cluster: &Cluster, paths: &[String]) -> Result<[Value; 4]> {
    let get = |at: usize| {
        let object = cluster.get(&paths[at])?;
        object.with_context(|| format!("the server has no {}", paths[at]))
    };
    Ok([get(0)?, get(1)?, get(2)?, get(3)?])
}

fn assert_mounts(deployment: &Value, settings: &Value, secret: &Value) {
    let sources = &deployment["spec"]["template"]["spec"]["containers"][0]["envFrom"];
    let names = [settings, secret].map(|object| &object["metadata"]["name"]);
    assert_eq!(&sources[0]["configMapRef"]["name"], names[0]);
    assert_eq!(&sources[1]["secretRef"]["name"], names[1]);
}
