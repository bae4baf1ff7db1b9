//! Starts an instance's jobs, and waits for them.
//!
//! Linode answers at once and works afterwards, one job at a time. A job has succeeded when the
//! instance is idle and shows its effect. It has failed only if its event says so: a queued job
//! leaves no trace on the instance, and so looks just like one that failed.

use pulumi_provider::{Error, Operation, Result};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::Instance;
use crate::api::model::{Disk, Event, Linode};
use crate::api::{self, Id};

/// How many polls in a row may find no sign of a job before we stop waiting for it. By default
/// they take ten minutes.
const MAX_IDLE_POLLS: u32 = 150;

/// A kind of job.
#[derive(Clone, Copy)]
pub struct Job {
    /// The last part of the path that starts it.
    name: &'static str,
    /// The actions of its events.
    actions: &'static [&'static str],
}

impl Job {
    pub const CREATE: Self = Self::new("create", &["linode_create", "linode_boot"]);
    pub const BOOT: Self = Self::new("boot", &["linode_boot"]);
    pub const SHUTDOWN: Self = Self::new("shutdown", &["linode_shutdown"]);
    pub const PASSWORD: Self = Self::new("password", &["password_reset"]);
    // These two boot the instance again if it was on.
    pub const RESIZE: Self = Self::new("resize", &["linode_resize", "linode_boot"]);
    pub const MIGRATE: Self = Self::new("migrate", &["linode_migrate_datacenter", "linode_boot"]);
    const DELETE: Self = Self::new("delete", &["linode_delete"]);

    const fn new(name: &'static str, actions: &'static [&'static str]) -> Self {
        Self { name, actions }
    }
}

/// How a job ended, when that is known for certain.
pub enum Outcome<T> {
    Done(T),
    /// Its event says that it failed.
    Failed(Error),
}

/// The requests about one instance.
pub struct Jobs<'a> {
    op: &'a Operation<Instance>,
    id: Id,
    path: String,
}

impl<'a> Jobs<'a> {
    pub fn new(op: &'a Operation<Instance>, id: Id) -> Self {
        let path = format!("{}/{id}", api::INSTANCES);
        Self { op, id, path }
    }

    /// Reads the instance. It is `None` if it is gone.
    pub async fn get(&self) -> Result<Option<Linode>> {
        self.op.client().get(&self.path).await
    }

    pub async fn disks(&self) -> Result<Vec<Disk>> {
        let path = format!("{}/disks", self.path);
        self.op.client().list(&path, None).await
    }

    /// Changes fields that need no job.
    pub async fn set(&self, fields: Value) -> Result<()> {
        let _: IgnoredAny = self.op.client().put(&self.path, &fields).await?;
        Ok(())
    }

    /// Waits until the instance's status shows no job.
    pub async fn idle(&self) -> Result<Linode> {
        self.idle_or_gone().await?.ok_or_else(|| self.gone())
    }

    /// Waits until the instance is idle, and no boot is queued for it.
    pub async fn settled(&self) -> Result<Linode> {
        self.finished_events(Job::CREATE).await?;
        self.idle().await
    }

    /// Waits until a new instance is ready, and is on if it `boots`.
    pub async fn created(&self, boots: bool) -> Result<Outcome<Linode>> {
        let ready = |linode: Option<Linode>| linode.filter(|linode| linode.is_on() == boots);
        self.follow(Job::CREATE, &[], ready).await
    }

    /// Runs a job to its end, unless the instance shows its effect already.
    pub async fn run(
        &self,
        job: Job,
        request: Value,
        is_done: impl Fn(&Linode) -> bool + Sync,
    ) -> Result<()> {
        let earlier = self.finished_events(job).await?;
        if is_done(&self.idle().await?) {
            return Ok(());
        }
        let has_begun = || async {
            let has_event = !self.events(job, &earlier).await?.is_empty();
            let linode = self.get().await?;
            Ok(has_event || linode.is_some_and(|linode| linode.is_busy() || is_done(&linode)))
        };
        api::act_once(self.op, &self.path_of(job), &request, has_begun).await?;
        let effect = |linode: Option<Linode>| linode.filter(&is_done).map(drop);
        self.follow(job, &earlier, effect).await?.into_result()
    }

