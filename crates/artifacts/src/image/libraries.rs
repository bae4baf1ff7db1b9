//! Checks that an image has the shared libraries that its executable needs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufReader, Read};

use anyhow::{Context, Result, bail, ensure};
use flate2::bufread::MultiGzDecoder;
use serde::{Deserialize, Serialize};

use super::base::{Base, Compression};
use super::layer::Entries;
use crate::elf::Glibc;
use crate::{Executable, Platform, Store};

/// More than any C library takes, with its debug information.
const MAX_LIBC: u64 = 64 << 20;

/// A base's shared libraries by their paths, with the release of each one that is a glibc.
#[derive(Default, Deserialize, Serialize)]
struct Libraries(BTreeMap<String, Option<Glibc>>);

pub fn check(store: &Store, base: &Base, files: &Entries, executable: &Executable) -> Result<()> {
    let own = BTreeSet::from_iter(files.paths().map(file_name));
    let mut needed = Vec::from_iter(executable.libraries.iter().map(String::as_str));
    needed.retain(|name| !own.contains(name));
    if needed.is_empty() || base.is_unread {
        return Ok(());
    }
    let Some((name, digest)) = &base.origin else {
        bail!(
            "it needs {}, and an image with no base has no library. Give the image a `.base(…)`, \
             such as \"gcr.io/distroless/cc-debian13\", or add `.musl()` to the `Binary` to link it \
             statically",
            needed.join(", ")
        );
    };
    let scan = || Libraries::of(store, base, executable.platform);
    let Libraries(found) = (store.remember("libraries", digest, |_| true, scan))
        .with_context(|| format!("cannot read the layers of the base {name}"))?;
    needed.retain(|needed| !found.keys().any(|path| file_name(path) == *needed));
    ensure!(
        needed.is_empty(),
        "it needs {}, which the base {name} lacks. Choose another base, or add `.musl()` to the \
         `Binary` to link it statically",
        needed.join(", ")
    );
    match found.into_values().max().flatten() {
        Some(glibc) => executable.ensure_runs_on(&format!("the base {name}"), glibc),
        None => Ok(()),
    }
}

impl Libraries {
    fn of(store: &Store, base: &Base, platform: Platform) -> Result<Libraries> {
        let mut libraries = Libraries::default();
        for (compression, layer) in &base.layers {
            let file = BufReader::new(File::open(store.path(&layer.digest)?)?);
            let tar: Box<dyn Read> = match compression {
                Compression::None => Box::new(file),
                Compression::Gzip => Box::new(MultiGzDecoder::new(file)),
                Compression::Zstd => Box::new(zstd::Decoder::with_buffer(file)?),
            };
            libraries.apply(tar, platform)?;
        }
        Ok(libraries)
    }

    /// Applies a layer, whose whiteouts delete only what the layers below it hold.
    fn apply(&mut self, tar: impl Read, platform: Platform) -> Result<()> {
        let mut added = BTreeMap::new();
        // umoci ends a layer at its last file's last byte, and runtimes accept that.
        let padded = tar.chain(&[0; 1024][..]);
        for entry in tar::Archive::new(padded).entries()? {
            let entry = entry?;
            let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            let path = path.trim_start_matches("./").trim_start_matches('/');
            let (folder, name) = path.split_at(path.len() - file_name(path).len());
            if name == ".wh..wh..opq" {
                self.0.retain(|it, _| !it.starts_with(folder));
            } else if let Some(deleted) = name.strip_prefix(".wh.") {
                let (file, below) = (format!("{folder}{deleted}"), format!("{folder}{deleted}/"));
                self.0
                    .retain(|it, _| *it != file && !it.starts_with(&below));
            } else if name.contains(".so") {
                let mut data = Vec::new();
                // Before 2.34 the first name is a link to the second.
                if name == "libc.so.6" || name.starts_with("libc-2.") {
                    entry.take(MAX_LIBC).read_to_end(&mut data)?;
                }
                added.insert(path.to_owned(), Glibc::of_library(&data, platform));
            }
        }
        self.0.extend(added);
        Ok(())
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_layer_deletes_from_earlier_ones() -> Result<()> {
        let mut libraries = Libraries::default();
        for layer in [
            &[
                "./lib/a.so",
                "lib/a.so.1",
                "opt/x/b.so",
                "usr/c.so",
                "etc/passwd",
            ][..],
            &["lib/.wh.a.so", "opt/.wh.x", "usr/d.so", "usr/.wh..wh..opq"],
        ] {
            let mut tar = tar::Builder::new(Vec::new());
            for path in layer {
                let mut header = tar::Header::new_gnu();
                header.set_size(0);
                tar.append_data(&mut header, path, std::io::empty())?;
            }
            libraries.apply(&*tar.into_inner()?, Platform::LinuxAmd64)?;
        }
        assert_eq!(
            Vec::from_iter(libraries.0.into_keys()),
            ["lib/a.so.1", "usr/d.so"]
        );
        Ok(())
    }
}
