//! Carries the user's configuration into the sandbox's stack.
//!
//! A key is copied when it differs from what was copied last, so the latest change wins, whether it
//! was made to the user's file or with `config set` in the sandbox. A real secret is never
//! decrypted, which might call a cloud's key service: a placeholder takes its place.

use std::fs;
use std::path::PathBuf;

use pulumi_files::yaml::{self, Mapping, Node};

use super::DEFAULT_STACK;
use super::engine::Engine;
use super::project::Project;
use crate::{Error, files};

/// What a program reads in place of a real secret.
pub const PLACEHOLDER: &str = "sandbox-placeholder";

/// The key under which the engine is asked to encrypt the placeholder.
const SCRATCH_KEY: &str = "pulumi-sandbox:placeholder";

pub fn copy(engine: &Engine<'_>, notify: &mut impl FnMut(&str)) -> Result<(), Error> {
    let mut wanted = Mapping::new();
    if let Some(source) = source(engine.project, engine.stack) {
        let mut document = files::read_settings(&source)?;
        let name = source.file_name().unwrap_or_default().display();
        notify(&format!(
            "SANDBOX: configuration follows {name}, with placeholders for secrets."
        ));
        if document.contains_key("environment") {
            notify("SANDBOX: its `environment` is not opened. Set those values with `config set`.");
        }
        for (key, mut value) in take_config(&mut document) {
            set_secrets(&mut value, &Node::string(""));
            let project = &engine.project.name;
            let key = if key.contains(':') {
                key
            } else {
                format!("{project}:{key}")
            };
            wanted.insert(key, value);
        }
    }

    let stack_path = engine
        .project
        .engine_dir()
        .join(format!("Pulumi.{}.yaml", engine.stack));
    let mut stack = files::read_settings(&stack_path)?;
    // The record belongs to one stack file, for a stack that is made again has a new salt.
    let record_path = engine
        .project
        .engine_dir()
        .join(format!("copied.{}.yaml", engine.stack));
    let mut record = files::read_settings(&record_path)?;
    let salt = |document: &Mapping| Some(document.get("encryptionsalt")?.text()?.to_owned());
    let copied = match salt(&record) == salt(&stack) {
        true => take_config(&mut record),
        false => Mapping::new(),
    };
    if copied == wanted {
        return Ok(());
    }

    let mut changed = wanted.clone();
    changed.retain(|key, value| copied.get(key) != Some(value));
    if changed
        .values_mut()
        .any(|value| set_secrets(value, &Node::string("")))
    {
        engine.run_quietly(&["config", "set", "--secret", SCRATCH_KEY, PLACEHOLDER])?;
        stack = files::read_settings(&stack_path)?;
    }
    let mut config = take_config(&mut stack);
    if let Some(Node::Mapping(encrypted)) = config.shift_remove(SCRATCH_KEY)
        && let Some(ciphertext) = encrypted.get("secure")
    {
        for value in changed.values_mut() {
            set_secrets(value, ciphertext);
        }
    }
    config.retain(|key, _| wanted.contains_key(key) || !copied.contains_key(key));
    config.extend(changed);
    stack.insert("config".into(), Node::Mapping(config));
    files::write(&stack_path, &yaml::write(&stack))?;
    stack.insert("config".into(), Node::Mapping(wanted));
    files::write(&record_path, &yaml::write(&stack))
}

/// Returns the user's file for a stack of this name. The default stack falls back on `dev`'s, and
/// then on the only one there is.
fn source(project: &Project, stack: &str) -> Option<PathBuf> {
    let extension = project.extension;
    let file_of = |stack| {
        let path = project
            .config_dir
            .join(format!("Pulumi.{stack}.{extension}"));
        path.is_file().then_some(path)
    };
    let only_file = || {
        let entries = fs::read_dir(&project.config_dir).ok()?.flatten();
        let mut stacks = entries.filter(|entry| {
            let name = entry.file_name();
            let rest = name.to_str().and_then(|name| name.strip_prefix("Pulumi."));
            rest.is_some_and(|rest| rest.ends_with(&format!(".{extension}")))
        });
        let first = stacks.next()?;
        stacks.next().is_none().then(|| first.path())
    };
    match stack {
        DEFAULT_STACK => file_of(stack).or_else(|| file_of("dev")).or_else(only_file),
        _ => file_of(stack),
    }
}

fn take_config(document: &mut Mapping) -> Mapping {
    match document.shift_remove("config") {
        Some(Node::Mapping(config)) => config,
        _ => Mapping::new(),
    }
}

/// Gives every secret in a value this ciphertext, and says whether there was one.
fn set_secrets(value: &mut Node, ciphertext: &Node) -> bool {
    let set = |found, inner| set_secrets(inner, ciphertext) | found;
    match value {
        Node::Mapping(fields)
            if fields.len() == 1 && fields.get("secure").is_some_and(|s| s.text().is_some()) =>
        {
            fields.insert("secure".into(), ciphertext.clone());
            true
        }
        Node::Mapping(fields) => fields.values_mut().fold(false, set),
        Node::Sequence(items) => items.iter_mut().fold(false, set),
        Node::Scalar { .. } => false,
    }
}
