//! Each PCL and YAML program of the corpus is converted, and deployed in the sandbox.
//!
//! The converter is called as a library, so that each schema is parsed once. The conversion tests
//! drive it through the CLI.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, anyhow, bail, ensure};
use pulumi_pcl::{Packages, Source, Strictness};
use pulumi_programgen::Generated;
use pulumi_schema::Package;
use testbed::{CommandExt, Project, Result, files, tools};

use super::bundle::Bundle;
use super::{created, up};
use crate::conversion::corpus::{self, Program, Providers, check_each, schemas};

/// The files that programs read and that the corpus leaves out. One more is `file.tar.gz`.
const FILES: [&str; 9] = [
    "Pulumi.README.md",
    "base64.txt",
    "file.txt",
    "index.html",
    "key",
    "key.pub",
    "www/404.html",
    "www/favicon.png",
    "www/index.html",
];

/// The outputs of any stack that a program refers to.
const OUTPUTS: &str = r#"{"imageName": "nginx"}"#;

/// What makes a program fail on a real cloud too, and what the run must then say.
const FAULTS: [(&str, &str); 2] = [
    ("notImplemented(", "not implemented"),
    // This indexes a list with a person's name.
    ("user[range.value]", "a string cannot be read as an integer"),
];

#[derive(Debug)]
#[expect(dead_code, reason = "the reasons are printed")]
enum Outcome {
    Deployed(usize),
    /// It stops at a fault of its own, as it should.
    Stopped,
    /// It fails, and does not agree with the corpus's schemas or has a package that they lack.
    Unsound(String),
}

struct Converted {
    generated: Generated,
    schemas: Vec<PathBuf>,
    /// Whether a strict conversion accepts it.
    is_sound: bool,
}

/// `Schemas` holds each package and its file, by name.
type Schemas = BTreeMap<&'static str, (Arc<Package>, PathBuf)>;

#[test]
#[ignore = "needs ../shared"]
fn every_program_that_agrees_with_its_schemas_deploys() -> Result<()> {
    let mut programs = corpus::programs("pcl")?;
    programs.extend(corpus::programs("yaml")?);
    let mut schemas = Schemas::new();
    for (name, path) in schemas::cut_to_fit()? {
        schemas.insert(
            name,
            (Arc::new(Package::parse(&std::fs::read(&path)?)?), path),
        );
    }
    let providers = Providers::start()?;

    let converted = Mutex::new(BTreeMap::new());
    check_each(&programs, |program| {
        let result = convert(&providers, &schemas, program)?;
        converted
            .lock()
            .unwrap()
            .insert(program.name.clone(), result);
        Ok("converted")
    })?;
    let converted = converted.into_inner()?;
    let mut project = providers.project("converted-programs")?;
    let bundle = build(&mut project, &schemas, &converted)?;

    let outcomes = check_each(&programs, |it| deploy(&bundle, it, &converted[&it.name]))?;
    let mut counts = [0; 3];
    for outcome in outcomes {
        counts[match outcome {
            Outcome::Deployed(_) => 0,
            Outcome::Stopped => 1,
            Outcome::Unsound(_) => 2,
        }] += 1;
    }
    println!("deployed, stopped and unsound: {counts:?}");
    assert!(counts[0] > 0, "no program was deployed");
    if corpus::is_whole() {
        assert_eq!(counts, [47, 2, 26]);
    }
    Ok(())
}

fn convert(providers: &Providers, schemas: &Schemas, program: &Program) -> Result<Converted> {
    let mut project = providers.project(&program.name)?;
    let mut folder = corpus::original(&project);
    files::copy_sources(&program.dir, &folder)?;
    if folder.join("Pulumi.yaml").exists() {
        project.put_on_path(&tools::yaml(false)?);
        corpus::convert(&project, "yaml", "pcl", false)?.ok()?;
        folder = project.scratch().join("pcl/converted");
    }
    keep_offline(&folder)?;

    let source = Source::read(&folder)?;
    let (mut packages, mut used) = (Packages::default(), Vec::new());
    while let Some(dependency) = packages.missing(&source) {
        let name = dependency.package_name();
        match schemas.get(name) {
            Some((package, path)) => {
                packages.provide(name, package.clone());
                used.push(path.clone());
            }
            None => packages.unavailable(name, "the corpus has no schema for it"),
        }
    }
    let bound = pulumi_pcl::bind(&source, &packages, Strictness::Lenient)?;
    Ok(Converted {
        generated: pulumi_programgen::generate(&bound)?,
        schemas: used,
        is_sound: pulumi_pcl::bind(&source, &packages, Strictness::Strict).is_ok(),
    })
}

