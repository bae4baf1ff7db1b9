//! Sets a test up, and runs it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use pulumi::internal::{self, Settings, inspect};
use pulumi::sdk::{Bag, Generated, Returns, Signature};
use pulumi::{Context, CustomResource, Input, Resource, ResourceType, Result};
use pulumi::{TypedResource, Value};
use pulumi_view::internal::{builder_properties, properties};

use crate::engine::MockEngine;
use crate::mock::{CallMock, MockCall, MockResource, Mocks, ResourceMock};
use crate::{Deployment, Failed};

/// A `Test` is a stack's configuration and mocks, against which to run programs.
///
/// It can be run any number of times, and cloned to vary it. All mocks that match something run,
/// in the order in which they were given, so a later one can change what an earlier one set. A mock
/// that returns an error fails its resource or call, and one that panics fails the test.
#[derive(Clone)]
#[must_use = "nothing runs until `.up(program)` or `.preview(program)` is called"]
pub struct Test {
    organization: String,
    project: String,
    stack: String,
    root_directory: PathBuf,
    /// Each key as it was given, its text, and whether it is secret.
    config: Vec<(String, String, bool)>,
    mocks: Mocks,
}

impl Default for Test {
    fn default() -> Test {
        Test::new()
    }
}

impl Test {
    /// Makes a test of the stack `organization/project/stack`, with no configuration and no mocks.
    pub fn new() -> Test {
        Test {
            organization: "organization".into(),
            project: "project".into(),
            stack: "stack".into(),
            // Cargo runs a test in its package's folder.
            root_directory: std::env::current_dir().unwrap_or_default(),
            config: Vec::new(),
            mocks: Mocks::default(),
        }
    }

    /// Sets the organization's name.
    pub fn organization(mut self, name: impl Into<String>) -> Test {
        self.organization = name.into();
        self
    }

    /// Sets the project's name.
    pub fn project(mut self, name: impl Into<String>) -> Test {
        self.project = name.into();
        self
    }

    /// Sets the stack's name.
    pub fn stack(mut self, name: impl Into<String>) -> Test {
        self.stack = name.into();
        self
    }

    /// Sets the project's folder, which is otherwise the current one.
    pub fn root_directory(mut self, path: impl Into<PathBuf>) -> Test {
        self.root_directory = path.into();
        self
    }

    /// Sets a configuration value: text, a number, a list, a map or `Serde(your_struct)`. A key
    /// with no namespace is the project's.
    ///
    /// # Panics
    /// If configuration cannot hold the value.
    #[track_caller]
    pub fn config(self, key: impl Into<String>, value: impl Input<Value>) -> Test {
        self.set_config(key.into(), value, false)
    }

    /// Works like [`config`](Self::config), for a secret.
    #[track_caller]
    pub fn secret_config(self, key: impl Into<String>, value: impl Input<Value>) -> Test {
        self.set_config(key.into(), value, true)
    }

    #[track_caller]
    fn set_config(mut self, key: String, value: impl Input<Value>, secret: bool) -> Test {
        let what = format!("config `{key}`");
        let value = expect_valid(&what, inspect::constant(value.into_expr())).unwrap_or_default();
        let secret = secret || value.contains_secret();
        let text = match value.revealed() {
            Value::String(text) => text,
            other => expect_valid(&what, other.to_json()).to_string(),
        };
        self.config.push((key, text, secret));
        self
    }

    /// Gives the outputs of another stack, by the name that the program uses for it.
    ///
    /// # Panics
    /// If `outputs` is no map.
    #[track_caller]
    pub fn stack_reference(mut self, stack: impl Into<String>, outputs: impl Input<Value>) -> Test {
        let stack = stack.into();
        let what = format!("the mock of the stack `{stack}`");
        let outputs = expect_valid(&what, properties(outputs.into_expr()));
        self.mocks.stacks.insert(stack, outputs);
        self
    }

    /// Mocks the provider of each resource of type `R` that is registered or read.
    pub fn resource<R: TypedResource + ResourceType>(
        self,
        mock: impl Fn(&MockResource<R>) -> Result<()> + Send + Sync + 'static,
    ) -> Test {
        self.add_resource(Some(R::INFO.token.into()), mock)
    }

    /// Works like [`resource`](Self::resource), for a type with no SDK.
    pub fn resource_by_token(
        self,
        token: impl Into<String>,
        mock: impl Fn(&MockResource) -> Result<()> + Send + Sync + 'static,
    ) -> Test {
        self.add_resource::<Resource>(Some(token.into()), mock)
    }

    /// Works like [`resource`](Self::resource), for every resource that a provider serves.
    pub fn every_resource(
        self,
        mock: impl Fn(&MockResource) -> Result<()> + Send + Sync + 'static,
    ) -> Test {
        self.add_resource::<Resource>(None, mock)
    }

    fn add_resource<R: ResourceType>(
        mut self,
        token: Option<String>,
        mock: impl Fn(&MockResource<R>) -> Result<()> + Send + Sync + 'static,
    ) -> Test {
        let code = Arc::new(move |untyped: &MockResource| mock(&untyped.cast()));
        self.mocks.resources.push(ResourceMock { token, code });
        self
    }

