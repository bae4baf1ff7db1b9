//! A web server with its settings and its secret, on the cluster that `kubeconfig` describes.

use pulumi::prelude::*;
use pulumi_kubernetes::Provider;
use pulumi_kubernetes::apps::v1::Deployment;
use pulumi_kubernetes::core::v1::{ConfigMap, Secret, Service};

const LABELS: [(&str, &str); 1] = [("app", "web")];

/// The provider would wait for pods to be ready, and a cluster without nodes runs none.
const NO_WAIT: [(&str, &str); 1] = [("pulumi.com/skipAwait", "true")];

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let config = ctx.config();
    let cluster = Provider::builder()
        .kubeconfig(config.secret("kubeconfig")?)
        .register(&ctx, "cluster");
    let ctx = ctx.with_provider(&cluster);

    let settings = ConfigMap::builder()
        .data([("GREETING", config.string_or("greeting", "hello")?)])
        .register(&ctx, "web");
    let secret = Secret::builder()
        .string_data([("API_KEY", config.secret("apiKey")?)])
        .register(&ctx, "web");

    let (replicas, port) = (config.int_or("replicas", 2)?, config.int_or("port", 80)?);
    let deployment = new!(Deployment {
        metadata: { annotations: NO_WAIT },
        spec: {
            replicas,
            selector: { match_labels: LABELS },
            template: {
                metadata: { labels: LABELS },
                spec: {
                    containers: [{
                        name: "web",
                        image: "nginx:1.29",
                        ports: [{ name: "http", container_port: 80 }],
                        env_from: [
                            { config_map_ref: { name: settings.metadata().name() } },
                            { secret_ref: { name: secret.metadata().name() } },
                        ],
                    }],
                },
            },
        },
    })
    .register(&ctx, "web");

    let service = new!(Service {
        metadata: { annotations: NO_WAIT },
        spec: {
            selector: deployment.spec().selector().match_labels(),
            ports: [{ port, target_port: "http" }],
        },
    })
    .register(&ctx, "web");

    ctx.export("address", service.spec().cluster_IP());
    Ok(())
}
