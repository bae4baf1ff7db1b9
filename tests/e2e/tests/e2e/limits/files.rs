//! A project's own files, and what its program sends.

use testbed::{Project, Result};

use super::{assert_has, capped, hollow, nested, script};

const SETTINGS: &str = "name: limits\nruntime: rust\n";

/// Each line holds the one before it twice.
fn doubling(lines: usize) -> String {
    let line = |n| format!("k{n}: &k{n} [*k{0}, *k{0}]\n", n - 1);
    format!("k0: &k0 x\n{}", (1..lines).map(line).collect::<String>())
}

/// A text with a comment that brings it to this size.
fn padded(text: &str, size: usize) -> String {
    format!("{text}#{}\n", "x".repeat(size - text.len() - 2))
}

#[track_caller]
fn assert_refuses(project: &Project, args: &[&str], file: &str, reason: &str) -> Result<()> {
    let run = project.cargo_pulumi(args)?;
    assert_eq!(run.status.code(), Some(1), "{run}");
    assert_has(&run.stderr, file);
    assert_has(&run.stderr, reason);
    Ok(())
}

#[test]
fn settings_are_read_up_to_their_limits() -> Result<()> {
    let project = capped("limits")?;
    let manifest = "[package]\nname = \"limits\"\nedition = \"2024\"\n";
    let (link, sandbox) = (&["use", "builtins"][..], &["sandbox", "config"][..]);
    project.write("src/main.rs", "fn main() {}\n")?;
    project.write("Cargo.toml", padded(manifest, (4 << 20) - 1024))?;
    let deepest = format!("{SETTINGS}{}a:\n  {}x\n", doubling(16), "- ".repeat(199));
    project.write("Pulumi.yaml", padded(&deepest, 4 << 20))?;
    project.cargo_pulumi(link)?.ok()?;
    project.write("Cargo.toml", padded(manifest, (4 << 20) + 1))?;
    assert_refuses(&project, link, "Cargo.toml", "larger than 4 MiB")?;
    project.write("Pulumi.yaml", SETTINGS)?;
    for deep in [
        nested("[", "", "]", 100_000),
        nested("{a = ", "1", "}", 100_000),
    ] {
        project.write("Cargo.toml", format!("{manifest}a = {deep}"))?;
        assert_refuses(&project, link, "Cargo.toml", "recurs")?;
    }
    project.write("Cargo.toml", manifest)?;

    let faults = [
        (doubling(64), "aliases expand to more than 16 MiB"),
        (
            format!("a:\n  {}x", "- ".repeat(100_000)),
            "more than 200 levels",
        ),
        (format!("a: {}", "[".repeat(100_000)), "recursion limit"),
    ];
    for (text, reason) in &faults {
        project.write("Pulumi.yaml", format!("{SETTINGS}{text}"))?;
        assert_refuses(&project, link, "Pulumi.yaml", reason)?;
        assert_refuses(&project, sandbox, "Pulumi.yaml", reason)?;
    }
    hollow(&project.dir().join("Pulumi.yaml"), 8 << 30)?;
    assert_refuses(&project, link, "Pulumi.yaml", "larger than 4 MiB")?;
    project.write("Pulumi.yaml", SETTINGS)?;

    let (bomb, reason) = &faults[0];
    project.write("wide.json", b"\xff\xfe{\0}\0")?;
    assert_refuses(&project, &["add", "./wide.json"], "wide.json", "not UTF-8")?;
    project.write("marked.json", "\u{feff}{}")?;
    assert_refuses(
        &project,
        &["add", "./marked.json"],
        "marked.json",
        "byte order mark",
    )?;
    project.write("bomb.yaml", bomb)?;
    assert_refuses(&project, &["add", "./bomb.yaml"], "bomb.yaml", reason)?;
    hollow(&project.dir().join("huge.json"), 8 << 30)?;
    assert_refuses(
        &project,
        &["add", "./huge.json"],
        "huge.json",
        "larger than 400 MiB",
    )?;
    let serve = ["sandbox", "--schema", "huge.json", "preview"];
    assert_refuses(&project, &serve, "huge.json", "larger than 400 MiB")?;
    project.write("Pulumi.dev.yaml", bomb)?;
    assert_refuses(&project, sandbox, "Pulumi.dev.yaml", reason)
}

#[test]
fn a_frame_that_claims_four_gigabytes_ends_the_run() -> Result<()> {
    let project = capped("frames")?;
    let runtime = "runtime: {name: rust, options: {binary: program}}";
    project.write("Pulumi.yaml", format!("name: frames\n{runtime}\n"))?;
    let program = r#"exec 3<>"/dev/tcp/${PULUMI_RUST_HOST/://}"
printf '\0\0\0\0\1\0\0\0\40\0\0\0%s' "$PULUMI_RUST_TOKEN" >&3
printf '\1\0\0\0\1\0\0\0\377\377\377\377' >&3
cat <&3 >/dev/null"#;
    script(&project.dir().join("program"), program)?;
    project.init_stack()?;
    let run = project.pulumi(&["preview"])?.fails()?;
    assert_has(
        &run.text(),
        "a message of 4294967295 bytes, and the engine takes at most",
    );
    Ok(())
}
