//! The methods that change a resource.

use axum::http::StatusCode;
use serde_json::{Value, json};

use crate::google::methods::{Call, Result};
use crate::google::refusal::Refusal;
use crate::google::{json, links, quirks};

impl Call<'_> {
    pub fn update(&self, body: &mut Value) -> Result<()> {
        let (name, given) = (self.route.name, &self.body);
        let (fingerprint, needed) = match name {
            "setLabels" => ("labelFingerprint", true),
            // Google's own tools patch a managed group without one.
            "patch" | "update" => ("fingerprint", body.get("instanceGroup").is_none()),
            _ => ("fingerprint", false),
        };
        if (needed || !given[fingerprint].is_null()) && given[fingerprint] != body[fingerprint] {
            return Err(Refusal::standard(StatusCode::PRECONDITION_FAILED));
        }
        match (self.route.collection, name) {
            (collection, "patch" | "update") => {
                let before = body.clone();
                self.patch(body)?;
                let action = self.one("mostDisruptiveAllowedAction");
                quirks::check_update(collection, &before, body, given, action)?;
            }
            ("reservations", "resize") => {
                body["specificReservation"]["count"] = given["specificSkuCount"].clone();
            }
            ("instanceGroupManagers" | "regionInstanceGroupManagers", "resize") => {
                let size = self.one("size").and_then(|size| size.parse::<u32>().ok());
                let negative = || Refusal::invalid("size", "It must not be negative.");
                body["targetSize"] = size.ok_or_else(negative)?.into();
            }
            ("disks" | "regionDisks", "resize") => {
                let size = |disk: &Value| disk["sizeGb"].as_str()?.parse::<u64>().ok();
                if size(given) <= size(body) {
                    return Err(Refusal::invalid("sizeGb", "A disk can only grow."));
                }
                body["sizeGb"] = given["sizeGb"].clone();
            }
            (_, "expandIpCidrRange") => body["ipCidrRange"] = given["ipCidrRange"].clone(),
            (_, "switchToCustomMode") => body["autoCreateSubnetworks"] = false.into(),
            (_, "setBackendService") => body["service"] = given["service"].clone(),
            (_, "setBackup") => {
                body["backupPool"] = given["target"].clone();
                let ratio = self.one("failoverRatio");
                body["failoverRatio"] = ratio.and_then(|it| it.parse::<f64>().ok()).into();
            }
            ("firewallPolicies" | "organizationSecurityPolicies", "move") => {
                body["parent"] = self.one("parentId").into();
            }
            _ => match name.strip_prefix("set") {
                Some(field) => {
                    let request = self.route.method.request.iter();
                    let mut fields = request.flat_map(|it| self.spec.resolve(it).properties.keys());
                    let field = fields.find(|it| it.eq_ignore_ascii_case(field));
                    let field = field.ok_or_else(|| self.unsupported())?;
                    body[field] = given[field].clone();
                }
                None => self.edit_list(body)?,
            },
        }
        Ok(())
    }

    fn patch(&self, body: &mut Value) -> Result<()> {
        let can_patch = |field: &str| quirks::can_patch(self.route.collection, field);
        let mut given = self.given()?;
        let masks = self.all("updateMask").flat_map(|mask| mask.split(','));
        let masks: Vec<_> = masks.chain(self.all("paths")).collect();
        if masks.is_empty() && self.route.method.parameters.contains_key("paths") {
            return Err(Refusal::invalid("paths", "There is nothing to update."));
        }
        for mask in &masks {
            let steps: Vec<_> = mask.split('.').collect();
            if !can_patch(steps[0]) {
                return Err(Refusal::invalid(mask, "It cannot be updated."));
            }
            let value = steps.iter().fold(&given, |value, step| &value[step]);
            json::merge(body, nested(mask, Value::Null));
            json::merge(body, nested(mask, value.clone()));
        }
        if masks.is_empty() {
            if self.route.method.http_method == "PUT" {
                for (field, shape) in &self.shape()?.properties {
                    if !shape.read_only && can_patch(field) && !field.ends_with("ingerprint") {
                        json::remove(body, field);
                    }
                }
            }
            if let Some(fields) = given.as_object_mut() {
                fields.retain(|field, _| can_patch(field));
            }
            json::merge(body, given);
        }
        Ok(())
    }

    /// Carries out a method such as `addRule`, `patchRule` or `removeInstance`.
    fn edit_list(&self, body: &mut Value) -> Result<()> {
        let name = self.route.name;
        let (verb, noun) = name.split_at(name.find(char::is_uppercase).unwrap_or_default());
        // The list, the field that identifies its items, and the most items that it may hold.
        let (field, key, most) = match noun {
            "Rule" => ("rules", "priority", usize::MAX),
            "Association" => ("associations", "name", usize::MAX),
            "Instance" => ("instances", "instance", usize::MAX),
            "HealthCheck" => ("healthChecks", "healthCheck", 1),
            "ResourcePolicies" => ("resourcePolicies", "", 1),
            _ => return Err(self.unsupported()),
        };
        let identity = |item: &Value| match item.get(key).unwrap_or(item) {
            Value::String(link) => links::relative(link).to_owned(),
            other => other.to_string(),
        };
        let given = match self.body[field].get(0) {
            Some(link) => link.get(key).unwrap_or(link),
            None => &self.body,
        };
        let wanted = self.one(key).map_or_else(|| identity(given), str::to_owned);
        let mut items = body[field].as_array().cloned().unwrap_or_default();
        match (verb, items.iter().position(|it| identity(it) == wanted)) {
            ("add", None) if items.len() < most => items.push(given.clone()),
            ("remove", Some(at)) if items[at]["priority"] != i32::MAX => drop(items.remove(at)),
            // Only the mask clears a field.
            ("patch", Some(at)) => {
                let mut set = json!({});
                json::merge(&mut set, given.clone());
                json::merge(&mut items[at], set);
                for mask in self.all("updateMask").flat_map(|mask| mask.split(',')) {
                    json::merge(&mut items[at], nested(mask, Value::Null));
                }
            }
            _ => return Err(Refusal::invalid(field, &format!("Cannot {verb} {wanted}."))),
        }
        body[field] = items.into();
        Ok(())
    }
}

/// An object that holds only `leaf`, at a dotted path.
fn nested(path: &str, leaf: Value) -> Value {
    (path.rsplit('.')).fold(leaf, |inner, step| json!({ step: inner }))
}