    /// Runs a job whose effect the instance does not show, and which is safe to repeat.
    pub async fn run_idempotent(&self, job: Job, request: Value) -> Result<()> {
        let earlier = self.finished_events(job).await?;
        let has_begun = || async { Ok(false) };
        api::act_once(self.op, &self.path_of(job), &request, has_begun).await?;
        let exists = |linode: Option<Linode>| linode.map(drop);
        self.follow(job, &earlier, exists).await?.into_result()
    }

    /// Boots the instance or shuts it down, unless it is so already.
    pub async fn power(&self, on: bool) -> Result<()> {
        let job = if on { Job::BOOT } else { Job::SHUTDOWN };
        let is_done = |linode: &Linode| linode.is_on() == on;
        self.run(job, Value::Null, is_done).await
    }

    /// Deletes the instance, and waits until it is gone, since only then is its label free.
    pub async fn delete(&self) -> Result<()> {
        let earlier = self.events(Job::DELETE, &[]).await?;
        self.op.client().delete(&self.path).await?;
        let gone = |linode: Option<Linode>| linode.is_none().then_some(());
        self.follow(Job::DELETE, &earlier, gone)
            .await?
            .into_result()
    }

    /// Polls until the idle instance shows `effect`, or an event that is not among the `earlier`
    /// ones says that the job failed.
    async fn follow<T>(
        &self,
        job: Job,
        earlier: &[Event],
        effect: impl Fn(Option<Linode>) -> Option<T>,
    ) -> Result<Outcome<T>> {
        let (id, name, mut idle_polls) = (self.id, job.name, 0);
        while idle_polls < MAX_IDLE_POLLS {
            let Some(linode) = self.idle_or_gone().await? else {
                return effect(None).map(Outcome::Done).ok_or_else(|| self.gone());
            };
            let events = self.events(job, earlier).await?;
            if let Some(event) = events.iter().find(|event| event.has_failed()) {
                return Ok(Outcome::Failed(Error::new(format!(
                    "the job `{name}` failed on instance {id}: {event}"
                ))));
            }
            if events.iter().any(Event::is_pending) {
                idle_polls = 0;
            } else if let Some(done) = effect(Some(linode)) {
                return Ok(Outcome::Done(done));
            } else {
                idle_polls += 1;
            }
            self.pause().await?;
        }
        Err(Error::new(format!(
            "instance {id} shows no effect of the job `{name}`, which may have failed or may still \
             be queued. Check its events at Linode, and try again. With a token that has the \
             scope `events:read_only`, the provider follows them itself"
        )))
    }

    /// Waits for any such job that an earlier `up` left queued, and gives the events so far.
    async fn finished_events(&self, job: Job) -> Result<Vec<Event>> {
        loop {
            let events = self.events(job, &[]).await?;
            // Jobs run in order, so an older event that never ended does not count.
            if !events.first().is_some_and(Event::is_pending) {
                return Ok(events);
            }
            self.idle().await?;
            self.pause().await?;
        }
    }

    /// Lists the events of this kind of job, newest first, without the `earlier` ones.
    async fn events(&self, job: Job, earlier: &[Event]) -> Result<Vec<Event>> {
        let mut events = self.op.client().events(self.id).await?;
        events.retain(|event| {
            job.actions.contains(&&*event.action) && earlier.iter().all(|old| old.id != event.id)
        });
        Ok(events)
    }

    async fn idle_or_gone(&self) -> Result<Option<Linode>> {
        let mut shown = String::new();
        loop {
            match self.get().await? {
                Some(linode) if !linode.is_busy() => return Ok(Some(linode)),
                Some(linode) if linode.status != shown => {
                    shown = linode.status;
                    self.op.status(&shown).await;
                }
                Some(_) => {}
                None => return Ok(None),
            }
            self.pause().await?;
        }
    }

    async fn pause(&self) -> Result<()> {
        self.op.sleep(self.op.client().poll_interval).await
    }

    fn path_of(&self, job: Job) -> String {
        format!("{}/{}", self.path, job.name)
    }

    fn gone(&self) -> Error {
        let id = self.id;
        Error::new(format!("instance {id} is gone; run `pulumi refresh`"))
    }
}

impl<T> Outcome<T> {
    fn into_result(self) -> Result<T> {
        match self {
            Self::Done(done) => Ok(done),
            Self::Failed(error) => Err(error),
        }
    }
}
