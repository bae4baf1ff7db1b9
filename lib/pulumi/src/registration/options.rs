//! The options of a resource or a call, without their types.

use pulumi_value::{PathError, PropertyPath, Segment};

use super::{Alias, Routing, Scope, known_text, referenced};
use crate::engine::{Lifecycle, Registration};
use crate::error::Result;
use crate::expr::{Expr, Receiver};
use crate::output::{AnyProvider, OptionalInput, Resources};
use crate::run::{AsResource, Dependencies, Failure, Handler, Registered, Run};
use crate::task::Place;

/// [`ResourceOptions`](crate::ResourceOptions) without the resource's type.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub routing: Routing,
    pub scope: Scope,
    pub depends_on: Vec<Expr>,
    pub aliases: Vec<Alias>,
    pub import: Expr,
    pub deleted_with: Expr,
    pub replace_with: Vec<Expr>,
    pub replacement_trigger: Expr,
    pub lifecycle: Lifecycle,
    /// Each with the position of its kind in [`Registration::hooks`].
    pub hooks: Vec<(usize, Registered)>,
    pub transforms: Vec<Handler>,
    pub migrations: Vec<Handler>,
    /// For a component that is served to another program: the options that name things of that
    /// program, as it resolved them.
    pub foreign: Option<Box<Registration>>,
    /// The first option that was given wrongly.
    pub invalid: Option<String>,
}

impl Options {
    pub(crate) fn path(
        &mut self,
        path: Result<PropertyPath, PathError>,
        list: fn(&mut Lifecycle) -> &mut Vec<String>,
    ) {
        match path {
            Ok(path) => list(&mut self.lifecycle).push(path.to_string()),
            Err(error) => self.invalid = self.invalid.take().or(Some(error.to_string())),
        }
    }

    pub(crate) fn secret_output(&mut self, path: Result<PropertyPath, PathError>) {
        let invalid = match &path {
            Ok(PropertyPath(segments)) if let [Segment::Key(name)] = segments.as_slice() => {
                return self.lifecycle.secret_outputs.push(name.clone());
            }
            Ok(path) => {
                format!("`{path}` cannot be made secret: the engine hides only whole outputs")
            }
            Err(error) => error.to_string(),
        };
        self.invalid.get_or_insert(invalid);
    }

    /// Puts the options that a transform can give too into a registration, and gives what they
    /// make the resource depend on.
    pub(crate) async fn resolve(
        self,
        run: &Run,
        at: Place,
        receiver: Receiver<'_>,
        into: &mut Registration,
    ) -> Result<Dependencies, Failure> {
        if let Some(invalid) = self.invalid {
            return Err(Failure::new(invalid));
        }
        // Most options are unset, and every resource would pay for resolving them.
        let mut dependencies = Dependencies::default();
        if !self.depends_on.is_empty() {
            dependencies = referenced(run, Expr::list(self.depends_on)).await?.1;
        }
        if self.replacement_trigger.is_set() {
            let (trigger, sources) = self.replacement_trigger.marshal(receiver).await?;
            into.replacement_trigger = trigger;
            dependencies.add(&sources);
        }
        if self.import.is_set() {
            let (id, _) = known_text(self.import, "the id to import").await?;
            into.import_id = known_in_update(run, id, "the id to import")?;
        }
        if self.deleted_with.is_set() {
            let mut owner = urns(run, self.deleted_with, "`deleted_with`").await?;
            into.deleted_with = owner.pop().unwrap_or_default();
        }
        if !self.replace_with.is_empty() {
            into.replace_with = urns(run, Expr::list(self.replace_with), "`replace_with`").await?;
        }
        if let [.., Some(_)] = self.lifecycle.timeouts {
            Box::pin(run.require_engine(at, "3.246.0", "`read_timeout`")).await?;
        }
        into.policy = self.lifecycle;
        for alias in &self.aliases {
            let alias = Box::pin(alias.clone().resolve()).await?;
            let scoped = self.scope.alias(&alias);
            into.aliases.extend([alias].into_iter().chain(scoped));
        }
        self.scope.follow_renames(into).await?;
        for (kind, hook) in &self.hooks {
            into.hooks[*kind].push(hook.clone().name().await?);
        }
        Ok(dependencies)
    }
}

/// A preview leaves out an option that is unknown. An update would then do the wrong thing.
fn known_in_update<T: Default>(run: &Run, value: Option<T>, what: &str) -> Result<T, Failure> {
    let unknown = || format!("{what} is unknown, since what it comes from failed or was excluded");
    let value = value.or_else(|| run.settings().preview.then(T::default));
    value.ok_or_else(|| Failure::new(unknown()))
}

async fn urns(run: &Run, resources: Expr, option: &str) -> Result<Vec<String>, Failure> {
    let mut urns = Vec::new();
    for resource in known_in_update(run, referenced(run, resources).await?.0, option)? {
        urns.push(resource.identity().await?.urn.to_string());
    }
    Ok(urns)
}

/// How a function is called. The closure of `invoke_with` is given these.
#[derive(Debug)]
#[must_use]
pub struct InvokeOptions {
    pub(crate) routing: Routing,
    pub(crate) depends_on: Vec<Expr>,
}

impl InvokeOptions {
    pub(crate) fn with(routing: Routing) -> InvokeOptions {
        InvokeOptions {
            routing,
            depends_on: Vec::new(),
        }
    }

    /// Uses the providers of this resource, in place of those of the context's parent.
    pub fn parent(mut self, parent: &impl AsResource) -> Self {
        self.routing.parent = Some(parent.as_resource().clone());
        self
    }

    /// The provider that serves the call.
    pub fn provider(mut self, provider: impl OptionalInput<AnyProvider>) -> Self {
        self.routing.provider = provider.into_expr();
        self
    }

    /// Holds the call back until these resources exist, and makes its result depend on them.
    pub fn depends_on(mut self, resources: impl OptionalInput<Resources>) -> Self {
        self.depends_on.push(resources.into_expr());
        self
    }

    /// The version of the provider's plugin, in place of the one that the SDK was generated from.
    pub fn version(mut self, version: impl Into<String>) -> Self {
        self.routing.version = Some(version.into());
        self
    }

    /// Where to download the provider's plugin from.
    pub fn plugin_download_url(mut self, url: impl Into<String>) -> Self {
        self.routing.download_url = Some(url.into());
        self
    }
}
