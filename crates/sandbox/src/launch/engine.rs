//! Builds the `pulumi` command, with an environment that leads only into the sandbox.

use std::env;
use std::ffi::OsStr;
use std::path::{MAIN_SEPARATOR, Path};
use std::process::Command;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::project::Project;
use super::stacks::Stack;
use crate::{Error, ROOT_VAR};

pub struct Engine<'a> {
    pub project: &'a Project,
    pub stack: &'a str,
    pub passphrase: &'a str,
}

impl Engine<'_> {
    pub fn command(&self) -> Command {
        let mut command = Command::new("pulumi");
        for (name, _) in env::vars_os().filter(|(name, _)| is_dropped(name)) {
            command.env_remove(name);
        }
        command
            .current_dir(self.project.engine_dir())
            .env(ROOT_VAR, &self.project.root)
            .env("PULUMI_HOME", self.project.sandbox_dir().join("home"))
            .env("PULUMI_BACKEND_URL", file_url(&self.project.engine_dir()))
            .env("PULUMI_STACK", self.stack)
            .env("PULUMI_CONFIG_PASSPHRASE", self.passphrase)
            .env("PULUMI_IGNORE_AMBIENT_PLUGINS", "true")
            .env("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "true")
            .env("PULUMI_DISABLE_REGISTRY_RESOLVE", "true")
            .env("PULUMI_SKIP_UPDATE_CHECK", "true")
            .env("PULUMI_HIDE_NOTIFICATIONS", "true")
            .env("PULUMI_DIY_BACKEND_DISABLE_CHECKPOINT_BACKUPS", "true");
        command
    }

    /// Runs a command that the user did not ask for, and so should not see.
    pub fn run_quietly(&self, arguments: &[&str]) -> Result<(), Error> {
        let output = self
            .command()
            .arg("--non-interactive")
            .args(arguments)
            .output();
        let output = output.map_err(Error::Engine)?;
        match output.status.success() {
            true => Ok(()),
            false => Err(Error::Prepare(
                String::from_utf8_lossy(&output.stderr).trim().to_owned(),
            )),
        }
    }

    /// Makes the stack if it is missing. Looking for its file saves starting the engine to ask.
    pub fn ensure_stack(&self) -> Result<(), Error> {
        if Stack::named(self.project, self.stack)?.exists() {
            return Ok(());
        }
        self.run_quietly(&["stack", "select", "--create", "--", self.stack])
    }
}

/// Writes a folder as an escaped `file://` URL. The engine escapes nothing itself, so it would keep
/// the state of a project in `C#/site` in the folder `C`.
///
/// A Windows drive follows the two slashes directly. After a third, older engines such as 3.248 take
/// it for a folder's name.
fn file_url(folder: &Path) -> String {
    const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'%').add(b'?');
    let path = folder.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    format!("file://{}", utf8_percent_encode(&path, ESCAPED))
}

/// Returns whether a variable is kept from the engine, which reads backends, tokens, plugins and
/// flags from `PULUMI_*`. Only ours pass, with those for `--yes` and for `--event-log`.
fn is_dropped(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_uppercase();
    name.starts_with("PULUMI_")
        && !name.starts_with("PULUMI_RUST_")
        && !["PULUMI_SKIP_CONFIRMATIONS", "PULUMI_DEBUG_COMMANDS"].contains(&name.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_follows_the_scheme_is_an_absolute_path_on_every_system() {
        assert_eq!(file_url("/C#/a b".as_ref()), "file:///C%23/a%20b");
        assert_eq!(file_url("C:/work/site".as_ref()), "file://C:/work/site");
    }
}
