//! Assets and archives, which are files as values.

use std::collections::BTreeMap;
use std::path::Path;

/// One file's content: given as text, or read by the engine from a path or a URL.
#[derive(Clone, Debug, PartialEq)]
pub struct Asset {
    pub(crate) source: AssetSource,
    pub(crate) hash: String,
}

/// Where an [`Asset`]'s content is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum AssetSource {
    /// The content itself. Empty too where the engine kept only the hash.
    Text(String),
    /// A file, relative to the program's folder.
    Path(String),
    /// An `http`, `https` or `file` URL.
    Uri(String),
}

impl Asset {
    /// An asset with this content.
    pub fn text(text: impl Into<String>) -> Asset {
        Asset::new(AssetSource::Text(text.into()))
    }

    /// An asset with the content of a file. A relative path starts at the program's folder.
    pub fn file(path: impl AsRef<Path>) -> Asset {
        Asset::new(AssetSource::Path(path.as_ref().display().to_string()))
    }

    /// An asset with the content at an `http`, `https` or `file` URL.
    pub fn remote(uri: impl Into<String>) -> Asset {
        Asset::new(AssetSource::Uri(uri.into()))
    }

    fn new(source: AssetSource) -> Asset {
        let hash = String::new();
        Asset { source, hash }
    }

    /// Where the content is.
    pub fn source(&self) -> &AssetSource {
        &self.source
    }

    /// The SHA-256 of the content, once the engine has computed it.
    pub fn hash(&self) -> Option<&str> {
        Some(self.hash.as_str()).filter(|hash| !hash.is_empty())
    }
}

/// A set of files: listed one by one, or read by the engine from a path or a URL.
#[derive(Clone, Debug, PartialEq)]
pub struct Archive {
    pub(crate) source: ArchiveSource,
    pub(crate) hash: String,
}

/// Where an [`Archive`]'s files are.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ArchiveSource {
    /// The entries by name.
    Entries(BTreeMap<String, AssetOrArchive>),
    /// A folder, or a `.zip`, `.tar` or `.tgz` file, relative to the program's folder.
    Path(String),
    /// An `http`, `https` or `file` URL.
    Uri(String),
}

impl Archive {
    /// An archive of these entries: assets as files, and other archives as folders.
    ///
    /// To mix the two kinds, convert each with [`AssetOrArchive::from`].
    pub fn of<N, E>(entries: impl IntoIterator<Item = (N, E)>) -> Archive
    where
        N: Into<String>,
        E: Into<AssetOrArchive>,
    {
        let entries = entries
            .into_iter()
            .map(|(name, entry)| (name.into(), entry.into()));
        Archive::new(ArchiveSource::Entries(entries.collect()))
    }

    /// An archive of a folder, or of a `.zip`, `.tar` or `.tgz` file. A relative path starts at
    /// the program's folder.
    pub fn path(path: impl AsRef<Path>) -> Archive {
        Archive::new(ArchiveSource::Path(path.as_ref().display().to_string()))
    }

    /// The archive at an `http`, `https` or `file` URL.
    pub fn remote(uri: impl Into<String>) -> Archive {
        Archive::new(ArchiveSource::Uri(uri.into()))
    }

    fn new(source: ArchiveSource) -> Archive {
        let hash = String::new();
        Archive { source, hash }
    }

    /// Where the files are.
    pub fn source(&self) -> &ArchiveSource {
        &self.source
    }

    /// The SHA-256 of the content, once the engine has computed it.
    pub fn hash(&self) -> Option<&str> {
        Some(self.hash.as_str()).filter(|hash| !hash.is_empty())
    }
}

/// An asset or an archive. Pulumi accepts either in an archive, and wherever a schema says asset.
#[derive(Clone, Debug, PartialEq)]
pub enum AssetOrArchive {
    /// A file.
    Asset(Asset),
    /// A folder.
    Archive(Archive),
}

impl From<Asset> for AssetOrArchive {
    fn from(asset: Asset) -> AssetOrArchive {
        AssetOrArchive::Asset(asset)
    }
}

impl From<Archive> for AssetOrArchive {
    fn from(archive: Archive) -> AssetOrArchive {
        AssetOrArchive::Archive(archive)
    }
}
