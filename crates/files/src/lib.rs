//! Reads and writes the files of a project, for the language host and the sandbox. It is not a
//! library for others.
//!
//! It must never hold more of a file than its limit, expand one without bound, or leave one half
//! written. Its errors give the cause, the place in the file and a hint; the caller adds the path.

mod write;
pub mod yaml;

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

pub use write::{copy_with_time, share_artifact, write};

/// The largest Pulumi.yaml, stack configuration or Cargo.toml, in bytes.
pub const MAX_SETTINGS_BYTES: usize = 4 << 20;

/// Reads a file of at most `limit` bytes, which is a whole number of MiB.
pub fn read(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let too_large = || {
        let reason = format!("the file is larger than {} MiB", limit >> 20);
        io::Error::new(ErrorKind::FileTooLarge, reason)
    };
    let file = File::open(path)?;
    let size = usize::try_from(file.metadata()?.len()).ok();
    let size = size.filter(|size| *size <= limit).ok_or_else(too_large)?;
    let mut content = Vec::new();
    content.try_reserve_exact(size)?;
    // A pipe or a device has no size to go by.
    match file.take(limit as u64 + 1).read_to_end(&mut content)? > limit {
        true => Err(too_large()),
        false => Ok(content),
    }
}

/// Reads such a file as text, with its byte order mark if it has one.
pub fn read_text(path: &Path, limit: usize) -> io::Result<String> {
    String::from_utf8(read(path, limit)?).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|byte| *byte == b'\n').count();
        invalid(format!("line {line} is not UTF-8; save the file as that"))
    })
}

/// Reads the mapping in a YAML file, or in a JSON one: as for the engine, the extension says which.
pub fn read_mapping(path: &Path, limit: usize) -> io::Result<yaml::Mapping> {
    let text = read_text(path, limit)?;
    let text = text.trim_start_matches('\u{feff}');
    match path.extension().is_some_and(|it| it == "json") {
        true => yaml::from_json(text).map_err(|error| invalid(error.to_string())),
        false => yaml::parse(text).map_err(|error| invalid(error.to_string())),
    }
}

fn invalid(reason: String) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, reason)
}

#[cfg(test)]
mod tests;
