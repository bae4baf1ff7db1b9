//! The options of `register_with`.

use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

use pulumi_value::Value;

use super::{ErrorHook, Hook, ResourceType, StateMigration, Transform};
use crate::context::Context;
use crate::error::Result;
use crate::output::{AnyProvider, Input, IntoPath, OptionalInput, Path, Resources};
use crate::registration::{Alias, Options, Scope};
use crate::run::{AsResource, Resource};

/// How the engine treats a resource of type `R`. The closure of `register_with` is given these.
///
/// An option that takes a list, such as [`depends_on`](Self::depends_on) or
/// [`ignore_changes`](Self::ignore_changes), adds to it each time it is given.
#[must_use]
pub struct ResourceOptions<R>(Box<Options>, PhantomData<fn() -> R>);

impl<R> ResourceOptions<R> {
    pub(crate) fn build(ctx: &Context, set: impl FnOnce(Self) -> Self) -> Options {
        Self::extend(ctx.options(), set)
    }

    pub(crate) fn extend(options: Options, set: impl FnOnce(Self) -> Self) -> Options {
        *set(ResourceOptions(Box::new(options), PhantomData)).0
    }
}

macro_rules! hook_options {
    ($($position:literal $name:ident $when:literal)*) => {$(
        #[doc = concat!("Adds a hook that runs ", $when, ".")]
        pub fn $name(mut self, hook: &Hook) -> Self {
            self.0.hooks.push(($position, hook.0.clone()));
            self
        }
    )*};
}

impl<R: ResourceType> ResourceOptions<R> {
    /// Makes it a child of another resource, in place of the context's parent. A child inherits its
    /// parent's providers, [`protect`](Self::protect) and
    /// [`retain_on_delete`](Self::retain_on_delete).
    pub fn parent(mut self, parent: &impl AsResource) -> Self {
        self.0.routing.parent = Some(parent.as_resource().clone());
        self
    }

    /// Makes it wait for one resource or several, beside those whose outputs it uses. To depend on
    /// a component is to depend on the children that it has so far, and those that its tasks add.
    pub fn depends_on(mut self, resources: impl OptionalInput<Resources>) -> Self {
        self.0.depends_on.push(resources.into_expr());
        self
    }

    /// The provider that manages it, and that its children inherit.
    pub fn provider(mut self, provider: impl OptionalInput<AnyProvider>) -> Self {
        self.0.routing.provider = provider.into_expr();
        self
    }

    /// Providers for it and its children to use, each for the resources of its own package.
    pub fn providers(mut self, providers: impl Input<Vec<AnyProvider>>) -> Self {
        self.0.routing.providers.push(providers.into_expr());
        self
    }

    /// Whether the engine refuses to delete it. If this is not given, it is as for the parent.
    pub fn protect(mut self, protect: bool) -> Self {
        self.0.lifecycle.protect = Some(protect);
        self
    }

    /// Whether deleting it only removes it from the state. If this is not given, it is as for the
    /// parent.
    pub fn retain_on_delete(mut self, retain: bool) -> Self {
        self.0.lifecycle.retain_on_delete = Some(retain);
        self
    }

    /// Whether a replacement deletes the old resource before it creates the new one.
    pub fn delete_before_replace(mut self, delete_first: bool) -> Self {
        self.0.lifecycle.delete_before_replace = Some(delete_first);
        self
    }

    /// Keeps an input at the value that it has in the state: `ignore_changes(|p| p.tags())`.
    pub fn ignore_changes<P: IntoPath>(mut self, path: impl FnOnce(Path<R::Inputs>) -> P) -> Self {
        self.0.path(path(Path::root()).into_path(), |lifecycle| {
            &mut lifecycle.ignore_changes
        });
        self
    }

    /// Replaces it when an input changes, even if the provider could update it.
    pub fn replace_on_changes<P: IntoPath>(
        mut self,
        path: impl FnOnce(Path<R::Inputs>) -> P,
    ) -> Self {
        self.0.path(path(Path::root()).into_path(), |lifecycle| {
            &mut lifecycle.replace_on_changes
        });
        self
    }

