//! Decides whether a package compiles all the groups of a large root module.
//!
//! They are default features, so that a manifest which names none goes on building when a schema
//! grows large enough to have them. A new dependency starts without the defaults.

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use pulumi_sdkgen::names::ALL_GROUPS;

use super::dir;
use crate::manifest::{Dependency, Manifest};
use crate::workspace;

fn has_default_groups(sdk: &Manifest) -> bool {
    sdk.strings(&["features", "default"]).contains(&ALL_GROUPS)
}

/// Turns the groups off in a package's new dependency on the crate `name` in `dir`, if that has any.
pub fn leave_off(package: &mut Manifest, name: &str, dir: &Path) -> Result<()> {
    if Manifest::load(dir).is_ok_and(|sdk| has_default_groups(&sdk))
        && let Some(dependency) = workspace::dependency(package, name)?
        && !dependency.inherited
    {
        package.disable_defaults(&dependency)?;
    }
    Ok(())
}

/// Returns whether a dependency has all of an SDK's groups on by default, and says how to change that.
pub fn note_if_all_on(
    notes: &mut String,
    user: &Manifest,
    dependency: &Dependency,
    sdk: &Manifest,
) -> Result<bool> {
    let all_on = has_default_groups(sdk) && !dependency.inherited && user.has_defaults(dependency);
    if all_on {
        let (key, stem) = (dependency.key(), dir::stem(&dependency.package));
        writeln!(
            notes,
            "All of {stem} is compiled. For a quicker build, give `{key}` in {} `default-features = false`, \
             and turn on the groups that the compiler then asks for.",
            user.path().display()
        )?;
    }
    Ok(all_on)
}
