//! What is deployed is the source in front of the user.

use testbed::{CommandExt, Project, Result};

use super::{add_schema, assert_says, assert_silent_on, deployed, edit_unnoticed, exporting, shop};

const WHO: &str = r#"format!("main-1 {} {}", parts::WHO, env!("SCRIPTED"))"#;

/// A build script that does not tell Cargo what it reads.
const SCRIPT: &str = r#"fn main() {
    println!("cargo::rustc-env=SCRIPTED={}", std::fs::read_to_string("input").unwrap());
}"#;

#[test]
fn a_change_is_deployed_whatever_the_time_of_its_file() -> Result<()> {
    let project = Project::new("restored")?;
    let library = "../the parts/src/lib.rs";
    let manifest = "[package]\nname = \"parts\"\nedition = \"2024\"\n";
    project.write("../the parts/Cargo.toml", manifest)?;
    project.write(library, "pub const WHO: &str = \"library-1\";")?;
    project.cargo(&["add", "--path", "../the parts"])?.ok()?;
    project.write("input", "script-1")?;
    project.write("build.rs", SCRIPT)?;
    project.write("src/main.rs", exporting(WHO))?;
    project.init_stack()?;
    assert_eq!(deployed(&project)?, "main-1 library-1 script-1");

    for (path, name, expected) in [
        ("src/main.rs", "main", "main-2 library-1 script-1"),
        (library, "library", "main-2 library-2 script-1"),
        ("input", "script", "main-2 library-2 script-2"),
    ] {
        edit_unnoticed(&project, path, &format!("{name}-1"), &format!("{name}-2"))?;
        assert_eq!(deployed(&project)?, expected);
    }

    // An ordinary edit compiles only its own crate again.
    project.edit("src/main.rs", "main-2", "main-3")?;
    assert_silent_on(&project.preview()?.run, "Compiling parts");

    // Only a build that fails has read this file when it changes.
    project.write("../text", "text-1")?;
    project.edit(library, "\"library-2\"", "include_str!(\"../../text\")")?;
    project.edit("src/main.rs", "parts::WHO", "parts::WHOM")?;
    project.pulumi(&["preview"])?.fails()?;
    edit_unnoticed(&project, "../text", "text-1", "text-2")?;
    project.edit("src/main.rs", "parts::WHOM", "parts::WHO")?;
    assert_eq!(deployed(&project)?, "main-3 text-2 script-2");
    Ok(())
}

/// Reads its input while that is edited, and then undoes the edit with its time, once.
const UNDOING: &str = r#"fn main() {
    let sh = |script| std::process::Command::new("sh").args(["-c", script]).status().unwrap();
    sh("rm ../once && cp -p ../input ../backup && printf edited > ../input");
    println!("cargo::rerun-if-changed=../input");
    println!("cargo::rustc-env=SCRIPTED={}", std::fs::read_to_string("../input").unwrap());
    sh("cp -p ../backup ../input && rm ../backup");
}"#;

#[test]
#[cfg(unix)]
fn an_edit_that_is_undone_during_a_build_is_not_deployed_later() -> Result<()> {
    let project = Project::new("undone")?;
    project.write("build.rs", UNDOING)?;
    project.write("src/main.rs", exporting("env!(\"SCRIPTED\")"))?;
    project.init_stack()?;
    // First no build has read the file before, and then one has.
    for text in ["first", "second"] {
        project.write("../input", text)?;
        project.write("../once", "")?;
        project.preview()?;
        assert!(!project.dir().join("../once").exists());
        assert_eq!(deployed(&project)?, text);
    }
    Ok(())
}

#[test]
fn stacks_that_run_at_once_each_get_their_own_build() -> Result<()> {
    let project = Project::new("parallel")?;
    project.write("src/main.rs", exporting("env!(\"WHO\")"))?;
    let deploy = |stack: &str| -> Result<()> {
        let mut up = project.pulumi_command(&["up", "--yes", "--skip-preview", "--stack", stack]);
        up.env("WHO", stack).capture()?.ok()?;
        let who = project.pulumi(&["stack", "output", "who", "--stack", stack])?;
        assert_eq!(who.ok()?.stdout.trim(), stack);
        Ok(())
    };
    let stacks = ["east", "west", "north"];
    for stack in stacks {
        project.pulumi(&["stack", "init", stack])?.ok()?;
    }
    std::thread::scope(|scope| {
        let runs = stacks.map(|stack| scope.spawn(move || deploy(stack)));
        (runs.into_iter()).try_for_each(|run| run.join().expect("it does not panic"))
    })
}

#[test]
fn the_program_is_built_for_this_machine_whatever_cargo_is_set_to() -> Result<()> {
    let project = Project::empty("embedded")?;
    project.scaffold()?;
    // A program that needs no runtime is quick to build, and the host knows that it has run.
    project.write(
        "Cargo.toml",
        "[package]\nname = \"embedded\"\nedition = \"2024\"\n",
    )?;
    project.write("src/main.rs", "fn main() {}")?;
    project.write("../.cargo/config.toml", "include = [\"board.toml\"]")?;
    project.write(
        "../.cargo/board.toml",
        "build.target = \"thumbv7em-none-eabi\"",
    )?;
    project.init_stack()?;
    let run = project.pulumi(&["preview"])?.fails()?;
    assert_says(&run, "exited without starting a Pulumi run");
    Ok(())
}

#[test]
fn an_sdk_from_before_a_pull_is_refused_until_it_is_installed() -> Result<()> {
    let project = Project::new("pulled")?;
    add_schema(&project, "", &shop("1.0.0", &["new"]))?.ok()?;
    let committed = ["sdk-schemas/shop.json", "Cargo.lock"];
    let [schema, lock] = committed.map(|path| project.read(path));
    let (schema, lock) = (schema?, lock?);
    add_schema(&project, "", &shop("1.0.0", &["old"]))?.ok()?;
    project.init_stack()?;

    project.write("Cargo.lock", &lock)?;
    let run = project.pulumi(&["preview"])?.fails()?;
    assert_says(&run, "Cargo.lock asks for pulumi-rs-shop 1.0.0+");
    project.write("sdk-schemas/shop.json", schema)?;
    let run = project.pulumi(&["preview"])?.fails()?;
    assert_says(&run, "sdk-schemas/shop.json has changed");
    assert_eq!(project.read("Cargo.lock")?, lock);

    project.pulumi(&["install", "--no-plugins"])?.ok()?;
    let uses_it = "{ let _ = pulumi_shop::new::Shelf::builder; \"new\" }";
    project.write("src/main.rs", exporting(uses_it))?;
    assert_eq!(deployed(&project)?, "new");
    assert_eq!(project.read("Cargo.lock")?, lock);
    Ok(())
}
