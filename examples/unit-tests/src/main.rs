//! A protected service on the demo's made-up cloud, with unit tests.

#[cfg(test)]
mod tests;

use pulumi::prelude::*;
use pulumi_acme::types::Size;
use pulumi_acme::{Database, LoadBalancer, Provider, Server};

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let config = ctx.config();
    let password = config.secret("dbPassword")?;
    let provider = Provider::builder().register(&ctx, "acme");
    let shop = Component::builder("example:index:Shop")
        .register_with(&ctx, "shop", |o| o.provider(&provider).protect(true));
    let inside = shop.context();

    let database = Database::builder()
        .password(&password)
        .register(&inside, "orders");
    let url = pulumi::format!("postgres://admin:{password}@{}/", database.hostname());

    // Servers hold no data, so they may be replaced.
    ctx.transform(|resource| {
        if resource.token() == "acme:index:Server" {
            resource.options(|o| o.protect(false));
        }
        Ok(())
    });
    let size = Size::from(config.string_or("size", "small")?);
    let hostname = web_tier(&inside, size, &url);
    ctx.export("url", pulumi::format!("https://{hostname}/"));
    Ok(())
}

/// Two servers behind a load balancer, whose name it returns.
fn web_tier(ctx: &Context, size: Size, database_url: &Output<String>) -> Output<String> {
    let addresses = [1, 2].map(|n| {
        let server = Server::builder()
            .size(&size)
            .environment([("DATABASE_URL", database_url)])
            .register(ctx, format!("web-{n}"));
        server.ip_address()
    });
    let balancer = new!(LoadBalancer {
        backends: [for address in addresses => { address, port: 8080 }],
    });
    balancer.register(ctx, "web").hostname()
}
