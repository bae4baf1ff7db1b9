//! A database, some servers and a load balancer, on a cloud that the sandbox makes up.

use pulumi::prelude::*;
use pulumi_acme::types::Size;
use pulumi_acme::{Database, LoadBalancer, Server};

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let config = ctx.config();
    let password = config.secret("dbPassword")?;

    let database = Database::builder()
        .password(&password)
        .register(&ctx, "orders");

    // This is made from a secret, so it is one too, wherever it goes.
    let database_url = pulumi::format!("postgres://admin:{password}@{}/", database.hostname());

    let mut addresses = Vec::new();
    for n in 1..=config.int_or("servers", 2)? {
        let server = Server::builder()
            .size(Size::Small)
            .environment(map! { "DATABASE_URL" => &database_url, "LOG" => "info" })
            .register(&ctx, format!("web-{n}"));
        addresses.push(server.ip_address());
    }

    let balancer = new!(LoadBalancer {
        backends: [for address in addresses => { address, port: 8080 }],
    })
    .register(&ctx, "web");

    ctx.export("url", pulumi::format!("https://{}/", balancer.hostname()));
    ctx.export("databaseUrl", database_url);
    Ok(())
}
