//! Finds the paths into an SDK that a package's code names.
//!
//! It reads tokens, so it sees inside `new!`, and it takes each `use` to hold in the whole package.
//! So it may find too much, which only compiles more, or too little, which rustc then reports.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, anyhow};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use walkdir::{DirEntry, WalkDir};

use crate::{files, manifest};

/// How many times a name may be imported from another import.
const IMPORT_DEPTH: usize = 4;

/// A path's identifiers, without `r#`.
pub type Segments = Vec<String>;

/// The paths in some code, as they are written.
#[derive(Default)]
pub struct Mentions {
    paths: BTreeSet<Segments>,
    /// The name that each import gives, and its path.
    imports: BTreeSet<(String, Segments)>,
    globs: BTreeSet<Segments>,
}

impl Mentions {
    /// Reads the Rust files of the package in `dir`. Returns a warning for each that it cannot.
    pub fn of_package(dir: &Path) -> (Mentions, Vec<String>) {
        let is_foreign = |entry: &DirEntry| {
            let holds = |name| entry.path().join(name).is_file();
            entry.file_name().to_string_lossy().starts_with('.')
                || entry.file_type().is_dir()
                    && [manifest::FILE, "CACHEDIR.TAG"].into_iter().any(holds)
        };
        let walk = WalkDir::new(dir).min_depth(1).sort_by_file_name();
        let (mut mentions, mut warnings) = (Mentions::default(), Vec::new());
        for entry in walk
            .into_iter()
            .filter_entry(|it| !is_foreign(it))
            .flatten()
        {
            let path = entry.path();
            if path.extension().is_some_and(|it| it == "rs")
                && path.is_file()
                && let Err(error) = files::read_text(path).and_then(|code| mentions.read(&code))
            {
                let file = files::relative(dir, path);
                warnings.push(format!("nothing was turned on for {file}: {error:#}"));
            }
        }
        (mentions, warnings)
    }

    /// Adds the paths in one file's code.
    pub fn read(&mut self, code: &str) -> Result<()> {
        let stream: TokenStream = (code.parse())
            .map_err(|_| anyhow!("it has a bracket, a string or a comment that is not closed"))?;
        // Each run of tokens comes with the path that it continues, if it is a list in a `use`.
        let mut runs = vec![(stream, None::<Segments>)];
        while let Some((run, prefix)) = runs.pop() {
            let (mut path, mut is_import) = (Segments::new(), prefix.is_some());
            let (mut colons, mut tokens) = (0, run.into_iter());
            let whole = |path: &mut Segments| {
                let own = std::mem::take(path);
                (!own.is_empty()).then(|| [prefix.as_deref().unwrap_or_default(), &own].concat())
            };
            while let Some(token) = tokens.next() {
                match token {
                    TokenTree::Punct(it) if it.as_char() == ':' => {
                        colons += 1;
                        continue;
                    }
                    TokenTree::Ident(it) if it == "use" || it == "extern" => {
                        path.clear();
                        is_import = true;
                    }
                    TokenTree::Ident(it) if it == "as" && is_import => {
                        let name = tokens.next().map(|name| plain(&name));
                        self.add(whole(&mut path), true, name);
                    }
                    TokenTree::Ident(_) => {
                        if colons != 2 {
                            self.add(whole(&mut path), false, None);
                        }
                        path.push(plain(&token));
                    }
                    TokenTree::Punct(it) if it.as_char() == '*' && is_import => {
                        let glob = whole(&mut path).or_else(|| prefix.clone());
                        self.globs.extend(glob.clone());
                        self.paths.extend(glob);
                    }
                    TokenTree::Group(it) if is_import && it.delimiter() == Delimiter::Brace => {
                        let start = whole(&mut path).or_else(|| prefix.clone());
                        runs.push((it.stream(), Some(start.unwrap_or_default())));
                    }
                    other => {
                        self.add(whole(&mut path), is_import, None);
                        match other {
                            TokenTree::Group(it) => runs.push((it.stream(), None)),
                            TokenTree::Punct(it) if it.as_char() == ',' => {}
                            _ => is_import = false,
                        }
                    }
                }
                colons = 0;
            }
            self.add(whole(&mut path), is_import, None);
        }
        Ok(())
    }

