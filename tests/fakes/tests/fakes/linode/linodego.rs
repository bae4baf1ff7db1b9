//! Linode's own client, from `tools/linode`, against the stand-in.

use std::process::Command;
use std::time::Duration;

use fakes::linode::{Linode, TOKEN};
use serde_json::json;
use testbed::{CommandExt, Result, tools};

/// Runs the client's tour, and requires what it saw.
pub fn tour() -> Result<Linode> {
    let linode = Linode::start()?;
    // The tour creates 30 groups in a row.
    linode.set_rate_limit(28, Duration::from_secs(1));
    linode
        .control()
        .set_operation_time(Duration::from_millis(30));
    linode.set_hosts(1);
    let mut client = Command::new(tools::linode()?);
    let seen = client.env_clear().args([&linode.url(), TOKEN]).capture()?;
    assert_eq!(
        seen.json()?,
        json!({
            "regions": 5,
            "memoryOfType": 2048,
            "missingType": "[404] Not found",
            "wrongToken": "[401] Invalid Token",
            "groupsListed": 30,
            "pages": 2,
            "filtered": ["group-7"],
            "renamed": "apart",
            "statusAtFirst": "provisioning",
            "takenLabel": "[400] [label] Label must be unique among your linodes",
            "groupOfInstance": "apart",
            "compliantOnly": "[400] The Placement Group would not be compliant",
            "members": 2,
            "isCompliant": false,
            "deleteWithMembers": "[400] Cannot delete a Placement Group that has Linodes in it",
            "membersLeft": 1,
            "tags": ["a", "b"],
            "passwordWhileOn": "[400] The Linode must be shut down",
            "disks": 2,
            "event": "linode_shutdown",
            "atLast": "g6-standard-2 in us-sea, 4096 MB",
        })
    );
    Ok(linode)
}

#[test]
fn the_vendors_client_can_use_all_of_it() -> Result<()> {
    let linode = tour()?;
    assert_eq!(linode.resources(), [""; 0]);
    Ok(())
}
