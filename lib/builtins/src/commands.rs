//! The commands that hooks run.

use std::process::Command;

use pulumi::{Error, Result};

/// Runs a program with its arguments, and no shell. Other work goes on meanwhile.
///
/// # Errors
/// If it cannot start or does not succeed. The error holds what it wrote.
pub async fn run(command: impl IntoIterator<Item: Into<String>>) -> Result<()> {
    let mut words = command.into_iter().map(Into::into).collect::<Vec<String>>();
    if words.is_empty() {
        return Err(Error::msg("the command is empty"));
    }
    let program = words.remove(0);
    let mut command = Command::new(&program);
    command.args(words);
    match tokio::task::spawn_blocking(move || command.output()).await? {
        Ok(output) if output.status.success() => Ok(()),
        Ok(output) => {
            let wrote = [output.stdout, output.stderr].concat();
            let wrote = String::from_utf8_lossy(&wrote);
            let message = format!("`{program}` failed ({})\n{wrote}", output.status);
            Err(Error::msg(message.trim_end()))
        }
        Err(error) => Err(Error::msg(format_args!("cannot run `{program}`: {error}"))),
    }
}

/// Whether a command [runs](run) without an error.
pub async fn succeeds(command: impl IntoIterator<Item: Into<String>>) -> bool {
    run(command).await.is_ok()
}
