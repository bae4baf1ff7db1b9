//! What the compiler says of programs on a divided SDK with groups and shared types.
//!
//! Each program in `tests/programs/cloud` has a snapshot of its errors, which is empty if it must
//! compile. `UPDATE_GOLDEN=1` writes them anew.

use std::collections::BTreeMap;

use serde_json::Value;
use testbed::{CommandExt, files};

use crate::workspace::Workspace;
use crate::{groups, parse, tests_dir};

/// Returns an error's place and words, and each command that its text shows.
fn summary(error: &Value) -> Option<String> {
    let spans = error["spans"].as_array()?;
    let place = spans.iter().find(|span| span["is_primary"] == true)?;
    let (message, shown) = (error["message"].as_str()?, error["rendered"].as_str()?);
    // Only the SDK's own source, where rustc quotes it, may name a crate inside the SDK.
    let mut words = shown.lines().filter(|line| !line.contains("pub use"));
    assert!(
        !words.any(|line| line.contains("pulumi_cloud__")),
        "{shown}"
    );
    let commands = shown.lines().filter_map(|line| line.split_once("// Run "));
    let commands: String = commands.map(|it| format!("  run {}\n", it.1)).collect();
    Some(format!(
        "line {}: {message}\n{commands}",
        place["line_start"]
    ))
}

#[test]
fn errors_use_names_that_a_program_can_write_and_lead_to_the_command() {
    let mut workspace = Workspace::new("messages");
    let sdk = workspace.add(parse(groups::cloud(4_000)));
    assert!(sdk.files.contains_key("part1/Cargo.toml"));
    let (programs, mut said) = (tests_dir().join("programs/cloud"), BTreeMap::new());
    for file in files::list(&programs, &[]).unwrap() {
        if let Some(name) = file.to_str().unwrap().strip_suffix(".rs") {
            let example = workspace.dir.join("cloud/examples").join(&file);
            files::copy(&programs.join(&file), &example).unwrap();
            said.insert(name.to_owned(), String::new());
        }
    }

    // Each type of the schema has its name and its builder's, whatever it shares with others.
    let tokens = workspace.sdks["cloud"].0.objects.keys();
    let names = tokens.filter_map(|token| token.rsplit(':').next());
    let builds = names.filter(|name| name.starts_with("Wall")).map(|name| {
        let state = if name.ends_with("Match") {
            ".header_name(\"a\")"
        } else {
            ""
        };
        format!("let _: types::builders::{name}Builder = types::{name}::builder(){state};\n")
    });
    let builds: String = builds.collect();
    let every = format!("use pulumi_cloud::types;\nfn main() {{\n{builds}}}");
    files::write(&workspace.dir.join("cloud/examples/every.rs"), every).unwrap();

    let mut check = workspace.cargo(&["check", "--examples", "--keep-going"]);
    check.args(["--no-default-features", "--features=iam,s3,wall"]);
    let run = check.arg("--message-format=json").capture().unwrap();
    for line in run.stdout.lines() {
        let event: Value = serde_json::from_str(line).unwrap();
        if let Some(summary) = summary(&event["message"]) {
            let program = said.get_mut(event["target"]["name"].as_str().unwrap());
            program.expect(&summary).push_str(&summary);
        }
    }
    for (name, said) in said {
        let snapshot = programs.join(name).with_extension("txt");
        if std::env::var_os("UPDATE_GOLDEN").is_some() {
            files::write(&snapshot, &said).unwrap();
        }
        let recorded = files::read(&snapshot).unwrap().replace("\r\n", "\n");
        assert_eq!(said, recorded, "{}: {}", snapshot.display(), run.stderr);
    }
}
