use pulumi_provider::harness::{Harness, Step, Subject};
use pulumi_provider::{Object, Operation, Package, Properties, Resource, Result, Stored};
use serde_json::json;

use crate::cloud::{changes, cloud, server};

#[derive(Object)]
struct Volume {
    megabytes: f64,
}

impl Resource for Volume {
    type Client = ();
    type Inputs = Volume;
    const VERSION: u32 = 2;

    async fn create(_: Operation<Self>, inputs: Volume) -> Result<(String, Self)> {
        Ok(("new".into(), inputs))
    }

    fn upgrade(from: u32, _: Stored, properties: &mut Properties) -> Result<()> {
        let (old, new, factor) = [
            ("size", "gigabytes", 1.0),
            ("gigabytes", "megabytes", 1024.0),
        ][from as usize];
        let size = properties.remove(old).and_then(|size| size.as_f64());
        properties.extend(size.map(|size| (new.to_owned(), (size * factor).into())));
        Ok(())
    }
}

async fn volume() -> Result<Subject<Package>> {
    let package = Package::new("acme", "3.0.0").resource::<Volume>();
    Ok((Harness::new(package, json!({})).await?).resource("acme:index:Volume", "data"))
}

#[tokio::test]
async fn what_an_older_release_stored_is_upgraded_once() -> Result<()> {
    let mut data = volume().await?;
    data.restore("old", json!({"size": 2}), json!({"size": 2}))?;
    // This leaves new inputs beside the old state.
    assert_eq!(data.up(json!({"megabytes": 2048})).await?, Step::Same);
    for _ in 0..2 {
        data.refresh().await?;
        assert_eq!(data.output("megabytes"), 2048);
    }
    Ok(())
}

#[tokio::test]
async fn what_a_newer_release_stored_is_refused() -> Result<()> {
    for notes in [json!({"format": 1, "version": 3}), json!({"format": 2})] {
        let mut data = volume().await?;
        data.restore("1", json!({"megabytes": 1}), json!({"__rust": notes}))?;
        let error = data.destroy().await.unwrap_err();
        assert!(error.to_string().contains("a newer release"), "{error}");
    }
    Ok(())
}

/// Stacks hold these notes, so this sample must never change.
#[tokio::test]
async fn notes_of_format_1_open() -> Result<()> {
    let mut web = server().await;
    web.up(json!({"image": "a", "name": "drifted"})).await?;
    web.restore(
        "1",
        json!({"image": "a", "name": "web-0123456", "__rust": {"format": 1, "version": 0, "autoName": "web-0123456", "imported": true}}),
        json!({"__rust": {"format": 1, "version": 0, "incomplete": true}}),
    )?;
    web.up(json!({"image": "a", "password": "hunter2"})).await?;
    assert_eq!(changes(&web), ["Update name"]);
    assert_eq!(
        cloud(|cloud| cloud.servers["1"].args.name.clone()),
        "web-0123456"
    );
    Ok(())
}
