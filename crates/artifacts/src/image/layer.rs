//! Writes files as a layer: a compressed tar, in order, with no times and no owners.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use tar::{EntryType, Header};
use walkdir::WalkDir;

use crate::Store;
use crate::store::Blob;

/// The lowest level that looks for more than one match. Higher ones take twice as long or more.
const LEVEL: Compression = Compression::new(2);

enum Entry {
    Folder,
    File { source: PathBuf, executable: bool },
    Link(PathBuf),
}

/// What a layer holds, by each entry's path without the leading slash.
#[derive(Default)]
pub struct Entries(BTreeMap<String, Entry>);

impl Entries {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn add_executable(&mut self, source: &Path, destination: &str) {
        let (source, executable) = (source.to_owned(), true);
        let path = destination.trim_start_matches('/').to_owned();
        self.0.insert(path, Entry::File { source, executable });
    }

    /// Adds a file, or what a folder holds. A link inside the folder stays a link, so that nothing
    /// from outside is packed. What is hidden there, such as `.env` or `.git`, is left out.
    pub fn add(&mut self, source: &Path, destination: &str) -> Result<()> {
        ensure!(
            destination.starts_with('/') && !destination.split('/').any(|it| it == ".."),
            "its place {destination:?} must start with `/`, and have no `..`"
        );
        let is_folder = source.metadata()?.is_dir();
        let walk = WalkDir::new(source).min_depth(is_folder.into()).into_iter();
        for found in walk.filter_entry(|it| it.depth() == 0 || !is_hidden(it.file_name())) {
            let found = found?;
            let inner = match !is_folder && destination.ends_with('/') {
                true => found.file_name().as_ref(),
                false => found.path().strip_prefix(source)?,
            };
            let mut names = Vec::from_iter(destination.split('/'));
            for name in inner {
                names.push(
                    name.to_str()
                        .with_context(|| format!("{name:?} is not UTF-8"))?,
                );
            }
            names.retain(|name| !["", "."].contains(name));
            let path = names.join("/");
            ensure!(
                !names.iter().any(|name| name.starts_with(".wh.")),
                "in a layer, the name of /{path} would mean that a file is deleted"
            );
            ensure!(!path.is_empty(), "a file's place cannot be the root");
            let entry = match found.path().metadata() {
                _ if found.depth() > 0 && found.path_is_symlink() => {
                    Entry::Link(found.path().read_link()?)
                }
                Ok(it) if it.is_dir() => Entry::Folder,
                Ok(it) if it.is_file() => Entry::File {
                    executable: is_executable(&it),
                    source: found.into_path(),
                },
                _ => bail!(
                    "{} is not a file, a folder or a link",
                    found.path().display()
                ),
            };
            self.0.insert(path, entry);
        }
        Ok(())
    }

    /// Adds the folders above the entries.
    pub fn add_parents(&mut self) {
        for path in Vec::from_iter(self.0.keys().cloned()) {
            for (end, _) in path.match_indices('/') {
                self.0.entry(path[..end].into()).or_insert(Entry::Folder);
            }
        }
    }

    /// Stores the layer, and returns it before and after compression. The files are read every
    /// time, and compressed only when their content is new.
    pub fn pack(&self, store: &Store) -> Result<(Blob, Blob)> {
        let content = Blob::of(io::sink(), |out| self.write(out))?;
        let compress = |out: &mut dyn Write| {
            let mut gzip = GzEncoder::new(out, LEVEL);
            let again = Blob::of(&mut gzip, |out| self.write(out))?;
            ensure!(again == content, "a file changed while it was being packed");
            Ok(gzip.finish().map(drop)?)
        };
        let make = || store.add(compress);
        let packed = store.remember("layer", &content.digest, |it| store.has(it), make)?;
        Ok((content, packed))
    }

    fn write(&self, out: &mut dyn Write) -> Result<()> {
        let mut tar = tar::Builder::new(out);
        for (path, entry) in &self.0 {
            append(&mut tar, path, entry).with_context(|| format!("cannot pack /{path}"))?;
        }
        Ok(tar.finish()?)
    }
}

fn append(tar: &mut tar::Builder<&mut dyn Write>, path: &str, entry: &Entry) -> Result<()> {
    let header = |kind, mode, size| {
        let mut header = Header::new_gnu();
        header.set_entry_type(kind);
        header.set_mode(mode);
        header.set_size(size);
        header.set_mtime(0);
        header.set_uid(0);
        header.set_gid(0);
        header
    };
    match entry {
        Entry::Folder => tar.append_data(
            &mut header(EntryType::Directory, 0o755, 0),
            path,
            io::empty(),
        )?,
        Entry::Link(to) => tar.append_link(&mut header(EntryType::Symlink, 0o777, 0), path, to)?,
        Entry::File { source, executable } => {
            let file = File::open(source).with_context(|| source.display().to_string())?;
            let (size, mode) = (
                file.metadata()?.len(),
                if *executable { 0o755 } else { 0o644 },
            );
            let mut content = file.take(size);
            tar.append_data(
                &mut header(EntryType::Regular, mode, size),
                path,
                &mut content,
            )?;
            ensure!(content.limit() == 0, "it changed while it was being packed");
        }
    }
    Ok(())
}

/// Web sites serve the folder `.well-known`, despite its name.
fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") && name != ".well-known"
}

#[cfg(unix)]
fn is_executable(file: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(file) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &Metadata) -> bool {
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_go_where_a_dockerfile_would_copy_them() -> Result<()> {
        let dir = tempfile::tempdir()?;
        for file in [
            "site/a",
            "site/b/c",
            "site/b/.env",
            "web/.well-known/key",
            "one",
        ] {
            pulumi_files::write(&dir.path().join(file), b"")?;
        }
        let paths = |source: &str, destination: &str| {
            let mut entries = Entries::default();
            entries.add(&dir.path().join(source), destination)?;
            anyhow::Ok(Vec::from_iter(entries.paths()).join(" "))
        };
        assert_eq!(paths("site", "/srv/")?, "srv/a srv/b srv/b/c");
        assert_eq!(paths("site", "/")?, "a b b/c");
        assert_eq!(paths("site/b/.env", "/etc/")?, "etc/.env");
        assert_eq!(paths("web", "/")?, ".well-known .well-known/key");
        assert_eq!(paths("one", "/etc/two")?, "etc/two");
        assert_eq!(paths("one", "/etc/")?, "etc/one");
        for (source, place) in [
            ("one", "etc"),
            ("one", "/a/../b"),
            ("none", "/a"),
            ("one", "/.wh.etc"),
        ] {
            assert!(paths(source, place).is_err(), "{source} {place}");
        }
        Ok(())
    }

    #[test]
    #[cfg(unix)]
    fn a_link_in_a_folder_does_not_bring_in_its_target() -> Result<()> {
        let dir = tempfile::tempdir()?;
        pulumi_files::write(&dir.path().join("private"), b"not for the image")?;
        std::fs::create_dir(dir.path().join("site"))?;
        std::os::unix::fs::symlink("../private", dir.path().join("site/link"))?;
        let (mut entries, mut tar) = (Entries::default(), Vec::new());
        entries.add(&dir.path().join("site"), "/srv")?;
        entries.write(&mut tar)?;
        let tar = String::from_utf8_lossy(&tar);
        assert!(tar.contains("../private") && !tar.contains("not for the image"));
        Ok(())
    }
}
