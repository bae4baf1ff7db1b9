//! A resource's handle, and what the engine has said of it so far.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::panic::Location;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};

use pulumi_value::{Properties, ResourceRef, Urn, Value, wire};

use super::{
    Closure, Dependencies, Failure, Order, Outputs, Resolution, Resolved, Run, STACK_TOKEN,
};
use crate::engine::{Invocation, Request, Target};
use crate::hash::QuickMap;
use crate::task::{Place, Slot, lock};

/// What manages a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A provider.
    Custom,
    /// This program.
    Local,
    /// A component provider.
    Remote,
}

/// Providers by the name of their package: each as `URN::ID`, and the serial of its choice.
pub(crate) type Providers = BTreeMap<String, (String, usize)>;

/// What a resource's dependents and children need to know.
#[derive(Clone, Default)]
pub(crate) struct Identity {
    pub urn: Arc<str>,
    /// `None` for a component, and empty while it is unknown.
    pub id: Option<String>,
    /// The providers that its children inherit.
    pub providers: Arc<Providers>,
    /// The provider that serves it.
    pub target: Target,
    /// For a component of this program, the end of its children's stack traces.
    pub frames: Vec<crate::engine::Frame>,
}

pub(crate) struct Node {
    pub run: Run,
    pub order: Order,
    pub token: String,
    pub name: String,
    pub kind: Kind,
    pub at: Place,
    pub identity: Slot<Result<Identity, Failure>>,
    pub outputs: Slot<Result<Outputs, Failure>>,
    /// Set for a resource that another program registered, until its outputs are asked for.
    pub unfetched: AtomicBool,
    pub children: Mutex<Vec<Weak<Node>>>,
    /// The closures and futures that may give it more children.
    pub closures: Mutex<Vec<Arc<Closure>>>,
}

/// Any resource, without its type.
///
/// Every typed handle gives one through [`AsResource`](crate::AsResource). Use it to keep
/// resources of several types in one list, and [`downcast`](Resource::downcast) to get a type back.
#[derive(Clone)]
pub struct Resource(pub(crate) Arc<Node>);

/// The resources of a run.
#[derive(Default)]
pub(crate) struct Registry {
    /// Keeps them alive, since a parent holds its children weakly.
    all: Vec<Resource>,
    by_urn: QuickMap<Arc<str>, Resource>,
    /// Those that are not in `by_urn` yet, since many programs never look one up.
    unindexed: Vec<(Arc<str>, Resource)>,
    /// Those that the program has declared, by the end of their URNs.
    pub declared: QuickMap<String, Resource>,
    /// The closures that a component's dependents wait for.
    pub awaited: VecDeque<Arc<Closure>>,
}

impl Registry {
    /// Lets the dependents that wait for one closure go on, and says whether there was one. That
    /// closure waits for them in turn, so its children can only come after them.
    pub(crate) fn stop_waiting_for_a_closure(&mut self) -> bool {
        let mut awaited = std::iter::from_fn(|| self.awaited.pop_front());
        let found = awaited.find(|closure| closure.ended.get().is_none());
        found.map(|closure| closure.ended.fill(())).is_some()
    }

    /// Those that the engine has not answered for.
    pub(crate) fn unsettled(&self) -> impl Iterator<Item = &Resource> {
        self.all.iter().filter(|resource| !resource.is_settled())
    }

    fn find(&mut self, urn: &str) -> Option<Resource> {
        for (urn, resource) in self.unindexed.drain(..) {
            self.by_urn.insert(urn, resource);
        }
        self.by_urn.get(urn).cloned()
    }

    fn add(&mut self, run: &Run, at: Place, kind: Kind, token: &str, name: &str) -> Resource {
        let resource = Resource(Arc::new(Node {
            run: run.clone(),
            order: run.next_order(),
            token: token.to_owned(),
            name: name.to_owned(),
            kind,
            at,
            identity: Slot::new(),
            outputs: Slot::new(),
            unfetched: AtomicBool::new(false),
            children: Mutex::default(),
            closures: Mutex::default(),
        }));
        self.all.push(resource.clone());
        resource
    }
}

