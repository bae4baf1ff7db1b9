//! Tasks, and the slots in which they wait for each other. This layer knows nothing of Pulumi.

mod scheduler;
mod slot;

pub(crate) use scheduler::{Activity, Main, Scheduler, Stopped, Waiter};
pub(crate) use slot::Slot;
use std::panic::Location;
use std::pin::Pin;
use std::sync::{Mutex, MutexGuard};

/// A place in the user's program.
pub(crate) type Place = &'static Location<'static>;

/// A future that can move to another thread.
pub type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// No lock is held while the user's code runs, so a poisoned one still guards whole data.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    match mutex.lock() {
        Ok(guard) => guard,
        Err(poisoned) => poisoned.into_inner(),
    }
}
