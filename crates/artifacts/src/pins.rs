//! Reads and writes `images.lock`, which says what digest each base image's tag stands for.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use oci_client::Reference;
use pulumi_files::MAX_SETTINGS_BYTES;
use serde::Deserialize;
use toml_edit::{Key, Value};

use crate::registry::{self, Registry};
use crate::store;

const FILE: &str = "images.lock";
const VERSION: u32 = 1;

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Deserialize)]
struct Stored {
    #[serde(default)]
    bases: BTreeMap<String, String>,
}

/// A project's base images, by the names that its program gives.
pub struct Pins {
    path: PathBuf,
    digests: BTreeMap<String, String>,
}

impl Pins {
    /// Reads the pins of the project in this folder. It has none if the file is missing.
    pub fn read(project: &Path) -> Result<Pins> {
        let path = project.join(FILE);
        let digests = match pulumi_files::read_text(&path, MAX_SETTINGS_BYTES) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(BTreeMap::new()),
            text => text.map_err(Into::into).and_then(|text| parse(&text)),
        };
        let digests = digests.with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Pins { path, digests })
    }

    /// Lists the bases that are pinned.
    pub fn bases(&self) -> Vec<String> {
        self.digests.keys().cloned().collect()
    }

    /// Returns the digest of a base, if it is pinned.
    pub fn digest(&self, base: &str) -> Option<&str> {
        self.digests.get(base).map(String::as_str)
    }

    /// Returns a reference to a base by its digest, which its name or else its pin gives.
    pub(crate) fn resolve(&self, base: &str) -> Result<Reference> {
        let named = registry::image(base)?;
        let digest = named.digest().or(self.digest(base)).with_context(|| {
            format!("it is not pinned. Run `cargo pulumi pin {base}`, and commit {FILE}")
        })?;
        Ok(named.clone_with_digest(digest.to_owned()))
    }

    /// Pins a base to the digest that its tag has in the registry now, and returns that.
    pub async fn pin(&mut self, base: &str) -> Result<String> {
        let named = registry::image(base)?;
        ensure!(
            named.digest().is_none(),
            "a base that is named by its digest needs no pin"
        );
        let found = Registry::connect(&named, None)
            .await?
            .digest(&named)
            .await?;
        let digest = found.with_context(|| format!("the registry has no {named}"))?;
        store::digits(&digest)?;
        self.digests.insert(base.to_owned(), digest.clone());
        Ok(digest)
    }

    /// Writes the file.
    pub fn write(&self) -> Result<()> {
        let mut text = format!(
            "# `cargo pulumi pin` writes this file. Commit it.\nversion = {VERSION}\n\n[bases]\n"
        );
        for (base, digest) in &self.digests {
            text += &format!("{} = {}\n", Key::new(base), Value::from(digest));
        }
        pulumi_files::write(&self.path, text.as_bytes())
            .with_context(|| format!("cannot write {}", self.path.display()))
    }
}

fn parse(text: &str) -> Result<BTreeMap<String, String>> {
    let Versioned { version } = toml_edit::de::from_str(text)?;
    ensure!(
        version == VERSION,
        "it has version {version}, and this release reads {VERSION}. Upgrade `cargo pulumi`"
    );
    let Stored { bases } = toml_edit::de::from_str(text)?;
    for (base, digest) in &bases {
        store::digits(digest).with_context(|| format!("the pin of {base:?}"))?;
    }
    Ok(bases)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pins(text: &str) -> Result<Pins> {
        let dir = tempfile::tempdir()?;
        std::fs::write(dir.path().join(FILE), text)?;
        Pins::read(dir.path())
    }

    #[test]
    fn a_tag_resolves_only_through_its_pin() -> Result<()> {
        let digest = format!("sha256:{}", "a".repeat(64));
        let text = format!("\u{feff}version = 1 # one\r\n[bases]\r\n'debian:12' = '{digest}'\r\n");
        let pins = pins(&text)?;
        let whole = format!("docker.io/library/debian@{digest}");
        assert_eq!(pins.resolve("debian:12")?.whole(), whole);
        assert_eq!(pins.resolve(&format!("debian:13@{digest}"))?.whole(), whole);
        let error = pins.resolve("debian:13").unwrap_err().to_string();
        assert!(error.contains("cargo pulumi pin debian:13"), "{error}");
        Ok(())
    }

    #[test]
    fn a_file_that_cannot_be_trusted_is_refused_with_the_cause() {
        for (text, cause) in [
            ("version = 2\nbases = 3", "version 2"),
            ("version = 1\n[bases]\na = 'latest'", "the pin of \"a\""),
            ("version = 1\n<<<<<<< HEAD\n", "line 2"),
        ] {
            let error = format!("{:#}", pins(text).err().unwrap());
            assert!(error.contains(cause) && error.contains(FILE), "{error}");
        }
    }
}
