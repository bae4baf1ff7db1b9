//! A stack's outputs as a struct, which one stack exports and another reads.

use std::panic::Location;

use super::reader::{self, Origin, Reader};
use super::{FieldShape, Outputs, Source};

use crate::context::Context;
use crate::expr::Expr;
use crate::resource::StackReference;
use crate::run::{AsResource, Failure, Label, Resolution};
use crate::task::Place;

impl Context {
    /// Makes each field of a struct an output of the stack.
    #[track_caller]
    pub fn export_all(&self, outputs: &impl Outputs) {
        let at = Location::caller();
        for (name, value) in super::entries(outputs) {
            self.export_expr(at, name.into(), value);
        }
    }
}

impl StackReference {
    /// The stack's outputs, as the struct that it gave to [`export_all`](Context::export_all).
    ///
    /// An output that is missing or of another type fails the run, even if nothing uses it. One
    /// that the struct lacks is ignored.
    #[track_caller]
    pub fn outputs<T: Outputs>(&self) -> T {
        let at = Location::caller();
        T::from_sources(&|position| self.typed(at, &T::object_shape().fields[position]))
    }

    fn typed(&self, at: Place, property: &'static FieldShape) -> Source {
        let (reference, run) = (self.clone(), self.as_resource().run());
        let work = async move {
            let resolution = reference.check(at, property).await;
            resolution.inspect_err(|failure| reference.as_resource().run().fail(at, failure))
        };
        Source::compute(Some(run.clone()), Label::Made(at), at, Box::pin(work))
    }

    async fn check(&self, at: Place, property: &'static FieldShape) -> Resolution {
        let stack = self.as_resource();
        let (given, owner) = match self.read(property.name).await {
            Ok(found) => (Expr::from(found.clone().into_value()), found),
            Err(failure) => match failure.absent_from() {
                Some(owner) => (Expr::default(), owner.clone()),
                None => return Err(failure),
            },
        };
        let checked = Reader::new(Some(stack.run()), at, Origin::Elsewhere).output(property, given);
        let checked = checked.map_err(|problems| {
            let problems = reader::describe(&problems);
            Failure::at(at, format!("{stack}: the output {problems}"))
        })?;
        Ok(checked.resolve().await?.after(&owner))
    }
}
