//! `examples/demo`, in the sandbox.

use std::path::Path;

use serde_json::json;
use testbed::{Project, Result};

#[test]
fn the_demo_keeps_its_secret_and_grows_by_one_server() -> Result<()> {
    let mut project = Project::new("demo")?;
    project.copy_example("demo")?;
    project.add_package(Path::new("./acme.json"), &[])?;
    project.use_sandbox();
    project.secret_config("dbPassword", "correct-horse")?;
    let created = [
        "create Database:orders",
        "create LoadBalancer:web",
        "create Server:web-1",
        "create Server:web-2",
    ];
    assert_eq!(project.up()?.changes(), created);
    assert!(!project.stored_state()?.contains("correct-horse"));

    project.config("servers", "3")?;
    let grown = ["create Server:web-3", "update LoadBalancer:web"];
    assert_eq!(project.up()?.changes(), grown);
    let state = project.state()?;
    let address = &state.resource("web-3")?["outputs"]["ipAddress"];
    assert_eq!(
        state.resource("web")?["inputs"]["backends"][2],
        json!({ "address": address, "port": 8080 })
    );
    Ok(())
}
