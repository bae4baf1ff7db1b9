//! What converted programs do when they run.

use std::path::Path;

use serde_json::{Value, json};
use testbed::{CommandExt, Project, Result, checkout, files};

fn fixture(path: &str) -> std::path::PathBuf {
    checkout::root().join("crates/programgen/tests").join(path)
}

/// Replaces the project with the conversion of a PCL program.
fn convert(project: &Project, pcl: &str) -> Result<()> {
    let source = project.scratch().join("the source");
    files::write(&source.join("main.pp"), pcl)?;
    files::write(
        &source.join("Pulumi.yaml"),
        "name: converted\nruntime: pcl\n",
    )?;
    let arguments = [
        "convert",
        "--from=pcl",
        "--language=rust",
        "--strict",
        "--out",
    ];
    let mut convert = project.pulumi_command(&arguments);
    convert.arg(project.dir()).current_dir(source);
    convert.capture()?.ok().map(drop)
}

fn assert_tidy(project: &Project) -> Result<()> {
    let lints = ["clippy", "--quiet", "--", "-Dwarnings"];
    project.cargo(&lints)?.ok().map(drop)
}

#[test]
fn pulumi_convert_gives_a_project_that_survives_a_fresh_clone() -> Result<()> {
    let project = Project::empty("converted")?;
    convert(&project, &files::read(&fixture("programs/values/main.pp"))?)?;
    std::fs::remove_dir_all(project.dir().join("sdks"))?;
    project.pulumi(&["install"])?.ok()?;
    project.warm("")?;
    project.cargo(&["fmt", "--check"])?.ok()?;
    project.init_stack()?;
    project.config("owner", r#"{"fullName": "Ada", "phones": []}"#)?;
    let gates =
        r#"[{"name": "a"}, {"name": "b", "note": null}, {"name": "c", "note": "d", "ports": [1]}]"#;
    project.config("gates", gates)?;
    project.config("shelves", r#"{"a": {"title": "b"}, "c": {"extra": 1}}"#)?;
    project.up()?;
    let expected = json!({
        "notes": ["a", "b", "c: d"],
        "gatePorts": [2],
        "extras": { "a": "b", "c": "extra" },
        "public": ["web:80"],
        "services": [
            { "name": "web", "port": 80, "public": true },
            { "name": "db-2", "port": 5432, "public": false },
        ],
        "web": 160,
        "grouped": { "a": [0, 2], "b": [1] },
        "owner": "Ada",
        "phone": "none",
        "limits": { "web": 4 },
        "ports": [444],
        "mode": true,
        "script": "echo \"2\"\ncat {x}\nexit\n",
        "large": [4_000_000_000_i64, 0.5],
        "encoded": r#"{"a":["a9993e364706816aba3e25717850c26c9cd0d89d","b"],"z":{"name":"web","port":80,"public":true}}"#,
        "empty": false,
        "directives": "<a><b><a>!",
    });
    assert_eq!(project.outputs()?, expected);
    Ok(())
}

#[test]
fn broken_pcl_is_a_located_error_and_leaves_no_project() -> Result<()> {
    let project = Project::empty("broken")?;
    let error = convert(&project, "\noutput a { value = nowhere }\n").unwrap_err();
    let error = format!("{error:#}");
    assert!(
        error.contains("main.pp:2,20") && error.contains("nowhere"),
        "{error}"
    );
    assert!(!project.dir().join("Cargo.toml").exists());
    Ok(())
}

/// Deploys one of the generator's golden programs in place of the last.
fn deploy(project: &Project, golden: &str) -> Result<Value> {
    for file in std::fs::read_dir(fixture("golden").join(golden))? {
        let file = file?;
        let name = format!("src/{}", file.file_name().display());
        project.write(&name, files::read(&file.path())?)?;
    }
    assert_tidy(project)?;
    project.preview()?;
    project.up()?;
    project.outputs()
}

#[test]
fn the_golden_programs_keep_their_values_secrets_and_dependencies() -> Result<()> {
    let mut project = Project::new("golden")?;
    project.write("shop.json", files::read(&fixture("programs/shop.json"))?)?;
    project.add_package(Path::new("./shop.json"), &["net"])?;
    let builtins = "[dependencies]\npulumi-rs-builtins = { path = \"sdks/pulumi-rs/builtins\" }";
    project.edit("Cargo.toml", "[dependencies]", builtins)?;
    project.use_sandbox();

    let expected = json!({
        "workers": ["worker-0", "worker-1"],
        "sizes": { "large": 8, "small": 1 },
        "spare": "large",
    });
    assert_eq!(deploy(&project, "resources")?, expected);
    let state = project.state()?;
    let inputs = &state.resource("main")?["inputs"];
    assert_eq!(inputs["rule"], json!({ "note": "ssh", "port": 22 }));
    assert_eq!(inputs["rules"][1], json!({ "port": 443 }));
    let worker = &state.resource("workers-1")?["inputs"];
    assert_eq!(worker["gate"], json!({ "port": 22 }));
    assert_eq!(worker["rules"], json!([{ "port": 81 }, { "port": 444 }]));
    let probe = json!({ "type": "http", "rule": { "port": 81 } });
    let checks = json!({ "open": { "port": 80 }, "up-sandbox": probe });
    assert_eq!(worker["checks"], checks);
    let spare = state.resource("spare")?;
    assert_eq!(spare["inputs"]["tags"], json!({ "main": "main" }));

    let outputs = deploy(&project, "outputs")?;
    assert_eq!(outputs["labels"], "p-golden-80,p-golden-443");
    assert_eq!(outputs["large"], json!(["p-golden-large"]));
    assert_eq!(
        outputs["byLabel"],
        json!({ "first": 4, "p-golden-large": 8 })
    );
    assert_eq!(outputs["fallback"], "neither");
    assert_eq!(outputs["depth"], 3);
    assert_eq!(outputs["zonesByRule"].as_array().map(Vec::len), Some(2));
    assert_eq!(outputs["conditional"], "p-golden");
    let state = project.state()?;

    let ranged = state.resource("perRule-1")?;
    assert_eq!(ranged.property_dependencies("label"), ["Server:first"]);
    let second = state.resource("second")?;
    assert_eq!(
        second["inputs"]["rules"],
        json!([{ "note": "tls", "port": 447 }])
    );
    assert_eq!(
        second.dependencies(),
        ["Server:first", "Server:perRule-0", "Server:perRule-1"]
    );
    let stored = project.stored_state()?;
    assert!(!stored.contains("hunter2") && !stored.contains("aHVudGVyMj"));

    let outputs = deploy(&project, "components")?;
    assert_eq!(outputs["titles"], json!(["gateway-a", "gateway-b"]));
    assert_eq!(outputs["first"]["paths"], json!(["page:/", "page:/about"]));
    let state = project.state()?;
    let page = state.resource("sites-1-page-0")?.urn();
    assert!(
        page.contains("components:index:Site$components:index:Page"),
        "{page}"
    );
    Ok(())
}

#[test]
#[ignore = "needs ../shared"]
fn each_corpus_case_gives_its_expected_outputs() -> Result<()> {
    let project = Project::empty("converted")?;
    let cases = files::list(&checkout::shared("cases/pcl")?, &[])?;
    let cases = cases
        .iter()
        .filter(|path| path.extension().is_some_and(|it| it == "pp"));
    let cases: Vec<_> = cases.collect();
    assert!(!cases.is_empty());
    for (position, case) in cases.into_iter().enumerate() {
        let case = checkout::shared("cases/pcl")?.join(case);
        convert(&project, &files::read(&case)?)?;
        if position == 0 {
            project.warm("")?;
            project.init_stack()?;
        }
        assert_tidy(&project)?;
        project.up()?;
        let expected = files::read(&case.with_extension("expected.json"))?;
        let expected: Value = serde_json::from_str(&expected)?;
        assert_eq!(project.outputs()?, expected, "{}", case.display());
    }
    Ok(())
}
