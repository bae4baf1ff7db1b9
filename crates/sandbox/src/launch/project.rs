//! Reads the user's project, and writes the copy of it that the engine sees.

use std::path::{Path, PathBuf};

use pulumi_files::yaml::{self, Mapping, Node};

use crate::{Error, files};

/// These are the extensions of a project file, in the order in which the engine tries them.
const EXTENSIONS: [&str; 3] = ["json", "yaml", "yml"];

/// Only these keys are copied, since `backend`, `plugins`, `packages` and others may lead outside.
const COPIED: [&str; 6] = [
    "name",
    "runtime",
    "description",
    "config",
    "options",
    "requiredPulumiVersion",
];

/// The sandbox's folder, beside `Pulumi.yaml`.
const FOLDER: &str = ".pulumi-sandbox";

pub struct Project {
    pub name: String,
    pub root: PathBuf,
    pub program_dir: PathBuf,
    /// The folder of the stacks' files.
    pub config_dir: PathBuf,
    /// The extension of the project's file, which its stacks' files share.
    pub extension: &'static str,
    main: PathBuf,
    document: Mapping,
}

impl Project {
    pub fn find(start: &Path) -> Result<Project, Error> {
        for root in start.ancestors() {
            for extension in EXTENSIONS {
                let path = root.join("Pulumi").with_extension(extension);
                if path.is_file() {
                    return Project::read(root, &path, extension);
                }
            }
        }
        Err(Error::NoProject(start.to_owned()))
    }

    fn read(root: &Path, path: &Path, extension: &'static str) -> Result<Project, Error> {
        let document = files::read_settings(path)?;
        let text = |key| document.get(key).and_then(Node::text);
        let runtime = match document.get("runtime") {
            Some(Node::Mapping(runtime)) => runtime.get("name").and_then(Node::text),
            _ => text("runtime"),
        };
        if runtime != Some("rust") {
            return Err(Error::invalid(
                path,
                "the sandbox runs only projects with `runtime: rust`",
            ));
        }
        let name = text("name").ok_or_else(|| Error::invalid(path, "it has no `name`"))?;
        let under_root = |key| text(key).map_or(root.to_owned(), |path| root.join(path));
        let main = under_root("main");
        let folder_of_file = main.parent().filter(|_| main.is_file());
        Ok(Project {
            name: name.to_owned(),
            root: root.to_owned(),
            program_dir: folder_of_file.unwrap_or(&main).to_owned(),
            config_dir: under_root("stackConfigDir"),
            extension,
            main,
            document,
        })
    }

    pub fn sandbox_dir(&self) -> PathBuf {
        self.root.join(FOLDER)
    }

    /// Returns the folder in which the engine runs, and keeps its stacks.
    pub fn engine_dir(&self) -> PathBuf {
        self.sandbox_dir().join("project")
    }

    /// Writes the engine's `Pulumi.yaml`. Its paths are absolute, and it is written on every run.
    pub fn write_copy(&self, language_host_dir: &Path) -> Result<(), Error> {
        let path_of = |path: &Path| Node::string(path.display().to_string());
        let mut copy = self.document.clone();
        copy.retain(|key, _| COPIED.contains(&key.as_str()));
        copy.insert("main".into(), path_of(&self.main));
        // The engine is told to ignore PATH, so it must be shown the language host.
        let host = [
            ("name".into(), Node::string("rust")),
            ("path".into(), path_of(language_host_dir)),
        ];
        let languages = Node::Sequence(vec![Node::Mapping(host.into())]);
        copy.insert(
            "plugins".into(),
            Node::Mapping([("languages".into(), languages)].into()),
        );
        files::write(&self.engine_dir().join("Pulumi.yaml"), &yaml::write(&copy))
    }
}