/// Turns each remote asset and archive into a local one, since the engine would download it.
fn keep_offline(folder: &Path) -> Result<()> {
    for file in files::list(folder, &[])? {
        let file = folder.join(file);
        let mut text = files::read(&file)?;
        for (remote, local) in [
            ("remoteAsset(", r#"fileAsset("file.txt""#),
            ("remoteArchive(", r#"fileArchive("file.tar.gz""#),
        ] {
            while let Some(start) = text.find(remote) {
                let length = text[start..].find(')').context("a call has no end")?;
                text.replace_range(start..start + length, local);
            }
        }
        files::write(&file, text)?;
    }
    Ok(())
}

fn build(
    project: &mut Project,
    schemas: &Schemas,
    converted: &BTreeMap<String, Converted>,
) -> Result<Bundle> {
    let mut features = BTreeMap::<&str, BTreeSet<&str>>::new();
    for (package, more) in converted.values().flat_map(|it| &it.generated.packages) {
        features
            .entry(package)
            .or_default()
            .extend(more.iter().map(String::as_str));
    }
    let mut features = Vec::from_iter(features);
    // A package is added after those that it refers to.
    features.sort_by_key(|(package, _)| schemas[package].0.references().len());

    project.scaffold()?;
    for (package, features) in features {
        let file = project.dir().join(format!("{package}.json"));
        files::copy(&schemas[package].1, &file)?;
        project.add_package(&file, &Vec::from_iter(features))?;
    }
    project.cargo_pulumi(&["use", "builtins"])?.ok()?;
    project
        .cargo(&["add", "--offline", "serde@1", "--features=derive"])?
        .ok()?;
    let sources = converted.iter();
    Bundle::build(
        project,
        sources.map(|(name, it)| (&**name, &it.generated.files)),
    )
}

fn deploy(bundle: &Bundle, program: &Program, converted: &Converted) -> Result<Outcome> {
    let mut settings = corpus::stack_settings();
    settings["config"]["dbPassword"] = "horse".into();
    let project = bundle.project(&program.name, &settings)?;
    FILES
        .iter()
        .try_for_each(|file| project.write(file, "content"))?;
    let archive = ["-czf", "file.tar.gz", "file.txt"];
    project.command("tar").args(archive).capture()?.ok()?;

    let mut run = up(&project, &converted.schemas, &[])?;
    // This follows the message's advice, as a user would.
    let said = run.text();
    if let Some((_, advice)) = said.split_once("cargo pulumi sandbox --outputs ") {
        let (stack, _) = advice.split_once('=').ok_or_else(|| anyhow!("{run}"))?;
        project.write("outputs.json", OUTPUTS)?;
        let flag = format!("--outputs={stack}=outputs.json");
        run = up(&project, &converted.schemas, &[&flag])?;
    }

    let said = run.text();
    let is_fault =
        |(code, message): &(&str, &str)| program.text.contains(code) && said.contains(message);
    if run.status.success() {
        let registers = converted.generated.files["main.rs"].contains(".register(");
        ensure!(
            created(&run) > 0 || !registers,
            "nothing was created: {run}"
        );
        Ok(Outcome::Deployed(created(&run)))
    } else if FAULTS.iter().any(is_fault) {
        Ok(Outcome::Stopped)
    } else if !converted.is_sound {
        let error = said.lines().find_map(|line| line.split_once("error: "));
        Ok(Outcome::Unsound(error.unwrap_or_default().1.to_owned()))
    } else {
        bail!("{run}")
    }
}
