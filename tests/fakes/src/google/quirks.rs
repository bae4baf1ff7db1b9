//! What Compute does with particular resources, as far as Google's prose, its own tools and the
//! recorded traffic show it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicU8, Ordering};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::google::json::{fill, remove};
use crate::google::links;
use crate::google::refusal::Refusal;

/// Whether an update method changes a field. It ignores the others.
#[rustfmt::skip]
pub fn can_patch(collection: &str, field: &str) -> bool {
    let is = |fields: &str| fields.split(' ').any(|it| it == field);
    match collection {
        _ if is("name id selfLink region zone namedPorts associations") => false,
        "networks" => is("routingConfig mtu networkFirewallPolicyEnforcementOrder enableUlaInternalIpv6"),
        "reservations" => is("shareSettings reservationSharingPolicy deleteAfterDuration deleteAtTime"),
        "addresses" | "disks" | "forwardingRules" | "images" => !is("labels resourcePolicies"),
        "firewalls" => !is("direction network"),
        "nodeGroups" => !is("nodeTemplate"),
        "regionBackendServices" => !is("network loadBalancingScheme"),
        "securityPolicies" | "regionSecurityPolicies" | "organizationSecurityPolicies" => !is("rules"),
        "subnetworks" => !is("ipCidrRange network description"),
        _ => true,
    }
}

/// Checks the step from `before` to `after` that an update method is about to take.
pub fn check_update(
    collection: &str,
    before: &Value,
    after: &Value,
    request: &Value,
    allowed_action: Option<&str>,
) -> Result<(), Refusal> {
    let changed = |fields: &str| {
        let fields = fields.split(' ');
        fields.filter(|it| before[it] != after[it]).count()
    };
    let sharing = &request["shareSettings"];
    let mut disks = request["disks"].as_array().into_iter().flatten();
    let (field, why) = match collection {
        "subnetworks" if changed("secondaryIpRanges logConfig purpose role stackType") > 1 => {
            ("", "Only one field can be modified at a time.")
        }
        "reservations" if !sharing.is_null() && sharing["shareType"] != "SPECIFIC_PROJECTS" => {
            ("shareSettings.projectMap", "It needs a shareType.")
        }
        "instances" if disks.any(|it| it.get("initializeParams").is_some()) => {
            ("disks", "An update cannot create a disk.")
        }
        "instances"
            if changed("machineType networkInterfaces") > 0
                && allowed_action != Some("RESTART") =>
        {
            ("", "The update needs the action RESTART.")
        }
        _ => return Ok(()),
    };
    Err(Refusal::invalid(field, why))
}

/// The number of the project with this id or number.
pub fn project_number(project: &str) -> String {
    let mut hasher = DefaultHasher::new();
    project.hash(&mut hasher);
    let number = project.parse().unwrap_or(hasher.finish() >> 24);
    number.to_string()
}

/// Whether a reference keeps its target from being deleted. A copy does not need its source, and
/// a template needs nothing until it is used.
pub fn blocks_deletion(path: &str, field: &str) -> bool {
    !field.starts_with("source") && !path.contains("/instanceTemplates/")
}

/// An operation's `operationType`.
pub fn operation_type(collection: &str, method: &str) -> String {
    match (collection, method) {
        ("nodeTemplates", _) | ("instanceTemplates", "insert") => {
            format!("compute.{collection}.{method}")
        }
        ("reservations", "update") => "compute.allocations.update".into(),
        _ => method.into(),
    }
}

/// Checks a resource as it is about to be, and fills in what the server decides.
pub fn finish(path: &str, body: &mut Value) -> Result<(), Refusal> {
    remove(body, "params");
    match path.rsplit('/').nth(1).unwrap_or_default() {
        // A disk has the image that its family had at the time.
        "disks" => {
            if let Some(Value::String(image)) = body.get_mut("sourceImage") {
                *image = image.replace("/images/family/", "/images/newest-");
            }
        }
        "healthChecks" => health_check(body)?,
        "instanceGroupManagers" => group(path, body)?,
        "instances" => instance(body),
        "instanceTemplates" => template(&mut body["properties"])?,
        "networks" => {
            let routing = json!({"routingMode": "REGIONAL", "bgpBestPathSelectionMode": "LEGACY"});
            let order = "AFTER_CLASSIC_FIREWALL";
            fill(
                body,
                json!({"routingConfig": routing, "networkFirewallPolicyEnforcementOrder": order}),
            );
        }
        "nodeTemplates" => {
            if body["nodeType"].is_null() == body["nodeTypeFlexibility"].is_null() {
                let why = "Exactly one of nodeType and nodeTypeFlexibility must be set.";
                return Err(Refusal::invalid("nodeType", why));
            }
            let binding = json!({"type": "RESTART_NODE_ON_ANY_SERVER"});
            fill(
                body,
                json!({"cpuOvercommitType": "NONE", "serverBinding": binding}),
            );
        }
        "reservations" => {
            let defaults = json!({
                "reservationSharingPolicy": {"serviceShareType": "DISALLOW_ALL"},
                "shareSettings": {"shareType": "LOCAL"},
                "specificReservationRequired": false,
            });
            fill(body, defaults);
            if let Some(Value::Object(projects)) = body["shareSettings"].get_mut("projectMap") {
                let numbers = projects.keys().map(|project| project_number(project));
                *projects = (numbers.map(|it| (it.clone(), json!({ "projectId": it })))).collect();
            }
            if let Some(seconds) = body["deleteAfterDuration"]["seconds"].as_str() {
                let duration = Duration::from_secs(seconds.parse().unwrap_or_default());
                let time = humantime::format_rfc3339_seconds(SystemTime::now() + duration);
                body["deleteAtTime"] = time.to_string().into();
            }
            remove(body, "deleteAfterDuration");
            if let Some(specific) = body.get_mut("specificReservation") {
                specific["assuredCount"] = specific["count"].clone();
                specific["inUseCount"] = "0".into();
            }
        }
        "firewallPolicies" | "securityPolicies" => {
            let mut rules = body["rules"].as_array().cloned().unwrap_or_default();
            if rules.iter().all(|rule| rule["priority"] != i32::MAX) {
                rules.push(json!({"priority": i32::MAX, "action": "allow"}));
            }
            rules.sort_by_key(|rule| rule["priority"].as_i64());
            body["rules"] = rules.into();
        }
        "sslCertificates" => remove(body, "privateKey"),
        _ => {}
    }
    Ok(())
}

