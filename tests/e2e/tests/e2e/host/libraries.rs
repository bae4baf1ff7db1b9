//! Our other libraries, which come inside the runtime's folder.

use testbed::{Project, Result};

use super::{add_schema, assert_says, reclone, shop};

/// The names of the packages that Cargo resolves for the project.
fn resolved(project: &Project) -> Result<Vec<String>> {
    let run = project.cargo(&["tree", "--prefix=none", "--edges=all"])?;
    run.ok()?;
    let lock = project.read("Cargo.lock")?;
    let names = lock.lines().filter_map(|line| line.strip_prefix("name = "));
    Ok(names.map(|name| name.replace('"', "")).collect())
}

#[test]
fn a_library_is_resolved_only_once_it_is_used_and_is_restored_after_a_clone() -> Result<()> {
    let project = Project::new("borrower")?;
    let plain = resolved(&project)?;
    let ours: Vec<_> = plain.iter().filter(|it| it.starts_with("pulumi")).collect();
    assert_eq!(ours, ["pulumi-rs", "pulumi-rs-macros", "pulumi-rs-value"]);
    assert!(!plain.contains(&"tonic".into()));

    let refused = project.cargo_pulumi(&["use", "aws"])?.fails()?;
    assert_says(&refused, "possible values: derive, settings, testing");

    project
        .cargo_pulumi(&["use", "provider", "testing"])?
        .ok()?;
    let manifest = project.read("Cargo.toml")?;
    let for_tests = "[dev-dependencies]\npulumi-rs-testing = { path = \"sdks/pulumi-rs/testing\" }";
    assert!(manifest.contains(for_tests), "{manifest}");
    let line = "pulumi-rs-provider = { path = \"sdks/pulumi-rs/provider\" }";
    assert!(manifest.contains(line), "{manifest}");
    project
        .cargo_pulumi(&["use", "testing", "provider"])?
        .ok()?;
    assert_eq!(project.read("Cargo.toml")?, manifest);

    // However a manifest names one of ours, it is the project's own copy that is meant.
    project.edit("Cargo.toml", line, "pulumi-rs-provider = \"0.1\"")?;
    reclone(&project)?;
    project.pulumi(&["install", "--no-plugins"])?.ok()?;
    assert_eq!(project.read("Cargo.toml")?, manifest);
    let all = resolved(&project)?;
    assert_eq!(all.iter().filter(|it| *it == "pulumi-rs-value").count(), 1);
    assert!(all.contains(&"tonic".into()));
    Ok(())
}

#[test]
fn a_policy_pack_inside_a_project_has_its_own_sdks_and_gets_them_back() -> Result<()> {
    let project = Project::empty("governed")?;
    project.scaffold()?;
    (project.cargo_pulumi(&["new", "rules", "--template", "policy"])?).ok()?;
    project.write("rules/shop.json", shop("1.0.0", &["stock"]))?;
    (project.cargo_pulumi_in("rules", &["add", "./shop.json"])?).ok()?;
    assert!(project.read("rules/Cargo.toml")?.contains("pulumi-rs-shop"));
    assert!(!project.read("Cargo.toml")?.contains("pulumi-rs-shop"));

    std::fs::remove_dir_all(project.dir().join("rules/sdks"))?;
    (project.pulumi_in("rules", &["install", "--no-plugins"])?).ok()?;
    project.read("rules/sdks/shop/Cargo.toml")?;
    project.read("rules/sdks/pulumi-rs/policy/Cargo.toml")?;
    Ok(())
}

#[test]
fn an_sdk_that_is_named_like_a_library_never_takes_its_place() -> Result<()> {
    let project = Project::new("namesakes")?;
    for name in ["testing", "derive", "view"] {
        add_schema(
            &project,
            "",
            &shop("1.0.0", &["stock"]).replace("shop", name),
        )?
        .ok()?;
    }
    let manifest = project.read("Cargo.toml")?;
    let refused = project.cargo_pulumi(&["use", "testing"])?.fails()?;
    assert_says(&refused, "names both one of our libraries and");
    assert_eq!(project.read("Cargo.toml")?, manifest);

    let renamed = "other = { package = \"pulumi-rs-testing\", ";
    project.edit("Cargo.toml", "pulumi-rs-testing = { ", renamed)?;
    project.cargo_pulumi(&["use", "testing", "derive"])?.ok()?;
    let manifest = project.read("Cargo.toml")?;
    reclone(&project)?;
    project.pulumi(&["install", "--no-plugins"])?.ok()?;
    assert_eq!(project.read("Cargo.toml")?, manifest);
    let all = resolved(&project)?;
    for name in ["pulumi-rs-testing", "pulumi-rs-derive", "pulumi-rs-view"] {
        assert_eq!(all.iter().filter(|it| *it == name).count(), 2, "{name}");
    }
    Ok(())
}
