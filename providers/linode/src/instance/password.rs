//! Changes the password of `root` in place. Linode does that only while the instance is off.

use pulumi_provider::{Error, Operation, Result, Secret};
use serde_json::json;

use super::Instance;
use super::jobs::{Job, Jobs};

/// Shuts the instance down, sets its password, and boots it if it should be on. With `None` for
/// `booted`, it ends as it began.
pub async fn reset(
    op: &Operation<Instance>,
    jobs: &Jobs<'_>,
    password: &Secret<String>,
    booted: Option<bool>,
) -> Result<()> {
    let disks = jobs.disks().await?;
    let disks = disks.iter().filter(|disk| disk.filesystem != "swap");
    match disks.count() {
        0 => return Ok(()),
        1 => {}
        count => {
            return Err(Error::new(format!(
                "`rootPass` cannot be set, because the instance has {count} disks besides swap. \
                 Reset the password of the right disk at Linode, and add `rootPass` to the \
                 resource option `ignoreChanges`"
            )));
        }
    }

    let linode = jobs.idle().await?;
    let boots = booted.unwrap_or(linode.is_on());
    op.checkpoint(&Instance::unfinished(linode, boots));
    jobs.power(false).await?;
    let request = json!({ "root_pass": password.reveal() });
    let reset = jobs.run_idempotent(Job::PASSWORD, request).await;
    // A password that Linode finds too weak must not leave the server down.
    if boots {
        jobs.power(true).await?;
        op.checkpoint(&jobs.idle().await?.into());
    }
    reset
}
