//! Three Kubernetes resources, with every module of the SDK compiled.

use pulumi::prelude::*;
use pulumi_kubernetes::meta::v1::types::ObjectMeta;
use pulumi_kubernetes::{apps, core};

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let shop = core::v1::Namespace::builder().register(&ctx, "shop");
    let inside = ObjectMeta::builder().namespace(shop.metadata().name());
    apps::v1::Deployment::builder()
        .metadata(inside.clone())
        .register(&ctx, "web");
    core::v1::Service::builder()
        .metadata(inside)
        .register(&ctx, "web");
    Ok(())
}
