//! The service in `api`, as an image that runs on Kubernetes with its settings and its secret.

use pulumi::{Binary, prelude::*};
use pulumi_kubernetes::apps::v1::Deployment;
use pulumi_kubernetes::core::v1::{ConfigMap, Secret};
use settings::Settings;

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let image = Binary::of("api")
        .image()
        .base("gcr.io/distroless/cc-debian13")
        .env("LISTEN", "0.0.0.0:8080")
        .repository(ctx.config().string("repository")?)
        .register(&ctx, "api");

    let env = Settings::builder()
        .greeting(format!("Hello from {}!", ctx.stack()))
        .api_key(ctx.config().secret("apiKey")?) // Leave this out, and the compiler names it.
        .register(&ctx, "api");
    let plain = ConfigMap::builder().data(env.plain()).register(&ctx, "api");
    let secret = Secret::builder()
        .string_data(env.secrets())
        .register(&ctx, "api");

    new!(Deployment { spec: {
        selector: { match_labels: { "app": "api" } },
        template: {
            metadata: { labels: { "app": "api" } },
            spec: { containers: [{
                name: "api",
                image: image.reference(),
                env_from: [
                    { config_map_ref: { name: plain.metadata().name() } },
                    { secret_ref: { name: secret.metadata().name() } },
                ],
            }] },
        },
    } })
    .register(&ctx, "api");
    Ok(())
}
