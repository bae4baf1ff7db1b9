//! From offsets to lines and columns.

use std::sync::Arc;

use crate::Location;

/// The number of bytes whose characters are counted together, so that finding a column
/// costs no more on a very long line.
const CHUNK: usize = 128;

/// A file's text, indexed to give the line and column of an offset.
pub(crate) struct LineIndex<'a> {
    pub text: &'a str,
    file: Arc<str>,
    line_starts: Vec<usize>,
    characters_before_chunk: Vec<usize>,
}

fn characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| **byte & 0xc0 != 0x80).count()
}

impl<'a> LineIndex<'a> {
    pub fn new(file: &str, text: &'a str) -> Self {
        let after_newlines = text.match_indices('\n').map(|(at, _)| at + 1);
        let totals = text.as_bytes().chunks(CHUNK).scan(0, |total, chunk| {
            *total += characters(chunk);
            Some(*total)
        });
        LineIndex {
            text,
            file: file.into(),
            line_starts: [0].into_iter().chain(after_newlines).collect(),
            characters_before_chunk: [0].into_iter().chain(totals).collect(),
        }
    }

    pub fn at(&self, offset: usize) -> Location {
        let offset = offset.min(self.text.len());
        let line = self.line_starts.partition_point(|start| *start <= offset);
        let column =
            self.characters_before(offset) - self.characters_before(self.line_starts[line - 1]);
        Location {
            file: self.file.clone(),
            line: line as u32,
            column: column as u32 + 1,
        }
    }

    fn characters_before(&self, offset: usize) -> usize {
        let rest = &self.text.as_bytes()[offset - offset % CHUNK..offset];
        self.characters_before_chunk[offset / CHUNK] + characters(rest)
    }
}
