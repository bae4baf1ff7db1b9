//! Reads a workspace's Cargo.lock.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use crate::files;
use crate::memo::Memo;

pub const FILE: &str = "Cargo.lock";

/// The packages in a Cargo.lock.
#[derive(Default, Deserialize)]
pub struct Lockfile {
    #[serde(rename = "package")]
    pub packages: Vec<Locked>,
}

/// A package in a Cargo.lock.
#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Locked {
    pub name: String,
    pub version: String,
    /// Its registry or git repository. A package in a folder has none.
    pub source: Option<String>,
    #[serde(default)]
    dependencies: Vec<String>,
}

impl Locked {
    /// Returns whether an entry of `dependencies` means this package. An entry has the version, and
    /// then the source, only if it would be ambiguous without.
    fn is_meant_by(&self, entry: &str) -> bool {
        let mut words = entry.splitn(3, ' ');
        let is_source = |text: &str| {
            let own = self.source.as_deref();
            own.is_some_and(|own| own.starts_with(text.trim_matches(['(', ')'])))
        };
        words.next() == Some(&self.name)
            && words.next().is_none_or(|version| version == self.version)
            && words.next().is_none_or(is_source)
    }

    pub fn depends_on(&self, other: &Locked) -> bool {
        self.dependencies.iter().any(|it| other.is_meant_by(it))
    }
}

impl Lockfile {
    /// Reads the file at the root of a workspace. If that fails there are no packages, and Cargo
    /// will write the file or explain what is wrong with it.
    pub fn read(root: &Path) -> Arc<Lockfile> {
        static PARSED: Memo<Lockfile> = Memo::new();
        let path = root.join(FILE);
        let text = String::from_utf8(files::read(&path).unwrap_or_default()).unwrap_or_default();
        let parsed = PARSED.parse(&path, text, |text| Ok(toml_edit::de::from_str(text)?));
        parsed.unwrap_or_default()
    }

    pub fn has(&self, name: &str) -> bool {
        self.packages.iter().any(|it| it.name == name)
    }

    /// Lists a member of the workspace and all that it depends on.
    pub fn used_by(&self, member: &str) -> BTreeSet<&Locked> {
        let is_member = |it: &&Locked| it.name == member && it.source.is_none();
        let mut queue = Vec::from_iter(self.packages.iter().filter(is_member));
        let mut used = BTreeSet::new();
        while let Some(package) = queue.pop() {
            if used.insert(package) {
                for entry in &package.dependencies {
                    let name = entry.split(' ').next().unwrap_or_default();
                    let named = self.packages.iter().filter(|it| it.name == name);
                    // An entry without a source prefers the package that has none.
                    queue.extend(named.filter(|it| it.is_meant_by(entry)).min());
                }
            }
        }
        used
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_uses_the_very_packages_that_its_entries_name() {
        let text = r#"package = [
            { name = "a", version = "0.1.0", dependencies = ["b 1.0.0", "c 1.0.0"] },
            { name = "b", version = "1.0.0", source = "git+x#1", dependencies = ["d 1.0.0 (git+x)"] },
            { name = "b", version = "2.0.0" },
            { name = "c", version = "1.0.0", source = "git+x#1" },
            { name = "c", version = "1.0.0" },
            { name = "d", version = "1.0.0" },
            { name = "d", version = "1.0.0", source = "git+x#1", dependencies = ["a"] },
        ]"#;
        let lock: Lockfile = toml_edit::de::from_str(text).unwrap();
        let used = lock.used_by("a").into_iter();
        let used = used.map(|it| format!("{} {} {}", it.name, it.version, it.source.is_some()));
        let expected = [
            "a 0.1.0 false",
            "b 1.0.0 true",
            "c 1.0.0 false",
            "d 1.0.0 true",
        ];
        assert_eq!(Vec::from_iter(used), expected);
    }
}
