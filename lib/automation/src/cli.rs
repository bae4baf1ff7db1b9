//! Builds and runs the CLI's command lines, and explains their failures.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};

use pulumi_value::redact::Secrets;
use tempfile::TempDir;

use crate::jobs::{JobKind, Jobs, last_part};
use crate::{Error, ErrorKind, Result, lock};

/// Makes the engine save its state once, at the end, and not after each step.
pub(crate) const SKIP_CHECKPOINTS: &str = "PULUMI_SKIP_CHECKPOINTS";

/// Holds the passphrase of a stack's secrets.
pub(crate) const PASSPHRASE: &str = "PULUMI_CONFIG_PASSPHRASE";

/// A `Cli` is the `pulumi` executable, with the folder and the environment that it runs in.
pub(crate) struct Cli {
    pub program: PathBuf,
    pub dir: PathBuf,
    /// Its variables, of which later ones win. `None` removes an inherited one.
    pub env: Vec<(OsString, Option<OsString>)>,
    /// Texts to cut from all that the CLI says.
    pub hidden: Vec<String>,
    /// The passphrases that stacks have been given since, by the stacks' unqualified names.
    pub passphrases: Mutex<BTreeMap<String, String>>,
    /// The guard that deletes `dir`, if that is a temporary folder or lies in one.
    pub scratch: Option<TempDir>,
    /// Whether the project has no program of its own.
    pub is_inline: bool,
    pub jobs: Arc<Jobs>,
}

/// A `Call` is one command line. Whatever a user gives is a flag's value or follows `--`, so it is
/// never a flag.
pub(crate) struct Call {
    pub subcommand: &'static str,
    stack: Option<String>,
    flags: Vec<OsString>,
    operands: Vec<String>,
    input: String,
    input_is_secret: bool,
    /// Takes the place of the stack's passphrase.
    passphrase: Option<String>,
}

impl Call {
    pub fn new(subcommand: &'static str) -> Call {
        Call {
            subcommand,
            stack: None,
            flags: Vec::new(),
            operands: Vec::new(),
            input: String::new(),
            input_is_secret: false,
            passphrase: None,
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
        self.operands.push(operand.to_owned());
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

    pub fn passphrase(mut self, passphrase: String) -> Call {
        self.passphrase = Some(passphrase);
        self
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
        let mut command = self.process(&self.program);
        command
            .args(call.subcommand.split(' '))
            .args(["--non-interactive", "--color=never"])
            .args(&call.flags)
            .args((!call.operands.is_empty()).then_some("--"))
            .args(&call.operands)
            .current_dir(&self.dir)
            .envs(self.passphrase(call).map(|it| (PASSPHRASE, it)));
        command
    }

    /// Returns the passphrase for a command, if that is not the workspace's.
    fn passphrase(&self, call: &Call) -> Option<String> {
        let of_stack = |stack: &str| lock(&self.passphrases).get(last_part(stack)).cloned();
        (call.passphrase.clone()).or_else(|| of_stack(call.stack.as_deref()?))
    }

    /// Prepares to run any program in the workspace's environment.
    pub fn process(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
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
        let stack = call.stack.clone();
        let work = move |cli: &Cli| parse(cli.capture(&call)?);
        self.in_turn(stack.as_deref(), work).await
    }

    /// Does blocking work to its end, with no other short command of the stack in between.
    pub async fn in_turn<T: Send + 'static>(
        self: &Arc<Self>,
        stack: Option<&str>,
        work: impl FnOnce(&Cli) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let cli = Arc::clone(self);
        let work = async move |_| work(&cli);
        self.jobs.start(stack, JobKind::Command, work).wait().await
    }

    /// Runs a command now, and returns its output. That may hold secrets, so it reaches no file or
    /// error.
    pub fn capture(&self, call: &Call) -> Result<String> {
        self.capture_both(call).map(|(stdout, _)| stdout)
    }

    /// Works like [`capture`](Self::capture), and returns its standard error too.
    pub fn capture_both(&self, call: &Call) -> Result<(String, String)> {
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
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        if output.status.success() {
            return Ok((String::from_utf8_lossy(&output.stdout).into_owned(), stderr));
        }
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
        for secret in (self.hidden.iter().chain(input)).chain(&self.passphrase(call)) {
            secrets.add_text(secret);
        }
        secrets.redact(text)
    }
}

/// Recognises the CLI's own failures, by their exit code or their wording.
pub(crate) fn known_failure(status: ExitStatus, stderr: &str) -> Option<ErrorKind> {
    const PHRASES: [(&str, ErrorKind); 7] = [
        ("stack is currently locked by", ErrorKind::ConcurrentUpdate),
        (
            "[409] Conflict: Another update",
            ErrorKind::ConcurrentUpdate,
        ),
        ("' already exists", ErrorKind::StackExists),
        ("a stack named ", ErrorKind::StackExists),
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
            passphrases: Mutex::default(),
            scratch: None,
            is_inline: false,
            jobs: Arc::default(),
        };
        let text = r#"a correct-horse-battery, "to\"ken\n", to"ken"#;
        let shown = cli.hide(&Call::new("up"), text);
        assert_eq!(shown, r#"a [secret], "[secret]", [secret]"#);
    }
}
