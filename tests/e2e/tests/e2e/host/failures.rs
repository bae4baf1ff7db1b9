//! Each failure gives one clear message and a failing exit, and the stack's state stays whole.

use testbed::{CommandExt, Project, Result, Run, SandboxProvider, tools};

use super::{add_schema, assert_says, assert_silent_on, program, serve_shop, shop};

const SHELF: &str = "pulumi_shop::stock::Shelf::builder().register(&ctx, \"kept\");";

/// Requires one error that holds `text`, and no other but the engine's and Cargo's summaries.
#[track_caller]
fn assert_one_error(run: &Run, text: &str) {
    const SUMMARIES: [&str; 2] = ["update failed", "could not compile"];
    let output = run.text();
    let diagnostics = output.rsplit("Diagnostics:").next().unwrap_or_default();
    let errors = (diagnostics.lines().map(str::trim))
        .filter(|line| line.starts_with("error"))
        .filter(|line| !SUMMARIES.iter().any(|summary| line.contains(summary)));
    assert_eq!(errors.count(), 1, "{run}");
    assert!(diagnostics.contains(text), "expected `{text}`, but {run}");
}

/// Runs an update that must fail with one error, and change nothing.
#[track_caller]
fn refused(project: &Project, text: &str) -> Result<Run> {
    let shelf = project.state()?.resource("kept")?.clone();
    let run = project
        .pulumi(&["up", "--yes", "--skip-preview"])?
        .fails()?;
    assert_one_error(&run, text);
    let state = project.state()?;
    assert_eq!(state.resource("kept")?.id(), shelf.id());
    assert!(state.pending_operations.is_empty());
    Ok(run)
}

fn deployed(name: &str) -> Result<(Project, SandboxProvider)> {
    let mut project = Project::new(name)?;
    add_schema(&project, "", &shop("1.0.0", &["stock"]))?.ok()?;
    project.write("src/main.rs", program(SHELF))?;
    let provider = serve_shop(&mut project)?;
    project.init_stack()?;
    assert_eq!(project.up()?.changes(), ["create Shelf:kept"]);
    Ok((project, provider))
}

#[test]
fn a_faulty_program_deletes_nothing() -> Result<()> {
    let (project, _provider) = deployed("faulty")?;
    let failing = |source: &str, text| {
        project.write("src/main.rs", source)?;
        refused(&project, text)
    };

    let run = failing(&program("let _: u8 = ctx;"), "mismatched types")?;
    assert_says(&run, "src/main.rs:5:");
    let run = failing(
        &program("drop(ctx); if true { panic!(\"no stock\") }"),
        "no stock",
    )?;
    assert_says(&run, "src/main.rs:5:");
    let run = failing(&program(&format!("{SHELF}\n{SHELF}")), "kept")?;
    assert_says(&run, "src/main.rs:6:");
    for (exit, text) in [
        ("exit(0)", "exited before its run had finished"),
        ("exit(3)", "exited with code 3"),
        #[cfg(unix)]
        ("abort()", "SIGABRT"),
    ] {
        failing(
            &program(&format!("drop(ctx); if true {{ std::process::{exit} }}")),
            text,
        )?;
    }
    failing("fn main() {}", "#[pulumi::main]")?;

    project.write("src/main.rs", program(SHELF))?;
    assert_eq!(project.up()?.changes(), [""; 0]);
    Ok(())
}

#[test]
fn a_faulty_project_gives_a_hint() -> Result<()> {
    let (project, _provider) = deployed("broken")?;
    let (manifest, sdk) = (
        project.read("Cargo.toml")?,
        project.read("sdks/shop/Cargo.toml")?,
    );

    project.write("Cargo.toml", manifest.replace("edition =", "edition"))?;
    assert_says(
        &refused(&project, "Cargo.toml is not valid TOML")?,
        "line 4",
    );

    // Cargo itself would build the package above.
    std::fs::remove_file(project.dir().join("Cargo.toml"))?;
    let above = project.scratch().join("Cargo.toml");
    std::fs::write(&above, "[package]\nname = \"above\"\n")?;
    refused(&project, "there is no Cargo.toml in")?;
    std::fs::remove_file(above)?;
    project.write("Cargo.toml", manifest)?;

    project.write(
        "sdks/shop/Cargo.toml",
        sdk.replace("format = 1", "format = 2"),
    )?;
    refused(&project, "format 2")?;

    // An SDK of another release: the hint in its error must work.
    project.write(
        "sdks/shop/Cargo.toml",
        sdk.replace("hash = \"", "hash = \"old"),
    )?;
    let root = "sdks/shop/src/lib.items.rs";
    project.edit(root, "require_abi(", "require_abi(100 + ")?;
    refused(&project, "pulumi install")?;
    project.pulumi(&["install", "--no-plugins"])?.ok()?;
    assert_eq!(project.up()?.changes(), [""; 0]);

    std::fs::remove_dir_all(project.dir().join("sdks"))?;
    refused(&project, "Run `pulumi install`")?;

    project.pulumi(&["install", "--no-plugins"])?.ok()?;
    assert_eq!(project.up()?.changes(), [""; 0]);
    Ok(())
}

#[test]
fn a_broken_schema_changes_no_file() -> Result<()> {
    let project = Project::new("schema")?;
    let good = shop("1.0.0", &["stock"]);
    add_schema(&project, "", &good)?.ok()?;
    let files = [
        "Cargo.toml",
        "sdks/shop/Cargo.toml",
        "sdk-schemas/shop.json",
    ];
    let read = || {
        files
            .iter()
            .map(|file| project.read(file))
            .collect::<Result<Vec<_>>>()
    };
    let before = read()?;

    let mistyped = good.replace(
        "\"inputProperties\"",
        "\"requiredInputs\":[\"lable\"],\"inputProperties\"",
    );
    for (schema, text) in [(&good[..40], "unexpected end"), (&mistyped, "lable")] {
        assert_one_error(&add_schema(&project, "", schema)?.fails()?, text);
        assert_eq!(read()?, before);
    }
    Ok(())
}

#[test]
fn a_provider_failure_is_reported_once_and_the_next_update_converges() -> Result<()> {
    let (bridge, random) = (tools::bridge()?, tools::terraform_random()?);
    let mut project = Project::new("provider")?;
    project.put_on_path(&bridge);
    let mut add = project.pulumi_command(&["package", "add"]);
    add.args([bridge, random]).capture()?.ok()?;
    project.init_stack()?;
    let source = |max: u8| {
        program(&format!(
            "let kept = pulumi_random::Pet::builder().register(&ctx, \"kept\");\n\
             pulumi_random::Integer::builder().min(5).max({max}).seed(kept.id()).register(&ctx, \"die\");"
        ))
    };

    project.write("src/main.rs", source(1))?;
    let run = project
        .pulumi(&["up", "--yes", "--skip-preview"])?
        .fails()?;
    assert_one_error(&run, "minimum (minVal) value");
    assert_silent_on(&run, "unhandled");
    assert!(project.state()?.pending_operations.is_empty());
    project.write("src/main.rs", source(6))?;
    assert_eq!(project.up()?.changes(), ["create Integer:die"]);
    Ok(())
}
