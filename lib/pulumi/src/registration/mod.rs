//! Sends a resource or a call to the engine once its inputs and options are known.

mod alias;
mod call;
mod options;
mod routing;
mod scope;

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

pub use alias::Alias;
pub(crate) use call::{Call, Use, fetched};
pub use call::{FunctionInfo, Returns};
pub use options::InvokeOptions;
pub(crate) use options::Options;
use pulumi_value::{Urn, Value, wire};
pub(crate) use routing::{Choice, Route, Routing, known_text, referenced};
#[cfg(feature = "derive")]
pub(crate) use scope::Owner;
pub(crate) use scope::Scope;

use crate::engine::{Feature, Package, Registration, Reply, Request, Severity};
use crate::expr::{Expr, Key, Marshalled, Preset, Receiver, lineage};
use crate::run::{
    Dependencies, Failure, Identity, Kind, Outputs, Resource, Run, STACK_TOKEN, identity_key,
};
use crate::task::Place;

pub(crate) const STACK_REFERENCE_TOKEN: &str = "pulumi:pulumi:StackReference";

/// How many of the components around a resource are in its stack trace, which the state keeps.
const MAX_OUTER_FRAMES: usize = 8;

/// A resource as the program gave it.
pub(crate) struct Declaration {
    pub kind: Kind,
    pub package: Option<&'static Package>,
    pub inputs: Vec<(Key, Expr)>,
    pub presets: &'static [Preset],
    pub options: Options,
    /// For a resource that is read and not managed: its id.
    pub existing: Option<Expr>,
}

pub(crate) fn register_stack(run: &Run, at: Place) -> Resource {
    let settings = run.settings();
    let name = format!("{}-{}", settings.project, settings.stack);
    Declaration::new(Kind::Local, Vec::new(), Options::default()).submit(
        run,
        at,
        STACK_TOKEN,
        &name,
    )
}

impl Declaration {
    pub(crate) fn new(kind: Kind, inputs: Vec<(Key, Expr)>, options: Options) -> Declaration {
        Declaration {
            kind,
            package: None,
            inputs,
            presets: &[],
            options,
            existing: None,
        }
    }

    /// Returns the handle at once, and leaves the rest to a task.
    pub(crate) fn submit(mut self, run: &Run, at: Place, token: &str, name: &str) -> Resource {
        let resource = self.declare(run, at, token, name);
        self.start(resource.clone());
        resource
    }

    /// Makes the handle. Nothing goes to the engine until [`start`](Declaration::start).
    pub(crate) fn declare(&mut self, run: &Run, at: Place, token: &str, name: &str) -> Resource {
        let Options { scope, invalid, .. } = &mut self.options;
        if invalid.is_none() {
            *invalid = scope.name_error(name).or_else(|| run.secret_name(name));
        }
        let resource = Resource::new(run, at, self.kind, token, &scope.name(name));
        if let Some(parent) = &self.options.routing.parent {
            parent.adopt(&resource);
        }
        if self.existing.is_none() {
            run.note_registered(&resource, self.options.routing.parent.as_ref());
        }
        if !self.options.transforms.is_empty() {
            run.expect_transforms();
        }
        self.conceal(run, token);
        resource
    }

    fn conceal(&mut self, run: &Run, token: &str) {
        let options = &mut self.options;
        for secret in &options.lifecycle.secret_outputs {
            for (_, input) in self.inputs.iter().filter(|(key, _)| key == secret) {
                lineage::note_secret(|| Some(input.clone()));
            }
        }
        if !run.may_see_secrets() {
            return;
        }
        // The engine takes a stack's name only as plain text, and it is the id too.
        if token != STACK_REFERENCE_TOKEN {
            self.inputs.iter_mut().for_each(|it| run.conceal(&mut it.1));
        }
        run.conceal(&mut options.replacement_trigger);
        let ids = self.existing.iter_mut().chain([&mut options.import]);
        ids.for_each(|id| run.conceal_quoted(id));
        options.aliases.iter_mut().for_each(|it| it.conceal(run));
    }

    pub(crate) fn start(self, resource: Resource) {
        // Boxed, since a future holds a copy of its arguments for each function that it is in.
        let (run, this) = (resource.run().clone(), Box::new(self));
        run.spawn(resource.0.at, async move {
            resource.settle(this.send(&resource).await);
        });
    }

    async fn send(self: Box<Self>, resource: &Resource) -> Result<(Identity, Outputs), Failure> {
        let (run, at, kind) = (resource.run(), resource.0.at, self.kind);
        let reads = self.existing.is_some();
        // Most of a large program waits here, where it takes the least memory.
        let parent = self.options.routing.parent.clone();
        let outer_frames: &[_] = match &parent {
            Some(parent) => &parent.identity().await?.frames,
            None => &[],
        };
        for (_, input) in &self.inputs {
            if let Some(source) = input.pending() {
                source.arrival().await;
            }
        }
        run.wait_for_capacity().await;
        // Boxed, so that its memory is given back before the long wait for the engine.
        let (mut registration, route) = Box::pin(self.prepare(resource)).await?;
        let frames = &mut registration.position.frames;
        if !frames.is_empty() {
            frames.extend_from_slice(&outer_frames[..outer_frames.len().min(MAX_OUTER_FRAMES)]);
        }
        run.wait_for_capacity().await;
        // A component or a callback may wait for a resource that is held back.
        let calls_back = !registration.transforms.is_empty()
            || !registration.migrations.is_empty()
            || registration.has_hooks();
        let _flight = (kind == Kind::Custom && !calls_back).then(|| run.count_in_flight());
        let request = if reads {
            Request::Read(registration)
        } else {
            Request::Register(registration)
        };
        let mut reply = run.request(at, &request).await?;
        let (Request::Register(sent) | Request::Read(sent)) = request else {
            return Err(Failure::new("the request is no registration"));
        };

        if reply.id == wire::UNKNOWN {
            reply.id.clear();
        } else if reads && reply.id.is_empty() && !run.settings().preview && !reply.unknown {
            // Older engines do not answer a read with the id.
            reply.id.clone_from(&sent.import_id);
        }
        if kind == Kind::Remote {
            fetch_references(run, &reply);
        }
        let identity = Identity {
            urn: reply.urn.as_str().into(),
            id: (kind == Kind::Custom).then(|| reply.id.clone()),
            providers: route.providers,
            target: route.target,
            frames: match kind {
                Kind::Local => sent.position.frames.clone(),
                _ => Vec::new(),
            },
        };
        Ok((identity, Outputs::answered(run, sent, reply)))
    }

