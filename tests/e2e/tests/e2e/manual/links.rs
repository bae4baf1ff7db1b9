//! Links between pages, and from code to pages.

use testbed::{Result, checkout, files};

use super::none_of;
use super::page::{self, Page};

/// The links of a page that lead to no file of the checkout, or to no heading in it.
fn broken(page: &Page) -> Result<Vec<String>> {
    let here = checkout::root().join(&page.path);
    let mut broken = Vec::new();
    for (place, link) in page.links.iter().filter(|(_, to)| !to.contains("://")) {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let target = here.with_file_name(file);
        let found = match (file, anchor) {
            ("", _) => page.anchors.contains(anchor),
            (_, "") => target.exists(),
            _ if !target.is_file() => false,
            _ => (Page::parse(file, &files::read(&target)?)?.anchors).contains(anchor),
        };
        if !found {
            broken.push(format!("{place}: nothing is at {link}"));
        }
    }
    Ok(broken)
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() -> Result<()> {
    let broken: Result<Vec<_>> = page::all()?.iter().map(broken).collect();
    none_of(broken?.concat())
}

#[test]
fn a_missing_file_or_heading_is_found() -> Result<()> {
    let text = "# A `b`, c\n[a](#a-b-c) [b](../README.md#install) [c](../examples)\n\n\
                [d](#gone) [e](gone.md) [f](../README.md#gone)";
    let expected = ["#gone", "gone.md", "../README.md#gone"];
    let expected = expected.map(|link| format!("docs/new.md:4: nothing is at {link}"));
    assert_eq!(broken(&Page::parse("docs/new.md", text)?)?, expected);
    Ok(())
}

#[test]
fn the_readme_leads_to_every_page() -> Result<()> {
    let links = Page::load("README.md")?.links;
    let pages = page::all()?.into_iter().map(|page| page.path);
    let lost = pages.filter(|it| it.starts_with("docs/") && !links.iter().any(|(_, to)| to == it));
    none_of(lost.map(|path| format!("README.md has no link to {path}")))
}

#[test]
fn every_page_that_the_code_names_exists() -> Result<()> {
    let mut faults = Vec::new();
    for path in super::rustdoc::sources()? {
        let source = page::read(&path)?;
        let words = source.split(|c: char| !c.is_alphanumeric() && !"/-_.".contains(c));
        for word in words.map(|word| word.trim_end_matches('.')) {
            let is_page = word.starts_with("docs/") && word.ends_with(".md");
            if is_page && !checkout::root().join(word).exists() {
                faults.push(format!("{path} names {word}, which does not exist"));
            }
        }
    }
    none_of(faults)
}