impl Resource {
    /// Its type's token, such as `aws:s3/bucket:Bucket`.
    pub fn token(&self) -> &str {
        &self.0.token
    }

    /// The name that it was registered with.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub(crate) fn new(run: &Run, at: Place, kind: Kind, token: &str, name: &str) -> Resource {
        run.registry().add(run, at, kind, token, name)
    }

    /// The resource that a reference names: the program's own, or else a placeholder for another's.
    pub(crate) fn from_reference(run: &Run, reference: &ResourceRef) -> Resource {
        let mut registry = run.registry();
        if let Some(known) = registry.find(&reference.urn) {
            return known;
        }
        let (token, name) =
            Urn::parse(&reference.urn).map_or(("", ""), |urn| (urn.token(), urn.name));
        let kind = if reference.id.is_some() {
            Kind::Custom
        } else {
            Kind::Remote
        };
        let resource = registry.add(run, Location::caller(), kind, token, name);
        let identity = Identity {
            urn: reference.urn.as_str().into(),
            id: reference.id.clone(),
            ..Identity::default()
        };
        resource.0.unfetched.store(true, Ordering::Release);
        registry
            .by_urn
            .insert(identity.urn.clone(), resource.clone());
        resource.0.identity.fill(Ok(identity));
        resource
    }

    /// A resource that only a dependency names, so that its id is not at hand.
    pub(crate) fn from_dependency(run: &Run, urn: &str) -> Resource {
        if let Some(known) = run.registry().find(urn) {
            return known;
        }
        // It stays out of the index, where it would hide the id that a later reference brings.
        let resource = Resource::new(run, Location::caller(), Kind::Remote, "", urn);
        resource.0.identity.fill(Ok(Identity {
            urn: urn.into(),
            ..Identity::default()
        }));
        resource
    }

    pub(crate) fn adopt(&self, child: &Resource) {
        // Only a component's children are depended on with it.
        if self.0.kind != Kind::Custom {
            lock(&self.0.children).push(Arc::downgrade(&child.0));
        }
    }

    /// Notes that a closure may register children of it.
    pub(crate) fn expect_children(&self, closure: &Arc<Closure>) {
        if self.0.kind != Kind::Custom {
            lock(&self.0.closures).push(Arc::clone(closure));
        }
    }

    /// Fails it, and the run, before it has gone to the engine.
    #[cfg(feature = "derive")]
    pub(crate) fn fail(&self, failure: Failure) {
        self.settle(Err(failure));
    }

    pub(crate) fn settle(&self, outcome: Result<(Identity, Outputs), Failure>) {
        let (identity, outputs) = match outcome {
            Ok((identity, outputs)) => {
                let entry = (identity.urn.clone(), self.clone());
                self.run().registry().unindexed.push(entry);
                (Ok(identity), Ok(outputs))
            }
            Err(failure) => {
                let failure = failure.with_context(self.0.at, self);
                self.run().fail(self.0.at, &failure);
                (Err(failure.clone()), Err(failure))
            }
        };
        self.0.identity.fill(identity);
        self.0.outputs.fill(outputs);
    }

    pub(crate) fn run(&self) -> &Run {
        &self.0.run
    }

    pub(crate) fn is_settled(&self) -> bool {
        self.0.identity.get().is_some()
    }

    pub(crate) fn place(&self) -> Place {
        self.0.at
    }

    pub(crate) fn serial(&self) -> usize {
        self.0.order.serial
    }

    pub(crate) async fn identity(&self) -> Result<&Identity, Failure> {
        // It has usually come, and then there is no need to set up a wait.
        let outcome = match self.0.identity.get() {
            Some(outcome) => outcome,
            None => self.0.identity.wait().await,
        };
        match outcome {
            Ok(identity) => Ok(identity),
            Err(failure) => Err(failure.clone()),
        }
    }

    /// A value that depends on this resource.
    pub(crate) fn resolved(&self, value: Value) -> Resolved {
        Resolved {
            dependencies: Dependencies::on(self.clone()),
            ..Resolved::new(value)
        }
    }

    pub(crate) async fn reference(&self) -> Resolution {
        let Identity { urn, id, .. } = self.identity().await?;
        // With a version in it, a reference would show as a change at each upgrade of the provider.
        let reference = ResourceRef {
            urn: urn.to_string(),
            id: id.clone(),
            package_version: String::new(),
        };
        Ok(self.resolved(Value::Resource(Box::new(reference))))
    }

    pub(crate) async fn resolved_urn(&self) -> Resolution {
        Ok(self.resolved((*self.identity().await?.urn).into()))
    }

    pub(crate) async fn resolved_id(&self) -> Result<Option<Resolved>, Failure> {
        let value = |id: &str| {
            if id.is_empty() {
                Value::Unknown
            } else {
                id.into()
            }
        };
        Ok(self
            .identity()
            .await?
            .id
            .as_deref()
            .map(|id| self.resolved(value(id))))
    }

    /// `URN::ID`, by which requests name a provider.
    pub(crate) async fn provider_reference(&self) -> Result<String, Failure> {
        let Identity { urn, id, .. } = self.identity().await?;
        Ok(format!(
            "{urn}::{}",
            id.as_deref()
                .filter(|id| !id.is_empty())
                .unwrap_or(wire::UNKNOWN)
        ))
    }

    /// Asks the engine for a placeholder's outputs, unless that has been done.
    pub(crate) fn start_fetch(&self) {
        if self.0.unfetched.swap(false, Ordering::AcqRel) {
            let resource = self.clone();
            self.run().spawn(self.0.at, async move {
                resource.0.outputs.fill(resource.fetch_outputs().await)
            });
        }
    }

    /// One of its outputs, or `None` if it has no such output.
    pub(crate) async fn property(&self, key: &str) -> Result<Option<Resolved>, Failure> {
        self.start_fetch();
        let outputs = self
            .0
            .outputs
            .wait()
            .await
            .as_ref()
            .map_err(Failure::clone)?;
        let found = outputs.get(key)?;
        Ok(found.map(|found| found.after(&self.resolved(Value::Null))))
    }

    /// Whether its outputs have come, and what they lack at any depth may come later.
    pub(crate) fn is_provisional(&self) -> bool {
        matches!(self.0.outputs.get(), Some(Ok(outputs)) if outputs.provisional)
    }

    async fn fetch_outputs(&self) -> Result<Outputs, Failure> {
        Ok(fetch(self.run(), self.0.at, &self.identity().await?.urn)
            .await?
            .1)
    }
}

