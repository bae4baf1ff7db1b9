//! Divides a large SDK among crates that Cargo compiles side by side.
//!
//! rustc checks a crate on one core, and holds all of it in memory. So each resource and function
//! goes, with the types that only it needs, to one of a few parts that do not refer to each other.
//! What several parts need goes to a crate before them. A crate for each module would be simpler,
//! but one module is often most of a build, and Cargo would read hundreds of manifests in each run.

use foldhash::HashMap;

use super::features::Graph;
use super::{Body, Plan};

/// How many parts compile side by side.
const PARTS: usize = 4;

/// An SDK with no more properties than this compiles in a few seconds as one crate.
const UNDIVIDED: usize = 4_000;

/// What an item costs to compile before its first property, counted in properties.
const ITEM: usize = 8;

/// `Part` is the crate that defines an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Part {
    /// The one that programs name, which exports the items of all the others.
    Facade,
    /// The one that every other depends on.
    Common,
    Side(usize),
}

impl Part {
    /// Lists the crates of a divided SDK besides the facade.
    pub(crate) fn inner() -> impl Iterator<Item = Part> {
        [Part::Common].into_iter().chain((0..PARTS).map(Part::Side))
    }

    /// Returns what follows the SDK's name in the crate's, and names its folder.
    pub(crate) fn suffix(self) -> Option<String> {
        match self {
            Part::Facade => None,
            // Projects have this name in their profiles.
            Part::Common => Some("types".into()),
            Part::Side(index) => Some(format!("part{}", index + 1)),
        }
    }

    /// Returns the start of the paths of its files.
    pub(crate) fn folder(self) -> String {
        self.suffix().map(|name| name + "/").unwrap_or_default()
    }
}

impl Graph<'_> {
    /// Assigns each node to a part.
    pub(super) fn divide(&self, plan: &Plan) -> Vec<Part> {
        let nodes = self.edges.len();
        let refers_outside = self.foreign.iter().any(|named| !named.is_empty());
        if refers_outside || self.properties.iter().sum::<usize>() <= UNDIVIDED {
            return vec![Part::Facade; nodes];
        }

        let weight = |node: usize| ITEM + self.properties[node];
        let mut parts = vec![None; nodes];
        let mut reached_from = vec![None; nodes];
        // Any set of features should be spread evenly, so each feature is.
        let (mut by_feature, mut overall) = (HashMap::<_, [usize; PARTS]>::default(), [0; PARTS]);
        // Resources and functions come first, and so choose for their types.
        for root in 0..nodes {
            let feature = match plan.items.get(root) {
                _ if parts[root].is_some() => continue,
                Some(item) if matches!(item.body, Body::Config(..)) => continue,
                Some(item) => &*item.feature,
                None => "",
            };
            let (mut needed, mut held) = (Vec::new(), [0; PARTS]);
            self.walk(vec![root], |node| {
                let is_new = reached_from[node].replace(root) != Some(root);
                match parts[node] {
                    _ if !is_new => return false,
                    Some(Part::Common) => return false,
                    Some(Part::Side(side)) => held[side] += weight(node),
                    _ => {}
                }
                needed.push(node);
                true
            });

            // What other parts hold must become common, and hold up all of them.
            let load = by_feature.entry(feature).or_default();
            let cost = |side: &usize| {
                let moved = held.iter().sum::<usize>() - held[*side];
                (load[*side] + PARTS * moved, overall[*side])
            };
            let side = (0..PARTS).min_by_key(cost).unwrap_or_default();
            for node in needed {
                match parts[node] {
                    None => {
                        parts[node] = Some(Part::Side(side));
                        load[side] += weight(node);
                        overall[side] += weight(node);
                    }
                    Some(part) if part == Part::Side(side) => {}
                    Some(_) => parts[node] = Some(Part::Common),
                }
            }
        }
        let or_facade = |part: Option<Part>| part.unwrap_or(Part::Facade);
        parts.into_iter().map(or_facade).collect()
    }
}
