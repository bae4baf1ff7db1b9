use pulumi_provider::harness::Harness;
use pulumi_provider::{Client, Context, NoConfig, Object, Operation, Package, Resource, Result};
use serde_json::json;
use tokio::sync::Barrier;
use tokio::task::JoinSet;

const GUESTS: usize = 200;

struct Hall(Barrier);

impl Client for Hall {
    type Config = NoConfig;

    async fn connect(_: &Context, _: NoConfig) -> Result<Hall> {
        Ok(Hall(Barrier::new(GUESTS)))
    }
}

/// It has no properties, and its creation ends only once all have begun.
#[derive(Object)]
struct Guest;

impl Resource for Guest {
    type Client = Hall;
    type Inputs = Guest;
    const TIMEOUT: Option<std::time::Duration> = Some(std::time::Duration::from_secs(60));

    async fn create(op: Operation<Self>, guest: Guest) -> Result<(String, Guest)> {
        op.client().0.wait().await;
        Ok((op.name().into(), guest))
    }
}

#[tokio::test]
async fn operations_run_side_by_side() -> Result<()> {
    let package = Package::new("hall", "1.0.0").resource::<Guest>();
    let harness = Harness::new(package, json!({})).await?;
    let mut tasks = JoinSet::new();
    for number in 0..GUESTS {
        let mut guest = harness.resource("hall:index:Guest", &number.to_string());
        tasks.spawn(async move {
            guest.up(json!({})).await?;
            guest.refresh().await?;
            guest.destroy().await
        });
    }
    tasks.join_all().await.into_iter().collect()
}
