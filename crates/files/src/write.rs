//! Puts files in place so that a full disk or a crash leaves no half of one.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// The most symbolic links that are followed, as in Linux.
const MAX_LINKS: usize = 40;

/// Creates or replaces a file atomically, and creates the folders above it.
///
/// A file that exists keeps its permissions and, where the system allows, its owner. A symbolic
/// link stays, and the file that it leads to is replaced.
pub fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        match fs::read_link(&path) {
            Ok(target) => path = path.with_file_name("").join(target),
            Err(_) => break,
        }
    }
    // Opening it refuses a read-only file, which a rename would replace.
    let old = match File::options().write(true).open(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        opened => Some(opened?.metadata()?),
    };
    let folder = path.with_file_name("");
    fs::create_dir_all(&folder)?;
    let mut new = match old {
        Some(_) => NamedTempFile::new_in(folder)?,
        None => tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?,
    };
    new.as_file_mut().write_all(content)?;
    if let Some(old) = old {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away.
            let _ = fchown(new.as_file(), Some(old.uid()), Some(old.gid()));
        }
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file().sync_all()?;
    Ok(new.persist(&path).map(drop)?)
}

/// Gives one Cargo build folder a file from another, with its modification time.
///
/// Compilers replace a library and never write into it, so that is hard-linked where possible.
/// Cargo does write into its own records, so those are copied.
pub fn share_artifact(from: &Path, to: &Path) -> io::Result<()> {
    let name = from.file_name().unwrap_or_default().to_string_lossy();
    let immutable = match from.extension().and_then(|kind| kind.to_str()) {
        Some(kind) => ["rlib", "rmeta", "so", "dylib"].contains(&kind),
        None => name.starts_with("build-script-") || name.starts_with("build_script_"),
    };
    fs::create_dir_all(to.with_file_name(""))?;
    // What is there may be a link itself, and copying would write through it.
    if to.exists() {
        fs::remove_file(to)?;
    }
    if immutable && fs::hard_link(from, to).is_ok() {
        return Ok(());
    }
    copy_with_time(from, to)
}

/// Copies a file with its modification time.
pub fn copy_with_time(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    let copy = File::options().read(true).write(cfg!(windows)).open(to)?;
    copy.set_modified(fs::metadata(from)?.modified()?)
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_replaced_file_keeps_its_link_and_its_permissions() -> io::Result<()> {
        let dir = tempfile::tempdir()?;
        let at = |name| dir.path().join(name);
        let mode = |name| fs::metadata(at(name)).map(|it| it.permissions().mode() & 0o777);
        symlink("real/file", at("link"))?;
        write(&at("link"), b"old")?;
        fs::write(at("plain"), "")?;
        assert_eq!(mode("real/file")?, mode("plain")?);

        fs::set_permissions(at("link"), PermissionsExt::from_mode(0o751))?;
        let reader = File::open(at("link"))?;
        write(&at("link"), b"new")?;
        assert!(at("link").is_symlink());
        assert_eq!(fs::read_to_string(at("real/file"))?, "new");
        assert_eq!(mode("real/file")?, 0o751);
        // The old file was never written to, so no failure could have cut it short.
        assert_eq!(io::read_to_string(reader)?, "old");
        assert_eq!(fs::read_dir(at("real"))?.count(), 1);
        Ok(())
    }
}
