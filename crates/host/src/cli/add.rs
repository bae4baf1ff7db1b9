//! `cargo pulumi add` adds a package, and turns on parts of its SDK.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use pulumi_schema::TERRAFORM_BRIDGE;
use pulumi_sdkgen::names;
use serde::Deserialize;

use super::rollback::Rollback;
use crate::manifest::{Dependency, Manifest};
use crate::project::{Listed, PLUGIN, POLICY, Project};
use crate::sdks::dir::{self, SdkDir};
use crate::sdks::features::Features;
use crate::sdks::mentions::Mentions;
use crate::sdks::{link, load, metadata, runtime};
use crate::{engine, files, providers, terraform, workspace};

#[derive(clap::Args)]
pub struct Arguments {
    /// A package's name, with @VERSION to choose its version, or a schema file
    package: String,
    /// What to turn on: a module such as ec2, a resource such as ec2::Vpc, or `full` for all. With
    /// none, it is what the code names. After `terraform-provider`, the Terraform provider comes
    /// first: an address such as hashicorp/aws with an optional version, or an executable
    #[arg(value_name = "MODULE")]
    modules: Vec<String>,
    /// The crate that is to use the SDK, if not the one in this folder
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Flags for `terraform-provider`, such as `--provider-name NAME`
    #[arg(last = true, value_name = "FLAG")]
    flags: Vec<String>,
}

/// What the command has to do.
struct Plan<'a> {
    package: String,
    /// Where the engine gets the package, unless its SDK is here already.
    source: Option<Source>,
    modules: &'a [String],
}

/// The arguments of `pulumi package add`.
struct Source {
    name: String,
    parameters: Vec<String>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let here = super::current_dir()?;
    let project = Project::around(&here)?;
    let project = project.as_ref();
    let (user, mut sdk_dir) = super::user(&here, arguments.manifest_path.clone(), project)?;

    let _orphans = terraform::Orphans::adopt();
    let plan = match is_bridge(&arguments.package) {
        true => {
            let project = project.with_context(|| no_project(&user, &arguments.package))?;
            plan_terraform(&arguments, &here, project, &sdk_dir)?
        }
        false => plan(&arguments, project, &sdk_dir)?,
    };
    let rollback = Rollback::prepare(project, &user, &sdk_dir, plan.source.is_some())?;
    let code = match add(&plan, project, &user, &mut sdk_dir) {
        Ok(code) if code == ExitCode::SUCCESS => return Ok(code),
        Ok(code) => code,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    };
    (rollback.undo(&sdk_dir)).context("cannot put the project back as it was")?;
    eprintln!("note: nothing was added, and the project is as it was.");
    Ok(code)
}

fn plan<'a>(
    arguments: &'a Arguments,
    project: Option<&Project>,
    sdk_dir: &SdkDir,
) -> Result<Plan<'a>> {
    ensure!(
        arguments.flags.is_empty(),
        "only `{TERRAFORM_BRIDGE}` takes flags after `--`. To give another package parameters, add \
         it with `pulumi package add`"
    );
    let (package, exact) = package_name(&arguments.package)?;
    let listed = match project {
        Some(project) => project.packages()?.remove(&package),
        None => None,
    };
    let plain = |name| Source {
        name,
        parameters: Vec::new(),
    };
    let source = match (find(sdk_dir, &names::crate_name(&package))?, listed) {
        (Some(sdk), _) if !exact => unpinned_source(project, &sdk)?.map(plain),
        // Given the name alone, the engine would drop the parameters from Pulumi.yaml.
        (None, Some(listed)) if !exact && !listed.parameters.is_empty() => Some(Source {
            name: versioned_source(&listed),
            parameters: listed.parameters,
        }),
        _ => Some(plain(arguments.package.clone())),
    };
    Ok(Plan {
        package,
        source,
        modules: &arguments.modules,
    })
}

