//! These types show one resource to a check or a remediation.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use pulumi::{Map, Resource, ResourceType, TypedResource, Value};
use pulumi_view::Property;
use pulumi_view::internal::{AccessLog, Document, Missing};

/// `Options` holds the options of a resource that the engine shows to policies.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The URN of its parent, which is the stack unless the program gave another.
    pub parent: Option<String>,
    /// Whether it cannot be deleted.
    pub protect: bool,
    /// The paths whose changes are ignored.
    pub ignore_changes: Vec<String>,
    /// Whether it is deleted before its replacement is made. `None` leaves that to the provider.
    pub delete_before_replace: Option<bool>,
    /// The outputs that are made secret.
    pub additional_secret_outputs: Vec<String>,
    /// Its former URNs.
    pub aliases: Vec<String>,
    /// How long its creation may take.
    pub create_timeout: Option<Duration>,
    /// How long an update of it may take.
    pub update_timeout: Option<Duration>,
    /// How long its deletion may take.
    pub delete_timeout: Option<Duration>,
    /// How long reading it may take.
    pub read_timeout: Option<Duration>,
}

/// `Record` holds what the engine says of a resource. Other resources are named by their URNs.
#[derive(Clone, Default)]
pub(crate) struct Record {
    pub token: String,
    pub name: String,
    pub urn: String,
    /// Its inputs, or for a check of the stack its outputs.
    pub properties: Arc<Value>,
    pub options: Options,
    pub provider: Option<Arc<Record>>,
    pub dependencies: Vec<String>,
    pub input_dependencies: Map<Vec<String>>,
}

impl Record {
    pub fn document(&self, what: &str, missing: Missing, accesses: &AccessLog) -> Arc<Document> {
        let title = format!("the {what} of {self:?}");
        let document = Document::new(title, Arc::clone(&self.properties), missing, accesses);
        match self.token.starts_with("pulumi:providers:") {
            true => document.of_provider(),
            false => document,
        }
    }
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", self.token, self.name)
    }
}

/// Lists the token of `R` and its former tokens, which a program on an older SDK still uses.
pub(crate) fn tokens<R: TypedResource>() -> impl Iterator<Item = &'static str> {
    std::iter::once(R::INFO.token).chain(R::INFO.aliases.iter().copied())
}

/// A `Subject` is a resource of type `R` that the engine is about to create, change or keep.
pub struct Subject<R = Resource, const EDITABLE: bool = false> {
    record: Arc<Record>,
    pub(crate) inputs: Arc<Document>,
    accesses: AccessLog,
    of: PhantomData<fn() -> R>,
}

/// A `Draft` is a [`Subject`] whose inputs a remediation can set.
pub type Draft<R = Resource> = Subject<R, true>;

impl<R, const EDITABLE: bool> Subject<R, EDITABLE> {
    pub(crate) fn new(record: &Arc<Record>, accesses: &AccessLog) -> Self {
        Subject {
            record: Arc::clone(record),
            inputs: record.document("inputs", Missing::Absent, accesses),
            accesses: accesses.clone(),
            of: PhantomData,
        }
    }

    pub(crate) fn cast<U>(&self) -> Subject<U, EDITABLE> {
        Subject {
            record: Arc::clone(&self.record),
            inputs: Arc::clone(&self.inputs),
            accesses: self.accesses.clone(),
            of: PhantomData,
        }
    }

    /// Returns its name in the program.
    pub fn name(&self) -> &str {
        &self.record.name
    }

    /// Returns its type's token.
    pub fn token(&self) -> &str {
        &self.record.token
    }

    /// Returns its URN.
    pub fn urn(&self) -> &str {
        &self.record.urn
    }

    /// Returns its inputs, with the defaults that its provider has added.
    pub fn inputs(&self) -> Property<R::Inputs, EDITABLE>
    where
        R: ResourceType,
    {
        self.inputs.root()
    }

    /// Returns its options.
    pub fn options(&self) -> &Options {
        &self.record.options
    }

    /// Returns its provider, explicit or default, whose inputs are its configuration.
    pub fn provider(&self) -> Option<Subject> {
        Some(Subject::new(self.record.provider.as_ref()?, &self.accesses))
    }

    /// Returns the same resource with the type `U`, if it is of that type.
    pub fn downcast<U: TypedResource>(&self) -> Option<Subject<U, EDITABLE>> {
        tokens::<U>()
            .any(|it| it == self.token())
            .then(|| self.cast())
    }
}

impl<R, const EDITABLE: bool> fmt::Debug for Subject<R, EDITABLE> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.record.fmt(f)
    }
}
