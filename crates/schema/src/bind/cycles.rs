//! Finds objects that require each other, so that no value of them can be written.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::ROOT;
use crate::{Diagnostic, ObjectType, Type};

enum Visit {
    /// The object is on the current path, at this index.
    Open(usize),
    Done,
}

/// Finds the first cycle. A list, a map or a union breaks one, because it can end.
pub(super) fn required_cycles(objects: &BTreeMap<String, ObjectType>) -> Option<Diagnostic> {
    let mut visits = HashMap::default();
    for start in objects.values() {
        if visits.contains_key(&start.token) {
            continue;
        }
        // The path is kept by hand: a chain of types can be longer than the stack is deep.
        let mut path = vec![(&start.token, start.properties.iter())];
        visits.insert(&start.token, Visit::Open(0));
        while let Some((token, properties)) = path.last_mut() {
            let Some(property) = properties.next() else {
                visits.insert(*token, Visit::Done);
                path.pop();
                continue;
            };
            let (true, Type::Object(next)) = (property.required, &property.ty) else {
                continue;
            };
            match visits.get(next) {
                Some(Visit::Done) => {}
                Some(Visit::Open(index)) => {
                    let cycle: Vec<_> = path[*index..].iter().map(|(t, _)| t.as_str()).collect();
                    return Some(ROOT.at("types").at(next).diagnostic(format!(
                        "required properties form a cycle, so no value can be written: \
                         {} -> {next}; make one of them optional",
                        cycle.join(" -> ")
                    )));
                }
                None => {
                    visits.insert(next, Visit::Open(path.len()));
                    path.push((next, objects[next].properties.iter()));
                }
            }
        }
    }
    None
}
