//! Decides which features compile each item, and which items need a builder.

use std::collections::{BTreeMap, BTreeSet};

use super::{Body, Named, Plan, Ty};

/// A provider with no more properties than this outside its root module compiles in a few
/// seconds, so it has every feature on by default.
const SMALL: usize = 8_000;

/// A root module with more properties than this is too large to compile whole, so its groups are
/// off by default. Those of a smaller one are on, since it may have grown out of one without groups.
const HUGE: usize = 150_000;

/// A `Gate` is a list of features, any of which turns an item on. If empty, it is always on. It is
/// sorted, except that an item's own feature comes first.
pub(crate) type Gate = Vec<String>;

/// `Needs` holds the features to turn on in other packages' SDKs, by package.
pub(crate) type Needs = BTreeMap<String, BTreeSet<String>>;

pub(crate) struct Features {
    /// Every feature, with what it needs of other SDKs. `""` stands for what is always on.
    pub needs: BTreeMap<String, Needs>,
    /// The gates of the plan's items, and then of its unions.
    pub gates: Vec<Gate>,
    /// The features of the root module's groups, if it has any.
    pub groups: BTreeSet<String>,
    pub groups_by_default: bool,
    pub all_by_default: bool,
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
        let mut roots = BTreeMap::<&str, Vec<usize>>::new();
        for (node, item) in plan.items.iter().enumerate() {
            for feature in [&item.feature].into_iter().chain(&item.own_feature) {
                roots.entry(feature).or_default().push(node);
            }
        }

        let mut gates = vec![Gate::new(); self.edges.len()];
        let mut always = vec![false; self.edges.len()];
        let mut needs = BTreeMap::new();
        // The root sorts first, so what is always on is known before any feature is followed.
        for (feature, roots) in roots {
            let mut foreign = Needs::new();
            self.walk(roots, |node| {
                if always[node] || gates[node].last().is_some_and(|last| last == feature) {
                    return false;
                }
                match feature.is_empty() {
                    true => always[node] = true,
                    false => gates[node].push(feature.into()),
                }
                for named in &self.foreign[node] {
                    let package = named.package.unwrap_or_default().to_owned();
                    let features: &mut BTreeSet<_> = foreign.entry(package).or_default();
                    features.extend(plan.crates.item(*named).feature());
                }
                true
            });
            needs.insert(feature.to_owned(), foreign);
        }
        for (item, gate) in plan.items.iter().zip(&mut gates) {
            if let Some(own) = &item.own_feature {
                gate.sort_by_key(|feature| feature != own);
            }
        }

        let root = (0..plan.items.len()).filter(|n| plan.items[*n].module.segments().is_empty());
        let groups = root.clone().map(|node| &plan.items[node].feature);
        let groups = BTreeSet::from_iter(groups.filter(|name| !name.is_empty()).cloned());
        let mut outside_root = self.properties.clone();
        let mut seen = vec![false; self.edges.len()];
        self.walk(root.collect(), |node| {
            outside_root[node] = 0;
            !std::mem::replace(&mut seen[node], true)
        });
        let is_huge = plan.crates.own.names.root_size() > HUGE;
        Features {
            needs,
            gates,
            groups_by_default: !groups.is_empty() && !is_huge,
            groups,
            all_by_default: outside_root.iter().sum::<usize>() <= SMALL && !is_huge,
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
        // So may one of a shared type's aliases be.
        let roots = nodes
            .filter(|node| !used[*node] || plan.aliases.contains_key(node))
            .chain(self.set.iter().copied());
        let mut built = vec![false; self.edges.len()];
        self.walk(roots.collect(), |node| {
            is_type(node) && !std::mem::replace(&mut built[node], true)
        });
        built
    }
}
