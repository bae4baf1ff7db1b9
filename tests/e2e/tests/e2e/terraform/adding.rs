//! `cargo pulumi add terraform-provider`.

use pulumi_files::yaml::{self, Node};
use testbed::{Result, files, tools};

use super::{BRIDGE, assert_no_process_is_left, download, with_bridge};

#[test]
fn a_provider_is_added_by_its_address_or_its_file_and_fetched_only_when_needed() -> Result<()> {
    let (project, random) = (with_bridge("adding")?, tools::terraform_random()?);
    let add = |args: &[&str]| project.cargo_pulumi(&[&["add"], args].concat());
    let fetches =
        |args: &[&str]| -> Result<bool> { Ok(add(args)?.ok()?.text().contains("Added package")) };
    let parameters = |package: &str| -> Result<Vec<String>> {
        let settings = Node::Mapping(yaml::parse(&project.read("Pulumi.yaml")?)?);
        let listed = settings.at(&["packages", package, "parameters"]);
        let words = listed.into_iter().flat_map(|it| it.items());
        Ok(words.filter_map(|it| it.text()).map(String::from).collect())
    };

    // The version is recorded, and stays when a later one appears.
    download(&project, "hashicorp/random", "3.9.0", &random)?;
    assert!(fetches(&[BRIDGE, "hashicorp/random", "full"])?);
    assert_no_process_is_left(&project);
    download(&project, "hashicorp/random", "3.9.1", &random)?;
    assert!(!fetches(&[BRIDGE, "hashicorp/random"])?);
    assert!(!fetches(&["random", "full"])?);
    assert_eq!(parameters("random")?, ["hashicorp/random", "3.9.0"]);
    assert!(fetches(&[BRIDGE, "hashicorp/random", "3.9.1"])?);

    // In a clone, the name alone brings the SDK back.
    std::fs::remove_dir_all(project.dir().join("sdks"))?;
    assert!(fetches(&["random"])?);
    assert_eq!(parameters("random")?, ["hashicorp/random", "3.9.1"]);

    let file = "./bin/terraform-provider-dice_v3.9.0_x5";
    files::copy(&random, &project.dir().join(file))?;
    let added = project.cargo_pulumi_in("src", &["add", BRIDGE, &format!(".{file}")])?;
    added.ok()?;
    assert_eq!(parameters("dice")?, [file, "--provider-name", "dice"]);
    let pets = "pulumi_dice::Pet::builder().register(&ctx, \"local\");\n\
                pulumi_random::Pet::builder().register(&ctx, \"downloaded\");\n\
                Ok(())";
    project.edit("src/main.rs", "Ok(())", pets)?;
    project.init_stack()?;
    let created = ["create Pet:downloaded", "create Pet:local"];
    assert_eq!(project.up()?.changes(), created);

    project.edit(
        "Pulumi.yaml",
        "packages:\n",
        "packages:\n  tls: tls@5.0.0\n",
    )?;
    let refused = add(&[BRIDGE, file, "--", "--provider-name=tls"])?.fails()?;
    assert!(refused.stderr.contains("another package named `tls`"));
    assert_no_process_is_left(&project);
    Ok(())
}
