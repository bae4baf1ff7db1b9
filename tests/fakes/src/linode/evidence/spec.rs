//! Holds traffic against Linode's OpenAPI document.

use std::collections::BTreeSet;
use std::process::Command;

use anyhow::Result;
use serde_json::Value;
use testbed::{CommandExt, checkout, tools};

use super::schema::mismatches;
use super::{Transcript, cassettes};

/// linodego sends this field, which neither the document nor a recording has.
const FROM_LINODEGO: &str = "request.compliant_only: is unknown";

/// Our copy of the document leaves this path out. The test with linodego covers it.
const NOT_IN_DOCUMENT: &str = "/account/events";

/// The document, and the ways in which the real service was recorded departing from it.
pub struct Spec {
    document: Value,
    excused: BTreeSet<String>,
}

impl Spec {
    /// Reads both from the corpus.
    pub fn load() -> Result<Self> {
        let unpacked = Command::new(tools::require("xz", "install XZ Utils")?)
            .args(["--decompress", "--stdout"])
            .arg(checkout::shared("corpus/linode/openapi.cut.json.xz")?)
            .capture()?;
        let mut spec = Self {
            document: unpacked.json()?,
            excused: BTreeSet::new(),
        };
        let recorded = cassettes()?.into_values().flatten();
        let recorded = recorded.flat_map(|transcript| spec.mismatches(&transcript));
        spec.excused = recorded.flatten().chain([FROM_LINODEGO.into()]).collect();
        Ok(spec)
    }

    /// Each way in which the traffic departs from the document, and the real service does not.
    pub fn violations(&self, traffic: &[Transcript]) -> BTreeSet<String> {
        let mut violations = BTreeSet::new();
        for transcript in traffic {
            let Transcript { method, target, .. } = transcript;
            if target.contains(NOT_IN_DOCUMENT) {
                continue;
            }
            let unknown = || BTreeSet::from(["no such operation".to_owned()]);
            let found = self.mismatches(transcript).unwrap_or_else(unknown);
            let found = found.difference(&self.excused);
            violations.extend(found.map(|what| format!("{method} {target}: {what}")));
        }
        violations
    }

    /// Lists how an exchange differs from the document, which may have no such operation.
    fn mismatches(&self, transcript: &Transcript) -> Option<BTreeSet<String>> {
        let target = &*transcript.target;
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let paths = self.document["paths"].as_object()?.iter();
        let (template, item) = paths
            .filter(|(template, _)| fits(template, path))
            .min_by_key(|(template, _)| template.matches('{').count())?;
        let operation = item.get(transcript.method.to_lowercase())?;
        let mut found = BTreeSet::new();

        let in_path = template.split('/').zip(path.split('/'));
        let in_path = in_path.filter_map(|(name, text)| Some((name.strip_prefix('{')?, text)));
        let in_path = in_path.map(|(name, text)| (name.trim_end_matches('}'), text));
        let in_query = query.split('&').filter_map(|pair| pair.split_once('='));
        let declared = [item, operation].map(|owner| owner["parameters"].as_array());
        for (name, text) in in_path.chain(in_query) {
            let mut declared = declared.into_iter().flatten().flatten();
            let value = text.parse::<i64>().map_or(text.into(), Value::from);
            match declared.find(|parameter| parameter["name"] == name) {
                Some(parameter) => mismatches(&parameter["schema"], &value, name, &mut found),
                None => drop(found.insert(format!("{name}: is unknown"))),
            }
        }

        let schema = |owner: &Value| owner["content"]["application/json"]["schema"].clone();
        let request = &operation["requestBody"];
        match &transcript.body {
            Some(body) => mismatches(&schema(request), body, "request", &mut found),
            None if request["required"] == true => drop(found.insert("request: is missing".into())),
            None => {}
        }

        let replies = &operation["responses"];
        let reply = replies.get(transcript.status.to_string());
        // Getting a placement group has no error in the document. All other errors are alike.
        let usual = &self.document["paths"]["/{apiVersion}/regions"]["get"]["responses"]["default"];
        let reply = schema(reply.or(replies.get("default")).unwrap_or(usual));
        mismatches(&reply, &transcript.reply, "reply", &mut found);
        // An item departs in the same way whether it is alone or on a page.
        let alone = |what: String| what.replace("reply.data[]", "reply");
        Some(found.into_iter().map(alone).collect())
    }
}

fn fits(template: &str, path: &str) -> bool {
    let mut pairs = template.split('/').zip(path.split('/'));
    template.matches('/').count() == path.matches('/').count()
        && pairs.all(|(wanted, given)| wanted.starts_with('{') || wanted == given)
}
