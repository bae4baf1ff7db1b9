//! The handle through which a program reaches its run.

use std::fmt::{self, Display};
use std::panic::Location;
use std::path::Path;

use pulumi_value::Value;

use crate::config::Config;
use crate::engine::{Request, Settings, Severity};
use crate::error::{ReadError, Result};
use crate::expr::{Author, Expr, Next, Source};
use crate::output::{
    AnyProvider, Input, IntoOutput, OptionalInput, Output, Resolver, Type, into_result_expr,
};
use crate::registration::{Choice, InvokeOptions, Options, Routing, Scope};
use crate::run::{AsResource, Captures, Failure, Hold, Holder, Resolved, Resource, Run};
use crate::task::Place;

/// The running deployment, and a place in its tree of resources.
///
/// It is cheap to clone. A resource that is registered with a context is a child of that context's
/// parent: the stack at first, or a [`Component`](struct@crate::Component) in the context that it gives.
///
/// The engine deletes what a run does not register, so a run fails if code that holds a context
/// does not run to its end. Give code that registers nothing a [`detached`](Context::detached) one.
pub struct Context {
    pub(crate) run: Run,
    pub(crate) hold: Hold,
    parent: Resource,
    choices: Vec<Choice>,
    pub(crate) scope: Scope,
}

impl Clone for Context {
    #[track_caller]
    fn clone(&self) -> Context {
        self.with_parent(&self.parent)
    }
}

fn holder(at: Place, parent: &Resource) -> Holder {
    Holder {
        at,
        parent: parent.clone(),
        is_component: false,
    }
}

impl Context {
    pub(crate) fn root(at: Place, parent: Resource) -> Context {
        Context {
            run: parent.run().clone(),
            hold: Hold::new(parent.run(), holder(at, &parent)),
            parent,
            choices: Vec::new(),
            scope: Scope::default(),
        }
    }

    fn copy(&self, hold: Hold, parent: &Resource) -> Context {
        Context {
            run: self.run.clone(),
            hold,
            parent: parent.clone(),
            choices: self.choices.clone(),
            scope: self.scope.clone(),
        }
    }

    /// The options that it gives to everything that is registered with it.
    pub(crate) fn options(&self) -> Options {
        Options {
            routing: self.routing(),
            scope: self.scope.clone(),
            invalid: self.hold.refusal(),
            ..Options::default()
        }
    }

    pub(crate) fn invoke_options(&self) -> InvokeOptions {
        InvokeOptions::with(self.routing())
    }

    fn routing(&self) -> Routing {
        self.hold.note_use();
        Routing {
            parent: Some(self.parent.clone()),
            choices: self.choices.clone(),
            ..Routing::default()
        }
    }

    fn settings(&self) -> &Settings {
        self.hold.note_use();
        self.run.settings()
    }

    /// The organization that owns the stack.
    pub fn organization(&self) -> &str {
        &self.settings().organization
    }

    /// The project's name.
    pub fn project(&self) -> &str {
        &self.settings().project
    }

    /// The stack's name.
    pub fn stack(&self) -> &str {
        &self.settings().stack
    }

    /// Whether this is a preview, in which nothing is changed and outputs may be unknown.
    pub fn is_preview(&self) -> bool {
        self.settings().preview
    }

    /// The folder that holds `Pulumi.yaml`.
    pub fn root_directory(&self) -> &Path {
        &self.settings().root_directory
    }

    /// The name of the derived component whose context this is.
    pub fn component_name(&self) -> Option<&str> {
        self.scope.owner()
    }

    /// The name that a resource gets if it is registered with this context as `name`. In the
    /// context of a derived component `web`, that of `files` is `web-files`.
    pub fn scoped_name(&self, name: &str) -> String {
        self.scope.name(name)
    }

    /// The project's configuration.
    pub fn config(&self) -> Config {
        self.config_for(self.project())
    }

    /// The configuration of another namespace, such as `aws`.
    pub fn config_for(&self, namespace: impl Into<String>) -> Config {
        Config::new(self.run.clone(), namespace.into())
    }

    /// Makes a value an output of the stack, in place of any earlier one of that name. An absent
    /// output is left out.
    #[track_caller]
    pub fn export(&self, name: impl Into<String>, value: impl OptionalInput<Value>) {
        self.export_expr(Location::caller(), name.into(), value.into_expr());
    }

