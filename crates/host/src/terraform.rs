//! Prepares the parameters with which Pulumi's Terraform bridge serves a Terraform provider.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::files;
use crate::project::Project;

/// The start of the file name of every Terraform provider.
const FILE_PREFIX: &str = "terraform-provider-";

const NAME_FLAG: &str = "--provider-name";

/// A Terraform provider, as the user named it.
#[derive(Debug, PartialEq)]
pub struct Provider {
    /// The name of the Pulumi package that it becomes.
    pub package: String,
    /// Its address in a registry, or the path of its executable.
    pub source: String,
    /// Its version, or a constraint on that.
    pub version: Option<String>,
    /// The bridge's own flags.
    flags: Vec<String>,
}

impl Provider {
    /// Reads a provider and its version from the start of `words`, and returns the other words too.
    /// A path is relative to `here`.
    pub fn parse<'a>(
        words: &'a [String],
        flags: &[String],
        here: &Path,
        project: &Project,
    ) -> Result<(Provider, &'a [String])> {
        let (source, rest) = words.split_first().context(
            "name the Terraform provider, as in `cargo pulumi add terraform-provider \
             hashicorp/random`, or give the path of its executable",
        )?;
        let version = rest.first().and_then(|word| version(word));
        let rest = &rest[usize::from(version.is_some())..];
        let (mut flags, chosen) = (flags.to_vec(), chosen_name(flags));
        let last = source.rsplit(['/', '\\']).next().unwrap_or(source);
        let (source, package) = match last.strip_prefix(FILE_PREFIX) {
            Some(file) => {
                ensure!(
                    version.is_none(),
                    "{source} is a file, so it takes no version"
                );
                let name = name_in_file(file);
                // The bridge would put the rest of the file's name in every token.
                if name != file && chosen.is_none() {
                    flags.extend([NAME_FLAG.to_owned(), name.to_owned()]);
                }
                (executable(here, source, project)?, name.to_owned())
            }
            None => {
                ensure!(
                    !is_path(source),
                    "the bridge cannot run {source}: the name of a Terraform provider's file \
                     must start with `{FILE_PREFIX}`"
                );
                ensure!(
                    !source.contains('@'),
                    "give the provider's version as a word of its own: `{}`",
                    source.replacen('@', " ", 1)
                );
                (source.clone(), last.to_lowercase())
            }
        };
        let provider = Provider {
            package: chosen.unwrap_or(package),
            source,
            version,
            flags,
        };
        Ok((provider, rest))
    }

    /// Returns whether it is an executable on this machine.
    pub fn is_local(&self) -> bool {
        is_path(&self.source)
    }

    /// Chooses a version if there is none, so that Pulumi.yaml gives every clone the same provider.
    /// It is the one in the parameters that are `listed` there, or else the one that `bridge` picks.
    pub fn pin(&mut self, bridge: &str, listed: &[String]) -> Result<()> {
        if self.version.is_none() && !self.is_local() {
            let kept = match listed {
                [source, word, ..] if *source == self.source => version(word),
                _ => None,
            };
            self.version = Some(kept.map_or_else(|| self.ask_for_version(bridge), Ok)?);
        }
        Ok(())
    }

    fn ask_for_version(&self, bridge: &str) -> Result<String> {
        #[derive(Deserialize)]
        struct Schema {
            version: String,
        }
        let mut pulumi = Command::new("pulumi");
        pulumi.args(["package", "get-schema", "--", bridge, &self.source]);
        // A schema without resources takes the bridge seconds, where the whole may take minutes.
        pulumi.args(["--include", "none"]).stderr(Stdio::inherit());
        let output = pulumi.output().context("cannot start `pulumi`")?;
        let failed = format!("cannot find the latest version of {}", self.source);
        ensure!(output.status.success(), failed);
        let schema: Schema = serde_json::from_slice(&output.stdout).context(failed)?;
        Ok(schema.version)
    }

    /// Returns the bridge's parameters.
    pub fn parameters(&self) -> Vec<String> {
        let words = [&self.source].into_iter().chain(&self.version);
        words.chain(&self.flags).cloned().collect()
    }
}

/// Returns whether the bridge takes this for a path.
fn is_path(source: &str) -> bool {
    source.starts_with(['.', '/'])
}

/// Reads a version or a constraint, such as `6.46.0` or `~> 6.0`. A module's name is neither.
fn version(word: &str) -> Option<String> {
    // Terraform refuses the `v` of a tag.
    let untagged = word.strip_prefix('v').filter(|rest| rest.contains('.'));
    let word = untagged.unwrap_or(word);
    let is_number = word.split('.').next()?.parse::<u64>().is_ok();
    (is_number || word.starts_with(['=', '!', '<', '>', '~'])).then(|| word.to_owned())
}

/// Returns the name that the bridge's flags give the package.
fn chosen_name(flags: &[String]) -> Option<String> {
    let value = |(index, flag): (usize, &String)| match flag.strip_prefix(NAME_FLAG)? {
        "" => flags.get(index + 1).cloned(),
        rest => rest.strip_prefix('=').map(str::to_owned),
    };
    flags.iter().enumerate().rev().find_map(value)
}

