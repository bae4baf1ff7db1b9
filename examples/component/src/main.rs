//! Two instances of the component in `web`.

use pulumi::prelude::*;
use pulumi_acme::Database;
use web::{Connection, PageArgs, Service, Tier};

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let password = ctx.config().secret("dbPassword")?;
    let orders = Database::builder()
        .password(&password)
        .register(&ctx, "orders");
    let database = Connection::builder()
        .host(orders.hostname())
        .password(&password);

    let store = Service::builder()
        .database(&database)
        .tier(Tier::Production)
        .register(&ctx, "store");
    let admin = Service::builder()
        .database(&database)
        .replicas(1)
        .banner(pulumi::format!("Behind {}", store.url()))
        .register_with(&ctx, "admin", |o| o.depends_on(&store));

    let path = Output::new("login");
    ctx.export("login", admin.page(PageArgs { path }).url);
    ctx.export("host", store.balancer().hostname());
    ctx.export("databaseUrl", store.database_url());
    Ok(())
}
