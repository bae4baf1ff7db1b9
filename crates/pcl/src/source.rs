//! A program's files, found and parsed.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::Path;

use pulumi_schema::Dependency;

use crate::limits::{MAX_PROGRAM_BYTES, on_large_stack};
use crate::syntax::{self, Body, Item, LineIndex};
use crate::{
    Diagnostic, Diagnostics, Location, MAX_COMPONENT_DEPTH, MAX_FILE_BYTES, MAX_FOLDERS, needs,
};

/// A parsed program, with the components that it uses.
#[derive(Debug)]
pub struct Source {
    /// Each folder's path and declarations. One comes after those that it uses, so the main
    /// program, whose path is empty, is last.
    pub(crate) folders: Vec<(String, Body)>,
    pub(crate) packages: Vec<Dependency>,
}

/// Gives the name and the content of each source file in a folder. It may stop once it has more
/// than the given number of bytes.
type List<'a> = dyn Fn(&str, usize) -> io::Result<BTreeMap<String, Vec<u8>>> + Sync + 'a;

impl Source {
    /// Reads the `.pp` files in a folder, and those of the components that they use.
    pub fn read(dir: &Path) -> Result<Source, Diagnostics> {
        Source::load(&|folder, remaining| {
            let (mut files, mut size) = (BTreeMap::new(), 0);
            for entry in std::fs::read_dir(dir.join(folder))? {
                let path = entry?.path();
                if size <= remaining
                    && path.extension().is_some_and(|it| it == "pp")
                    && path.is_file()
                {
                    let mut content = Vec::new();
                    size += std::fs::File::open(&path)?
                        .take(MAX_FILE_BYTES as u64 + 1)
                        .read_to_end(&mut content)?;
                    let name = path.file_name().unwrap_or_default().to_string_lossy();
                    files.insert(name.into_owned(), content);
                }
            }
            Ok(files)
        })
    }

    /// Parses files given by path and text, such as `main.pp` and `network/main.pp`.
    pub fn from_files<'a>(
        files: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Source, Diagnostics> {
        let files: Vec<_> = files
            .into_iter()
            .map(|(path, text)| (join("", path), text))
            .collect();
        Source::load(&|wanted, _| {
            let found = files.iter().filter_map(|(path, text)| {
                let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
                (folder == wanted).then(|| (name.to_owned(), text.as_bytes().to_vec()))
            });
            Ok(found.collect())
        })
    }

    /// The packages whose resources and functions the program names, as the engine's loader is
    /// to be asked for them.
    pub fn packages(&self) -> Vec<Dependency> {
        self.packages.clone()
    }

    fn load(list: &List) -> Result<Source, Diagnostics> {
        on_large_stack(|| {
            let mut loader = Loader {
                list,
                remaining: MAX_PROGRAM_BYTES,
                open: Vec::new(),
                folders: Vec::new(),
            };
            loader.folder(String::new(), &Location::start_of("."))?;
            let packages = needs::packages(&loader.folders)?;
            Ok(Source {
                folders: loader.folders,
                packages,
            })
        })
    }
}

struct Loader<'a> {
    list: &'a List<'a>,
    /// How many more bytes the program may have.
    remaining: usize,
    /// The folders that lead to the one being loaded.
    open: Vec<String>,
    folders: Vec<(String, Body)>,
}

impl Loader<'_> {
    fn folder(&mut self, path: String, used_at: &Location) -> Result<(), Diagnostics> {
        let refuse = |message: String| Diagnostics::from(Diagnostic::new(used_at, message));
        let shown = if path.is_empty() { "." } else { &path };
        if self.folders.iter().any(|(loaded, _)| *loaded == path) {
            return Ok(());
        } else if self.open.contains(&path) {
            return Err(refuse(format!(
                "the component in `{shown}` would contain itself"
            )));
        } else if self.open.len() > MAX_COMPONENT_DEPTH {
            return Err(refuse(format!(
                "components nest more than {MAX_COMPONENT_DEPTH} deep"
            )));
        } else if self.folders.len() >= MAX_FOLDERS {
            return Err(refuse(format!(
                "the program has more than {MAX_FOLDERS} folders"
            )));
        }
        let files = (self.list)(&path, self.remaining)
            .map_err(|error| refuse(format!("cannot read the folder `{shown}`: {error}")))?;
        let size: usize = files.values().map(Vec::len).sum();
        self.remaining = self.remaining.checked_sub(size).ok_or_else(|| {
            let limit = MAX_PROGRAM_BYTES >> 20;
            refuse(format!("the program's files come to more than {limit} MiB"))
        })?;
        if files.is_empty() && !path.is_empty() {
            return Err(refuse(format!("the folder `{shown}` has no .pp file")));
        }
        let (mut body, mut errors) = (Body::new(), Vec::new());
        for (name, content) in &files {
            match parse(&join(&path, name), content) {
                Ok(items) => body.extend(items),
                Err(error) => errors.push(error),
            }
        }
        if !errors.is_empty() {
            return Err(Diagnostics::new(errors));
        }
        self.open.push(path.clone());
        for item in &body {
            if let Item::Block(block) = item
                && block.kind == "component"
                && let [_, (source, location)] = &block.labels[..]
            {
                self.folder(join(&path, source), location)?;
            }
        }
        self.open.pop();
        self.folders.push((path, body));
        Ok(())
    }
}

fn parse(file: &str, content: &[u8]) -> Result<Body, Diagnostic> {
    if content.len() > MAX_FILE_BYTES {
        let message = format!(
            "the file is larger than {} MiB; split it",
            MAX_FILE_BYTES >> 20
        );
        return Err(Diagnostic::new(&Location::start_of(file), message));
    }
    let text = std::str::from_utf8(content).map_err(|error| {
        let valid = String::from_utf8_lossy(&content[..error.valid_up_to()]);
        let location = LineIndex::new(file, &valid).at(valid.len());
        Diagnostic::new(&location, "the file is not UTF-8; save it as that")
    })?;
    syntax::parse(file, text)
}

/// The shortest path to `relative` from `folder`, with `/` between its parts.
pub(crate) fn join(folder: &str, relative: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
