//! Reads a Cargo.toml, and edits it without disturbing what a person wrote.

mod dependency;
mod trivia;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike, Value};

use crate::files;
use crate::memo::Memo;
use dependency::KINDS;
pub use dependency::{Dependency, INDEX, Kind, REGISTRY, Source};

pub const FILE: &str = "Cargo.toml";

const DEFAULTS: &str = "default-features";

/// The keys that say where a dependency comes from.
const SOURCES: [&str; 7] = ["path", "version", "registry", "git", "branch", "tag", "rev"];

/// A Cargo.toml, or a configuration file of Cargo's.
#[derive(Clone)]
pub struct Manifest {
    /// The folder that its paths are relative to.
    pub dir: PathBuf,
    /// Its own path from there.
    file: &'static str,
    document: Arc<DocumentMut>,
}

impl Manifest {
    pub fn load(dir: &Path) -> Result<Manifest> {
        static PARSED: Memo<DocumentMut> = Memo::new();
        let path = dir.join(FILE);
        let text = files::read_text(&path)?;
        Ok(Manifest {
            dir: dir.to_owned(),
            file: FILE,
            document: PARSED.parse(&path, text, |text| document(&path, text.as_bytes()))?,
        })
    }

    pub fn parse(dir: &Path, text: &[u8]) -> Result<Manifest> {
        Manifest::parse_file(dir, FILE, text)
    }

    fn parse_file(dir: &Path, file: &'static str, text: &[u8]) -> Result<Manifest> {
        Ok(Manifest {
            dir: dir.to_owned(),
            file,
            document: Arc::new(document(&dir.join(file), text)?),
        })
    }

    /// Reads Cargo's configuration file for the folder `dir`, which is empty if there is none.
    pub fn configuration(dir: &Path) -> Result<Manifest> {
        // Cargo prefers the older name.
        let names = [".cargo/config", ".cargo/config.toml"];
        match names.into_iter().find(|name| dir.join(name).is_file()) {
            Some(file) => {
                Manifest::parse_file(dir, file, files::read_text(&dir.join(file))?.as_bytes())
            }
            None => Manifest::parse_file(dir, names[1], b""),
        }
    }

    /// Applies a change to the Cargo.toml in `dir`, as [`Manifest::update`] does.
    pub fn edit<T>(dir: &Path, change: impl FnOnce(&mut Manifest) -> Result<T>) -> Result<T> {
        Manifest::load(dir)?.update(change)
    }

    /// Applies a change and saves it, with the file's line ends and byte-order mark.
    pub fn update<T>(mut self, change: impl FnOnce(&mut Manifest) -> Result<T>) -> Result<T> {
        let (path, before) = (self.path(), self.text());
        let result = change(&mut self)?;
        let text = self.text();
        if text != before {
            let original = path.exists().then(|| files::read_text(&path)).transpose()?;
            let text = trivia::saved_like(&original.unwrap_or_default(), &text);
            files::write(&path, text.as_bytes())?;
        }
        Ok(result)
    }

    pub fn text(&self) -> String {
        self.document.to_string()
    }

    /// Adds whole tables to the end of the file.
    pub fn append(&mut self, tables: &str) -> Result<()> {
        let text = match self.text() {
            text if text.is_empty() => tables.trim_start().to_owned(),
            text => text + tables,
        };
        *self = Manifest::parse_file(&self.dir, self.file, text.as_bytes())?;
        Ok(())
    }

    pub fn path(&self) -> PathBuf {
        self.dir.join(self.file)
    }

    pub fn get(&self, keys: &[impl AsRef<str>]) -> Option<&Item> {
        (keys.iter()).try_fold(self.document.as_item(), |item, key| item.get(key.as_ref()))
    }

    pub fn string(&self, keys: &[&str]) -> Option<&str> {
        self.get(keys)?.as_str()
    }

    pub fn strings(&self, keys: &[impl AsRef<str>]) -> Vec<&str> {
        let list = self.get(keys).and_then(Item::as_array);
        list.into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .collect()
    }

    pub fn keys(&self, keys: &[impl AsRef<str>]) -> Vec<&str> {
        let table = self.get(keys).and_then(Item::as_table_like);
        let entries = table.into_iter().flat_map(TableLike::iter);
        entries.map(|(key, _)| key).collect()
    }

    /// Returns the package's name, which the manifest of a virtual workspace lacks.
    pub fn name(&self) -> Option<&str> {
        self.string(&["package", "name"])
    }

    pub fn version(&self) -> &str {
        self.string(&["package", "version"]).unwrap_or("0.0.0")
    }

    pub fn is_workspace(&self) -> bool {
        self.get(&["workspace"]).is_some()
    }

