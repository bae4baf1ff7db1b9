//! These types show a whole stack to a check of it.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use pulumi::{Resource, ResourceType, TypedResource};
use pulumi_view::Property;
use pulumi_view::internal::Missing;

use crate::subject::{Record, tokens};
use crate::{Options, Stack, Subject};

/// `Resources` holds all of a stack's resources, in the order of their URNs.
#[derive(Clone)]
pub struct Resources {
    /// Sorted by URN.
    pub(crate) records: Arc<[Record]>,
    pub(crate) stack: Stack,
}

impl Resources {
    /// Returns every resource: components, providers and the stack's own too.
    pub fn all(&self) -> Vec<Deployed> {
        (0..self.records.len()).map(|at| self.at(at)).collect()
    }

    /// Returns the resources of type `R`.
    pub fn of<R: TypedResource>(&self) -> Vec<Deployed<R>> {
        self.all().iter().filter_map(Deployed::downcast).collect()
    }

    /// Returns the resource with this URN.
    pub fn by_urn(&self, urn: &str) -> Option<Deployed> {
        let found = (self.records).binary_search_by(|record| record.urn.as_str().cmp(urn));
        Some(self.at(found.ok()?))
    }

    fn at<R>(&self, position: usize) -> Deployed<R> {
        Deployed {
            resources: self.clone(),
            position,
            of: PhantomData,
        }
    }

    fn find<'a>(&self, urns: impl IntoIterator<Item = &'a String>) -> Vec<Deployed> {
        let urns = urns.into_iter();
        urns.filter_map(|urn| self.by_urn(urn)).collect()
    }
}

impl fmt::Debug for Resources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.records.fmt(f)
    }
}

/// `Deployed` is a resource of type `R`, as an update leaves it or as a preview expects it. Two
/// are equal if their URNs are.
pub struct Deployed<R = Resource> {
    resources: Resources,
    position: usize,
    of: PhantomData<fn() -> R>,
}

impl<R> Deployed<R> {
    fn record(&self) -> &Record {
        &self.resources.records[self.position]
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

    /// Returns its outputs. In a preview, a provider may leave out those that it cannot know yet.
    /// Such an output is absent, except to `to_value`, for which it is unknown.
    pub fn outputs(&self) -> Property<R::Outputs>
    where
        R: ResourceType,
    {
        let stack = &self.resources.stack;
        let missing = match stack.is_preview() {
            true => Missing::Either,
            false => Missing::Absent,
        };
        let outputs = self.record().document("outputs", missing, &stack.accesses);
        outputs.root()
    }

    /// Returns its options.
    pub fn options(&self) -> &Options {
        &self.record().options
    }

    /// Returns its provider, explicit or default, whose inputs are its configuration.
    pub fn provider(&self) -> Option<Subject> {
        let provider = self.record().provider.as_ref()?;
        Some(Subject::new(provider, &self.resources.stack.accesses))
    }

    /// Returns its parent.
    pub fn parent(&self) -> Option<Deployed> {
        self.resources.by_urn(self.options().parent.as_ref()?)
    }

    /// Returns what it directly depends on.
    pub fn dependencies(&self) -> Vec<Deployed> {
        self.resources.find(&self.record().dependencies)
    }

    /// Returns what one input depends on, by its name in the schema.
    pub fn input_dependencies(&self, input: &str) -> Vec<Deployed> {
        let urns = self.record().input_dependencies.get(input);
        self.resources.find(urns.into_iter().flatten())
    }

    /// Returns the same resource with the type `U`, if it is of that type.
    pub fn downcast<U: TypedResource>(&self) -> Option<Deployed<U>> {
        tokens::<U>()
            .any(|it| it == self.token())
            .then(|| self.resources.at(self.position))
    }
}

impl<R> Clone for Deployed<R> {
    fn clone(&self) -> Self {
        self.resources.at(self.position)
    }
}

impl<R, U> PartialEq<Deployed<U>> for Deployed<R> {
    fn eq(&self, other: &Deployed<U>) -> bool {
        self.urn() == other.urn()
    }
}

impl<R> fmt::Debug for Deployed<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.record().fmt(f)
    }
}
