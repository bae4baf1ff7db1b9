//! Measures how long rust-analyzer takes to offer a setter of "web", and its memory by then.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use testbed::{Project, Server, tools};

use super::measure::{Cost, peak_bytes};

const TIMEOUT: Duration = Duration::from_secs(300);

/// The completion is asked for where the program has this setter, and must offer its neighbour.
const AT: &str = "enable_dns_hostnames";
const WANTED: &str = "enable_dns_support";

pub fn first_completion(project: &Project) -> Result<Cost> {
    let hint = "add the components rust-analyzer and rust-src to your toolchain";
    let mut command = project.command(tools::require("rust-analyzer", hint)?);
    let source = project.read("src/main.rs")?;
    let position = (source.lines().enumerate())
        .find_map(|(line, text)| Some(json!({ "line": line, "character": text.find(AT)? })))
        .context("the program has changed")?;
    let root = format!("file://{}", project.dir().display());
    let file = format!("{root}/src/main.rs");

    let start = Instant::now();
    let (server, mut input, mut output) = Server::converse(command.stderr(Stdio::null()))?;
    let mut send = |mut message: Value| {
        message["jsonrpc"] = "2.0".into();
        let text = message.to_string();
        write!(input, "Content-Length: {}\r\n\r\n{text}", text.len())
    };
    let hello = json!({ "rootUri": root, "capabilities": {} });
    send(json!({ "id": 0, "method": "initialize", "params": hello }))?;
    answer(&mut output)?;
    send(json!({ "method": "initialized", "params": {} }))?;
    let opened = json!({ "uri": file, "languageId": "rust", "version": 1, "text": source });
    send(json!({ "method": "textDocument/didOpen", "params": { "textDocument": opened } }))?;
    let place = json!({ "textDocument": { "uri": file }, "position": position });
    for id in 1.. {
        send(json!({ "id": id, "method": "textDocument/completion", "params": place }))?;
        if answer(&mut output)?.to_string().contains(WANTED) {
            break;
        }
        ensure!(
            start.elapsed() < TIMEOUT,
            "rust-analyzer never offers `{WANTED}`; {hint}"
        );
        std::thread::sleep(Duration::from_millis(200));
    }
    Ok(Cost {
        seconds: start.elapsed().as_secs_f64(),
        bytes: peak_bytes(server.id())?,
    })
}

/// Returns the next message that is a response.
fn answer(output: &mut BufReader<impl Read>) -> Result<Value> {
    loop {
        let mut header = String::new();
        output.read_line(&mut header)?;
        let length = header.trim().strip_prefix("Content-Length: ");
        let length: u64 = length.context("rust-analyzer has ended")?.parse()?;
        // The blank line after the header is white space to JSON.
        let message: Value = serde_json::from_reader(output.take(length + 2))?;
        if message.get("method").is_none() {
            return Ok(message);
        }
    }
}
