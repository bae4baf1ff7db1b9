//! Finds a Pulumi project's program, and reads what Pulumi.yaml says about it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use pulumi_files::MAX_SETTINGS_BYTES;
use pulumi_files::yaml::{Mapping, Node};
use pulumi_proto::pulumirpc::ProgramInfo;
use serde::{Deserialize, Serialize};

use crate::files;
use crate::manifest::{self, Manifest};

/// The names under which the engine looks for a project, a plugin or a policy pack, in its order.
const FILES: [&str; 5] = ["Pulumi.json", PROJECT, "Pulumi.yml", PLUGIN, POLICY];

const PROJECT: &str = "Pulumi.yaml";
pub const PLUGIN: &str = "PulumiPlugin.yaml";
pub const POLICY: &str = "PulumiPolicy.yaml";

const NO_INFO: &str = "the engine's request does not describe the program";

/// An entry of `packages` in Pulumi.yaml, from which `pulumi install` restores an SDK.
#[derive(Deserialize, PartialEq, Serialize)]
pub struct Listed {
    /// The name or the folder of the plugin.
    pub source: String,
    /// The version of the plugin.
    pub version: Option<String>,
    pub parameters: Vec<String>,
}

/// A project, or a plugin or a policy pack that runs from source.
#[derive(Clone)]
pub struct Project {
    /// The folder of Pulumi.yaml.
    pub root: PathBuf,
    /// The name of Pulumi.yaml, or of the file that takes its place in a plugin.
    pub file: &'static str,
    /// The folder or source file that `main` names, or else the root.
    pub main: PathBuf,
    /// The option `binary`: a program to run instead of building one.
    pub binary: Option<PathBuf>,
    /// The option `bin`: which of the package's binaries is the program.
    pub bin: Option<String>,
}

impl Project {
    /// Returns the project as the engine describes it.
    pub fn described(info: Option<&ProgramInfo>) -> Result<Project> {
        let info = info.context(NO_INFO)?;
        let mut root = files::canonical(info.root_directory.as_ref())?;
        // In a sandbox the engine runs in a stand-in for the user's folder, but not for a plugin's.
        if let Some(real) = std::env::var_os(pulumi_sandbox::ROOT_VAR)
            && !matches!(file(&root), Some(PLUGIN | POLICY))
        {
            root = files::canonical(real.as_ref())?;
        }
        let file = file(&root).unwrap_or(PROJECT);
        Project::with_options(info, root, file)
    }

    /// Returns the plugin of this kind that the engine describes. Its folder may be a project's too.
    pub fn plugin(info: Option<&ProgramInfo>, kind: &str) -> Result<Project> {
        let info = info.context(NO_INFO)?;
        let file = if kind == "analyzer" { POLICY } else { PLUGIN };
        let root = files::canonical(info.root_directory.as_ref())?;
        Project::with_options(info, root, file)?.with_main()
    }

    fn with_options(info: &ProgramInfo, root: PathBuf, file: &'static str) -> Result<Project> {
        let directory = files::canonical(info.program_directory.as_ref())?;
        let mut project = Project {
            main: files::join(&directory, &info.entry_point),
            root,
            file,
            binary: None,
            bin: None,
        };
        let options = info.options.as_deref().unwrap_or_default();
        for (name, value) in pulumi_value::wire::decode_properties(options)?.iter() {
            let place = format!("`runtime.options.{name}` in {file}");
            let text = value.as_str().filter(|text| !text.is_empty());
            let text = text.with_context(|| format!("{place} must be a string, and not empty"));
            match name.as_str() {
                "binary" => project.binary = Some(project.root.join(text?)),
                "bin" => project.bin = Some(text?.to_owned()),
                _ => bail!("{place} is not an option of Rust, which has `bin` and `binary`"),
            }
        }
        ensure!(
            project.binary.is_none() || project.bin.is_none(),
            "{file} sets both `bin`, which chooses what to build, and `binary`, which skips \
             the build; remove one"
        );
        Ok(project)
    }

    /// Finds the project that holds `dir`, without its options.
    pub fn around(dir: &Path) -> Result<Option<Project>> {
        let Some((root, file)) = dir.ancestors().find_map(|dir| Some((dir, file(dir)?))) else {
            return Ok(None);
        };
        let project = Project {
            root: root.to_owned(),
            file,
            main: root.to_owned(),
            binary: None,
            bin: None,
        };
        project.with_main().map(Some)
    }

    /// Follows `main`, which the engine leaves out when it links a package.
    pub fn with_main(mut self) -> Result<Project> {
        if let Some(main) = self.settings()?.at(&["main"]).and_then(Node::text) {
            let main = files::join(&self.root, main);
            self.main = files::canonical(&main).unwrap_or(main);
        }
        Ok(self)
    }

