use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;
use std::sync::Arc;

use pulumi::{Resource, ResourceType, Result, TypedResource};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::config::{self, Config, Schema};
use crate::context::Invocation;
use crate::subject::tokens;
use crate::{Context, Draft, Report, Resources, Subject};

/// `Level` says what a violation of a policy does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Level {
    /// It is shown as a warning.
    Advisory,
    /// It stops the update.
    Mandatory,
    /// The policy's remediations run, and what they leave wrong stops the update.
    Remediate,
    /// The policy does not run.
    Disabled,
}

/// `Severity` says how much a violation matters. It changes only how one is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// The least.
    Low,
    /// More than low.
    Medium,
    /// More than medium.
    High,
    /// The most.
    Critical,
}

/// A `Framework` is the requirement of a compliance framework that a policy enforces.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Framework {
    /// The framework's name, such as `PCI DSS`.
    pub name: String,
    /// The framework's version.
    pub version: String,
    /// The requirement's number in it.
    pub reference: String,
    /// What the requirement says.
    pub specification: String,
}

pub(crate) type Code<T> = Arc<dyn Fn(&T, &Invocation) -> Result<()> + Send + Sync>;

/// A rule is code for the resources with one of some tokens, or with `None` for all.
pub(crate) type Rule<T> = (Option<Vec<String>>, Code<T>);

/// A `Definition` is a policy without the type of its configuration.
#[derive(Clone)]
pub(crate) struct Definition {
    pub at: &'static Location<'static>,
    pub name: String,
    pub id: String,
    pub description: String,
    pub display_name: String,
    pub framework: Option<Framework>,
    pub level: Option<Level>,
    pub severity: Option<Severity>,
    pub tags: Vec<String>,
    pub remediation_steps: String,
    pub url: String,
    pub schema: Option<Result<Schema, String>>,
    pub parse: fn(serde_json::Value) -> Result<Config, String>,
    pub checks: Vec<Rule<Subject>>,
    pub remediations: Vec<Rule<Draft>>,
    pub stack_checks: Vec<Code<Resources>>,
}

/// A `Policy` is one rule, whose configuration is a `C`.
///
/// It has any number of checks and remediations of resources, or else checks of the stack. If one
/// of them returns an error or panics, the update stops, whatever the policy's level. But if it
/// needed a value that a preview cannot know, the preview only warns, and the update decides.
#[must_use]
pub struct Policy<C = ()>(pub(crate) Definition, PhantomData<fn() -> C>);

impl Policy {
    /// Makes a policy with no configuration. Its description is shown above each violation.
    #[track_caller]
    pub fn new(name: impl Into<String>, description: impl Into<String>) -> Policy {
        let definition = Definition {
            at: Location::caller(),
            name: name.into(),
            id: String::new(),
            description: description.into(),
            display_name: String::new(),
            framework: None,
            level: None,
            severity: None,
            tags: Vec::new(),
            remediation_steps: String::new(),
            url: String::new(),
            schema: None,
            parse: |_| Ok(Arc::new(())),
            checks: Vec::new(),
            remediations: Vec::new(),
            stack_checks: Vec::new(),
        };
        Policy(definition, PhantomData)
    }

    /// Makes a policy that is configured by the struct `C`. The engine checks the configuration
    /// that it is given against the schema of `C`.
    #[track_caller]
    pub fn with_config<C>(name: impl Into<String>, description: impl Into<String>) -> Policy<C>
    where
        C: DeserializeOwned + JsonSchema + Send + Sync + 'static,
    {
        let definition = Definition {
            schema: Some(config::schema::<C>()),
            parse: config::parse::<C>,
            ..Policy::new(name, description).0
        };
        Policy(definition, PhantomData)
    }
}

