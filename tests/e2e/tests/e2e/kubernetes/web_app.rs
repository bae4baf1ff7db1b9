//! `examples/kubernetes`, which has the SDK's own resources and an explicit provider.

use serde_json::{Value, json};
use testbed::{Project, Result, files};

use super::{Cluster, assert_hidden, project};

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
#[ignore = "the provider takes long to build: run `cargo xtask real`"]
fn a_web_app_is_deployed_updated_and_destroyed() -> Result<()> {
    let cluster = Cluster::start()?;
    let project = project("web-app", &cluster, &["apps-v1", "core-v1"])?;
    project.copy_example("kubernetes")?;
    project.warm_libraries("")?;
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

    let secrets = [
        "first-api-key",
        "Zmlyc3QtYXBpLWtleQ",
        "certificate-authority",
    ];
    assert_hidden(&project, &secrets)?;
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

    cluster.delete(&second[3])?;
    assert_eq!(project.refresh()?.ops("Service:web"), ["delete"]);
    assert_eq!(project.up()?.changes(), ["create Service:web"]);
    let third = paths(&project)?;
    let imported = import(&project, &cluster)?;

    let mut deleted = Vec::from(CREATED.map(|step| step.replace("create", "delete")));
    deleted.insert(0, "delete ConfigMap:legacy".into());
    assert_eq!(project.destroy()?.changes(), deleted);
    for path in first.iter().chain(&second).chain(&third).chain([&imported]) {
        assert_eq!(cluster.get(path)?, None, "{path} is left");
    }
    cluster.stop(&project)
}

/// Imports an object that Pulumi did not make, and returns its path in the API.
fn import(project: &Project, cluster: &Cluster) -> Result<String> {
    let (_, collection) = OBJECTS[0];
    let object = json!({"metadata": {"name": "legacy"}, "data": {"mode": "by-hand"}});
    cluster.create(collection, &object)?;
    let provider = project
        .state()?
        .resource("kubernetes:cluster")?
        .urn()
        .to_owned();
    let steps = project.steps(&[
        "import",
        "kubernetes:core/v1:ConfigMap",
        "legacy",
        "default/legacy",
        &format!("--provider=cluster={provider}"),
        "--protect=false",
        "--skip-preview",
        "--yes",
    ])?;
    assert_eq!(steps.ops("legacy"), ["import"]);
    let code = &steps.run.stdout;
    assert!(
        code.contains("ConfigMap") && code.contains(".register"),
        "{code}"
    );
    let legacy = project.state()?.resource("legacy")?.clone();
    assert_eq!(legacy["inputs"]["data"], object["data"]);
    Ok(format!("{collection}/legacy"))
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
    let get = |at: usize| cluster.object(&paths[at]);
    Ok([get(0)?, get(1)?, get(2)?, get(3)?])
}

fn assert_mounts(deployment: &Value, settings: &Value, secret: &Value) {
    let sources = &deployment["spec"]["template"]["spec"]["containers"][0]["envFrom"];
    let names = [settings, secret].map(|object| &object["metadata"]["name"]);
    assert_eq!(&sources[0]["configMapRef"]["name"], names[0]);
    assert_eq!(&sources[1]["secretRef"]["name"], names[1]);
}
