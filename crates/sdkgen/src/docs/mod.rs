//! Converts a schema's descriptions to rustdoc.
//!
//! Descriptions are written for Pulumi's website, in Markdown with HTML and markers of its own.
//! They are parsed and written again, so that the result has no HTML, no link that rustdoc would
//! try to resolve, no other language's examples and nothing that runs as a doctest.

mod fast_path;
mod html;
mod source;
#[cfg(test)]
mod tests;
mod writer;

use pulldown_cmark::{
    CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd, TextMergeStream,
};

use crate::Example;
use html::Html;
use writer::Writer;

/// Returns a description as Markdown for rustdoc. It is empty, or ends with a line break.
pub(crate) fn markdown(description: &str) -> String {
    let source = source::prepare(description);
    let events = fast_path::events(&source).unwrap_or_else(|| parse(&source));
    write(events, source.len())
}

fn parse(source: &str) -> Vec<Event<'_>> {
    let mut filter = Filter {
        html: Html::new(source),
        events: Vec::new(),
        headings: Vec::new(),
    };
    filter.read(source, false, |event| event);
    filter.drop_emptied_headings(HeadingLevel::H1);
    filter.events
}

fn write(events: Vec<Event>, bytes: usize) -> String {
    let mut writer = Writer::with_capacity(bytes + 16);
    TextMergeStream::new(events.into_iter()).for_each(|event| writer.event(event));
    writer.finish()
}

/// Returns the first paragraph of converted Markdown, if it starts with one, and the rest.
pub(crate) fn split_summary(markdown: &str) -> (&str, &str) {
    if markdown.starts_with(['#', '>', '|', '-'])
        || markdown.starts_with("```")
        || markdown
            .trim_start_matches(|c: char| c.is_ascii_digit())
            .starts_with(". ")
    {
        return ("", markdown);
    }
    let mut ends = markdown.match_indices('\n');
    let split =
        ends.find_map(|(end, _)| Some((&markdown[..end], markdown[end..].strip_prefix("\n\n")?)));
    split.unwrap_or((markdown, ""))
}

/// Returns a deprecation message for the compiler to show, without Pulumi's markers.
pub(crate) fn note(message: &str) -> String {
    source::prepare(message).trim().into()
}

/// Returns plain text as Markdown that shows it unchanged, on one line.
pub(crate) fn plain(text: &str) -> String {
    inline(Event::Text(text.into()))
}

/// Returns text as a Markdown code span.
pub(crate) fn code(text: &str) -> String {
    inline(Event::Code(text.into()))
}

fn inline(event: Event) -> String {
    let mut writer = Writer::default();
    writer.event(event);
    writer.finish().trim_end().into()
}

/// Returns the section that shows Rust examples.
pub(crate) fn examples(examples: &[Example]) -> String {
    let mut text = String::from("## Examples\n");
    for example in examples {
        if !example.title.is_empty() {
            text.push_str(&format!("\n### {}\n", plain(&example.title)));
        }
        let mut writer = Writer::default();
        writer.code_block("rust,ignore", &example.code);
        text.push('\n');
        text.push_str(&writer.finish());
    }
    text
}

fn is_web(url: &str) -> bool {
    url.starts_with("https://") || url.starts_with("http://")
}

fn language(kind: &CodeBlockKind) -> String {
    match kind {
        CodeBlockKind::Fenced(info) => info.split([' ', ',']).next().unwrap_or("").to_lowercase(),
        CodeBlockKind::Indented => String::new(),
    }
}

fn is_foreign_example(language: &str, code: &str) -> bool {
    match language {
        "typescript" | "ts" | "javascript" | "js" | "python" | "py" | "go" | "golang"
        | "csharp" | "c#" | "cs" | "fsharp" | "java" | "hcl" | "terraform" | "tf" | "pulumi" => {
            true
        }
        // YAML is a Pulumi language, and also how people show data.
        "yaml" | "yml" => (code.lines())
            .any(|line| line.starts_with("resources:") || line.starts_with("variables:")),
        _ => false,
    }
}

struct Heading {
    level: HeadingLevel,
    /// Where it starts among the events.
    index: usize,
    had_example: bool,
}

struct Filter<'a> {
    html: Html,
    events: Vec<Event<'a>>,
    /// The latest headings, which have nothing under them yet.
    headings: Vec<Heading>,
}

impl<'a> Filter<'a> {
    /// Filters the events of `source`. `keep` makes one outlive a `source` that is not the
    /// description.
    fn read<'s>(&mut self, source: &'s str, in_html: bool, keep: fn(Event<'s>) -> Event<'a>) {
        let mut parser = Parser::new_ext(source, Options::ENABLE_TABLES);
        let mut in_heading = false;
        while let Some(event) = parser.next() {
            let event = match event {
                Event::Start(Tag::CodeBlock(kind)) => {
                    self.code_block(kind.into_static(), block_text(&mut parser));
                    continue;
                }
                Event::Start(Tag::HtmlBlock) if !in_html => {
                    // With a word before each line, the tags are inline and the rest is Markdown.
                    let block = block_text(&mut parser);
                    let lines = block
                        .lines()
                        .map(|line| format!("\u{feff}{}\n", line.trim()));
                    self.read(&lines.collect::<String>(), true, Event::into_static);
                    continue;
                }
                Event::Html(tag) | Event::InlineHtml(tag) => match self.html.tag(&tag) {
                    Some(event) => event,
                    None => continue,
                },
                Event::Text(_) | Event::Code(_) if self.html.hidden => continue,
                event => keep(event),
            };
            match &event {
                Event::Start(Tag::Heading { level, .. }) => {
                    self.drop_emptied_headings(*level);
                    self.headings.push(Heading {
                        level: *level,
                        index: self.events.len(),
                        had_example: false,
                    });
                    in_heading = true;
                }
                Event::End(TagEnd::Heading(_)) => in_heading = false,
                _ if !in_heading => self.headings.clear(),
                _ => {}
            }
            self.events.push(event);
        }
    }

    fn code_block(&mut self, kind: CodeBlockKind<'static>, code: String) {
        if is_foreign_example(&language(&kind), &code) {
            self.headings.iter_mut().for_each(|h| h.had_example = true);
        } else if !self.html.hidden {
            self.headings.clear();
            self.events.extend([
                Event::Start(Tag::CodeBlock(kind)),
                Event::Text(code.into()),
                Event::End(TagEnd::CodeBlock),
            ]);
        }
    }

    /// Ends the sections at `level` and below. One that held only examples goes with them.
    fn drop_emptied_headings(&mut self, level: HeadingLevel) {
        while let Some(heading) = self.headings.pop_if(|heading| heading.level >= level) {
            if !heading.had_example {
                return self.headings.clear();
            }
            self.events.truncate(heading.index);
        }
    }
}

/// Returns the text of the code or HTML block that has just started.
fn block_text(parser: &mut Parser) -> String {
    let mut text = String::new();
    while let Some(Event::Text(part) | Event::Html(part)) = parser.next() {
        text.push_str(&part);
    }
    text
}
