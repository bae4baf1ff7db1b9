//! Which program runs, and what it costs to build.

use std::path::Path;

use testbed::{CommandExt, Project, Result, files};

use super::{add_schema, assert_says, assert_silent_on, exporting, program, shop};

#[test]
fn a_new_project_runs_at_once_and_is_quiet_when_fresh() -> Result<()> {
    let project = Project::new("fresh")?;
    project.init_stack()?;
    let manifest = project.read("Cargo.toml")?;
    assert_says(&project.up()?.run, "Compiling fresh");
    assert_eq!(project.outputs()?["greeting"], "Hello, world!");
    let again = project.preview()?.run;
    assert_silent_on(&again, "Finished");
    assert_silent_on(&again, "message");
    assert_eq!(project.read("Cargo.toml")?, manifest);

    let about = project.pulumi(&["about", "--json"])?.json()?;
    let rustc = project.command("rustc").arg("--version").capture()?.ok()?;
    assert_eq!(
        about["runtime"]["version"].as_str(),
        rustc.stdout.split(' ').nth(1)
    );
    let runtime = serde_json::json!([{"name": "pulumi-rs", "version": env!("CARGO_PKG_VERSION")}]);
    assert_eq!(about["dependencies"], runtime);
    assert_says(&project.pulumi(&["about", "--transitive"])?.ok()?, "tokio");
    Ok(())
}

#[test]
fn new_overwrites_nothing_and_refuses_bad_names() -> Result<()> {
    let project = Project::empty("names")?;
    project.write("taken/src/main.rs", "mine")?;
    assert_says(
        &project.cargo_pulumi(&["new", "taken"])?.fails()?,
        "is there already",
    );
    assert_eq!(project.read("taken/src/main.rs")?, "mine");
    for name in ["9lives", "a b", "fn"] {
        assert_says(&project.cargo_pulumi(&["new", name])?.fails()?, name);
        assert!(!project.dir().join(name).exists());
    }
    project.cargo_pulumi(&["new", "null"])?.ok()?;
    assert_eq!(
        project.read("null/Pulumi.yaml")?,
        "name: \"null\"\nruntime: rust\n"
    );
    Ok(())
}

#[test]
fn pulumi_new_takes_a_template() -> Result<()> {
    let project = Project::empty("templated")?;
    let template = project.scratch().join("template");
    let manifest = "[package]\nname = \"${PROJECT}\"\nedition = \"2024\"\n";
    files::write(&template.join("Cargo.toml"), manifest)?;
    files::write(
        &template.join("Pulumi.yaml"),
        "name: ${PROJECT}\nruntime: rust\ntemplate: {}\n",
    )?;
    files::write(&template.join("src/main.rs"), exporting("\"template\""))?;
    let mut new = project.pulumi_command(&["new", "--yes", "--name=2.web", "--stack=dev"]);
    new.arg(template).capture()?.ok()?;
    project.warm("")?;
    project.up()?;
    assert_eq!(project.outputs()?["who"], "template");
    Ok(())
}

#[cfg(unix)]
#[test]
fn a_preview_builds_once_and_uses_no_network() -> Result<()> {
    use std::os::unix::fs::PermissionsExt;

    let mut project = Project::new("thrifty")?;
    add_schema(&project, "", &shop("1.0.0", &["stock"]))?.ok()?;
    project.init_stack()?;
    let (spy, log) = (
        project.scratch().join("spy/cargo"),
        project.scratch().join("calls"),
    );
    files::write(
        &spy,
        "#!/bin/sh\necho \"$1\" >> \"$CALLS\"\nexec \"$REAL\" \"$@\"\n",
    )?;
    std::fs::set_permissions(&spy, PermissionsExt::from_mode(0o755))?;
    let proxy = std::net::TcpListener::bind("127.0.0.1:0")?;
    proxy.set_nonblocking(true)?;
    project
        .put_on_path(&spy)
        .env("CALLS", &log)
        .env("REAL", env!("CARGO"));
    project
        .env("CARGO_HTTP_PROXY", proxy.local_addr()?.to_string())
        .env("CARGO_NET_RETRY", "0");

    project.preview()?;
    assert_eq!(files::read(&log)?, "metadata\nbuild\n");
    project.preview()?;
    assert_eq!(files::read(&log)?, "metadata\nbuild\nbuild\n");
    assert!(proxy.accept().is_err());
    Ok(())
}

/// A project named as its twin is, with a library and an SDK named as its twin's are.
fn twin(who: &str, target: &Path) -> Result<Project> {
    let mut project = Project::new("twin")?;
    project.env("CARGO_TARGET_DIR", target);
    project.write(
        "words/Cargo.toml",
        "[package]\nname = \"words\"\nedition = \"2024\"\n",
    )?;
    project.write(
        "words/src/lib.rs",
        format!("pub const WHO: &str = {who:?};"),
    )?;
    project.cargo(&["add", "--path", "words"])?.ok()?;
    add_schema(&project, "", &shop("1.0.0", &[who]))?.ok()?;
    let body = format!(
        "let _ = pulumi_shop::{who}::Shelf::builder; ctx.export(\"who\", format!(\"{who} {{}}\", words::WHO));"
    );
    project.write("src/main.rs", program(&body))?;
    project.init_stack()?;
    Ok(project)
}

