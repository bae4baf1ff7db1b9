//! A cluster's inputs, and the rules that hold between them.

use pulumi_provider::{Check, Field, Object};

use super::master::{Location, MaintenancePolicy, Master, Regional, Zonal};
use crate::cloud::{Cloud, NO_ZONE};
use crate::rules::{self, Checked, Labels};
use crate::window::MasterWindow;

#[derive(Object)]
pub struct Args {
    /// Its name, which is unique in its folder.
    #[pulumi(auto_name(max = 63), check = rules::kubernetes_name)]
    pub name: String,
    /// What it is for.
    #[pulumi(default, check = rules::description)]
    pub description: String,
    /// Its labels.
    #[pulumi(default, check = rules::labels)]
    pub labels: Labels,
    /// Its folder: the provider's, unless set.
    #[pulumi(computed, replace)]
    pub folder_id: Option<String>,
    /// Its network.
    #[pulumi(replace)]
    pub network_id: String,
    /// Its control plane.
    pub master: Master,
    /// The account with which it makes machines, disks and load balancers. That account needs a
    /// role such as `editor` from before the cluster is created until after it is deleted, so make
    /// the cluster depend on the role.
    pub service_account_id: String,
    /// The account with which its nodes pull images and write logs.
    pub node_service_account_id: String,
    /// How soon it gets new versions: `RAPID`, `REGULAR` or `STABLE`.
    #[pulumi(computed, replace, check = channel)]
    pub release_channel: Option<String>,
    /// The IPv4 range of its pods, which overlaps no subnet. The cloud picks one, unless set.
    #[pulumi(computed, replace, check = rules::ipv4_range)]
    pub cluster_ipv4_range: Option<String>,
    /// The IPv4 range of its services, which overlaps no subnet. The cloud picks one, unless set.
    #[pulumi(computed, replace, check = rules::ipv4_range)]
    pub service_ipv4_range: Option<String>,
    /// The IPv6 range of its pods.
    #[pulumi(computed, replace, check = ipv6_range)]
    pub cluster_ipv6_range: Option<String>,
    /// The IPv6 range of its services.
    #[pulumi(computed, replace, check = ipv6_range)]
    pub service_ipv6_range: Option<String>,
    /// The prefix length, from 24 to 28, of each node's share of the pods' range. It is 24 unless
    /// set. After a change, replace the node groups.
    #[pulumi(computed, check = mask_size)]
    pub node_ipv4_cidr_mask_size: Option<i64>,
    /// What enforces network policies: `CALICO`, or nothing.
    #[pulumi(replace, check = policy_provider)]
    pub network_policy_provider: Option<String>,
    /// A network other than the standard one.
    #[pulumi(replace)]
    pub network_implementation: Option<NetworkImplementation>,
    /// How its secrets are encrypted.
    #[pulumi(replace)]
    pub kms_provider: Option<KmsProvider>,
}

/// How a cluster's secrets are encrypted.
#[derive(Object)]
#[pulumi(token = "yandex:index/KubernetesClusterKmsProvider:KubernetesClusterKmsProvider")]
#[pulumi(check = has_key)]
pub struct KmsProvider {
    /// The symmetric key, which is required.
    pub key_id: Option<String>,
}

/// A cluster's network, if it is not the standard one.
#[derive(Object)]
#[pulumi(
    token = "yandex:index/KubernetesClusterNetworkImplementation:KubernetesClusterNetworkImplementation"
)]
pub struct NetworkImplementation {
    /// Cilium, which tunnels traffic and enforces network policies itself.
    pub cilium: Option<Cilium>,
}

/// Cilium has no settings.
#[derive(Object)]
#[pulumi(
    token = "yandex:index/KubernetesClusterNetworkImplementationCilium:KubernetesClusterNetworkImplementationCilium"
)]
pub struct Cilium {}

fn has_key(kms: &KmsProvider) -> Checked {
    let has_key = kms.key_id.as_ref().is_some_and(|id| !id.is_empty());
    rules::require(has_key, "must have a `keyId`")
}

fn channel(name: &str) -> Checked {
    rules::one_of(name, &["RAPID", "REGULAR", "STABLE"])
}

fn policy_provider(name: &str) -> Checked {
    rules::one_of(name, &["CALICO"])
}

fn mask_size(size: &i64) -> Checked {
    rules::require((24..=28).contains(size), "must be from 24 to 28")
}

/// The state has empty text for a range that the cluster lacks, and an import copies that.
fn ipv6_range(text: &str) -> Checked {
    rules::ipv6_range(text).or_else(|why| rules::require(text.is_empty(), why))
}

impl Args {
    pub const RANGES: [Field<Args, String>; 4] = [
        Args::CLUSTER_IPV4_RANGE,
        Args::SERVICE_IPV4_RANGE,
        Args::CLUSTER_IPV6_RANGE,
        Args::SERVICE_IPV6_RANGE,
    ];

    pub fn locations() -> Field<Args, Vec<Location>> {
        Args::MASTER
            .then(Master::REGIONAL)
            .then(Regional::LOCATIONS)
    }

    pub fn check(cloud: &Cloud, check: &mut Check<Args>) {
        rules::fix_auto_name(check, Args::NAME, rules::kubernetes_name);
        rules::require_folder(cloud, check, Args::NAME, Args::FOLDER_ID);
        let policy = Args::MASTER.then(Master::MAINTENANCE_POLICY);
        MasterWindow::normalize(check, policy.then(MaintenancePolicy::MAINTENANCE_WINDOWS));
        check_places(cloud, check);
        check_ranges(check);

        let cilium = Args::NETWORK_IMPLEMENTATION.then(NetworkImplementation::CILIUM);
        if check.get(cilium).is_some() && check.get(Args::NETWORK_POLICY_PROVIDER).is_some() {
            let why = "cannot go with Cilium, which enforces network policies itself";
            check.fail(Args::NETWORK_POLICY_PROVIDER, why);
        }
    }
}

fn check_places(cloud: &Cloud, check: &mut Check<Args>) {
    rules::exactly_one(check, Args::MASTER, (Master::ZONAL, Master::REGIONAL));
    let zonal = Args::MASTER.then(Master::ZONAL);
    let zone = zonal.clone().then(Zonal::ZONE);
    let has_default = cloud.zone.is_some() || check.old(zonal.clone()).is_some();
    if check.is_set(zonal) && !check.is_set(zone.clone()) && !has_default {
        check.fail(zone, NO_ZONE);
    }

    let mut zones = std::collections::BTreeSet::new();
    for at in 0..check.len(Args::locations()).unwrap_or(0) {
        let zone = Args::locations().at(at).then(Location::ZONE);
        if !check.is_set(zone.clone()) {
            check.fail(zone, "is required");
        } else if check.get(zone.clone()).is_some_and(|it| !zones.insert(it)) {
            check.fail(zone, "has a master already: each needs a zone of its own");
        }
    }
}

fn check_ranges(check: &mut Check<Args>) {
    for field in Args::RANGES {
        // IPv6 has many spellings of one range.
        let spell = |text: &str| Some(text.parse::<ipnet::IpNet>().ok()?.to_string());
        rules::normalize(check, field, spell);
    }
    let [pods, services, pods_v6, services_v6] = Args::RANGES;
    for (pods, services) in [(pods, services), (pods_v6, services_v6)] {
        if let (Some(one), Some(other)) = (check.get(pods.clone()), check.get(services.clone()))
            && rules::overlap(&one, &other)
        {
            check.fail(services, format!("overlaps `{pods:?}`, which is {one}"));
        }
    }
}
