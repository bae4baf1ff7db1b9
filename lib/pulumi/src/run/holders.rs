//! Counts the code that could still register a resource.
//!
//! The engine deletes whatever a finished run did not register, and only code that holds a
//! `Context` can register. So each `Context` carries a [`Hold`], and a run finishes only if every
//! holder has run to its end, or can no longer run.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use pulumi_value::panics;

use super::skipped::Skipped;
use super::{Closure, Failure, Resource, Run, Trigger};
use crate::engine::OWN_THREAD;
use crate::task::{Place, Slot, lock};

/// The run waits 1, 2, 4, … milliseconds for a task or a thread to end, about two seconds in all.
const WAITS: u32 = 11;

/// The right to register resources, which a `Context` or a component's handle carries.
///
/// Hardly any other type has its alignment, so a closure's alignment shows whether it captures one.
#[repr(align(64))]
pub(crate) struct Hold {
    run: Run,
    /// Its key among the run's holders. A detached one has none.
    serial: Option<usize>,
    /// Whether it was used while none of the run's own code was running.
    used_late: AtomicBool,
}

/// What a closure or a future captures.
#[derive(Clone, Copy)]
pub(crate) struct Captures {
    pub anything: bool,
    /// Whether it has a [`Hold`] by value. One behind a pointer does not show.
    pub hold: bool,
}

impl Captures {
    pub(crate) fn of<T>(_code: &T) -> Captures {
        Captures {
            anything: size_of::<T>() > 0,
            hold: align_of::<T>() == align_of::<Hold>(),
        }
    }
}

/// What carries a [`Hold`], and where that was made.
#[derive(Clone)]
pub(crate) struct Holder {
    pub at: Place,
    /// The parent of what it would register.
    pub parent: Resource,
    pub is_component: bool,
}

impl Holder {
    /// A message about it: `problem` says what happened, and `remedy` how to go on registering.
    pub(super) fn explain(&self, problem: &str, remedy: &str) -> String {
        let (what, instead) = match self.is_component {
            true => (
                "component",
                "the component's outputs or `.as_resource().clone()`",
            ),
            false => ("`Context`", "`ctx.detached()`"),
        };
        let held = format!("the {what} from {}", self.at);
        let problem = problem.replace("{held}", &held);
        format!("{problem}. If it registers nothing, give it {instead} instead; otherwise {remedy}")
    }
}

#[derive(Default)]
pub(super) struct Holders {
    live: BTreeMap<usize, Holder>,
    detached: usize,
    /// How many of `main`, the closures and the spawned futures have begun and not ended.
    running: usize,
    pub skipped: Skipped,
    /// Why the run may not have registered everything.
    pub gaps: BTreeMap<Place, String>,
}

pub(super) const WOULD_DELETE: &str = "so the engine could delete what it has not registered";
const USE_SPAWN: &str = "await it, or start it with `ctx.spawn`";

impl Hold {
    pub(crate) fn new(run: &Run, holder: Holder) -> Hold {
        let serial = run.next_serial();
        let mut holders = lock(&run.0.holders);
        // The first is made for `main`, which has yet to run.
        let is_late = holders.running == 0 && !holders.live.is_empty();
        holders.live.insert(serial, holder);
        Hold {
            run: run.clone(),
            serial: Some(serial),
            used_late: is_late.into(),
        }
    }

    /// One that the run does not count, and that so [cannot always register](Hold::refusal).
    pub(crate) fn detached(run: &Run) -> Hold {
        lock(&run.0.holders).detached += 1;
        Hold {
            run: run.clone(),
            serial: None,
            used_late: false.into(),
        }
    }

    /// Another of the same kind.
    pub(crate) fn share(&self, holder: Holder) -> Hold {
        self.note_use();
        if Closure::current_saw_secret() {
            self.run.note_exposed(true);
        }
        match self.serial {
            Some(_) => Hold::new(&self.run, holder),
            None => Hold::detached(&self.run),
        }
    }

    pub(crate) fn note_use(&self) {
        if Run::current().is_none() && lock(&self.run.0.holders).running == 0 {
            self.used_late.store(true, Ordering::Relaxed);
        }
    }

    /// Why the running code cannot register or export with it.
    pub(crate) fn refusal(&self) -> Option<String> {
        self.note_use();
        let is_certain =
            || Run::current().is_some() && Closure::current().is_none_or(|it| it.is_certain);
        (self.serial.is_none() && !is_certain()).then(|| {
            "a detached `Context` cannot register or export from a closure, a Tokio task or a \
             thread, since the run does not wait for it: use one that is not detached"
                .into()
        })
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let in_run = Run::current().is_some();
        let in_callback = Closure::current().is_some_and(|it| it.trigger == Trigger::Callback);
        let holders = &mut *lock(&self.run.0.holders);
        let Some(serial) = self.serial else {
            holders.detached = holders.detached.saturating_sub(1);
            return;
        };
        let Some(holder) = holders.live.remove(&serial) else {
            return;
        };
        let (what, remedy) = if std::thread::panicking() && !in_callback {
            ("code that holds {held} panicked", "fix the panic")
        } else if let (true, Some((_, held))) = (in_run, &mut holders.skipped.dropping) {
            *held = Some(holder);
            return;
        } else if holders.running == 0
            && !*self.used_late.get_mut()
            && tokio::task::try_id().is_some()
        {
            // Tokio drops an aborted task as it does a finished one.
            let what = "a task that holds {held} stopped after the program's end without using it, \
                        as those of a dropped `JoinSet` do";
            (what, USE_SPAWN)
        } else {
            return;
        };
        let message = holder.explain(&format!("{what}, {WOULD_DELETE}"), remedy);
        holders.gaps.insert(holder.at, message);
    }
}

