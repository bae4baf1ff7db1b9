//! Providers that are built and run from source.

use std::os::unix::process::CommandExt as _;
use std::process::{Command, Stdio};

use testbed::{CommandExt, Project, Result, files};

use super::processes::{is_gone, until};
use super::{assert_says, program};

const KILN: &str = include_str!("../../../fixtures/host/kiln.rs");

const POTS: &str = r#"
    std::fs::write("program-id", std::process::id().to_string())?;
    for name in ctx.config().string_or("pots", "first")?.split(' ') {
        let recipe = pulumi::secret("feldspar\nbone ash");
        pulumi_kiln::Pot::builder().untyped("recipe", recipe).register(&ctx, name);
    }
"#;

fn no_plugin_is_left(project: &Project) -> Result<()> {
    for id in project.read("plugin-ids")?.split_whitespace() {
        until(&format!("the end of {id}"), || is_gone(id))?;
    }
    Ok(std::fs::remove_file(project.dir().join("plugin-ids"))?)
}

#[test]
fn a_provider_runs_from_source_and_ends_with_the_engine() -> Result<()> {
    let mut project = Project::new("pottery")?;
    project.env("GLAZE", "celadon");
    let kiln = project.provider_folder("kiln", &["provider"], "fn main() { fire() }")?;
    let broken = project.pulumi(&["package", "add", "../kiln"])?.fails()?;
    assert_says(&broken, "cannot find function `fire`");
    assert_says(&broken, "kiln does not compile");

    let dies = "fn main() { eprintln!(\"no clay\"); std::process::exit(3) }";
    files::write(&kiln.join("src/main.rs"), dies)?;
    let died = project.pulumi(&["package", "add", "../kiln"])?.fails()?;
    assert_says(&died, "no clay");
    assert_says(&died, "exit status 3");

    // As after a clone.
    std::fs::remove_dir_all(kiln.join("sdks"))?;
    (project.pulumi_in("../kiln", &["install", "--no-plugins"])?).ok()?;
    assert!(kiln.join("sdks/pulumi-rs/provider/Cargo.toml").is_file());

    files::write(&kiln.join("src/main.rs"), KILN)?;
    project.pulumi(&["package", "add", "../kiln"])?.ok()?;
    project.write("src/main.rs", program(POTS))?;
    project.init_stack()?;
    let up = project
        .pulumi(&["up", "--yes", "--skip-preview", "--debug"])?
        .ok()?;
    assert_says(&up, "mixing \"[secret]\"");
    assert_says(&up, "adding [secret]");
    assert!(project.stored_state()?.contains("\"id\": \"celadon\""));
    no_plugin_is_left(&project)?;

    let mut pots = String::from("first");
    #[cfg(target_os = "linux")]
    {
        pots += " debugged";
        project.config("pots", &pots)?;
        let (flag, line) = ("--attach-debugger=plugin:kiln", "\"firing\"");
        let session = super::debugger::debug(&project, flag, KILN, line, "request.preview")?;
        assert_says(&session, "$1 = false");
    }

    // Ctrl-C ends the program, but what the provider has begun must reach the state.
    pots += " second";
    project.config("pots", &pots)?;
    interrupt_a_create(&project, "-INT")?;
    let state = project.stored_state()?;
    assert!(state.contains("Pot::second") && !state.contains("pending_operations"));
    no_plugin_is_left(&project)?;

    pots += " third";
    project.config("pots", &pots)?;
    interrupt_a_create(&project, "-KILL")?;
    no_plugin_is_left(&project)
}

/// Signals the engine during a create, which may go on once the program has been ended.
fn interrupt_a_create(project: &Project, signal: &str) -> Result<()> {
    let [firing, hold] = ["firing", "hold"].map(|name| project.dir().join(name));
    std::fs::remove_file(&firing)?;
    files::write(&hold, "")?;
    let mut up = project.pulumi_command(&["up", "--yes", "--skip-preview"]);
    let up = up.process_group(0).stdout(Stdio::null());
    let mut engine = up.stderr(Stdio::null()).spawn()?;
    until("the create", || {
        Ok(firing.exists() || engine.try_wait()?.is_some())
    })?;
    let id = engine.id().to_string();
    Command::new("kill").args([signal, &id]).capture()?.ok()?;
    let program = project.read("program-id")?;
    until("the program's end", || is_gone(&program))?;
    std::fs::remove_file(hold)?;
    assert!(!engine.wait()?.success());
    Ok(())
}
