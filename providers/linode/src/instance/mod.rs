//! `Instance`: a resource whose work goes on after each request, and so can be cut short.

mod jobs;
mod password;
mod properties;

use std::collections::BTreeSet;
use std::time::Duration;

use pulumi_provider::{Check, Diff, Error, Operation, Resource, Result, Secret};
use serde_json::json;

use self::jobs::{Job, Jobs, Outcome};
pub use self::properties::Instance;
use self::properties::InstanceArgs as Args;
use crate::api::{self, Api, model::Linode};

impl Resource for Instance {
    type Client = Api;
    type Inputs = Args;

    const VERSION: u32 = 0;
    const TIMEOUT: Option<Duration> = Some(Duration::from_secs(60 * 60));

    fn check(_: &Api, check: &mut Check<Args>) {
        // An instance that exists has its disks already, even an imported one with no `image`.
        // The engine checks a replacement as new.
        let is_new = check.old(Args::REGION).is_none();
        if !check.is_set(Args::IMAGE) {
            if is_new && check.get(Args::BOOTED) == Some(true) {
                check.fail(Args::BOOTED, "needs an `image` to boot from");
            }
            return;
        }
        let length = |password: Secret<String>| password.reveal().chars().count();
        let length = check.get(Args::ROOT_PASS).map(length);
        if length.is_some_and(|length| !(7..=128).contains(&length)) {
            check.fail(Args::ROOT_PASS, "must be 7 to 128 characters long");
        }
        if is_new && !check.is_set(Args::ROOT_PASS) && check.len(Args::AUTHORIZED_KEYS) == Some(0) {
            let reason = "needs a `rootPass` or `authorizedKeys`, or nobody could sign in";
            check.fail(Args::IMAGE, reason);
        }
    }

    /// A replacement deletes the disks, so new keys cause one only if it changes who may sign in.
    fn diff(diff: &mut Diff<Self>) {
        let keys = [
            diff.old(Args::AUTHORIZED_KEYS),
            diff.new(Args::AUTHORIZED_KEYS),
        ];
        let [old, new] = keys.each_ref().map(|keys| {
            let keys = keys.as_ref()?.iter().map(|key| key.trim());
            Some(keys.collect::<BTreeSet<_>>())
        });
        if (old.is_some() && old == new) || diff.old(Args::IMAGE).is_none() {
            diff.ignore(Args::AUTHORIZED_KEYS);
        }
    }

    async fn create(op: Operation<Self>, args: Args) -> Result<(String, Self)> {
        let boots = args.image.is_some() && args.booted != Some(false);
        let linode: Linode = api::create_once(&op, api::INSTANCES, &args.request(boots)).await?;
        let (id, jobs) = (linode.id.to_string(), Jobs::new(&op, linode.id));

        // From here on, a failure, a timeout or Ctrl-C leaves the instance in the stack.
        op.created(&id);
        op.checkpoint(&Self::unfinished(linode, boots));

        match jobs.created(boots).await? {
            Outcome::Done(linode) => Ok((id, linode.into())),
            // It holds nothing yet, and its disk may be half made, so the next `up` starts anew.
            Outcome::Failed(error) => {
                jobs.delete().await?;
                op.not_created();
                Err(Error::new(format!(
                    "{error}. It did not start, and was deleted"
                )))
            }
        }
    }

    async fn read(op: Operation<Self>) -> Result<Option<Self>> {
        let linode = Jobs::new(&op, api::parse_id(op.id())?).get().await?;
        Ok(linode.map(|linode| {
            let must_boot = needs_boot(&op) && !linode.is_on();
            Self::unfinished(linode, must_boot)
        }))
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
            jobs.run(Job::MIGRATE, request, has_moved).await?;
        }
        if op.changed(Args::TYPE) {
            let resize_disk = args.resize_disk.unwrap_or(false);
            let request = json!({ "type": args.r#type, "allow_auto_disk_resize": resize_disk });
            let has_the_type = |linode: &Linode| linode.r#type == args.r#type;
            jobs.run(Job::RESIZE, request, has_the_type).await?;
        }
        let needs_boot = needs_boot(&op);
        let booted = match needs_boot {
            true => Some(args.booted != Some(false)),
            false => args.booted.filter(|_| op.changed(Args::BOOTED)),
        };
        // If an earlier `up` stopped while the instance was off, it may have either password.
        if let Some(password) = &args.root_pass
            && (op.changed(Args::ROOT_PASS) || (needs_boot && !jobs.settled().await?.is_on()))
        {
            password::reset(&op, &jobs, password, booted).await?;
        }
        if let Some(booted) = booted {
            jobs.power(booted).await?;
        }
        Ok(jobs.idle().await?.into())
    }

    async fn delete(op: Operation<Self>) -> Result<()> {
        Jobs::new(&op, api::parse_id(op.id())?).delete().await
    }
}

/// Whether the last operation stopped before it could boot the instance.
fn needs_boot(op: &Operation<Instance>) -> bool {
    op.is_resuming() && op.state().is_ok_and(|state| state.is_awaiting_boot())
}
