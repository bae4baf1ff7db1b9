//! Lays a converted program out as a project, as `cargo pulumi new` and `add` would have.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pulumi_files::yaml::{self, Mapping, Node};
use pulumi_proto::pulumirpc::GenerateProjectRequest;
use pulumi_schema::Package;
use pulumi_sdkgen::names;
use toml_edit::{Array, InlineTable};

use super::{Converted, Loaded};
use crate::manifest::{self, Manifest};
use crate::project::Project;
use crate::sdks::dir::SdkDir;
use crate::sdks::{committed, groups, link, load, runtime};
use crate::{cargo, files, scaffold, sdks, workspace};

pub fn write(dir: &Path, request: &GenerateProjectRequest, converted: &Converted) -> Result<()> {
    let Converted { generated, loaded } = converted;
    let local = |name: &str| request.local_dependencies.get(name).map(PathBuf::from);
    let needed = loaded
        .values()
        .filter(|it| local(&it.package.name).is_none());
    let named = |it: &&Loaded| generated.packages.contains_key(&it.package.name);
    let listed = needed.clone().filter(named).map(|it| &*it.package);

    let settings = settings(&request.project, listed)?;
    let setting = |key| settings.get(key).and_then(Node::text).unwrap_or_default();
    let main = files::join(dir, setting("main"));
    ensure!(
        main.starts_with(dir),
        "the project's `main` is outside {}",
        dir.display()
    );
    files::write(&dir.join("Pulumi.yaml"), yaml::write(&settings).as_bytes())?;
    for (name, code) in &generated.files {
        files::write(&main.join("src").join(name), code.as_bytes())?;
    }
    let (dir, main) = (files::canonical(dir)?, files::canonical(&main)?);
    if !main.join(manifest::FILE).exists() {
        start_package(&main, setting("name"))?;
    }

    let project = Project::around(&dir)?.context("the new project has gone")?;
    let mut sdk_dir = SdkDir::of(&project.package()?, Some(&project.root))?;
    sdk_dir.runtime = local(runtime::CORE).unwrap_or(sdk_dir.runtime);
    link::depend(&sdk_dir, runtime::PACKAGE, &sdk_dir.runtime)?;
    if generated.uses_builtins {
        let (builtins, folder) = runtime::BUILTINS;
        link::depend(&sdk_dir, builtins, &sdk_dir.runtime.join(folder))?;
    }
    if generated.uses_serde {
        let mut serde = InlineTable::from_iter([("version", "1")]);
        serde.insert("features", Array::from_iter(["derive"]).into());
        Manifest::edit(&main, |manifest| {
            manifest.set(&["dependencies"], "serde", serde)
        })?;
    }
    for it in needed {
        let name = names::crate_name(&it.package.name);
        let major = it.package.version.as_ref().map_or(0, |v| v.major);
        let folder = sdk_dir.default_folder(&name, major);
        load::assign(&folder, &it.schema)?;
        if named(&it) {
            link::depend(&sdk_dir, &name, &folder)?;
        }
        // Pulumi.yaml would need the arguments that made the package, and PCL has only their result.
        if it.package.parameterization.is_some() {
            files::write(&committed::file(&folder), &it.schema)?;
        }
    }
    for (package, features) in &generated.packages {
        let name = names::crate_name(package);
        if let Some(folder) = local(package) {
            link::depend(&sdk_dir, &name, &folder)?;
        }
        Manifest::edit(&main, |manifest| {
            let dependency = workspace::dependency(manifest, &name)?;
            let dependency = dependency.with_context(|| format!("`{package}` was not loaded"))?;
            (features.iter()).try_for_each(|feature| manifest.enable(&dependency, feature))
        })?;
    }
    sdks::sync(&project, &[], &[])?;
    // Only now are the SDKs there to say whether they have groups.
    Manifest::edit(&main, |manifest| {
        for dependency in workspace::dependencies(manifest)? {
            if let Some(dir) = dependency.dir.filter(|dir| sdk_dir.holds(dir)) {
                groups::leave_off(manifest, &dependency.package, &dir)?;
            }
        }
        Ok(())
    })
}

/// The project's settings, for this runtime, and with what `pulumi install` must restore.
fn settings<'a>(json: &str, packages: impl Iterator<Item = &'a Package>) -> Result<Mapping> {
    let mut settings = yaml::parse(json).context("the project's settings are not an object")?;
    settings.insert("runtime".into(), Node::string("rust"));
    // The engine sends fields that are unset, and that are no settings at all, as nulls.
    settings.retain(|_, value| !matches!(value, Node::Scalar { .. }) || value.text().is_some());

    let listed = settings.shift_remove("packages");
    let mut listed = listed
        .and_then(|it| it.entries().cloned())
        .unwrap_or_default();
    for package in packages.filter(|package| package.parameterization.is_none()) {
        let entry = [
            ("source", Some(package.name.clone())),
            ("version", package.version.as_ref().map(ToString::to_string)),
            ("pluginDownloadURL", package.plugin_download_url.clone()),
        ];
        let entry =
            (entry.into_iter()).filter_map(|(key, text)| Some((key.into(), Node::string(text?))));
        (listed.entry(package.name.clone())).or_insert(Node::Mapping(entry.collect()));
    }
    if !listed.is_empty() {
        settings.insert("packages".into(), Node::Mapping(listed));
    }
    Ok(settings)
}

/// Creates the program's Cargo package. Cargo reserves some names, so it may need a second try.
fn start_package(dir: &Path, project: &str) -> Result<()> {
    let name = scaffold::package_name(project);
    let create = |name: &str| {
        cargo::create(
            &["init", "--vcs=none", "--edition=2024", "--name", name],
            dir,
        )
    };
    create(&name).or_else(|_| create(&format!("{name}-program")))?;
    scaffold::finish_package(dir)
}