    /// Lists the package's dependencies of every kind, for every target.
    pub fn dependencies(&self) -> Vec<Dependency> {
        let mut all: Vec<_> = KINDS.iter().flat_map(|k| self.listed(&[k])).collect();
        for target in self.keys(&["target"]) {
            all.extend(
                KINDS
                    .iter()
                    .flat_map(|k| self.listed(&["target", target, k])),
            );
        }
        all
    }

    /// Lists the dependencies in one table.
    pub fn listed(&self, table: &[&str]) -> Vec<Dependency> {
        let entry = |key| {
            let keys = [table, &[key]].concat();
            let field = |name| self.get(&keys).and_then(|entry| entry.get(name));
            let text = |name| field(name).and_then(Item::as_str);
            let short = self.get(&keys).and_then(Item::as_str);
            Dependency {
                package: text("package").unwrap_or(key).into(),
                dir: text("path").map(|to| files::join(&self.dir, to)),
                version: short.or(text("version")).map(str::to_owned),
                registry: (text("registry").or(text("registry-index"))).map(str::to_owned),
                is_git: field("git").is_some(),
                inherited: field("workspace").is_some(),
                keys: keys.iter().map(|key| key.to_string()).collect(),
            }
        };
        self.keys(table).into_iter().map(entry).collect()
    }

    /// Returns the table at `keys`, which is made if it is missing.
    pub fn table(&mut self, keys: &[impl AsRef<str>]) -> Result<&mut dyn TableLike> {
        let path = self.path();
        let mut table: &mut dyn TableLike = Arc::make_mut(&mut self.document).as_table_mut();
        let mut inline = false;
        for (depth, key) in keys.iter().map(AsRef::as_ref).enumerate() {
            let mut new = Table::new();
            new.set_implicit(depth + 1 < keys.len());
            let item = table.entry(key).or_insert(match inline {
                true => toml_edit::value(InlineTable::new()),
                false => Item::Table(new),
            });
            inline = item.is_inline_table();
            table = (item.as_table_like_mut())
                .with_context(|| format!("{}: `{key}` must be a table", path.display()))?;
        }
        Ok(table)
    }

    /// Sets a value, and keeps the comments around the old one.
    pub fn set(
        &mut self,
        table: &[impl AsRef<str>],
        key: &str,
        new: impl Into<Value>,
    ) -> Result<()> {
        let mut new = new.into();
        let entries = self.table(table)?;
        match entries.get_mut(key).and_then(Item::as_value_mut) {
            Some(old) if old.is_str() && old.as_str() == new.as_str() => {}
            Some(old) => {
                *new.decor_mut() = old.decor().clone();
                *old = new;
            }
            None => {
                entries.insert(key, Item::Value(new));
                self.respace(table);
            }
        }
        Ok(())
    }

    /// Sets a value unless the user has chosen one.
    pub fn suggest(&mut self, table: &[&str], key: &str, new: impl Into<Value>) -> Result<()> {
        match self.table(table)?.contains_key(key) {
            true => Ok(()),
            false => self.set(table, key, new),
        }
    }

    /// Lists the features that one of its dependencies' entries turns on.
    pub fn features(&self, dependency: &Dependency) -> Vec<&str> {
        let keys = dependency.keys.iter().map(String::as_str);
        self.strings(&keys.chain(["features"]).collect::<Vec<_>>())
    }

    pub fn is_optional(&self, dependency: &Dependency) -> bool {
        let optional = self.get(&dependency.keys).and_then(|it| it.get("optional"));
        optional.and_then(Item::as_bool) == Some(true)
    }

    /// Adds a string to a list, laid out as the list's others are, unless it is there.
    pub fn include(&mut self, table: &[impl AsRef<str>], key: &str, text: &str) -> Result<()> {
        if !self.table(table)?.contains_key(key) {
            self.set(table, key, Array::new())?;
        }
        let list = self.list(table, key)?;
        if list.iter().any(|item| item.as_str() == Some(text)) {
            return Ok(());
        }
        let before_last = list.iter().last().and_then(|last| last.decor().prefix());
        let indent = before_last.and_then(|raw| raw.as_str()?.rsplit_once('\n'));
        match indent.map(|(_, indent)| indent.to_owned()) {
            // A comment after the last item is stored as the list's tail, and stays on its line.
            Some(indent) if list.trailing_comma() => {
                let tail = list.trailing().as_str().unwrap_or_default().to_owned();
                let (comment, end) = tail.rsplit_once('\n').unwrap_or_default();
                list.push_formatted(
                    Value::from(text).decorated(format!("{comment}\n{indent}"), ""),
                );
                list.set_trailing(format!("\n{end}"));
            }
            _ => list.push(text),
        }
        Ok(())
    }

