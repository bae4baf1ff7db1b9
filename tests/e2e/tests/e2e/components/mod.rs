//! Derived components, in a program and in a plugin. One test has all the steps, to build once.

mod stacks;

use std::path::Path;

use serde_json::json;
use testbed::{Project, Result, Run, SandboxProvider, checkout};

const PASSWORD: &str = "correct-horse";

#[track_caller]
fn assert_says(run: &Run, parts: &[&str]) {
    for part in parts {
        assert!(run.text().contains(part), "no `{part}` in {run}");
    }
}

#[test]
fn one_component_serves_its_own_program_and_others() -> Result<()> {
    let schema = checkout::root().join("examples/demo/acme.json");
    let acme = SandboxProvider::start("acme", &schema, "dev")?;
    let mut project = Project::empty("shop")?;
    acme.attach(&mut project);
    project.copy_example("component")?;
    project.pulumi(&["install", "--no-plugins"])?.ok()?;
    project.add_package(Path::new(&schema), &[])?;
    project.cargo_pulumi_in("web", &["add", "acme"])?.ok()?;
    project.warm_libraries("web")?;
    project.warm_libraries("web-plugin")?;
    project.init_stack()?;
    project.secret_config("dbPassword", PASSWORD)?;

    in_the_program(&project)?;
    mistakes_do_not_compile(&project)?;
    from_the_plugin(&project)?;
    with_every_option(&project)
}

fn in_the_program(project: &Project) -> Result<()> {
    assert_eq!(project.up()?.ops("admin-server1"), ["create"]);
    check_the_state(project)
}

/// What must hold wherever the component's code runs.
fn check_the_state(project: &Project) -> Result<()> {
    let (state, outputs) = (project.state()?, project.outputs()?);
    let [store, server] = ["store", "admin-server1"].map(|name| state.resource(name));
    let (store, server) = (store?, server?);
    assert_eq!(state.resource("store-server2")?["parent"], store.urn());
    assert_eq!(store["inputs"]["replicas"], 2);
    let expected = ["Database:orders", "LoadBalancer:store-balancer"];
    let mut dependencies = server.dependencies();
    // An output of a remote component depends on that component and its children too.
    dependencies.retain(|label| !label.starts_with("Serv"));
    assert_eq!(dependencies, expected);
    assert!(server.property_dependencies("size").is_empty());

    let host = &state.resource("store-balancer")?["outputs"]["hostname"];
    assert_eq!(&outputs["host"], host);
    let url = state.resource("admin")?["outputs"]["url"].as_str();
    assert_eq!(outputs["login"], format!("{}login", url.unwrap_or("?")));
    assert!(outputs["databaseUrl"].to_string().contains(PASSWORD));
    assert!(!project.stored_state()?.contains(PASSWORD));
    Ok(())
}

fn mistakes_do_not_compile(project: &Project) -> Result<()> {
    let mistakes = include_str!("../../../fixtures/components/mistakes.rs");
    project.write("src/main.rs", mistakes)?;
    let expected = [
        "a `secret` field must be an `Output`",
        "this field must be an `Output`, not `i64`",
        "a field cannot be of type `Duration`",
        "`Service` is missing its required input `web::__ServiceArgs::database`",
        "`Connection` is missing its required input `web::__Connection::password`",
        "this input takes a plain value, not an output",
        "String`, not `bool`",
        "no method named `baner`",
    ];
    assert_says(&project.pulumi(&["preview"])?.fails()?, &expected);
    Ok(())
}

fn from_the_plugin(project: &Project) -> Result<()> {
    project.pulumi(&["package", "add", "./web-plugin"])?.ok()?;
    let remote = include_str!("../../../fixtures/components/remote.rs");
    project.write("src/main.rs", remote)?;

    // The URNs are the same, so nothing in the cloud is touched.
    assert_eq!(project.up()?.changes(), [""; 0]);
    check_the_state(project)?;

    project.config("replicas", "0")?;
    let failed = project.pulumi(&["preview"])?.fails()?;
    assert_says(
        &failed,
        &["web/src/lib.rs", "\"admin\": `replicas` must be at least 1"],
    );
    project.config("replicas", "1")
}

fn with_every_option(project: &Project) -> Result<()> {
    project.config("options", "true")?;
    // The new service's outputs and its trigger are unknown here.
    assert_eq!(project.preview()?.ops("extra-balancer"), ["create"]);
    let steps = project.up()?;
    for moved in ["office", "office-server1", "office-balancer"] {
        assert_eq!(steps.ops(moved), ["same"], "{moved}");
    }
    let state = project.state()?;
    let urn = |name| state.resource(name).map(|it| it.urn().to_owned());
    assert_eq!(state.resource("office")?["parent"], urn("group")?);

    let (extra, child) = (state.resource("extra")?, state.resource("extra-server1")?);
    let expected = json!({
        "protect": true,
        "retainOnDelete": true,
        "deletedWith": urn("spare")?,
        "replaceWith": [urn("orders")?],
        "replacementTrigger": state.resource("spare")?["outputs"]["hostname"],
        "ignoreChanges": ["banner"],
        "replaceOnChanges": ["tier"],
        "customTimeouts": {"create": 90},
        "resourceHooks": {"AfterCreate": ["announce"]},
    });
    for (option, value) in expected.as_object().into_iter().flatten() {
        assert_eq!(&extra[option], value, "{option}");
    }
    assert_eq!(extra.dependencies(), ["Database:orders", "Database:spare"]);
    assert!(extra["outputs"]["url"].get("plaintext").is_some());
    assert_eq!(child["protect"], true);
    assert!(child["provider"].to_string().contains("::second::"));
    assert_eq!(project.read("announced")?, "extra");
    Ok(())
}
