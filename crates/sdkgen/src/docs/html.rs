//! Drops the HTML in descriptions. What only looks like markup, such as `<name>`, stays as text.

use foldhash::HashSet;
use pulldown_cmark::{CowStr, Event};

/// `Html` follows the tags of one description.
pub(super) struct Html {
    /// The names that the description has an end tag for.
    closed: HashSet<String>,
    /// Whether this is inside a script or a style sheet.
    pub(super) hidden: bool,
    link: Option<String>,
}

fn tag_name(after_bracket: &str) -> String {
    let name = after_bracket
        .chars()
        .take_while(|c| !" \t\n/<>".contains(*c));
    name.take(16).collect::<String>().to_ascii_lowercase()
}

impl Html {
    pub(super) fn new(description: &str) -> Html {
        let tags = description.split('<').skip(1);
        Html {
            closed: (tags.filter_map(|tag| tag.strip_prefix('/')).map(tag_name)).collect(),
            hidden: false,
            link: None,
        }
    }

    /// Returns what to show for one tag or comment.
    pub(super) fn tag(&mut self, tag: &str) -> Option<Event<'static>> {
        let text = |text: String| Some(Event::Text(CowStr::from(text)));
        let is_end = tag.starts_with("</");
        let name = tag_name(tag.trim_start_matches(['<', '/']));
        let is_markup = self.closed.contains(&name) || tag.contains("=\"");
        match &*name {
            "script" | "style" if is_markup => {
                self.hidden = !is_end && self.closed.contains(&name);
                None
            }
            _ if self.hidden || tag.starts_with("<!--") => None,
            "br" | "hr" | "p" | "div" | "ul" | "ol" | "li" | "tr" | "dt" | "dd" => {
                Some(Event::HardBreak)
            }
            "td" | "th" => text(" ".into()),
            "a" if is_end => text(format!(" ({})", self.link.take()?)),
            "a" if is_markup => {
                let url = tag.split(['"', '\'']).find(|part| super::is_web(part));
                self.link = url.map(Into::into);
                None
            }
            "b" | "i" | "u" | "em" | "strong" | "span" | "img" | "wbr" => None,
            // These are also words that people put between brackets as placeholders.
            "code" | "pre" | "tt" | "sub" | "sup" | "table" | "thead" | "tbody" | "dl" | "h1"
            | "h2" | "h3" | "h4" | "h5" | "h6" | "details" | "summary" | "blockquote" | "note"
            | "important" | "pulumi-chooser" | "pulumi-choosable"
                if is_markup =>
            {
                None
            }
            _ => text(tag.into()),
        }
    }
}