fn health_check(body: &mut Value) -> Result<(), Refusal> {
    let kind = body["type"].as_str().unwrap_or_default();
    let wanted = match kind {
        "GRPC_WITH_TLS" => "grpcTlsHealthCheck".into(),
        _ => format!("{}HealthCheck", kind.to_lowercase()),
    };
    let fields = body.as_object().into_iter().flat_map(|body| body.keys());
    if !fields.filter(|f| f.ends_with("HealthCheck")).eq([&wanted]) {
        let why = "Exactly one protocol-specific field must be set, and it must match the type.";
        return Err(Refusal::invalid("type", why));
    }
    if let Some(http) = body.get_mut("httpHealthCheck") {
        fill(
            http,
            json!({"port": 80, "proxyHeader": "NONE", "requestPath": "/"}),
        );
    }
    let defaults = json!({
        "checkIntervalSec": 5, "timeoutSec": 5, "healthyThreshold": 2, "unhealthyThreshold": 2,
    });
    fill(body, defaults);
    Ok(())
}

fn group(path: &str, body: &mut Value) -> Result<(), Refusal> {
    if body["autoHealingPolicies"].get(1).is_some() {
        let why = "Only one policy can be given.";
        return Err(Refusal::invalid("autoHealingPolicies", why));
    }
    if let Some(versions) = body["versions"].as_array() {
        let open = versions.iter().filter(|it| it["targetSize"].is_null());
        let [version] = open.collect::<Vec<_>>()[..] else {
            let why = "Exactly one version must leave targetSize unset.";
            return Err(Refusal::invalid("versions", why));
        };
        body["instanceTemplate"] = version["instanceTemplate"].clone();
    }
    let group = path.replace("/instanceGroupManagers/", "/instanceGroups/");
    let defaults = json!({
        "baseInstanceName": body["name"],
        "instanceGroup": links::whole(&group),
        "listManagedInstancesResults": "PAGELESS",
        "status": {"isStable": true, "versionTarget": {"isReached": true}},
        "updatePolicy": {"type": "OPPORTUNISTIC", "minimalAction": "REPLACE"},
    });
    fill(body, defaults);
    let size = body["targetSize"].as_u64().unwrap_or_default();
    body["currentActions"] = json!({"none": size, "creating": 0, "deleting": 0});
    let versions = body.get_mut("versions").and_then(Value::as_array_mut);
    for target in (versions.into_iter().flatten()).filter_map(|it| it.get_mut("targetSize")) {
        let share = (target["percent"].as_u64()).map(|percent| (size * percent).div_ceil(100));
        target["calculated"] = share.or(target["fixed"].as_u64()).into();
    }
    Ok(())
}

/// Names an instance's disks, and gives each interface that lacks an address a new one.
fn instance(body: &mut Value) {
    static HOST: AtomicU8 = AtomicU8::new(0);
    for field in ["disks", "networkInterfaces"] {
        let items = body.get_mut(field).and_then(Value::as_array_mut);
        for item in items.into_iter().flatten() {
            let host = HOST.fetch_add(1, Ordering::Relaxed);
            remove(item, "initializeParams");
            let defaults = match field {
                "disks" => json!({"deviceName": format!("disk-{host}"), "mode": "READ_WRITE"}),
                _ => json!({"networkIP": format!("10.0.0.{host}")}),
            };
            fill(item, defaults);
            if let Some(access) = item.pointer_mut("/accessConfigs/0") {
                fill(access, json!({"natIP": format!("192.0.2.{host}")}));
            }
        }
    }
}

fn template(properties: &mut Value) -> Result<(), Refusal> {
    for field in ["disks", "networkInterfaces"] {
        let Some(items) = properties.get_mut(field).and_then(Value::as_array_mut) else {
            let field = format!("properties.{field}");
            return Err(Refusal::invalid(&field, "At least one is required."));
        };
        for (index, item) in items.iter_mut().enumerate() {
            let defaults = match field {
                "disks" => json!({
                    "kind": "compute#attachedDisk", "index": index, "type": "PERSISTENT",
                    "mode": "READ_WRITE", "deviceName": format!("persistent-disk-{index}"),
                }),
                _ => json!({"kind": "compute#networkInterface", "name": format!("nic{index}")}),
            };
            fill(item, defaults);
        }
    }
    let scheduling =
        json!({"automaticRestart": true, "onHostMaintenance": "MIGRATE", "preemptible": false});
    fill(properties, json!({ "scheduling": scheduling }));
    Ok(())
}
