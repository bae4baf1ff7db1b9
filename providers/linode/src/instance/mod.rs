//! `Instance`: a resource whose work goes on after each request, and so can be cut short.

mod jobs;
mod properties;

use std::time::Duration;

use pulumi_provider::{Check, Error, Operation, Resource, Result};
use serde_json::json;

use self::jobs::Jobs;
pub use self::properties::Instance;
use self::properties::InstanceArgs as Args;
use crate::api::{self, Api, model::Linode};

impl Resource for Instance {
    type Client = Api;
    type Inputs = Args;

    const VERSION: u32 = 0;
    const TIMEOUT: Option<Duration> = Some(Duration::from_secs(60 * 60));

    fn check(_: &Api, check: &mut Check<Args>) {
        if check.get(Args::BOOTED) == Some(true) && !check.is_set(Args::IMAGE) {
            check.fail(Args::BOOTED, "needs an `image` to boot from");
        }
    }

    async fn create(op: Operation<Self>, args: Args) -> Result<(String, Self)> {
        let boots = args.image.is_some() && args.booted != Some(false);
        let linode: Linode = api::create_once(&op, api::INSTANCES, &args.request(boots)).await?;
        let (id, jobs) = (linode.id.to_string(), Jobs::new(&op, linode.id));

        // From here on, a failure, a timeout or Ctrl-C leaves the instance in the stack.
        op.created(&id);
        op.checkpoint(&linode.into());

        if let Some(linode) = jobs.wait_for(|linode| linode.is_on() == boots).await? {
            return Ok((id, linode.into()));
        }
        // It holds nothing yet, and its disk may be half made, so the next `up` had best start anew.
        jobs.delete().await?;
        op.not_created();
        Err(Error::new(format!(
            "instance {id} did not start, and was deleted; the account's events say why"
        )))
    }

    async fn read(op: Operation<Self>) -> Result<Option<Self>> {
        let linode = Jobs::new(&op, api::parse_id(op.id())?).look().await?;
        Ok(linode.map(Self::from))
    }

    async fn update(op: Operation<Self>, args: Args) -> Result<Self> {
        let jobs = Jobs::new(&op, api::parse_id(op.id())?);

        // Only what changed is sent, which leaves alone what `ignoreChanges` names.
        if op.changed(Args::LABEL) {
            jobs.set(json!({ "label": args.label })).await?;
        }
        if op.changed(Args::TAGS) {
            jobs.set(json!({ "tags": args.tags })).await?;
        }
        if op.changed(Args::REGION) {
            let request = json!({ "region": args.region });
            let has_moved = |linode: &Linode| linode.region == args.region;
            jobs.run("migrate", request, has_moved).await?;
        }
        if op.changed(Args::TYPE) {
            let resize_disk = args.resize_disk.unwrap_or(false);
            let request = json!({ "type": args.r#type, "allow_auto_disk_resize": resize_disk });
            let has_the_type = |linode: &Linode| linode.r#type == args.r#type;
            jobs.run("resize", request, has_the_type).await?;
        }
        if let Some(booted) = args.booted.filter(|_| op.changed(Args::BOOTED)) {
            let job = if booted { "boot" } else { "shutdown" };
            let is_done = |linode: &Linode| linode.is_on() == booted;
            jobs.run(job, json!(null), is_done).await?;
        }
        Ok(jobs.at_rest().await?.into())
    }

    async fn delete(op: Operation<Self>) -> Result<()> {
        Jobs::new(&op, api::parse_id(op.id())?).delete().await
    }
}