/// Counts a piece of the run's own code as running, until it is dropped.
pub(crate) struct Running<'a>(&'a Run);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let mut holders = lock(&self.0.0.holders);
        holders.running = holders.running.saturating_sub(1);
    }
}

impl Run {
    pub(crate) fn running(&self) -> Running<'_> {
        lock(&self.0.holders).running += 1;
        Running(self)
    }

    /// The parents in the holds that a closure which has just been written may have. A future may
    /// wait for anything, so for that only the newest counts, lest unrelated dependents wait for it.
    pub(crate) fn likely_parents(&self, trigger: Trigger) -> Vec<Resource> {
        let count = if trigger == Trigger::Apply { 16 } else { 1 };
        let holders = lock(&self.0.holders);
        let newest = holders.live.values().rev().take(count);
        newest.map(|it| it.parent.clone()).collect()
    }

    /// The holders that are left, unless the hooks and transforms account for them all.
    fn leftover(&self) -> Vec<Holder> {
        let in_callbacks = self.callbacks().holders();
        let holders = lock(&self.0.holders);
        // A callback's alignment does not show whether its hold is detached.
        match holders.live.len() > in_callbacks.saturating_sub(holders.detached) {
            true => holders.live.values().cloned().collect(),
            false => Vec::new(),
        }
    }

    /// Whether any task or thread exists that could use a `Context` in a static.
    fn others_may_run(&self) -> bool {
        let tokio = tokio::runtime::Handle::try_current();
        let settings = self.settings();
        tokio.is_ok_and(|tokio| tokio.metrics().num_alive_tasks() > 0)
            || !settings.is_simulated && (!settings.ends_process || has_other_threads())
    }

    /// Gives the tasks and threads that hold a `Context` a moment to end, and notes what is left.
    pub(super) async fn await_holders(&self, at: Place, earlier_panics: usize) {
        let is_safe = || self.leftover().is_empty() || !self.others_may_run();
        let mut waits = (0..WAITS).map(|step| Duration::from_millis(1 << step));
        loop {
            // Before the wait, since a task may share its `Context` with that closure.
            let skipped = lock(&self.0.holders).skipped.first;
            if let Some(closure) = skipped.filter(|_| !self.settings().preview) {
                self.note_leftover(&format!(
                    "the closure at {closure} could use {{held}}, and did not run"
                ));
            }
            // In this order, since a holder may start work just before it ends.
            if self.has_failed() || is_safe() && self.0.scheduler.is_empty() {
                break;
            }
            let Some(wait) = waits.next() else {
                return self.note_leftover("a task or a thread may still use {held}");
            };
            self.drain(at, pin!(self.sleep(wait))).await;
        }
        if panics::uncaught() > earlier_panics && self.settings().ends_process {
            self.note_leftover("a task or a thread that could use {held} panicked");
        }
    }

    fn note_leftover(&self, problem: &str) {
        for holder in self.leftover() {
            let message = holder.explain(&format!("{problem}, {WOULD_DELETE}"), USE_SPAWN);
            lock(&self.0.holders).gaps.insert(holder.at, message);
        }
    }

    /// Fails the run if it may not have registered everything, unless it has failed already.
    pub(super) fn report_gaps(&self) {
        let gaps = std::mem::take(&mut lock(&self.0.holders).gaps);
        if !self.has_failed() {
            for (at, message) in gaps {
                self.fail(at, &Failure::at(at, message));
            }
        }
    }

    async fn sleep(&self, time: Duration) {
        let (_due, over) = (self.0.scheduler.expect_reply(), Arc::new(Slot::new()));
        let timer = Arc::clone(&over);
        if after(time, Box::new(move || timer.fill(()))) {
            over.wait().await;
        }
    }
}

/// Starts a timer, and says whether it could. A program has none unless it turns on Tokio's.
pub(super) fn after(time: Duration, then: Box<dyn FnOnce() + Send>) -> bool {
    let thread = std::thread::Builder::new().name(OWN_THREAD.into());
    let sleep = move || {
        std::thread::sleep(time);
        then();
    };
    thread.spawn(sleep).is_ok()
}

/// Whether the process has a thread beside this one and the runtime's own. Only Linux can tell.
fn has_other_threads() -> bool {
    let is_other = |thread: &std::fs::DirEntry| {
        let name = std::fs::read_to_string(thread.path().join("comm"));
        name.is_ok_and(|name| name.trim_end() != OWN_THREAD)
    };
    std::fs::read_dir("/proc/self/task")
        .map_or(true, |all| all.flatten().filter(is_other).count() > 1)
}
