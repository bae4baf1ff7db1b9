//! These types record what a run did.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use pulumi::{Type, TypedResource, Value};
use pulumi_view::Property;
use pulumi_view::internal::{AccessLog, Document, Missing};

use crate::resource::{Record, Registered, STACK};
use crate::snapshot::Snapshot;

pub(crate) fn view<T: Type>(title: String, value: &Arc<Value>, missing: Missing) -> Property<T> {
    Document::new(title, Arc::clone(value), missing, &AccessLog::default()).root()
}

pub(crate) struct Recorded {
    pub preview: bool,
    /// All but the stack, in the order of their URNs.
    pub resources: Vec<Record>,
    pub exports: Arc<Value>,
    calls: Vec<Call>,
    logs: Vec<Log>,
}

impl Recorded {
    pub fn new(
        preview: bool,
        resources: BTreeMap<String, Record>,
        calls: Vec<Call>,
        logs: Vec<Log>,
    ) -> Recorded {
        let is_stack = |record: &Record| record.token == STACK && record.parent.is_none();
        let (mut stack, resources): (Vec<_>, _) = resources.into_values().partition(is_stack);
        Recorded {
            preview,
            resources,
            exports: stack.pop().map(|stack| stack.outputs).unwrap_or_default(),
            calls,
            logs,
        }
    }
}

/// `Deployment` holds all that a program asked of the engine. Lists of resources are in the order
/// of their URNs.
#[derive(Clone)]
pub struct Deployment(pub(crate) Arc<Recorded>);

impl Deployment {
    /// Returns the resource of type `R` with this name.
    ///
    /// # Panics
    /// Unless there is exactly one.
    #[track_caller]
    pub fn resource<R: TypedResource>(&self, name: &str) -> Registered<R> {
        self.only(R::INFO.token, name, self.resources())
    }

    /// Returns the resource of any type with this name.
    ///
    /// # Panics
    /// Unless there is exactly one.
    #[track_caller]
    pub fn named(&self, name: &str) -> Registered {
        self.only("resource", name, self.all())
    }

    #[track_caller]
    fn only<R>(&self, what: &str, name: &str, mut found: Vec<Registered<R>>) -> Registered<R> {
        found.retain(|resource| resource.name() == name);
        match found.len() {
            1 => found.remove(0),
            0 => panic!("there is no {what} named {name:?} among {:#?}", self.all()),
            _ => {
                let urns: Vec<_> = found.iter().map(Registered::urn).collect();
                panic!("several are named {name:?}; pick one with `by_urn`: {urns:#?}")
            }
        }
    }

    /// Returns the resource with this URN.
    pub fn by_urn(&self, urn: &str) -> Option<Registered> {
        let position = (self.0.resources).binary_search_by(|record| record.urn.as_str().cmp(urn));
        Some(Registered::new(self, position.ok()?))
    }

    /// Returns the resources of type `R`.
    pub fn resources<R: TypedResource>(&self) -> Vec<Registered<R>> {
        self.all().iter().filter_map(Registered::downcast).collect()
    }

    /// Returns every resource, component and explicit provider.
    pub fn all(&self) -> Vec<Registered> {
        let positions = 0..self.0.resources.len();
        positions.map(|at| Registered::new(self, at)).collect()
    }

    /// Returns one of the stack's outputs. A run that fails has none.
    pub fn export(&self, name: &str) -> Property<Value> {
        self.exports().get(name)
    }

    /// Returns all of the stack's outputs, as a map.
    pub fn exports(&self) -> Property<Value> {
        let title = "the stack's outputs".to_owned();
        view(title, &self.0.exports, Missing::Absent)
    }

    /// Returns the functions and methods that were called, in order.
    pub fn calls(&self) -> &[Call] {
        &self.0.calls
    }

    /// Returns what the program and the runtime logged, in order.
    pub fn logs(&self) -> &[Log] {
        &self.0.logs
    }

    /// Returns the messages of the warnings among the [logs](Self::logs).
    pub fn warnings(&self) -> Vec<&str> {
        let warnings = self.logs().iter().filter(|log| log.level == Level::Warning);
        warnings.map(|log| log.message.as_str()).collect()
    }

    /// Returns the resources and the stack's outputs, to compare with a file or to draw.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot(self.clone())
    }
}

impl fmt::Debug for Deployment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Deployment").field(&self.all()).finish()
    }
}

/// This is a call of a function or a method, after any transforms.
#[derive(Clone, Debug)]
pub struct Call {
    pub(crate) token: String,
    pub(crate) arguments: Arc<Value>,
    pub(crate) provider: Option<String>,
}

impl Call {
    /// Returns the function's token.
    pub fn token(&self) -> &str {
        &self.token
    }

    /// Returns its arguments, by their names in the schema.
    pub fn arguments(&self) -> Property<Value> {
        let title = format!("the arguments of {}", self.token);
        view(title, &self.arguments, Missing::Absent)
    }

    /// Returns the URN of its provider, unless that is the default one.
    pub fn provider_urn(&self) -> Option<&str> {
        self.provider.as_deref()
    }
}

/// A `Log` is a message that the engine would show.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Log {
    /// How serious it is.
    pub level: Level,
    /// Its text, from which the runtime has cut any secrets.
    pub message: String,
    /// The URN of the resource that it is shown beside.
    pub urn: Option<String>,
}

/// `Level` says how serious a [`Log`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Level {
    /// Shown only with `--debug`.
    Debug,
    /// Always shown.
    Info,
    /// Shown as a warning.
    Warning,
    /// Fails the run.
    Error,
}

/// `Failed` is the error of a run that failed.
#[derive(Clone)]
pub struct Failed {
    errors: Vec<String>,
    deployment: Deployment,
}

impl Failed {
    pub(crate) fn new(errors: Vec<String>, deployment: Deployment) -> Failed {
        Failed { errors, deployment }
    }

    /// Returns the errors that the engine would show.
    pub fn errors(&self) -> &[String] {
        &self.errors
    }

    /// Returns what the run did in spite of them. A resource that failed is not in it.
    pub fn deployment(&self) -> &Deployment {
        &self.deployment
    }
}

impl fmt::Display for Failed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the program failed")?;
        for error in &self.errors {
            write!(f, "\n  {error}")?;
        }
        if self.errors.iter().any(|error| error.contains(" is absent")) {
            f.write_str("\nAn output that is no input is absent unless a mock sets it.")?;
        }
        if self
            .errors
            .iter()
            .any(|error| error.contains("`pulumi config set"))
        {
            f.write_str("\nA test sets it with `Test::config` or `Test::secret_config`.")?;
        }

        Ok(())
    }
}

/// Shows the messages, since a test that returns or unwraps an error prints it with `Debug`.
impl fmt::Debug for Failed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Failed {}