    /// Shows that an input has changed, but not how.
    pub fn hide_diffs<P: IntoPath>(mut self, path: impl FnOnce(Path<R::Inputs>) -> P) -> Self {
        self.0.path(path(Path::root()).into_path(), |lifecycle| {
            &mut lifecycle.hide_diffs
        });
        self
    }

    /// Makes an output secret, beside those that the schema marks.
    pub fn additional_secret_outputs<P: IntoPath>(
        mut self,
        output: impl FnOnce(Path<R::Outputs>) -> P,
    ) -> Self {
        self.0.secret_output(output(Path::root()).into_path());
        self
    }

    /// Keeps its name as it is given, where a derived component would put its own name first. To
    /// keep the name apart from those of the component's other instances is then up to you.
    pub fn exact_name(mut self) -> Self {
        self.0.scope = Scope::default();
        self
    }

    /// Adds a former name, type or parent.
    pub fn alias(mut self, alias: Alias) -> Self {
        self.0.aliases.push(alias);
        self
    }

    /// Adopts the cloud resource with this id, and does not create one.
    pub fn import(mut self, id: impl OptionalInput<String>) -> Self {
        self.0.import = id.into_expr();
        self
    }

    /// Says that deleting `owner` deletes it too. The engine then skips its own deletion, and replaces
    /// it whenever `owner` is replaced.
    pub fn deleted_with(mut self, owner: impl OptionalInput<Resource>) -> Self {
        self.0.deleted_with = owner.into_expr();
        self
    }

    /// Replaces it whenever one of these resources is replaced.
    pub fn replace_with(mut self, resources: impl OptionalInput<Resources>) -> Self {
        self.0.replace_with.push(resources.into_expr());
        self
    }

    /// Replaces it whenever this value differs from that of the last update.
    pub fn replacement_trigger(mut self, value: impl OptionalInput<Value>) -> Self {
        self.0.replacement_trigger = value.into_expr().optional();
        self
    }

    /// How long its provider may take to create it.
    pub fn create_timeout(self, limit: Duration) -> Self {
        self.timeout(0, limit)
    }

    /// How long its provider may take to update it.
    pub fn update_timeout(self, limit: Duration) -> Self {
        self.timeout(1, limit)
    }

    /// How long its provider may take to delete it.
    pub fn delete_timeout(self, limit: Duration) -> Self {
        self.timeout(2, limit)
    }

    /// How long its provider may take to read it.
    pub fn read_timeout(self, limit: Duration) -> Self {
        self.timeout(3, limit)
    }

    fn timeout(mut self, operation: usize, limit: Duration) -> Self {
        self.0.lifecycle.timeouts[operation] = Some(limit);
        self
    }

    /// The version of the provider's plugin, in place of the one that the SDK was generated from.
    pub fn version(mut self, version: impl Into<String>) -> Self {
        self.0.routing.version = Some(version.into());
        self
    }

    /// Where to download the provider's plugin from.
    pub fn plugin_download_url(mut self, url: impl Into<String>) -> Self {
        self.0.routing.download_url = Some(url.into());
        self
    }

    hook_options! {
        0 before_create "before it is created"
        1 after_create "after it has been created"
        2 before_update "before it is updated"
        3 after_update "after it has been updated"
        4 before_delete "before it is deleted"
        5 after_delete "after it has been deleted"
    }

    /// Adds a hook that runs when an operation on it fails, and may have the engine try again.
    pub fn on_error(mut self, hook: &ErrorHook) -> Self {
        self.0.hooks.push((6, hook.0.clone()));
        self
    }

    /// Adds a [`Transform`] for it and all its descendants.
    #[track_caller]
    pub fn transform(
        mut self,
        code: impl Fn(&mut Transform) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.0.transforms.push(Transform::handler(code));
        self
    }

    /// Adds a [`StateMigration`] for it and all its descendants.
    #[track_caller]
    pub fn state_migration(
        mut self,
        code: impl Fn(&mut StateMigration) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.0.migrations.push(StateMigration::handler(code));
        self
    }

    /// For a provider: starts its plugin with the variable `to` set to the value of `from`.
    pub fn env_var_mapping(mut self, from: impl Into<String>, to: impl Into<String>) -> Self {
        self.0
            .lifecycle
            .env_var_mappings
            .insert(from.into(), to.into());
        self
    }
}

impl<R> fmt::Debug for ResourceOptions<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
