//! A page, as its blocks, links and headings.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use testbed::{checkout, files};

#[derive(Default)]
pub struct Page {
    /// From the top of the checkout, with `/`.
    pub path: String,
    pub blocks: Vec<Block>,
    /// Each link's place and target.
    pub links: Vec<(String, String)>,
    pub anchors: BTreeSet<String>,
}

/// A block of code, or a span of code in the last column of a marked table.
pub struct Block {
    /// `page:line`.
    pub place: String,
    /// What follows its fence, such as `rust,no_run`. A table's span has `rust`.
    pub info: String,
    pub text: String,
    pub mark: Option<Mark>,
}

/// A comment before a block, which says how to check it.
#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    Quotes(String),
    Saves(String),
    Run,
    Prints,
}

impl Block {
    pub fn language(&self) -> &str {
        self.info.split([',', ' ']).next().unwrap_or_default()
    }
}

impl Mark {
    fn parse(comment: &str) -> Result<Mark> {
        Ok(match comment.split_whitespace().collect::<Vec<_>>()[..] {
            ["<!--", "quotes", path, "-->"] => Mark::Quotes(path.into()),
            ["<!--", "saves", path, "-->"] => Mark::Saves(path.into()),
            ["<!--", "run", "-->"] => Mark::Run,
            ["<!--", "prints", "-->"] => Mark::Prints,
            _ => bail!("no check understands {comment}"),
        })
    }
}

/// The files with this extension, from the top of the checkout and with `/`.
pub fn find(extension: &str, skip: &[&str]) -> Result<Vec<String>> {
    let skip = [&[".git", "target", "node_modules"], skip].concat();
    Ok((files::list(checkout::root(), &skip)?.iter())
        .filter(|path| path.extension().is_some_and(|it| it == extension))
        .map(|path| path.to_string_lossy().replace('\\', "/"))
        .collect())
}

pub fn read(path: &str) -> Result<String> {
    files::read(&checkout::root().join(path))
}

pub fn all() -> Result<Vec<Page>> {
    let paths = find("md", &["sdks"])?;
    paths.iter().map(|path| Page::load(path)).collect()
}

impl Page {
    pub fn load(path: &str) -> Result<Page> {
        Page::parse(path, &read(path)?)
    }

    pub fn parse(path: &str, text: &str) -> Result<Page> {
        let mut page = Page {
            path: path.into(),
            ..Page::default()
        };
        let mut mark = None;
        // The text since a heading or a block began, and the spans since a cell did.
        let (mut words, mut spans) = (String::new(), Vec::new());
        let mut info = String::new();
        for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
            let place = || format!("{path}:{}", text[..range.start].matches('\n').count() + 1);
            match event {
                Event::Html(html) if html.starts_with("<!--") => {
                    mark = Some(Mark::parse(&html).with_context(place)?);
                }
                Event::Start(Tag::Paragraph | Tag::Heading { .. }) => {
                    ensure!(mark.is_none(), "{}: a mark must precede a block", place());
                    words.clear();
                }
                Event::End(TagEnd::Heading(_)) => page.add_anchor(&words),
                Event::Start(Tag::CodeBlock(kind)) => {
                    words.clear();
                    info = match kind {
                        CodeBlockKind::Fenced(info) => info.into_string(),
                        CodeBlockKind::Indented => String::new(),
                    };
                }
                Event::End(TagEnd::CodeBlock) => page.blocks.push(Block {
                    place: place(),
                    info: info.clone(),
                    text: words.clone(),
                    mark: mark.take(),
                }),
                Event::Start(Tag::TableCell) => spans.clear(),
                Event::End(TagEnd::TableRow) if mark.is_some() => {
                    page.blocks.extend(spans.drain(..).map(|text| Block {
                        place: place(),
                        info: "rust".into(),
                        text,
                        mark: mark.clone(),
                    }));
                }
                Event::End(TagEnd::Table) => mark = None,
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push((place(), dest_url.into_string()));
                }
                Event::Text(text) => words.push_str(&text),
                Event::Code(code) => {
                    words.push_str(&code);
                    spans.push(code.into_string());
                }
                _ => {}
            }
        }
        Ok(page)
    }

    /// Names a heading as GitHub does.
    fn add_anchor(&mut self, heading: &str) {
        let mut slug = heading.to_lowercase().replace(' ', "-");
        slug.retain(|c| c.is_alphanumeric() || c == '-' || c == '_');
        let (mut anchor, mut repeats) = (slug.clone(), 0);
        while !self.anchors.insert(anchor) {
            repeats += 1;
            anchor = format!("{slug}-{repeats}");
        }
    }
}
