//! `cargo pulumi upgrade-providers`: moves a project and its stacks to this release's providers.
//!
//! A stack's state names the plugin that wrote it, and the engine fetches that one before any
//! operation. So a new SDK is not enough, and the state must name the new plugin too.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::project::Project;
use crate::providers::{self, DOWNLOAD_URL, VERSION};
use crate::{engine, files};

#[derive(clap::Args)]
pub struct Arguments {
    /// A stack to upgrade, if not all of the project's. It may be given more than once
    #[arg(long, short)]
    stack: Vec<String>,
}

pub fn run(Arguments { stack }: Arguments) -> Result<()> {
    let project = Project::around(&std::env::current_dir()?)?;
    let project = project.context("run this in the folder of a Pulumi project")?;
    for (name, listed) in project.packages()? {
        if listed
            .version
            .is_some_and(|version| providers::is_outdated(&name, &version))
        {
            engine::run(&mut engine::package_add(&format!("{name}@{VERSION}"))?)?;
        }
    }
    let stacks = if stack.is_empty() { stacks()? } else { stack };
    let mut failed = Vec::new();
    for stack in stacks {
        match upgrade_stack(&stack) {
            Ok(0) => eprintln!("The stack {stack} needs no upgrade."),
            Ok(_) => eprintln!("The stack {stack} now uses version {VERSION} of our providers."),
            Err(error) => {
                eprintln!("error: the stack {stack}: {error:#}");
                failed.push(stack);
            }
        }
    }
    ensure!(failed.is_empty(), "not upgraded: {}", failed.join(", "));
    Ok(())
}

/// Lists the project's stacks.
fn stacks() -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Stack {
        name: String,
    }
    let mut list = Command::new("pulumi");
    list.args(["stack", "ls", "--json"])
        .stderr(Stdio::inherit());
    let listed = list.output().context("cannot start `pulumi`")?;
    ensure!(listed.status.success(), "cannot list the project's stacks");
    let stacks: Vec<Stack> = serde_json::from_slice(&listed.stdout)?;
    Ok(stacks.into_iter().map(|stack| stack.name).collect())
}

/// Returns how many providers it changed. The state's secrets stay encrypted.
fn upgrade_stack(stack: &str) -> Result<usize> {
    let file = tempfile::NamedTempFile::new()?.into_temp_path();
    let transfer = |verb| {
        let mut pulumi = Command::new("pulumi");
        pulumi.args(["stack", verb, "--stack", stack, "--file"]);
        engine::run(pulumi.arg(&file))
    };
    transfer("export")?;
    let mut state = serde_json::from_slice(&files::read(&file)?)?;
    let changed = upgrade_state(&mut state)?;
    if changed > 0 {
        std::fs::write(&file, state.to_string())?;
        transfer("import")?;
    }
    Ok(changed)
}

/// Points the outdated providers of an exported stack at this release, and counts them.
fn upgrade_state(state: &mut Value) -> Result<usize> {
    let resources = state.pointer_mut("/deployment/resources");
    let resources = resources
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten();
    let mut changed = 0;
    for provider in resources.filter(|resource| is_outdated_provider(resource)) {
        provider["inputs"]["version"] = VERSION.into();
        provider["inputs"]["__internal"]["pluginDownloadURL"] = DOWNLOAD_URL.into();
        if let Some(version) = provider.pointer_mut("/outputs/version") {
            *version = VERSION.into();
        }
        changed += 1;
    }
    // An import drops them, and with them the only record of a resource that may exist.
    let pending = state["deployment"]["pending_operations"].as_array();
    ensure!(
        changed == 0 || pending.is_none_or(Vec::is_empty),
        "it has pending operations. Resolve them with `pulumi refresh`, on a machine that has the \
         providers which wrote the stack, and try again"
    );
    Ok(changed)
}

fn is_outdated_provider(resource: &Value) -> bool {
    let token = resource["type"].as_str().unwrap_or_default();
    let name = token.strip_prefix("pulumi:providers:").unwrap_or_default();
    let inputs = &resource["inputs"];
    // A bridged Terraform provider, or a build from another server, may have that name and version.
    let internal = &inputs["__internal"];
    let url = &internal["pluginDownloadURL"];
    providers::is_outdated(name, inputs["version"].as_str().unwrap_or_default())
        && internal["parameterization"].is_null()
        && (url.is_null() || url == DOWNLOAD_URL)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn provider(name: &str, version: &str, internal: Value) -> Value {
        let inputs = json!({ "version": version, "__internal": internal });
        json!({ "type": format!("pulumi:providers:{name}"), "inputs": inputs })
    }

    #[test]
    fn other_providers_and_resources_are_left_as_they_are() -> Result<()> {
        let resources = json!([
            provider("aws", "0.1.0", json!({})),
            provider("linode", "6.0.0", json!({})),
            provider("yandex", "0.1.0", json!({ "parameterization": {} })),
            provider("yandex", "0.1.0", json!({ "pluginDownloadURL": "theirs" })),
            { "type": "yandex:index:Cluster", "inputs": { "version": "0.1.0" } },
        ]);
        for deployment in [json!({ "resources": resources }), json!({}), Value::Null] {
            let before = json!({ "deployment": deployment });
            let mut after = before.clone();
            assert_eq!(upgrade_state(&mut after)?, 0);
            assert_eq!(after, before);
        }
        Ok(())
    }

    #[test]
    fn a_stack_with_pending_operations_is_refused() {
        let mut state = json!({ "deployment": {
            "resources": [provider("linode", "0.1.0", json!({}))],
            "pending_operations": [{ "type": "creating" }],
        }});
        let error = upgrade_state(&mut state).unwrap_err().to_string();
        assert!(error.contains("pending operations"), "{error}");
    }
}
