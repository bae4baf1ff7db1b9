//! Libraries of components that come from git, from a submodule and from a registry.

use testbed::{Project, Result};

use super::registry::{Registry, url};
use super::{
    add_schema, assert_says, assert_silent_on, assert_unchanged, commit, git, install_served,
    program, reclone, shop,
};

/// The source of a library that uses the module `stock`, and knows its own release.
fn source(release: &str) -> String {
    format!(
        "use pulumi::prelude::*;\n\n\
         pub fn shelf(ctx: &Context) -> pulumi_shop::stock::Shelf {{\n    \
         pulumi_shop::stock::Shelf::builder().label({release:?}).register(ctx, \"shelf\")\n}}\n"
    )
}

/// Makes the repository of `parts`. Its tag `v1` lists shop 1.0.0, and its release 0.2.0 in the
/// registry has the schema of shop 2.0.0.
fn library(registry: &Registry) -> Result<Project> {
    let mut library = Project::empty("parts")?;
    registry.attach(&mut library);
    (library.cargo_pulumi_in("..", &["new", "parts", "--template=library"])?).ok()?;
    library.warm("")?;
    library.warm_libraries("")?;
    assert_says(&library.cargo(&["test", "--lib"])?.ok()?, "1 passed");

    // The derives would only slow the programs' builds.
    library.edit("Cargo.toml", ", features = [\"derive\"]", "")?;
    install_served(&library, "shop", "1.0.0", &shop("1.0.0", &["stock"]))?;
    (library.cargo_pulumi(&["add", "shop@1.0.0", "stock"])?).ok()?;
    let line =
        r#"pulumi-rs-shop = { version = "1.0.0", registry = "pulumi", features = ["stock"] }"#;
    assert!(library.read("Cargo.toml")?.contains(line));
    library.write("src/lib.rs", source("first"))?;
    commit(&library)?;
    git(&library, &["tag", "v1"])?;
    reclone(&library)?;
    library.pulumi(&["install"])?.ok()?;
    assert_unchanged(&library)?;

    library.write("PulumiPlugin.yaml", "runtime: rust\n")?;
    add_schema(&library, "", &shop("2.0.0", &["stock"]))?.ok()?;
    library.edit(
        "Cargo.toml",
        "\nversion = \"0.1.0\"",
        "\nversion = \"0.2.0\"",
    )?;
    library.write("src/lib.rs", source("second"))?;
    library.pulumi(&["install", "--no-plugins"])?.ok()?;
    commit(&library)?;
    (library.cargo(&["package", "--no-verify", "--registry=team"])?).ok()?;
    registry.publish(&library.dir().join("target"))?;
    Ok(library)
}

/// Makes a program that has this dependency on `parts`, and has added no package.
fn user(name: &str, dependency: &str, registry: &Registry) -> Result<Project> {
    let mut project = Project::new(name)?;
    registry.attach(&mut project);
    install_served(&project, "shop", "1.0.0", &shop("1.0.0", &["stock"]))?;
    let entry = format!("[dependencies]\nparts = {{ {dependency} }} # Ours.\n");
    project.edit("Cargo.toml", "[dependencies]\n", &entry)?;
    let body = "ctx.export(\"label\", parts::shelf(&ctx).label());";
    project.write("src/main.rs", program(body))?;
    Ok(project)
}

/// Deploys in the sandbox, and returns the library's release and the version of its provider.
fn deployed(project: &Project) -> Result<[String; 2]> {
    let sandbox = |args: &[&str]| project.cargo_pulumi(&[&["sandbox", "--"], args].concat());
    let up = sandbox(&["up", "--yes", "--skip-preview"])?.ok()?;
    assert_silent_on(&up, "was not used in the crate graph");
    let state = sandbox(&["stack", "export"])?.json()?;
    let mut resources = state["deployment"]["resources"]
        .as_array()
        .into_iter()
        .flatten();
    let shelf = resources.find(|it| it["type"] == "shop:stock:Shelf");
    let shelf = shelf.expect("the library registers it");
    let provider = shelf["provider"].as_str().unwrap_or_default();
    let provider = provider.rsplit("::").nth(1).unwrap_or_default();
    let label = shelf["inputs"]["label"].as_str().unwrap_or_default();
    Ok([label, provider].map(str::to_owned))
}

