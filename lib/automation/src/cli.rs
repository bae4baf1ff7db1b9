//! Builds and runs the CLI's command lines, and explains their failures.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;

use pulumi_value::redact::Secrets;
use tempfile::TempDir;

use crate::jobs::{JobKind, Jobs};
use crate::{Error, ErrorKind, Result};

/// Makes the engine save its state once, at the end, and not after each step.
pub(crate) const SKIP_CHECKPOINTS: &str = "PULUMI_SKIP_CHECKPOINTS";

/// A `Cli` is the `pulumi` executable, with the folder and the environment that it runs in.
pub(crate) struct Cli {
    pub program: PathBuf,
    pub dir: PathBuf,
    /// Its variables, of which later ones win. `None` removes an inherited one.
    pub env: Vec<(OsString, Option<OsString>)>,
    /// Texts to cut from all that the CLI says.
    pub hidden: Vec<String>,
    /// The guard that deletes `dir`, if that is an inline workspace's temporary folder.
    pub scratch: Option<TempDir>,
    pub jobs: Arc<Jobs>,
}

/// A `Call` is one command line. Whatever a user gives is a flag's value or follows `--`, so it is
/// never a flag.
pub(crate) struct Call {
    pub subcommand: &'static str,
    stack: Option<String>,
    flags: Vec<OsString>,
    operand: Option<String>,
    input: String,
    input_is_secret: bool,
}

impl Call {
    pub fn new(subcommand: &'static str) -> Call {
        Call {
            subcommand,
            stack: None,
            flags: Vec::new(),
            operand: None,
            input: String::new(),
            input_is_secret: false,
        }
    }

    pub fn on(subcommand: &'static str, stack: &str) -> Call {
        let mut call = Call::new(subcommand).option("--stack", stack);
        call.stack = Some(stack.to_owned());
        call
    }

    pub fn flag(mut self, flag: &'static str) -> Call {
        self.flags.push(flag.into());
        self
    }

    pub fn option(mut self, flag: &'static str, value: impl AsRef<OsStr>) -> Call {
        let mut both = OsString::from(format!("{flag}="));
        both.push(value);
        self.flags.push(both);
        self
    }

    pub fn operand(mut self, operand: &str) -> Call {
        self.operand = Some(operand.to_owned());
        self
    }

    pub fn input(mut self, input: String) -> Call {
        self.input = input;
        self
    }

    pub fn secret_input(mut self, input: String) -> Call {
        self.input_is_secret = true;
        self.input(input)
    }

    /// Names the command in a message.
    pub fn title(&self) -> String {
        match &self.stack {
            Some(stack) => format!("`pulumi {}` on the stack `{stack}`", self.subcommand),
            None => format!("`pulumi {}`", self.subcommand),
        }
    }
}

impl Cli {
    pub fn command(&self, call: &Call) -> Command {
        let mut command = Command::new(&self.program);
        command
            .args(call.subcommand.split(' '))
            .args(["--non-interactive", "--color=never"])
            .args(&call.flags)
            .args(call.operand.iter().flat_map(|operand| ["--", operand]))
            .current_dir(&self.dir)
            // This process may itself have been started by a preview.
            .env_remove(SKIP_CHECKPOINTS)
            .env("PULUMI_SKIP_UPDATE_CHECK", "true")
            .env("PULUMI_AUTOMATION_API", "true");
        for (name, value) in &self.env {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        // Ctrl-C at a terminal would otherwise reach the engine as well as our own signal, and at
        // a second signal it abandons the steps under way.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command
    }

    /// Runs a short command.
    pub async fn run(self: &Arc<Self>, call: Call) -> Result<()> {
        self.read(call, |_| Ok(())).await
    }

    /// Runs a short command, and parses what it prints.
    pub async fn read<T: Send + 'static>(
        self: &Arc<Self>,
        call: Call,
        parse: impl FnOnce(String) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (cli, stack) = (Arc::clone(self), call.stack.clone());
        let work = async move |_| parse(cli.capture(&call)?);
        let pending = self.jobs.start(stack.as_deref(), JobKind::Command, work);
        pending.wait().await
    }

