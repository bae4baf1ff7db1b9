//! `cargo xtask circles` fails if files in different folders of a crate import each other in a loop.
//!
//! A file imports the file that defines each item that it names, in a `use` or inline, however the
//! item is re-exported on the way. Tests do not count. Nor does an item that an enclosing module
//! defines, such as `super::Shared`, because a module and its children are one unit.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use testbed::{checkout, files};

/// The path of a module or an item, from the crate's root.
type ItemPath = Vec<String>;

/// For each file, the files that it imports, and the names that it takes from each.
type Imports = BTreeMap<PathBuf, BTreeMap<PathBuf, BTreeSet<String>>>;

/// Checks every crate under `dir`, or in the whole checkout.
pub fn check(dir: Option<&Path>) -> Result<()> {
    let dir = dir.unwrap_or(checkout::root());
    let mut crates = files::list(dir, &["target", ".git"])?;
    crates.retain(|file| file.ends_with("Cargo.toml"));
    let sources = crates.iter().map(|it| dir.join(it).with_file_name("src"));
    let sources = Vec::from_iter(sources.filter(|src| src.is_dir()));
    ensure!(!sources.is_empty(), "{} holds no crate", dir.display());
    let mut report = String::new();
    for src in &sources {
        for circle in circles(&imports(src)?) {
            report += &format!("\nin {}:\n{circle}", src.display());
        }
    }
    ensure!(
        report.is_empty(),
        "an import circle spans two folders. Move what both sides need below both.\n{report}"
    );
    Ok(())
}

fn imports(src: &Path) -> Result<Imports> {
    let (mut modules, mut scan, mut named) = (BTreeMap::new(), Scan::default(), Vec::new());
    for file in files::list(src, &["tests", "tests.rs"])? {
        let name = file.to_string_lossy().into_owned();
        let Some(name) = name.strip_suffix(".rs") else {
            continue;
        };
        let mut module = Vec::from_iter(name.split(['/', '\\']).map(str::to_owned));
        module.pop_if(|last| last == "mod" || ["lib", "main"].contains(&name));
        let code = (files::read(&src.join(&file))?.parse())
            .map_err(|error| anyhow!("{}: {error}", src.join(&file).display()))?;
        scan.read(code, &module, None);
        named.extend(scan.paths.drain(..).map(|path| (module.clone(), path)));
        modules.insert(module, file);
    }
    // A function may be re-exported under the name of its own module.
    scan.uses.retain(|name, _| !modules.contains_key(name));
    let mut imports = Imports::new();
    for (module, path) in named {
        let path = scan.resolve(path);
        let mut prefixes = (1..=path.len()).rev().map(|length| &path[..length]);
        if let Some((target, to)) = prefixes.find_map(|it| modules.get_key_value(it))
            && !module.starts_with(target)
        {
            let from = imports.entry(modules[&module].clone()).or_default();
            let names = from.entry(to.clone()).or_default();
            names.extend(path.get(target.len()).cloned());
        }
    }
    Ok(imports)
}

/// The paths that have been found in a crate's code.
#[derive(Default)]
struct Scan {
    paths: Vec<ItemPath>,
    /// Each name that a `use` brings into a module, and the path that it stands for.
    uses: BTreeMap<ItemPath, ItemPath>,
}

impl Scan {
    /// Finds the paths in a module's code. Inside a `use`, `prefix` is the path so far.
    fn read(&mut self, code: TokenStream, module: &[String], prefix: Option<&[String]>) {
        let tokens = Vec::from_iter(code);
        let mut rest = &tokens[..];
        while let [first, after @ ..] = rest {
            rest = after;
            match (first, after) {
                (TokenTree::Punct(_), [next, ..]) if is(first, "#") && is(next, "[cfg(test)]") => {
                    let end = rest.iter().position(|it| is_block(it) || is(it, ";"));
                    rest = &rest[end.unwrap_or_default()..][1..];
                }
                (TokenTree::Ident(word), [name, TokenTree::Group(body), after @ ..])
                    if word == "mod" =>
                {
                    self.read(body.stream(), &[module, &[name.to_string()]].concat(), None);
                    rest = after;
                }
                (TokenTree::Ident(word), [next @ TokenTree::Ident(_), after @ ..])
                    if word == "use" =>
                {
                    rest = self.path(next, after, module, Some(module));
                }
                (TokenTree::Ident(_), _) => rest = self.path(first, rest, module, prefix),
                (TokenTree::Group(group), _) => self.read(group.stream(), module, prefix),
                _ => {}
            }
        }
    }