    fn add(&mut self, path: Option<Segments>, is_import: bool, name: Option<String>) {
        let Some(mut path) = path else { return };
        path.retain(|it| !matches!(&**it, "crate" | "self" | "super"));
        if is_import && let Some(name) = name.or_else(|| path.last().cloned()) {
            self.imports.insert((name, path.clone()));
        }
        self.paths.insert(path);
    }

    /// Lists the paths that lead into the crate `library`, from its root.
    pub fn within(&self, library: &str) -> BTreeSet<Segments> {
        let mut known = BTreeMap::from([(library, BTreeSet::from([Segments::new()]))]);
        let resolve = |known: &BTreeMap<&str, BTreeSet<Segments>>, path: &[String]| {
            let (first, rest) = path.split_first()?;
            let bases = known.get(&**first)?.iter();
            Some(Vec::from_iter(bases.map(|base| [base, rest].concat())))
        };
        for _ in 0..IMPORT_DEPTH {
            let mut next = known.clone();
            for (name, path) in &self.imports {
                if let Some(found) = resolve(&known, path) {
                    next.entry(name).or_default().extend(found);
                }
            }
            known = next;
        }

        let resolved = |paths: &BTreeSet<Segments>| {
            BTreeSet::from_iter(paths.iter().filter_map(|it| resolve(&known, it)).flatten())
        };
        // A variable may have the name of a module.
        let is_word = |name: &str| name.chars().all(|c| c.is_lowercase() || c.is_numeric());
        let is_variable = |path: &[String]| matches!(path, [only] if is_word(only));
        let mut found = resolved(&self.paths);
        for glob in resolved(&self.globs) {
            let paths = self.paths.iter().filter(|path| !is_variable(path));
            found.extend(paths.map(|path| [&glob[..], path].concat()));
        }
        found
    }
}

fn plain(identifier: &TokenTree) -> String {
    identifier.to_string().trim_start_matches("r#").to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(code: &str) -> Vec<String> {
        let mut mentions = Mentions::default();
        mentions.read(code).unwrap();
        let paths = mentions.within("sdk").into_iter();
        paths.map(|path| path.join("::")).collect()
    }

    #[test]
    fn a_path_is_found_however_it_is_imported() {
        for code in [
            "let a: ::sdk::ec2::Vpc;",
            "fn f(a:sdk::ec2::Vpc) {}",
            "use sdk::{ec2, s3}; new!(ec2::Vpc { a: [{ b: 1 }] });",
            "use sdk::{ec2::{self, Subnet}}; f(ec2::Vpc);",
            "use sdk::ec2::{Subnet, Vpc as Network};",
            "pub use ::sdk as aws; use aws::ec2 as net; crate::net::Vpc",
            "use {sdk::{ec2::{self as net}}}; net::Vpc",
            "use sdk::ec2::*; Vpc",
            "extern crate sdk as amazon; amazon::ec2::Vpc",
            "use sdk::{*}; if a { ec2::Vpc }",
            "fn f() -> impl Sized + use<> { sdk::r#ec2::Vpc }",
            "\u{feff}use sdk::ec2;\r\nuse a::a; return ec2::Vpc as u8;",
        ] {
            assert!(found(code).contains(&"ec2::Vpc".into()), "{code}");
        }
    }

    #[test]
    fn comments_strings_variables_and_other_crates_name_nothing() {
        let code = "// sdk::ec2::Vpc\nuse other::ec2; f(\"sdk::s3\", ec2::Vpc);";
        assert_eq!(found(code), [""; 0]);
        assert!(!found("use sdk::*; let batch = 1;").contains(&"batch".into()));
    }

    #[test]
    fn only_the_packages_own_files_count_and_a_broken_one_is_named() -> Result<()> {
        let dir = tempfile::tempdir()?;
        for (name, text) in [
            ("src/a b/net.rs", "sdk::own"),
            ("src/half.rs", "fn f() { sdk::half"),
            ("inner/Cargo.toml", ""),
            ("inner/src/lib.rs", "sdk::inner"),
            ("target/CACHEDIR.TAG", ""),
            ("target/out.rs", "sdk::built"),
        ] {
            files::write(&dir.path().join(name), text.as_bytes())?;
        }
        let (mentions, warnings) = Mentions::of_package(dir.path());
        assert_eq!(Vec::from_iter(mentions.within("sdk")), [["own"]]);
        assert!(matches!(&warnings[..], [only] if only.contains("src/half.rs")));
        Ok(())
    }
}
