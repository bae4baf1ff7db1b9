mod checks;
mod corpus;
mod diffs;
mod life_cycle;
mod outputs;

use std::fs;

use pulumi_provider::{Context, CreateRequest, CreateResponse, Provider, Target};
use pulumi_value::{Properties, Value};
use serde_json::Value as Json;
use tempfile::TempDir;

use crate::Sandbox;

const SHOP: &str = include_str!("shop.json");

struct Fixture {
    folder: TempDir,
    sandbox: Sandbox,
    context: Context,
}

impl Fixture {
    fn shop() -> Fixture {
        Fixture::with(&[SHOP])
    }

    fn with(schemas: &[&str]) -> Fixture {
        let folder = TempDir::new().unwrap();
        let save = |(index, schema)| {
            let path = folder.path().join(format!("{index}.json"));
            fs::write(&path, schema).unwrap();
            path
        };
        let paths: Vec<_> = schemas.iter().enumerate().map(save).collect();
        Fixture {
            sandbox: Sandbox::open(folder.path(), &paths).unwrap(),
            folder,
            context: Context::default(),
        }
    }

    fn provider(&self) -> impl Provider + use<> {
        self.sandbox.provider("shop")
    }

    async fn create(&self, target: Target, inputs: Json) -> CreateResponse {
        let request = CreateRequest::new(target, properties(inputs));
        self.provider()
            .create(&self.context, request)
            .await
            .unwrap()
    }
}

fn target(token: &str) -> Target {
    Target::new(format!("urn:pulumi:dev::site::{token}::left"))
}

fn shelf() -> Target {
    target("shop:index:Shelf")
}

/// JSON in which `"?"` is an unknown and `{"secret": x}` is a secret.
fn value(json: Json) -> Value {
    match json {
        Json::String(text) if text == "?" => Value::Unknown,
        Json::Array(items) => Value::List(items.into_iter().map(value).collect()),
        Json::Object(mut fields) => match fields.remove("secret") {
            Some(inner) => value(inner).into_secret(),
            None => Value::Object(fields.into_iter().map(|(k, v)| (k, value(v))).collect()),
        },
        scalar => Value::from_json(scalar).unwrap(),
    }
}

fn properties(json: Json) -> Properties {
    value(json).as_object().unwrap().clone()
}
