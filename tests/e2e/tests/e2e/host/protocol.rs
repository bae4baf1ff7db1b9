//! The calls that Pulumi's conformance runner makes, and its CLI does not.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

use pulumi_proto::pulumirpc::language_runtime_client::LanguageRuntimeClient;
use pulumi_proto::pulumirpc::*;
use serde_json::json;
use testbed::{Project, Result, checkout};

use super::{assert_silent_on, program, shop};

fn text(path: impl AsRef<Path>) -> String {
    path.as_ref().display().to_string()
}

#[tokio::test]
async fn packed_artifacts_make_a_project() -> Result<()> {
    let project = Project::empty("packed")?;
    let mut host = project.command("pulumi-language-rust");
    let mut host = host.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut port = String::new();
    BufReader::new(host.stdout.as_mut().expect("it is piped")).read_line(&mut port)?;
    let mut client = LanguageRuntimeClient::new(pulumi_proto::connect(&format!(
        "127.0.0.1:{}",
        port.trim()
    ))?);
    let pack = async |dir: &Path| -> Result<String> {
        let request = PackRequest {
            package_directory: text(dir),
            destination_directory: text(project.scratch().join("artifacts")),
        };
        Ok(client
            .clone()
            .pack(request)
            .await?
            .into_inner()
            .artifact_path)
    };

    let core = pack(&checkout::root().join("lib/pulumi")).await?;
    let mut local = std::collections::BTreeMap::from([("pulumi".to_owned(), core)]);
    let place = json!({"$ref": "/shop/v1.0.0/schema.json#/types/shop:index:Place"});
    let mall = json!({
        "name": "mall",
        "version": "3.0.0",
        "parameterization": {"baseProvider": {"name": "base", "version": "0.5.0"}, "parameter": "AAE="},
        "resources": {"mall:index:Floor": {"inputProperties": {"place": place}}},
    });
    for (name, schema) in [
        ("shop", shop("1.0.0", &["stock"])),
        ("mall", mall.to_string()),
    ] {
        let dir = project.scratch().join("deep/er").join(name);
        let request = GeneratePackageRequest {
            directory: text(&dir),
            schema,
            local_dependencies: local.clone(),
            ..Default::default()
        };
        client.clone().generate_package(request).await?;
        assert!(!dir.join("vendor").exists());
        local.insert(name.to_owned(), pack(&dir).await?);
        std::fs::remove_dir_all(dir)?;
    }

    project.write(
        "Cargo.toml",
        "[package]\nname = \"packed\"\nedition = \"2024\"\n[profile.dev]\ndebug = false\n",
    )?;
    let body = "let place = pulumi_shop::types::Place::builder();\n\
                pulumi_mall::Floor::builder().place(place).register(&ctx, \"floor\");";
    project.write("src/main.rs", program(body))?;
    let info = Some(ProgramInfo {
        root_directory: text(project.dir()),
        program_directory: text(project.dir()),
        entry_point: ".".into(),
        options: None,
    });
    let packages = local
        .into_values()
        .map(|path| link_request::LinkDependency {
            path,
            package: None,
        });
    client
        .link(LinkRequest {
            info: info.clone(),
            packages: packages.collect(),
            ..Default::default()
        })
        .await?;
    project.warm("")?;
    assert_silent_on(&project.cargo(&["build"])?.ok()?, "warning");

    let required = client
        .get_required_packages(GetRequiredPackagesRequest { info })
        .await?;
    let required: Vec<_> = (required.into_inner().packages.into_iter())
        .map(|p| {
            json!([
                p.name,
                p.version,
                p.parameterization.map(|p| (p.name, p.version, p.value))
            ])
        })
        .collect();
    assert_eq!(
        required,
        [
            json!(["base", "0.5.0", ["mall", "3.0.0", [0, 1]]]),
            json!(["shop", "1.0.0", null])
        ]
    );

    // Waiting closes its input, which is all that it sees of an engine's death.
    assert!(host.wait()?.success());
    Ok(())
}
