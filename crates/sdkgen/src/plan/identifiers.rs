//! Caches the identifiers of properties, since a large schema repeats each name many times.

use bumpalo::Bump;
use foldhash::{HashMap, HashSet};
use pulumi_schema::Property;

use crate::names::{self, Owner};

pub(super) struct Identifiers<'a> {
    arena: &'a Bump,
    known: HashMap<(&'a str, Owner), &'a str>,
}

impl<'a> Identifiers<'a> {
    pub(super) fn new(arena: &'a Bump) -> Self {
        Identifiers {
            arena,
            known: HashMap::default(),
        }
    }

    /// Returns what [`names::members`] gives for one owner's properties.
    pub(super) fn of(&mut self, properties: &'a [Property], owner: Owner) -> Vec<&'a str> {
        let arena = self.arena;
        let keep = |identifier: String| &*arena.alloc_str(&identifier);
        let written = properties.iter().map(|property| &*property.name);
        let alone = written.clone().map(|name| {
            let known = self.known.entry((name, owner));
            *known.or_insert_with(|| keep(names::member(name, owner)))
        });
        let alone = Vec::from_iter(alone);
        if HashSet::from_iter(&alone).len() == alone.len() {
            return alone;
        }
        let apart = names::members(written, owner);
        apart.into_iter().map(keep).collect()
    }
}
