//! Inputs whose names are not identifiers, which are written as `_ = { "a.b" = 1 }`.

use std::collections::BTreeSet;

use super::{Attribute, Body, Item, Kind};
use crate::Diagnostic;

/// The attribute that holds those inputs, and the start of a path to one.
pub(crate) const QUOTED: &str = "_";

/// Gives each quoted input an attribute of its own.
pub(super) fn expand_quoted(body: Body) -> Result<Body, Diagnostic> {
    let name = |item: &Item| match item {
        Item::Attribute(attribute) => Some(attribute.name.clone()),
        Item::Block(_) => None,
    };
    let mut names: BTreeSet<String> = body.iter().filter_map(name).collect();
    if !names.remove(QUOTED) {
        return Ok(body);
    }
    let mut expanded = Vec::new();
    for item in body {
        let mut quoted = match item {
            Item::Attribute(attribute) if attribute.name == QUOTED => attribute,
            other => {
                expanded.push(other);
                continue;
            }
        };
        let Kind::Object(entries) = quoted.value.kind else {
            let message = "`_` must be an object, with an entry for each input";
            return Err(Diagnostic::new(&quoted.value.location, message));
        };
        for entry in entries {
            let location = entry.key.location.clone();
            let Some(name) = entry.key.as_str().filter(|name| !name.is_empty()) else {
                return Err(Diagnostic::new(&location, "expected the name of an input"));
            };
            if !names.insert(name.to_owned()) {
                return Err(Diagnostic::new(&location, format!("`{name}` is set twice")));
            }
            expanded.push(Item::Attribute(Attribute {
                name: name.to_owned(),
                value: entry.value,
                comments: [std::mem::take(&mut quoted.comments), entry.comments].concat(),
                location,
            }));
        }
    }
    Ok(expanded)
}
