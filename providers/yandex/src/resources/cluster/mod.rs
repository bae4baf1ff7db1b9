//! `KubernetesCluster`.

mod args;
mod master;

use pulumi_provider::{Check, Diff, Error, Object, Operation, Preview, Resource, Result};
use yandex_api::k8s::cluster::{Health, Status};
use yandex_api::k8s::network_policy::Provider;
use yandex_api::k8s::{self, ReleaseChannel, create_cluster_request, update_version_spec};
use yandex_api::vpc::ListNetworkSubnetsRequest;

use crate::cloud::Cloud;
use crate::life_cycle::{self, FAILED, Managed, Mask, managed};
use crate::rules::{self, non_empty};
use crate::times;
use args::{Args, Cilium, KmsProvider, NetworkImplementation};
use master::{Location, Master};

/// A managed Kubernetes control plane. Its nodes are `KubernetesNodeGroup`s. Import one by its id.
#[derive(Object)]
#[pulumi(token = "yandex:index/kubernetesCluster:KubernetesCluster")]
pub struct KubernetesCluster {
    #[pulumi(flatten)]
    args: Args,
    /// When it was created.
    #[pulumi(stable)]
    created_at: String,
    /// The group of its system logs.
    #[pulumi(stable)]
    log_group_id: String,
    /// Such as `running`. It is `failed` if its creation failed, and then the next update replaces
    /// it.
    status: String,
    /// `healthy` or `unhealthy`.
    health: String,
}

impl Managed for KubernetesCluster {
    type Remote = k8s::Cluster;

    async fn describe(op: &Operation<Self>, cluster: k8s::Cluster) -> Result<Self> {
        let (status, health) = (cluster.status(), cluster.health());
        let works = status == Status::Running && health == Health::Healthy;
        let status = match !works && life_cycle::never_worked(op).await? {
            true => FAILED.into(),
            false => status.as_str_name().to_lowercase(),
        };
        let channel =
            Some(cluster.release_channel()).filter(|it| *it != ReleaseChannel::Unspecified);
        let ranges = cluster.ip_allocation_policy.unwrap_or_default();
        // A cluster that has been given more ranges for pods may list its first only among them.
        let first = |one, many: Vec<String>| non_empty(one).or(many.into_iter().next());
        let pods = first(
            ranges.cluster_ipv4_cidr_block,
            ranges.cluster_ipv4_cidr_blocks,
        );
        let pods_v6 = first(
            ranges.cluster_ipv6_cidr_block,
            ranges.cluster_ipv6_cidr_blocks,
        );
        let policy = cluster.network_policy.map(|policy| policy.provider());
        let policy = policy.filter(|provider| *provider != Provider::Unspecified);
        let key = cluster.kms_provider.and_then(|kms| non_empty(kms.key_id));
        let args = Args {
            name: cluster.name,
            description: cluster.description,
            labels: cluster.labels,
            folder_id: Some(cluster.folder_id),
            network_id: cluster.network_id,
            master: cluster.master.unwrap_or_default().into(),
            service_account_id: cluster.service_account_id,
            node_service_account_id: cluster.node_service_account_id,
            release_channel: channel.map(|it| it.as_str_name().into()),
            cluster_ipv4_range: pods,
            service_ipv4_range: non_empty(ranges.service_ipv4_cidr_block),
            cluster_ipv6_range: Some(pods_v6.unwrap_or_default()),
            service_ipv6_range: Some(ranges.service_ipv6_cidr_block),
            node_ipv4_cidr_mask_size: match ranges.node_ipv4_cidr_mask_size {
                0 => Some(24),
                size => Some(size),
            },
            network_policy_provider: policy.map(|provider| provider.as_str_name().into()),
            network_implementation: cluster.network_implementation.map(|_| {
                let cilium = Some(Cilium {});
                NetworkImplementation { cilium }
            }),
            kms_provider: key.map(|id| KmsProvider { key_id: Some(id) }),
        };
        Ok(KubernetesCluster {
            args,
            created_at: times::timestamp(cluster.created_at),
            log_group_id: cluster.log_group_id,
            status,
            health: health.as_str_name().to_lowercase(),
        })
    }

    fn status(&self) -> &str {
        &self.status
    }
}

impl Resource for KubernetesCluster {
    type Inputs = Args;

    managed!(minutes = 30);

    fn check(cloud: &Cloud, check: &mut Check<Args>) {
        Args::check(cloud, check);
    }

    fn diff(diff: &mut Diff<Self>) {
        // Writing down the subnets that the cloud chose is no change.
        let present = diff.state(Self::ARGS.then(Args::locations()));
        if let (Some(present), Some(wanted)) = (present, diff.new(Args::locations())) {
            let is_there = |wanted: &Location| {
                let subnet_fits =
                    |it: &Location| wanted.subnet_id.is_none() || wanted.subnet_id == it.subnet_id;
                (present.iter()).any(|it| it.zone == wanted.zone && subnet_fits(it))
            };
            if wanted.len() == present.len() && wanted.iter().all(is_there) {
                diff.ignore(Args::locations());
            }
        }

        // Two clusters of one network cannot share a range, even for a moment.
        let taken = Args::RANGES.map(|range| diff.state(Self::ARGS.then(range)));
        let mut wanted = Args::RANGES.into_iter().filter_map(|range| diff.new(range));
        let clashes = wanted.any(|new| taken.iter().flatten().any(|it| rules::overlap(it, &new)));
        if clashes && !diff.changed(Args::NETWORK_ID) {
            diff.delete_before_replace(true);
        }

        if diff.state(Self::STATUS).is_some_and(|it| it == FAILED) {
            diff.recreate(Self::STATUS);
            diff.delete_before_replace(true);
        }
    }

