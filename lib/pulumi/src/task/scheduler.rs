//! Runs a program's tasks, and knows when they are done or can never be.
//!
//! All tasks are polled from the one future that drives the run, so a run works on any executor.
//! Each waits in a [`Slot`](super::Slot), never inside another, so a long chain needs no stack.
//!
//! A slot holds its waiters weakly. A task whose waker has no other owner can therefore be woken
//! only by another task, or by a reply. When that is true of all, and no reply is due, the run is
//! stuck: no timer is needed to tell, and a slow HTTP call in an `apply` is never mistaken for it.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::task::{Context, Poll, Wake, Waker};

use super::{BoxFuture, Place, lock};

/// How many tasks run before the executor gets a turn, which Tokio's timers and sockets need.
const BATCH: usize = 128;

/// The index of the program's own future, which is not boxed because it need not be `Send`.
const MAIN: usize = usize::MAX;

thread_local! {
    /// The task that this thread is polling.
    static POLLING: RefCell<Weak<Signal>> = const { RefCell::new(Weak::new()) };
}

#[derive(Default)]
struct Queue {
    ready: VecDeque<Arc<Signal>>,
    driver: Option<Waker>,
    /// Tasks that wait for [capacity](Scheduler::wait_for_capacity), and how many requests take it up.
    held: VecDeque<Arc<Signal>>,
    in_flight: usize,
}

/// A task's waker.
pub(crate) struct Signal {
    index: usize,
    queued: AtomicBool,
    activity: AtomicU8,
    queue: Weak<Mutex<Queue>>,
}

impl Wake for Signal {
    fn wake(self: Arc<Signal>) {
        if let (false, Some(queue)) = (
            self.queued.swap(true, Ordering::AcqRel),
            self.queue.upgrade(),
        ) {
            let mut queue = lock(&queue);
            queue.ready.push_back(self);
            let driver = queue.driver.take();
            drop(queue);
            if let Some(driver) = driver {
                driver.wake();
            }
        }
    }
}

/// What a task is doing.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Activity {
    /// It waits for other tasks.
    Waiting,
    /// It waits for the engine.
    Asking,
    /// It runs the closure of an `apply`.
    Applying,
    /// It runs the future of a `spawn`.
    Spawned,
}

/// Gives a task its earlier activity back when it is dropped.
pub(crate) struct Busy(Weak<Signal>, Activity);

impl Activity {
    fn of(task: &Signal) -> Activity {
        use Activity::{Applying, Asking, Spawned, Waiting};
        [Waiting, Asking, Applying, Spawned][usize::from(task.activity.load(Ordering::Relaxed))]
    }

    /// That of the task which this thread is polling.
    pub(crate) fn current() -> Activity {
        let task = POLLING.with_borrow(Weak::upgrade);
        task.map_or(Activity::Waiting, |task| Activity::of(&task))
    }

    pub(crate) fn begin(self) -> Busy {
        let busy = Busy(POLLING.with_borrow(Weak::clone), Activity::current());
        busy.set(self);
        busy
    }
}

impl Busy {
    fn set(&self, activity: Activity) {
        if let Some(task) = self.0.upgrade() {
            task.activity.store(activity as u8, Ordering::Relaxed);
        }
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.set(self.1);
    }
}

/// Whoever waits in a slot.
pub(crate) enum Waiter {
    Task(Weak<Signal>),
    Other(Waker),
}

impl Waiter {
    pub(crate) fn new(waker: &Waker) -> Waiter {
        POLLING.with_borrow(
            |task| match std::ptr::addr_eq(task.as_ptr(), waker.data()) {
                true => Waiter::Task(task.clone()),
                false => Waiter::Other(waker.clone()),
            },
        )
    }

    pub(crate) fn wake(self) {
        match self {
            Waiter::Task(task) => {
                if let Some(task) = task.upgrade() {
                    task.wake();
                }
            }
            Waiter::Other(waker) => waker.wake(),
        }
    }
}