/// Asks the engine for a resource that is already registered.
pub(crate) async fn fetch(run: &Run, at: Place, urn: &str) -> Result<(String, Outputs), Failure> {
    let mut arguments = Properties::new();
    arguments.insert("urn".into(), urn.into());
    let call = Invocation {
        token: "pulumi:pulumi:getResource".into(),
        arguments,
        ..Invocation::default()
    };
    let mut found = run
        .request(at, &Request::Invoke(Box::new(call)))
        .await?
        .properties;
    let id = found
        .get("id")
        .and_then(Value::as_str)
        .unwrap_or_default()
        .to_owned();
    let Some(Value::Object(state)) = found.remove("state") else {
        return Err(Failure::new(format!("the engine has no resource {urn}")));
    };
    Ok((id, Outputs::fetched(run, state)))
}

/// The type and the name, as in `aws:s3/bucket:Bucket "logs"`.
impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", self.0.token, self.0.name)
    }
}

impl fmt::Debug for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A handle to a resource of any type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a resource",
    note = "a builder gives a resource when you call `.register(&ctx, name)`"
)]
pub trait AsResource {
    /// The resource without its type.
    fn as_resource(&self) -> &Resource;
}

impl AsResource for Resource {
    fn as_resource(&self) -> &Resource {
        self
    }
}

/// The end of a resource's URN, which no other resource has: its parent's types, its own and its name.
pub(crate) fn identity_key(parent: Option<Urn>, token: &str, name: &str) -> String {
    let above = match parent {
        Some(parent) if parent.token() != STACK_TOKEN => Some(parent.qualified_type),
        _ => None,
    };
    let mut key = String::with_capacity(above.map_or(0, str::len) + token.len() + name.len() + 3);
    if let Some(above) = above {
        key.push_str(above);
        key.push('$');
    }
    key + token + "::" + name
}