    /// Runs a command now, and returns its output. That may hold secrets, so it reaches no file or
    /// error.
    pub fn capture(&self, call: &Call) -> Result<String> {
        let mut child = (self.command(call).stdin(Stdio::piped()))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|cause| self.cannot_start(cause))?;
        let stdin = child.stdin.take();
        let output = std::thread::scope(|scope| {
            // A command that does not read all its input has failed, and says why.
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(call.input.as_bytes())));
            child.wait_with_output()
        });
        let output = output.map_err(Error::io("read from `pulumi`"))?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        let stderr = String::from_utf8_lossy(&output.stderr);
        let kind = known_failure(output.status, &stderr).unwrap_or(ErrorKind::Other);
        Err(self.failure(call, kind, output.status, &stderr, &stderr))
    }

    pub fn cannot_start(&self, cause: io::Error) -> Error {
        let (program, dir) = (self.program.display(), self.dir.display());
        match cause.kind() {
            io::ErrorKind::NotFound if self.dir.is_dir() => Error::new(
                ErrorKind::CliNotFound,
                format!(
                    "cannot find `{program}`. Install the Pulumi CLI \
                     (https://www.pulumi.com/docs/install/), or give its path to `cli`"
                ),
            ),
            io::ErrorKind::InvalidInput => {
                Error::invalid(format!("cannot start `{program}`: {cause}"))
            }
            _ => Error::io(format_args!("start `{program}` in {dir}"))(cause),
        }
    }

    pub fn failure(
        &self,
        call: &Call,
        kind: ErrorKind,
        status: ExitStatus,
        reasons: &str,
        output: &str,
    ) -> Error {
        let (title, reasons) = (call.title(), self.hide(call, reasons.trim()));
        let message = match kind {
            ErrorKind::Cancelled => format!("{title} was stopped"),
            _ if reasons.is_empty() => format!("{title} ended with {status}"),
            _ => format!("{title} failed:\n{reasons}"),
        };
        Error::new(kind, message).of_command(status.code(), self.hide(call, output))
    }

    pub fn hide(&self, call: &Call, text: &str) -> String {
        let input = call.input_is_secret.then_some(&call.input);
        let secrets = Secrets::default();
        for secret in self.hidden.iter().chain(input) {
            secrets.add_text(secret);
        }
        secrets.redact(text)
    }
}

/// Recognises the CLI's own failures, by their exit code or their wording.
pub(crate) fn known_failure(status: ExitStatus, stderr: &str) -> Option<ErrorKind> {
    const PHRASES: [(&str, ErrorKind); 6] = [
        ("stack is currently locked by", ErrorKind::ConcurrentUpdate),
        (
            "[409] Conflict: Another update",
            ErrorKind::ConcurrentUpdate,
        ),
        ("' already exists", ErrorKind::StackExists),
        ("' still has resources", ErrorKind::StackNotEmpty),
        ("incorrect passphrase", ErrorKind::Passphrase),
        ("passphrase must be set", ErrorKind::Passphrase),
    ];
    match status.code()? {
        3 => Some(ErrorKind::Unauthorized),
        6 => Some(ErrorKind::StackNotFound),
        7 => Some(ErrorKind::UnexpectedChanges),
        8 => Some(ErrorKind::Cancelled),
        _ => (PHRASES.iter().find(|(phrase, _)| stderr.contains(phrase))).map(|(_, kind)| *kind),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_cut_when_it_overlaps_another_is_quoted_or_is_trimmed() {
        let cli = Cli {
            program: PathBuf::new(),
            dir: PathBuf::new(),
            env: Vec::new(),
            hidden: ["correct-horse", "horse-battery", "to\"ken\n", "a"]
                .map(String::from)
                .into(),
            scratch: None,
            jobs: Arc::default(),
        };
        let text = r#"a correct-horse-battery, "to\"ken\n", to"ken"#;
        let shown = cli.hide(&Call::new("up"), text);
        assert_eq!(shown, r#"a [secret], "[secret]", [secret]"#);
    }
}
