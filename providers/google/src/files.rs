//! The files that the provider keeps on this machine.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

/// Writes a file that only its owner may read, and that no reader sees half written.
pub fn write_whole(path: &Path, contents: &[u8]) -> io::Result<File> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(contents)?;
    Ok(file.persist(path)?)
}
