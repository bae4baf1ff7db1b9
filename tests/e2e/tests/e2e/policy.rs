//! `examples/unit-tests` and `examples/policy-pack`. They share a test, since each costs a build
//! and the first is the program that the second governs.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};
use testbed::{CommandExt, Project, Result, Run, SandboxProvider, State, checkout, files, tools};

const PASSWORD: &str = "correct-horse";
const PACK: &str = "../rules";
const PYTHON: &str = include_str!("../../fixtures/policy/program.py");
const FAULTY: &str = include_str!("../../fixtures/policy/faulty.rs");

#[test]
fn a_tested_program_and_a_python_one_are_governed_by_a_pack() -> Result<()> {
    let schema = checkout::root().join("examples/demo/acme.json");
    let provider = SandboxProvider::start("acme", &schema, "dev")?;
    let mut shop = Project::new("shop")?;
    shop.copy_example("unit-tests")?;
    shop.add_package(&schema, &[])?;
    shop.cargo_pulumi(&["use", "testing"])?.ok()?;
    has(&shop.cargo(&["test"])?.ok()?, &["4 passed"]);
    make_pack(&shop, &schema)?;

    provider.attach(&mut shop);
    shop.init_stack()?;
    shop.secret_config("dbPassword", PASSWORD)?;
    violations_and_faults_stop_a_preview(&shop)?;

    shop.config("size", "small")?;
    shop.steps(&["up", "--yes", "--skip-preview", "--policy-pack", PACK])?;
    let state = shop.state()?;
    let environment = &state.resource("web-1")?["inputs"]["environment"];
    assert_eq!(environment["PROJECT"], "shop");
    assert!(environment["DATABASE_URL"]["plaintext"].is_string());
    assert!(!shop.stored_state()?.contains(PASSWORD));
    assert_eq!(graph(&state), mocked_graph(&shop.read("stack.snap")?));

    python_is_governed_too(&shop.dir().join(PACK), &provider)
}

fn make_pack(shop: &Project, schema: &Path) -> Result<()> {
    let example = checkout::root().join("examples/policy-pack");
    files::copy_sources(&example, &shop.dir().join(PACK))?;
    let add = ["add", &schema.to_string_lossy()];
    shop.cargo_pulumi_in(PACK, &add)?.ok()?;
    let file = |name| format!("{PACK}/{name}");
    shop.write(&file("src/faulty.rs"), FAULTY)?;
    shop.edit(
        &file("src/main.rs"),
        "mod tests;",
        "mod tests;\nmod faulty;",
    )?;
    shop.edit(
        &file("src/main.rs"),
        "(pack())",
        "(faulty::with_faults(pack()))",
    )?;
    shop.edit(
        &file("Cargo.toml"),
        "schemars =",
        "serde_json = \"1\"\nschemars =",
    )?;
    shop.warm_libraries(PACK)?;
    let test = shop.cargo(&["test", "--manifest-path", &file("Cargo.toml")])?;
    has(&test.ok()?, &["3 passed"]);
    Ok(())
}

fn violations_and_faults_stop_a_preview(shop: &Project) -> Result<()> {
    let refused = |config: Value| {
        shop.write("rules.json", config.to_string())?;
        let pack = ["--policy-pack", PACK, "--policy-pack-config", "rules.json"];
        let run = shop.pulumi(&[&["preview"], &pack[..]].concat())?.fails()?;
        assert!(!run.text().contains(PASSWORD), "{run}");
        Result::<Run>::Ok(run)
    };
    shop.config("size", "large")?;
    let advisory_fault = json!({ "panic": true, "enforcementLevel": "advisory" });
    let run = refused(json!({ "long-passwords": { "shortest": 20 }, "check": advisory_fault }))?;
    has(
        &run,
        &["acme-rules@v1.0.0", "Make it small.", "at least 20"],
    );
    has(
        &run,
        &["panicked at src/faulty.rs:", "cannot rate [secret]"],
    );

    let run = refused(json!({ "correct": { "panic": true, "enforcementLevel": "remediate" } }))?;
    has(&run, &["failed to run remediation", "cannot salt [secret]"]);
    Ok(())
}

