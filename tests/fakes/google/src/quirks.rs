//! What Compute does with particular resources, which the document says only in prose, or the
//! recorded traffic shows.

use serde_json::{Value, json};

use crate::json::{fill, remove};
use crate::links;
use crate::refusal::Refusal;

/// Whether an update method changes a field. It passes over the others in silence.
pub fn can_patch(collection: &str, field: &str) -> bool {
    match collection {
        _ if ["name", "id", "selfLink", "region", "zone", "namedPorts"].contains(&field) => false,
        "networks" => {
            let order = "networkFirewallPolicyEnforcementOrder";
            ["routingConfig", "mtu", order].contains(&field)
        }
        "reservations" => ["shareSettings", "reservationSharingPolicy"].contains(&field),
        "addresses" | "disks" | "forwardingRules" | "images" => field != "labels",
        _ => true,
    }
}

/// Whether a reference keeps its target from being deleted. A copy does not need its source, and
/// a template needs nothing until it is used.
pub fn holds_on(path: &str, field: &str) -> bool {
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
            if let Some(specific) = body.get_mut("specificReservation") {
                specific["assuredCount"] = specific["count"].clone();
                specific["inUseCount"] = "0".into();
            }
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
