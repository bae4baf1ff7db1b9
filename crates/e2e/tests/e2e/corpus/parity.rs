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

/// The fields of a request that describe the SDK or the source file, and not the resource.
const NOT_COMPARED: [&str; 3] = ["sourcePosition", "stackTrace", "parentStackTraceHandle"];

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

    let mut differences = Vec::new();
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
    assert!(differences.is_empty(), "{}", differences.join("\n"));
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
    let mut requests = Requests::new();
    for call in serde_json::Deserializer::from_str(log).into_iter::<Value>() {
        let call = call?;
        let text = |pointer| call.pointer(pointer).and_then(Value::as_str).unwrap_or("");
        let subject = match text("/method").strip_prefix("/pulumirpc.ResourceMonitor/") {
            Some("RegisterResource" | "ReadResource") => {
                format!("{} {}", text("/request/type"), text("/request/name"))
            }
            Some("RegisterResourceOutputs") => format!("outputs of {}", text("/request/urn")),
            Some("Invoke") => text("/request/tok").to_owned(),
            _ => continue,
        };
        requests.insert(subject, normalize(&call["request"]));
    }
    Ok(requests)
}

fn normalize(request: &Value) -> Value {
    let mut fields: Map<_, _> = request.as_object().cloned().unwrap_or_default();
    fields.retain(|name, _| !NOT_COMPARED.contains(&name.as_str()));
    json!(fields)
}

fn compare(path: &str, ours: &Value, theirs: &Value, differences: &mut Vec<String>) {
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
        _ if ours != theirs => differences.push(format!("{path}: Rust {ours}, Python {theirs}")),
        _ => {}
    }
}
