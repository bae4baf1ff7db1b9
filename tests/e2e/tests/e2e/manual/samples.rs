//! The check that each block of a page gets.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use testbed::{Project, checkout};

use super::page::{self, Block, Mark, Page};
use super::{none_of, rustdoc};

/// Where the Rust that the tests compile is, if it is not in a library.
const COMPILED: [&str; 2] = ["examples/", "tests/e2e/"];

/// Checks a block as far as that needs no build.
fn check(block: &Block) -> Result<()> {
    let text = &block.text;
    match (block.language(), &block.mark) {
        (language, Some(Mark::Quotes(path))) => {
            let compiled = COMPILED.iter().any(|folder| path.starts_with(folder));
            let compiled = compiled && path.ends_with(".rs");
            ensure!(language != "rust" || compiled, "no test compiles {path}");
            let squeezed = |text: &str| text.split_whitespace().collect::<String>();
            let source = squeezed(&page::read(path)?);
            let quoted = text.split('…').all(|part| source.contains(&squeezed(part)));
            ensure!(quoted, "this is not in {path}: {text}");
        }
        ("json", _) => drop(serde_json::from_str::<serde_json::Value>(text)?),
        ("toml", _) => drop(text.parse::<toml_edit::DocumentMut>()?),
        ("yaml", _) => drop(pulumi_files::yaml::parse(text)?),
        // `unbuilt` has the first, and `commands` the second. The others are no code.
        ("rust" | "sh" | "text" | "mermaid", _) => {}
        ("", _) => bail!("name this block's language"),
        (language, _) => bail!("nothing checks `{language}`: quote a file that CI does check"),
    }
    Ok(())
}

/// The Rust blocks that are neither quoted nor doctests.
fn unbuilt(pages: Vec<Page>, doctested: &BTreeSet<String>) -> Vec<Block> {
    let mut unbuilt = Vec::new();
    for page in pages {
        let is_doctest = |block: &Block| {
            doctested.contains(&page.path) && matches!(&*block.info, "rust" | "rust,no_run")
        };
        unbuilt.extend(page.blocks.into_iter().filter(|block| {
            let is_quoted = matches!(block.mark, Some(Mark::Quotes(_)));
            block.language() == "rust" && !is_quoted && !is_doctest(block)
        }));
    }
    unbuilt
}

/// The SDKs that a sample is compiled with.
#[derive(PartialEq)]
pub enum Sdks {
    Ours,
    /// Its schema is in the corpus.
    Aws,
}

/// Compiles the samples for these SDKs, and any other `modules`, in one crate with no warning.
pub fn compile(project: &Project, sdks: Sdks, modules: &[(&str, &str)]) -> Result<()> {
    let mut samples = unbuilt(page::all()?, &rustdoc::doctested_pages()?);
    samples.retain(|sample| sample.text.contains("pulumi_aws") == (sdks == Sdks::Aws));
    ensure!(!samples.is_empty(), "the manual has no such sample");

    // Each file is named after its sample's page and line, so the compiler's messages are too.
    let samples = samples.iter().map(|it| (&*it.place, &*it.text));
    let mut main = String::from("#![deny(warnings)]\n#![allow(dead_code)]\nfn main() {}\n");
    for (place, text) in samples.chain(modules.iter().copied()) {
        let name = (place.to_lowercase()).replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        project.write(&format!("examples/manual/{name}.rs"), text)?;
        main += &format!("mod {name};\n");
    }
    project.write("examples/manual/main.rs", main)?;
    project.cargo(&["build", "--example=manual"])?.ok()?;
    Ok(())
}

#[test]
fn every_quotation_is_in_its_file_and_all_data_parses() -> Result<()> {
    let blocks = page::all()?.into_iter().flat_map(|page| page.blocks);
    let faults = blocks.filter_map(|block| check(&block).context(block.place).err());
    none_of(faults.map(|fault| format!("{fault:#}")))
}

#[test]
fn a_block_that_nothing_vouches_for_is_refused() -> Result<()> {
    let demo = "<!-- quotes examples/demo/src/main.rs -->\n";
    for (text, fault) in [
        ("```\nfn a() {}\n```", "name this block's language"),
        ("    fn a() {}", "name this block's language"),
        ("```rs\nfn a() {}\n```", "nothing checks `rs`"),
        ("```go\nfunc a() {}\n```", "nothing checks `go`"),
        ("```json\n{\n```", "EOF"),
        (
            "<!-- quotes README.md -->\n```rust\n```",
            "no test compiles",
        ),
        (&format!("{demo}```rust\nfn a() {{}}\n```"), "is not in"),
        (&format!("{demo}|a|b|\n|-|-|\n|`x`|`gone`|"), "rs: gone"),
    ] {
        let blocks = Page::parse("new.md", text)?.blocks;
        let error = check(&blocks[0]).unwrap_err().to_string();
        assert!(error.contains(fault), "{text}: {error}");
    }
    Ok(())
}

#[test]
fn ignore_spares_no_block_its_build() -> Result<()> {
    let text = "```rust\n```\n```rust,ignore\n```";
    let pages = vec![Page::parse("new.md", text)?, Page::parse("old.md", text)?];
    let unbuilt = unbuilt(pages, &BTreeSet::from(["old.md".into()]));
    let places: Vec<_> = unbuilt.iter().map(|block| &*block.place).collect();
    assert_eq!(places, ["new.md:1", "new.md:3", "old.md:3"]);
    Ok(())
}

/// A quotation of an example is worth only as much as the example's own test.
#[test]
fn every_example_has_a_test() -> Result<()> {
    let mut tests = String::new();
    for path in page::find("rs", &[])? {
        if path.contains("/tests/") {
            tests += &page::read(&path)?;
        }
    }
    let mut faults = Vec::new();
    for entry in std::fs::read_dir(checkout::root().join("examples"))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let uses = [format!("_example({name:?})"), format!("examples/{name}")];
        if entry.path().is_dir() && !uses.iter().any(|it| tests.contains(it)) {
            faults.push(format!("no test uses examples/{name}"));
        }
    }
    none_of(faults)
}