    /// Reads the path that starts with `segment`, and returns the tokens after it.
    fn path<'t>(
        &mut self,
        mut segment: &'t TokenTree,
        mut rest: &'t [TokenTree],
        module: &[String],
        prefix: Option<&[String]>,
    ) -> &'t [TokenTree] {
        let (mut path, mut is_path) = (prefix.unwrap_or(module).to_vec(), prefix.is_some());
        loop {
            match segment {
                TokenTree::Group(list) => {
                    self.read(list.stream(), module, Some(&path));
                    return rest;
                }
                TokenTree::Ident(name) if name == "crate" => path.clear(),
                TokenTree::Ident(name) if name == "super" => drop(path.pop()),
                TokenTree::Ident(name) if name != "self" => path.push(name.to_string()),
                _ => {}
            }
            match rest {
                [a @ TokenTree::Punct(_), b, next, after @ ..] if is(a, ":") && is(b, ":") => {
                    (segment, rest, is_path) = (next, after, true);
                }
                _ => break,
            }
        }
        if prefix.is_some() {
            let mut name = path.last().cloned().unwrap_or_default();
            if let [TokenTree::Ident(_), alias, after @ ..] = rest {
                (name, rest) = (alias.to_string(), after);
            }
            self.uses.insert([module, &[name]].concat(), path.clone());
        }
        self.paths.extend(is_path.then_some(path));
        rest
    }

    /// Follows a path through each `use` on its way. The limit ends `use anyhow::anyhow`.
    fn resolve(&self, mut path: ItemPath) -> ItemPath {
        for _ in 0..8 {
            let used = |length: usize| Some((length, self.uses.get(&path[..length])?));
            let Some((length, target)) = (1..=path.len()).find_map(used) else {
                break;
            };
            path = [&target[..], &path[length..]].concat();
        }
        path
    }
}

fn is(token: &TokenTree, text: &str) -> bool {
    token.to_string().replace(' ', "") == text
}

fn is_block(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

/// Describes each circle whose files lie in several folders, with a line for each of its imports.
fn circles(imports: &Imports) -> BTreeSet<String> {
    let reachable = |start| {
        let (mut seen, mut next) = (BTreeSet::new(), vec![start]);
        while let Some(file) = next.pop() {
            let targets = imports.get(file).into_iter().flat_map(BTreeMap::keys);
            next.extend(targets.filter(|target| seen.insert(*target)));
        }
        seen
    };
    let reach = BTreeMap::from_iter(imports.keys().map(|file| (file, reachable(file))));
    let describe = |file: &PathBuf| {
        let mut circle = reach[file].clone();
        circle.retain(|other| reach.get(other).is_some_and(|back| back.contains(file)));
        let mut lines = String::new();
        for from in &circle {
            for (to, names) in imports[*from].iter().filter(|it| circle.contains(it.0)) {
                let names = Vec::from_iter(names.iter().cloned()).join(", ");
                lines += &format!("  {} -> {}: {names}\n", from.display(), to.display());
            }
        }
        (circle.iter().any(|it| it.parent() != file.parent())).then_some(lines)
    };
    imports.keys().filter_map(describe).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// The circles of a crate in which `top.rs` imports `low/leaf.rs` through `low/mod.rs`.
    fn circles_with_leaf(leaf: &str) -> Result<String> {
        let src = tempfile::tempdir()?;
        for (file, code) in [
            (
                "lib.rs",
                "mod low; mod top; pub use top::{Top, Top as Peak};",
            ),
            ("top.rs", "use crate::low::Low;"),
            ("low/mod.rs", "mod leaf; mod twin; pub use leaf::Low;"),
            ("low/twin.rs", "use super::leaf::Low;"),
            ("low/leaf.rs", leaf),
        ] {
            files::write(&src.path().join(file), code)?;
        }
        Ok(String::from_iter(circles(&imports(src.path())?)))
    }

    #[test]
    fn every_spelling_of_an_import_closes_a_circle() -> Result<()> {
        let circle = "  low/leaf.rs -> top.rs: Top\n  top.rs -> low/leaf.rs: Low\n";
        for leaf in [
            "use crate::top::Top;",
            "use crate::Top;",
            "use crate::Peak as Summit;",
            "use crate::{Error, top::{self, Top}};",
            "use super::super::top::Top;",
            "fn f(a: crate::top::Top) {}",
            "macro_rules! m { () => { $crate::top::Top::new::<u8>() }; }",
            "mod inner { use super::super::super::top::Top; }",
            "#[cfg(test)] mod tests; use crate::top::Top;",
        ] {
            assert_eq!(circles_with_leaf(leaf)?, circle, "{leaf}");
        }
        Ok(())
    }

    #[test]
    fn tests_text_parents_and_loops_inside_one_folder_do_not_count() -> Result<()> {
        for leaf in [
            "#[cfg(test)] mod tests { use crate::top::Top; }",
            "/// See [`crate::top::Top`].\nconst A: &str = \"crate::top::Top\";",
            "use crate::Shared; use super::Shared; use anyhow::anyhow;",
            "use super::twin::Twin;",
        ] {
            assert_eq!(circles_with_leaf(leaf)?, "", "{leaf}");
        }
        Ok(())
    }
}
