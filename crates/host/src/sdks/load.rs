//! The first stage: gets schemas, and puts each in the folder of its SDK.
//!
//! That folder then holds `schema.json` and, if the engine delivered it, a `vendor/NAME/schema.json`
//! for each package that it refers to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use pulumi_proto::codegen::loader_client::LoaderClient;
use pulumi_proto::codegen::{GetSchemaRequest, Parameterization};
use pulumi_proto::{connect, with_limits};
use pulumi_sandbox::SCHEMA_FILE;
use pulumi_schema::Dependency;
use pulumi_sdkgen::names;
use semver::Version;
use serde::Deserialize;

use super::committed::{self, Added};
use super::dir::{self, SdkDir, VENDOR};
use super::{origin, runtime, stamp};
use crate::files;
use crate::manifest::{self, Manifest};
use crate::project::Project;

/// A schema of which only the name and the version have been parsed.
#[derive(Deserialize)]
struct Schema {
    name: String,
    version: Option<String>,
    #[serde(skip)]
    json: Vec<u8>,
}

impl Schema {
    fn read(path: &Path) -> Result<Schema> {
        let json = files::read(path)?;
        let text = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&json);
        let schema = serde_json::from_slice(text);
        let schema = schema.with_context(|| format!("{} is not a schema", path.display()))?;
        Ok(Schema { json, ..schema })
    }

    fn crate_name(&self) -> String {
        names::crate_name(&self.name)
    }

    fn version(&self) -> Version {
        let text = self.version.as_deref().unwrap_or_default();
        Version::parse(text.trim_start_matches('v')).unwrap_or(Version::new(0, 0, 0))
    }
}

/// Asks the engine's loader for a package's schema.
pub async fn fetch(loader: &str, dependency: &Dependency) -> Result<Vec<u8>> {
    let request = GetSchemaRequest {
        package: dependency.name.clone(),
        version: (dependency.version.as_ref()).map_or(String::new(), ToString::to_string),
        download_url: dependency.download_url.clone().unwrap_or_default(),
        parameterization: (dependency.parameterization.as_ref()).map(|p| Parameterization {
            name: p.name.clone(),
            version: p.version.to_string(),
            value: p.value.clone(),
        }),
    };
    let mut loader = with_limits!(LoaderClient::new(connect(loader)?));
    let response = loader.get_schema(request).await;
    let response = response.map_err(|status| anyhow!("{}", status.message()))?;
    Ok(response.into_inner().schema)
}

/// Takes note of a finished crate, the runtime or an SDK, that is to be linked where it is.
pub fn packed(sdk_dir: &mut SdkDir, dir: &Path) -> Result<()> {
    let manifest = Manifest::load(dir)?;
    let name = manifest.name();
    match name.with_context(|| format!("{} is not a generated SDK", dir.display()))? {
        runtime::PACKAGE => sdk_dir.runtime = dir.to_owned(),
        name => drop(sdk_dir.incoming.insert(name.to_owned(), dir.to_owned())),
    }
    Ok(())
}

/// Loads the schemas that the engine has `delivered`, the committed ones, and those that they
/// refer to.
pub fn load(
    project: &Project,
    sdk_dir: &mut SdkDir,
    delivered: &[&PathBuf],
    earlier: &[Added],
) -> Result<Vec<Added>> {
    let mut added = Vec::new();
    for from in delivered {
        let schema = Schema::read(&from.join(SCHEMA_FILE))?;
        let dir = sdk_dir.folder(&schema.crate_name(), schema.version().major, from)?;
        let name = dir.display();
        ensure!(
            dir != sdk_dir.runtime,
            "the SDK's folder {name} is the runtime's"
        );
        receive(from, &dir, &schema.json)?;
        origin::record(project, &schema.name, &dir)?;
        sdk_dir.incoming.insert(schema.crate_name(), dir.clone());
        added.push(Added {
            project: project.clone(),
            package: schema.name,
            dir,
            references: Vec::new(),
        });
    }
    for (folder, path) in committed::schemas(&files::join(&sdk_dir.path, "..")) {
        let dir = sdk_dir.path.join(folder);
        if earlier.iter().chain(&added).all(|added| added.dir != dir) {
            assign(&dir, &files::read(&path)?)?;
        }
    }
    load_references(project, sdk_dir)?;
    for added in &mut added {
        for vendored in vendored(&added.dir) {
            let name = vendored.file_name().unwrap_or_default().to_string_lossy();
            added
                .references
                .extend(sdk_dir.find(&name)?.filter(|dir| sdk_dir.holds(dir)));
        }
    }
    Ok(added)
}

/// Sets the schema of the SDK in `dir`. If that is a change, the SDK is not run until it has
/// been generated again.
pub fn assign(dir: &Path, schema: &[u8]) -> Result<()> {
    if !files::holds(&dir.join(SCHEMA_FILE), schema) {
        stamp::mark_pending(dir)?;
        files::remove(&dir.join(VENDOR))?;
        origin::forget(dir)?;
        files::write(&dir.join(SCHEMA_FILE), schema)?;
    }
    Ok(())
}

/// Removes the schemas from before a pull, which would turn the new SDKs back into the old ones.
pub fn forget_old_schemas(sdk_dir: &SdkDir) -> Result<()> {
    for dir in files::entries(&sdk_dir.path) {
        if Manifest::load(&dir).is_ok_and(|sdk| stamp::has_old_schema(&sdk)) {
            files::remove(&dir.join(SCHEMA_FILE))?;
            origin::forget(&dir)?;
        }
    }
    Ok(())
}

/// Returns the major version of the schema in a folder.
pub fn major(dir: &Path) -> Result<u64> {
    Ok(Schema::read(&dir.join(SCHEMA_FILE))?.version().major)
}

