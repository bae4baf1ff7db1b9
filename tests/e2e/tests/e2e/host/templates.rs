//! What `cargo pulumi new --template` makes works as it is.

use testbed::{Project, Result};

use super::{assert_says, assert_silent_on, git, program, reclone};

const PROGRAM: &str = r#"
    let greeter = pulumi_my_parts::Greeter::builder().who("you").register(&ctx, "greeter");
    pulumi_disk::File::builder().path(pulumi::secret("note.txt")).text(greeter.greeting()).register(&ctx, "note");
    if ctx.config().string_or("careless", "no")? == "yes" {
        Resource::custom("pulumi:providers:my-parts").set("password", "plain").register(&ctx, "leak");
    }
"#;

#[test]
fn a_component_a_provider_and_a_policy_pack_serve_one_program() -> Result<()> {
    let project = Project::new("assembled")?;
    for (name, template) in [
        ("my-parts", "component"),
        ("disk", "provider"),
        ("rules", "policy"),
    ] {
        (project.cargo_pulumi_in("..", &["new", name, "--template", template])?).ok()?;
        let dir = format!("../{name}");
        project.warm_libraries(&dir)?;
        if template != "policy" {
            let added = project.pulumi(&["package", "add", &dir])?.ok()?;
            assert_says(&added, &format!("Compiling {name}"));
            assert_silent_on(&added, "Compiling tonic");
            assert_silent_on(&added, "--> ");
        }
    }
    project.write("src/main.rs", program(PROGRAM))?;
    project.init_stack()?;
    let guarded = ["--policy-pack", "../rules"];
    let up = project.steps(&[&["up", "--yes", "--skip-preview"], &guarded[..]].concat())?;
    assert_eq!(up.ops("File:note"), ["create"]);
    assert_eq!(project.read("note.txt")?, "Hello, you!");
    assert!(!project.stored_state()?.contains("note.txt"));
    let refreshed = project.refresh()?;
    assert_eq!(refreshed.changes(), [""; 0]);
    assert_says(&up.run, "rules@v0.1.0");
    assert_silent_on(&up.run, "has changed since");

    project.config("careless", "yes")?;
    project.edit("../disk/src/main.rs", "What it holds.", "Its content.")?;
    let refused = (project.pulumi(&[&["preview"], &guarded[..]].concat())?).fails()?;
    assert_says(&refused, "would be stored in plain text");
    assert_says(&refused, "../disk has changed since the SDK of `disk`");
    assert_silent_on(&refused, "../my-parts has changed");

    // The engine lets go of each provider here before it asks it to cancel.
    let installed = project.pulumi(&["install", "--no-plugins"])?.ok()?;
    assert_silent_on(&installed, "exited prematurely");
    assert!(
        project
            .read("sdks/disk/schema.json")?
            .contains("Its content.")
    );
    project.cargo_pulumi(&["doctor"])?.ok()?;

    // In a clone, a preview builds the providers to get their SDKs back.
    reclone(&project)?;
    assert_eq!(project.preview()?.ops("File:note"), ["same"]);
    git(&project, &["diff", "--exit-code"])?;

    project.destroy()?;
    assert!(!project.dir().join("note.txt").exists());
    Ok(())
}