struct Task {
    signal: Arc<Signal>,
    /// Taken while it is polled.
    future: Option<BoxFuture<'static, ()>>,
    at: Place,
}

#[derive(Default)]
struct Tasks {
    all: Vec<Option<Task>>,
    free: Vec<usize>,
    ended: usize,
    closed: bool,
}

/// Why [`Scheduler::drive`] returned.
pub(crate) enum Stopped {
    /// The main future and every task have ended.
    Drained,
    /// Nothing can happen any more. These are the places of the tasks that wait.
    Stuck(Vec<Place>),
}

#[derive(Default)]
pub(crate) struct Scheduler {
    /// How many requests may be [in flight](Scheduler::count_in_flight).
    window: usize,
    tasks: Mutex<Tasks>,
    queue: Arc<Mutex<Queue>>,
    replies_due: AtomicUsize,
}

/// The future that a scheduler drives beside its tasks, until it ends.
pub(crate) struct Main<'a>(Option<(MainFuture<'a>, Arc<Signal>)>);

pub(crate) type MainFuture<'a> = Pin<&'a mut dyn Future<Output = ()>>;

/// Counts as an awaited reply until it is dropped.
pub(crate) struct ReplyDue<'a>(&'a AtomicUsize);

impl Drop for ReplyDue<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::AcqRel);
    }
}

/// Counts as a request in flight until it is dropped.
pub(crate) struct InFlight<'a>(&'a Mutex<Queue>);

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        lock(self.0).in_flight -= 1;
    }
}

impl Scheduler {
    pub(crate) fn new(window: usize) -> Scheduler {
        Scheduler {
            window,
            ..Scheduler::default()
        }
    }

    /// Waits until fewer requests are in flight than the window allows. It reserves nothing, so a
    /// task that goes on to wait for something else holds up no other.
    pub(crate) async fn wait_for_capacity(&self) {
        let mut has_waited = false;
        poll_fn(|_| {
            let mut queue = lock(&self.queue);
            if queue.in_flight < self.window || std::mem::replace(&mut has_waited, true) {
                return Poll::Ready(());
            }
            queue.held.extend(POLLING.with_borrow(Weak::upgrade));
            Poll::Pending
        })
        .await;
    }

