//! Ships the service as an image, with a large file or without, or ships nothing, as `SHIP` says.

use pulumi::Binary;
use pulumi::prelude::*;

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let Ok(ship) = std::env::var("SHIP") else {
        return Ok(());
    };
    let registry = std::env::var("REGISTRY")?;
    let mut image = Binary::of("api").image().base(format!("{registry}/base:1"));
    if ship == "large" {
        image = image.file("large.bin", "/srv/large.bin");
    }
    let image = image.repository(format!("{registry}/api")).tag("latest");
    ctx.export("image", image.register(&ctx, "api").reference());
    Ok(())
}
