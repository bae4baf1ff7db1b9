//! A `cargo pulumi add` that fails leaves the project as it was.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt as _;
use std::path::PathBuf;

use sha2::{Digest, Sha256};
use testbed::{CommandExt, Project, Result, files, tools};

use super::{assert_says, shop};

/// A hash of each file of the project, apart from its build.
fn contents(project: &Project) -> Result<BTreeMap<PathBuf, String>> {
    let mut contents = BTreeMap::new();
    for file in files::list(project.dir(), &["target"])? {
        let hash = Sha256::digest(std::fs::read(project.dir().join(&file))?);
        contents.insert(file, hex::encode(hash));
    }
    Ok(contents)
}

/// Makes a `cargo` whose `fetch`, which is the engine's last step, runs this script instead.
fn break_fetch(project: &mut Project, script: &str) -> Result<()> {
    let real = tools::require("cargo", "install Rust")?;
    let cargo = project.scratch().join("bin/cargo");
    let fetch = format!("if [ \"$1\" = fetch ]; then {script}; fi");
    files::write(
        &cargo,
        format!("#!/bin/sh\n{fetch}\nexec {real:?} \"$@\"\n"),
    )?;
    std::fs::set_permissions(&cargo, PermissionsExt::from_mode(0o755))?;
    project.put_on_path(&cargo);
    Ok(())
}

#[test]
fn a_failure_at_any_step_changes_no_file() -> Result<()> {
    let mut project = Project::new("rollback")?;
    let schema = project.scratch().join("shop.json");
    let fails = |project: &Project, args: &[&str], text: &str| -> Result<()> {
        let before = contents(project)?;
        // In a process group of its own, as in a terminal.
        let mut add = project.command("sh");
        add.args(["-c", "GROUP=$$ exec cargo-pulumi add \"$@\"", "sh"]);
        let run = add.args(args).process_group(0).capture()?.fails()?;
        assert_says(&run, text);
        assert_says(&run, "the project is as it was");
        assert_eq!(contents(project)?, before, "{run}");
        Ok(())
    };

    // A new package, and then a new version of one that is there.
    files::write(&schema, shop("1.0.0", &["stock"]))?;
    fails(&project, &["../shop.json", "stok"], "Did you mean stock?")?;
    assert!(!project.dir().join("sdk-schemas").exists());
    project.add_package(&schema, &["stock"])?;
    files::write(&schema, shop("2.0.0", &["tills"]))?;
    fails(&project, &["../shop.json", "stock"], "no module `stock`")?;

    // A plugin, which the engine lists in Pulumi.yaml.
    let (bridge, random) = (tools::bridge()?, tools::terraform_random()?);
    let [bridge, random] = [bridge, random].map(|path| path.display().to_string());
    fails(&project, &[&bridge, &random, "dice"], "no module `dice`")?;

    break_fetch(&mut project, "exit 1")?;
    fails(&project, &["../shop.json"], "`cargo fetch` failed")?;
    break_fetch(&mut project, "kill -s INT -- -$GROUP; exec sleep 600")?;
    fails(&project, &["../shop.json"], "")?;

    std::fs::remove_dir_all(project.scratch().join("bin"))?;
    project.init_stack()?;
    project.preview().map(drop)
}
