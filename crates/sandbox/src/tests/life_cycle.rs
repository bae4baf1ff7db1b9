use std::path::PathBuf;

use pulumi_provider::{DeleteRequest, DiffRequest, ReadRequest, ReadResponse, UpdateRequest};
use serde_json::json;

use super::*;

impl Fixture {
    async fn read(&self, id: &str) -> Option<ReadResponse> {
        let request = ReadRequest::new(shelf(), id);
        self.provider().read(&self.context, request).await.unwrap()
    }

    async fn update(&self, id: &str, inputs: Json) -> pulumi_provider::Result<Properties> {
        let request = UpdateRequest::new(shelf(), id, properties(inputs));
        Ok(self.provider().update(&self.context, request).await?.state)
    }

    async fn delete(&self, id: &str) {
        let request = DeleteRequest::new(shelf(), id);
        self.provider()
            .delete(&self.context, request)
            .await
            .unwrap();
    }

    fn file(&self, id: &str) -> PathBuf {
        let mut types = fs::read_dir(self.folder.path().join("resources")).unwrap();
        types
            .next()
            .unwrap()
            .unwrap()
            .path()
            .join(format!("{id}.json"))
    }
}

#[tokio::test]
async fn a_read_gives_back_the_inputs_and_outputs_with_their_secrets() {
    let shop = Fixture::shop();
    let inputs = json!({"room": "a", "pin": {"secret": "hunter2"}, "drawers": [{"width": 1}]});
    let created = shop.create(shelf(), inputs.clone()).await;
    let read = shop.read(&created.id).await.unwrap();
    assert_eq!(
        (read.state, read.inputs),
        (created.state, Some(properties(inputs)))
    );
    let stored = fs::read_to_string(shop.file(&created.id)).unwrap();
    assert!(!stored.contains("hunter2") && !stored.contains("sandbox-masterKey"));
}

#[tokio::test]
async fn an_update_changes_only_what_the_inputs_change() {
    let shop = Fixture::shop();
    let created = shop
        .create(shelf(), json!({"room": "a", "height": 1}))
        .await;
    let updated = shop
        .update(&created.id, json!({"room": "a", "name": "n"}))
        .await
        .unwrap();
    let mut expected = created.state;
    expected.remove("height");
    expected.insert("name".into(), "n".into());
    assert_eq!(updated, expected);
    assert_eq!(shop.read(&created.id).await.unwrap().state, expected);
}

#[tokio::test]
async fn an_edited_file_is_drift_and_a_removed_one_is_a_deletion() {
    let shop = Fixture::shop();
    let id = shop.create(shelf(), json!({"room": "attic"})).await.id;
    let edited = fs::read_to_string(shop.file(&id))
        .unwrap()
        .replace("attic", "cellar");
    fs::write(
        shop.file(&id),
        format!("\u{feff}{}", edited.replace('\n', "\r\n")),
    )
    .unwrap();
    let read = shop.read(&id).await.unwrap();
    assert_eq!(read.state["room"], "cellar".into());
    assert_eq!(read.inputs.unwrap()["room"], "cellar".into());

    fs::remove_file(shop.file(&id)).unwrap();
    assert!(shop.read(&id).await.is_none());
    let refusal = shop.update(&id, json!({})).await.unwrap_err();
    assert!(refusal.to_string().contains("run `refresh`"));
    shop.delete(&id).await;
}

#[tokio::test]
async fn an_id_is_never_given_twice() {
    let shop = Fixture::shop();
    let first = shop.create(shelf(), json!({})).await.id;
    shop.delete(&first).await;
    assert_ne!(shop.create(shelf(), json!({})).await.id, first);
    assert!(shop.read(&first).await.is_none());
}

#[tokio::test]
async fn an_id_from_a_real_cloud_is_imported_with_no_replacement_and_again_after_a_destroy() {
    let (shop, id) = (Fixture::shop(), "../rooms/7,8");
    for _ in 0..2 {
        let made_up = shop.read(id).await.unwrap().inputs.unwrap();
        let mut request = DiffRequest::new(shelf(), made_up, properties(json!({"room": "a"})));
        request.id = id.into();
        let diff = shop.provider().diff(&shop.context, request).await.unwrap();
        assert_eq!(
            diff.changes
                .unwrap()
                .iter()
                .map(|c| c.replace)
                .collect::<Vec<_>>(),
            [false]
        );

        shop.update(id, json!({"room": "a"})).await.unwrap();
        assert_eq!(shop.read(id).await.unwrap().state["room"], "a".into());
        shop.delete(id).await;
    }
}
