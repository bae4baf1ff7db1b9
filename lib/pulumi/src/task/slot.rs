//! A value that tasks wait for.

use std::future::poll_fn;
use std::sync::{Mutex, OnceLock};
use std::task::Poll;

use super::{Waiter, lock};

/// A value that is set once, and that any number of tasks can wait for.
pub(crate) struct Slot<T> {
    value: OnceLock<T>,
    waiters: Mutex<Vec<Waiter>>,
}

fn wake_all(waiters: &Mutex<Vec<Waiter>>) {
    let mut guard = lock(waiters);
    if !guard.is_empty() {
        let all = std::mem::take(&mut *guard);
        drop(guard);
        for waiter in all {
            waiter.wake();
        }
    }
}

impl<T> Slot<T> {
    pub(crate) fn new() -> Slot<T> {
        Slot {
            value: OnceLock::new(),
            waiters: Mutex::default(),
        }
    }

    /// Sets the value, unless it is set.
    pub(crate) fn fill(&self, value: T) {
        if self.value.set(value).is_ok() {
            wake_all(&self.waiters);
        }
    }

    pub(crate) fn get(&self) -> Option<&T> {
        self.value.get()
    }

    pub(crate) fn wait(&self) -> impl Future<Output = &T> {
        poll_fn(|context| {
            if let Some(value) = self.value.get() {
                return Poll::Ready(value);
            }

            // Under the lock, so that a `fill` on another thread sees the waiter or is seen here.
            let mut waiters = lock(&self.waiters);
            match self.value.get() {
                Some(value) => Poll::Ready(value),
                None => {
                    waiters.push(Waiter::new(context.waker()));
                    Poll::Pending
                }
            }
        })
    }
}