/// Returns `aws` for the `aws_v6.46.0_x5.exe` at the end of a file's name.
fn name_in_file(file: &str) -> &str {
    let (name, rest) = file.split_once('.').unwrap_or((file, ""));
    let is_major = |word: &str| word.trim_start_matches('v').parse::<u64>().is_ok();
    let is_minor = rest.starts_with(|c: char| c.is_ascii_digit());
    match name.rsplit_once(['_', '-']) {
        Some((name, major)) if is_major(major) && is_minor => name,
        _ => name,
    }
}

/// Returns the path by which the bridge finds an executable. It is relative if it can be.
fn executable(here: &Path, given: &str, project: &Project) -> Result<String> {
    let path = files::join(here, given);
    ensure!(path.is_file(), "there is no file {}", path.display());
    // The bridge gets a schema in the project's root, and deploys in the folder of `main`.
    let moves = project.main.ancestors().find(|it| it.is_dir()) != Some(&project.root);
    Ok(match Path::new(given).is_absolute() || moves {
        true => path.display().to_string(),
        false => match files::relative(&project.root, &path) {
            above if above.starts_with("../") => above,
            below => format!("./{below}"),
        },
    })
}

/// Ends, when it is dropped, the Terraform providers that were started for this process.
///
/// The bridge does not end its provider when the engine interrupts it. Only Linux lets a process
/// adopt such orphans, and so tell them from those of another command.
pub struct Orphans;

impl Orphans {
    pub fn adopt() -> Orphans {
        #[cfg(target_os = "linux")]
        let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
        Orphans
    }
}

#[cfg(target_os = "linux")]
impl Drop for Orphans {
    fn drop(&mut self) {
        use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, waitpid};

        // A line of `stat` starts `ID (NAME) STATE PARENT`, with 15 bytes of the name.
        let orphan = |dir: std::path::PathBuf| {
            let stat = std::fs::read_to_string(dir.join("stat")).ok()?;
            let (id, rest) = stat.split_once(&format!(" ({}) ", &FILE_PREFIX[..15]))?;
            let parent = Pid::from_raw(rest.split(' ').nth(1)?.parse().ok()?)?;
            Pid::from_raw(id.parse().ok()?).filter(|_| parent == getpid())
        };
        for id in (files::entries("/proc".as_ref()).into_iter()).filter_map(orphan) {
            if kill_process(id, Signal::KILL).is_ok() {
                let _ = waitpid(Some(id), WaitOptions::empty());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Parses a command line in the folder `src` of a project, and shows the result as one line.
    fn parse(words: &[&str], flags: &[&str]) -> Result<String> {
        let root = tempfile::tempdir()?;
        files::write(&root.path().join("Pulumi.yaml"), b"runtime: rust")?;
        for file in ["src/terraform-provider-a", "terraform-provider-a_v1.2.3"] {
            files::write(&root.path().join(file), b"")?;
        }
        let project = Project::around(root.path())?.context("it has no project")?;
        let owned = |words: &[&str]| Vec::from_iter(words.iter().map(ToString::to_string));
        let (words, here) = (owned(words), root.path().join("src"));
        let (provider, modules) = Provider::parse(&words, &owned(flags), &here, &project)?;
        let (parameters, modules) = (provider.parameters().join(" "), modules.join(" "));
        Ok(format!("{}: {parameters}; {modules}", provider.package))
    }

    #[test]
    fn a_provider_its_version_and_its_modules_are_told_apart() -> Result<()> {
        for (words, expected) in [
            (&["x/AWS", "s3", "vpc"][..], "aws: x/AWS; s3 vpc"),
            (&["host.io/x/a", "6.4.0", "v1"], "a: host.io/x/a 6.4.0; v1"),
            (&["x/a", "v6.4.0-rc1"], "a: x/a 6.4.0-rc1; "),
            (&["x/a", "~> 6.0", "s3"], "a: x/a ~> 6.0; s3"),
            (&["x/a", "v1"], "a: x/a; v1"),
            (&["terraform-provider-a"], "a: ./src/terraform-provider-a; "),
            (
                &["../terraform-provider-a_v1.2.3", "s3"],
                "a: ./terraform-provider-a_v1.2.3 --provider-name a; s3",
            ),
        ] {
            assert_eq!(parse(words, &[])?, expected);
        }
        let renamed = parse(&["../terraform-provider-a_v1.2.3"], &["--provider-name=b"])?;
        assert_eq!(
            renamed,
            "b: ./terraform-provider-a_v1.2.3 --provider-name=b; "
        );
        let renamed = parse(&["x/a"], &["--provider-name", "b"])?;
        assert_eq!(renamed, "b: x/a --provider-name b; ");
        Ok(())
    }

    #[test]
    fn what_the_bridge_would_refuse_is_explained() {
        for (words, expected) in [
            (&[][..], "name the Terraform provider"),
            (&["x/a@1.0.0"], "`x/a 1.0.0`"),
            (&["./a"], "must start with `terraform-provider-`"),
            (&["./terraform-provider-b"], "there is no file"),
            (&["./terraform-provider-a", "1.0.0"], "takes no version"),
        ] {
            let error = parse(words, &[]).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }

    #[test]
    fn a_files_name_loses_its_version_and_nothing_else() {
        for (file, name) in [
            ("aws_v6.46.0_x5", "aws"),
            ("google-beta_v7.1.0.exe", "google-beta"),
            ("ns1-2.0.1", "ns1"),
            ("office-365", "office-365"),
            ("office-365.exe", "office-365"),
        ] {
            assert_eq!(name_in_file(file), name);
        }
    }
}