    /// Says for which ids a resource of type `R` exists.
    pub fn exists<R: CustomResource>(
        mut self,
        mock: impl Fn(&str) -> Result<bool> + Send + Sync + 'static,
    ) -> Test {
        let token = R::INFO.token.into();
        self.mocks.existence.insert(token, Arc::new(mock));
        self
    }

    /// Mocks the calls of a function that have the arguments that `call` has, and perhaps more:
    /// `get_image()` matches all, and `get_image().family("debian")` some.
    ///
    /// # Panics
    /// If an argument has no value.
    #[track_caller]
    pub fn function<C, F: Signature, S, K>(
        self,
        call: C,
        mock: impl Fn(&MockCall<F::Result>) -> Result<()> + Send + Sync + 'static,
    ) -> Test
    where
        C: Generated<Mode = Bag<S, K>, With<()> = F>,
    {
        let what = format!("the mock of {}", F::INFO.token);
        let arguments = expect_valid(&what, builder_properties(call.mode()));
        self.add_call(F::INFO.token.into(), arguments, F::INFO.returns, mock)
    }

    /// Mocks a method, which is named by its builder, as in `method::<ClusterLoginMethod>(…)`.
    pub fn method<M: Generated<With<()>: Signature>>(
        self,
        mock: impl Fn(&MockCall<<M::With<()> as Signature>::Result>) -> Result<()>
        + Send
        + Sync
        + 'static,
    ) -> Test {
        let info = <M::With<()> as Signature>::INFO;
        self.add_call(info.token.into(), BTreeMap::new(), info.returns, mock)
    }

    /// Mocks a function or a method with no SDK.
    pub fn function_by_token(
        self,
        token: impl Into<String>,
        mock: impl Fn(&MockCall) -> Result<()> + Send + Sync + 'static,
    ) -> Test {
        self.add_call::<Value>(token.into(), BTreeMap::new(), Returns::Object, mock)
    }

    fn add_call<T: pulumi::Type>(
        mut self,
        token: String,
        arguments: BTreeMap<String, Value>,
        returns: Returns,
        mock: impl Fn(&MockCall<T>) -> Result<()> + Send + Sync + 'static,
    ) -> Test {
        self.mocks.calls.push(CallMock {
            token,
            arguments,
            scalar: returns == Returns::Scalar,
            code: Arc::new(move |untyped: &MockCall| mock(&untyped.cast())),
        });
        self
    }

    /// Runs a program as the first `pulumi up` of a stack. Each resource gets the id `NAME-id`, and
    /// its inputs as its outputs, unless a mock says otherwise.
    ///
    /// # Errors
    /// If the program fails.
    ///
    /// # Panics
    /// If a mock does, or inside a Tokio runtime: use `#[test]`, not `#[tokio::test]`.
    #[track_caller]
    pub fn up(
        &self,
        program: impl AsyncFnOnce(Context) -> Result<()>,
    ) -> Result<Deployment, Failed> {
        self.run(false, program)
    }

    /// Runs a program as the first `pulumi preview` of a stack. The ids of new resources are
    /// unknown, and so is each output that no mock sets.
    ///
    /// It fails and panics as [`up`](Self::up) does.
    #[track_caller]
    pub fn preview(
        &self,
        program: impl AsyncFnOnce(Context) -> Result<()>,
    ) -> Result<Deployment, Failed> {
        self.run(true, program)
    }

    #[track_caller]
    fn run(
        &self,
        preview: bool,
        program: impl AsyncFnOnce(Context) -> Result<()>,
    ) -> Result<Deployment, Failed> {
        let settings = self.settings(preview);
        let engine = Arc::new(MockEngine::new(&settings, self.mocks.clone()));
        let outcome = internal::block_on(internal::execute(settings, engine.clone(), program));
        let (outcome, deployment) = (expect_valid("Tokio", outcome), engine.finish());
        match outcome.succeeded {
            true => Ok(deployment),
            false => Err(Failed::new(outcome.errors, deployment)),
        }
    }

    fn settings(&self, preview: bool) -> Settings {
        let mut settings = Settings {
            organization: self.organization.clone(),
            project: self.project.clone(),
            stack: self.stack.clone(),
            preview,
            is_simulated: true,
            root_directory: self.root_directory.clone(),
            program_directory: self.root_directory.clone(),
            ..Settings::default()
        };
        for (key, text, secret) in &self.config {
            let key = match key.contains(':') {
                true => key.clone(),
                false => format!("{}:{key}", self.project),
            };
            match secret {
                true => settings.secret_keys.insert(key.clone()),
                false => settings.secret_keys.remove(&key),
            };
            settings.config.insert(key, text.clone());
        }
        settings
    }
}

impl fmt::Debug for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (organization, project) = (&self.organization, &self.project);
        write!(f, "Test({organization}/{project}/{})", self.stack)
    }
}

/// Unwraps part of a test's own set-up, so that a mistake fails the test at its line.
#[track_caller]
fn expect_valid<T>(what: &str, given: Result<T, impl fmt::Display>) -> T {
    match given {
        Ok(value) => value,
        Err(reason) => panic!("{what} cannot be used: {reason}"),
    }
}
