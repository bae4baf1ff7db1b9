//! One run of a program: its state, and its life from the first request to the last.

mod closure;
pub(crate) mod debug_text;
mod entry;
mod execute;
mod holders;
mod panics;
mod position;
mod report;
mod requests;
mod scheduler;
mod slot;
mod waiting;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::task::{Poll, Waker};

pub(crate) use closure::{Closure, Order, Trigger};
pub use entry::main;
pub use execute::{Outcome, block_on, execute, execute_part};
use holders::Holders;
pub(crate) use holders::{Captures, Hold, Holder};
pub use panics::install_hook;
pub(crate) use panics::{catch, raise};
use pulumi_value::Value;
use report::Report;
pub(crate) use scheduler::Activity;
use scheduler::{Main, Rest, Scheduler};
pub(crate) use slot::Slot;

use crate::Resource;
use crate::callback::{Blocked, Callbacks};
use crate::engine::{Engine, Request, Settings, Severity};
use crate::error::{Failure, Place};
use crate::input::Expr;
use crate::output::Deferred;
use crate::resource::Registry;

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

/// No lock is held while the user's code runs, so a poisoned one still guards whole data.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    match mutex.lock() {
        Ok(guard) => guard,
        Err(poisoned) => poisoned.into_inner(),
    }
}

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
    exports: Mutex<BTreeMap<String, (Place, Expr)>>,
    deferred: Mutex<Vec<Deferred>>,
    callbacks: Mutex<Callbacks>,
    features: OnceLock<Arc<Slot<Vec<u8>>>>,
    packages: Mutex<HashMap<usize, PackageRef>>,
    files: Mutex<HashMap<&'static str, Option<Arc<str>>>>,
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
            run.guard(&Value::from(text.as_str()));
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

    pub(crate) fn export(&self, at: Place, name: String, mut value: Expr) {
        if let Some(problem) = self.secret_name(&name) {
            return self.fail(at, &Failure::new(format!("export `{name}`: {problem}")));
        }
        self.conceal(&mut value);
        let value = value.optional_throughout();
        let replaced = lock(&self.0.exports).insert(name, (at, value));
        drop(replaced);
    }

    pub(crate) fn watch(&self, deferred: Deferred) {
        lock(&self.0.deferred).push(deferred);
    }

    /// Drives `main` and every task until all have ended, or fails the run if some never can.
    async fn drain(&self, at: Place, main: Pin<&mut dyn Future<Output = ()>>) {
        if self.0.scheduler.is_closed() {
            return;
        }
        let scheduler = &self.0.scheduler;
        let mut main = scheduler.main(main);
        loop {
            let rest = poll_fn(|context| {
                let outer = CURRENT.replace(Some(self.clone()));
                let rest = self.drive(&mut main, context.waker());
                CURRENT.set(outer);
                rest
            });
            let Rest::Stuck(waiting) = rest.await else {
                return;
            };
            // To end one of these waits lets everything behind it go on.
            let goes_on = self.registry().stop_waiting_for_a_closure()
                || self.blocked().count() == 0
                    && lock(&self.0.deferred).iter().any(Deferred::abandon);
            if !goes_on {
                return self.abort(at, waiting).await;
            }
        }
    }

    fn drive(&self, main: &mut Main<'_>, waker: &Waker) -> Poll<Rest> {
        let scheduler = &self.0.scheduler;
        loop {
            let rest = scheduler.drive(main, waker);
            if (rest.is_ready() || scheduler.is_idle()) && self.drop_skipped() {
                continue;
            }
            let blocked = self.blocked().count();
            return match rest {
                Poll::Pending if blocked > 0 => scheduler.rest(main, blocked),
                rest => rest,
            };
        }
    }

    async fn abort(&self, at: Place, waiting: Vec<Place>) {
        lock(&self.0.report).failed = true;
        let mut places: Vec<String> = waiting.iter().take(8).map(ToString::to_string).collect();
        if places.is_empty() {
            places.push(at.to_string());
        }
        let cycle = self.blocked().describe();
        let message = self.redact(&cycle.unwrap_or_else(|| {
            let places = places.join(", ");
            format!("the program can never finish: nothing will wake the work at {places}")
        }));
        lock(&self.0.report).errors.push(message.clone());
        let told = self
            .ask(&Request::Log(Severity::Error, message.clone(), None))
            .await;
        lock(&self.0.report)
            .untold
            .extend(told.err().map(|_| message));
        self.0.scheduler.close();
    }

    fn has_failed(&self) -> bool {
        lock(&self.0.report).failed
    }

    /// Everything after the program's own work. Each step is skipped once the run has failed: the
    /// stack then keeps its outputs, and the engine deletes nothing.
    async fn conclude(&self, at: Place, stack: Option<Resource>) {
        let exports = std::mem::take(&mut *lock(&self.0.exports));
        let mut outputs = BTreeMap::new();
        let gather = async {
            for (name, (at, value)) in exports {
                match value.into_state().await {
                    Ok(value) => outputs.extend(value.map(|value| (name, value))),
                    Err(failure) => self.fail(at, &failure.met(at, &format!("export `{name}`"))),
                }
            }
            let owed = std::mem::take(&mut lock(&self.0.report).owed);
            owed.iter()
                .filter(|failure| !failure.is_forgiven())
                .for_each(|failure| self.fail(at, failure));
            self.report_gaps();
            let unregistered = std::mem::take(&mut lock(&self.0.report).unregistered);
            for (at, token) in unregistered.iter().filter(|_| !self.has_failed()) {
                let message =
                    format!("{at}: this {token} is never registered: call `.register(&ctx, name)`");
                self.log(at, Severity::Warning, &message, None);
            }
        };
        self.drain(at, pin!(gather)).await;
        let Some(stack) = stack.filter(|_| !self.has_failed()) else {
            return;
        };
        let finish = async {
            let urn = stack.identity().await?.urn.clone();
            self.request(at, &Request::Outputs(urn, outputs)).await?;
            self.request(at, &Request::Finish).await
        };
        let finish = async {
            if let Err(failure) = finish.await {
                self.fail(at, &failure.met(at, &"the stack's outputs"));
            }
        };
        self.drain(at, pin!(finish)).await;
    }
}
