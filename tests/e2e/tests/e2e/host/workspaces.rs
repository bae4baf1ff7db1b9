//! Projects in Cargo workspaces, and libraries that share their SDKs.

use testbed::{Project, Result};

use super::{add_schema, assert_says, program, reclone, shop};

const ROOT: &str =
    "# Ours.\n[workspace]\nresolver = \"3\"\nmembers = []\n\n[profile.dev]\ndebug = false\n";

const LIBRARY: &str = "use pulumi::prelude::*;

pub fn shelf(ctx: &pulumi::Context) -> pulumi_shop::stock::Shelf {
    pulumi_shop::stock::Shelf::builder().label(\"shared\").register(ctx, \"shelf\")
}";

const USE_LIBRARY: &str = "let shelf: pulumi_shop::stock::Shelf = parts::shelf(&ctx); ctx.export(\"label\", shelf.label());";

fn deploy(project: &Project, dir: &str) -> Result<()> {
    let sandbox =
        |args: &[&str]| project.cargo_pulumi_in(dir, &[&["sandbox", "--"], args].concat());
    sandbox(&["up", "--yes", "--skip-preview"])?.ok()?;
    assert_eq!(
        sandbox(&["stack", "output", "--json"])?.json()?["label"],
        "shared"
    );
    Ok(())
}

fn copies(project: &Project, name: &str) -> Result<usize> {
    Ok(project
        .read("Cargo.lock")?
        .matches(&format!("name = \"{name}\"\n"))
        .count())
}

#[test]
fn two_projects_and_a_library_share_one_sdk() -> Result<()> {
    let project = Project::empty("mono")?;
    project.write("Cargo.toml", ROOT)?;
    project.write(".gitignore", "/target\n")?;
    project
        .cargo(&["new", "--lib", "--vcs=none", "parts"])?
        .ok()?;
    project.write("parts/src/lib.rs", LIBRARY)?;
    project.warm("")?;
    for (dir, name) in [("stacks/east", "east"), ("stacks/west", "west")] {
        project.cargo_pulumi(&["new", dir])?.ok()?;
        add_schema(&project, dir, &shop("1.0.0", &["stock"]))?.ok()?;
        project.cargo(&["add", "--package", name, "parts"])?.ok()?;
        project.write(&format!("{dir}/src/main.rs"), program(USE_LIBRARY))?;
    }
    project
        .cargo_pulumi_in("parts", &["add", "shop", "stock"])?
        .ok()?;
    deploy(&project, "stacks/east")?;
    deploy(&project, "stacks/west")?;
    assert_eq!(
        [
            copies(&project, "pulumi-rs")?,
            copies(&project, "pulumi-rs-shop")?
        ],
        [1, 1]
    );
    let root = project.read("Cargo.toml")?;
    assert!(root.starts_with("# Ours.\n") && root.contains("[profile.dev.package.pulumi-rs-shop]"));
    let members = project
        .cargo(&["metadata", "--no-deps", "--format-version=1"])?
        .json()?;
    assert_eq!(members["packages"].as_array().map(Vec::len), Some(3));

    // A project may stay behind, or go ahead, by a major version.
    project.cargo_pulumi(&["new", "stacks/next"])?.ok()?;
    add_schema(&project, "stacks/next", &shop("2.0.0", &["other"]))?.ok()?;
    assert_eq!(copies(&project, "pulumi-rs-shop")?, 2);

    reclone(&project)?;
    deploy(&project, "stacks/west")?;
    project.cargo(&["build", "--locked"])?.ok().map(drop)
}

#[test]
fn a_project_joins_a_workspace_and_its_library_follows_an_upgrade() -> Result<()> {
    let project = Project::empty("joins")?;
    project.write(".gitignore", "/target\n")?;
    project
        .cargo(&["new", "--lib", "--vcs=none", "parts"])?
        .ok()?;
    project.write("parts/src/lib.rs", LIBRARY)?;
    project.command("git").arg("init").output()?;
    project.cargo_pulumi(&["new", "infra"])?.ok()?;
    add_schema(&project, "infra", &shop("1.0.0", &["stock"]))?.ok()?;
    project
        .cargo_pulumi_in(
            "infra",
            &["add", "shop", "--manifest-path=../parts/Cargo.toml"],
        )?
        .ok()?;
    project
        .cargo(&["add", "--manifest-path=infra/Cargo.toml", "--path=parts"])?
        .ok()?;
    project.write("infra/src/main.rs", program(USE_LIBRARY))?;
    project.warm("infra")?;
    deploy(&project, "infra")?;

    project.write("Cargo.toml", ROOT.replace("[]", "[\"infra\", \"parts\"]"))?;
    project.warm("")?;
    project
        .pulumi_in("infra", &["install", "--no-plugins"])?
        .ok()?;
    assert!(
        project
            .read("parts/Cargo.toml")?
            .contains("../pulumi-sdks/shop-v1")
    );
    assert!(!project.dir().join("infra/sdks/shop").exists());
    add_schema(&project, "infra", &shop("2.0.0", &["stock"]))?.ok()?;
    assert!(
        project
            .read("parts/Cargo.toml")?
            .contains("../pulumi-sdks/shop-v2")
    );
    assert_eq!(
        [
            copies(&project, "pulumi-rs")?,
            copies(&project, "pulumi-rs-shop")?
        ],
        [1, 1]
    );
    deploy(&project, "infra")
}

#[test]
fn an_inherited_dependency_is_upgraded_at_the_root() -> Result<()> {
    let project = Project::empty("inherits")?;
    let shared = "\n[workspace.dependencies]\nstore = { package = \"pulumi-rs-shop\", path = \"pulumi-sdks/shop-v1\" } # Ours.\n";
    project.write("Cargo.toml", format!("{ROOT}{shared}"))?;
    project.cargo_pulumi(&["new", "infra"])?.ok()?;
    let manifest = project.read("infra/Cargo.toml")? + "store.workspace = true\n";
    project.write("infra/Cargo.toml", &manifest)?;
    assert_says(
        &add_schema(&project, "infra", &shop("2.0.0", &["stock"]))?.ok()?,
        "use store",
    );
    assert!(
        project
            .read("Cargo.toml")?
            .contains(&shared.replace("v1", "v2"))
    );
    assert_eq!(project.read("infra/Cargo.toml")?, manifest);
    Ok(())
}

#[test]
fn two_copies_of_the_runtime_are_named() -> Result<()> {
    let project = Project::new("mixed")?;
    project.cargo_pulumi(&["new", "../neighbour"])?.ok()?;
    project.write("../neighbour/src/lib.rs", "")?;
    project.edit(
        "Cargo.toml",
        "[dependencies]\n",
        "[dependencies]\nneighbour.path = \"../neighbour\"\n",
    )?;
    project.init_stack()?;
    let run = project.pulumi(&["preview"])?.fails()?;
    assert_says(&run, "two copies of `pulumi-rs`");
    assert_says(&run, "../neighbour/sdks/pulumi-rs");
    Ok(())
}
