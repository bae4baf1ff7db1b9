//! The scratch projects that every other test stands on.

use testbed::{Project, Result};

#[test]
fn a_scratch_project_compiles_only_its_own_program() -> Result<()> {
    let project = Project::new("scratch")?;
    let build = project.cargo(&["build"])?.ok()?;
    let compiled = build.stderr.lines().filter(|l| l.contains("Compiling"));
    let compiled: Vec<_> = compiled
        .filter_map(|l| l.split_whitespace().nth(1))
        .collect();
    assert_eq!(compiled, ["scratch"], "{build}");
    Ok(())
}
