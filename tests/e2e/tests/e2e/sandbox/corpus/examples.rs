//! Each of our examples is deployed in the sandbox.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::ensure;
use serde_json::{Value, json};
use testbed::{Project, Result, checkout, files, tools};

use super::bundle::Bundle;
use super::{created, up};
use crate::conversion::corpus::{is_whole, schemas};

/// The examples that share one executable, each with its packages.
const BUNDLED: [(&str, &[&str]); 9] = [
    ("aws-web", &["aws"]),
    ("demo", &["acme"]),
    ("kubernetes", &["kubernetes"]),
    ("linode", &["linode"]),
    ("mistakes", &[]),
    ("terraform-postgresql", &["postgresql"]),
    ("terraform-random", &["random"]),
    ("three-clouds", &["google-native", "linode", "yandex"]),
    ("unit-tests", &["acme"]),
];

/// The schemas that those take from the corpus, each with its modules.
const SCHEMAS: [(&str, &[&str]); 5] = [
    ("aws.rebuilt", &["ec2", "iam", "lambda", "s3"]),
    ("google-native.rebuilt", &["compute-alpha", "compute-v1"]),
    ("kubernetes", &["apps-v1", "core-v1"]),
    ("linode", &[]),
    ("yandex", &[]),
];

/// The examples that need a build of their own. Each has a test below. A sample runs only that of
/// `service`, which the README shows.
const SEPARATE: [&str; 5] = ["component", "dynamic", "service", "stacks", "terraform-aws"];

/// The examples whose schema only a real provider has. Its own test deploys each in the sandbox.
const WITH_REAL_PROVIDERS: [&str; 2] = ["kubernetes-addons", "kubernetes-operator"];

const NOT_PROGRAMS: [&str; 2] = ["policy-pack", "provider"];

fn example(name: &str) -> PathBuf {
    checkout::root().join("examples").join(name)
}

/// Returns a stack's file, with a value for each key that some example requires.
fn settings() -> Value {
    let keys = [
        "analystPassword",
        "apiKey",
        "dbPassword",
        "image",
        "kubeconfig",
        "ownerPassword",
        "rootPass",
        "token",
    ];
    json!({"config": BTreeMap::from(keys.map(|key| (key, "correct-horse")))})
}

#[test]
fn every_example_is_listed() -> Result<()> {
    let listed = BUNDLED.map(|it| it.0).into_iter().chain(SEPARATE);
    let listed: BTreeSet<_> = listed
        .chain(WITH_REAL_PROVIDERS)
        .chain(NOT_PROGRAMS)
        .map(example)
        .collect();
    let folders = std::fs::read_dir(example(""))?
        .flatten()
        .map(|entry| entry.path());
    assert_eq!(
        BTreeSet::from_iter(folders.filter(|path| path.is_dir())),
        listed
    );
    Ok(())
}

#[test]
#[ignore = "needs ../shared"]
fn the_examples_that_need_only_sdks_deploy() -> Result<()> {
    let mut sources = BTreeMap::<_, BTreeMap<_, _>>::new();
    for (name, _) in BUNDLED {
        let folder = example(name).join("src");
        for file in files::sources(&folder)? {
            let code = files::read(&folder.join(&file))?;
            sources
                .entry(name)
                .or_default()
                .insert(file.display().to_string(), code);
        }
    }
    let mut project = Project::empty("bundled-examples")?;
    project.put_on_path(&tools::bridge()?);
    project.scaffold()?;
    add_packages(
        &project,
        &String::from_iter(sources.values().flat_map(|it| it.values().cloned())),
    )?;
    let bundle = Bundle::build(
        &mut project,
        sources.iter().map(|(name, files)| (*name, files)),
    )?;

    let schema = |package: &&str| project.dir().join(format!("sdks/{package}/schema.json"));
    let mut failures = String::new();
    for (name, packages) in BUNDLED {
        let deployed = bundle.project(name, &settings())?;
        deployed.write("approved", "")?;
        let run = up(&deployed, &Vec::from_iter(packages.iter().map(schema)), &[])?;
        match (run.status.success(), created(&run)) {
            (true, count @ 1..) => println!("{name}: {count} resources"),
            _ => failures += &format!("{name}: {run}\n"),
        }
    }
    ensure!(failures.is_empty(), "{failures}");
    Ok(())
}

/// Adds the SDKs. Those of real providers have only the resources that are named in `code`.
fn add_packages(project: &Project, code: &str) -> Result<()> {
    let words: BTreeSet<_> = code.split(|c: char| !c.is_alphanumeric()).collect();
    let is_named = |token: &str| {
        let mut parts = token.split(':').skip(1);
        let module = parts.next().and_then(|it| it.split('/').next());
        module.is_some_and(|it| it == "index" || words.contains(it))
            && parts.all(|it| words.contains(it))
    };
    let cut = schemas::cut(&SCHEMAS.map(|it| it.0), code, is_named)?;
    for (name, modules) in SCHEMAS {
        let file = project.dir().join(format!("{name}.json"));
        files::copy(&cut[name.trim_end_matches(".rebuilt")], &file)?;
        project.add_package(&file, modules)?;
    }
    project.add_package(&example("demo/acme.json"), &[])?;
    for provider in [tools::terraform_postgresql()?, tools::terraform_random()?] {
        project.add_package(&tools::bridge()?, &[&provider.to_string_lossy()])?;
    }
    Ok(())
}

