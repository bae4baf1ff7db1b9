//! A program on Pulumi's own Python SDK uses this provider, and a component written in Rust.

use std::path::Path;

use fakes::linode::{Linode, TOKEN};
use serde_json::{Value, json};
use testbed::{CommandExt, Project, Result, Run, SandboxProvider, checkout, tools};

const PASSWORD: &str = "correct-horse";

fn inline(project: &Project, operation: &str) -> Result<Run> {
    let mut python = project.command(tools::python()?);
    python.arg(tools::python_driver()).arg(operation).capture()
}

fn changes(project: &Project, operation: &str) -> Result<Value> {
    Ok(inline(project, operation)?.json()?["changeSummary"].take())
}

#[test]
fn a_python_program_uses_the_provider_and_a_rust_component() -> Result<()> {
    let schema = checkout::root().join("examples/demo/acme.json");
    let source = Project::empty("shop")?;
    source.copy_example("component")?;
    source.pulumi(&["install", "--no-plugins"])?.ok()?;
    source.add_package(&schema, &[])?;
    source.cargo_pulumi_in("web", &["add", "acme"])?.ok()?;
    source.warm_libraries("web")?;
    source.warm_libraries("web-plugin")?;

    let linode = Linode::start()?;
    let acme = SandboxProvider::start("acme", &schema, "dev")?;
    let mut project = Project::empty("studio")?;
    acme.attach(&mut project);
    project.put_on_path(Path::new(env!("CARGO_BIN_EXE_pulumi-resource-linode")));
    let plugin = source.dir().join("web-plugin");
    let settings = json!({"name": "studio", "runtime": "python", "packages": {"web": plugin}});
    project.write("Pulumi.yaml", settings.to_string())?;
    project.write("program.py", include_str!("program.py"))?;
    project.init_stack()?;
    project.config("linode:url", &linode.url())?;
    project.secret_config("linode:token", TOKEN)?;
    project.secret_config("dbPassword", PASSWORD)?;

    // The stack, the group, the service, and its server and balancer.
    assert_eq!(changes(&project, "preview")?, json!({"create": 5}));
    assert!(linode.resources().is_empty());
    assert_eq!(changes(&project, "up")?, json!({"create": 5}));

    let (state, outputs) = (project.state()?, project.outputs()?);
    let group = state.resource("apart")?.id();
    assert_eq!(linode.resources(), [format!("placement/groups/{group}")]);
    let server = state.resource("gallery-server1")?;
    assert_eq!(server["parent"], state.resource("gallery")?.urn());
    let dependencies = server.property_dependencies("environment");
    assert_eq!(dependencies, ["PlacementGroup:apart"]);
    let database = format!("postgres://admin:{PASSWORD}@db-{group}/");
    assert_eq!(outputs["databaseUrl"], database);
    let url = outputs["url"].as_str().unwrap_or("?");
    assert_eq!(outputs["page"], format!("{url}{group}"));
    assert!(!project.stored_state()?.contains(PASSWORD));
    assert_eq!(changes(&project, "preview")?, json!({"same": 5}));

    project.config("tier", "gold")?;
    let refused = inline(&project, "preview")?.fails()?;
    assert!(
        refused.text().contains("`tier` must be one of"),
        "{refused}"
    );

    project.destroy()?;
    assert!(linode.resources().is_empty());
    Ok(())
}
