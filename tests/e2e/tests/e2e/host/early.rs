//! The program is built while the engine starts, and only for a preview or an update.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use testbed::{CommandExt, Project, Result, Run, files};

use super::processes::{is_gone, until};
use super::{assert_says, exporting};

/// Notes each build. After an early one it runs `$THEN`, and lets the engine go on.
const CARGO: &str = r#"#!/bin/sh
case "$*" in
build*--frozen)
    echo early >> "$SPY/builds"
    "$REAL" "$@"; code=$?
    eval "$THEN"; touch "$SPY/built"; exit $code ;;
build*) echo run >> "$SPY/builds" ;;
esac
exec "$REAL" "$@"
"#;

/// Holds up the engine's first call until the early build is over, if `$THEN` is set.
const RUSTC: &str = r#"#!/bin/sh
if [ "$1" = --version ] && [ -n "$THEN" ]; then
    for _ in $(seq 2000); do [ -e "$SPY/built" ] || sleep 0.05; done
    rm "$SPY/built"
fi
exec "$(dirname "$REAL")/rustc" "$@"
"#;

/// Gives the host a variable from some moment on, as the engine does with those of an ESC environment.
const HOST: &str = r#"#!/bin/sh
if [ -e "$SPY/later" ]; then export WORD=later; fi
exec "$(PATH=${PATH#"$SPY":}; command -v pulumi-language-rust)" "$@"
"#;

const UP: [&str; 3] = ["up", "--yes", "--skip-preview"];

#[test]
fn an_early_build_changes_nothing_but_the_time() -> Result<()> {
    let mut project = Project::new("early")?;
    let spy = project.scratch().join("spy");
    for (name, script) in [
        ("cargo", CARGO),
        ("rustc", RUSTC),
        ("pulumi-language-rust", HOST),
    ] {
        files::write(&spy.join(name), script)?;
        std::fs::set_permissions(spy.join(name), PermissionsExt::from_mode(0o755))?;
    }
    project.put_on_path(&spy.join("cargo"));
    project.env("SPY", &spy).env("REAL", env!("CARGO"));
    let builds = || -> Result<String> {
        let builds = files::read(&spy.join("builds"))?;
        files::write(&spy.join("builds"), "").map(|()| builds)
    };
    let up = |then: &str| project.pulumi_command(&UP).env("THEN", then).capture();
    // The engine shows each line as it comes, and again at the end.
    let count = |run: &Run, text: &str| {
        let (_, diagnostics) = run.stdout.split_once("Diagnostics:").unwrap_or_default();
        diagnostics.matches(text).count()
    };
    project.write("src/main.rs", exporting("\"first\""))?;
    project.init_stack()?;
    project.up()?;
    assert_eq!(builds()?, "run\n");

    // Commands that run no program build none.
    project.write("src/main.rs", exporting("{ let unread = 1; \"second\" }"))?;
    project.pulumi(&["about"])?.ok()?;
    project.refresh()?;
    project.destroy()?;
    assert_eq!(builds()?, "");

    let run = up("true")?.ok()?;
    assert_eq!(builds()?, "early\nrun\n");
    assert_eq!(count(&run, "Compiling early"), 1, "{run}");
    assert_eq!(count(&run, "unused variable: `unread`"), 1, "{run}");

    // With nothing to repeat, the run takes the early build's program, with or without an edit.
    project.write("src/main.rs", exporting("\"quiet\""))?;
    for compiled in [1, 0] {
        let run = up("true")?.ok()?;
        assert_eq!(builds()?, "early\n");
        assert_says(&run, "\"quiet\"");
        assert_eq!(count(&run, "Compiling early"), compiled, "{run}");
    }
    // It does so once. An update after its preview, and a prompt, asks again.
    let mut both = project.pulumi_command(&["up", "--yes"]);
    both.env("THEN", "true").capture()?.ok()?;
    assert_eq!(builds()?, "early\nrun\n");

    project.write("src/main.rs", exporting("third"))?;
    let run = up("true")?.fails()?;
    assert_eq!(builds()?, "early\nrun\n");
    assert_eq!(count(&run, "cannot find value `third`"), 1, "{run}");

    // The user saves again, after rustc has read the file.
    project.write("src/main.rs", exporting("\"third\""))?;
    project.write("fourth.rs", exporting("\"fourth\""))?;
    assert_says(&up("mv fourth.rs src/main.rs")?.ok()?, "\"fourth\"");

    // The same goes for a file that the program reads for the first time, and for Cargo's settings.
    project.write("src/word", "old")?;
    project.write("src/main.rs", exporting("include_str!(\"word\")"))?;
    assert_says(&up("printf new > src/word")?.ok()?, "\"new\"");
    let from_variable = exporting("option_env!(\"WORD\").unwrap_or(\"unset\")");
    project.write("src/main.rs", from_variable)?;
    let configure = "mkdir -p .cargo; echo \"env.WORD = 'configured'\" > .cargo/config.toml";
    assert_says(&up(configure)?.ok()?, "\"configured\"");
    project.write(".cargo/config.toml", "")?;
    assert_says(&up("")?.ok()?, "\"unset\"");

    // The run may have variables that the early build had not.
    assert_says(&up("touch \"$SPY/later\"")?.ok()?, "\"later\"");

    // The build ends with the engine.
    project.write("src/main.rs", exporting("\"fifth\""))?;
    let linger = "echo $PPID $$ > ids.new; mv ids.new ids; exec sleep 600";
    let mut preview = project.command("cargo-pulumi");
    preview.arg("preview").env("THEN", linger);
    let mut engine = (preview.stdout(Stdio::null()).stderr(Stdio::null())).spawn()?;
    until("the build", || Ok(project.dir().join("ids").exists()))?;
    engine.kill()?;
    if !cfg!(target_os = "linux") {
        engine.wait()?;
    }
    for id in project.read("ids")?.split_whitespace() {
        until("the build's end", || is_gone(id))?;
    }
    engine.wait()?;
    Ok(())
}