fn plan_terraform<'a>(
    arguments: &'a Arguments,
    here: &Path,
    project: &Project,
    sdk_dir: &SdkDir,
) -> Result<Plan<'a>> {
    let (mut provider, modules) =
        terraform::Provider::parse(&arguments.modules, &arguments.flags, here, project)?;
    let package = provider.package.clone();
    let listed = project.packages()?.remove(&package);
    ensure!(
        listed.as_ref().is_none_or(|it| is_bridge(&it.source)),
        "{} lists another package named `{package}`. To use both, end this command with \
         `-- --provider-name NAME`",
        project.file
    );
    let (listed_bridge, listed) = listed
        .map(|it| (versioned_source(&it), it.parameters))
        .unzip();
    let bridge = match (&*arguments.package, &listed_bridge) {
        (TERRAFORM_BRIDGE, Some(listed)) => listed.clone(),
        (path, _) if path.starts_with('.') => files::join(here, path).display().to_string(),
        (source, _) => source.to_owned(),
    };
    engine::installed()?;
    provider.pin(&bridge, listed.as_deref().unwrap_or_default())?;
    let parameters = provider.parameters();
    // An executable may have been rebuilt, with another schema.
    let is_here = !provider.is_local()
        && listed_bridge.as_ref() == Some(&bridge)
        && listed.as_ref() == Some(&parameters)
        && find(sdk_dir, &names::crate_name(&package))?.is_some();
    let source = Source {
        name: bridge,
        parameters,
    };
    Ok(Plan {
        package,
        source: (!is_here).then_some(source),
        modules,
    })
}

/// Carries out a plan. If the engine fails, it has said why, and its exit code is returned.
fn add(
    plan: &Plan,
    project: Option<&Project>,
    user: &Manifest,
    sdk_dir: &mut SdkDir,
) -> Result<ExitCode> {
    if let Some(source) = &plan.source {
        let project = project.with_context(|| no_project(user, &source.name))?;
        ensure_version_is_followed(project, &source.name)?;
        let mut add = engine::package_add(&source.name)?;
        // The engine adds a package only to a project or a plugin, and would look above a pack.
        if project.file == POLICY {
            files::write(&project.root.join(PLUGIN), b"runtime: rust\n")?;
        }
        if !source.parameters.is_empty() {
            // The plugin starts in this folder, and Pulumi.yaml's paths are relative to the root.
            add.args(&source.parameters).current_dir(&project.root);
        }
        let status = add.status().context("cannot start `pulumi`")?;
        if !status.success() {
            return Ok(super::exit_code(status));
        }
    }
    let (package, name) = (&plan.package, names::crate_name(&plan.package));
    let sdk = find(sdk_dir, &name)?.with_context(|| {
        let source = plan.source.as_ref().map_or(package, |source| &source.name);
        format!(
            "`{source}` holds no package `{package}`. Add it with `pulumi package add`, and then \
             turn on modules under the name that it gets"
        )
    })?;

    let all = Features::of(&sdk);
    let features = plan.modules.iter().map(|module| all.named(module));
    let mut features = features.collect::<Result<Vec<_>>>()?;
    let _lock = sdk_dir.open()?;
    sdk_dir.package = user.dir.clone();
    link::depend(sdk_dir, runtime::PACKAGE, &sdk_dir.runtime)?;
    link::depend(sdk_dir, &name, &sdk.dir)?;
    Manifest::edit(&user.dir, |manifest| {
        let dependency =
            workspace::dependency(manifest, &name)?.context("the dependency has gone")?;
        if features.is_empty() {
            features = needed(manifest, &dependency, &sdk);
        }
        // An entry without a folder may get another version, and only modules' features are in all.
        if dependency.dir.is_none() {
            let module = |it| names::split_item_feature(it).map_or(it, |(module, _)| module);
            let modules = BTreeSet::from_iter(features.drain(..).map(module));
            features.extend(modules);
        }
        features
            .iter()
            .try_for_each(|feature| manifest.enable(&dependency, feature))
    })?;
    link::override_profiles(sdk_dir)?;

    let user = user.name().unwrap_or_default();
    match features.is_empty() {
        true => eprintln!(
            "{user} uses {name}, and its code names nothing that is off. For another crate's code, \
             run this in that crate's folder."
        ),
        false => eprintln!("{user} uses {name}, with {} on.", features.join(", ")),
    }
    Ok(ExitCode::SUCCESS)
}

/// Lists the features that a package's code needs of an SDK, and that its entry lacks.
fn needed<'a>(user: &Manifest, entry: &Dependency, sdk: &'a Manifest) -> Vec<&'a str> {
    let (mentions, warnings) = Mentions::of_package(&user.dir);
    for warning in warnings {
        eprintln!("warning: {warning}");
    }
    let mut on = user.features(entry);
    on.extend(user.has_defaults(entry).then_some("default"));
    let paths = mentions.within(&link::library(sdk, Some(entry)));
    Vec::from_iter(Features::of(sdk).needed(&paths, &on))
}

fn no_project(user: &Manifest, source: &str) -> String {
    format!(
        "{} has no SDK of `{source}`, and is in no Pulumi project. Run this in a project's \
         folder, with `--manifest-path` to name a library",
        user.dir.display()
    )
}

