//! Adds a service and its settings to a new project, for `cargo pulumi new --template service`.

use std::path::Path;

use anyhow::Result;

use super::library::Library;
use super::template;
use crate::files;
use crate::manifest::{self, Kind, Manifest, Source};
use crate::sdks::dir::SdkDir;

const API: &str = "api";
const SETTINGS: &str = "settings";

/// The folders of the members, inside the project's.
pub const FOLDERS: [&str; 2] = [API, SETTINGS];

/// Makes both members of the workspace of the program, whose project is called `name`.
pub fn add_members(mut sdk_dir: SdkDir, name: &str) -> Result<()> {
    let program = sdk_dir.package.clone();
    let package = |folder: &str| format!("{}-{folder}", template::prefix(name));
    let api = include_str!("../../templates/service/api.rs");
    let settings = include_str!("../../templates/service/settings.rs");
    for (folder, file, source) in [
        (API, "src/main.rs", api),
        (SETTINGS, "src/lib.rs", settings),
    ] {
        let dir = program.join(folder);
        write_manifest(&dir, &package(folder))?;
        files::write(&dir.join(file), template::named(source, name).as_bytes())?;
        Manifest::edit(&sdk_dir.workspace, |root| {
            root.include(&["workspace"], "members", &files::relative(&root.dir, &dir))
        })?;
    }
    let source = Source::Folder(program.join(SETTINGS));
    for user in [&program, &program.join(API)] {
        Manifest::edit(user, |it| {
            it.add_dependency(Kind::Normal.table(), &package(SETTINGS), &source)
        })?;
    }
    crate::sdks::link::exclude(&sdk_dir)?;
    Library::Settings.enable(&sdk_dir)?;
    sdk_dir.package = program.join(SETTINGS);
    Library::Settings.add(&sdk_dir)
}

fn write_manifest(dir: &Path, package: &str) -> Result<()> {
    let text = format!(
        "[package]\nname = \"{package}\"\nversion = \"0.1.0\"\nedition = \"2024\"\npublish = false\n\n\
         [dependencies]\n"
    );
    files::write(&dir.join(manifest::FILE), text.as_bytes())
}
