//! Adding, upgrading and restoring packages.

use serde_json::json;
use testbed::{CommandExt, Project, Result, files, tools};

use super::{
    add_schema, assert_says, assert_silent_on, install_plugin, program, reclone, serve_shop, shop,
};

#[test]
fn an_upgrade_keeps_what_the_user_wrote() -> Result<()> {
    let project = Project::new("upgrade")?;
    add_schema(
        &project,
        "",
        &shop("1.0.0", &["stock", "cold/storage", "old"]),
    )?
    .ok()?;
    project.edit(
        "Cargo.toml",
        "sdks/shop\" }",
        "sdks/shop\", default-features = false } # Größe",
    )?;
    let saved = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let plain = project.read("Cargo.toml")?;
    project.write("Cargo.toml", saved(plain.clone()))?;
    let with =
        |features| saved(plain.replace("false }", &format!("false, features = [{features}] }}")));

    let run = project
        .cargo_pulumi(&["add", "shop", "old", "stok"])?
        .fails()?;
    assert_says(&run, "shop has no module `stok`. Did you mean stock");
    assert_eq!(project.read("Cargo.toml")?, saved(plain.clone()));
    project
        .cargo_pulumi(&["add", "shop", "cold::storage", "old"])?
        .ok()?;
    assert_eq!(
        project.read("Cargo.toml")?,
        with("\"cold-storage\", \"old\"")
    );

    let run = add_schema(&project, "", &shop("2.0.0", &["stock", "cold/storage"]))?.ok()?;
    assert_says(&run, "use pulumi_shop");
    assert_says(&run, "no longer has the module `old`");
    assert_eq!(project.read("Cargo.toml")?, with("\"cold-storage\""));
    project.write(
        "src/main.rs",
        program("drop(ctx); let _ = pulumi_shop::cold::storage::Shelf::builder;"),
    )?;
    project.cargo(&["build", "--locked"])?.ok()?;
    assert_says(&project.pulumi(&["about"])?.ok()?, "pulumi-rs-shop  2.0.0");
    Ok(())
}

#[test]
fn a_clone_is_restored_and_nothing_is_compiled_again() -> Result<()> {
    let (bridge, random) = (tools::bridge()?, tools::terraform_random()?);
    let mut project = Project::new("cloned")?;
    project.put_on_path(&bridge);
    let mut add = project.pulumi_command(&["package", "add"]);
    add.args([&bridge, &random]).capture()?.ok()?;
    let settings = project.read("Pulumi.yaml")?;
    let version = settings
        .lines()
        .find_map(|line| line.trim().strip_prefix("version: "));
    install_plugin(
        &project,
        "terraform-provider",
        version.expect("it is listed"),
        &bridge,
    )?;
    let schema = project.scratch().join("shop.json");
    files::write(&schema, shop("1.0.0", &["stock"]))?;
    project
        .cargo_pulumi(&["add", "../shop.json", "stock"])?
        .ok()?;
    let body = "pulumi_random::Pet::builder().register(&ctx, \"pet\"); let _ = pulumi_shop::stock::Shelf::builder;";
    project.write("src/main.rs", program(body))?;
    project.init_stack()?;
    assert_eq!(project.up()?.changes(), ["create Pet:pet"]);

    // The engine deletes an SDK's folder and writes it anew.
    project.pulumi(&["package", "add", "../shop.json"])?.ok()?;
    assert_silent_on(&project.preview()?.run, "Compiling");

    std::fs::remove_file(schema)?;
    reclone(&project)?;
    assert!(!project.dir().join("sdks/shop/schema.json").exists());
    assert!(!project.dir().join("sdk-schemas/random.json").exists());
    project.pulumi(&["install", "--no-plugins"])?.ok()?;
    project
        .command("git")
        .args(["diff", "--exit-code"])
        .capture()?
        .ok()?;
    let steps = project.up()?;
    assert_eq!(steps.changes(), [""; 0]);
    assert_silent_on(&steps.run, "Compiling");

    let plugins = project.pulumi(&["about", "--json"])?.json()?["plugins"].to_string();
    assert!(
        plugins.contains("terraform-provider") && plugins.contains("shop"),
        "{plugins}"
    );
    Ok(())
}

/// A package whose component takes a type of `shop`.
fn mall() -> String {
    let place = json!({"$ref": "/shop/v1.0.0/schema.json#/types/shop:index:Place"});
    let floor = json!({"isComponent": true, "inputProperties": {"place": place}});
    json!({"name": "mall", "version": "3.0.0", "resources": {"mall:index:Floor": floor}})
        .to_string()
}

