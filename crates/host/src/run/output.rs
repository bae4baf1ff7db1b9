//! Passes on what a program or a plugin prints, without the secrets that its code has seen.

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result};
use pulumi_value::frame::{self, Header};
pub use pulumi_value::redact::Secrets;
use pulumi_value::wire::{Field, Reader};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::process::Child;
use tokio::task::JoinSet;

use super::connection::{self, Listener, MAX_FRAME};

/// How long the last lines may take. A process that left the program's group can keep a pipe open.
const LINGER: Duration = Duration::from_secs(2);

/// Adds the secrets in the body of a request to `frame::HIDE`.
pub fn hide(secrets: &Secrets, message: &[u8]) -> Result<()> {
    let mut reader = Reader::new(message);
    while let Some((_, Field::Bytes(secret))) = reader.field()? {
        secrets.add_text(&Reader::text(secret)?);
    }
    Ok(())
}

/// Adds the secrets that a plugin tells of. It may never connect, and its children may connect too.
pub async fn collect_secrets(mut listener: Listener, secrets: Secrets) {
    let mut plugins = JoinSet::new();
    while let Ok(plugin) = listener.next().await {
        plugins.spawn(serve_plugin(plugin, secrets.clone()));
    }
}

async fn serve_plugin(mut plugin: TcpStream, secrets: Secrets) -> Result<()> {
    loop {
        let (id, _, body) = connection::read(&mut plugin, MAX_FRAME).await?;
        let message = body.strip_prefix(frame::HIDE.as_bytes());
        hide(&secrets, message.context("a plugin may only hide secrets")?)?;
        let (tag, length) = (0, 0);
        let answer = Header { id, tag, length }.to_bytes();
        plugin.write_all(&answer).await?;
    }
}

/// Reads a line and cuts the secrets from it, or returns `None` at the end. It waits for the whole
/// line, since a secret may be written in several pieces.
pub async fn next_line(
    from: &mut BufReader<impl AsyncRead + Unpin>,
    secrets: &Secrets,
) -> Option<String> {
    let mut line = Vec::new();
    let length = from.read_until(b'\n', &mut line).await.ok()?;
    let line = String::from_utf8_lossy(line.strip_suffix(b"\n").unwrap_or(&line));
    (length > 0).then(|| secrets.redact(&line) + "\n")
}

/// The copying of a program's two streams to the host's own.
pub struct Printing(JoinSet<()>);

impl Printing {
    /// Starts to copy the streams of a program that was given pipes for them.
    pub fn start(program: &mut Child, secrets: &Secrets) -> Printing {
        let mut copies = JoinSet::new();
        if let (Some(out), Some(err)) = (program.stdout.take(), program.stderr.take()) {
            copies.spawn(copy(out, std::io::stdout(), secrets.clone()));
            copies.spawn(copy(err, std::io::stderr(), secrets.clone()));
        }
        Printing(copies)
    }

    /// Waits for the last lines of a program that has ended.
    pub async fn finish(self) {
        let _ = tokio::time::timeout(LINGER, self.0.join_all()).await;
    }
}

async fn copy(from: impl AsyncRead + Unpin, mut to: impl Write, secrets: Secrets) {
    let mut from = BufReader::new(from);
    while let Some(line) = next_line(&mut from, &secrets).await {
        // If the engine has gone, the program must still not block on its output.
        let _ = to.write_all(line.as_bytes());
    }
}
