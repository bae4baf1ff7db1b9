//! What Linode has published, and what its service was recorded doing. Both are in the corpus.

mod schema;
mod spec;

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde_json::Value;
use testbed::{checkout, files};
use yaml_rust2::{Yaml, YamlLoader};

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
        let documents = YamlLoader::load_from_str(&files::read(&dir.join(&file))?)?;
        let exchanges = documents.iter().flat_map(|d| d["interactions"].as_vec());
        let transcripts: Option<_> = exchanges.flatten().map(transcript).collect();
        let name = file.display().to_string();
        let transcripts = transcripts.with_context(|| format!("{name} is not a cassette"))?;
        cassettes.insert(name, transcripts);
    }
    Ok(cassettes)
}

fn transcript(exchange: &Yaml) -> Option<Transcript> {
    let (request, reply) = (&exchange["request"], &exchange["response"]);
    let json = |body: &Yaml| serde_json::from_str(body.as_str()?).ok();
    let url = request["url"].as_str()?;
    Some(Transcript {
        method: request["method"].as_str()?.to_owned(),
        target: url.strip_prefix("https://api.linode.com")?.to_owned(),
        filter: request["headers"]["X-Filter"][0].as_str().map(Into::into),
        body: json(&request["body"]),
        status: reply["code"].as_i64()?.try_into().ok()?,
        reply: json(&reply["body"])?,
    })
}
