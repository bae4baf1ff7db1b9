//! `cargo pulumi install-plugin` puts the language plugin and the provider of images in Pulumi's plugin cache.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::language_plugin::LanguagePlugin;
use crate::sdks::runtime::VERSION;
use crate::{engine, files, image_plugin};

pub fn run() -> Result<()> {
    engine::installed()?;
    let ours = LanguagePlugin::of_this_release()?;
    // To install again empties the folder, which may hold a release archive's other files.
    if !ours.is_copy_of_this_program()? {
        let mut install = Command::new("pulumi");
        install.args(["plugin", "install", "language", "rust", VERSION]);
        install.args(["--reinstall", "--file"]);
        engine::run(install.arg(files::canonical(&std::env::current_exe()?)?))?;
    }
    image_plugin::install()?;
    let chosen = LanguagePlugin::find(None)?;
    ensure!(
        chosen.origin == ours.origin,
        "the plugin is installed, but Pulumi prefers {}. {}",
        chosen.path.display(),
        chosen.remedy()
    );
    eprintln!("Pulumi now runs {}.", ours.path.display());
    Ok(())
}
