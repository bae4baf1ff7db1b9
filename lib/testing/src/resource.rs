use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use pulumi::internal::inspect::Callback;
use pulumi::{Resource, ResourceType, TypedResource, Value};
use pulumi_view::Property;
use pulumi_view::internal::Missing;

use crate::deployment::view;
use crate::{Deployment, Options};

pub(crate) const STACK: &str = "pulumi:pulumi:Stack";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Managed,
    Read,
    Component,
}

/// `Record` holds what the engine would keep of a resource. Other resources are named by their
/// URNs.
pub(crate) struct Record {
    pub urn: String,
    pub token: String,
    pub name: String,
    pub kind: Kind,
    /// Whether its outputs come from a provider, and not from the program.
    pub has_provider: bool,
    pub id: Option<String>,
    pub parent: Option<Arc<str>>,
    pub provider: Option<String>,
    pub dependencies: BTreeSet<Arc<str>>,
    pub input_dependencies: BTreeMap<String, Vec<Arc<str>>>,
    pub options: Options,
    pub inputs: Arc<Value>,
    pub outputs: Arc<Value>,
    pub transforms: Vec<Callback>,
}

/// `Registered` is a resource of type `R` that a program registered or read. Two are equal if
/// their URNs are.
pub struct Registered<R = Resource> {
    deployment: Deployment,
    position: usize,
    of: PhantomData<fn() -> R>,
}

impl<R> Registered<R> {
    pub(crate) fn new(deployment: &Deployment, position: usize) -> Self {
        Registered {
            deployment: deployment.clone(),
            position,
            of: PhantomData,
        }
    }

    pub(crate) fn record(&self) -> &Record {
        &self.deployment.0.resources[self.position]
    }

    /// Returns its name in the program.
    pub fn name(&self) -> &str {
        &self.record().name
    }

    /// Returns its type's token.
    pub fn token(&self) -> &str {
        &self.record().token
    }

    /// Returns its URN.
    pub fn urn(&self) -> &str {
        &self.record().urn
    }

    /// Returns its id. A component has none, nor has a new resource in a preview.
    pub fn id(&self) -> Option<&str> {
        self.record().id.as_deref()
    }

    /// Returns whether it is a component, of this program or of a provider.
    pub fn is_component(&self) -> bool {
        self.record().kind == Kind::Component
    }

    /// Returns whether the program reads it, and does not manage it.
    pub fn is_read(&self) -> bool {
        self.record().kind == Kind::Read
    }

    /// Returns its options.
    pub fn options(&self) -> &Options {
        &self.record().options
    }

    /// Returns its parent, unless that is the stack.
    pub fn parent(&self) -> Option<Registered> {
        self.deployment.by_urn(self.record().parent.as_deref()?)
    }

    /// Returns the resources whose parent it is.
    pub fn children(&self) -> Vec<Registered> {
        let mut all = self.deployment.all();
        all.retain(|other| other.record().parent.as_deref() == Some(self.urn()));
        all
    }

    /// Returns its provider, given or inherited, unless that is the default one.
    pub fn provider(&self) -> Option<Registered> {
        self.deployment.by_urn(self.record().provider.as_deref()?)
    }

    /// Returns what it directly depends on, through its inputs or through `depends_on`.
    pub fn dependencies(&self) -> Vec<Registered> {
        self.find(&self.record().dependencies)
    }

    /// Returns what one input depends on, by its name in the schema.
    pub fn input_dependencies(&self, input: &str) -> Vec<Registered> {
        let urns = self.record().input_dependencies.get(input);
        self.find(urns.into_iter().flatten())
    }

    /// Returns whether it depends on `other`, directly or by way of further dependencies.
    pub fn depends_on<U>(&self, other: &Registered<U>) -> bool {
        let (mut seen, mut next) = (BTreeSet::new(), self.dependencies());
        while let Some(one) = next.pop() {
            if one == *other {
                return true;
            } else if seen.insert(one.position) {
                next.extend(one.dependencies());
            }
        }
        false
    }

    /// Returns the same resource without its type.
    pub fn untyped(&self) -> Registered {
        Registered::new(&self.deployment, self.position)
    }

    /// Returns the same resource with the type `U`, if it is of that type.
    pub fn downcast<U: TypedResource>(&self) -> Option<Registered<U>> {
        (self.token() == U::INFO.token).then(|| Registered::new(&self.deployment, self.position))
    }

    fn find<'a>(&self, urns: impl IntoIterator<Item = &'a Arc<str>>) -> Vec<Registered> {
        let urns = urns.into_iter();
        urns.filter_map(|urn| self.deployment.by_urn(urn)).collect()
    }
}

impl<R: ResourceType> Registered<R> {
    /// Returns its inputs, after any transforms.
    pub fn inputs(&self) -> Property<R::Inputs> {
        let title = format!("the inputs of {self:?}");
        view(title, &self.record().inputs, Missing::Absent)
    }

    /// Returns the outputs that its mocks gave it, or that a component registered.
    pub fn outputs(&self) -> Property<R::Outputs> {
        let missing = match self.deployment.0.preview && self.record().has_provider {
            true => Missing::Unknown,
            false => Missing::Absent,
        };
        let title = format!("the outputs of {self:?}");
        view(title, &self.record().outputs, missing)
    }
}

impl<R> Clone for Registered<R> {
    fn clone(&self) -> Self {
        Registered::new(&self.deployment, self.position)
    }
}

impl<R, U> PartialEq<Registered<U>> for Registered<R> {
    fn eq(&self, other: &Registered<U>) -> bool {
        self.urn() == other.urn()
    }
}

impl<R> fmt::Debug for Registered<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", self.token(), self.name())
    }
}
