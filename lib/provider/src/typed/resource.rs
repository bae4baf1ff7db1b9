//! Defines the trait that a typed resource implements.

use std::any::TypeId;
use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{self, Poll};
use std::time::Duration;

use super::{Check, Client, Diff, Object, Operation, Preview, Stored};
use crate::{Error, Listed, Properties, Result};

/// A kind of resource. The type itself is the resource's state: its doc comment describes the
/// resource, and its token is the resource's. Write each operation as an `async fn`.
///
/// Inputs and state are matched by their wire names, at any depth. That is how a preview predicts
/// the state, a refresh finds drift, an import finds the inputs, and a secret stays one.
///
/// A preview calls none of `create`, `update` and `delete`.
#[allow(unused_variables)]
pub trait Resource: Object {
    /// The configured provider, or `()`.
    type Client: Client;

    /// What a program gives.
    type Inputs: Object;

    /// Whether the old resource must go before its replacement is created. That is so anyway when
    /// the program sets an `auto_name` input, and does not change it.
    const DELETE_BEFORE_REPLACE: bool = false;

    /// The limit on an operation for which the program sets none.
    const TIMEOUT: Option<Duration> = None;

    /// The version of what is stored. Raise it when the stored form changes, and write
    /// [`Resource::upgrade`].
    const VERSION: u32 = 0;

    /// Creates the resource, and gives its id and state. If there is more to do once it exists,
    /// call [`Operation::created`] first.
    fn create(
        op: Operation<Self>,
        inputs: Self::Inputs,
    ) -> impl Future<Output = Result<(String, Self)>> + Send + 'static;

    /// Gives the resource's state now, or `None` if it is gone. Without this, a refresh finds
    /// nothing, and an import is refused.
    fn read(op: Operation<Self>) -> impl Future<Output = Result<Option<Self>>> + Send + 'static {
        Absent(PhantomData)
    }

    /// Changes the resource in place. Without this, every change replaces it.
    fn update(
        op: Operation<Self>,
        inputs: Self::Inputs,
    ) -> impl Future<Output = Result<Self>> + Send + 'static {
        Absent(PhantomData)
    }

    /// Deletes the resource; one that is already gone is a success. Without this, the stack only
    /// forgets it, with a warning if it has a `read`.
    fn delete(op: Operation<Self>) -> impl Future<Output = Result<()>> + Send + 'static {
        Absent(PhantomData)
    }

    /// Gives all resources of this kind that could be imported.
    fn list(op: Operation<Self>) -> impl Future<Output = Result<Vec<Listed>>> + Send + 'static {
        Absent(PhantomData)
    }

    /// Fills in and refuses inputs, beyond what their attributes do. Previews run it too.
    fn check(client: &Self::Client, check: &mut Check<Self::Inputs>) {}

    /// Adjusts the changes that the attributes give.
    fn diff(diff: &mut Diff<Self>) {}

    /// Adjusts the state that a preview predicts.
    fn preview(preview: &mut Preview<Self>) {}

    /// Takes stored properties from version `from` to the next. They may hold secrets, and a state
    /// that a failed create left may lack any property.
    fn upgrade(from: u32, stored: Stored, properties: &mut Properties) -> Result<()> {
        Err(Error::new("the resource has no `upgrade`"))
    }
}

/// The future of an operation that the author did not write. Its type tells the framework so
/// without running anything, which spares authors a flag that they could forget.
struct Absent<T>(PhantomData<fn() -> T>);

impl<T> Future for Absent<T> {
    type Output = Result<T>;

    fn poll(self: Pin<&mut Self>, _: &mut task::Context<'_>) -> Poll<Result<T>> {
        Poll::Ready(Err(Error::unsupported("the resource lacks this operation")))
    }
}

/// Whether the author wrote this operation.
pub(super) fn is_written<A, T: 'static, F>(_: impl Fn(A) -> F) -> bool
where
    F: Future<Output = Result<T>> + 'static,
{
    TypeId::of::<F>() != TypeId::of::<Absent<T>>()
}

pub(super) fn has_update<R: Resource>() -> bool {
    is_written(|(op, inputs)| R::update(op, inputs))
}
