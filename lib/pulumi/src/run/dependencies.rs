//! The resources that a value was computed from.

use std::sync::{Arc, Weak};

use super::{Closure, Failure, Kind, Order, Resource};
use crate::engine::Urns;
use crate::task::lock;

/// A set of resources, cheap to clone.
#[derive(Clone, Default)]
pub(crate) struct Dependencies(Option<Arc<[Resource]>>);

impl Dependencies {
    pub(crate) fn of(mut resources: Vec<Resource>) -> Dependencies {
        resources.sort_by_key(Resource::serial);
        resources.dedup_by(|left, right| Arc::ptr_eq(&left.0, &right.0));
        Dependencies((!resources.is_empty()).then(|| resources.into()))
    }

    pub(crate) fn on(resource: Resource) -> Dependencies {
        Dependencies(Some(Arc::new([resource])))
    }

    pub(crate) fn union<'a>(sets: impl IntoIterator<Item = &'a Dependencies>) -> Dependencies {
        let (mut first, mut others) = (None, Vec::new());
        for set in sets {
            match (&set.0, first) {
                (None, _) => {}
                (Some(_), None) => first = Some(set),
                (Some(resources), Some(_)) => others.extend_from_slice(resources),
            }
        }
        match first {
            None => Dependencies(None),
            Some(only) if others.is_empty() => only.clone(),
            Some(first) => {
                others.extend_from_slice(first.all());
                Dependencies::of(others)
            }
        }
    }

    pub(crate) fn add(&mut self, more: &Dependencies) {
        if !more.is_empty() {
            *self = Dependencies::union([&*self, more]);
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
    /// Only the children that come before the dependent in the program count, and it waits for the
    /// closures before it that may register more. A child may depend on its own parent without forming
    /// a cycle. Only for children from Tokio tasks and threads does the result vary with timing.
    pub(crate) async fn expand(&self, dependent: &Order) -> Dependencies {
        if self.all().iter().all(|it| it.0.kind == Kind::Custom) {
            return self.clone();
        }
        let mut found = Vec::new();
        for root in self.all() {
            let mut family = root.family();
            // One of the family must not wait for closures, whose resources may depend on it.
            let is_outside = family.iter().all(|it| it.serial() != dependent.serial);
            while is_outside && wait_for_closures(&family, dependent).await {
                family = root.family();
            }
            // One of those closures may have had a Tokio task or a thread register a child.
            let has_closures = |it: &Resource| {
                let closures = lock(&it.0.closures);
                closures.iter().any(|closure| closure.is_before(dependent))
            };
            let takes_foreign = !dependent.is_foreign && family.iter().any(has_closures);
            found.extend(family.into_iter().filter(|it| {
                let order = &it.0.order;
                let is_earlier = it.serial() < dependent.serial
                    || is_outside
                        && (order.is_before(dependent) || takes_foreign && order.is_foreign);
                it.0.kind != Kind::Local && (is_earlier || it.serial() == root.serial())
            }));
        }
        Dependencies::of(found)
    }

    /// The URNs that the engine is told, once each has been registered.
    pub(crate) async fn urns(&self, dependent: &Order) -> Result<Urns, Failure> {
        let mut urns = Urns::new();
        for resource in self.expand(dependent).await.all() {
            urns.push(resource.identity().await?.urn.clone());
        }
        if urns.len() > 1 {
            urns.sort();
            urns.dedup();
        }
        Ok(urns)
    }
}

impl Resource {
    /// Itself, and the descendants that it has so far through components.
    fn family(&self) -> Vec<Resource> {
        let (mut family, mut next) = (vec![self.clone()], 0);
        while let Some(parent) = family.get(next).cloned() {
            let children = lock(&parent.0.children);
            family.extend(children.iter().filter_map(Weak::upgrade).map(Resource));
            next += 1;
        }
        family
    }
}

/// Waits for the closures before the dependent that may add to a family. It says if there were any.
async fn wait_for_closures(family: &[Resource], dependent: &Order) -> bool {
    let is_due = |it: &Arc<Closure>| it.ended.get().is_none() && it.is_before(dependent);
    let mut any = false;
    for member in family {
        let closures = lock(&member.0.closures).clone();
        for closure in closures.iter().filter(|it| is_due(it)) {
            member.run().registry().awaited.push_back(closure.clone());
            closure.ended.wait().await;
            any = true;
        }
    }
    any
}
