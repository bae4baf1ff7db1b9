//! Runs each command on a thread of its own, which sees it to its end whatever becomes of the
//! caller's future or runtime.

use std::sync::{Arc, Mutex};

use tokio::sync::{oneshot, watch};

use crate::{Error, ErrorKind, Result, lock};

/// This is enough to parse the deepest JSON that the engine writes. Only what is used is ever
/// mapped.
const STACK_SIZE: usize = 64 << 20;

/// `Jobs` holds the commands of one workspace that have not ended.
#[derive(Default)]
pub(crate) struct Jobs(Mutex<Vec<Job>>);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum JobKind {
    /// A short command, which cannot be stopped once it has begun. Those of one stack take turns,
    /// because they read and write its settings file with no lock.
    Command,
    /// An operation of the engine.
    Operation,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Phase {
    Running,
    Stopping,
    Ended,
}

#[derive(Clone)]
pub(crate) struct Job {
    stack: Option<String>,
    kind: JobKind,
    phase: watch::Sender<Phase>,
}

impl Job {
    pub fn stop(&self) {
        self.phase.send_modify(|phase| {
            if *phase == Phase::Running {
                *phase = Phase::Stopping;
            }
        });
    }

    pub fn is_stopping(&self) -> bool {
        *self.phase.borrow() >= Phase::Stopping
    }

    pub async fn stopping(&self) {
        self.wait_for(Phase::Stopping).await;
    }

    async fn wait_for(&self, wanted: Phase) {
        // It fails only when there is no sender, and `self` is one.
        let _ = (self.phase.subscribe().wait_for(|phase| *phase >= wanted)).await;
    }
}

/// Returns a stack's unqualified name, since `dev` and `organization/project/dev` are one stack.
pub(crate) fn last_part(stack: &str) -> &str {
    stack.rsplit('/').next().unwrap_or(stack)
}

impl Jobs {
    /// Starts `work` as soon as the stack's commands that are being stopped have ended.
    pub fn start<T: Send + 'static>(
        self: &Arc<Self>,
        stack: Option<&str>,
        kind: JobKind,
        work: impl AsyncFnOnce(Job) -> Result<T> + Send + 'static,
    ) -> Pending<T> {
        let job = Job {
            stack: stack.map(|stack| last_part(stack).to_owned()),
            kind,
            phase: watch::Sender::new(Phase::Running),
        };
        let mut jobs = lock(&self.0);
        let goes_first = |other: &&Job| {
            let both_commands = kind == JobKind::Command && other.kind == JobKind::Command;
            other.stack == job.stack && (both_commands || other.is_stopping())
        };
        let earlier: Vec<Job> = jobs.iter().filter(goes_first).cloned().collect();
        jobs.push(job.clone());
        drop(jobs);

        let guard = EndOnDrop(Arc::clone(self), job.clone());
        let (sender, receiver) = oneshot::channel();
        let thread = std::thread::Builder::new()
            .name("pulumi command".into())
            .stack_size(STACK_SIZE)
            .spawn(move || {
                let result = block_on(after(earlier, guard.1.clone(), work));
                drop(guard);
                // The caller may have gone.
                let _ = sender.send(result);
            });
        let result = thread.map(|_| receiver);
        Pending {
            job: StopOnDrop(job),
            result: result.map_err(Error::io("start a thread")),
        }
    }

    /// Stops the operations of one stack, or of all, and waits for those and the short commands.
    /// Returns whether there was an operation.
    pub async fn stop(&self, stack: Option<&str>) -> bool {
        let mut jobs = lock(&self.0).clone();
        jobs.retain(|job| stack.is_none() || job.stack.as_deref() == stack.map(last_part));
        let is_operation = |job: &&Job| job.kind == JobKind::Operation;
        jobs.iter().filter(is_operation).for_each(Job::stop);
        for job in &jobs {
            job.wait_for(Phase::Ended).await;
        }
        jobs.iter().any(|job| is_operation(&job))
    }
}

async fn after<T>(
    earlier: Vec<Job>,
    job: Job,
    work: impl AsyncFnOnce(Job) -> Result<T>,
) -> Result<T> {
    for other in earlier {
        other.wait_for(Phase::Ended).await;
    }
    if job.is_stopping() {
        let message = "the command was stopped before it began";
        return Err(Error::new(ErrorKind::Cancelled, message));
    }
    work(job).await
}

fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(Error::io("start Tokio"))?;
    let result = runtime.block_on(work);
    // An inline program may have left a blocking task behind.
    runtime.shutdown_background();
    result
}

/// This guard ends a job however its thread ends.
struct EndOnDrop(Arc<Jobs>, Job);

impl Drop for EndOnDrop {
    fn drop(&mut self) {
        let EndOnDrop(jobs, job) = self;
        lock(&jobs.0).retain(|other| !other.phase.same_channel(&job.phase));
        job.phase.send_replace(Phase::Ended);
    }
}

struct StopOnDrop(Job);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.stop();
    }
}

/// `Pending` is a job's future result. Dropping it asks the job to stop.
pub(crate) struct Pending<T> {
    job: StopOnDrop,
    result: Result<oneshot::Receiver<Result<T>>>,
}

impl<T> Pending<T> {
    pub fn stop(&self) {
        self.job.0.stop();
    }

    pub async fn wait(self) -> Result<T> {
        let Pending { job: _job, result } = self;
        let lost = |_| Error::new(ErrorKind::Other, "the command's thread panicked");
        result?.await.map_err(lost)?
    }
}
