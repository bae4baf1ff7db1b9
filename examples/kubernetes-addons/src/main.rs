//! A Helm chart, YAML manifests and custom resources, on the cluster of the current kubeconfig.

use pulumi::prelude::*;
use pulumi_kubernetes::apiextensions::{CustomResource, CustomResourcePatch};
use pulumi_kubernetes::helm::v3::Release;
use pulumi_kubernetes::helm::v4::Chart;
use pulumi_kubernetes::yaml::v2::{ConfigFile, ConfigGroup};

const API_VERSION: &str = "example.com/v1beta1";

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let config = ctx.config();
    let (size, token) = (config.int_or("size", 1)?, config.secret("token")?);

    // Each object in a manifest or a `Chart` becomes a resource of the stack.
    let team = ConfigFile::builder()
        .file("team.yaml")
        .register(&ctx, "team");
    let chart = Chart::builder()
        .chart("./chart")
        .namespace("team")
        .values(pulumi::value!({ "size": size, "token": token }))
        .register_with(&ctx, "queues", |o| o.depends_on(&team));

    // A `Release` is one resource, which Helm itself installs.
    Release::builder()
        .chart("./chart")
        .name("staging")
        .namespace("team")
        .skip_crds(true)
        .values(pulumi::value!({ "size": size, "token": token }))
        .register_with(&ctx, "staging", |o| o.depends_on(&chart));

    let orders = new!(CustomResource::builder(API_VERSION, "Queue") {
        metadata: { namespace: "team", name: "orders" },
        spec: { "size": size, "password": &token },
    })
    .register_with(&ctx, "orders", |o| o.depends_on(&chart));
    ctx.export("status", orders.status());

    // The chart made this queue, and has no value for its retention.
    new!(CustomResourcePatch::builder(API_VERSION, "Queue") {
        metadata: { namespace: "team", name: "queues-default" },
    })
    .set("spec.retention", "7d")
    .register_with(&ctx, "retention", |o| o.depends_on(&chart));

    let index = pulumi::format!(
        "apiVersion: v1
kind: ConfigMap
metadata: {{ name: index, namespace: team }}
data: {{ orders: '{}' }}",
        orders.metadata().uid()
    );
    ConfigGroup::builder().yaml(index).register(&ctx, "index");

    // With `adopt` set, the stack takes over the queue of that name.
    if let Some(name) = config.optional_string("adopt")? {
        new!(CustomResource::builder(API_VERSION, "Queue") {
            metadata: { namespace: "team", name: &name },
        })
        .set("spec.size", size)
        .register_with(&ctx, "adopted", |o| {
            o.import(format!("team/{name}")).depends_on(&chart)
        });
    }
    Ok(())
}
