//! A web server with its settings and its secret, on the cluster that `kubeconfig` describes.

use pulumi::prelude::*;
use pulumi_kubernetes::Provider;
use pulumi_kubernetes::apps::v1::Deployment;
use pulumi_kubernetes::apps::v1::types::DeploymentSpec;
use pulumi_kubernetes::core::v1::types::{
    ConfigMapEnvSource, Container, ContainerPort, EnvFromSource, PodSpec, PodTemplateSpec,
    SecretEnvSource, ServicePort, ServiceSpec,
};
use pulumi_kubernetes::core::v1::{ConfigMap, Secret, Service};
use pulumi_kubernetes::meta::v1::types::{LabelSelector, ObjectMeta};

const LABELS: [(&str, &str); 1] = [("app", "web")];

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

    let settings = ConfigMapEnvSource::builder().name(settings.metadata().name());
    let secret = SecretEnvSource::builder().name(secret.metadata().name());
    let container = Container::builder()
        .name("web")
        .image("nginx:1.29")
        .ports([ContainerPort::builder().name("http").container_port(80)])
        .env_from([
            EnvFromSource::builder().config_map_ref(settings),
            EnvFromSource::builder().secret_ref(secret),
        ]);
    let pod = PodTemplateSpec::builder()
        .metadata(ObjectMeta::builder().labels(LABELS))
        .spec(PodSpec::builder().containers([container]));

    // The provider would wait for pods to be ready, and a cluster without nodes runs none.
    let no_wait = ObjectMeta::builder().annotations([("pulumi.com/skipAwait", "true")]);
    let deployment = Deployment::builder()
        .metadata(&no_wait)
        .spec(
            DeploymentSpec::builder()
                .replicas(config.int_or("replicas", 2)?)
                .selector(LabelSelector::builder().match_labels(LABELS))
                .template(pod),
        )
        .register(&ctx, "web");

    let port = ServicePort::builder()
        .port(config.int_or("port", 80)?)
        .target_port("http");
    let service = Service::builder()
        .metadata(&no_wait)
        .spec(
            ServiceSpec::builder()
                .selector(deployment.spec().selector().match_labels())
                .ports([port]),
        )
        .register(&ctx, "web");

    ctx.export("address", service.spec().cluster_IP());
    Ok(())
}
