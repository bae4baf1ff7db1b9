//! One AWS program in Rust and on the official Python SDK must ask the same of the engine.
//!
//! The engine logs each request that it gets, and those logs are compared. The only provider is
//! the sandbox's, serving the AWS schema.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::{Map, Value, json};
use testbed::{CommandExt, Project, Result, SandboxProvider, checkout, files, tools};

const RUST: &str = include_str!("../../../fixtures/corpus/parity/main.rs");
const PYTHON: &str = include_str!("../../../fixtures/corpus/parity/program.py");
const PASSWORD: &str = "correct-horse";
const SECRET_SIGNATURE: &str = "1b47061264138c4ac30d75fd1eb44270";

/// The fields of a request that describe the SDK or the source file, and not the resource.
const NOT_COMPARED: [&str; 6] = [
    "acceptOutputValues",
    "acceptsByteString",
    "aliasSpecs",
    "parentStackTraceHandle",
    "sourcePosition",
    "stackTrace",
];

/// Every place in which the two differ, and why.
const DIFFERENCES: [&str; 10] = [
    // Python loses a dependency in two places: in a preview, that of a function's unknown
    // argument; and always, that of the id given to `get`.
    r#"preview: aws:lambda/function:Function worker /propertyDependencies/role/urns: Rust ["urn:pulumi:dev::parity::aws:iam/role:Role::worker"], Python null"#,
    r#"preview: aws:s3/bucket:Bucket shared /dependencies: Rust ["urn:pulumi:dev::parity::aws:s3/bucket:Bucket::site"], Python null"#,
    r#"up: aws:s3/bucket:Bucket shared /dependencies: Rust ["urn:pulumi:dev::parity::aws:s3/bucket:Bucket::site"], Python null"#,
    // Python sends a provider's configuration as JSON text. Like Go, we send the values.
    r#"preview: pulumi:providers:aws europe /object/skipCredentialsValidation: Rust false, Python "false""#,
    r#"preview: pulumi:providers:aws europe /object/skipRegionValidation: Rust true, Python "true""#,
    r#"up: pulumi:providers:aws europe /object/skipCredentialsValidation: Rust false, Python "false""#,
    r#"up: pulumi:providers:aws europe /object/skipRegionValidation: Rust true, Python "true""#,
    // The role does not exist yet. Python leaves it to the engine to skip the call; we skip it.
    r#"preview: aws:iam/getRole:getRole : Rust null, Python {"acceptResources":true,"args":{"name":"worker"},"dependsOn":["urn:pulumi:dev::parity::aws:iam/role:Role::worker"],"tok":"aws:iam/getRole:getRole","version":"7.51.1"}"#,
    // We tell the engine a function's parent and what its arguments depend on. Python does not yet.
    r#"up: aws:iam/getRole:getRole /args/name: Rust {"4dabf18193072939515e22adb298388d":"d0e6a833031e9bbcd3f4e8bde6ca49a4","dependencies":["urn:pulumi:dev::parity::aws:iam/role:Role::worker"],"value":"worker"}, Python "worker""#,
    r#"up: aws:iam/getRole:getRole /parent: Rust "urn:pulumi:dev::parity::pulumi:pulumi:Stack::parity-dev", Python null"#,
];

/// Requests by method and subject.
type Requests = BTreeMap<String, Value>;

