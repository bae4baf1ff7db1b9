//! A Pulumi provider for Yandex Cloud's Managed Kubernetes and what a cluster needs, with the
//! tokens, properties and settings of `pulumi-yandex`.
//!
//! It must never drop a property that it does not implement, send a credential without TLS unless
//! it was told to, or lose from the stack something that it created.

mod cloud;
mod config;
mod life_cycle;
mod resources;
mod rules;
mod times;
mod window;

use pulumi_provider::{Package, Provider};

pub use config::DEFAULT_ENDPOINT;

/// The provider, to serve or to test.
pub fn package() -> impl Provider {
    Package::<cloud::Cloud>::new("yandex", pulumi_provider_http::VERSION)
        .metadata("pluginDownloadURL", pulumi_provider_http::DOWNLOAD_URL)
        .description("Yandex Cloud's Managed Kubernetes, and what a cluster needs.")
        .resource::<resources::IamServiceAccount>()
        .resource::<resources::KmsSymmetricKey>()
        .resource::<resources::KubernetesCluster>()
        .resource::<resources::KubernetesNodeGroup>()
        .resource::<resources::ResourcemanagerFolderIamMember>()
        .resource::<resources::VpcNetwork>()
        .resource::<resources::VpcSecurityGroup>()
        .resource::<resources::VpcSubnet>()
}