/// Returns whether a source is Pulumi's Terraform bridge, by name or by path.
fn is_bridge(source: &str) -> bool {
    plugin_name(source).0 == TERRAFORM_BRIDGE
}

/// Returns the source that names a listed package's plugin at its version.
fn versioned_source(listed: &Listed) -> String {
    match &listed.version {
        Some(version) if !listed.source.contains('@') => format!("{}@{version}", listed.source),
        _ => listed.source.clone(),
    }
}

/// Returns the source under which to add an SDK that only came with another, as aws does with awsx.
/// The program is about to use it, so Pulumi.yaml must pin its version.
fn unpinned_source(project: Option<&Project>, sdk: &Manifest) -> Result<Option<String>> {
    let (Some(project), Some(it)) = (project, metadata::read(sdk)?) else {
        return Ok(None);
    };
    let is_unpinned = dir::is_managed(&sdk.dir)
        && !load::is_pinned(&sdk.dir)
        && !project.packages()?.contains_key(&it.package);
    // A parameterized package cannot be added without the arguments that made it.
    let version = it
        .version
        .filter(|_| is_unpinned && it.plugin == it.package);
    Ok(version.map(|version| format!("{}@{version}", it.package)))
}

/// Fails if the engine would ignore the version in `source`, as it does for a name that is listed.
fn ensure_version_is_followed(project: &Project, source: &str) -> Result<()> {
    if let Some((name, version)) = source.split_once('@')
        && let Some(listed) = project.packages()?.get(name)
    {
        let is_same = listed.version.as_deref() == Some(version.trim_start_matches('v'));
        ensure!(
            is_same || providers::is_ours(name, version),
            "{} lists `{name}` already, so Pulumi would ignore the version {version}. Change the \
             version in that file, and run `pulumi install`",
            project.file
        );
    }
    Ok(())
}

fn find(sdk_dir: &SdkDir, name: &str) -> Result<Option<Manifest>> {
    sdk_dir
        .find(name)?
        .as_deref()
        .map(Manifest::load)
        .transpose()
}

/// Returns the name of the package that a source holds, and whether the source asks for one version of it.
fn package_name(source: &str) -> Result<(String, bool)> {
    #[derive(Deserialize)]
    struct Named {
        name: String,
    }
    let unreadable = || format!("{source} is not a package's schema");
    let name = match Path::new(source).extension().and_then(|kind| kind.to_str()) {
        Some("json") => {
            let schema = pulumi_files::read_text(source.as_ref(), pulumi_schema::MAX_BYTES);
            let schema = schema.with_context(|| format!("cannot read {source}"))?;
            // The engine reads the file too, and would only complain of its first character.
            ensure!(
                !schema.starts_with('\u{feff}'),
                "{source} starts with a byte order mark, which Pulumi refuses in a schema; save \
                 it without one"
            );
            serde_json::from_str::<Named>(&schema)
                .with_context(unreadable)?
                .name
        }
        Some("yaml" | "yml") => {
            let schema = files::read_mapping(source.as_ref(), pulumi_schema::MAX_BYTES)?;
            let name = schema.at(&["name"]).and_then(|name| name.text());
            name.context("it has no `name`")
                .with_context(unreadable)?
                .to_owned()
        }
        _ => {
            let (name, exact) = plugin_name(source);
            return Ok((name.to_owned(), exact));
        }
    };
    Ok((name, true))
}

/// Returns the name of the plugin in a source, and whether the source has a version or is a path.
fn plugin_name(source: &str) -> (&str, bool) {
    let (path, version) = source
        .split_once('@')
        .map_or((source, false), |(p, _)| (p, true));
    // A shell's completion ends a folder's name with a separator.
    let last = path.rsplit(['/', '\\']).find(|part| !part.is_empty());
    let last = last.unwrap_or(path);
    let name = last.strip_prefix("pulumi-resource-").unwrap_or(last);
    let name = name.strip_suffix(".exe").unwrap_or(name);
    (name, version || last != path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_names_its_package_however_a_shell_or_a_system_spells_it() -> Result<()> {
        for path in [
            "../disk",
            "../disk/",
            r"..\disk\",
            r"bin\pulumi-resource-disk.exe",
        ] {
            assert_eq!(package_name(path)?, ("disk".into(), true), "{path}");
        }
        assert_eq!(package_name("disk")?, ("disk".into(), false));
        Ok(())
    }
}