    /// Reads the option `bin`, which the engine has not passed.
    pub fn with_bin(mut self) -> Result<Project> {
        let settings = self.settings()?;
        let bin = settings
            .at(&["runtime", "options", "bin"])
            .and_then(Node::text);
        self.bin = bin.map(str::to_owned);
        Ok(self)
    }

    /// Finds the folder of the program's Cargo.toml.
    ///
    /// The search stops at the project's edge, where Cargo's own would go on to whichever package
    /// lies above, and build that.
    pub fn package_dir(&self) -> Option<&Path> {
        let mut above = self.main.ancestors();
        match self.main.is_file() {
            true if self.main.starts_with(&self.root) => above
                .take_while(|dir| dir.starts_with(&self.root))
                .find(|dir| dir.join(manifest::FILE).is_file()),
            true => above.find(|dir| dir.join(manifest::FILE).is_file()),
            false => above
                .next()
                .filter(|dir| dir.join(manifest::FILE).is_file()),
        }
    }

    /// Reads the manifest of the program's package.
    pub fn package(&self) -> Result<Manifest> {
        let file = self.file;
        let dir = self.package_dir().with_context(|| {
            format!(
                "there is no Cargo.toml in {}. Run `cargo init` and `pulumi install` there, or in \
                 {file} set `main` to the package's folder, or `runtime.options.binary` to a \
                 prebuilt program",
                self.main.display()
            )
        })?;
        let package = Manifest::load(dir)?;
        ensure!(
            package.name().is_some(),
            "{} names no package. If it is a workspace's, set `main` in {file} to the folder \
             of the member that is the program",
            package.path().display()
        );
        Ok(package)
    }

    /// Returns whether it is a policy pack, whichever of its two files it was found by.
    pub fn is_policy_pack(&self) -> bool {
        self.is_plugin() && self.root.join(POLICY).is_file()
    }

    /// Returns whether it is a plugin, a policy pack or a library, and not a program.
    pub fn is_plugin(&self) -> bool {
        [PLUGIN, POLICY].contains(&self.file)
    }

    /// Names the file that lists its packages. A policy pack lists them as a plugin does.
    pub fn packages_file(&self) -> &'static str {
        if self.is_plugin() { PLUGIN } else { self.file }
    }

    /// Reads the `packages` that its settings list, as they are written.
    pub fn package_entries(&self) -> Result<Mapping> {
        let settings = self.read_settings(self.packages_file())?;
        let entries = settings.at(&["packages"]).and_then(Node::entries);
        Ok(entries.cloned().unwrap_or_default())
    }

    /// Reads the `packages` that its settings list, by name.
    pub fn packages(&self) -> Result<BTreeMap<String, Listed>> {
        let entry = |(name, entry): (&String, &Node)| {
            let text = |key| entry.at(&[key]).and_then(Node::text);
            let version = match entry.text() {
                Some(source) => source.rsplit_once('@').map(|(_, version)| version),
                None => text("version"),
            };
            let parameters = entry.at(&["parameters"]).into_iter().flat_map(Node::items);
            let listed = Listed {
                source: (entry.text().or(text("source")).unwrap_or_default()).to_owned(),
                version: version.map(|version| version.trim_start_matches('v').to_owned()),
                parameters: parameters
                    .filter_map(Node::text)
                    .map(str::to_owned)
                    .collect(),
            };
            (name.clone(), listed)
        };
        Ok(self.package_entries()?.iter().map(entry).collect())
    }

    /// Returns whether its settings name this runtime, and no prebuilt program.
    pub fn is_built_by_cargo(&self) -> Result<bool> {
        let settings = self.settings()?;
        let text = |keys| settings.at(keys).and_then(Node::text);
        let name = text(&["runtime"]).or(text(&["runtime", "name"]));
        Ok(name == Some("rust") && text(&["runtime", "options", "binary"]).is_none())
    }

    fn settings(&self) -> Result<Node> {
        self.read_settings(self.file)
    }

    fn read_settings(&self, file: &str) -> Result<Node> {
        let path = self.root.join(file);
        match path.is_file() {
            true => files::read_mapping(&path, MAX_SETTINGS_BYTES),
            false => Ok(Node::Mapping(Mapping::new())),
        }
    }
}

pub fn is_project(dir: &Path) -> bool {
    file(dir).is_some()
}

fn file(dir: &Path) -> Option<&'static str> {
    FILES.into_iter().find(|name| dir.join(name).is_file())
}
