//! The resources that a value was computed from.

use std::sync::{Arc, Weak};

use super::node::{Kind, Resource};
use crate::engine::Urns;
use crate::error::Failure;
use crate::run::lock;

/// The order in which the program made its resources.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Serial(pub(super) usize);

/// A set of resources, cheap to clone.
#[derive(Clone, Default)]
pub(crate) struct Dependencies(Option<Arc<[Resource]>>);

impl Dependencies {
    pub(crate) fn of(mut resources: Vec<Resource>) -> Dependencies {
        resources.sort_by_key(|resource| resource.0.serial);
        resources.dedup_by(|left, right| Arc::ptr_eq(&left.0, &right.0));
        Dependencies((!resources.is_empty()).then(|| resources.into()))
    }

    pub(crate) fn union<'a>(sets: impl IntoIterator<Item = &'a Dependencies>) -> Dependencies {
        let mut sets = sets.into_iter().filter(|set| !set.is_empty()).peekable();
        match (sets.next(), sets.peek()) {
            (first, None) => first.cloned().unwrap_or_default(),
            (first, Some(_)) => Dependencies::of(
                first
                    .into_iter()
                    .chain(sets)
                    .flat_map(Dependencies::all)
                    .cloned()
                    .collect(),
            ),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub(crate) fn all(&self) -> &[Resource] {
        self.0.as_deref().unwrap_or_default()
    }

    /// What the engine is told in their place. A component stands for its children, since the
    /// engine has nothing to wait for in a local component itself.
    ///
    /// Only children made before the dependent count. That rule does not vary with timing, and
    /// cannot form a cycle, even where a child depends on its own parent.
    pub(crate) fn expand(&self, dependent: Serial) -> Dependencies {
        if self
            .all()
            .iter()
            .all(|resource| resource.0.kind == Kind::Custom)
        {
            return self.clone();
        }
        let (mut found, mut pending) = (Vec::new(), self.all().to_vec());
        let mut opened = std::collections::BTreeSet::new();
        while let Some(resource) = pending.pop() {
            if resource.0.kind != Kind::Custom && opened.insert(resource.0.serial) {
                let children = lock(&resource.0.children);
                let children = children.iter().filter_map(Weak::upgrade);
                pending.extend(
                    children
                        .filter(|child| child.serial < dependent)
                        .map(Resource),
                );
            }
            if resource.0.kind != Kind::Local {
                found.push(resource);
            }
        }
        Dependencies::of(found)
    }

    /// The URNs that the engine is told, once each has been registered.
    pub(crate) async fn urns(&self, dependent: Serial) -> Result<Urns, Failure> {
        let mut urns = Urns::new();
        for resource in self.expand(dependent).all() {
            urns.push(resource.identity().await?.urn.clone());
        }
        urns.sort();
        urns.dedup();
        Ok(urns)
    }
}
