//! Projects, SDKs and a sandbox, as release 0.1 wrote them.

use std::env::consts::EXE_SUFFIX;
use std::io::BufRead;

use pulumi_proto::pulumirpc::language_runtime_client::LanguageRuntimeClient;
use pulumi_proto::pulumirpc::{GetRequiredPackagesRequest, PackageParameterization, ProgramInfo};
use serde_json::json;
use testbed::{Project, Result, Server, checkout, files};

/// Writes out a sample, which has `==> PATH <==` above each file. It is one text so that neither
/// git nor Cargo acts on the files in it.
fn unpack(project: &Project, sample: &str) -> Result<()> {
    let text = files::read(
        &checkout::root()
            .join("tests/e2e/fixtures/released")
            .join(sample),
    )?;
    for file in text.replace("\r\n", "\n").split("\n==> ").skip(1) {
        let (path, content) = file.split_once(" <==\n").expect("a heading has no end");
        project.write(path, content)?;
    }
    Ok(())
}

#[test]
fn a_released_project_is_restored_and_its_sandbox_goes_on() -> Result<()> {
    let mut project = Project::empty("released")?;
    unpack(&project, "project-1.txt")?;
    project.warm("")?;
    let manifest = project.read("Cargo.toml")?;
    project.pulumi(&["install", "--no-plugins"])?.ok()?;
    assert_eq!(project.read("Cargo.toml")?, manifest);
    let tracked = project.read("sdks/.gitignore")?;
    assert!(tracked.contains("!/shop/Cargo.toml\n"), "{tracked}");

    project.use_sandbox();
    assert_eq!(project.refresh()?.changes(), [""; 0]);
    let up = project.up()?;
    assert_eq!(up.changes(), ["read Shelf:found"]);
    assert_eq!(up.ops("Shelf:top"), ["same"]);
    let outputs = json!({
        "found": {"code": "sandbox-code-bce3e59b"},
        "json": r#"{"pin":"1234","more":[2,null]}"#,
        "place": "659455373/  7/sandbox-code-b740dcdf",
    });
    assert_eq!(project.outputs()?, outputs);

    // The option `binary`, in place of `bin`.
    project.cargo(&["build", "--bin", "stock"])?.ok()?;
    let built = project
        .dir()
        .join(format!("target/debug/stock{EXE_SUFFIX}"));
    files::copy(&built, &project.dir().join("prebuilt.exe"))?;
    project.edit("Pulumi.yaml", "bin: stock", "binary: prebuilt.exe")?;
    project.write("src/bin/stock.rs", "It is not built.")?;
    project.edit(
        "Pulumi.staging.yaml",
        "released:aisle: \"4\"",
        "released:aisle: \"5\"",
    )?;
    let changes = ["read Shelf:found", "update Shelf:top"];
    assert_eq!(project.up()?.changes(), changes);
    Ok(())
}

#[tokio::test]
async fn sdks_of_format_1_still_name_their_plugins() -> Result<()> {
    let project = Project::empty("manifests")?;
    unpack(&project, "sdk-manifests-1.txt")?;
    let (_host, _input, mut output) =
        Server::converse(&mut project.command("pulumi-language-rust"))?;
    let mut port = String::new();
    output.read_line(&mut port)?;
    let host = pulumi_proto::connect(&format!("127.0.0.1:{}", port.trim()))?;
    let dir = project.dir().display().to_string();
    let info = Some(ProgramInfo {
        root_directory: dir.clone(),
        program_directory: dir,
        entry_point: ".".into(),
        options: None,
    });
    let mut host = LanguageRuntimeClient::new(host);
    let required = host.get_required_packages(GetRequiredPackagesRequest { info });
    let mut required = required.await?.into_inner().packages;
    required.sort_by_key(|it| it.name.clone());

    let parts = |it: PackageParameterization| (it.name, it.version, it.value);
    let required = required.into_iter().map(|it| {
        let (parameter, extension) = (it.parameterization.map(parts), it.extension.map(parts));
        json!([it.name, it.version, it.server, parameter, extension])
    });
    let expected = [
        json!(["base", "2.0.0", "", null, ["extra", "1.0.0", b"x"]]),
        json!([
            "bridge",
            "9.0.0",
            "",
            ["mall", "0.4.0", [0, 34, 92, 255]],
            null
        ]),
        json!(["shop", "1.2.3", "https://example.com/plugins", null, null]),
    ];
    assert_eq!(Vec::from_iter(required), expected);
    Ok(())
}
