//! A change that the Google provider refuses, and the replacement that its error tells of.

use anyhow::{Context, Result};
use fakes::clouds::StandIns;
use testbed::Project;

const PROGRAM: &str = r#"
use pulumi::prelude::*;

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let description = ctx.config().string_or("description", "old")?;
    let delete_first = ctx.config().string_or("deleteFirst", "no")? == "yes";
    let disk = || {
        pulumi::Resource::custom("google-native:compute/v1:Disk")
            .set("zone", "us-central1-a")
            .set("description", description.as_str())
    };
    disk().register(&ctx, "generated");
    disk().set("name", "chosen").register_with(&ctx, "chosen", move |o| match delete_first {
        true => o.delete_before_replace(true),
        false => o,
    });
    Ok(())
}
"#;

#[test]
fn a_disk_is_replaced_only_when_the_user_asks() -> Result<()> {
    let clouds = StandIns::start(None)?;
    let mut project = Project::with_binaries("disks", &fakes::clouds::binaries("dev")?)?;
    project.env("PULUMI_GOOGLE_DISCOVERY", &clouds.discovery);
    project.scaffold()?;
    project.warm("")?;
    project.write("src/main.rs", PROGRAM)?;
    clouds.init_stack(&project, "dev")?;
    project.up()?;
    let before = project.state()?;
    let urn = |name| before.resource(name).map(|it| it.urn());
    let (generated, chosen) = (urn("generated")?, urn("chosen")?);
    let descriptions = || {
        let disks = clouds.google.list().into_iter();
        Vec::from_iter(disks.filter_map(|it| Some(clouds.google.get(&it)?["description"].take())))
    };

    project.config("description", "new")?;
    let refused = project.pulumi(&["preview", "--replace", chosen])?.fails()?;
    let command = format!("run `pulumi up --replace '{generated}'`");
    let text = refused.text();
    let line = text.lines().find(|line| line.contains(&command));
    assert!(line.context(text.clone())?.contains("`description`"));

    // The engine does not ask the provider whether to delete first, so a chosen name needs the option.
    let up = [
        "up",
        "--yes",
        "--skip-preview",
        "--replace",
        generated,
        "--replace",
        chosen,
    ];
    let text = project.pulumi(&up)?.fails()?.text();
    assert!(text.contains("the option `deleteBeforeReplace`"), "{text}");
    let disk = clouds.google.get(before.resource("chosen")?.id());
    assert_eq!(disk.unwrap_or_default()["description"], "old");

    project.config("deleteFirst", "yes")?;
    let replaced = project.steps(&up)?;
    assert_eq!(replaced.ops("chosen")[0], "delete-replaced");
    assert!(replaced.ops("generated").contains(&"replace"));
    assert_eq!(descriptions(), ["new", "new"]);
    assert_eq!(project.up()?.changes(), [""; 0]);
    clouds.check_traffic()
}