#[test]
fn repositories_share_a_library_at_different_versions() -> Result<()> {
    let registry = Registry::new()?;
    let library = library(&registry)?;
    from_git(&library, &registry)?;
    from_the_registry(&registry)?;
    in_a_submodule(&library, &registry)
}

fn from_git(library: &Project, registry: &Registry) -> Result<()> {
    let dependency = format!("git = {:?}, tag = \"v1\"", url(library.dir()));
    let east = user("east", &dependency, registry)?;
    let ill = east.cargo_pulumi(&["doctor"])?.fails()?;
    assert_says(&ill, "run `pulumi install`");
    east.pulumi(&["install"])?.ok()?;
    east.cargo_pulumi(&["doctor"])?.ok()?;
    let plugins = east.pulumi(&["about", "--json"])?.json()?["plugins"].to_string();
    assert!(plugins.contains("shop"), "{plugins}");

    commit(&east)?;
    reclone(&east)?;
    assert_eq!(deployed(&east)?, ["first", "default_1_0_0"]);
    east.pulumi(&["install"])?.ok()?;
    assert_unchanged(&east)?;

    // Cargo looks nowhere else for what no patch supplies.
    let patch = "pulumi-rs-shop = { path = \"sdks/shop\" }\n";
    east.edit("Cargo.toml", patch, "")?;
    let failed = east.cargo(&["build"])?.fails()?;
    assert_says(&failed, "no matching package named `pulumi-rs-shop`");
    assert_says(&failed, "replacing registry `pulumi`");

    // The program's choice counts, even a pre-release, and the two share their types.
    add_schema(&east, "", &shop("1.1.0-rc.1", &["stock"]))?.ok()?;
    let typed = "let _: fn(&Context) -> pulumi_shop::stock::Shelf = parts::shelf; ctx.export";
    east.edit("src/main.rs", "ctx.export", typed)?;
    assert_eq!(deployed(&east)?, ["first", "default_1_1_0_rc_1"]);

    let conflict = add_schema(&east, "", &shop("2.0.0", &["stock"]))?.fails()?;
    assert_says(
        &conflict,
        "has the SDK of shop 2.0.0, but `parts` needs ^1.0.0",
    );

    // Without the library, nothing is left of it.
    let entry = format!("parts = {{ {dependency} }} # Ours.\n");
    east.edit("Cargo.toml", &entry, "")?;
    east.pulumi(&["install", "--no-plugins"])?.ok()?;
    assert!(!east.read("Cargo.toml")?.contains("[patch"));
    Ok(())
}

fn from_the_registry(registry: &Registry) -> Result<()> {
    let west = user("west", "version = \"0.2\", registry = \"team\"", registry)?;
    west.pulumi(&["install", "--no-plugins"])?.ok()?;
    commit(&west)?;
    reclone(&west)?;
    let metadata = [
        "metadata",
        "--locked",
        "--format-version=1",
        "--filter-platform=host-tuple",
    ];
    west.cargo(&metadata)?.ok()?;
    assert_eq!(deployed(&west)?, ["second", "default_2_0_0"]);
    assert_unchanged(&west)
}

fn in_a_submodule(library: &Project, registry: &Registry) -> Result<()> {
    let north = user("north", "path = \"parts\"", registry)?;
    let add = ["-c", "protocol.file.allow=always", "submodule", "add"];
    git(
        &north,
        &[&add[..], &[&url(library.dir()), "parts"]].concat(),
    )?;
    let ill = north.cargo_pulumi(&["doctor"])?.fails()?;
    assert_says(
        &ill,
        "`parts` needs the program's `pulumi-rs`. Run `pulumi install`",
    );
    north.pulumi(&["install", "--no-plugins"])?.ok()?;
    assert_eq!(deployed(&north)?, ["second", "default_2_0_0"]);
    let status = ["-C", "parts", "status", "--porcelain", "--ignored"];
    assert_eq!(git(&north, &status)?.stdout, "");

    // One that names its own copies is told apart, and is left as it is.
    let own = "[package]\nname = \"parts\"\n[dependencies]\npulumi-rs.path = \"../../x/sdks/pulumi-rs\"\n";
    north.write("parts/Cargo.toml", own)?;
    let refused = north.pulumi(&["install", "--no-plugins"])?.fails()?;
    assert_says(&refused, "must name `pulumi-rs` and its SDKs by version");
    assert_eq!(north.read("parts/Cargo.toml")?, own);
    Ok(())
}
