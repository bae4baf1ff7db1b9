//! The service's infrastructure.

use pulumi::Binary;
use pulumi::prelude::*;

use CRATE_NAME_settings::Settings;

/// The service's binary.
const API: &str = "PACKAGE-NAME-api";

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let config = ctx.config();
    let env = Settings::builder()
        .greeting(format!("Hello from {}!", ctx.stack()))
        .admin_token(config.get_secret::<String>("adminToken")?)
        .register(&ctx, API);

    let image = Binary::of(API)
        .image()
        .base("gcr.io/distroless/cc-debian13")
        .env("LISTEN", "0.0.0.0:8080")
        .port(8080)
        .repository(config.string_or("repository", "localhost:5000/api")?)
        .register(&ctx, API);

    // Give these to what is to run the service, and `env.secrets()` to a secret store.
    ctx.export("image", image.reference());
    ctx.export("environment", env.plain());
    Ok(())
}
