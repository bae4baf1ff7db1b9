//! The program's code that runs beside `main`, and where it stands in the program's order.

use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Failure, Run, catch};
use crate::task::{Activity, Place, Slot};

/// Closures that nest deeper than this share the place in the order of the one around them.
const MAX_NESTING: usize = 16;

thread_local! {
    /// The closure that this thread is running.
    static RUNNING: RefCell<Option<Arc<Closure>>> = const { RefCell::new(None) };
}

/// A place in the program's order. What a closure makes stands where that closure was written, so
/// the order does not depend on when the closure runs.
#[derive(Clone)]
pub(crate) struct Order {
    /// The serials of the closures around it, the outermost first.
    closures: Option<Arc<[usize]>>,
    /// When it was made, by the run's counter.
    pub serial: usize,
    /// Whether a Tokio task or a thread made it, so that its place in the program is not known.
    pub is_foreign: bool,
}

impl Order {
    fn path(&self) -> impl Iterator<Item = &usize> {
        let closures = self.closures.as_deref().unwrap_or_default();
        closures.iter().chain([&self.serial])
    }

    pub(crate) fn is_before(&self, other: &Order) -> bool {
        self.path().lt(other.path())
    }
}

/// What started a closure.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Trigger {
    /// An output's value, so it may never run.
    Apply,
    /// `Context::spawn`.
    Spawn,
    /// The engine, which calls hooks and transforms.
    Callback,
}

/// One run of an `apply`'s closure, of a spawned future, or of a callback.
pub(crate) struct Closure {
    pub at: Place,
    pub trigger: Trigger,
    /// Whether it owns a `Context`.
    pub has_hold: bool,
    /// Whether it runs in every run, as a future that `main` spawns does.
    pub is_certain: bool,
    /// It is filled once the closure has ended or has been skipped.
    pub ended: Slot<()>,
    /// The serials of the closures around it, and its own.
    path: Arc<[usize]>,
    saw_secret: AtomicBool,
}

impl Run {
    /// The place in the order of what the running code makes next.
    pub(crate) fn next_order(&self) -> Order {
        Order {
            closures: Closure::current().map(|closure| Arc::clone(&closure.path)),
            serial: self.next_serial(),
            is_foreign: Run::current().is_none(),
        }
    }
}

impl Closure {
    /// A closure that the running code has written, and so may have given its secrets to.
    pub(crate) fn new(run: &Run, at: Place, trigger: Trigger, has_hold: bool) -> Arc<Closure> {
        let outer = Closure::current();
        Arc::new(Closure {
            at,
            trigger,
            has_hold,
            is_certain: trigger == Trigger::Spawn && outer.as_ref().is_none_or(|it| it.is_certain),
            ended: Slot::new(),
            path: run.next_order().path().take(MAX_NESTING).copied().collect(),
            saw_secret: outer.is_some_and(|outer| outer.saw_secret()).into(),
        })
    }

    pub(crate) fn current() -> Option<Arc<Closure>> {
        RUNNING.try_with(|it| it.borrow().clone()).ok().flatten()
    }

    /// Whether the running code is in a closure that [saw a secret](Closure::saw_secret).
    pub(crate) fn current_saw_secret() -> bool {
        Closure::current().is_some_and(|it| it.saw_secret())
    }

    /// Whether it, or a closure around it, was given a secret.
    pub(crate) fn saw_secret(&self) -> bool {
        self.saw_secret.load(Ordering::Relaxed)
    }

    pub(crate) fn see_secret(&self) {
        self.saw_secret.store(true, Ordering::Relaxed);
    }

    /// Whether it was written before that place, and is not the closure that the place is in.
    pub(crate) fn is_before(&self, place: &Order) -> bool {
        self.path.iter().lt(place.path().take(self.path.len()))
    }

    /// Awaits its code, and turns a panic into a failure.
    pub(crate) async fn run<T, F>(
        self: &Arc<Closure>,
        run: &Run,
        code: Pin<&mut F>,
    ) -> Result<T, Failure>
    where
        F: Future<Output = Result<T, Failure>>,
    {
        let _busy = match self.trigger {
            Trigger::Apply => Some((Activity::Applying.begin(), run.running())),
            Trigger::Spawn => Some((Activity::Spawned.begin(), run.running())),
            Trigger::Callback => None,
        };
        let mut code = pin!(catch(self.at, code));
        poll_fn(|context| {
            let outer = RUNNING.replace(Some(Arc::clone(self)));
            let state = code.as_mut().poll(context);
            RUNNING.set(outer);
            state
        })
        .await
    }
}
