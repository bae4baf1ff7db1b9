//! What Linode has published, and what its service was recorded doing. Both are in the corpus.

mod schema;
mod spec;

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use pulumi_files::yaml::{self, Node};
use serde_json::Value;
use testbed::{checkout, files};

pub use self::spec::Spec;

/// A request and its reply.
#[derive(Clone, Debug)]
pub struct Transcript {
    /// Such as `POST`.
    pub method: String,
    /// The path, with the API's version and the query.
    pub target: String,
    /// The `X-Filter` header.
    pub filter: Option<String>,
    /// The request's body.
    pub body: Option<Value>,
    /// The reply's status.
    pub status: u16,
    /// The reply's body.
    pub reply: Value,
}

/// The recordings of the real service that linodego's tests keep, by file name.
pub fn cassettes() -> Result<BTreeMap<String, Vec<Transcript>>> {
    let dir = checkout::shared("corpus/linode/cassettes")?;
    let mut cassettes = BTreeMap::new();
    for file in files::list(&dir, &[])? {
        let cassette = yaml::parse(&files::read(&dir.join(&file))?)?;
        let exchanges = cassette.get("interactions").map(Node::items);
        let transcripts = exchanges.and_then(|all| all.iter().map(transcript).collect());
        let name = file.display().to_string();
        let transcripts = transcripts.with_context(|| format!("{name} is not a cassette"))?;
        cassettes.insert(name, transcripts);
    }
    Ok(cassettes)
}

fn transcript(exchange: &Node) -> Option<Transcript> {
    let text = |keys: &[&str]| exchange.at(keys)?.text();
    let body = |side| serde_json::from_str(text(&[side, "body"])?).ok();
    let filters = exchange.at(&["request", "headers", "X-Filter"]);
    let filter = filters.and_then(|it| it.items().first()?.text());
    let url = text(&["request", "url"])?;
    Some(Transcript {
        method: text(&["request", "method"])?.to_owned(),
        target: url.strip_prefix("https://api.linode.com")?.to_owned(),
        filter: filter.map(Into::into),
        body: body("request"),
        status: text(&["response", "code"])?.parse().ok()?,
        reply: body("response")?,
    })
}
