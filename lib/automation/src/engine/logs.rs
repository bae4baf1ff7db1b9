//! Follows the files that the engine writes while it runs: its events, its display and its errors.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use tokio::sync::mpsc::UnboundedSender;

use super::progress::Progress;
use crate::Event;

/// An `OutputLine` is one line of what the CLI displays.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OutputLine {
    /// Its text, with no line end and no colors.
    pub text: String,
    /// Whether the CLI wrote it to its standard error.
    pub is_stderr: bool,
}

/// `Readers` holds those who follow an operation. Either may go away before it ends.
#[derive(Default)]
pub(crate) struct Readers {
    pub events: Option<UnboundedSender<Event>>,
    pub lines: Option<UnboundedSender<OutputLine>>,
}

pub(super) struct Logs<'a> {
    pub progress: Progress,
    events: Tail,
    stdout: Tail,
    stderr: Tail,
    readers: Readers,
    redact: &'a dyn Fn(&str) -> String,
}

impl<'a> Logs<'a> {
    pub fn open(
        [events, stdout, stderr]: [&Path; 3],
        readers: Readers,
        redact: &'a dyn Fn(&str) -> String,
    ) -> io::Result<Logs<'a>> {
        Ok(Logs {
            progress: Progress::default(),
            events: Tail::open(events)?,
            stdout: Tail::open(stdout)?,
            stderr: Tail::open(stderr)?,
            readers,
            redact,
        })
    }

    /// Passes on all that is new.
    pub fn read(&mut self, has_exited: bool) -> io::Result<()> {
        while let Some(line) = self.events.next_line(false)? {
            let mut event = Event::parse(&line);
            self.progress.record(&event.kind);
            if let Some(reader) = &self.readers.events {
                event.redact(self.redact);
                let _ = reader.send(event);
            }
        }
        let Some(reader) = &self.readers.lines else {
            return Ok(());
        };
        for (file, is_stderr) in [(&mut self.stdout, false), (&mut self.stderr, true)] {
            while let Some(line) = file.next_line(has_exited)? {
                let text = (self.redact)(line.trim_end_matches(['\r', '\n']));
                let _ = reader.send(OutputLine { text, is_stderr });
            }
        }
        Ok(())
    }
}

/// A `Tail` is a file to which lines are being appended.
struct Tail {
    file: BufReader<File>,
    /// The start of a line whose end has not been written yet.
    line: Vec<u8>,
}

impl Tail {
    fn open(path: &Path) -> io::Result<Tail> {
        let (file, line) = (BufReader::new(File::open(path)?), Vec::new());
        Ok(Tail { file, line })
    }

    /// Returns the next whole line, or if the file is complete, a last one that has no end.
    fn next_line(&mut self, is_complete: bool) -> io::Result<Option<String>> {
        self.file.read_until(b'\n', &mut self.line)?;
        let is_ready = self.line.ends_with(b"\n") || (is_complete && !self.line.is_empty());
        Ok(is_ready.then(|| String::from_utf8_lossy(&std::mem::take(&mut self.line)).into_owned()))
    }
}