    /// Counts a request whose reply needs nothing more of this program.
    pub(crate) fn count_in_flight(&self) -> InFlight<'_> {
        lock(&self.queue).in_flight += 1;
        InFlight(&self.queue)
    }

    fn signal(&self, index: usize) -> Arc<Signal> {
        Arc::new(Signal {
            index,
            queued: AtomicBool::new(false),
            activity: AtomicU8::new(Activity::Waiting as u8),
            queue: Arc::downgrade(&self.queue),
        })
    }

    pub(crate) fn spawn(&self, at: Place, future: BoxFuture<'static, ()>) {
        let mut tasks = lock(&self.tasks);
        if tasks.closed {
            // Dropping the future may spawn again, so the lock goes first.
            return drop(tasks);
        }
        let index = tasks.free.pop().unwrap_or(tasks.all.len());
        if index == tasks.all.len() {
            tasks.all.push(None);
        }
        let signal = self.signal(index);
        tasks.all[index] = Some(Task {
            signal: Arc::clone(&signal),
            future: Some(future),
            at,
        });
        drop(tasks);
        signal.wake();
    }

    pub(crate) fn main<'a>(&self, future: MainFuture<'a>) -> Main<'a> {
        let signal = self.signal(MAIN);
        signal.wake_by_ref();
        Main(Some((future, signal)))
    }

    pub(crate) fn expect_reply(&self) -> ReplyDue<'_> {
        self.replies_due.fetch_add(1, Ordering::AcqRel);
        ReplyDue(&self.replies_due)
    }

    pub(crate) fn drive(&self, main: &mut Main<'_>, driver: &Waker) -> Poll<Stopped> {
        for _ in 0..BATCH {
            let mut queue = lock(&self.queue);
            let mut next = queue.ready.pop_front();
            if next.is_none() && queue.in_flight < self.window {
                next = queue.held.pop_front();
            }
            let Some(signal) = next else {
                queue.driver = Some(driver.clone());
                drop(queue);
                return self.rest(main, 0);
            };
            drop(queue);
            signal.queued.store(false, Ordering::Release);
            if signal.index != MAIN {
                self.poll_task(signal);
            } else if let Some((future, _)) = &mut main.0
                && poll(future.as_mut(), signal).is_ready()
            {
                main.0 = None;
            }
        }
        driver.wake_by_ref();
        Poll::Pending
    }

    fn poll_task(&self, signal: Arc<Signal>) {
        let index = signal.index;
        // The signal may be that of a finished task, whose index has gone to another.
        let future = match lock(&self.tasks).all.get_mut(index) {
            Some(Some(task)) if Arc::ptr_eq(&task.signal, &signal) => task.future.take(),
            _ => None,
        };
        let Some(mut future) = future else { return };
        let ended = poll(future.as_mut(), signal).is_ready();
        let mut tasks = lock(&self.tasks);
        if ended {
            tasks.all[index] = None;
            tasks.free.push(index);
            tasks.ended += 1;
        } else if let Some(task) = &mut tasks.all[index] {
            task.future = Some(future);
        }
    }

    /// Says whether all has ended, or never can, given that `blocked` of the replies that are due
    /// wait for a task.
    pub(crate) fn rest(&self, main: &Main<'_>, blocked: usize) -> Poll<Stopped> {
        let tasks = lock(&self.tasks);
        if main.0.is_none() && tasks.free.len() == tasks.all.len() {
            return Poll::Ready(Stopped::Drained);
        }
        let waiting = || tasks.all.iter().flatten();
        let mut signals = main
            .0
            .iter()
            .map(|(_, signal)| signal)
            .chain(waiting().map(|task| &task.signal));
        // A signal that was queued meanwhile is owned by the queue, so it counts here too.
        // The transport may own that of a task which waits for a blocked reply.
        let may_wake = |signal: &Arc<Signal>| {
            Arc::strong_count(signal) > 1
                && (signal.queued.load(Ordering::Acquire)
                    || Activity::of(signal) != Activity::Asking)
        };
        if self.replies_due.load(Ordering::Acquire) > blocked || signals.any(may_wake) {
            return Poll::Pending;
        }
        Poll::Ready(Stopped::Stuck(waiting().map(|task| task.at).collect()))
    }

    /// Whether no task is ready, and no reply is due.
    pub(crate) fn is_idle(&self) -> bool {
        self.replies_due.load(Ordering::Acquire) == 0 && lock(&self.queue).ready.is_empty()
    }

    /// Whether every task has ended.
    pub(crate) fn is_empty(&self) -> bool {
        let tasks = lock(&self.tasks);
        tasks.free.len() == tasks.all.len()
    }

    /// How many tasks have ended.
    pub(crate) fn progress(&self) -> usize {
        lock(&self.tasks).ended
    }

    /// The place and the activity of each task that has not.
    pub(crate) fn activities(&self) -> Vec<(Place, Activity)> {
        let tasks = lock(&self.tasks);
        let state = |task: &Task| (task.at, Activity::of(&task.signal));
        tasks.all.iter().flatten().map(state).collect()
    }

    pub(crate) fn is_closed(&self) -> bool {
        lock(&self.tasks).closed
    }

    /// Drops every task, and takes no more.
    pub(crate) fn close(&self) {
        let closed = Tasks {
            closed: true,
            ..Tasks::default()
        };
        let tasks = std::mem::replace(&mut *lock(&self.tasks), closed);
        drop(tasks);
    }
}

fn poll(future: Pin<&mut (dyn Future<Output = ()> + '_)>, signal: Arc<Signal>) -> Poll<()> {
    let outer = POLLING.replace(Arc::downgrade(&signal));
    let state = future.poll(&mut Context::from_waker(&Waker::from(signal)));
    POLLING.set(outer);
    state
}
