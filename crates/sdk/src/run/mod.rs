//! One run of a program: its state, and its life from the first request to the last.

mod entry;
mod panics;
mod position;
mod redact;
mod report;
mod requests;
mod scheduler;
mod slot;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::future::poll_fn;
use std::panic::Location;
use std::pin::{Pin, pin};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

pub use entry::main;
pub(crate) use panics::{catch, raise};
use pulumi_value::Value;
pub(crate) use redact::without_parts;
use report::Report;
use scheduler::{Rest, Scheduler};
pub(crate) use slot::Slot;

use crate::callback::Callbacks;
use crate::engine::{Engine, Request, Settings, Severity};
use crate::error::{Failure, Place};
use crate::input::Expr;
use crate::output::Deferred;
use crate::resource::{self, Registry};
use crate::{Context, Error, Resource};

pub(crate) const STACK_TOKEN: &str = "pulumi:pulumi:Stack";

thread_local! {
    /// The run that this thread is polling, for the few things that have no handle to one: outputs
    /// made from constants, builders, and the panic hook. It is set only during a poll, so runs
    /// can share a thread.
    static CURRENT: RefCell<Option<Run>> = const { RefCell::new(None) };
}

/// No lock is held while the user's code runs, so a poisoned one still guards whole data.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

type PackageRef = Arc<Slot<Result<String, Failure>>>;

struct State {
    settings: Settings,
    engine: Arc<dyn Engine>,
    scheduler: Scheduler,
    report: Mutex<Report>,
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

/// How a run ended.
pub(crate) struct Outcome {
    pub succeeded: bool,
    /// Errors that the engine could not be told of.
    pub untold: Vec<String>,
}

impl Run {
    pub(crate) fn current() -> Option<Run> {
        CURRENT
            .try_with(|current| current.borrow().clone())
            .ok()
            .flatten()
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.0.settings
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

    pub(crate) fn export(&self, at: Place, name: String, value: Expr) {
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
                let rest = scheduler.drive(&mut main, context.waker());
                CURRENT.set(outer);
                rest
            });
            let Rest::Stuck(waiting) = rest.await else {
                return;
            };
            // Failing one deferred output lets everything that waits for it end.
            if !lock(&self.0.deferred).iter().any(Deferred::abandon) {
                return self.abort(at, waiting).await;
            }
        }
    }

    async fn abort(&self, at: Place, waiting: Vec<Place>) {
        self.0.scheduler.close();
        lock(&self.0.report).failed = true;
        let mut places: Vec<String> = waiting.iter().take(8).map(ToString::to_string).collect();
        if places.is_empty() {
            places.push(at.to_string());
        }
        let message = format!(
            "the program can never finish: nothing will wake the work at {}",
            places.join(", ")
        );
        let told = self
            .ask(&Request::Log(Severity::Error, message.clone(), None))
            .await;
        lock(&self.0.report)
            .untold
            .extend(told.err().map(|_| message));
    }

    fn has_failed(&self) -> bool {
        lock(&self.0.report).failed
    }

    /// Everything after the program's own work. Each step is skipped once the run has failed: the
    /// stack then keeps its outputs, and the engine deletes nothing.
    async fn conclude(&self, at: Place, stack: Resource) {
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
            let unregistered = std::mem::take(&mut lock(&self.0.report).unregistered);
            for (at, token) in unregistered.iter().filter(|_| !self.has_failed()) {
                let message =
                    format!("{at}: this {token} is never registered: call `.register(&ctx, name)`");
                self.log(at, Severity::Warning, &message, None);
            }
        };
        self.drain(at, pin!(gather)).await;
        if self.has_failed() {
            return;
        }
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

/// Breaks the cycles between a run and what it owns, also when its future is dropped early.
struct Closing(Run);

impl Drop for Closing {
    fn drop(&mut self) {
        let state = &self.0.0;
        state.scheduler.close();
        let registry = std::mem::take(&mut *lock(&state.registry));
        let exports = std::mem::take(&mut *lock(&state.exports));
        let deferred = std::mem::take(&mut *lock(&state.deferred));
        let callbacks = std::mem::take(&mut *lock(&state.callbacks));
        drop((registry, exports, deferred, callbacks));
    }
}

/// Runs a program against an engine until all of its work has ended.
#[track_caller]
pub(crate) fn execute<E: Into<Error>>(
    settings: Settings,
    engine: Arc<dyn Engine>,
    program: impl AsyncFnOnce(Context) -> Result<(), E>,
) -> impl Future<Output = Outcome> {
    let at = Location::caller();
    async move {
        let (context, stack) = start(at, settings, engine);
        let run = context.run.clone();
        let program = async {
            program(context)
                .await
                .map_err(|error| error.into().into_failure())
        };
        supervise(at, run, stack, pin!(program)).await
    }
}

fn start(at: Place, settings: Settings, engine: Arc<dyn Engine>) -> (Context, Resource) {
    let run = Run(Arc::new(State {
        settings,
        engine,
        scheduler: Scheduler::default(),
        report: Mutex::default(),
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
    let stack = resource::register_stack(&run, at);
    (Context::root(run, stack.clone()), stack)
}

type Program<'a> = Pin<&'a mut dyn Future<Output = Result<(), Failure>>>;

/// The part of [`execute`] that is not generic, and so is not compiled again with each edit.
fn supervise<'a>(
    at: Place,
    run: Run,
    stack: Resource,
    program: Program<'a>,
) -> Pin<Box<dyn Future<Output = Outcome> + 'a>> {
    Box::pin(async move {
        let _closing = Closing(run.clone());
        let main = async {
            if let Err(failure) = catch(at, program).await {
                run.fail(at, &failure);
            }
        };
        run.drain(at, pin!(main)).await;
        run.conclude(at, stack).await;
        let mut report = lock(&run.0.report);
        Outcome {
            succeeded: !report.failed,
            untold: std::mem::take(&mut report.untold),
        }
    })
}

pub(crate) fn block_on(run: impl Future<Output = Outcome>) -> std::io::Result<Outcome> {
    block_on_dyn(pin!(run))
}

fn block_on_dyn(run: Pin<&mut dyn Future<Output = Outcome>>) -> std::io::Result<Outcome> {
    let tokio = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let outcome = tokio.block_on(run);
    // Work that the program left behind is not part of the run, and must not hold up its end.
    tokio.shutdown_background();
    Ok(outcome)
}