fn python_is_governed_too(pack: &Path, provider: &SandboxProvider) -> Result<()> {
    let mut python = Project::empty("snake")?;
    python.write("Pulumi.yaml", "name: snake\nruntime: python\n")?;
    python.write("program.py", PYTHON)?;
    provider.attach(&mut python);
    python.init_stack()?;
    python.config("size", "large")?;
    python.env("PULUMI_DEBUG_GRPC", python.dir().join("grpc.jsonl"));
    let mut preview = python.command(tools::python()?);
    preview.arg(tools::python_driver());
    let preview = preview.args(["preview", "--policy-pack"]).arg(pack);
    let shown = ["Make it small.", "No load balancer", "project-variable"];
    let refused = preview.capture()?.fails()?;
    has(&refused, &shown);
    has(&refused, &["9 retries in west"]);
    the_engine_has_read_the_metadata(&python.read("grpc.jsonl")?)
}

/// The engine shows it only when it publishes a pack, so this reads its log of calls.
fn the_engine_has_read_the_metadata(log: &str) -> Result<()> {
    let calls: Vec<Value> = (log.lines().map(serde_json::from_str)).collect::<Result<_, _>>()?;
    let is_info = |call: &&Value| call["method"] == "/pulumirpc.Analyzer/GetAnalyzerInfo";
    let mut infos = calls.iter().filter(is_info).map(|call| &call["response"]);
    let info = infos.find(|info| info.is_object()).expect("it asks");
    let fields = ["displayName", "readme", "provider", "tags", "repository"];
    let url = "https://example.invalid/rules";
    assert_eq!(
        json!(fields.map(|field| &info[field])),
        json!(["House rules", "# Read me", "acme", ["cost"], url])
    );
    let policy = info["policies"].as_array().and_then(|all| all.last());
    let policy = policy.expect("it has policies");
    assert_eq!(policy["displayName"], "Few retries");
    assert_eq!(
        policy["framework"],
        json!({ "name": "Thrift", "version": "2", "reference": "4.1", "specification": "Give up early." })
    );
    Ok(())
}

#[track_caller]
fn has(run: &Run, parts: &[&str]) {
    for part in parts {
        assert!(run.text().contains(part), "no {part:?} in {run}");
    }
}

/// Each resource's parent, provider, dependencies and protection, as a snapshot words them.
fn graph(state: &State) -> BTreeSet<String> {
    let short = |urn: &str| format!("{:?}", urn.trim_start_matches("urn:pulumi:dev::shop::"));
    let mut facts = BTreeSet::new();
    for resource in &state.resources {
        let text = |key: &str| resource[key].as_str();
        let provider = text("provider").and_then(|reference| reference.rsplit_once("::"));
        let dependencies = resource["dependencies"].as_array().into_iter().flatten();
        let parent = text("parent").filter(|urn| !urn.contains("pulumi:pulumi:Stack"));
        let lines = (parent.into_iter().map(|urn| ("parent", short(urn))))
            .chain(provider.map(|(urn, _)| ("provider", short(urn))))
            .chain(dependencies.filter_map(|urn| Some(("depends_on", short(urn.as_str()?)))))
            .chain((resource["protect"] == true).then(|| ("protect", "true".into())));
        let owner = short(resource.urn());
        facts.extend(lines.map(|(key, value)| format!("{owner} {key} = {value}")));
    }
    facts
}

fn mocked_graph(snapshot: &str) -> BTreeSet<String> {
    let (mut facts, mut owner) = (BTreeSet::new(), "");
    for line in snapshot.lines() {
        match line.trim_start().split_once(' ') {
            Some(("resource" | "component", name)) => owner = name,
            Some(("parent" | "provider" | "depends_on" | "protect", _)) => {
                facts.insert(format!("{owner} {}", line.trim_start()));
            }
            _ => {}
        }
    }
    assert!(facts.len() > 10, "{facts:#?}");
    facts
}
