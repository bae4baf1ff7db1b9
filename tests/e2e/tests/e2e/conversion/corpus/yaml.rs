//! The engine gets the same from a YAML program's Rust conversion as from Pulumi's YAML runtime.
//!
//! The YAML program makes the stack, and the Rust one then takes it over, so that both see the
//! same ids. The engine's logs of their requests are compared.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::ensure;
use testbed::{Result, files, tools};

use super::*;
use crate::grpc_log::{self, Sent};

/// The files that programs read and that the corpus leaves out.
const FILES: [&str; 5] = [
    "key",
    "www/index.html",
    "www/404.html",
    "www/favicon.png",
    "Pulumi.README.md",
];

/// Edits without which Pulumi's own tools cannot run or convert a program here.
const REPAIRS: [(&str, &str); 2] = [
    // Pulumi's converter drops a config variable of this type.
    ("type: array\n    items:\n      type: string", ""),
    // A real provider would take the resource for its id.
    ("- ${WebSecGrp}", "- ${WebSecGrp.id}"),
];

/// The one place at which the two are known to differ. YAML makes a whole variable depend on what
/// any of its fields does, so this plain setting depends on a command there. In Rust each field has
/// its own dependencies. The resource as a whole depends on the command in both.
const COARSER_IN_YAML: &str = "random:index/randomString:RandomString randomString \
    propertyDependencies/lower/urns/\
    \"urn:pulumi:dev::yaml-math-and-objects::command:local:Command::calculateMinLower\"";

/// The fields of a request that are compared.
const COMPARED: [&str; 11] = [
    "custom",
    "dependencies",
    "id",
    "ignoreChanges",
    "object",
    "outputs",
    "parent",
    "propertyDependencies",
    "protect",
    "provider",
    "remote",
];

const SIGNATURE: &str = "4dabf18193072939515e22adb298388d";
const SECRET: &str = "1b47061264138c4ac30d75fd1eb44270";
const OUTPUT: &str = "d0e6a833031e9bbcd3f4e8bde6ca49a4";