#[test]
#[ignore = "needs ../shared"]
fn rust_and_python_send_the_same_resources_inputs_secrets_and_dependencies() -> Result<()> {
    let schema = checkout::corpus_schema("aws.rebuilt")?;

    let mut rust = Project::new("parity")?;
    rust.write("src/main.rs", RUST)?;
    rust.add_package(&schema, &["ec2", "iam", "lambda", "s3", "ssm"])?;
    let ours = record(&mut rust, &schema, |project, operation| match operation {
        "up" => project.up().map(drop),
        _ => project.preview().map(drop),
    })?;

    let mut python = Project::empty("parity")?;
    python.write("Pulumi.yaml", "name: parity\nruntime: python\n")?;
    python.write("program.py", PYTHON)?;
    let theirs = record(&mut python, &schema, |project, operation| {
        let mut inline = project.command(tools::python()?);
        inline.arg(tools::python_driver()).arg(operation);
        inline.capture()?.ok().map(drop)
    })?;

    let mut differences = BTreeSet::new();
    for (operation, ours, theirs) in [
        ("preview", &ours[0], &theirs[0]),
        ("up", &ours[1], &theirs[1]),
    ] {
        for key in ours.keys().chain(theirs.keys()).collect::<BTreeSet<_>>() {
            let [ours, theirs] = [ours, theirs].map(|side| side.get(key).unwrap_or(&Value::Null));
            compare(
                &format!("{operation}: {key} "),
                ours,
                theirs,
                &mut differences,
            );
        }
    }
    let expected = BTreeSet::from(DIFFERENCES.map(str::to_owned));
    let surprises: Vec<_> = differences.symmetric_difference(&expected).collect();
    assert!(surprises.is_empty(), "new or gone: {surprises:#?}");

    // The logs do hold what they are compared for.
    let worker = &ours[1]["aws:lambda/function:Function worker"];
    let variables = &worker["object"]["environment"];
    assert!(variables.to_string().contains(SECRET_SIGNATURE), "{worker}");
    assert_eq!(worker["dependencies"].as_array().map(Vec::len), Some(4));
    for project in [&rust, &python] {
        assert!(!project.stored_state()?.contains(PASSWORD));
    }
    Ok(())
}

/// What a program asks in a preview, and then in an update.
fn record(
    project: &mut Project,
    schema: &Path,
    run: impl Fn(&Project, &str) -> Result<()>,
) -> Result<Vec<Requests>> {
    let provider = SandboxProvider::start("aws", schema, "dev")?;
    provider.attach(project);
    project.init_stack()?;
    project.secret_config("password", PASSWORD)?;
    let record = |operation| {
        let log = project.scratch().join(format!("{operation}.jsonl"));
        project.env("PULUMI_DEBUG_GRPC", &log);
        run(project, operation)?;
        requests(&files::read(&log)?)
    };
    ["preview", "up"].into_iter().map(record).collect()
}

fn requests(log: &str) -> Result<Requests> {
    let sent = crate::grpc_log::requests(log)?.into_iter();
    Ok(sent
        .map(|sent| (sent.subject, normalize(&sent.request)))
        .collect())
}

/// Removes what means nothing to the engine, or differs from run to run. Inputs are left alone.
fn normalize(request: &Value) -> Value {
    let mut request = request.clone();
    let Some(fields) = request.as_object_mut() else {
        return request;
    };
    fields.retain(|name, value| !NOT_COMPARED.contains(&name.as_str()) && *value != json!({}));
    for (name, value) in fields {
        match name.as_str() {
            "dependencies" => sort(value),
            "propertyDependencies" => values(value).flat_map(values).for_each(sort),
            "provider" => forget_id(value),
            "providers" => values(value).for_each(forget_id),
            // Both an empty parent and none mean the parent that it has now.
            "aliases" => (value.as_array_mut().into_iter().flatten())
                .filter_map(|alias| alias.get_mut("spec")?.as_object_mut())
                .for_each(|spec| spec.retain(|_, part| part != "")),
            _ => {}
        }
    }
    request
}

fn values(object: &mut Value) -> impl Iterator<Item = &mut Value> {
    object.as_object_mut().into_iter().flat_map(Map::values_mut)
}

fn sort(urns: &mut Value) {
    if let Value::Array(urns) = urns {
        urns.sort_by_key(Value::to_string);
    }
}

/// A reference to a provider is its URN and an id that the engine draws at random.
fn forget_id(reference: &mut Value) {
    if let Some((urn, _)) = reference.as_str().and_then(|text| text.rsplit_once("::")) {
        *reference = json!(urn);
    }
}

fn compare(path: &str, ours: &Value, theirs: &Value, differences: &mut BTreeSet<String>) {
    match (ours, theirs) {
        (Value::Object(left), Value::Object(right)) => {
            for key in left.keys().chain(right.keys()).collect::<BTreeSet<_>>() {
                compare(
                    &format!("{path}/{key}"),
                    &ours[key],
                    &theirs[key],
                    differences,
                );
            }
        }
        _ if ours != theirs => {
            _ = differences.insert(format!("{path}: Rust {ours}, Python {theirs}"))
        }
        _ => {}
    }
}
