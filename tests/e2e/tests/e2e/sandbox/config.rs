use serde_json::json;
use testbed::{CommandExt, Project, Result, files};

const STACK_FILE: &str = "\u{feff}# Production.\r
encryptionsalt: v1:not:ours\r
config:\r
  release: '1.10'\r
  settings:region: münchen\r
  settings:owner: ops\r
  settings:password:\r
    secure: v1:cannot:decrypt\r
  settings:database:\r
    port: 5432\r
    key: {secure: v1:cannot:decrypt}\r
";

#[test]
fn the_program_sees_the_users_config_and_the_latest_change_wins() -> Result<()> {
    let mut project = Project::new("settings")?;
    project.write(
        "src/main.rs",
        include_str!("../../../fixtures/sandbox/config.rs"),
    )?;
    project.write("note.txt", "beside the program")?;
    project.write("Pulumi.prod.yaml", STACK_FILE)?;
    project.use_sandbox().up()?;
    let expected = json!({
        "release": "1.10",
        "region": "münchen",
        "owner": "ops",
        "password": "sandbox-placeholder",
        "database": r#"{"key":"sandbox-placeholder","port":5432}"#,
        "root": project.dir().canonicalize()?,
        "note": "beside the program",
        "savedAtOnce": true,
    });
    assert_eq!(project.outputs()?, expected);

    project.config("region", "paris")?;
    project.secret_config("password", "mine")?;
    assert_eq!(project.read("Pulumi.prod.yaml")?, STACK_FILE);
    project.edit("Pulumi.prod.yaml", "1.10", "1.20")?;
    project.edit("Pulumi.prod.yaml", "  settings:owner: ops\r\n", "")?;
    project.up()?;
    let outputs = project.outputs()?;
    let seen = ["release", "region", "password", "owner"].map(|key| outputs[key].as_str());
    assert_eq!(seen, [Some("1.20"), Some("paris"), Some("mine"), None]);

    // A stack that is made again starts from the user's file.
    project.pulumi(&["stack", "rm", "--yes", "--force"])?.ok()?;
    let region = project.pulumi(&["config", "get", "region"])?.ok()?;
    assert_eq!(region.stdout.trim(), "münchen");
    Ok(())
}

#[test]
fn a_project_in_an_oddly_named_folder_works_from_a_folder_below() -> Result<()> {
    let mut project = Project::empty("odd")?;
    project.scaffold()?;
    let moved = project.scratch().join("C# 100% é");
    std::fs::rename(project.dir(), &moved)?;
    let neighbour = project.scratch().join("C");
    std::fs::create_dir(&neighbour)?;
    let mut export = project
        .use_sandbox()
        .pulumi_command(&["stack", "export", "--file", "out.json"]);
    export.current_dir(moved.join("src")).capture()?.ok()?;
    assert!(files::read(&moved.join("src/out.json"))?.contains("deployment"));
    assert!(files::list(&neighbour, &[])?.is_empty());
    Ok(())
}
