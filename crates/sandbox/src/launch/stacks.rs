//! Reads and writes the stacks in the sandbox's file backend, which is quicker than to ask the engine.

use std::path::{Path, PathBuf};

use pulumi_value::wire::{SECRET, SIGNATURE};
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

use super::arguments::stack_name;
use super::config::PLACEHOLDER;
use super::project::Project;
use crate::{Error, files};

/// The only organization that a file backend has.
const ORGANIZATION: &str = "organization";

/// What `pulumi stack output --json` prints in place of a secret.
const HIDDEN: &str = "[secret]";

/// A `Stack` is a stack of any project in a sandbox, which need not exist.
pub struct Stack {
    project: String,
    name: String,
    file: PathBuf,
}

/// `Deployment` holds as much of a stack's state as the launcher reads.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Deployment {
    pub resources: Vec<Resource>,
    pub pending_operations: Vec<Operation>,
}

#[derive(Deserialize)]
pub struct Resource {
    pub urn: String,
    #[serde(rename = "type")]
    pub token: String,
    #[serde(default)]
    pub id: String,
}

#[derive(Deserialize)]
pub struct Operation {
    pub resource: Resource,
    #[serde(rename = "type")]
    pub kind: String,
}

impl Stack {
    /// Returns the stack that `[ORGANIZATION/[PROJECT/]]STACK` means in a project's sandbox,
    /// whatever the organization.
    pub fn named(own: &Project, qualified: &str) -> Result<Stack, Error> {
        let name = stack_name(qualified)?;
        let is_project = |it: &str| stack_name(it).is_ok() && !it.chars().all(|c| c == '.');
        let project = match qualified.split('/').collect::<Vec<_>>()[..] {
            [_] | [_, _] => &own.name,
            [_, project, _] if is_project(project) => project,
            _ => {
                return Err(Error::Refused {
                    what: format!("the stack {qualified:?}"),
                    why: "write a stack's name as `ORGANIZATION/PROJECT/STACK`",
                });
            }
        };
        let stacks = own.engine_dir().join(".pulumi/stacks");
        Ok(Stack {
            file: stacks.join(project).join(format!("{name}.json")),
            project: project.to_owned(),
            name: name.to_owned(),
        })
    }

    pub fn exists(&self) -> bool {
        self.file.exists()
    }

    /// Returns the name that the engine knows it by.
    fn full_name(&self) -> String {
        format!("{ORGANIZATION}/{}/{}", self.project, self.name)
    }

    pub fn deployment(&self) -> Result<Deployment, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            checkpoint: Checkpoint,
        }
        #[derive(Deserialize)]
        struct Checkpoint {
            latest: Option<Deployment>,
        }
        let Some(text) = files::read(&self.file)? else {
            return Ok(Deployment::default());
        };
        let read = serde_json::from_str::<Versioned>(&text);
        let read = read.map_err(|error| Error::invalid(&self.file, error))?;
        Ok(read.checkpoint.latest.unwrap_or_default())
    }

    /// Makes it a stack with no resources, whose outputs are the JSON object in a file.
    pub fn set_outputs(&self, path: &Path) -> Result<(), Error> {
        let text = pulumi_files::read_text(path, pulumi_files::MAX_SETTINGS_BYTES);
        let text = text.map_err(Error::io(path))?;
        let outputs = serde_json::from_str(text.trim_start_matches('\u{feff}'));
        let Json::Object(outputs) = outputs.map_err(|error| Error::invalid(path, error))? else {
            let reason = "it must hold an object, as `pulumi stack output --json` prints one";
            return Err(Error::invalid(path, reason));
        };
        let deployment = self.deployment()?;
        if deployment.resources.len() > 1 || !deployment.pending_operations.is_empty() {
            return Err(Error::Refused {
                what: format!("outputs for `{}`", self.name),
                why: "that stack has resources in the sandbox, and outputs of its own",
            });
        }
        let Stack { project, name, .. } = self;
        let token = "pulumi:pulumi:Stack";
        let root = json!({
            "urn": format!("urn:pulumi:{name}::{project}::{token}::{project}-{name}"),
            "type": token,
            "custom": false,
            "outputs": with_placeholders(outputs),
        });
        let latest = json!({"manifest": {"magic": "", "version": ""}, "resources": [root]});
        let checkpoint = json!({"stack": self.full_name(), "latest": latest});
        let versioned = json!({"version": 3, "checkpoint": checkpoint});
        files::write(&self.file, &format!("{versioned:#}\n"))
    }
}

