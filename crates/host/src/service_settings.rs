//! Reads the settings that a program has recorded for its services, from an export of its stack.
//!
//! The export holds every secret of the stack in plain text, so no error here may quote it.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use pulumi_value::Urn;
use pulumi_value::wire::SIGNATURE;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

/// The type of the component in which the runtime records them.
const TOKEN: &str = "rust:index:Settings";

/// The newest version of that component's inputs that this release reads.
const VERSION: u64 = 1;

/// The settings of one service. It has no `Debug`, since its values may be secret.
pub struct Settings {
    /// The name that the program registered them with.
    pub name: String,
    /// The variable of each field, with its value unless the program left it unset.
    pub variables: BTreeMap<String, Option<String>>,
}

#[derive(Deserialize)]
struct Export<'a> {
    #[serde(borrow)]
    deployment: Option<Deployment<'a>>,
}

#[derive(Deserialize)]
struct Deployment<'a> {
    #[serde(borrow)]
    resources: Option<Vec<Resource<'a>>>,
}

#[derive(Deserialize)]
struct Resource<'a> {
    urn: String,
    #[serde(rename = "type")]
    token: String,
    /// Whether it has been replaced, and waits to be deleted.
    #[serde(default)]
    delete: bool,
    #[serde(borrow)]
    inputs: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Inputs {
    names: Vec<String>,
    variables: BTreeMap<String, String>,
}

impl Resource<'_> {
    fn name(&self) -> &str {
        Urn::parse(&self.urn).map_or(&self.urn, |urn| urn.name)
    }

    fn settings(&self) -> Result<Settings> {
        let name = self.name().to_owned();
        let damaged = || format!("the record of the settings `{name}` is damaged. Deploy it again");
        let inputs = self
            .inputs
            .and_then(|it| serde_json::from_str(it.get()).ok());
        let inputs = inputs.and_then(revealed).with_context(damaged)?;
        ensure!(
            inputs["version"].as_u64().with_context(damaged)? <= VERSION,
            "a later release has recorded the settings `{name}`. Upgrade `cargo pulumi`"
        );
        let Inputs {
            names,
            mut variables,
        } = Inputs::deserialize(inputs).ok().with_context(damaged)?;
        let with_value = |name: String| (name.clone(), variables.remove(&name));
        let variables = names.into_iter().map(with_value).collect();
        Ok(Settings { name, variables })
    }
}

/// Replaces each secret with its value. Returns nothing if one is still encrypted.
fn revealed(value: Value) -> Option<Value> {
    match value {
        Value::Object(secret) if secret.contains_key(SIGNATURE) => {
            revealed(serde_json::from_str(secret.get("plaintext")?.as_str()?).ok()?)
        }
        Value::Object(fields) => {
            let field = |(key, value): (String, Value)| Some((key, revealed(value)?));
            fields.into_iter().map(field).collect()
        }
        other => Some(other),
    }
}

/// Finds the settings with this name or URN, or else the only ones, in what `pulumi stack export
/// --show-secrets` has printed.
pub fn find(export: &[u8], wanted: Option<&str>) -> Result<Settings> {
    let export = serde_json::from_slice::<Export>(export).ok();
    let export = export.context("`pulumi stack export` printed no stack")?;
    let mut all = (export.deployment.and_then(|it| it.resources)).unwrap_or_default();
    ensure!(
        !all.is_empty(),
        "it has never been deployed, or has been destroyed. Deploy it first"
    );
    all.retain(|it| it.token == TOKEN && !it.delete);
    ensure!(
        !all.is_empty(),
        "it has no settings. In the program, call `.register(&ctx, {:?})` on the builder of the \
         service's settings, and deploy it",
        wanted.unwrap_or("BINARY")
    );
    let is_wanted = |it: &&Resource| wanted.is_none_or(|name| [it.name(), &it.urn].contains(&name));
    let names = Vec::from_iter(all.iter().map(|it| format!("`{}`", it.name()))).join(", ");
    match (&Vec::from_iter(all.iter().filter(is_wanted))[..], wanted) {
        ([only], _) => only.settings(),
        (_, None) => bail!("it has settings for {names}. Name the binary to run"),
        ([], Some(name)) => bail!(
            "it has no settings named `{name}`, only {names}. Check the binary's name, deploy \
             its settings, or choose others with `--settings`"
        ),
        (several, Some(name)) => bail!(
            "it has several settings named `{name}`. Give `--settings` one of their URNs:\n  {}",
            Vec::from_iter(several.iter().map(|it| &*it.urn)).join("\n  ")
        ),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn secret(value: Value) -> Value {
        json!({ SIGNATURE: pulumi_value::wire::SECRET, "plaintext": value.to_string() })
    }

    fn record(parent: &str, name: &str, version: u64, variables: Value) -> Value {
        json!({
            "urn": format!("urn:pulumi:dev::shop::{parent}{TOKEN}::{name}"),
            "type": TOKEN,
            "inputs": { "version": version, "names": ["KEY", "PORT"], "variables": variables },
        })
    }

    fn find_in(resources: Value, wanted: Option<&str>) -> Result<Settings> {
        let export = json!({ "version": 3, "deployment": { "resources": resources } });
        find(export.to_string().as_bytes(), wanted)
    }

    #[test]
    fn a_record_is_found_by_its_name_or_its_urn_wherever_its_secrets_are_marked() -> Result<()> {
        let mut replaced = record("", "api", 1, json!({ "KEY": "old" }));
        replaced["delete"] = true.into();
        let all = json!([
            replaced,
            record("", "api", 1, json!({ "KEY": secret(json!("a\"b")) })),
            record("a:b:C$", "jobs", 1, secret(json!({ "KEY": "a\"b" }))),
            record("a:b:D$", "jobs", 1, json!({})),
        ]);
        for wanted in [
            "api",
            "urn:pulumi:dev::shop::a:b:C$rust:index:Settings::jobs",
        ] {
            let expected = [("KEY".into(), Some("a\"b".into())), ("PORT".into(), None)];
            assert_eq!(
                find_in(all.clone(), Some(wanted))?.variables,
                expected.into()
            );
        }
        Ok(())
    }

    #[test]
    fn each_refusal_says_why_and_quotes_no_value() {
        let good = |parent, name| record(parent, name, 1, json!({ "KEY": "hunter2" }));
        let with = |version, variables| json!([record("", "api", version, variables)]);
        let encrypted = json!({ "KEY": { SIGNATURE: "", "ciphertext": "hunter2" } });
        for (resources, wanted, expected) in [
            (Value::Null, None, "never been deployed"),
            (json!("hunter2"), None, "printed no stack"),
            (
                json!([{ "urn": "", "type": "" }]),
                Some("api"),
                "(&ctx, \"api\")",
            ),
            (json!([good("", "web")]), Some("api"), "`api`, only `web`"),
            (json!([good("", "a"), good("", "b")]), None, "for `a`, `b`"),
            (
                json!([good("", "a"), good("a:b:C$", "a")]),
                Some("a"),
                "a:b:C$",
            ),
            (with(2, json!("hunter2")), None, "a later release"),
            (with(1, json!("hunter2")), None, "damaged"),
            (with(1, encrypted), None, "damaged"),
        ] {
            let error = format!("{:#}", find_in(resources, wanted).err().unwrap());
            assert!(
                error.contains(expected) && !error.contains("hunter2"),
                "{error}"
            );
        }
    }
}
