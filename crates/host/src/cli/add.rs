//! `cargo pulumi add` adds a package and turns on its modules.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use pulumi_sdkgen::names;
use serde::Deserialize;

use crate::manifest::Manifest;
use crate::project::{PLUGIN, POLICY, Project};
use crate::sdks::dir::{self, SdkDir};
use crate::sdks::{link, load, metadata, runtime};
use crate::{engine, files, providers, workspace};

#[derive(clap::Args)]
pub struct Arguments {
    /// A package's name, with @VERSION to choose its version, or a schema file
    package: String,
    /// The modules to turn on, or `full` for all
    #[arg(value_name = "MODULE")]
    modules: Vec<String>,
    /// The crate that is to use the SDK, if not the one in this folder
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let here = super::current_dir()?;
    let project = Project::around(&here)?;
    let (user, mut sdk_dir) = super::user(&here, arguments.manifest_path, project.as_ref())?;

    let source = &arguments.package;
    let (package, exact) = package_name(source)?;
    let name = names::crate_name(&package);
    let source = match find(&sdk_dir, &name)? {
        Some(sdk) if !exact => unpinned_source(project.as_ref(), &sdk)?,
        _ => Some(source.clone()),
    };
    if let Some(source) = &source {
        let project = project.as_ref().with_context(|| {
            format!(
                "{} has no SDK of `{source}`, and is in no Pulumi project. Run this in a project's \
                 folder, with `--manifest-path` to name a library",
                user.dir.display()
            )
        })?;
        ensure_version_is_followed(project, source)?;
        let mut add = engine::package_add(source)?;
        // The engine adds a package only to a project or a plugin, and would look above a pack.
        if project.file == POLICY {
            files::write(&project.root.join(PLUGIN), b"runtime: rust\n")?;
        }
        let status = add.status().context("cannot start `pulumi`")?;
        if !status.success() {
            return Ok(super::exit_code(status));
        }
    }
    let sdk = find(&sdk_dir, &name)?.with_context(|| {
        let source = &arguments.package;
        format!("`{source}` holds no package `{package}`. To turn on modules, give the name that it was added under")
    })?;

    let features = arguments.modules.iter().map(|module| feature(&sdk, module));
    let features = features.collect::<Result<Vec<_>>>()?;
    let _lock = sdk_dir.open()?;
    sdk_dir.package = user.dir.clone();
    link::depend(&sdk_dir, runtime::PACKAGE, &sdk_dir.runtime)?;
    link::depend(&sdk_dir, &name, &sdk.dir)?;
    Manifest::edit(&user.dir, |manifest| {
        let dependency =
            workspace::dependency(manifest, &name)?.context("the dependency has gone")?;
        features
            .iter()
            .try_for_each(|feature| manifest.enable(&dependency, feature))
    })?;
    link::override_profiles(&sdk_dir)?;

    let user = user.name().unwrap_or_default();
    match features.is_empty() {
        true => eprintln!("{user} uses {name}."),
        false => eprintln!("{user} uses {name}, with {} on.", features.join(", ")),
    }
    Ok(ExitCode::SUCCESS)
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
            let (path, version) = source
                .split_once('@')
                .map_or((source, false), |(p, _)| (p, true));
            // A shell's completion ends a folder's name with a separator.
            let last = path.rsplit(['/', '\\']).find(|part| !part.is_empty());
            let last = last.unwrap_or(path);
            let name = last.strip_prefix("pulumi-resource-").unwrap_or(last);
            let name = name.strip_suffix(".exe").unwrap_or(name);
            return Ok((name.to_owned(), version || last != path));
        }
    };
    Ok((name, true))
}

/// Finds the feature for a module, which may be spelt as in the schema, in Rust or in Cargo.toml.
fn feature<'a>(sdk: &'a Manifest, module: &str) -> Result<&'a str> {
    let simple = |name: &str| {
        name.replace(|c: char| !c.is_alphanumeric(), "")
            .to_lowercase()
    };
    let mut all = link::modules(sdk);
    all.push("full");
    let alike: Vec<_> = all
        .iter()
        .copied()
        .filter(|name| simple(name) == simple(module))
        .collect();
    if let Some(exact) = all.iter().find(|name| **name == module) {
        return Ok(exact);
    }
    if let [only] = alike[..] {
        return Ok(only);
    }

    let closeness = |name: &str| strsim::jaro_winkler(&simple(name), &simple(module));
    all.sort_by(|a, b| closeness(b).total_cmp(&closeness(a)));
    let close: Vec<_> = all
        .iter()
        .copied()
        .take(5)
        .filter(|name| closeness(name) > 0.75)
        .collect();
    all.sort();
    let hint = match close.is_empty() {
        true => format!("It has: {}", all.join(", ")),
        false => format!("Did you mean {}?", close.join(", ")),
    };
    bail!(
        "{} has no module `{module}`. {hint}",
        dir::stem(sdk.name().unwrap_or_default())
    )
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
