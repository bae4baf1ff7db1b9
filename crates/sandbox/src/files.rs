//! Reads and writes whole files.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use pulumi_files::yaml::Mapping;
use tempfile::NamedTempFile;

use crate::Error;

/// Returns a file's text without any byte order mark, or `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>, Error> {
    match fs::read_to_string(path) {
        Ok(text) => Ok(Some(text.trim_start_matches('\u{feff}').to_owned())),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Error::io(path)(error)),
    }
}

/// Returns a project's or a stack's settings. A file that is missing holds none.
pub fn read_settings(path: &Path) -> Result<Mapping, Error> {
    match pulumi_files::read_mapping(path, pulumi_files::MAX_SETTINGS_BYTES) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Mapping::new()),
        other => other.map_err(|error| Error::invalid(path, error)),
    }
}

/// Replaces a file in one step, so that nobody sees half of it. Only its owner can read it.
pub fn write(path: &Path, text: &str) -> Result<(), Error> {
    let folder = path.parent().unwrap_or(path);
    let write = || {
        fs::create_dir_all(folder)?;
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(text.as_bytes())?;
        file.persist(path)?;
        Ok(())
    };
    write().map_err(Error::io(path))
}

/// Removes a file if it is there.
pub fn remove(path: &Path) -> Result<(), Error> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::io(path)(error)),
        _ => Ok(()),
    }
}

/// Waits for the lock on a folder, which is made if need be. It lasts until the file is dropped.
pub fn lock(folder: &Path) -> Result<fs::File, Error> {
    let path = folder.join("lock");
    let lock = || {
        fs::create_dir_all(folder)?;
        let file = fs::File::create(&path)?;
        file.lock()?;
        Ok(file)
    };
    lock().map_err(Error::io(&path))
}
