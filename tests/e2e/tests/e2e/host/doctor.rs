//! `cargo pulumi doctor`, and the other commands that help with an installation.

use std::os::unix::fs::PermissionsExt;

use testbed::{CommandExt, Project, Result, checkout, files};

use super::{assert_says, assert_silent_on};

#[test]
fn each_thing_that_is_wrong_is_named_with_a_hint() -> Result<()> {
    let mut project = Project::empty("patient")?;
    project.scaffold()?;
    let healthy = project.cargo_pulumi(&["doctor"])?.ok()?;
    assert_says(&healthy, "has its runtime and its SDKs");
    assert_silent_on(&healthy, "FAILED");

    let mut empty = project.command(checkout::binaries()?.join("cargo-pulumi"));
    let empty = empty.arg("doctor").env("PATH", project.scratch());
    let empty = empty.capture()?.fails()?;
    assert_says(&empty, "Rust: `cargo` is not on PATH; install Rust");
    assert_says(&empty, "Pulumi: cannot start `pulumi`; see https://");
    assert_says(&empty, "plugin: `pulumi-language-rust` is not installed");

    for (program, says) in [
        ("pulumi", "v3.150.0"),
        ("cargo", "cargo 1.80.1"),
        ("pulumi-language-rust", "pulumi-language-rust 0.0.1:"),
    ] {
        let old = project.scratch().join("old").join(program);
        files::write(&old, format!("#!/bin/sh\necho {says}\n"))?;
        std::fs::set_permissions(&old, PermissionsExt::from_mode(0o755))?;
        project.put_on_path(&old);
    }
    project.write("sdks/pulumi-rs/src/lib.rs", "")?;
    let old = project.cargo_pulumi(&["doctor"])?.fails()?;
    let refusal = "Pulumi 3.150.0 is too old: Rust needs 3.231.0 or later";
    assert_says(&old, refusal);
    assert_says(&old, "1.80.1 is too old");
    assert_says(&old, "is version 0.0.1");
    assert_says(
        &old,
        "not the runtime of this release. Run `pulumi install`",
    );
    assert_says(&project.cargo_pulumi(&["add", "aws"])?.fails()?, refusal);
    Ok(())
}

#[test]
fn bash_completes_the_names_of_libraries() -> Result<()> {
    let project = Project::empty("typist")?;
    let script = r#"eval "$(cargo-pulumi completions bash)"
        COMP_WORDS=(cargo-pulumi use pol) COMP_CWORD=2
        $(complete -p cargo-pulumi | grep -o '_cargo[^ ]*') cargo-pulumi pol use
        echo "${COMPREPLY[@]}""#;
    let run = project.command("bash").args(["-c", script]).capture()?;
    assert_eq!(run.ok()?.stdout, "policy\n");
    Ok(())
}