    async fn prepare(
        self: Box<Self>,
        resource: &Resource,
    ) -> Result<(Box<Registration>, Route), Failure> {
        let Declaration {
            kind,
            package,
            inputs,
            presets,
            mut options,
            existing,
        } = *self;
        let (run, at, order) = (resource.run(), resource.0.at, &resource.0.order);
        if resource.name().is_empty() {
            return Err(Failure::new("a resource needs a name"));
        }
        let is_top = (options.routing.parent.as_ref()).is_some_and(|it| it.token() == STACK_TOKEN);
        let route = std::mem::take(&mut options.routing)
            .resolve(run, at, resource.token(), package)
            .await?;
        claim_name(
            resource,
            if is_top {
                None
            } else {
                route.parent.as_deref()
            },
        )?;
        if !options.migrations.is_empty() && !run.supports(at, Feature::StateMigrations).await {
            return Err(Failure::new(
                "this version of Pulumi would ignore `state_migration`, and could then replace the \
                 resource: upgrade Pulumi",
            ));
        }
        if let (Some(package), Kind::Custom, false) =
            (&route.other_package, kind, resource.is_provider())
        {
            let message = format!(
                "{at}: {resource} is given a provider for `{package}`, which only its children can use"
            );
            run.log(at, Severity::Warning, &message, None);
        }

        let receiver = if kind == Kind::Remote {
            Receiver::Remote(order)
        } else {
            Receiver::Plain
        };
        let inputs = Marshalled::new(inputs, presets, receiver).await?;
        let mut dependencies = inputs.all_dependencies();
        let is_stack = resource.token() == STACK_TOKEN;
        let mut registration = Box::new(Registration {
            token: resource.token().into(),
            name: resource.name().into(),
            parent: route.parent.clone(),
            custom: kind == Kind::Custom,
            remote: kind == Kind::Remote,
            property_dependencies: inputs.urns(order).await?,
            inputs: inputs.values,
            target: route.target.clone(),
            providers: if kind == Kind::Custom {
                BTreeMap::new()
            } else {
                route.references()
            },
            position: match is_stack {
                true => Default::default(),
                false => run.position(at),
            },
            ..Registration::default()
        });
        if !options.migrations.is_empty() {
            let migrations = std::mem::take(&mut options.migrations);
            registration.migrations = run.add_callbacks(migrations).await?;
        }
        let transforms = std::mem::take(&mut options.transforms);
        let foreign = options.foreign.take();
        dependencies.add(
            &options
                .resolve(run, at, receiver, &mut registration)
                .await?,
        );
        if let Some(id) = existing {
            let (id, sources) = existing_id(id).await?;
            registration.import_id = id;
            dependencies.add(&sources);
        }
        registration.dependencies = dependencies.urns(order).await?;
        if let Some(foreign) = foreign {
            registration.add_foreign(*foreign);
        }
        if !is_stack && (!transforms.is_empty() || run.has_any_transforms()) {
            registration.transforms = run.add_transform_callbacks(at, transforms).await?;
        }
        Ok((registration, route))
    }
}

impl Registration {
    fn add_foreign(&mut self, foreign: Registration) {
        self.dependencies.extend(foreign.dependencies);
        self.dependencies.sort();
        self.dependencies.dedup();
        self.aliases.extend(foreign.aliases);
        self.deleted_with = foreign.deleted_with;
        self.replace_with = foreign.replace_with;
        self.hooks = foreign.hooks;
    }
}

/// The id of a resource to look up, as the engine takes it, and what it depends on.
pub(crate) async fn existing_id(id: Expr) -> Result<(String, Dependencies), Failure> {
    match known_text(id, "the id").await? {
        (Some(id), _) if id.is_empty() => Err(Failure::new("the id is empty")),
        (id, sources) => Ok((id.unwrap_or_else(|| wire::UNKNOWN.into()), sources)),
    }
}

/// The engine would find a duplicate too, but could not say where the two are.
fn claim_name(resource: &Resource, parent: Option<&str>) -> Result<(), Failure> {
    let key = identity_key(
        parent.and_then(Urn::parse),
        resource.token(),
        resource.name(),
    );
    match resource.run().registry().declared.entry(key) {
        Entry::Vacant(free) => {
            free.insert(resource.clone());
            Ok(())
        }
        Entry::Occupied(first) => Err(Failure::new(format!(
            "duplicate resource name: it is also registered at {}; give each a name of its own",
            first.get().place()
        ))),
    }
}

/// Fetches the resources that a remote component hands out, as the other SDKs do. A fetch puts the
/// engine's own provider in the state, which would otherwise come and go with what a program reads.
fn fetch_references(run: &Run, reply: &Reply) {
    for output in reply.properties.values() {
        output.any(&mut |value| {
            if let Value::Resource(reference) = value
                && reference.urn != reply.urn
            {
                Resource::from_reference(run, reference).start_fetch();
            }
            false
        });
    }
}
