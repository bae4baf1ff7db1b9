//! Keeps what `toml_edit` would drop in an edit: line ends, and the comments of what is removed.

use std::collections::{HashMap, VecDeque};

use toml_edit::{Array, Decor, RawString, TableLike};

/// Gives an edited text the original's byte order mark and line ends. Each line that stays keeps its own line end.
pub fn saved_like(original: &str, edited: &str) -> String {
    let mark = if original.starts_with('\u{feff}') {
        "\u{feff}"
    } else {
        ""
    };
    let mut ends: HashMap<&str, VecDeque<&str>> = HashMap::new();
    for line in original[mark.len()..].split_inclusive('\n') {
        let (content, end) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
        ends.entry(content)
            .or_default()
            .extend(Some(end).filter(|end| !end.is_empty()));
    }
    let (mut saved, mut end) = (
        mark.to_owned(),
        if original.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        },
    );
    for line in edited.lines() {
        end = ends
            .get_mut(line)
            .and_then(VecDeque::pop_front)
            .unwrap_or(end);
        saved.extend([line, end]);
    }
    saved
}

fn text(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or_default()
}

/// Removes an entry, and gives the comments that were above and beside it, each on a line.
pub fn take_entry(table: &mut dyn TableLike, key: &str) -> Option<String> {
    let above = text(table.key(key)?.leaf_decor().prefix()).to_owned();
    let removed = table.remove(key)?;
    let beside = text(removed.as_value().and_then(|value| value.decor().suffix()));
    let lines = above.lines().chain(beside.lines()).map(str::trim);
    Some(
        lines
            .filter(|line| !line.is_empty())
            .flat_map(|line| [line, "\n"])
            .collect(),
    )
}

/// Puts comments that [`take_entry`] gave above an entry.
pub fn put_above(table: &mut dyn TableLike, key: &str, comments: &str) {
    if let Some(mut key) = table.key_mut(key).filter(|_| !comments.is_empty()) {
        let decor = key.leaf_decor_mut();
        decor.set_prefix(format!("{comments}{}", text(decor.prefix())));
    }
}

/// Removes a string from a list. The comment beside the item before it is stored with it, and stays.
pub fn remove_item(list: &mut Array, item: &str) {
    let position = |list: &Array| list.iter().position(|it| it.as_str() == Some(item));
    while let Some(at) = position(list) {
        let removed: Decor = list.remove(at).decor().clone();
        let around = [text(removed.prefix()), text(removed.suffix())].concat();
        let before = |next: &str| match around.contains('#') {
            true if next.starts_with(['\r', '\n']) => format!("{}{next}", around.trim_end()),
            true => format!("{}\n{next}", around.trim_end()),
            false if at == 0 && !next.contains('\n') => around.clone(),
            false => next.to_owned(),
        };
        match list.get_mut(at) {
            Some(next) => {
                let prefix = before(text(next.decor().prefix()));
                next.decor_mut().set_prefix(prefix);
            }
            None => list.set_trailing(before(text(Some(list.trailing())))),
        }
    }
}
