//! Parses, prints and matches property paths.

use std::fmt::{self, Write};
use std::str::FromStr;

/// The way to a value inside a resource's properties, such as `rules[0].tags["a.b"]`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct PropertyPath(pub Vec<Segment>);

/// One step of a [`PropertyPath`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Segment {
    /// A field of an object, or a key of a map.
    Key(String),
    /// An item of a list.
    Index(usize),
    /// Every item or field.
    Each,
}

impl PropertyPath {
    /// This path with one more step.
    #[must_use]
    pub fn join(&self, segment: Segment) -> PropertyPath {
        PropertyPath(self.0.iter().cloned().chain([segment]).collect())
    }

    /// Whether `path` is at or beneath this one, in which `*` matches any one step.
    #[inline]
    pub fn covers(&self, path: &PropertyPath) -> bool {
        let mut steps = self.0.iter().zip(&path.0);
        self.0.len() <= path.0.len() && steps.all(|(ours, it)| *ours == Segment::Each || ours == it)
    }
}

impl fmt::Display for PropertyPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Index(index) => write!(f, "[{index}]")?,
                Segment::Each if position == 0 => f.write_char('*')?,
                Segment::Each => f.write_str("[*]")?,
                Segment::Key(key) if needs_no_quotes(key) && position == 0 => f.write_str(key)?,
                Segment::Key(key) if needs_no_quotes(key) => write!(f, ".{key}")?,
                Segment::Key(key) => write!(f, "[\"{}\"]", escape(key))?,
            }
        }
        Ok(())
    }
}

/// The engine knows one escape, for the quote. A backslash before anything else is itself.
pub(crate) fn escape(key: &str) -> String {
    key.replace('"', "\\\"")
}

fn needs_no_quotes(key: &str) -> bool {
    // Between quotes, a backslash at the end would escape the closing one.
    if key.ends_with('\\') {
        return !key.contains(['.', '[']);
    }
    key.starts_with(|first: char| !first.is_ascii_digit())
        && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Text that is not a property path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathError {
    path: String,
    reason: &'static str,
}

impl fmt::Display for PathError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` is not a property path: {}", self.path, self.reason)
    }
}

impl std::error::Error for PathError {}

impl FromStr for PropertyPath {
    type Err = PathError;

    fn from_str(path: &str) -> Result<PropertyPath, PathError> {
        let mut segments = Vec::new();
        let mut rest = path;
        loop {
            let next = match rest.strip_prefix('[') {
                Some(inside) => bracketed(inside),
                None if segments.is_empty() => unquoted(rest),
                None => rest
                    .strip_prefix('.')
                    .ok_or("`.` or `[` must follow `]`")
                    .and_then(unquoted),
            };
            let (segment, after) = next.map_err(|reason| PathError {
                path: path.to_owned(),
                reason,
            })?;
            segments.push(segment);
            rest = after;
            if rest.is_empty() {
                return Ok(PropertyPath(segments));
            }
        }
    }
}

type Parsed<'a> = Result<(Segment, &'a str), &'static str>;

fn unquoted(text: &str) -> Parsed<'_> {
    match text.split_at(text.find(['.', '[']).unwrap_or(text.len())) {
        ("", _) => Err("a name is missing"),
        ("*", rest) => Ok((Segment::Each, rest)),
        (key, rest) => Ok((Segment::Key(key.to_owned()), rest)),
    }
}

fn bracketed(text: &str) -> Parsed<'_> {
    let Some(quoted) = text.strip_prefix('"') else {
        return match text.split_once(']').ok_or("a `[` is not closed")? {
            ("*", rest) => Ok((Segment::Each, rest)),
            (index, rest) => match index.parse() {
                Ok(index) => Ok((Segment::Index(index), rest)),
                Err(_) => Err("brackets hold an index, `*` or a quoted key"),
            },
        };
    };
    let mut key = String::new();
    let mut chars = quoted.chars();
    loop {
        match chars.next().ok_or("a quote is not closed")? {
            '\\' if chars.as_str().starts_with('"') => key.extend(chars.next()),
            '"' => break,
            other => key.push(other),
        }
    }
    let rest = chars
        .as_str()
        .strip_prefix(']')
        .ok_or("a `[` is not closed")?;
    Ok((Segment::Key(key), rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_prints_as_it_was_written() {
        for text in [
            "a",
            "*",
            "a.b[0][*].c",
            r"a\.b\[0]",
            r#"["1st"]["a.b"]["say \"hi\""]"#,
        ] {
            assert_eq!(text.parse::<PropertyPath>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn a_pattern_covers_what_is_at_or_beneath_it() {
        let pattern: PropertyPath = "rules[*].port".parse().unwrap();
        let covers = |path: &str| pattern.covers(&path.parse().unwrap());
        assert!(covers("rules[1].port") && covers("rules.web.port.from"));
        assert!(!covers("rules[1]") && !covers("rules[1].host"));
    }

    #[test]
    fn a_broken_path_says_why() {
        for (text, reason) in [
            ("", "a name is missing"),
            ("a..b", "a name is missing"),
            ("a[0", "a `[` is not closed"),
            ("a[x]", "brackets hold an index, `*` or a quoted key"),
            ("a[\"x", "a quote is not closed"),
            ("a[0]b", "`.` or `[` must follow `]`"),
        ] {
            assert_eq!(text.parse::<PropertyPath>().unwrap_err().reason, reason);
        }
    }
}
