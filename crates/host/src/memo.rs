//! Parses a file only once for as long as its content stays the same.
//!
//! The checks before a build look at each manifest several times, and a large SDK's lists hundreds
//! of features. Each look still reads the file, so no change is missed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;

/// The last content of each file of one kind, and what that was parsed to.
pub struct Memo<T>(Mutex<BTreeMap<PathBuf, (String, Arc<T>)>>);

impl<T> Memo<T> {
    pub const fn new() -> Memo<T> {
        Memo(Mutex::new(BTreeMap::new()))
    }

    /// Returns what `parse` makes of `text`, which the file at `path` holds now.
    pub fn parse(
        &self,
        path: &Path,
        text: String,
        parse: impl FnOnce(&str) -> Result<T>,
    ) -> Result<Arc<T>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, parsed)) = known.get(path).filter(|(known, _)| *known == text) {
            return Ok(parsed.clone());
        }
        let parsed = Arc::new(parse(&text)?);
        known.insert(path.to_owned(), (text, parsed.clone()));
        Ok(parsed)
    }
}
