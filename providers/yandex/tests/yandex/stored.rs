//! What a release has written into stacks must open in every later one.

use pulumi_provider::harness::Step;
use serde_json::{Value, json};

use crate::world::*;

#[tokio::test]
async fn state_of_version_1_is_unchanged_by_the_program_that_made_it() {
    let world = world().await;
    let records: Vec<Value> = serde_json::from_str(include_str!("stored-v1.json")).unwrap();
    assert_eq!(records.len(), 8);
    for record in records {
        let text = |name: &str| record[name].as_str().unwrap();
        let mut it = world.resource(text("kind"));
        let (inputs, state) = (record["inputs"].clone(), record["state"].clone());
        it.restore(text("id"), inputs, state).unwrap();
        let step = it.preview(record["program"].clone()).await;
        assert_eq!(step.unwrap(), Step::Same, "{}", text("kind"));

        let patch = match record["state"].get("description") {
            Some(_) => json!({ "description": "new" }),
            None => json!({ "sleepAfter": 1 }),
        };
        let step = it.preview(with(&record["program"], patch)).await;
        assert_eq!(step.unwrap(), Step::Update, "{}", text("kind"));
    }
}
