//! The parts of Linode's replies that we read.

use std::fmt;

use serde::Deserialize;

use super::Id;

#[derive(Deserialize)]
pub struct Page<T> {
    pub data: Vec<T>,
    pub pages: u32,
}

#[derive(Deserialize)]
pub struct Group {
    pub id: Id,
    pub label: String,
    pub region: String,
    pub placement_group_type: String,
    pub placement_group_policy: String,
    pub is_compliant: bool,
    pub members: Vec<Member>,
}

#[derive(Deserialize)]
pub struct Member {
    pub linode_id: Id,
    pub is_compliant: bool,
}

#[derive(Deserialize)]
pub struct Linode {
    pub id: Id,
    pub label: String,
    pub region: String,
    pub r#type: String,
    pub status: String,
    pub tags: Vec<String>,
    pub ipv4: Vec<String>,
    pub ipv6: Option<String>,
    pub specs: Specs,
}

#[derive(Deserialize)]
pub struct Specs {
    pub disk: i64,
    pub memory: i64,
    pub vcpus: i64,
    pub gpus: i64,
    pub transfer: i64,
}

impl Linode {
    /// Whether a job is running on it. An unknown status counts as busy.
    pub fn is_busy(&self) -> bool {
        !matches!(
            &*self.status,
            "running" | "offline" | "stopped" | "billing_suspension"
        )
    }

    pub fn is_on(&self) -> bool {
        matches!(&*self.status, "running" | "booting" | "rebooting")
    }
}

#[derive(Deserialize)]
pub struct Disk {
    pub filesystem: String,
}

/// An entry of the account's event log, which tells how a job is going.
#[derive(Deserialize)]
pub struct Event {
    pub id: Id,
    pub action: String,
    status: String,
    message: Option<String>,
}

impl Event {
    pub fn is_pending(&self) -> bool {
        matches!(&*self.status, "scheduled" | "started")
    }

    pub fn has_failed(&self) -> bool {
        matches!(&*self.status, "failed" | "canceled")
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "see event {} (`{}`)", self.id, self.action)?;
        match self.message.as_deref() {
            None | Some("") => Ok(()),
            Some(message) => write!(f, ", which says {message:?}"),
        }
    }
}