/// Puts a secret placeholder, as the engine's state spells one, wherever a secret was hidden.
fn with_placeholders(fields: Map<String, Json>) -> Json {
    fn replace(value: Json) -> Json {
        match value {
            Json::String(text) if text == HIDDEN => json!({
                SIGNATURE: SECRET,
                "plaintext": json!(PLACEHOLDER).to_string(),
            }),
            Json::Array(items) => items.into_iter().map(replace).collect(),
            Json::Object(fields) => with_placeholders(fields),
            other => other,
        }
    }
    let fields = fields.into_iter();
    fields.map(|(key, value)| (key, replace(value))).collect()
}

/// Returns the engine's name for the stack that a program refers to, in the sandbox of the project
/// in `root`.
///
/// # Errors
/// If the sandbox has no such stack.
pub fn referenced_stack(root: &Path, name: &str) -> Result<String, Error> {
    let stack = Stack::named(&Project::find(root)?, name)?;
    match stack.exists() {
        true => Ok(stack.full_name()),
        false => Err(Error::NoStack(name.to_owned())),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn outputs_are_taken_from_a_file_as_people_save_it_or_the_fault_is_named() {
        let root = tempfile::tempdir().unwrap();
        fs::write(root.path().join("Pulumi.yaml"), "name: app\nruntime: rust").unwrap();
        let project = Project::find(root.path()).unwrap();
        let file = root.path().join("my outputs.json");
        let supply = |name: &str, text: &[u8]| {
            fs::write(&file, text).unwrap();
            let stack = Stack::named(&project, name)?;
            stack.set_outputs(&file)?;
            files::read(&stack.file)
        };

        let missing = referenced_stack(root.path(), "acme/net/prod").unwrap_err();
        assert!(missing.to_string().contains("--outputs acme/net/prod=FILE"));
        let clean = supply("acme/net/prod", br#"{"a": 1, "b": ["[secret]"]}"#).unwrap();
        let saved = "\u{feff}{\r\n\t\"a\": 1,\r\n\t\"b\": [\"[secret]\"]\r\n}\r\n";
        assert_eq!(supply("acme/net/prod", saved.as_bytes()).unwrap(), clean);
        assert!(clean.unwrap().contains(PLACEHOLDER));
        supply("prod", b"{}").unwrap();
        for (name, known_as) in [
            ("other/net/prod", "organization/net/prod"),
            ("acme/prod", "organization/app/prod"),
        ] {
            assert_eq!(referenced_stack(root.path(), name).unwrap(), known_as);
        }

        for (name, text, fault) in [
            ("a/b/c", &b"{\n\"a\": }"[..], "line 2"),
            ("a/b/c", b"\"hunter2\"", "must hold an object"),
            ("a/b/c", b"\xff\xfe{\0}\0", "my outputs.json"),
            ("a/../c", b"{}", "ORGANIZATION/PROJECT/STACK"),
            ("a/b/c/d", b"{}", "ORGANIZATION/PROJECT/STACK"),
        ] {
            let error = supply(name, text).unwrap_err().to_string();
            assert!(
                error.contains(fault) && !error.contains("hunter2"),
                "{error}"
            );
        }
        assert!(referenced_stack(root.path(), "a/b/c").is_err());
    }
}