impl<C: Send + Sync + 'static> Policy<C> {
    /// Sets its level, which the pack's configuration can change.
    pub fn level(mut self, level: Level) -> Self {
        self.0.level = Some(level);
        self
    }

    /// Sets its severity.
    pub fn severity(mut self, severity: Severity) -> Self {
        self.0.severity = Some(severity);
        self
    }

    /// Sets the name that Pulumi Cloud shows for it.
    pub fn display_name(mut self, name: impl Into<String>) -> Self {
        self.0.display_name = name.into();
        self
    }

    /// Says which requirement of a compliance framework it enforces.
    pub fn framework(mut self, framework: Framework) -> Self {
        self.0.framework = Some(framework);
        self
    }

    /// Adds a keyword to find it by.
    pub fn tag(mut self, tag: impl Into<String>) -> Self {
        self.0.tags.push(tag.into());
        self
    }

    /// Says how to fix a violation by hand.
    pub fn remediation_steps(mut self, steps: impl Into<String>) -> Self {
        self.0.remediation_steps = steps.into();
        self
    }

    /// Gives it an id, by which Pulumi Cloud knows the same check in several of your packs.
    pub fn id(mut self, id: impl Into<String>) -> Self {
        self.0.id = id.into();
        self
    }

    /// Says where to read more about it.
    pub fn url(mut self, url: impl Into<String>) -> Self {
        self.0.url = url.into();
        self
    }

    /// Checks each resource of type `R`, or of an alias of it, before the engine acts on it.
    pub fn check<R: TypedResource + ResourceType>(
        self,
        check: impl Fn(&Subject<R>, &Report<C>) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.add_check(Some(tokens::<R>().map(Into::into).collect()), check)
    }

    /// Works like [`check`](Self::check), for a type with no SDK.
    pub fn check_by_token(
        self,
        token: impl Into<String>,
        check: impl Fn(&Subject, &Report<C>) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.add_check::<Resource>(Some(vec![token.into()]), check)
    }

    /// Works like [`check`](Self::check), for every resource: components, providers and the stack
    /// too.
    pub fn check_every(
        self,
        check: impl Fn(&Subject, &Report<C>) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.add_check::<Resource>(None, check)
    }

    /// Corrects the inputs of each resource of type `R`, before any policy checks them.
    ///
    /// This happens only at [`Level::Remediate`]. At a lower level, a policy that has no check for
    /// the resource reports what it would have corrected as a violation.
    pub fn remediate<R: TypedResource + ResourceType>(
        self,
        correct: impl Fn(&Draft<R>, &Context<C>) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.add_remediation(Some(tokens::<R>().map(Into::into).collect()), correct)
    }

    /// Works like [`remediate`](Self::remediate), for a type with no SDK.
    pub fn remediate_by_token(
        self,
        token: impl Into<String>,
        correct: impl Fn(&Draft, &Context<C>) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.add_remediation::<Resource>(Some(vec![token.into()]), correct)
    }

    /// Works like [`remediate`](Self::remediate), for every resource.
    pub fn remediate_every(
        self,
        correct: impl Fn(&Draft, &Context<C>) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.add_remediation::<Resource>(None, correct)
    }

    /// Checks all of a stack's resources together. That is at the end of a preview or an update,
    /// so in an update they have already been deployed.
    pub fn check_stack(
        mut self,
        check: impl Fn(&Resources, &Report<C>) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        let code =
            move |resources: &Resources, call: &Invocation| check(resources, &call.report()?);
        self.0.stack_checks.push(Arc::new(code));
        self
    }

    fn add_check<R>(
        mut self,
        tokens: Option<Vec<String>>,
        check: impl Fn(&Subject<R>, &Report<C>) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        let code =
            move |untyped: &Subject, call: &Invocation| check(&untyped.cast(), &call.report()?);
        self.0.checks.push((tokens, Arc::new(code)));
        self
    }

    fn add_remediation<R>(
        mut self,
        tokens: Option<Vec<String>>,
        correct: impl Fn(&Draft<R>, &Context<C>) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        let code = move |draft: &Draft, call: &Invocation| correct(&draft.cast(), &call.context()?);
        self.0.remediations.push((tokens, Arc::new(code)));
        self
    }
}

impl<C> fmt::Debug for Policy<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Policy({:?})", self.0.name)
    }
}
