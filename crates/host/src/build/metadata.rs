//! Tells from what the file system says of files whether they have been written to.

use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::io;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use crate::files;
use crate::manifest::{self, Manifest};

fn nanoseconds(time: io::Result<SystemTime>) -> u64 {
    let since = time.ok().and_then(|it| it.duration_since(UNIX_EPOCH).ok());
    since.unwrap_or_default().as_nanos() as u64
}

/// Returns when a file last changed in any way, in nanoseconds, by a time that cannot be set back.
/// Only Unix has one, so elsewhere it is when the file was made.
fn changed(metadata: &Metadata) -> u64 {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let whole = (metadata.ctime() as u64).wrapping_mul(1_000_000_000);
        whole.wrapping_add(metadata.ctime_nsec() as u64)
    }
    #[cfg(not(unix))]
    nanoseconds(metadata.created())
}

/// Returns when the file at a path last [`changed`], if it is there.
pub fn change_time(path: impl AsRef<Path>) -> Option<u64> {
    fs::metadata(path).ok().as_ref().map(changed)
}

/// Hashes what the file system says of a crate's files, which no edit or replacement leaves as it
/// was.
pub fn crate_digest(manifest: &Manifest) -> String {
    let mut facts = Vec::new();
    let mut describe = |name: &OsStr, metadata: io::Result<Metadata>| {
        let Ok(metadata) = metadata else { return };
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
        #[cfg(not(unix))]
        let inode = 0;
        let numbers = [
            name.len() as u64,
            metadata.len(),
            nanoseconds(metadata.modified()),
            changed(&metadata),
            inode,
        ];
        for number in numbers {
            facts.extend_from_slice(&number.to_le_bytes());
        }
        facts.extend_from_slice(name.as_encoded_bytes());
    };
    for name in [manifest::FILE, "build.rs", "src"] {
        describe(name.as_ref(), manifest.dir.join(name).metadata());
    }
    // Every run does this for thousands of files. Unlike those of `WalkDir`, these entries are
    // looked up within their folder, and not by their whole paths.
    let mut folders = vec![manifest.dir.join("src")];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let kind = entry.file_type().ok();
            folders.extend(kind.filter(|it| it.is_dir()).map(|_| entry.path()));
            let metadata = match kind.is_some_and(|it| it.is_symlink()) {
                true => entry.path().metadata(),
                false => entry.metadata(),
            };
            describe(&entry.file_name(), metadata);
        }
    }
    files::digest([facts])
}