    /// Removes an entry, and then each table around it that is left empty.
    pub fn remove(&mut self, keys: &[&str]) -> Result<()> {
        if let Some((key, table)) = keys.split_last().filter(|_| self.get(keys).is_some()) {
            self.table(table)?.remove(key);
            if self.keys(table).is_empty() {
                self.remove(table)?;
            }
        }
        Ok(())
    }

    /// Adds an entry for the crate `package` to a table of dependencies.
    pub fn add_dependency(&mut self, table: &[&str], package: &str, source: &Source) -> Result<()> {
        self.set(table, package, InlineTable::from_iter(self.spell(source)))
    }

    /// Returns the keys and values by which this file names a source.
    fn spell(&self, source: &Source) -> Vec<(&'static str, String)> {
        match source {
            Source::Folder(dir) => vec![("path", files::relative(&self.dir, dir))],
            Source::Registry { name, version } => {
                vec![("version", version.clone()), ("registry", name.clone())]
            }
        }
    }

    /// Points a dependency at another source, and keeps its features and its new name.
    pub fn redirect(&mut self, dependency: &Dependency, source: &Source) -> Result<()> {
        self.expand(dependency)?;
        let wanted = self.spell(source);
        let entry = self.table(&dependency.keys)?;
        let others = (SOURCES.iter()).filter(|key| wanted.iter().all(|it| it.0 != **key));
        let removed: Vec<_> = others
            .filter_map(|key| trivia::take_entry(entry, key))
            .collect();
        // A person may spell the same folder in another way.
        if dependency.dir.clone().map(Source::Folder).as_ref() != Some(source) {
            for (key, text) in &wanted {
                self.set(&dependency.keys, key, text)?;
            }
        }
        if !removed.is_empty() {
            trivia::put_above(
                self.table(&dependency.keys)?,
                wanted[0].0,
                &removed.concat(),
            );
            self.respace(&dependency.keys);
        }
        Ok(())
    }

    /// Sets one key of a dependency's entry.
    pub fn specify(&mut self, dependency: &Dependency, key: &str, text: &str) -> Result<()> {
        self.expand(dependency)?;
        self.set(&dependency.keys, key, text)
    }

    pub fn enable(&mut self, dependency: &Dependency, feature: &str) -> Result<()> {
        self.expand(dependency)?;
        self.include(&dependency.keys, "features", feature)
    }

    /// Returns whether an entry leaves its crate's default features on.
    pub fn has_defaults(&self, dependency: &Dependency) -> bool {
        let setting = self.get(&dependency.keys).and_then(|it| it.get(DEFAULTS));
        setting.and_then(Item::as_bool) != Some(false)
    }

    pub fn disable_defaults(&mut self, dependency: &Dependency) -> Result<()> {
        self.expand(dependency)?;
        self.set(&dependency.keys, DEFAULTS, false)
    }

    pub fn disable(&mut self, dependency: &Dependency, feature: &str) -> Result<()> {
        trivia::remove_item(self.list(&dependency.keys, "features")?, feature);
        Ok(())
    }

    fn list(&mut self, table: &[impl AsRef<str>], key: &str) -> Result<&mut Array> {
        let path = self.path();
        (self.table(table)?.get_mut(key).and_then(Item::as_array_mut))
            .with_context(|| format!("{}: `{key}` must be a list", path.display()))
    }

    /// Turns `name = "1"` into `name = { version = "1" }`.
    fn expand(&mut self, dependency: &Dependency) -> Result<()> {
        let Some(version) = self.get(&dependency.keys).and_then(Item::as_str) else {
            return Ok(());
        };
        let entry = InlineTable::from_iter([("version", version)]);
        let table = &dependency.keys[..dependency.keys.len() - 1];
        self.set(table, dependency.key(), entry)
    }

    /// Formats an inline table again, since the space before its closing brace belongs to its last value.
    fn respace(&mut self, keys: &[impl AsRef<str>]) {
        let root = Arc::make_mut(&mut self.document).as_item_mut();
        let item = keys
            .iter()
            .try_fold(root, |item, key| item.get_mut(key.as_ref()));
        let table = item.and_then(Item::as_inline_table_mut);
        if let Some(table) = table.filter(|table| !table.to_string().trim().contains('\n')) {
            table.fmt();
        }
    }
}

fn document(path: &Path, text: &[u8]) -> Result<DocumentMut> {
    let invalid = || format!("{} is not valid TOML", path.display());
    (str::from_utf8(text).with_context(invalid)?.parse()).with_context(invalid)
}

#[cfg(test)]
mod tests;
