//! The regions and the types on offer.

use serde_json::{Value, json};

use crate::linode::error::{Answer, ApiError};

pub const LARGEST_GROUP: usize = 5;

const REGIONS: [(&str, &str, &str); 5] = [
    ("ap-west", "Mumbai, IN", "in"),
    ("ca-central", "Toronto, CA", "ca"),
    ("eu-central", "Frankfurt, DE", "de"),
    ("us-east", "Newark, NJ", "us"),
    ("us-sea", "Seattle, WA", "us"),
];

/// The id, the class, gigabytes of memory and of disk, processors, and terabytes of transfer.
const TYPES: [(&str, &str, u32, u32, u32, u32); 3] = [
    ("g6-nanode-1", "nanode", 1, 25, 1, 1),
    ("g6-standard-1", "standard", 2, 50, 1, 2),
    ("g6-standard-2", "standard", 4, 80, 2, 4),
];

pub fn regions() -> impl Iterator<Item = Value> {
    REGIONS.into_iter().map(|(id, label, country)| {
        json!({
            "id": id,
            "label": label,
            "country": country,
            "capabilities": ["Linodes", "Placement Group"],
            "status": "ok",
            "resolvers": { "ipv4": "192.0.2.53", "ipv6": "2001:db8::53" },
            "placement_group_limits": {
                "maximum_pgs_per_customer": null,
                "maximum_linodes_per_pg": LARGEST_GROUP,
            },
            "site_type": "core",
        })
    })
}

pub fn types() -> impl Iterator<Item = Value> {
    TYPES
        .into_iter()
        .map(|(id, class, memory, disk, vcpus, transfer)| {
            let price =
                |monthly: u32| json!({ "hourly": f64::from(monthly) / 720.0, "monthly": monthly });
            json!({
                "id": id,
                "label": format!("Linode {memory}GB"),
                "class": class,
                "price": price(6 * memory),
                "region_prices": [],
                "addons": { "backups": { "price": price(memory), "region_prices": [] } },
                "memory": memory * 1024,
                "disk": disk * 1024,
                "vcpus": vcpus,
                "gpus": 0,
                "transfer": transfer * 1000,
                "network_out": transfer * 1000,
                "successor": null,
            })
        })
}

pub fn find(mut all: impl Iterator<Item = Value>, id: &str) -> Answer {
    let found = all.find(|item| item["id"] == id);
    found.ok_or_else(ApiError::not_found)
}

pub fn require_region(id: &str) -> Answer {
    find(regions(), id).map_err(|_| ApiError::field("region", "region is not valid"))
}

pub fn require_type(id: &str) -> Answer {
    let reason = "A valid plan type by that ID was not found";
    find(types(), id).map_err(|_| ApiError::field("type", reason))
}
