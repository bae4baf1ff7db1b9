//! Reads the outputs of the platform's stack, as the struct that it exported.

use platform::Platform;
use pulumi::prelude::*;

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let stack = format!("{}/platform/{}", ctx.organization(), ctx.stack());
    let platform: Platform = StackReference::new(&ctx, stack).outputs();

    let (domain, login) = (platform.domain, platform.registry_login);
    ctx.export("registry", pulumi::format!("{login}@registry.{domain}"));
    ctx.export("range", platform.zones.index(1).range());
    ctx.export("port", platform.proxy_port.unwrap_or(443));
    Ok(())
}
