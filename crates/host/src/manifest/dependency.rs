//! Describes the entries of a manifest's tables of dependencies.

use std::path::PathBuf;

pub(super) const KINDS: [&str; 3] = ["dependencies", "build-dependencies", "dev-dependencies"];

/// The registry from which a library asks for the runtime and for SDKs. It has no crates, so only
/// the patches of the workspace that builds the library can supply them.
pub const REGISTRY: &str = "pulumi";

/// The index of [`REGISTRY`], which published libraries hold in place of its name, so it must never
/// change. Nothing can be at this path, and Cargo quotes it if a workspace lacks the configuration.
pub const INDEX: &str = "file:///dev/null/run-pulumi-install";

/// The kind of a dependency, which serves a package's own code, or only its tests.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Normal,
    Dev,
}

impl Kind {
    /// Returns the keys of its table.
    pub fn table(self) -> &'static [&'static str] {
        match self {
            Kind::Normal => &["dependencies"],
            Kind::Dev => &["dev-dependencies"],
        }
    }
}

/// Where a dependency comes from.
#[derive(Clone, PartialEq)]
pub enum Source {
    Folder(PathBuf),
    /// A registry's name, and a version requirement.
    Registry {
        name: String,
        version: String,
    },
}

/// An entry in a table of dependencies.
#[derive(Clone)]
pub struct Dependency {
    /// The keys that lead to the entry, of which the last is its own.
    pub(super) keys: Vec<String>,
    /// The package's name, which differs from the key if the entry renames it.
    pub package: String,
    pub dir: Option<PathBuf>,
    /// Its version requirement.
    pub version: Option<String>,
    /// The name of its registry or, in a published manifest, that registry's index.
    pub registry: Option<String>,
    pub is_git: bool,
    /// Whether the workspace's manifest says where it comes from.
    pub inherited: bool,
}

impl Dependency {
    pub fn key(&self) -> &str {
        self.keys.last().map_or("", String::as_str)
    }

    /// Returns whether the crate's own code can use it, and not only its tests or its build script.
    pub fn is_normal(&self) -> bool {
        self.kind() == Some(KINDS[0])
    }

    pub fn is_dev(&self) -> bool {
        self.kind() == Some(KINDS[2])
    }

    /// Returns whether it asks for the copy of the program that uses the crate, by way of a patch.
    pub fn is_patched(&self) -> bool {
        self.dir.is_none() && matches!(self.registry.as_deref(), Some(REGISTRY | INDEX))
    }

    /// Returns the registry that it names, if that is one with crates in it.
    pub fn real_registry(&self) -> Option<&str> {
        (self.registry.as_deref()).filter(|_| self.dir.is_none() && !self.is_patched())
    }

    /// Takes its source from the workspace's entry of the same key.
    pub fn inherit(&mut self, shared: &Dependency) {
        *self = Dependency {
            keys: std::mem::take(&mut self.keys),
            inherited: true,
            ..shared.clone()
        };
    }

    fn kind(&self) -> Option<&str> {
        self.keys.iter().nth_back(1).map(String::as_str)
    }
}
