//! Decides which features compile each item, and which items need a builder.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::{Body, Named, Plan, Ty};

/// A provider with no more properties than this outside its root module compiles in a few
/// seconds, so it has every feature on by default.
const SMALL: usize = 8_000;

/// A `Gate` is a sorted list of features, any of which turns an item on. If empty, it is always on.
pub(crate) type Gate = Vec<String>;

/// `Needs` holds the features to turn on in other packages' SDKs, by package.
pub(crate) type Needs = BTreeMap<String, BTreeSet<String>>;

pub(crate) struct Features {
    /// Every feature, with what it needs of other SDKs. `""` stands for what is always on.
    pub needs: BTreeMap<String, Needs>,
    /// The gates of the plan's items, and then of its unions.
    pub gates: Vec<Gate>,
    pub is_small: bool,
}

/// The `Graph` says which item refers to which. The nodes are the plan's items, and then its
/// unions.
pub(super) struct Graph<'a> {
    pub edges: Vec<Vec<usize>>,
    pub foreign: Vec<Vec<Named<'a>>>,
    /// The nodes that are the type of something that a program sets.
    set: Vec<usize>,
    pub properties: Vec<usize>,
}

impl<'a> Graph<'a> {
    pub(super) fn new(plan: &Plan<'a>) -> Self {
        let nodes = plan.items.len() + plan.unions.len();
        let mut graph = Graph {
            edges: vec![Vec::new(); nodes],
            foreign: vec![Vec::new(); nodes],
            set: Vec::new(),
            properties: vec![0; nodes],
        };
        let mut link = |from: usize, ty: &Ty<'a>, is_set: bool| {
            graph.properties[from] += 1;
            let to = match *ty.element() {
                Ty::Named(named) if named.package.is_some() => {
                    return graph.foreign[from].push(named);
                }
                Ty::Named(named) => plan.nodes[&(named.kind, named.token)],
                Ty::Union(union) => plan.items.len() + union,
                _ => return,
            };
            graph.edges[from].push(to);
            graph.set.extend(is_set.then_some(to));
        };
        for (node, item) in plan.items.iter().enumerate() {
            item.each_type(&mut |ty, is_set| link(node, ty, is_set));
            // A union that only a wider one swallowed has a name and no property.
            for (_, union) in &item.union_names {
                link(node, &Ty::Union(*union), false);
            }
        }
        for (offset, union) in plan.unions.iter().enumerate() {
            let members = union.members.iter().map(|member| &member.ty);
            for ty in members.chain(&union.list_item).chain(&union.map_item) {
                link(plan.items.len() + offset, ty, false);
            }
        }
        graph
    }

    /// Visits what `roots` reach, going on from each node for which `visit` says so.
    pub(super) fn walk(&self, mut roots: Vec<usize>, mut visit: impl FnMut(usize) -> bool) {
        while let Some(node) = roots.pop() {
            if visit(node) {
                roots.extend(&self.edges[node]);
            }
        }
    }

    pub(super) fn features(&self, plan: &Plan) -> Features {
        let mut modules = HashMap::<_, Vec<usize>>::default();
        for (node, item) in plan.items.iter().enumerate() {
            modules.entry(item.module).or_default().push(node);
        }
        let mut roots = BTreeMap::<String, Vec<usize>>::new();
        for (module, nodes) in modules {
            roots
                .entry(module.feature().unwrap_or_default())
                .or_default()
                .extend(nodes);
        }

        let mut gates = vec![Gate::new(); self.edges.len()];
        let mut always = vec![false; self.edges.len()];
        let mut needs = BTreeMap::new();
        // The root sorts first, so what is always on is known before any feature is followed.
        for (feature, roots) in roots {
            let mut foreign = Needs::new();
            self.walk(roots, |node| {
                if always[node] || gates[node].last() == Some(&feature) {
                    return false;
                }
                match feature.is_empty() {
                    true => always[node] = true,
                    false => gates[node].push(feature.clone()),
                }
                for named in &self.foreign[node] {
                    let package = named.package.unwrap_or_default().to_owned();
                    let features: &mut BTreeSet<_> = foreign.entry(package).or_default();
                    features.extend(plan.crates.item(*named).module().feature());
                }
                true
            });
            needs.insert(feature, foreign);
        }
        let gated = (self.properties.iter().zip(always)).filter(|(_, always)| !always);
        Features {
            needs,
            gates,
            is_small: gated.map(|(properties, _)| properties).sum::<usize>() <= SMALL,
        }
    }

    /// Returns whether each node needs a builder: all do but those that only outputs reach.
    pub(super) fn built_by_programs(&self, plan: &Plan) -> Vec<bool> {
        let is_type = |node: usize| {
            let body = plan.items.get(node).map(|item| &item.body);
            matches!(body, None | Some(Body::Object { .. } | Body::Enum(_)))
        };
        let nodes = 0..self.edges.len();
        let mut used = vec![false; self.edges.len()];
        let users = nodes.clone().filter(|node| !is_type(*node));
        self.walk(users.collect(), |node| {
            !std::mem::replace(&mut used[node], true)
        });

        // A type that nothing here uses is there for other packages, which may take it as input.
        let roots = nodes
            .filter(|node| !used[*node])
            .chain(self.set.iter().copied());
        let mut built = vec![false; self.edges.len()];
        self.walk(roots.collect(), |node| {
            is_type(node) && !std::mem::replace(&mut built[node], true)
        });
        built
    }
}
