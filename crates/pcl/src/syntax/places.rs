//! From offsets to lines and columns.

use std::sync::Arc;

use crate::Location;

/// Characters are counted once for each stretch of this many bytes, so that finding a column
/// costs no more on a very long line.
const STRETCH: usize = 128;

pub(crate) struct Places<'a> {
    pub text: &'a str,
    file: Arc<str>,
    line_starts: Vec<usize>,
    characters_before_stretch: Vec<usize>,
}

fn characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| **byte & 0xc0 != 0x80).count()
}

impl<'a> Places<'a> {
    pub fn new(file: &str, text: &'a str) -> Self {
        let after_newlines = text.match_indices('\n').map(|(at, _)| at + 1);
        let totals = text.as_bytes().chunks(STRETCH).scan(0, |total, stretch| {
            *total += characters(stretch);
            Some(*total)
        });
        Places {
            text,
            file: file.into(),
            line_starts: [0].into_iter().chain(after_newlines).collect(),
            characters_before_stretch: [0].into_iter().chain(totals).collect(),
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
        let rest = &self.text.as_bytes()[offset - offset % STRETCH..offset];
        self.characters_before_stretch[offset / STRETCH] + characters(rest)
    }
}
