//! Typed providers: one that a program adds from source, and one inside the program.

use std::fs;

use serde_json::json;
use testbed::{Project, Result, checkout, files};

#[test]
fn a_program_drives_the_example_provider_through_its_generated_sdk() -> Result<()> {
    let project = Project::new("site")?;
    project.init_stack()?;
    let source = files::read(&checkout::root().join("examples/provider/src/main.rs"))?;
    project.provider_folder("files", &["provider"], &source)?;
    let schema = project.pulumi(&["package", "get-schema", "../files"])?;
    project.write("../schema.json", schema.ok()?.stdout)?;
    project
        .pulumi(&["schema", "check", "../schema.json"])?
        .ok()?;
    project.pulumi(&["package", "add", "../files"])?.ok()?;
    project.write(
        "src/main.rs",
        include_str!("../../fixtures/provider/main.rs"),
    )?;
    project.write("kept/found", "by hand\n")?;
    project.config("greeting", "hello")?;
    project.secret_config("password", "correct-horse")?;
    let unset = project.pulumi(&["preview"])?.fails()?.text();
    let cure = "has a problem: `root` is required: run `pulumi config set files:root`";
    assert!(unset.contains(cure) && !unset.contains("<nil>"), "{unset}");
    project.config("files:root", "kept")?;

    // The file is made, and then turns out to be too small.
    project.config("files:limit", "20")?;
    let failed = project.pulumi(&["up", "--yes", "--skip-preview", "--continue-on-error"])?;
    assert!(failed.fails()?.text().contains("longer than `files:limit`"));
    let motd = format!("kept/{}", project.state()?.resource("motd")?.id());
    project.config("files:limit", "100")?;
    let finished = project.up()?;
    assert_eq!(finished.ops("File:motd"), ["update"]);
    assert_eq!(finished.ops("File:found"), ["same"]);
    assert_eq!(project.read(&motd)?, "hello\r\ncorrect-horse\r\n");
    assert_eq!(project.outputs()?, json!({"foundSize": 8}));

    project.config("greeting", "welcome")?;
    assert_eq!(project.preview()?.changes(), ["update File:motd"]);

    project.config("greeting", "hello")?;
    project.write(&motd, "defaced\r\ncorrect-horse\r\n")?;
    project.refresh()?;
    assert!(!project.stored_state()?.contains("correct-horse"));
    let mended = project.up()?;
    assert_eq!(mended.changes(), ["update File:motd"]);
    assert_eq!(project.read(&motd)?, "hello\r\ncorrect-horse\r\n");
    assert!(!(project.stored_state()? + &mended.run.text()).contains("correct-horse"));

    project.destroy()?;
    assert_eq!(fs::read_dir(project.dir().join("kept"))?.count(), 0);
    a_parameter_makes_another_package(&project)?;
    mistakes_are_shown_on_their_lines(&project)
}

fn a_parameter_makes_another_package(project: &Project) -> Result<()> {
    let serve = r#"
        use pulumi_provider::ParameterizeRequest;
        pulumi_provider::serve(package.parameterized(async |request| {
            let name = match request {
                ParameterizeRequest::Args(args) => args.concat(),
                ParameterizeRequest::Value { value, .. } => String::from_utf8(value)?,
                _ => unreachable!(),
            };
            Ok(Package::new(&name, "2.0.0").resource::<File>().parameter(name))
        }))
    "#;
    project.edit(
        "../files/src/main.rs",
        "pulumi_provider::serve(package)",
        serve,
    )?;
    project
        .pulumi(&["package", "add", "../files", "notes"])?
        .ok()?;
    let program = r#"
        use pulumi::prelude::*;

        #[pulumi::main]
        async fn main(ctx: Context) -> Result<()> {
            pulumi_notes::File::builder().name("memo").lines(["soon"]).register(&ctx, "memo");
            Ok(())
        }
    "#;
    project.write("src/main.rs", program)?;
    project.config("notes:root", "notes")?;
    project.up()?;
    assert_eq!(project.read("notes/memo")?, "soon\n");
    assert_eq!(project.destroy()?.changes(), ["delete File:memo"]);
    Ok(())
}

fn mistakes_are_shown_on_their_lines(project: &Project) -> Result<()> {
    let source = include_str!("../../fixtures/provider/mistakes.rs");
    project.write("../files/src/main.rs", source)?;
    let mut build = project.command("cargo");
    build.args(["build", "--message-format=short"]);
    let said = build.current_dir(project.dir().join("../files")).output()?;
    let said = String::from_utf8(said.stderr)?;
    for (at, line) in source.lines().enumerate() {
        if let Some((_, message)) = line.split_once("// error: ") {
            let place = format!("main.rs:{}:", at + 1);
            let mut errors = said.lines().filter(|error| error.contains(&place));
            assert!(
                errors.any(|error| error.contains(message)),
                "{line}\n{said}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_dynamic_resource_outlives_the_program_that_declared_it() -> Result<()> {
    let project = Project::new("register")?;
    project.init_stack()?;
    project.copy_example("dynamic")?;
    project.use_libraries(&["provider"])?;
    let plugin = "plugins:\n  providers:\n    - name: dynamic\n      path: .\n";
    project.write("Pulumi.yaml", project.read("Pulumi.yaml")? + plugin)?;
    project.pulumi(&["install", "--no-plugins"])?.ok()?;
    project.secret_config("token", "correct-horse")?;
    let entries = || anyhow::Ok(fs::read_dir(project.dir().join("register"))?.count());

    project.up()?;
    let token = project.read("register/index")?;
    assert_eq!(fs::read_to_string(&token)?, "correct-horse");
    project.write("register/index", "defaced")?;
    project.refresh()?;
    assert_eq!(project.up()?.changes(), ["update Entry:index"]);
    assert_eq!(project.read("register/index")?, token);
    assert!(!project.stored_state()?.contains("correct-horse"));

    // With its type gone too, nothing can delete it, so it must stay in the stack.
    let (with, without) = (
        "dynamic::package().resource::<Entry>()",
        "dynamic::package::<()>()",
    );
    project.edit("src/main.rs", with, without)?;
    let refused = project.pulumi(&["destroy", "--yes", "--skip-preview"])?;
    assert!(
        refused
            .fails()?
            .text()
            .contains("has no resource `dynamic:index:Entry`")
    );
    project.edit("src/main.rs", without, with)?;

    let source = project.read("src/main.rs")?;
    let (before, rest) = source
        .split_once("    let index")
        .expect("the example has it");
    let (_, after) = rest.split_once("    Ok(())").expect("the program ends so");
    project.write("src/main.rs", format!("{before}Ok(()){after}"))?;
    assert_eq!(project.up()?.changes(), ["delete Entry:index"]);
    assert_eq!(entries()?, 1);
    project.destroy()?;
    assert_eq!(entries()?, 0);
    Ok(())
}
