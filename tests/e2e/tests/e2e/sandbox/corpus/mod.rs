//! Real programs go through `up` in the sandbox: our examples, and the corpus's once converted.

mod bundle;
mod converted;
mod examples;

use std::path::PathBuf;

use testbed::{Project, Result, Run};

/// Runs `up` in a project's sandbox, with these schemas and more of the sandbox's own flags.
fn up(project: &Project, schemas: &[PathBuf], flags: &[&str]) -> Result<Run> {
    let flag = |path: &PathBuf| format!("--schema={}", path.display());
    let schemas: Vec<_> = schemas.iter().map(flag).collect();
    let mut args = vec!["sandbox"];
    args.extend(schemas.iter().map(String::as_str));
    args.extend(flags);
    args.extend(["--", "up", "--yes", "--skip-preview"]);
    project.cargo_pulumi(&args)
}

/// Returns how many resources a successful update created, beside the stack itself.
fn created(run: &Run) -> usize {
    let count = |line: &str| {
        let count = line.trim().strip_prefix("+ ")?.strip_suffix(" created")?;
        count.parse::<usize>().ok()
    };
    run.stdout.lines().find_map(count).map_or(0, |all| all - 1)
}
