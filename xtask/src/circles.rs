//! `cargo xtask circles`: fails if files in different folders of a crate import each other in a loop.
//!
//! A file imports the file that each of its paths leads to, in a `use` or inline. Tests do not
//! count. Nor does a path that ends in an enclosing module, such as `super::Shared` or the
//! re-export `crate::Error`, because a module and its children are one unit.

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
    let mut modules = BTreeMap::new();
    for file in files::list(src, &["tests", "tests.rs"])? {
        if let Some(name) = file.to_string_lossy().strip_suffix(".rs") {
            let mut module = Vec::from_iter(name.split(['/', '\\']).map(str::to_owned));
            module.pop_if(|last| last == "mod");
            modules.insert(module, file.clone());
        }
    }
    let mut imports = Imports::new();
    for (module, file) in &modules {
        let code = (files::read(&src.join(file))?.parse())
            .map_err(|error| anyhow!("{}: {error}", src.join(file).display()))?;
        let mut paths = Vec::new();
        collect_paths(code, module, None, &mut paths);
        for path in paths {
            let mut prefixes = (1..=path.len()).rev().map(|length| &path[..length]);
            if let Some((target, to)) = prefixes.find_map(|it| modules.get_key_value(it))
                && !module.starts_with(target)
            {
                let names = imports.entry(file.clone()).or_default().entry(to.clone());
                names.or_default().extend(path.get(target.len()).cloned());
            }
        }
    }
    Ok(imports)
}

/// Adds each path in `code` to `paths`. Inside the braces of a `use`, `prefix` is the path so far.
fn collect_paths(
    code: TokenStream,
    module: &[String],
    prefix: Option<&[String]>,
    paths: &mut Vec<ItemPath>,
) {
    let tokens = Vec::from_iter(code);
    let is = |token: &TokenTree, text: &str| token.to_string().replace(' ', "") == text;
    let is_block =
        |it: &TokenTree| matches!(it, TokenTree::Group(it) if it.delimiter() == Delimiter::Brace);
    let mut rest = &tokens[..];
    while let [first, after @ ..] = rest {
        rest = after;
        match (first, after) {
            (TokenTree::Punct(_), [attribute, ..]) if is(first, "#") => {
                if is(attribute, "[cfg(test)]") {
                    let end = rest.iter().position(|it| is_block(it) || is(it, ";"));
                    rest = &rest[end.unwrap_or_default()..][1..];
                }
            }
            (TokenTree::Ident(word), [name, TokenTree::Group(body), after @ ..])
                if word == "mod" =>
            {
                let inner = [module, &[name.to_string()]].concat();
                collect_paths(body.stream(), &inner, None, paths);
                rest = after;
            }
            (TokenTree::Ident(_), _) => {
                let mut path = prefix.unwrap_or(module).to_vec();
                let (mut segment, mut is_path) = (first, prefix.is_some());
                loop {
                    match segment {
                        TokenTree::Group(list) => {
                            break collect_paths(list.stream(), module, Some(&path), paths);
                        }
                        TokenTree::Ident(name) if name == "crate" => path.clear(),
                        TokenTree::Ident(name) if name == "super" => drop(path.pop()),
                        TokenTree::Ident(name) if name != "self" => path.push(name.to_string()),
                        _ => {}
                    }
                    match rest {
                        [a @ TokenTree::Punct(_), b, next, after @ ..]
                            if is(a, ":") && is(b, ":") =>
                        {
                            (segment, rest, is_path) = (next, after, true);
                        }
                        _ => break paths.extend(is_path.then_some(path)),
                    }
                }
            }
            (TokenTree::Group(group), _) => collect_paths(group.stream(), module, prefix, paths),
            _ => {}
        }
    }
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

    /// The circles of a crate in which `top.rs` imports `low/mod.rs`, which imports `low/leaf.rs`.
    fn circles_with_leaf(leaf: &str) -> Result<String> {
        let src = tempfile::tempdir()?;
        for (file, code) in [
            ("lib.rs", "mod low; mod top; pub use top::Top;"),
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
        let circle = "  low/leaf.rs -> top.rs: Top\n  low/mod.rs -> low/leaf.rs: Low\n  \
                      top.rs -> low/mod.rs: Low\n";
        for leaf in [
            "use crate::top::Top;",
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
            "use crate::Top; use super::Shared;",
            "use super::twin::Twin;",
        ] {
            assert_eq!(circles_with_leaf(leaf)?, "", "{leaf}");
        }
        Ok(())
    }
}