fn workspace(name: &str) -> Result<Project> {
    let project = Project::empty(name)?;
    project.copy_example(name)?;
    project.write("Pulumi.sandbox.yaml", settings().to_string())?;
    project.pulumi(&["install", "--no-plugins"])?.ok()?;
    Ok(project)
}

#[test]
#[ignore = "slow to build: run `cargo xtask corpus`"]
fn component() -> Result<()> {
    if !is_whole() {
        return Ok(());
    }
    let project = workspace("component")?;
    project.add_package(&example("demo/acme.json"), &[])?;
    project.cargo_pulumi_in("web", &["add", "acme"])?.ok()?;
    project.warm_libraries("web")?;
    assert!(created(&up(&project, &[], &[])?.ok()?) > 0);
    Ok(())
}

/// The program's own provider gives its schema, and is then simulated like any other.
#[test]
#[ignore = "slow to build: run `cargo xtask corpus`"]
fn dynamic() -> Result<()> {
    if !is_whole() {
        return Ok(());
    }
    let project = Project::new("dynamic")?;
    project.copy_example("dynamic")?;
    project.use_libraries(&["provider"])?;
    project.write("Pulumi.sandbox.yaml", settings().to_string())?;
    let plugin = "plugins:\n  providers:\n    - name: dynamic\n      path: .\n";
    project.write("Pulumi.yaml", project.read("Pulumi.yaml")? + plugin)?;
    // The engine refuses this command inside a folder that is both a project and a plugin.
    let get_schema = ["package", "get-schema", "./dynamic"];
    let schema = project.pulumi_in("..", &get_schema)?.ok()?;
    project.write("dynamic.json", schema.stdout)?;
    assert_eq!(
        created(&up(&project, &["dynamic.json".into()], &[])?.ok()?),
        2
    );
    assert!(!project.dir().join("register").exists(), "its code ran");
    Ok(())
}

/// In `examples/service`, the Deployment gets the image, and the ConfigMap and the Secret get their own
/// settings.
#[test]
#[ignore = "needs ../shared"]
fn service() -> Result<()> {
    let mut project = workspace("service")?;
    let used = ["apps/v1:Deployment", "core/v1:ConfigMap", "core/v1:Secret"];
    let is_used = |token: &str| used.iter().any(|it| token.ends_with(it));
    let cut = schemas::cut(&["kubernetes"], &used.concat(), is_used)?;
    let schema = project.dir().join("kubernetes.json");
    files::copy(&cut["kubernetes"], &schema)?;
    project.add_package(&schema, &["apps-v1", "core-v1"])?;
    project.warm_libraries("")?;
    project.use_sandbox();
    project.config("repository", "registry.invalid/api")?;
    project.secret_config("apiKey", "battery-staple")?;
    project.up()?;

    let state = project.state()?;
    let inputs = |name| anyhow::Ok(state.resource(name)?["inputs"].clone());
    let plain = json!({"GREETING": "Hello from sandbox!"});
    assert_eq!(inputs("ConfigMap:api")?["data"], plain);
    assert!(inputs("Secret:api")?.to_string().contains("battery-staple"));
    assert!(!project.stored_state()?.contains("battery-staple"));
    let deployment = inputs("Deployment:api")?.to_string();
    assert!(deployment.contains("registry.invalid/api@sha256:"));
    Ok(())
}

/// One project's sandbox gives its outputs to the other's.
#[test]
#[ignore = "slow to build: run `cargo xtask corpus`"]
fn stacks() -> Result<()> {
    if !is_whole() {
        return Ok(());
    }
    let mut project = workspace("stacks")?;
    project.warm_libraries("")?;
    project.use_sandbox();
    let platform = json!({"config": {"domain": "acme.test", "registry": {"password": "horse"}}});
    project.write("platform/Pulumi.sandbox.yaml", platform.to_string())?;
    project
        .pulumi_in("platform", &["up", "--yes", "--skip-preview"])?
        .ok()?;
    let outputs = project.pulumi_in("platform", &["stack", "output", "--json"])?;
    project.write("platform.json", outputs.ok()?.stdout)?;

    up(
        &project,
        &[],
        &["--outputs=acme/platform/sandbox=platform.json"],
    )?
    .ok()?;
    let registry = "sandbox-placeholder@registry.acme.test";
    let expected = json!({"registry": registry, "range": "10.1.0.0/16", "port": 443});
    assert_eq!(project.outputs()?, expected);
    Ok(())
}

#[test]
#[ignore = "slow to build: run `cargo xtask corpus`"]
fn terraform_aws() -> Result<()> {
    if !is_whole() {
        return Ok(());
    }
    let project = Project::new("terraform-aws")?;
    project.copy_example("terraform-aws")?;
    let groups = [
        "dynamodb", "iam", "lambda", "s3", "security", "sqs", "subnet", "vpc",
    ];
    project.add_package(&checkout::bridged_schema("aws")?, &groups)?;
    project.write("Pulumi.sandbox.yaml", settings().to_string())?;
    assert_eq!(created(&up(&project, &[], &[])?.ok()?), 10);
    Ok(())
}
