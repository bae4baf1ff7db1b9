//! Finds a callback that waits for a request which the engine holds until that callback returns.

use pulumi_value::Urn;

use super::{Resource, Run, identity_key};
use crate::hash::QuickMap;
use crate::task::Place;

/// How many resources a message names.
const NAMED: usize = 5;

/// The requests that the engine holds for the callbacks that are running.
#[derive(Default)]
pub(crate) struct Blocked {
    /// The program's resources by serial, each with a callback's place and the number of callbacks.
    resources: QuickMap<usize, (Resource, Place, usize)>,
    /// The remote component of the program that each component of another process belongs to.
    owners: QuickMap<String, Resource>,
    /// The engine runs one invoke transform at a time, and holds every later call meanwhile.
    invoke_transform: Option<(Place, String)>,
    invokes_due: usize,
    /// At least as many of those as are past the transforms.
    invokes_past: usize,
}

/// Runs its closure when it is dropped.
struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}

impl Run {
    /// Notes that a transform runs for a resource, until the result is dropped.
    #[inline]
    pub(crate) fn block_resource(
        &self,
        at: Place,
        (parent, token, name): (&str, &str, &str),
        is_custom: bool,
    ) -> impl Sized + use<> {
        let key = identity_key(Urn::parse(parent), token, name);
        let owner = self.owner(&key).or_else(|| {
            let owner = self.owner(&urn_key(parent))?;
            if !is_custom {
                self.blocked().owners.insert(key, owner.clone());
            }
            Some(owner)
        });
        self.block(at, owner)
    }

    /// Notes that a hook runs for a resource, until the result is dropped.
    #[inline]
    pub(crate) fn block_urn(&self, at: Place, urn: &str) -> impl Sized + use<> {
        self.block(at, self.owner(&urn_key(urn)))
    }

    /// The resource whose registration waits for the one with this key.
    #[inline]
    fn owner(&self, key: &str) -> Option<Resource> {
        let own = self.registry().declared.get(key).cloned();
        own.or_else(|| self.blocked().owners.get(key).cloned())
    }

    #[inline]
    fn block(&self, at: Place, resource: Option<Resource>) -> impl Sized + use<> {
        let resource = resource.filter(|resource| !resource.is_settled())?;
        let (run, serial) = (self.clone(), resource.serial());
        let mut blocked = self.blocked();
        blocked
            .resources
            .entry(serial)
            .or_insert((resource, at, 0))
            .2 += 1;
        Some(OnDrop(move || {
            let resources = &mut run.blocked().resources;
            match resources.get_mut(&serial) {
                Some((_, _, callbacks @ 2..)) => *callbacks -= 1,
                _ => drop(resources.remove(&serial)),
            }
        }))
    }

    /// Notes that an invoke transform runs, until the result is dropped.
    #[inline]
    pub(crate) fn block_invokes(&self, at: Place, token: &str) -> impl Sized + use<> {
        self.blocked().invoke_transform = Some((at, token.into()));
        let run = self.clone();
        OnDrop(move || {
            let mut blocked = run.blocked();
            blocked.invoke_transform = None;
            blocked.invokes_past += 1;
        })
    }

    /// Counts a call of a function as due, until the result is dropped.
    pub(crate) fn expect_invoke(&self) -> impl Sized {
        let is_past = !self.callbacks().has_invoke_transforms;
        let mut blocked = self.blocked();
        blocked.invokes_due += 1;
        blocked.invokes_past += usize::from(is_past);
        OnDrop(|| {
            let mut blocked = self.blocked();
            blocked.invokes_due = blocked.invokes_due.saturating_sub(1);
            blocked.invokes_past = blocked.invokes_past.saturating_sub(1);
        })
    }
}

impl Blocked {
    /// How many requests the engine cannot answer until a callback returns, at the least.
    pub(crate) fn count(&self) -> usize {
        let invokes = self.invokes_due.saturating_sub(self.invokes_past);
        let invokes = invokes.max(self.invokes_due.min(1));
        self.resources.len() + self.invoke_transform.as_ref().map_or(0, |_| invokes)
    }

    /// The error for a run in which nothing else is due.
    pub(crate) fn describe(&self) -> Option<String> {
        let mut resources: Vec<_> = self.resources.values().collect();
        resources.sort_by_key(|(resource, ..)| resource.serial());
        let resources = resources.iter().map(|(it, at, _)| (*at, it.to_string()));
        let all = self.invoke_transform.iter().cloned().chain(resources);
        let (places, names): (Vec<Place>, Vec<String>) = all.take(NAMED).unzip();
        Some(format!(
            "{}: this callback is in a cycle: the engine holds {} until it returns, and it waits \
             for one of those. Have it pass over whatever it uses",
            places.first()?,
            names.join(", ")
        ))
    }
}

#[inline]
fn urn_key(urn: &str) -> String {
    let key = |urn: Urn<'_>| format!("{}::{}", urn.qualified_type, urn.name);
    Urn::parse(urn).map(key).unwrap_or_default()
}
