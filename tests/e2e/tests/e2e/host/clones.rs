//! What works in a fresh clone, and how the rest comes back.

use testbed::{Project, Result, files};

use super::{
    add_schema, assert_says, assert_unchanged, commit, deployed, exporting, git, install_served,
    reclone, shop,
};

const ROOT: &str = "[workspace]\nresolver = \"3\"\nmembers = []\n\n[workspace.package]\n\
                    edition = \"2024\"\n\n[profile.dev]\ndebug = false\n";

/// A schema whose only resource has a token that tells its version.
fn marked(version: &str, mark: &str) -> String {
    shop(version, &["stock"]).replace("Shelf", mark)
}

fn depot() -> String {
    shop("3.0.0", &["stock"]).replace("shop", "depot")
}

/// Makes a workspace of a service, two programs and a policy pack.
fn team() -> Result<Project> {
    let project = Project::empty("team")?;
    project.write("Cargo.toml", ROOT)?;
    project.warm("")?;
    install_served(&project, "shop", "1.0.0", &marked("1.0.0", "Old"))?;
    (project.cargo(&["new", "--lib", "--vcs=none", "service"])?).ok()?;
    for name in ["plain", "infra"] {
        project.cargo_pulumi(&["new", name])?.ok()?;
    }
    (project.cargo_pulumi(&["new", "rules", "--template=policy"])?).ok()?;
    (project.cargo_pulumi_in("rules", &["add", "shop@1.0.0"])?).ok()?;
    add_schema(&project, "rules", &depot())?.ok()?;
    (project.cargo_pulumi_in("infra", &["add", "shop@1.0.0"])?).ok()?;
    project.write("infra/src/main.rs", exporting(&token("Old")))?;
    project.cargo(&["fmt", "--all"])?.ok()?;
    commit(&project)?;
    Ok(project)
}

fn token(resource: &str) -> String {
    format!("<pulumi_shop::stock::{resource} as pulumi::TypedResource>::INFO.token")
}

#[test]
fn a_clone_serves_plain_cargo_and_is_restored_without_a_change() -> Result<()> {
    let project = team()?;
    let tracked = git(&project, &["ls-files", "pulumi-sdks"])?.stdout;
    let lines = tracked
        .lines()
        .map(|it| Ok(project.read(it)?.lines().count()));
    let lines = lines.sum::<Result<usize>>()?;
    assert!(lines < 1500, "{lines} lines in\n{tracked}");

    reclone(&project)?;
    for command in [
        "metadata --locked --format-version=1 --filter-platform=host-tuple",
        "fmt --check",
        "fmt --all --check",
        "test --locked --package=service",
    ] {
        project.cargo(&Vec::from_iter(command.split(' ')))?.ok()?;
    }
    let build = ["build", "--locked", "--package=infra", "--jobs=1"];
    let failed = project.cargo(&build)?.fails()?;
    assert_says(&failed, "Run `pulumi install` to restore");
    assert_says(&failed, "due to 1 previous error");
    // The second has an SDK from a committed schema, which has not changed.
    for name in ["infra", "rules"] {
        let ill = project.cargo_pulumi_in(name, &["doctor"])?.fails()?;
        assert_says(&ill, "lacks its sources. Run `pulumi install`");
    }

    // A project that uses no SDK restores those of the others, by either command.
    (project.pulumi_in("plain", &["stack", "init", "dev"])?).ok()?;
    commit(&project)?;
    for command in ["install", "preview"] {
        reclone(&project)?;
        project.pulumi_in("plain", &[command])?.ok()?;
        assert_unchanged(&project)?;
        for name in ["infra", "rules"] {
            project.cargo_pulumi_in(name, &["doctor"])?.ok()?;
        }
    }
    project.cargo(&build)?.ok()?;
    project.cargo(&["fmt", "--all", "--check"])?.ok()?;
    the_pack_runs_from_its_own_files(&project)
}

/// The engine packs a policy pack's folder without what git ignores, unpacks it elsewhere, and has
/// the host install its dependencies, as `pulumi install` does.
fn the_pack_runs_from_its_own_files(project: &Project) -> Result<()> {
    for file in git(project, &["ls-files", "rules"])?.stdout.lines() {
        files::copy(&project.dir().join(file), &project.scratch().join(file))?;
    }
    let uses_both =
        "let _ = (pulumi_shop::stock::Old::builder, pulumi_depot::stock::Shelf::builder);";
    let main = "../rules/src/main.rs";
    project.edit(main, "let pack =", &format!("{uses_both} let pack ="))?;
    project.pulumi_in("../rules", &["install"])?.ok()?;
    // Only for the sake of the libraries that are compiled already.
    let profile = include_str!("../../../../../crates/host/templates/profile.toml");
    let manifest = project.read("../rules/Cargo.toml")?;
    let packages = manifest.split("[profile.").next().unwrap_or_default();
    project.write("../rules/Cargo.toml", format!("{packages}{profile}"))?;
    project.warm_libraries("../rules")?;
    let governed = project.pulumi_in("plain", &["preview", "--policy-pack=../../rules"])?;
    assert_says(&governed.ok()?, "rules@v0.1.0");
    Ok(())
}

#[test]
fn a_preview_follows_a_pull_and_refuses_what_would_change_a_committed_file() -> Result<()> {
    let project = Project::new("pulling")?;
    install_served(&project, "shop", "1.0.0", &marked("1.0.0", "Old"))?;
    install_served(&project, "shop", "1.1.0", &marked("1.1.0", "New"))?;
    project.cargo_pulumi(&["add", "shop@1.0.0"])?.ok()?;
    project.write("src/main.rs", exporting(&token("Old")))?;
    project.init_stack()?;
    commit(&project)?;
    project.edit("Pulumi.yaml", "1.0.0", "1.1.0")?;
    project.pulumi(&["install"])?.ok()?;
    project.write("src/main.rs", exporting(&token("New")))?;
    commit(&project)?;
    assert_eq!(deployed(&project)?, "shop:stock:New");

    // The sources that git left in place are compiled neither by Cargo nor by the host.
    git(&project, &["checkout", "HEAD~"])?;
    assert_says(&project.cargo(&["build"])?.fails()?, "Run `pulumi install`");
    assert_eq!(deployed(&project)?, "shop:stock:Old");
    assert_unchanged(&project)?;

    project.edit("Pulumi.yaml", "1.0.0", "1.1.0")?;
    commit(&project)?;
    reclone(&project)?;
    let refused = project.pulumi(&["preview"])?.fails()?;
    assert_says(&refused, "no longer comes out as sdks/shop/Cargo.toml says");
    assert_unchanged(&project)?;

    project.edit("sdks/pulumi-rs/Cargo.toml", "+sealed-", "+sealed-0")?;
    commit(&project)?;
    let refused = project.pulumi(&["preview"])?.fails()?;
    assert_says(&refused, "Install the release that wrote it");
    assert_unchanged(&project)
}
