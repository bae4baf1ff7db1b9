//! No part of a secret reaches the terminal.

use testbed::{Project, Result, Run};

#[track_caller]
fn assert_hidden(run: &Run, expected: &[&str]) {
    let said = run.text();
    assert!(expected.iter().all(|it| said.contains(it)), "{run}");
    assert!(!said.contains("QX"), "{run}");
}

#[test]
fn parts_of_secrets_are_cut_from_logs_prints_and_panics_that_abort() -> Result<()> {
    let project = Project::new("parts")?;
    let program = include_str!("../../../fixtures/runtime/secrets.rs");
    project.write("src/main.rs", program)?;
    let manifest = project.read("Cargo.toml")?;
    let aborting = match manifest.contains("[profile.dev]\n") {
        true => manifest.replace("[profile.dev]\n", "[profile.dev]\npanic = \"abort\"\n"),
        false => manifest + "\n[profile.dev]\npanic = \"abort\"\n",
    };
    project.write("Cargo.toml", aborting)?;
    project.init_stack()?;
    project.secret_config("login", r#"{"user":"admin","password":"QX0-horse"}"#)?;
    let expected = [
        "printed [secret] for the administrator",
        "logged [secret]",
        "key: [secret] | [secret]",
    ];
    assert_hidden(&project.pulumi(&["preview"])?.ok()?, &expected);

    project.config("panic", "true")?;
    for on_thread in ["false", "true"] {
        project.config("thread", on_thread)?;
        let run = project.pulumi(&["preview"])?.fails()?;
        let expected = [
            "panicked at src/main.rs:",
            "bad token <[secret]>",
            "SIGABRT",
        ];
        assert_hidden(&run, &expected);
    }
    Ok(())
}