    pub(crate) fn export_expr(&self, at: Place, name: String, mut value: Expr) {
        if let Some(problem) = self.hold.refusal().or_else(|| self.run.secret_name(&name)) {
            let message = format!("export `{name}`: {problem}");
            return self.run.fail(at, &Failure::new(message));
        }
        self.run.conceal(&mut value);
        self.run
            .export(at, name, Box::new(value.optional_throughout()));
    }

    /// A context whose resources are children of `parent`, and use its providers.
    #[must_use]
    #[track_caller]
    pub fn with_parent(&self, parent: &impl AsResource) -> Context {
        let parent = parent.as_resource();
        self.copy(self.hold.share(holder(Location::caller(), parent)), parent)
    }

    /// A context whose resources and functions use `provider`, if they are of its package. One
    /// that their options name comes first, and so does one that a nearer parent has.
    #[must_use]
    #[track_caller]
    pub fn with_provider(&self, provider: impl Input<AnyProvider>) -> Context {
        let mut context = self.clone();
        context.choices.push(Choice {
            serial: self.run.next_serial(),
            provider: provider.into_expr(),
            parent: self.parent.clone(),
        });
        context
    }

    /// A context that the run does not wait for, to keep in a static, or for a closure or a thread
    /// that only logs or reads configuration.
    ///
    /// It registers and exports only from `main` and from the futures that `main`
    /// [spawns](Context::spawn). To do so from an `apply`, a Tokio task or a thread fails the run.
    #[must_use]
    pub fn detached(&self) -> Context {
        self.copy(Hold::detached(&self.run), &self.parent)
    }

    /// Runs a future beside the program, and gives its result as an output. The run waits for it,
    /// and fails if it fails. So does whatever later depends on this context's component.
    #[track_caller]
    pub fn spawn<R: IntoOutput>(
        &self,
        future: impl Future<Output = Result<R>> + Send + 'static,
    ) -> Output<R::Type> {
        self.hold.note_use();
        let start = Source::ready(Some(self.run.clone()), Ok(Resolved::default()));
        let author = Author::Spawner(Captures::of(&future), self.parent.clone());
        let future = Box::pin(async { into_result_expr(future.await) });
        Output::<()>::from_source(start).derive(author, |()| Ok(Next::Later(future)))
    }

    /// An output that is given its value later, for two components that each need an output of
    /// the other.
    ///
    /// Call the resolver from the program, from an `apply` or from [`spawn`](Context::spawn). If
    /// it is dropped, or the output depends on itself, whatever uses the output fails.
    #[track_caller]
    pub fn deferred<T: Type>(&self) -> (Output<T>, Resolver<T>) {
        Resolver::new(&self.run, Location::caller())
    }

    /// Checks that the engine's version is in a range, such as `>=3.200.0 <4.0.0`.
    #[track_caller]
    pub fn require_pulumi_version(
        &self,
        range: impl Into<String>,
    ) -> impl Future<Output = Result<(), ReadError>> {
        let (at, request) = (Location::caller(), Request::RequireVersion(range.into()));
        async move {
            self.run
                .request(at, &request)
                .await
                .map(drop)
                .map_err(ReadError)
        }
    }

    /// Logs a message that shows only with `--debug`.
    #[track_caller]
    pub fn debug(&self, message: impl Display) {
        self.log(Severity::Debug, &message);
    }

    /// Shows a message beside this context's parent. Secrets that the program has seen are hidden.
    #[track_caller]
    pub fn info(&self, message: impl Display) {
        self.log(Severity::Info, &message);
    }

    /// Shows a warning.
    #[track_caller]
    pub fn warn(&self, message: impl Display) {
        self.log(Severity::Warning, &message);
    }

    /// Shows an error. The program goes on, but the run will fail.
    #[track_caller]
    pub fn error(&self, message: impl Display) {
        self.log(Severity::Error, &message);
    }

    #[track_caller]
    fn log(&self, severity: Severity, message: &dyn Display) {
        self.hold.note_use();
        self.run.log(
            Location::caller(),
            severity,
            &message.to_string(),
            Some(self.parent.clone()),
        );
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Context({:?})", self.parent)
    }
}
