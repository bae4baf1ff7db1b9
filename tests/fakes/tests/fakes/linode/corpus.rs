//! The stand-in against Linode's OpenAPI document, and against recordings of the real service.

use std::collections::BTreeMap;

use fakes::kit::Fault;
use fakes::linode::evidence::{Spec, Transcript, cassettes};
use fakes::linode::{Linode, TOKEN};
use serde_json::{Value, json};
use testbed::Result;

/// Parts of the API that the recordings touch, and the stand-in does not serve.
const NOT_SERVED: [&str; 2] = ["/configs", "/account/settings"];

/// Fields that some recordings have and the stand-in lacks. All are newer than the document.
const NEWER: [&str; 5] = [
    "accelerated_devices",
    "disk_encryption",
    "interface_generation",
    "maintenance_policy",
    "monitors",
];

/// Fields whose values belong to one account or one day. Only their types are compared.
const PARTICULAR: [&str; 9] = [
    "addons",
    "capabilities",
    "created",
    "host_uuid",
    "ipv4",
    "ipv6",
    "price",
    "region_prices",
    "updated",
];

#[test]
#[ignore = "needs ../shared"]
fn the_vendors_traffic_keeps_to_the_spec_and_spoilt_traffic_does_not() -> Result<()> {
    let (spec, traffic) = (
        Spec::load()?,
        crate::linode::linodego::tour()?.transcripts(),
    );
    assert_eq!(spec.violations(&traffic), [].into());

    let is_create = |t: &&Transcript| t.target == "/v4/linode/instances" && t.status == 200;
    let create = traffic.iter().find(is_create).expect("the tour makes one");
    let spoilt = |spoil: fn(&mut Transcript)| {
        let mut transcript = create.clone();
        spoil(&mut transcript);
        Vec::from_iter(spec.violations(&[transcript])).join("\n")
    };
    for (found, expected) in [
        (
            spoilt(|t| t.reply["status"] = json!("on")),
            "reply.status: breaks enum",
        ),
        (
            spoilt(|t| t.reply["id"] = json!("1")),
            "reply.id: breaks type",
        ),
        (
            spoilt(|t| t.reply["label"] = json!("a--b")),
            "reply.label: breaks pattern",
        ),
        (
            spoilt(|t| t.reply["tags"] = json!([null])),
            "reply.tags[]: is null",
        ),
        (
            spoilt(|t| t.body = Some(json!({}))),
            "request.region: is missing",
        ),
        (
            spoilt(|t| t.body = Some(json!({ "rootPass": "" }))),
            "request.rootPass: is unknown",
        ),
        (spoilt(|t| t.target += "?zone=a"), "zone: is unknown"),
        (spoilt(|t| t.method = "PATCH".into()), "no such operation"),
    ] {
        assert!(found.contains(expected), "`{expected}` is not in: {found}");
    }
    Ok(())
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn recorded_requests_get_the_recorded_replies() -> Result<()> {
    let (spec, mut replayed) = (Spec::load()?, 0);
    for (name, cassette) in cassettes()? {
        let mut replay = Replay::start()?;
        for recorded in &cassette {
            if !NOT_SERVED.iter().any(|end| recorded.target.ends_with(end)) {
                let at = format!("{name}: {} {}: reply", recorded.method, recorded.target);
                replay.exchange(recorded, &at).await?;
                replayed += 1;
            }
        }
        assert_eq!(spec.violations(&replay.linode.transcripts()), [].into());
    }
    assert_eq!(replayed, 43);
    Ok(())
}

struct Replay {
    linode: Linode,
    client: reqwest::Client,
    /// Our id for each recorded one.
    ids: BTreeMap<String, String>,
}

impl Replay {
    #[allow(
        deprecated,
        reason = "the client needs a TLS provider, and ring is quick to build"
    )]
    fn start() -> Result<Self> {
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]);
        let linode = Linode::start()?;
        // The recording says when a job ends.
        (linode.control()).inject("POST */linode/instances*", usize::MAX, Fault::HangOperation);
        Ok(Self {
            linode,
            client: client.build()?,
            ids: BTreeMap::new(),
        })
    }

    async fn exchange(&mut self, recorded: &Transcript, at: &str) -> Result<()> {
        let is_busy = recorded.reply["errors"][0]["reason"] == "Linode busy.";
        if is_busy {
            // The service was at a job of its own, which the recording does not show.
            let mut reboot = recorded.clone();
            reboot.target = reboot.target.replace("migrate", "reboot");
            reboot.body = None;
            self.send(&reboot).await?;
        } else if recorded.reply["status"] == "running" {
            self.linode.control().release();
        }
        let (status, mut ours) = self.send(recorded).await?;
        if is_busy {
            self.linode.control().release();
        }
        assert_eq!(status, recorded.status, "{at}: {ours}");

        if let (Some(theirs), Some(ours)) = (recorded.reply["id"].as_u64(), ours["id"].as_u64()) {
            self.ids
                .entry(theirs.to_string())
                .or_insert(ours.to_string());
        }
        let mut theirs: Value = serde_json::from_str(&self.translate(&recorded.reply.to_string()))?;
        if recorded.target.contains("/regions?") {
            // We have few regions, so this compares the fields of one that both have.
            [ours, theirs] = [ours, theirs].map(|page| {
                let mut regions = page["data"].as_array().into_iter().flatten();
                let region = regions.find(|region| region["id"] == "us-east");
                let fields = region.and_then(Value::as_object).expect("us-east is there");
                fields
                    .iter()
                    .map(|(k, v)| (k.clone(), json!(kind(v))))
                    .collect()
            });
        }
        compare(&ours, &theirs, at);
        Ok(())
    }

    async fn send(&self, recorded: &Transcript) -> Result<(u16, Value)> {
        let url = self.linode.url() + &self.translate(&recorded.target);
        let mut request = self.client.request(recorded.method.parse()?, url);
        if let Some(filter) = &recorded.filter {
            request = request.header("X-Filter", self.translate(filter));
        }
        let body = recorded.body.as_ref().map(Value::to_string);
        let body = self.translate(&body.unwrap_or_default());
        request = request.header("Content-Length", body.len()).body(body);
        let reply = request.bearer_auth(TOKEN).send().await?;
        Ok((reply.status().as_u16(), reply.json().await?))
    }

    fn translate(&self, text: &str) -> String {
        let runs = text
            .as_bytes()
            .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        runs.map(String::from_utf8_lossy)
            .map(|run| self.ids.get(&*run).cloned().unwrap_or(run.into_owned()))
            .collect()
    }
}

/// Recordings are of several ages, so a field that one lacks is left to the spec to judge.
fn compare(ours: &Value, theirs: &Value, at: &str) {
    let Some(fields) = theirs.as_object() else {
        return assert_eq!(ours, theirs, "{at}");
    };
    for (name, theirs) in fields.iter().filter(|(name, _)| !NEWER.contains(&&***name)) {
        let at = format!("{at}.{name}");
        match ours.get(name) {
            None => panic!("{at} is missing"),
            Some(ours) if PARTICULAR.contains(&&**name) => {
                assert_eq!(kind(ours), kind(theirs), "{at}")
            }
            Some(ours) => compare(ours, theirs, &at),
        }
    }
}

fn kind(value: &Value) -> String {
    format!("{:?}", std::mem::discriminant(value))
}