    fn preview(preview: &mut Preview<Self>) {
        preview.unknown(Self::ARGS.then(Args::MASTER).then(Master::VERSION_INFOS));
    }

    async fn create(op: Operation<Self>, args: Args) -> Result<(String, Self)> {
        let cloud = op.client();
        check_against_subnets(cloud, &args).await?;
        let channel = (args.release_channel.as_deref()).and_then(ReleaseChannel::from_str_name);
        let policy = (args.network_policy_provider.as_deref()).and_then(Provider::from_str_name);
        let cilium = args.network_implementation.and_then(|it| it.cilium);
        let key = args.kms_provider.and_then(|kms| kms.key_id);
        let request = k8s::CreateClusterRequest {
            folder_id: cloud.folder_or(args.folder_id)?,
            name: args.name,
            description: args.description,
            labels: args.labels,
            network_id: args.network_id,
            master_spec: Some(args.master.into_api(cloud)?),
            ip_allocation_policy: Some(k8s::IpAllocationPolicy {
                cluster_ipv4_cidr_block: args.cluster_ipv4_range.unwrap_or_default(),
                service_ipv4_cidr_block: args.service_ipv4_range.unwrap_or_default(),
                cluster_ipv6_cidr_block: args.cluster_ipv6_range.unwrap_or_default(),
                service_ipv6_cidr_block: args.service_ipv6_range.unwrap_or_default(),
                node_ipv4_cidr_mask_size: args.node_ipv4_cidr_mask_size.unwrap_or_default(),
                ..Default::default()
            }),
            service_account_id: args.service_account_id,
            node_service_account_id: args.node_service_account_id,
            release_channel: channel.unwrap_or_default().into(),
            network_policy: policy.map(|it| k8s::NetworkPolicy {
                provider: it.into(),
            }),
            kms_provider: key.map(|key_id| k8s::KmsProvider { key_id }),
            network_implementation: cilium.map(|_| {
                let routing_mode = k8s::cilium::RoutingMode::Tunnel.into();
                create_cluster_request::NetworkImplementation::Cilium(k8s::Cilium { routing_mode })
            }),
            ..Default::default()
        };
        life_cycle::create(&op, request).await
    }

    async fn update(op: Operation<Self>, args: Args) -> Result<Self> {
        let present = op.state().map(|it| it.args.master.locations(&[]));
        let present = present.unwrap_or_default();
        let locations = args.master.locations(&present);
        let is_edited =
            op.changed(Args::MASTER.then(Master::ZONAL)) || op.changed(Args::locations());
        let moves = is_edited && !locations.is_empty() && locations != present;
        let ranges = args
            .node_ipv4_cidr_mask_size
            .map(|size| k8s::IpAllocationPolicy {
                node_ipv4_cidr_mask_size: size,
                ..Default::default()
            });
        let master = k8s::MasterUpdateSpec {
            locations: if moves { locations } else { Vec::new() },
            maintenance_policy: args.master.maintenance()?,
            version: args.master.version.map(version_spec),
            security_group_ids: args.master.security_group_ids,
            ..Default::default()
        };
        Mask::new(&op)
            .with("name", Args::NAME)
            .with("description", Args::DESCRIPTION)
            .with("labels", Args::LABELS)
            .with("service_account_id", Args::SERVICE_ACCOUNT_ID)
            .with("node_service_account_id", Args::NODE_SERVICE_ACCOUNT_ID)
            .with(
                "master_spec.security_group_ids",
                Args::MASTER.then(Master::SECURITY_GROUP_IDS),
            )
            .with_if_set(
                "master_spec.version.version",
                Args::MASTER.then(Master::VERSION),
            )
            .with_if_set(
                "master_spec.maintenance_policy",
                Args::MASTER.then(Master::MAINTENANCE_POLICY),
            )
            .with_if("master_spec.locations", moves)
            .with_if_set(
                "ip_allocation_policy.node_ipv4_cidr_mask_size",
                Args::NODE_IPV4_CIDR_MASK_SIZE,
            )
            .update(|cluster_id, update_mask| k8s::UpdateClusterRequest {
                cluster_id,
                update_mask,
                name: args.name,
                description: args.description,
                labels: args.labels,
                service_account_id: args.service_account_id,
                node_service_account_id: args.node_service_account_id,
                master_spec: Some(master),
                ip_allocation_policy: ranges,
                ..Default::default()
            })
            .await
    }
}

pub fn version_spec(version: String) -> k8s::UpdateVersionSpec {
    let specifier = Some(update_version_spec::Specifier::Version(version));
    k8s::UpdateVersionSpec { specifier }
}

/// Refuses a range that overlaps a subnet. The cloud would too, but cannot name the property.
async fn check_against_subnets(cloud: &Cloud, args: &Args) -> Result<()> {
    let ranges = [
        &args.cluster_ipv4_range,
        &args.service_ipv4_range,
        &args.cluster_ipv6_range,
        &args.service_ipv6_range,
    ];
    if ranges.iter().all(|range| range.is_none()) {
        return Ok(());
    }
    for subnet in (cloud.list::<ListNetworkSubnetsRequest>(&args.network_id)).await? {
        for block in subnet.v4_cidr_blocks.iter().chain(&subnet.v6_cidr_blocks) {
            let overlaps =
                |it: &Option<String>| it.as_ref().is_some_and(|it| rules::overlap(it, block));
            if let Some((field, _)) = Args::RANGES.iter().zip(ranges).find(|(_, it)| overlaps(it)) {
                let (name, id) = (&subnet.name, &subnet.id);
                let text = format!("`{field:?}` overlaps {block} of the subnet {name} ({id})");
                return Err(Error::new(text));
            }
        }
    }
    Ok(())
}
