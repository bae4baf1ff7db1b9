//! A provider's settings, which TypeScript, Python and a stack's configuration send as JSON text.

use pulumi::prelude::*;
use pulumi::{Map, Value};
use pulumi_policy::{Level, Sample};

use crate::cloud::Disk;
use crate::{assert_has, only, policy, trial};

const PROVIDER: &str = "pulumi:providers:cloud";

fn sample(token: &str) -> Sample {
    let settings = [
        ("insecure", Value::from("true")),
        ("retries", Value::from("3")),
        ("disks", Value::from(r#"[{"size":10},{"size":20}]"#)),
        ("login", Value::from(r#"{"key":"hunter2"}"#).into_secret()),
        ("region", Value::from("north")),
    ];
    let settings = settings.map(|(key, value)| (key.to_owned(), value));
    Sample::by_token(token, "main", Value::Object(settings.into()))
}

#[test]
fn text_is_parsed_where_a_policy_takes_it_for_something_else() -> Result<()> {
    let policy = policy().check_every(|resource, report| {
        let settings = resource.provider().expect("it has one").inputs();
        assert!(settings.get("insecure").cast::<bool>().to_value()?);
        assert!(settings.get("insecure") == true && settings.get("insecure") == "true");
        assert!(settings.get("retries").cast::<i64>() == 3);
        assert_eq!(settings.get("retries").cast::<String>().to_value()?, "3");
        assert!(settings.get("region").cast::<bool>().to_value().is_err());
        let disks = settings.get("disks").cast::<Vec<Disk>>();
        assert_eq!((disks.items()?.len(), disks.to_value()?.len()), (2, 2));
        assert!(disks.index(1).size() == 20);
        let login = settings.get("login").cast::<Map<String>>();
        assert!(login.entries()?["key"].is_secret());
        report.violation(format!("it is {}", login.get("key").to_value()?));
        Ok(())
    });
    let server = Sample::by_token("cloud:index:Server", "web", Value::Object(Map::new()));
    let verdict = trial(Level::Advisory, policy).check(&server.provider(&sample(PROVIDER)))?;
    assert_eq!(only(verdict.violations()).1, "it is [secret]");
    Ok(())
}

#[test]
fn another_resources_text_stays_text() -> Result<()> {
    let policy = policy().check_every(|resource, _| {
        resource
            .inputs()
            .get("insecure")
            .cast::<bool>()
            .to_value()?;
        Ok(())
    });
    let verdict = trial(Level::Advisory, policy).check(&sample("cloud:index:Server"))?;
    assert_has(only(verdict.violations()).1, &["failed", "`insecure`"]);
    Ok(())
}

#[test]
fn a_remediation_edits_inside_the_text_and_leaves_alone_what_is_right() -> Result<()> {
    let same = policy().remediate_by_token(PROVIDER, |provider, _| {
        provider.inputs().get("insecure").set(true);
        provider.inputs().get("disks").index(0).get("size").set(10);
        Ok(())
    });
    let verdict = trial(Level::Mandatory, same).check(&sample(PROVIDER))?;
    assert_eq!(verdict.violations(), []);

    let edit = policy().remediate_by_token(PROVIDER, |provider, _| {
        provider.inputs().get("login").get("user").set("admin");
        Ok(())
    });
    let verdict = trial(Level::Remediate, edit).check(&sample(PROVIDER))?;
    let login = verdict.inputs().get("login");
    assert!(login.is_secret() && login.get("user") == "admin" && login.get("key") == "hunter2");
    assert_eq!(
        verdict.inputs().get("retries").to_value()?,
        Value::from("3")
    );
    Ok(())
}
