//! One run of a program: its state, its resources, and its requests to the engine.
//!
//! This layer knows values that have arrived, and nothing of inputs, types or options.

mod callbacks;
mod cell;
mod closure;
mod cycles;
pub(crate) mod debug_text;
mod dependencies;
mod failure;
mod holders;
mod outputs;
mod panics;
mod position;
mod report;
mod requests;
mod resource;
mod skipped;
mod supervise;
mod waiting;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

pub(crate) use callbacks::{Callbacks, Handler, Registered};
pub(crate) use cell::{Cell, Deferred, Label, Resolution, Resolved};
pub(crate) use closure::{Closure, Order, Trigger};
pub(crate) use cycles::Blocked;
pub(crate) use dependencies::Dependencies;
pub use failure::Failure;
use holders::Holders;
pub(crate) use holders::{Captures, Hold, Holder};
pub(crate) use outputs::Outputs;
pub use panics::install_hook;
pub(crate) use panics::{catch, raise};
use pulumi_value::Value;
pub(crate) use report::Exposure;
use report::Report;
pub use resource::{AsResource, Kind, Resource};
pub(crate) use resource::{Identity, Providers, Registry, fetch, identity_key};
pub(crate) use supervise::OpenRun;
pub use supervise::{Outcome, block_on};

use crate::engine::{Engine, Settings};
use crate::hash::QuickMap;
use crate::task::{BoxFuture, Place, Scheduler, Slot, lock};

pub(crate) const STACK_TOKEN: &str = "pulumi:pulumi:Stack";

/// How many resources are with the engine at once, unless it works on more. Each request costs
/// memory in three processes, and the engine would only queue the rest.
const WINDOW: usize = 128;

thread_local! {
    /// The run that this thread is polling, for the few things that have no handle to one: outputs
    /// made from constants, builders, and the panic hook. It is set only during a poll, so runs
    /// can share a thread.
    static CURRENT: RefCell<Option<Run>> = const { RefCell::new(None) };
}

/// An output of the stack, which may have yet to come.
pub(crate) trait Export: Send {
    fn is_pending(&self) -> bool;
    /// Its value, or `None` if it is unset.
    fn value(self: Box<Self>) -> BoxFuture<'static, Result<Option<Value>, Failure>>;
}

type Exports = BTreeMap<String, (Place, Box<dyn Export>)>;
type PackageRef = Arc<Slot<Result<String, Failure>>>;

struct State {
    settings: Settings,
    engine: Arc<dyn Engine>,
    scheduler: Scheduler,
    /// Numbers the resources, closures and holders in the order that they are made.
    serials: AtomicUsize,
    report: Mutex<Report>,
    holders: Mutex<Holders>,
    blocked: Mutex<Blocked>,
    registry: Mutex<Registry>,
    exports: Mutex<Exports>,
    deferred: Mutex<Vec<Deferred>>,
    callbacks: Mutex<Callbacks>,
    features: OnceLock<Arc<Slot<Vec<u8>>>>,
    packages: Mutex<QuickMap<usize, PackageRef>>,
    files: Mutex<QuickMap<&'static str, Option<Arc<str>>>>,
    /// Set once the engine has stopped, after which its errors are no news.
    stopped: Slot<()>,
}

/// A cheap handle to a run.
#[derive(Clone)]
pub(crate) struct Run(Arc<State>);

impl std::fmt::Debug for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Run")
    }
}

impl Run {
    fn new(settings: Settings, engine: Arc<dyn Engine>) -> Run {
        let window = WINDOW.max((settings.parallel as usize).saturating_mul(2));
        let run = Run(Arc::new(State {
            settings,
            engine,
            scheduler: Scheduler::new(window),
            serials: AtomicUsize::new(0),
            report: Mutex::default(),
            holders: Mutex::default(),
            blocked: Mutex::default(),
            registry: Mutex::default(),
            exports: Mutex::default(),
            deferred: Mutex::default(),
            callbacks: Mutex::default(),
            features: OnceLock::new(),
            packages: Mutex::default(),
            files: Mutex::default(),
            stopped: Slot::new(),
        }));
        let Settings {
            config,
            secret_keys,
            ..
        } = run.settings();
        for text in secret_keys.iter().filter_map(|key| config.get(key)) {
            run.hide_secret(&Value::from(text.as_str()));
        }
        run
    }

    pub(crate) fn current() -> Option<Run> {
        CURRENT
            .try_with(|current| current.borrow().clone())
            .ok()
            .flatten()
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.0.settings
    }

    pub(crate) fn next_serial(&self) -> usize {
        self.0.serials.fetch_add(1, Ordering::Relaxed)
    }

    pub(crate) fn blocked(&self) -> MutexGuard<'_, Blocked> {
        lock(&self.0.blocked)
    }

    pub(crate) fn registry(&self) -> MutexGuard<'_, Registry> {
        lock(&self.0.registry)
    }

    pub(crate) fn spawn(&self, at: Place, task: impl Future<Output = ()> + Send + 'static) {
        self.0.scheduler.spawn(at, Box::pin(task));
    }

    /// Starts a task whose result any number of others can wait for.
    pub(crate) fn once<T: Send + Sync + 'static>(
        &self,
        at: Place,
        task: impl Future<Output = T> + Send + 'static,
    ) -> Arc<Slot<T>> {
        let slot = Arc::new(Slot::new());
        let result = Arc::clone(&slot);
        self.spawn(at, async move { result.fill(task.await) });
        slot
    }

    pub(crate) fn callbacks(&self) -> MutexGuard<'_, Callbacks> {
        lock(&self.0.callbacks)
    }

    pub(crate) fn export(&self, at: Place, name: String, value: Box<dyn Export>) {
        let replaced = lock(&self.0.exports).insert(name, (at, value));
        drop(replaced);
    }

    pub(crate) fn watch(&self, deferred: Deferred) {
        lock(&self.0.deferred).push(deferred);
    }
}
