//! Gives a project the services that its program ships.

use testbed::{Project, Result};

/// The source of a Lambda function, which answers the event `E` with `{"hello":E}`.
pub const FUNCTION: &str = include_str!("../../fixtures/services/function.rs");

/// Makes a project the root of a workspace, whose members are the packages in `services`.
pub fn make_workspace(project: &Project) -> Result<()> {
    let manifest = project.read("Cargo.toml")?;
    let workspace = "[workspace]\nmembers = [\"services/*\"]\nexclude = [\"sdks\"]\n";
    project.write("Cargo.toml", format!("{manifest}\n{workspace}"))
}

/// Adds a binary to such a workspace.
pub fn add_service(project: &Project, name: &str, source: &str, dependencies: &str) -> Result<()> {
    let package = format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n");
    let manifest = format!("{package}\n[dependencies]\n{dependencies}\n");
    project.write(&format!("services/{name}/Cargo.toml"), manifest)?;
    project.write(&format!("services/{name}/src/main.rs"), source)
}