#[test]
fn an_sdk_uses_the_programs_copy_of_a_package_that_it_refers_to() -> Result<()> {
    let mut project = Project::new("refers")?;
    let _provider = serve_shop(&mut project)?;

    add_schema(&project, "", &mall())?.ok()?;
    project.cargo(&["build"])?.ok()?;
    reclone(&project)?;
    project.pulumi(&["install", "--no-plugins"])?.ok()?;
    project.cargo(&["build", "--locked"])?.ok()?;

    add_schema(&project, "", &shop("1.5.0", &["stock", "new"]))?.ok()?;
    add_schema(&project, "", &mall())?.ok()?;
    let body = "let place = pulumi_shop::types::Place::builder().aisle(\"7\");\n\
                pulumi_mall::Floor::builder().place(place).register(&ctx, \"floor\");\n\
                pulumi_shop::new::Shelf::builder().register(&ctx, \"shelf\");";
    project.write("src/main.rs", program(body))?;
    project.cargo(&["build"])?.ok()?;
    assert_eq!(
        project
            .read("Cargo.lock")?
            .matches("name = \"pulumi-rs-shop\"")
            .count(),
        1
    );

    // On its own, even below a workspace, it brings all that it needs.
    project.write("mall.json", mall())?;
    project.write("Cargo.toml", project.read("Cargo.toml")? + "[workspace]\n")?;
    project
        .pulumi(&["package", "gen-sdk", "mall.json", "--language=rust"])?
        .ok()?;
    let build = [
        "build",
        "--manifest-path=sdk/rust/Cargo.toml",
        "--target-dir=target",
        "--config=profile.dev.debug=false",
    ];
    assert_silent_on(&project.cargo(&build)?.ok()?, "warning");
    Ok(())
}

#[cfg(unix)]
#[test]
fn a_listed_package_is_added_by_name_and_checked_against_its_pin() -> Result<()> {
    let project = Project::new("listed")?;
    super::install_shop(&project)?;
    project
        .cargo_pulumi(&["add", "shop@1.0.0", "stock"])?
        .ok()?;
    assert!(
        project
            .read("Cargo.toml")?
            .contains("features = [\"stock\"]")
    );
    assert!(!project.dir().join("sdk-schemas").exists());

    let manifest = project.read("Cargo.toml")?;
    reclone(&project)?;
    project.pulumi(&["install"])?.ok()?;
    assert_eq!(project.read("Cargo.toml")?, manifest);

    project.init_stack()?;
    assert_silent_on(&project.preview()?.run, "asks for");
    project.edit("Pulumi.yaml", "1.0.0", "1.1.0")?;
    assert_says(
        &project.pulumi(&["preview"])?.fails()?,
        "asks for shop 1.1.0, but the SDK of `shop` uses 1.0.0",
    );
    Ok(())
}

#[cfg(unix)]
#[test]
fn a_package_that_came_with_others_has_the_highest_version_that_they_name() -> Result<()> {
    let project = Project::empty("ordered")?;
    project.scaffold()?;
    for (name, version) in [("high", "1.2.0"), ("low", "1.1.0")] {
        super::install_served(&project, "shop", version, &shop(version, &["stock"]))?;
        let schema = mall().replace("mall", name).replace("1.0.0", version);
        super::install_served(&project, name, "3.0.0", &schema)?;
        (project.cargo_pulumi(&["add", &format!("{name}@3.0.0")])?).ok()?;
    }
    let is_highest = || (project.read("sdks/shop/Cargo.toml")).map(|it| it.contains("\"1.2.0+"));
    assert!(is_highest()?);
    let lock = project.read("Cargo.lock")?;
    reclone(&project)?;
    project.pulumi(&["install"])?.ok()?;
    assert_eq!(project.read("Cargo.lock")?, lock);

    // Once the program uses it, it is pinned, and then the pin decides.
    project.cargo_pulumi(&["add", "shop", "stock"])?.ok()?;
    assert!(project.read("Pulumi.yaml")?.contains("1.2.0") && is_highest()?);
    let ignored = project.cargo_pulumi(&["add", "shop@1.1.0"])?.fails()?;
    assert_says(&ignored, "Change the version in that file");
    project.edit("Pulumi.yaml", "1.2.0", "1.1.0")?;
    project.pulumi(&["install"])?.ok()?;
    assert!(!is_highest()?);
    Ok(())
}
