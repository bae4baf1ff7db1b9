//! What the server holds: resources, and the operations that change them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use crate::kit::Progress;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::google::links;

#[derive(Default)]
pub struct Cloud {
    pub resources: BTreeMap<String, Stored>,
    pub operations: BTreeMap<String, Operation>,
    /// The operation that each `requestId` began.
    pub requests: BTreeMap<String, String>,
    pub page_size: usize,
    /// Fields that no update changes.
    pub frozen: Vec<String>,
    running: BTreeSet<String>,
    serial: u64,
}

#[derive(Clone)]
pub struct Stored {
    pub body: Value,
    /// The versions of the API that have written to it.
    pub versions: BTreeSet<String>,
    /// The paths of the resources that it keeps from being deleted.
    pub uses: Vec<String>,
}

pub struct Operation {
    pub body: Value,
    pub timer: crate::kit::Operation,
    target: String,
    effect: Option<Effect>,
}

pub enum Effect {
    /// The resource can be read at once, and goes again if the operation fails.
    Insert(Stored),
    Update(Stored),
    Delete,
}

pub fn now() -> String {
    humantime::format_rfc3339_millis(SystemTime::now()).to_string()
}

impl Cloud {
    /// A number that is never given twice, and is too large for a float, as Compute's ids are.
    pub fn next_id(&mut self) -> u64 {
        self.serial += 1;
        7_000_000_000_000_000_000 + self.serial
    }

    /// Stores a resource with new fingerprints.
    pub fn put(&mut self, path: &str, mut stored: Stored) {
        let fresh = BASE64_STANDARD.encode(self.next_id().to_le_bytes());
        let old = self.resources.get(path);
        let same_labels = old.is_some_and(|old| old.body["labels"] == stored.body["labels"]);
        for (name, stays) in [("fingerprint", false), ("labelFingerprint", same_labels)] {
            if let Some(fingerprint) = stored.body.get_mut(name).filter(|_| !stays) {
                *fingerprint = fresh.as_str().into();
            }
        }
        self.resources.insert(path.to_owned(), stored);
    }

    pub fn is_busy(&self, path: &str) -> bool {
        (self.running.iter()).any(|running| self.operations[running].target == path)
    }

    /// Begins an operation, and gives its path.
    pub fn begin(
        &mut self,
        kind: String,
        target: &str,
        effect: Effect,
        timer: crate::kit::Operation,
    ) -> String {
        if let Effect::Insert(stored) = &effect {
            let mut early = stored.clone();
            if early.body["status"] == "READY" {
                early.body["status"] = "CREATING".into();
            }
            self.put(target, early);
        }
        let id = self.next_id();
        let scope = links::scope(target);
        let path = format!("{scope}/operations/operation-{id}");
        let mut body = json!({
            "id": id.to_string(),
            "insertTime": now(),
            "kind": "compute#operation",
            "name": format!("operation-{id}"),
            "operationType": kind,
            "progress": 0,
            "selfLink": links::whole(&path),
            "startTime": now(),
            "status": "RUNNING",
            "targetId": self.resources.get(target).map(|stored| &stored.body["id"]),
            "targetLink": links::whole(target),
            "user": "user@example.com",
        });
        locate(&mut body, &scope);
        let operation = Operation {
            body,
            timer,
            target: target.to_owned(),
            effect: Some(effect),
        };
        self.operations.insert(path.clone(), operation);
        self.running.insert(path.clone());
        path
    }

    /// Ends the operations whose time has come.
    pub fn settle(&mut self) {
        for path in std::mem::take(&mut self.running) {
            let Some(operation) = self.operations.get_mut(&path) else {
                continue;
            };
            let progress = operation.timer.progress();
            if progress == Progress::Running {
                self.running.insert(path);
                continue;
            }
            let failed = progress == Progress::Failed;
            let done = json!({"status": "DONE", "progress": 100, "endTime": now()});
            crate::google::json::merge(&mut operation.body, done);
            if failed {
                let error = json!({
                    "code": "ZONE_RESOURCE_POOL_EXHAUSTED",
                    "message": "The zone does not have enough resources available.",
                });
                operation.body["error"] = json!({ "errors": [error] });
                operation.body["httpErrorStatusCode"] = 503.into();
                operation.body["httpErrorMessage"] = "SERVICE UNAVAILABLE".into();
            }
            let target = operation.target.clone();
            match (operation.effect.take(), failed) {
                (Some(Effect::Insert(_)), true) | (Some(Effect::Delete), false) => {
                    self.resources.remove(&target);
                }
                (Some(Effect::Insert(stored) | Effect::Update(stored)), false)
                    if self.resources.contains_key(&target) =>
                {
                    self.put(&target, stored);
                }
                _ => {}
            }
        }
    }
}

/// Sets the `region` or the `zone` of something in a scope.
pub fn locate(body: &mut Value, scope: &str) {
    match scope.split('/').nth(2) {
        Some("regions") => body["region"] = links::whole(scope).into(),
        Some("zones") => body["zone"] = links::whole(scope).into(),
        _ => {}
    }
}
