//! Chooses what git tracks in an SDK folder: the manifest and the root of each crate that Cargo
//! reads. With those, a clone resolves and formats, and builds every member that has no use for them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::checksum::COMMITTED;
use super::dir::{self, SdkDir};
use super::origin;
use crate::files;
use crate::manifest::{self, Manifest};

const IGNORE: &str = ".gitignore";
const RUSTFMT: &str = "rustfmt.toml";

/// The start of the ignore file. One that starts otherwise is the user's, and is left alone.
const HEADER: [&str; 2] = ["# `pulumi install` restores this folder.", "*"];

/// What follows it once there is something to commit.
const EXCEPTIONS: [&str; 4] = [
    "# Commit these, so that Cargo can read the workspace in a clone.",
    "!*/",
    "!/.gitignore",
    "!/rustfmt.toml",
];

const NO_FORMATTING: &str = "# `cargo fmt --all` would visit these generated crates.\n\
                             disable_all_formatting = true\n";

/// The ignore file of an SDK folder.
#[derive(Default)]
struct Rules {
    /// The folders of the tracked crates.
    crates: BTreeSet<String>,
    /// The lines that the user has added.
    others: Vec<String>,
}

impl Rules {
    fn read(folder: &Path) -> Result<Option<Rules>> {
        let (path, mut rules) = (folder.join(IGNORE), Rules::default());
        if !path.exists() {
            return Ok(Some(rules));
        }
        let text = files::read_text(&path)?;
        let text = text.trim_start_matches('\u{feff}');
        let is_ours = |line: &&str| HEADER.contains(line) || EXCEPTIONS.contains(line);
        for line in text.lines().filter(|line| !is_ours(line)) {
            let folder = |file| {
                line.strip_prefix("!/")?
                    .strip_suffix(file)?
                    .strip_suffix('/')
            };
            match COMMITTED.into_iter().find_map(folder) {
                Some(folder) => drop(rules.crates.insert(folder.to_owned())),
                None => rules.others.push(line.to_owned()),
            }
        }
        Ok(text.starts_with(HEADER[0]).then_some(rules))
    }

    fn write(&self, folder: &Path) -> Result<()> {
        let mut lines = Vec::from(HEADER.map(str::to_owned));
        if self.crates.is_empty() {
            files::remove(&folder.join(RUSTFMT))?;
        } else {
            lines.extend(EXCEPTIONS.map(str::to_owned));
            write_text(&folder.join(RUSTFMT), NO_FORMATTING)?;
        }
        for name in &self.crates {
            lines.extend(COMMITTED.map(|file| format!("!/{name}/{file}")));
        }
        lines.extend(self.others.iter().cloned());
        write_text(&folder.join(IGNORE), &(lines.join("\n") + "\n"))
    }
}

/// Writes a file, unless it differs only in the line ends that git gave it.
fn write_text(path: &Path, text: &str) -> Result<()> {
    match std::fs::read_to_string(path).is_ok_and(|old| old.lines().eq(text.lines())) {
        true => Ok(()),
        false => files::write(path, text.as_bytes()),
    }
}

/// Makes a new SDK folder ignore itself.
pub fn start(folder: &Path) -> Result<()> {
    match folder.join(IGNORE).exists() {
        true => Ok(()),
        false => Rules::default().write(folder),
    }
}

/// Lists the folder's crates that Cargo reads, and tells whether it reads none that is missing.
fn needed(sdk_dir: &SdkDir) -> Result<(BTreeSet<String>, bool)> {
    let graph = sdk_dir.graph()?;
    let ours = |it: &&Manifest| it.dir.starts_with(&sdk_dir.path) && dir::is_generated(it);
    let crates = graph.crates.iter().filter(ours);
    let names = crates.map(|it| files::relative(&sdk_dir.path, &it.dir));
    Ok((names.collect(), graph.missing.is_empty()))
}

/// Has git track each crate that Cargo now reads.
pub fn extend(sdk_dir: &SdkDir) -> Result<()> {
    let Some(mut rules) = Rules::read(&sdk_dir.path)? else {
        return Ok(());
    };
    rules.crates.extend(needed(sdk_dir)?.0);
    rules.write(&sdk_dir.path)
}

/// Finds a manifest that Cargo reads and that a clone would lack.
pub fn first_untracked(sdk_dir: &SdkDir) -> Result<Option<PathBuf>> {
    let needed = needed(sdk_dir)?.0;
    let untracked = |rules: Rules| needed.difference(&rules.crates).next().cloned();
    let name = Rules::read(&sdk_dir.path)?.and_then(untracked);
    Ok(name.map(|name| sdk_dir.path.join(name).join(manifest::FILE)))
}

/// Removes the tracked crates that nothing uses any more: from the workspace's SDK folder, and from
/// the one that the project in `project` had before it joined the workspace.
pub fn prune(sdk_dir: &SdkDir, project: &Path) -> Result<()> {
    let (needed, is_complete) = needed(sdk_dir)?;
    if !is_complete {
        return extend(sdk_dir);
    }
    let old = project.join(dir::OWN);
    let is_read = |it: &Manifest| it.dir.starts_with(&old);
    let is_other = old.join(IGNORE).is_file() && old != sdk_dir.path;
    if is_other && !sdk_dir.graph()?.crates.iter().any(is_read) {
        keep_only(&old, BTreeSet::new())?;
    }
    keep_only(&sdk_dir.path, needed)
}

fn keep_only(folder: &Path, needed: BTreeSet<String>) -> Result<()> {
    let Some(mut rules) = Rules::read(folder)? else {
        return Ok(());
    };
    let is_outermost = |name: &&String| !name.contains(['/', '\\']) && !name.starts_with('.');
    for name in rules.crates.difference(&needed).filter(is_outermost) {
        let dir = folder.join(name);
        if Manifest::load(&dir).is_ok_and(|it| dir::is_generated(&it)) {
            files::remove(&dir)?;
            origin::forget(&dir)?;
        }
    }
    rules.crates = needed;
    rules.write(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ignore_file_keeps_what_the_user_wrote() -> Result<()> {
        let dir = tempfile::tempdir()?;
        let after = |before: &str| {
            files::write(&dir.path().join(IGNORE), before.as_bytes())?;
            keep_only(dir.path(), BTreeSet::from(["a".to_owned()]))?;
            files::read_text(&dir.path().join(IGNORE))
        };
        let extended = after("# `pulumi install` restores this folder.\n*\n# Mine.\n!/notes\n")?;
        assert!(extended.ends_with("!/a/Cargo.toml\n!/a/src/lib.rs\n# Mine.\n!/notes\n"));
        for unchanged in [&*extended.replace('\n', "\r\n"), "# We commit all of it.\n"] {
            assert_eq!(after(unchanged)?, unchanged);
        }
        Ok(())
    }
}
