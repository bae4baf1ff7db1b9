//! A client of rust-analyzer, which asks what an editor would.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use crate::{CommandExt, Project, Server, tools};

const CURE: &str = "run `rustup component add rust-analyzer rust-src`";

/// The protocol's error for a request that a change of the project has overtaken.
const CONTENT_MODIFIED: i64 = -32801;

/// rust-analyzer, with one file of a project open. It is stopped when this is dropped.
pub struct Editor {
    server: Server,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    uri: String,
    /// The last number given to a request or to a version of the file.
    counter: u64,
    loaded: bool,
}

impl Editor {
    /// Finds rust-analyzer and the standard library's source, or says how to get them.
    pub fn require() -> Result<PathBuf> {
        let program = tools::require("rust-analyzer", CURE)?;
        // rustup puts a proxy on `PATH` even where the component is missing.
        let version = Command::new(&program).arg("--version").capture()?.ok();
        version.with_context(|| format!("rust-analyzer does not run: {CURE}"))?;
        let sysroot = Command::new("rustc").arg("--print=sysroot").capture()?;
        let source = Path::new(sysroot.ok()?.stdout.trim()).join("lib/rustlib/src/rust/library");
        ensure!(
            source.exists() || std::env::var_os("RUST_SRC_PATH").is_some(),
            "rust-analyzer needs the standard library's source: {CURE}"
        );
        Ok(program)
    }

    /// Starts rust-analyzer with these settings, and opens a file. It loads the project meanwhile.
    pub fn open(project: &Project, path: &str, settings: Value) -> Result<Editor> {
        let mut command = project.command(Editor::require()?);
        let (server, input, output) = Server::converse(command.stderr(Stdio::null()))?;
        let root = format!("file://{}", project.dir().display());
        let mut editor = Editor {
            server,
            input,
            output,
            uri: format!("{root}/{path}"),
            counter: 0,
            loaded: false,
        };
        let hello = json!({
            "rootUri": root,
            "capabilities": { "experimental": { "serverStatusNotification": true } },
            "initializationOptions": settings,
        });
        editor.request("initialize", hello)?;
        editor.send(json!({ "method": "initialized", "params": {} }))?;
        let text = project.read(path)?;
        let file = json!({ "uri": editor.uri, "languageId": "rust", "version": 0, "text": text });
        editor.send(
            json!({ "method": "textDocument/didOpen", "params": { "textDocument": file } }),
        )?;
        Ok(editor)
    }

    /// Returns the id of rust-analyzer's process.
    pub fn id(&self) -> u32 {
        self.server.id()
    }

    /// Waits until the project and its procedural macros are loaded.
    pub fn wait_until_loaded(&mut self) -> Result<()> {
        while !self.loaded {
            self.receive()?;
        }
        Ok(())
    }

    /// Replaces the file's text, and returns the position of `cursor`, which is left out of it.
    pub fn write(&mut self, text: &str, cursor: char) -> Result<Value> {
        let position = Editor::position(text, &cursor.to_string())?;
        self.counter += 1;
        let change = json!({
            "textDocument": { "uri": self.uri, "version": self.counter },
            "contentChanges": [{ "text": text.replacen(cursor, "", 1) }],
        });
        self.send(json!({ "method": "textDocument/didChange", "params": change }))?;
        Ok(position)
    }

    /// Returns the position at which `part` first starts in an ASCII text.
    pub fn position(text: &str, part: &str) -> Result<Value> {
        (text.lines().enumerate())
            .find_map(|(line, text)| Some(json!({ "line": line, "character": text.find(part)? })))
            .with_context(|| format!("the file has no `{part}`"))
    }

    /// Returns the completions that are offered at a position.
    pub fn completions(&mut self, position: &Value) -> Result<Vec<Value>> {
        let offered = self.request_at("textDocument/completion", position)?;
        Ok(offered["items"].as_array().cloned().unwrap_or_default())
    }

    /// Returns what is shown for the pointer at a position.
    pub fn hover(&mut self, position: &Value) -> Result<String> {
        Ok(self.request_at("textDocument/hover", position)?["contents"].to_string())
    }

    fn request_at(&mut self, method: &str, position: &Value) -> Result<Value> {
        let place = json!({ "textDocument": { "uri": self.uri }, "position": position });
        self.request(method, place)
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        loop {
            self.counter += 1;
            self.send(json!({ "id": self.counter, "method": method, "params": params }))?;
            let mut response = self.receive()?;
            while response.get("method").is_some() {
                response = self.receive()?;
            }
            match response.get("error") {
                None => return Ok(response["result"].take()),
                Some(error) if error["code"] == CONTENT_MODIFIED => {}
                Some(error) => bail!("rust-analyzer refuses {method}: {error}"),
            }
        }
    }

    fn send(&mut self, mut message: Value) -> Result<()> {
        message["jsonrpc"] = "2.0".into();
        let text = message.to_string();
        Ok(write!(
            self.input,
            "Content-Length: {}\r\n\r\n{text}",
            text.len()
        )?)
    }

    fn receive(&mut self) -> Result<Value> {
        let mut header = String::new();
        self.output.read_line(&mut header)?;
        let length = header.trim().strip_prefix("Content-Length: ");
        let length: u64 = length.context("rust-analyzer has ended")?.parse()?;
        // The blank line after the header is white space to JSON.
        let message: Value = serde_json::from_reader(self.output.by_ref().take(length + 2))?;
        if message["method"] == "experimental/serverStatus" {
            let status = &message["params"];
            self.loaded = status["quiescent"] == true;
            if self.loaded && status["health"] == "error" {
                bail!(
                    "rust-analyzer cannot load the project: {}",
                    status["message"]
                );
            }
        }
        Ok(message)
    }
}
