//! Installs and serves `pulumi-resource-rust`, the provider of images, which is the host's own
//! executable under another name.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use pulumi_artifacts::provider::{self, NAME};

use crate::sdks::runtime::VERSION;
use crate::{files, providers};

/// Serves the provider, if this process runs under its name.
pub fn become_provider() -> Option<Result<ExitCode>> {
    let this = std::env::current_exe().ok()?;
    (this.file_name()? == &*providers::executable(NAME)).then(|| {
        pulumi_provider::serve(provider::package())?;
        Ok(ExitCode::SUCCESS)
    })
}

/// Puts this executable in Pulumi's plugin cache as the provider, unless it is there.
///
/// A run does so too, so that the provider is always of the build that has packed the image.
pub fn install() -> Result<()> {
    let this = files::canonical(&std::env::current_exe()?)?;
    let dir = providers::plugin_cache()?.join(format!("resource-{NAME}-v{VERSION}"));
    copy(&this, &dir)
        .with_context(|| format!("cannot install the provider of images in {}", dir.display()))
}

fn copy(this: &Path, dir: &Path) -> Result<()> {
    let path = dir.join(providers::executable(NAME));
    let stamp = |path: &Path| fs::metadata(path).and_then(|it| Ok((it.len(), it.modified()?)));
    if stamp(&path).ok() == Some(stamp(this)?) {
        return Ok(());
    }
    // Another run may be starting the copy that is there.
    fs::create_dir_all(dir)?;
    let new = tempfile::NamedTempFile::new_in(dir)?.into_temp_path();
    pulumi_files::copy_with_time(this, &new)?;
    Ok(new.persist(path)?)
}
