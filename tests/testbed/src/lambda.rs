//! Runs a function's zip under AWS's emulator of Lambda.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::server::free_port;
use crate::{CommandExt, Server, processes, tools};

/// Unpacks a zip, starts its `bootstrap`, sends that one event, and returns its response.
pub fn invoke_lambda(zip: &Path, event: &str) -> Result<String> {
    let dir = tempfile::tempdir()?;
    let mut unzip = Command::new(tools::require("unzip", "install Info-ZIP's unzip")?);
    unzip.arg(zip).current_dir(&dir).capture()?.ok()?;
    let front = format!("127.0.0.1:{}", free_port()?);
    let mut emulator = Command::new(tools::lambda_emulator()?);
    emulator
        .arg(format!("--runtime-interface-emulator-address={front}"))
        .arg(format!("--runtime-api-address=127.0.0.1:{}", free_port()?))
        .arg(dir.path().join("bootstrap"))
        .current_dir(&dir)
        .env_clear()
        .env("AWS_LAMBDA_FUNCTION_TIMEOUT", "60");
    let server = Server::start_and_wait(&mut emulator, || TcpStream::connect(&front).is_ok())?;
    let response = post(&front, event);
    drop(server);
    for function in processes::working_in(dir.path()) {
        function.kill();
    }
    response
}

fn post(address: &str, event: &str) -> Result<String> {
    let (mut stream, mut reply) = (TcpStream::connect(address)?, String::new());
    let (path, length) = ("/2015-03-31/functions/function/invocations", event.len());
    let request = format!("POST {path} HTTP/1.0\r\nContent-Length: {length}\r\n\r\n{event}");
    stream.write_all(request.as_bytes())?;
    stream.read_to_string(&mut reply)?;
    ensure!(
        reply.starts_with("HTTP/1.0 200"),
        "the emulator said {reply}"
    );
    let (_, body) = reply.split_once("\r\n\r\n").context("there is no body")?;
    Ok(body.to_owned())
}
