//! Starting an instance's jobs, and waiting for them.
//!
//! Linode answers at once and works afterwards, one job at a time. It gives no handle to a job, so
//! we watch the instance: a job has failed if the instance comes to rest without its effect.

use pulumi_provider::{Error, Operation, Result};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::Instance;
use crate::api::{self, Id, model::Linode};

/// A queued job does not show at once, so only this many looks at rest mean failure.
const PATIENCE: u32 = 10;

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

    /// The instance as it is now, unless it is gone.
    pub async fn look(&self) -> Result<Option<Linode>> {
        self.op.client().get(&self.path).await
    }

    /// Changes fields that need no job.
    pub async fn set(&self, fields: Value) -> Result<()> {
        let _: IgnoredAny = self.op.client().put(&self.path, &fields).await?;
        Ok(())
    }

    /// Waits until no job is under way.
    pub async fn at_rest(&self) -> Result<Linode> {
        self.rest().await?.ok_or_else(|| {
            let id = self.id;
            Error::new(format!("instance {id} is gone; run `pulumi refresh`"))
        })
    }

    /// Waits until the instance is at rest and `is_done`. With `None`, the job has failed.
    pub async fn wait_for(&self, is_done: impl Fn(&Linode) -> bool) -> Result<Option<Linode>> {
        self.watch(|linode| linode.filter(&is_done)).await
    }

    /// Runs a job to its end, unless an earlier `up` has had its effect already.
    pub async fn run(
        &self,
        job: &str,
        request: Value,
        is_done: impl Fn(&Linode) -> bool + Sync,
    ) -> Result<()> {
        if is_done(&self.at_rest().await?) {
            return Ok(());
        }
        let has_begun = || async {
            let linode = self.look().await?;
            Ok(linode.is_some_and(|linode| linode.is_busy() || is_done(&linode)))
        };
        let path = format!("{}/{job}", self.path);
        api::act_once(self.op, &path, &request, has_begun).await?;
        let done = self.wait_for(&is_done).await?;
        done.map(drop).ok_or_else(|| self.failure(job))
    }

    /// Deletes the instance, and waits until it is gone, since only then is its label free.
    pub async fn delete(&self) -> Result<()> {
        self.op.client().delete(&self.path).await?;
        let gone = self.watch(|linode| linode.is_none().then_some(())).await?;
        gone.ok_or_else(|| self.failure("delete"))
    }

    /// Shows `outcome` the instance each time it is at rest, until it answers or patience ends.
    async fn watch<T>(&self, outcome: impl Fn(Option<Linode>) -> Option<T>) -> Result<Option<T>> {
        for _ in 0..PATIENCE {
            if let Some(outcome) = outcome(self.rest().await?) {
                return Ok(Some(outcome));
            }
            self.pause().await?;
        }
        Ok(None)
    }

    async fn rest(&self) -> Result<Option<Linode>> {
        let mut shown = String::new();
        loop {
            match self.look().await? {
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

    fn failure(&self, job: &str) -> Error {
        let id = self.id;
        Error::new(format!(
            "the job `{job}` failed on instance {id}; the account's events say why"
        ))
    }
}
