//! Schemas, as `pulumi package add` hands them to the host.

use std::path::{Path, PathBuf};

use pulumi_proto::pulumirpc::GeneratePackageRequest;
use serde_json::{Map, Value, json};
use testbed::{Project, Result, checkout, files};

use super::{Host, assert_has, capped, nested};

/// The host's warnings, or its error. A schema that is refused leaves nothing behind.
async fn generate(host: &mut Host, dir: &Path, schema: String) -> Result<String, String> {
    let request = GeneratePackageRequest {
        directory: dir.display().to_string(),
        schema,
        // With a runtime supplied, none is written.
        local_dependencies: [(
            "pulumi".into(),
            dir.with_file_name("runtime").display().to_string(),
        )]
        .into(),
        ..Default::default()
    };
    let response = host.client.generate_package(request).await;
    assert_eq!(dir.exists(), response.is_ok());
    let response = response.map_err(|status| status.message().to_owned())?;
    let warnings = response.into_inner().diagnostics.into_iter();
    Ok(warnings.map(|it| it.summary).collect())
}

fn property(name: &str, ty: &str) -> String {
    let inputs = format!(r#"{{"inputProperties": {{"{name}": {ty}}}}}"#);
    format!(r#"{{"name": "p", "resources": {{"p:index:R": {inputs}}}}}"#)
}

/// A resource whose type holds the next twice, and so on down to one that has `last`.
fn chain(length: usize, last: Value) -> String {
    let to = |n| json!({"$ref": format!("#/types/p:index:T{n}")});
    let object = |a: Value| json!({"type": "object", "properties": {"a": a, "b": a}});
    let all = (1..=length).map(to).chain([last]).map(object).enumerate();
    let types: Map<_, _> = all.map(|(n, it)| (format!("p:index:T{n}"), it)).collect();
    let resource = json!({"inputProperties": {"a": to(0)}, "properties": {"a": to(0)}});
    json!({"name": "p", "types": types, "resources": {"p:index:R": resource}}).to_string()
}

#[tokio::test]
async fn a_schema_gives_an_sdk_up_to_its_limits() -> Result<()> {
    let project = capped("schemas")?;
    let mut host = Host::start(&project)?;
    let text = r#"{"type": "string"}"#;
    let lists = |depth| {
        property(
            "a",
            &nested(r#"{"type": "array", "items": "#, text, "}", depth),
        )
    };
    let named = |length| property(&"a".repeat(length), text);
    let modules = |depth| property("a", text).replace("index", &vec!["m"; depth].join("/"));
    let default = |n: u64| property("a", &format!(r#"{{"type": "integer", "default": {n}}}"#));
    let flagged = json!({"type": "string", "replaceOnChanges": true});
    let quotes = format!("{}a", "> - ".repeat(5000));
    let described = property(
        "a",
        &json!({"type": "string", "description": quotes}).to_string(),
    );
    let cases = [
        (lists(32), lists(33), "nest more than 32 deep"),
        (described, lists(1_000_000), "recursion limit"),
        (named(1024), named(1025), "1024 bytes"),
        (modules(12), modules(13), "nests more than 12 deep"),
        (default(1 << 53), default((1 << 53) + 2), "a/default"),
        (
            chain(8, flagged.clone()),
            chain(100, flagged.clone()),
            "flag a property above",
        ),
        (
            chain(1000, json!({"type": "string"})),
            chain(1000, flagged),
            "flag a property above",
        ),
    ];
    for (number, (within, past, reason)) in cases.into_iter().enumerate() {
        let dir = project.dir().join(number.to_string());
        assert_has(&generate(&mut host, &dir, past).await.unwrap_err(), reason);
        assert_eq!(generate(&mut host, &dir, within).await, Ok(String::new()));
    }
    host.finish()
}

/// Every file in and around a project, with its content.
fn snapshot(project: &Project) -> Result<Vec<(Vec<u8>, PathBuf)>> {
    let names = files::list(project.scratch(), &[".home"])?.into_iter();
    let file = |name| Ok((std::fs::read(project.scratch().join(&name))?, name));
    names.map(file).collect()
}

/// `crates/sdkgen` checks what each message says.
#[tokio::test]
#[ignore = "needs ../shared"]
async fn no_invalid_schema_of_the_corpus_leaves_a_file_behind() -> Result<()> {
    let project = Project::empty("invalid")?;
    project.scaffold()?;
    let (mut host, before) = (Host::start(&project)?, snapshot(&project)?);
    let (cases, sdk) = (
        checkout::shared("cases/schemas/invalid")?,
        project.dir().join("sdk"),
    );
    let mut accepted = Vec::new();
    for name in files::list(&cases, &[])? {
        let path = cases.join(&name);
        match generate(&mut host, &sdk, files::read(&path)?).await {
            Ok(warnings) => {
                accepted.push((
                    name.display().to_string(),
                    warnings.contains("index:Missing"),
                ));
                std::fs::remove_dir_all(&sdk)?;
            }
            Err(error) => {
                assert_has(&error, "#/");
                let run = project.cargo_pulumi(&["add", &path.display().to_string()])?;
                assert!(!run.fails()?.text().contains("panic"), "{name:?}");
            }
        }
        assert!(snapshot(&project)? == before, "{name:?} left a file behind");
    }
    accepted.sort();
    let expected = [
        ("dangling-ref.json", true),
        ("module-with-path.json", false),
    ];
    assert_eq!(
        accepted,
        expected.map(|(name, warns)| (name.to_owned(), warns))
    );
    host.finish()
}