#[test]
fn projects_that_share_a_target_directory_run_their_own_programs() -> Result<()> {
    let shared = Project::empty("shared")?;
    shared.warm("")?;
    let target = shared.dir().join("target");
    let twins = [
        ("castor", twin("castor", &target)?),
        ("pollux", twin("pollux", &target)?),
    ];
    let deploy = |(who, project): &(&str, Project)| -> Result<()> {
        assert_silent_on(&project.up()?.run, "Compiling tokio");
        assert_eq!(project.outputs()?["who"], format!("{who} {who}"));
        Ok(())
    };

    // Every source is now older than this build, which is what misleads Cargo.
    twins[1].1.cargo(&["build"])?.ok()?;
    twins.iter().try_for_each(deploy)?;
    for _ in 0..3 {
        std::thread::scope(|scope| {
            let other = scope.spawn(|| deploy(&twins[0]));
            deploy(&twins[1]).and(other.join().expect("it does not panic"))
        })?;
    }
    assert_silent_on(&twins[0].1.preview()?.run, "Compiling");
    Ok(())
}

#[test]
fn the_program_is_chosen_among_several_or_prebuilt() -> Result<()> {
    let project = Project::new("several")?;
    project.init_stack()?;
    project.write("src/bin/other.rs", exporting("\"other\""))?;
    project.write("src/bin/third.rs", exporting("\"third\""))?;
    let settings = |rest: &str| project.write("Pulumi.yaml", format!("name: several\n{rest}\n"));
    let options =
        |options: &str| settings(&format!("runtime: {{name: rust, options: {{{options}}}}}"));
    let refused = |text: &str| {
        project
            .pulumi(&["preview"])?
            .fails()
            .map(|run| assert_says(&run, text))
    };
    let runs = |who: &str| -> Result<()> {
        project.up()?;
        assert_eq!(project.outputs()?["who"], who);
        Ok(())
    };

    refused("several binaries: `other`, `several`, `third`")?;
    options("bin: othre")?;
    refused("is `othre`, but `several` has only")?;
    options("binry: x")?;
    refused("`runtime.options.binry` in Pulumi.yaml is not an option")?;
    options("bin: other")?;
    runs("other")?;
    settings("runtime: rust\nmain: src/bin/third.rs")?;
    runs("third")?;
    settings("runtime: rust")?;
    project.edit("Cargo.toml", "publish", "default-run = \"other\"\npublish")?;
    runs("other")?;

    options("binary: dist/third")?;
    refused("which is not there")?;
    project.cargo(&["build", "--bin=third"])?.ok()?;
    std::fs::rename(
        project.dir().join("target/debug"),
        project.dir().join("dist"),
    )?;
    std::fs::remove_file(project.dir().join("Cargo.toml"))?;
    std::fs::remove_dir_all(project.dir().join("sdks"))?;
    project.pulumi(&["install"])?.ok()?;
    runs("third")
}

#[test]
fn main_may_name_a_folder_and_cargo_may_name_the_target() -> Result<()> {
    let project = Project::empty("nested")?;
    project.write(
        "Pulumi.yaml",
        "\u{feff}# Größe\r\nmain: the app/\r\nname: nested\r\nruntime: rust\r\n",
    )?;
    project.write(
        "the app/Cargo.toml",
        "[package]\nname = \"app\"\nedition = \"2024\"\n[profile.dev]\ndebug = false\n",
    )?;
    project.write("the app/src/main.rs", exporting("\"app\""))?;
    project.write(".cargo/config.toml", "build.target-dir = \"target\"\n")?;
    add_schema(&project, "", &shop("1.0.0", &["stock"]))?.ok()?;
    assert!(
        project
            .read("the app/Cargo.toml")?
            .contains("path = \"../sdks/shop\"")
    );
    project.warm("")?;
    project.init_stack()?;
    project.up()?;
    assert_eq!(project.outputs()?["who"], "app");
    assert!(!project.dir().join("the app/target").exists());
    Ok(())
}

#[test]
fn a_message_may_be_far_larger_than_grpc_allows_by_default() -> Result<()> {
    let project = Project::new("large")?;
    project.write("src/main.rs", exporting("\"x\".repeat(12 << 20)"))?;
    project.init_stack()?;
    project
        .pulumi(&["up", "--yes", "--skip-preview", "--suppress-outputs"])?
        .ok()?;
    assert_eq!(
        project.outputs()?["who"].as_str().map(str::len),
        Some(12 << 20)
    );
    Ok(())
}
