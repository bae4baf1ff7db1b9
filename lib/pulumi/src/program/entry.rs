//! The entry point of a program that the language host starts.

use std::env;
use std::process::ExitCode;
use std::sync::Arc;

use pulumi_value::frame;

use super::execute;
use crate::context::Context;
use crate::engine::{Pipe, Remote};
use crate::error::Error;
use crate::run::{block_on, install_hook};

/// What `#[pulumi::main]` calls. It alone owns the process: it prints, and sets the panic hook.
#[track_caller]
pub fn main<E: Into<Error>>(program: impl AsyncFnOnce(Context) -> Result<(), E>) -> ExitCode {
    let (pipe, mut settings) = match connect() {
        Ok(connection) => connection,
        Err(problem) => return complain(&[problem]),
    };
    settings.ends_process = true;
    install_hook();
    match block_on(execute(settings, Arc::new(Remote(Box::new(pipe))), program)) {
        Ok(outcome) if outcome.succeeded => ExitCode::SUCCESS,
        Ok(outcome) if outcome.unreported.is_empty() => ExitCode::from(frame::EXIT_REPORTED),
        Ok(outcome) => complain(&outcome.unreported),
        Err(error) => complain(&[format!("cannot start Tokio: {error}")]),
    }
}

fn connect() -> Result<(Pipe, crate::engine::Settings), String> {
    let (Ok(address), Ok(token)) = (env::var(frame::ADDRESS_VAR), env::var(frame::TOKEN_VAR))
    else {
        return Err("this is a Pulumi program: run it with `pulumi preview` or `pulumi up`".into());
    };
    Pipe::connect(&address, &token)
        .map_err(|error| format!("cannot reach the language host: {error}"))
}

fn complain(problems: &[String]) -> ExitCode {
    for problem in problems {
        eprintln!("error: {problem}");
    }
    ExitCode::FAILURE
}
