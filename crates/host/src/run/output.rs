//! Passes on what a program prints, without the secrets that its code has seen.

use std::collections::BTreeSet;
use std::io::Write;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::Result;
use pulumi_value::wire::{Field, Reader};
use pulumi_value::{Value, redact};
use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};
use tokio::process::Child;
use tokio::task::JoinSet;

/// How long the last lines may take. A process that left the program's group can keep a pipe open.
const LINGER: Duration = Duration::from_secs(2);

/// The texts to cut.
#[derive(Clone, Default)]
pub struct Secrets(Arc<Mutex<BTreeSet<String>>>);

/// The copying of a program's two streams.
pub struct Printing(JoinSet<()>);

impl Secrets {
    /// Takes the body of a request to `frame::HIDE`.
    pub fn add(&self, message: &[u8]) -> Result<()> {
        let mut secrets = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut reader = Reader::new(message);
        while let Some((_, Field::Bytes(secret))) = reader.field()? {
            let secret = Reader::text(secret)?;
            // Output is cut a line at a time, and a key or a certificate has many.
            let lines = secret.lines().chain([&*secret]);
            secrets.extend(redact::texts(&Value::List(
                lines.map(Value::from).collect(),
            )));
        }
        Ok(())
    }

    /// Starts to copy the streams of a program that was given pipes for them.
    pub fn print(&self, program: &mut Child) -> Printing {
        let mut copies = JoinSet::new();
        if let (Some(out), Some(err)) = (program.stdout.take(), program.stderr.take()) {
            copies.spawn(self.clone().copy(out, std::io::stdout()));
            copies.spawn(self.clone().copy(err, std::io::stderr()));
        }
        Printing(copies)
    }

    async fn copy(self, from: impl AsyncRead + Unpin, mut to: impl Write) {
        let mut lines = BufReader::new(from).split(b'\n');
        while let Ok(Some(line)) = lines.next_segment().await {
            let secrets = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            let line = redact::without_secrets(&String::from_utf8_lossy(&line), &secrets);
            // If the engine has gone, the program must still not block on its output.
            let _ = writeln!(to, "{line}");
        }
    }
}

impl Printing {
    /// Waits for the last lines of a program that has ended.
    pub async fn finish(self) {
        let _ = tokio::time::timeout(LINGER, self.0.join_all()).await;
    }
}