/// Gives the SDK in `dir` the schema that was fetched to `from` for a package that `project` lists.
pub fn receive_listed(from: &Path, dir: &Path, project: &Project, package: &str) -> Result<()> {
    let schema = Schema::read(&from.join(SCHEMA_FILE))?;
    let name = dir.file_name().unwrap_or_default().to_string_lossy();
    let suffix = name.strip_prefix(dir::stem(&schema.crate_name()));
    let major = suffix.and_then(|it| it.strip_prefix("-v")?.parse::<u64>().ok());
    ensure!(
        major.is_none_or(|major| major == schema.version().major),
        "{} lists {package} {}, but uses {}. Run `pulumi install` there",
        project.root.display(),
        schema.version(),
        dir.display()
    );
    receive(from, dir, &schema.json)?;
    origin::record(project, package, dir)
}

/// Loads the schema of the crate `name`, if a library has committed it in `place`, into the `folder`
/// for its major version. The library's other schemas come along, since it may refer to them.
pub fn receive_committed(
    place: &Path,
    name: &str,
    folder: impl Fn(u64) -> PathBuf,
) -> Result<Option<PathBuf>> {
    let all = committed::schemas(place).into_iter();
    let mut all = (all.map(|(_, path)| Schema::read(&path))).collect::<Result<Vec<_>>>()?;
    all.sort_by_key(Schema::version);
    let Some(own) = all.iter().rfind(|it| it.crate_name() == name) else {
        return Ok(None);
    };
    let dir = folder(own.version().major);
    assign(&dir, &own.json)?;
    files::remove(&dir.join(VENDOR))?;
    for other in all.iter().filter(|it| it.crate_name() != name) {
        // The name is a stranger's text, and need not be a folder's.
        let vendored = dir.join(VENDOR).join(files::digest([&other.name]));
        files::write(&vendored.join(SCHEMA_FILE), &other.json)?;
    }
    origin::record_unlisted(&dir).map(|()| Some(dir))
}

/// Moves what the engine delivered to its SDK's folder, which may be the same one.
fn receive(from: &Path, dir: &Path, schema: &[u8]) -> Result<()> {
    if from == dir {
        return files::remove(&dir.join(manifest::FILE));
    }
    assign(dir, schema)?;
    files::remove(&dir.join(VENDOR))?;
    for vendored in vendored(from) {
        let path = vendored.join(SCHEMA_FILE);
        files::write(&dir.join(path.strip_prefix(from)?), &files::read(&path)?)?;
    }
    files::remove(from)?;
    // This fails, as it should, if the folder holds anything else.
    let _ = from.parent().map(std::fs::remove_dir);
    Ok(())
}

/// Lists the folders that hold the schemas which an SDK refers to.
fn vendored(sdk: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    (files::entries(&sdk.join(VENDOR)).into_iter()).filter(|dir| dir.join(SCHEMA_FILE).is_file())
}

/// Loads each package that SDKs refer to and that the user has not added, as awsx refers to aws.
///
/// It gets the highest version that any of them names, so the result does not depend on the order
/// in which they were added or restored.
fn load_references(project: &Project, sdk_dir: &SdkDir) -> Result<()> {
    let mut highest = BTreeMap::<String, Schema>::new();
    for vendored in sdk_dir.direct()?.iter().flat_map(|sdk| vendored(sdk)) {
        let schema = Schema::read(&vendored.join(SCHEMA_FILE))?;
        let known = highest.get(&schema.crate_name());
        if known.is_none_or(|known| known.version() < schema.version()) {
            highest.insert(schema.crate_name(), schema);
        }
    }
    let (graph, listed) = (sdk_dir.graph()?, project.packages()?);
    for (name, schema) in highest {
        let used = dir::used_by(&graph, &name)?;
        let found = sdk_dir.find(&name)?.filter(|dir| used.contains(dir));
        let was_added = |dir: &PathBuf| {
            !sdk_dir.holds(dir) || is_pinned(dir) || listed.contains_key(&schema.name)
        };
        if sdk_dir.incoming.contains_key(&name) || found.as_ref().is_some_and(was_added) {
            continue;
        }
        let dir = found.unwrap_or_else(|| sdk_dir.default_folder(&name, schema.version().major));
        let committed = committed::file(&dir);
        if committed.is_file() {
            if sdk_dir.is_frozen || Schema::read(&committed)?.version() >= schema.version() {
                continue;
            }
            files::write(&committed, &schema.json)?;
        }
        assign(&dir, &schema.json)?;
    }
    Ok(())
}

/// Returns whether a Pulumi.yaml or a committed schema decides the version of the SDK in `dir`.
pub fn is_pinned(dir: &Path) -> bool {
    origin::is_recorded(dir) || committed::file(dir).is_file()
}

/// Moves the committed schemas of a project that has joined a workspace to the workspace's root.
/// Returns the crate name and the new folder of each SDK.
pub fn move_to_workspace(project: &Project, sdk_dir: &SdkDir) -> Result<Vec<(String, PathBuf)>> {
    let mut moved = Vec::new();
    if sdk_dir.path.parent() != Some(&project.root) {
        let keeps_copies = committed::keeps_copies(project)?;
        for (folder, path) in committed::schemas(&project.root) {
            let schema = Schema::read(&path)?;
            let old = project.root.join(dir::OWN).join(folder);
            let dir = sdk_dir.folder(&schema.crate_name(), schema.version().major, &old)?;
            // A policy pack or a library has only a copy of what the workspace has.
            if !(keeps_copies && committed::file(&dir).is_file()) {
                files::write(&committed::file(&dir), &schema.json)?;
            }
            files::remove(&path)?;
            moved.push((schema.crate_name(), dir));
        }
    }
    Ok(moved)
}
