//! A resource as an output, and as an input.

use pulumi_value::Value;

use super::{Accepts, Always, IntoOutput, ListOf, Now, OptionalInput, Output, Type};
use crate::expr::{Expr, Plain, Source, Step};
use crate::run::{AsResource, Failure, Resource};

impl Resource {
    /// Its URN.
    pub fn urn(&self) -> Output<String> {
        urn_of(self.clone().into())
    }

    /// The id that its provider gave it. A component's is absent.
    pub fn id(&self) -> Output<String> {
        id_of(self.clone().into())
    }

    /// One of its outputs, by its name in the schema.
    pub fn output(&self, name: impl Into<String>) -> Output<Value> {
        Output::from_source(Source::from(self.clone()).step(Step::Key(name.into()), true))
    }
}

/// The URN of the resource that an output refers to.
pub(crate) fn urn_of(resource: Source) -> Output<String> {
    Output::from_source(resource.step(Step::Urn, false))
}

/// The id of the resource that an output refers to.
pub(crate) fn id_of(resource: Source) -> Output<String> {
    Output::from_source(resource.step(Step::Id, false))
}

impl Output<Resource> {
    /// The resource's URN.
    pub fn urn(&self) -> Output<String> {
        urn_of(self.source().clone())
    }

    /// The id that the resource's provider gave it.
    pub fn id(&self) -> Output<String> {
        id_of(self.source().clone())
    }
}

impl Type for Resource {
    crate::__opaque_type!();

    fn read(plain: Plain) -> Result<Resource, Failure> {
        plain.into_resource()
    }
}

#[diagnostic::do_not_recommend]
impl<R: AsResource> Accepts<R> for Resource {}

impl<T: Accepts<Resource>> OptionalInput<T> for Resource {
    type Presence = Always;
    type Timing = Now;

    fn into_expr(self) -> Expr {
        self.into()
    }
}

impl IntoOutput for Resource {
    type Type = Resource;
}

/// The type of an input that takes one resource or a list of them.
pub enum Resources {}

#[diagnostic::do_not_recommend]
impl<R: AsResource> Accepts<R> for Resources {}
#[diagnostic::do_not_recommend]
impl<R: AsResource> Accepts<Vec<R>> for Resources {}

impl ListOf for Resources {
    type Item = Resource;
}

/// The type of an input that takes the provider of any package.
pub enum AnyProvider {}

#[diagnostic::do_not_recommend]
impl Accepts<Resource> for AnyProvider {}
