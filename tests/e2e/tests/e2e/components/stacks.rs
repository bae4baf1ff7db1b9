//! Config and outputs as structs, across two stacks.

use serde_json::json;
use testbed::{Project, Result};

use super::{PASSWORD, assert_says};

#[test]
fn one_stack_reads_the_struct_that_another_exports() -> Result<()> {
    let app = Project::empty("app")?;
    app.copy_example("stacks")?;
    app.pulumi(&["install", "--no-plugins"])?.ok()?;
    app.warm_libraries("")?;
    app.init_stack()?;
    let platform = |line: &str| app.pulumi_in("platform", &Vec::from_iter(line.split(' ')));
    platform("stack init dev")?.ok()?;

    let expected = [
        "the output `domain` is missing",
        "the output `zones` is missing",
    ];
    assert_says(&app.pulumi(&["preview"])?.fails()?, &expected);

    platform("config set proxyPort 70000")?.ok()?;
    let expected = [
        "Missing required configuration variable 'platform:domain'",
        "`platform:proxyPort` must be a whole number from 0 to 65535",
        "`pulumi config set --secret --path platform:registry.password <value> --stack ",
    ];
    assert_says(&platform("preview")?.fails()?, &expected);

    let secret = format!("config set --secret --path platform:registry.password {PASSWORD}");
    for line in [
        "config rm proxyPort",
        "config set domain acme.test",
        &secret,
        "up --yes --skip-preview",
    ] {
        platform(line)?.ok()?;
    }
    app.up()?;
    let registry = format!("deploy:{PASSWORD}@registry.acme.test");
    let expected = json!({"registry": registry, "range": "10.1.0.0/16", "port": 443});
    assert_eq!(app.outputs()?, expected);
    let shown = app.pulumi(&["stack", "output", "--json"])?.json()?;
    assert_eq!(
        [&shown["registry"], &shown["range"]],
        ["[secret]", "10.1.0.0/16"]
    );
    assert!(!app.stored_state()?.contains(PASSWORD));
    assert!(!platform("stack export")?.ok()?.stdout.contains(PASSWORD));
    Ok(())
}
