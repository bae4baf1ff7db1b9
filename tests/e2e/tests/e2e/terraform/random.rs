//! `examples/terraform-random`, on the real Terraform bridge and a real Terraform provider.

use testbed::{Project, Result, tools};

const CREATED: [&str; 4] = [
    "create Id:suffix",
    "create Password:database",
    "create Pet:server",
    "create Shuffle:zones",
];

#[test]
fn a_terraform_provider_goes_through_its_whole_life_cycle() -> Result<()> {
    let (bridge, random) = (tools::bridge()?, tools::terraform_random()?);
    let mut project = Project::new("terraform-random")?;
    project.put_on_path(&bridge);
    project.copy_example("terraform-random")?;
    project.add_package(&bridge, &[&random.to_string_lossy()])?;
    project.init_stack()?;

    assert_eq!(project.preview()?.changes(), CREATED);
    assert_eq!(project.state()?.resources, []);
    assert_eq!(project.up()?.changes(), CREATED);
    let first = project.outputs()?;
    let text = |key: &str| first[key].as_str().unwrap_or_default();
    assert_eq!(text("password").len(), 20);
    assert_eq!(first["zones"].as_array().map(Vec::len), Some(2));
    let state = project.state()?;
    let (pet, suffix) = (state.resource("server")?, state.resource("suffix")?);
    assert_eq!(pet["inputs"]["prefix"], suffix["outputs"]["hex"]);
    assert_eq!(pet.property_dependencies("prefix"), ["Id:suffix"]);
    let url = format!("postgres://app:{}@{}/app", text("password"), pet.id());
    assert_eq!(text("url"), url);

    // The provider marks the password, and the mark follows it into the URL.
    assert!(!project.stored_state()?.contains(text("password")));
    let shown = project.pulumi(&["stack", "output", "--json"])?.json()?;
    assert_eq!([&shown["password"], &shown["url"]], ["[secret]"; 2]);

    assert_eq!(project.up()?.changes(), [""; 0]);
    assert_eq!(project.refresh()?.changes(), [""; 0]);
    assert_eq!(project.outputs()?, first);

    // A new keeper replaces the password, and nothing else.
    project.config("rotation", "2")?;
    let replaced = [
        "create-replacement Password:database",
        "delete-replaced Password:database",
        "replace Password:database",
    ];
    assert_eq!(project.preview()?.changes(), replaced);
    assert_eq!(project.up()?.changes(), replaced);
    let second = project.outputs()?;
    assert_ne!(second["password"], first["password"]);
    assert_eq!(second["zones"], first["zones"]);

    // A value that was made elsewhere is imported, and what is named after it follows.
    let forget = [
        "state",
        "delete",
        "--yes",
        "--target-dependents",
        suffix.urn(),
    ];
    project.pulumi(&forget)?.ok()?;
    project.config("existingSuffix", "3q2-7w")?;
    let changes = project.up()?.changes();
    assert_eq!(changes, ["create Pet:server", "import Id:suffix"]);
    let state = project.state()?;
    assert_eq!(state.resource("server")?["inputs"]["prefix"], "deadbeef");
    assert_eq!(project.up()?.changes(), [""; 0]);

    let deleted = CREATED.map(|step| step.replace("create", "delete"));
    assert_eq!(project.destroy()?.changes(), deleted);
    assert_eq!(project.state()?.resources, []);
    super::assert_no_process_is_left(&project);
    Ok(())
}
