//! Our crates, and a provider's SDK, taken from a registry.

use testbed::{CommandExt, Project, Result, checkout};

use super::registry::Registry;
use super::{add_schema, assert_says, assert_unchanged, commit, git, program, reclone, shop};

const VERSION: &str = env!("CARGO_PKG_VERSION");

const BODY: &str = r#"
    pulumi_shop::stock::Shelf::builder().label("published").register(&ctx, "shelf");
    pulumi_depot::stock::Shelf::builder().label("generated").register(&ctx, "rack");
"#;

/// Publishes the runtime, as `cargo xtask package` packs it.
fn publish_runtime(registry: &Registry) -> Result<()> {
    let target = tempfile::tempdir()?;
    let mut package = checkout::cargo();
    package.args([
        "package",
        "--allow-dirty",
        "--no-verify",
        "--exclude-lockfile",
    ]);
    package.args(["", "-value", "-macros", "-derive"].map(|it| format!("--package=pulumi-rs{it}")));
    package
        .arg("--target-dir")
        .arg(target.path())
        .capture()?
        .ok()?;
    registry.publish(target.path())
}

fn publish_sdk(registry: &Registry) -> Result<()> {
    let mut author = Project::empty("author")?;
    registry.attach(&mut author);
    let schema = shop("1.0.0", &["stock"]).replace(",\"version\":\"1.0.0\"", "");
    author.write("shop.json", schema)?;
    let generate = [
        "gen-crate",
        "./shop.json",
        "--registry=team",
        "--license=MIT",
    ];
    let refused = author.cargo_pulumi(&[&generate[..], &["--out=."]].concat())?;
    assert_says(&refused.fails()?, "holds files that are not an SDK's");
    assert_says(&author.cargo_pulumi(&generate)?.fails()?, "has no version");
    let generate = [&generate[..], &["--version=1.0.0"]].concat();
    author.cargo_pulumi(&generate)?.ok()?;
    author.write("sdk/rust/README.md", "Mine.")?;
    author.cargo_pulumi(&generate)?.ok()?;
    assert_eq!(author.read("sdk/rust/README.md")?, "Mine.");

    let mut package = author.command("cargo");
    package.args(["package", "--workspace", "--no-verify", "--registry=team"]);
    (package
        .current_dir(author.dir().join("sdk/rust"))
        .capture()?)
    .ok()?;
    registry.publish(&author.dir().join("sdk/rust/target"))
}

#[test]
fn a_project_takes_the_runtime_and_an_sdk_from_a_registry() -> Result<()> {
    let registry = Registry::new()?;
    publish_runtime(&registry)?;
    publish_sdk(&registry)?;

    let mut project = Project::new("customer")?;
    registry.attach(&mut project);
    let sdk = "[dependencies]\npulumi-rs-shop = { version = \"1\", registry = \"team\" }\n";
    project.edit("Cargo.toml", "[dependencies]\n", sdk)?;
    let mixed = project.pulumi(&["install", "--no-plugins"])?.fails()?;
    assert_says(
        &mixed,
        "has its own `pulumi-rs`, and also gets one from a registry",
    );

    let published = format!("version = \"{VERSION}\", registry = \"team\"");
    project.edit("Cargo.toml", "path = \"sdks/pulumi-rs\"", &published)?;
    let manifest = project.read("Cargo.toml")?;
    project.pulumi(&["install", "--no-plugins"])?.ok()?;
    assert_eq!(project.read("Cargo.toml")?, manifest);
    assert!(!project.dir().join("sdks/pulumi-rs").exists());
    commit(&project)?;
    assert_eq!(git(&project, &["ls-files", "sdks"])?.stdout, "");
    let plugins = project.pulumi(&["about", "--json"])?.json()?["plugins"].to_string();
    assert!(plugins.contains("shop"), "{plugins}");

    // An SDK that is generated here uses the same runtime.
    let depot = shop("3.0.0", &["stock"]).replace("shop", "depot");
    add_schema(&project, "", &depot)?.ok()?;
    project.write("src/main.rs", program(BODY))?;
    project.cargo_pulumi(&["doctor"])?.ok()?;
    commit(&project)?;
    reclone(&project)?;
    let changes = ["create Shelf:rack", "create Shelf:shelf"];
    assert_eq!(project.use_sandbox().up()?.changes(), changes);
    assert_unchanged(&project)
}
