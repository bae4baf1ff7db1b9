//! These types are what a policy is given beside its resource.

use std::fmt::{self, Display};
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use pulumi::{Map, Result, Value};
use pulumi_view::Property;
use pulumi_view::internal::{AccessLog, Document, Missing, lock};

use crate::Deployed;
use crate::config::Config;

/// `StackInfo` holds what the engine says of the stack. It says nothing if it only lists or
/// publishes a pack.
#[derive(Clone, Default)]
pub(crate) struct StackInfo {
    pub organization: String,
    pub project: String,
    pub name: String,
    pub preview: bool,
    pub tags: Map<String>,
    /// Text by full key, some of it secret.
    pub config: Arc<Value>,
}

/// `Stack` is the stack that is being checked.
#[derive(Clone)]
pub struct Stack {
    pub(crate) info: Arc<StackInfo>,
    pub(crate) accesses: AccessLog,
}

impl Stack {
    pub(crate) fn new(info: StackInfo) -> Stack {
        Stack {
            info: Arc::new(info),
            accesses: AccessLog::default(),
        }
    }

    /// Returns the organization's name.
    pub fn organization(&self) -> &str {
        &self.info.organization
    }

    /// Returns the project's name.
    pub fn project(&self) -> &str {
        &self.info.project
    }

    /// Returns the stack's own name.
    pub fn name(&self) -> &str {
        &self.info.name
    }

    /// Returns whether the run is a preview.
    pub fn is_preview(&self) -> bool {
        self.info.preview
    }

    /// Returns its tags.
    pub fn tags(&self) -> &Map<String> {
        &self.info.tags
    }

    /// Returns the text of one of its configuration values. A key with no namespace is the
    /// project's.
    pub fn config(&self, key: &str) -> Property<String> {
        let (title, all) = ("the stack's configuration".into(), &self.info.config);
        let all = Document::new(title, Arc::clone(all), Missing::Absent, &self.accesses);
        all.root::<Map<String>, false>()
            .get(self.info.full_key(key))
    }
}

impl StackInfo {
    pub fn full_key(&self, key: &str) -> String {
        match key.contains(':') {
            true => key.into(),
            false => format!("{}:{key}", self.project),
        }
    }
}

impl fmt::Debug for Stack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (organization, project) = (self.organization(), self.project());
        write!(f, "Stack({organization}/{project}/{})", self.name())
    }
}

/// `Reported` holds what a check has reported, with its secrets still in it.
#[derive(Default)]
pub(crate) struct Reported {
    /// Each message, and the URN that it is about.
    pub violations: Vec<(String, Option<String>)>,
    pub not_applicable: Option<String>,
}

/// An `Invocation` is one call of a policy's code.
pub(crate) struct Invocation {
    pub stack: Stack,
    pub config: Result<Config, String>,
    pub reported: Arc<Mutex<Reported>>,
}

impl Invocation {
    pub fn context<C: Send + Sync + 'static>(&self) -> Result<Context<C>> {
        let config = self.config.clone()?.downcast();
        Ok(Context {
            stack: self.stack.clone(),
            config: config.map_err(|_| "its configuration is of another type")?,
        })
    }

    pub fn report<C: Send + Sync + 'static>(&self) -> Result<Report<C>> {
        Ok(Report {
            context: self.context()?,
            reported: Arc::clone(&self.reported),
        })
    }
}

/// A `Context` is a policy's configuration, and the stack.
pub struct Context<C = ()> {
    stack: Stack,
    config: Arc<C>,
}

impl<C> Context<C> {
    /// Returns the policy's configuration.
    pub fn config(&self) -> &C {
        &self.config
    }

    /// Returns the stack that is being checked.
    pub fn stack(&self) -> &Stack {
        &self.stack
    }
}

impl<C> fmt::Debug for Context<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Context({:?})", self.stack)
    }
}

/// A `Report` collects what a check finds. It is a [`Context`] too.
///
/// Each secret that the check has read is cut from its messages, as is any part of one that is four
/// bytes or longer.
pub struct Report<C = ()> {
    context: Context<C>,
    reported: Arc<Mutex<Reported>>,
}

impl<C> Report<C> {
    /// Reports a violation by the resource, or by the stack, that is being checked.
    pub fn violation(&self, message: impl Display) {
        let violation = (message.to_string(), None);
        lock(&self.reported).violations.push(violation);
    }

    /// Reports a violation by one of a stack's resources.
    pub fn violation_by<R>(&self, resource: &Deployed<R>, message: impl Display) {
        let violation = (message.to_string(), Some(resource.urn().into()));
        lock(&self.reported).violations.push(violation);
    }

    /// Says that the policy does not apply, so that it is not counted as passed.
    pub fn not_applicable(&self, reason: impl Display) {
        let reason = reason.to_string();
        lock(&self.reported).not_applicable = Some(reason);
    }
}

impl<C> Deref for Report<C> {
    type Target = Context<C>;

    fn deref(&self) -> &Context<C> {
        &self.context
    }
}

impl<C> fmt::Debug for Report<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Report({:?})", self.stack)
    }
}