#[derive(Debug)]
enum Outcome {
    /// Pulumi's YAML runtime cannot run it with the corpus's schemas, or its converter refuses it.
    Refused(#[expect(dead_code, reason = "it is printed")] String),
    Same,
    /// The same, but at [`COARSER_IN_YAML`].
    Finer,
}

/// What one update asked of the engine.
struct Update {
    /// Each value that it sent, by place.
    sent: BTreeMap<String, String>,
    /// What the CLI said, if it failed.
    failure: Option<String>,
}

#[test]
#[ignore = "needs ../shared"]
fn the_engine_gets_the_same_resources_inputs_secrets_and_dependencies() -> Result<()> {
    let (providers, yaml) = (Providers::start()?, tools::yaml(false)?);
    let presets = schemas::presets()?;
    let outcomes = check_each(&programs("yaml")?, |program| {
        check(&providers, &yaml, &presets, program)
    })?;
    let same = outcomes.iter().filter(|it| matches!(it, Outcome::Same));
    let finer = outcomes.iter().filter(|it| matches!(it, Outcome::Finer));
    assert!(same.clone().count() > 0, "no program was compared");
    if is_whole() {
        assert_eq!((same.count(), finer.count(), outcomes.len()), (10, 1, 15));
    }
    Ok(())
}

fn check(
    providers: &Providers,
    yaml: &Path,
    presets: &BTreeSet<(String, String)>,
    program: &Program,
) -> Result<Outcome> {
    let mut project = providers.project(&program.name)?;
    project.put_on_path(yaml);
    let original = original(&project);
    let repaired = (REPAIRS.iter()).fold(program.text.clone(), |text, (old, new)| {
        text.replace(old, new)
    });
    files::write(&original.join("Pulumi.yaml"), repaired)?;
    for dir in [&original, project.dir()] {
        (FILES.iter()).try_for_each(|file| files::write(&dir.join(file), "content"))?;
    }
    files::write(
        &original.join("Pulumi.dev.yaml"),
        stack_settings().to_string(),
    )?;
    for args in [
        &["stack", "init", "dev"][..],
        &["config", "set", "--secret", "dbPassword", "horse"],
    ] {
        project
            .pulumi_command(args)
            .current_dir(&original)
            .capture()?
            .ok()?;
    }

    // A program that fails late, on a value that the sandbox made up, is still compared.
    let theirs = update(&project, &original)?;
    let made_any = theirs.sent.keys().any(|it| it.ends_with(" custom"));
    if let Some(failure) = theirs.failure.as_ref().filter(|_| !made_any) {
        return Ok(refusal(failure));
    }
    if let Err(error) = convert(&project, "yaml", "rust", false)?.ok() {
        let failure = convert(&project, "yaml", "pcl", false)?.ok().err();
        return failure.map(|it| refusal(&it.to_string())).ok_or(error);
    }
    build_without_warnings(&project)?;
    project.write(
        "Pulumi.dev.yaml",
        files::read(&original.join("Pulumi.dev.yaml"))?,
    )?;
    let ours = update(&project, project.dir())?;
    ensure!(
        ours.failure.is_some() == theirs.failure.is_some(),
        "only one failed: {}",
        ours.failure.or(theirs.failure).unwrap_or_default()
    );

    let (mut differences, mut outcome) = (String::new(), Outcome::Same);
    for place in BTreeSet::from_iter(ours.sent.keys().chain(theirs.sent.keys())) {
        let (ours, theirs) = (ours.sent.get(place), theirs.sent.get(place));
        // Like every generated SDK, and unlike YAML, ours fills in the schema's defaults.
        let name = place.rsplit('/').next().unwrap_or(place);
        let plain = ours.map(|it| it.trim_start_matches("secret "));
        let is_preset = plain.is_some_and(|it| presets.contains(&(name.into(), it.into())));
        if place == COARSER_IN_YAML && ours.is_none() {
            outcome = Outcome::Finer;
        } else if ours != theirs && !(theirs.is_none() && is_preset) {
            differences += &format!("\n  {place}: Rust {ours:?}, YAML {theirs:?}");
        }
    }
    ensure!(differences.is_empty(), "{differences}");
    ensure!(!ours.sent.is_empty(), "no request was logged");
    Ok(outcome)
}

fn refusal(said: &str) -> Outcome {
    let cause = said
        .lines()
        .find(|line| line.contains("Error") || line.contains("error:"));
    Outcome::Refused(cause.unwrap_or(said).trim().to_owned())
}

/// Updates the stack from the program in `dir`.
fn update(project: &Project, dir: &Path) -> Result<Update> {
    let log = tempfile::NamedTempFile::new()?;
    let mut up = project.pulumi_command(&["up", "--stack=dev", "--yes", "--skip-preview"]);
    let run = up
        .env("PULUMI_DEBUG_GRPC", log.path())
        .current_dir(dir)
        .capture()?;

    let mut sent = BTreeMap::new();
    let logged = grpc_log::requests(&files::read(log.path())?)?;
    for Sent {
        subject, request, ..
    } in logged.into_iter().filter(|it| !it.is_invoke)
    {
        // YAML says `custom` of a remote component too, where the engine ignores it.
        let is_remote = request["remote"] == true;
        for field in COMPARED
            .into_iter()
            .filter(|it| !(is_remote && *it == "custom"))
        {
            flatten(format!("{subject} {field}"), &request[field], "", &mut sent);
        }
    }
    Ok(Update {
        sent,
        failure: run.ok().err().map(|it| it.to_string()),
    })
}

/// Records each leaf of a value, marked as secret if anything around it is.
fn flatten(place: String, value: &Value, mark: &str, sent: &mut BTreeMap<String, String>) {
    match value {
        Value::Null => {}
        _ if value[SIGNATURE] == SECRET
            || (value[SIGNATURE] == OUTPUT && value["secret"] == true) =>
        {
            flatten(place, &value["value"], "secret ", sent)
        }
        // Its dependencies are among the request's too.
        _ if value[SIGNATURE] == OUTPUT => flatten(place, &value["value"], mark, sent),
        Value::Object(fields) => fields
            .iter()
            .for_each(|(key, it)| flatten(format!("{place}/{key}"), it, mark, sent)),
        // The order of dependencies means nothing.
        Value::Array(urns) if place.ends_with(" dependencies") || place.ends_with("/urns") => {
            sent.extend(
                urns.iter()
                    .map(|urn| (format!("{place}/{urn}"), String::new())),
            );
        }
        Value::Array(items) => items
            .iter()
            .enumerate()
            .for_each(|(at, it)| flatten(format!("{place}/{at}"), it, mark, sent)),
        _ => drop(sent.insert(place, format!("{mark}{value}"))),
    }
}
