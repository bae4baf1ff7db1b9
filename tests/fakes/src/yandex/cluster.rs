//! Kubernetes clusters.

use ipnet::IpNet;
use tonic::Status;
use yandex_api::k8s::maintenance_window::Policy;
use yandex_api::k8s::master::MasterType;
use yandex_api::k8s::master_spec::MasterType as Spec;
use yandex_api::k8s::update_version_spec::Specifier;
use yandex_api::k8s::*;
use yandex_api::vpc::Subnet;

use crate::yandex::cloud::{Cloud, Result, Work, ensure, now};
use crate::yandex::mask::{Mask, masked};
use crate::yandex::vpc::{REGION, claim};

const VERSIONS: [&str; 5] = ["1.30", "1.31", "1.32", "1.33", "1.34"];
const DEFAULT_VERSION: &str = "1.32";

/// The roles with which a cluster's account may make what the cluster needs.
const ROLES: [&str; 3] = ["admin", "editor", "k8s.clusters.agent"];

impl Cloud {
    pub fn create_cluster(&mut self, request: CreateClusterRequest) -> Result<Work> {
        self.get::<yandex_api::vpc::Network>(&request.network_id)?;
        let cilium = request.network_implementation.map(|it| {
            let create_cluster_request::NetworkImplementation::Cilium(cilium) = it;
            cluster::NetworkImplementation::Cilium(cilium)
        });
        let has_calico = request.network_policy.is_some_and(|it| it.provider != 0);
        ensure(!has_calico || cilium.is_none(), "Cilium excludes Calico")?;
        let master = request.master_spec.unwrap_or_default();
        let ranges = request.ip_allocation_policy.unwrap_or_default();
        let cluster = Cluster {
            id: self.new_id("cat"),
            folder_id: request.folder_id,
            created_at: now(),
            name: request.name,
            description: request.description,
            labels: request.labels,
            master: Some(self.master(&request.network_id, master)?),
            ip_allocation_policy: Some(self.ranges(&request.network_id, ranges)?),
            network_id: request.network_id,
            service_account_id: request.service_account_id,
            node_service_account_id: request.node_service_account_id,
            release_channel: match request.release_channel {
                0 => ReleaseChannel::Regular.into(),
                given => given,
            },
            network_policy: request.network_policy,
            kms_provider: request.kms_provider,
            log_group_id: self.new_id("ckg"),
            network_implementation: cilium,
            ..Default::default()
        };
        self.check_role(&cluster)?;
        Ok(Work::Create(cluster.into()))
    }

    fn check_role(&self, cluster: &Cluster) -> Result<()> {
        let (account, folder) = (&cluster.service_account_id, &cluster.folder_id);
        self.get::<yandex_api::iam::ServiceAccount>(account)?;
        let mut own = (self.bindings.iter()).filter(|it| it.subject == *account);
        match own.any(|it| it.folder == *folder && ROLES.contains(&it.role.as_str())) {
            true => Ok(()),
            false => Err(Status::permission_denied(format!(
                "service account {account} has none of the roles {ROLES:?} in folder {folder}"
            ))),
        }
    }

    fn master(&mut self, network: &str, spec: MasterSpec) -> Result<Master> {
        let [.., high, low] = self.serial().to_be_bytes();
        let internal_v4_address = format!("10.0.{high}.{low}");
        let external = |wanted: Option<_>| wanted.map(|_| format!("198.18.{high}.{low}"));
        let (master_type, places, external) = match spec.master_type {
            Some(Spec::ZonalMasterSpec(zonal)) => {
                let external = external(zonal.external_v4_address_spec);
                let master = MasterType::ZonalMaster(ZonalMaster {
                    zone_id: zonal.zone_id.clone(),
                    internal_v4_address: internal_v4_address.clone(),
                    external_v4_address: external.clone().unwrap_or_default(),
                });
                let place = (zonal.zone_id, zonal.internal_v4_address_spec);
                (master, vec![place], external)
            }
            Some(Spec::RegionalMasterSpec(regional)) => {
                ensure(regional.region_id == REGION, "no such region")?;
                let given = regional.locations.into_iter();
                let mut places: Vec<_> =
                    (given.map(|it| (it.zone_id, it.internal_v4_address_spec))).collect();
                if places.is_empty() {
                    places.extend(crate::yandex::vpc::ZONES.map(|zone| (zone.into(), None)));
                }
                // The API promises no order, so a client must not count on its own.
                places.sort_by(|a, b| b.0.cmp(&a.0));
                let is_spread = places.windows(2).all(|pair| pair[0].0 != pair[1].0);
                ensure(is_spread && places.len() == 3, "three zones are needed")?;
                let external = external(regional.external_v4_address_spec);
                let master = MasterType::RegionalMaster(RegionalMaster {
                    region_id: regional.region_id,
                    internal_v4_address: internal_v4_address.clone(),
                    external_v4_address: external.clone().unwrap_or_default(),
                    ..Default::default()
                });
                (master, places, external)
            }
            None => return Err(Status::unimplemented("a master of neither type")),
        };
        let mut locations = Vec::new();
        for (zone_id, address) in places {
            let subnet = address.unwrap_or_default().subnet_id;
            let subnet_id = self.subnet_in(network, &zone_id, &subnet)?;
            locations.push(Location { zone_id, subnet_id });
        }
        let version = upgrade("", &spec.version, DEFAULT_VERSION)?;
        Ok(Master {
            etcd_cluster_size: locations.len() as i64,
            locations,
            version_info: version_info(&version),
            version,
            endpoints: Some(MasterEndpoints {
                internal_v4_endpoint: format!("https://{internal_v4_address}"),
                external_v4_endpoint: external.map_or(String::new(), |it| format!("https://{it}")),
                ..Default::default()
            }),
            master_auth: Some(MasterAuth {
                cluster_ca_certificate: "-----BEGIN CERTIFICATE-----\n".into(),
            }),
            maintenance_policy: Some(maintenance(spec.maintenance_policy)?),
            security_group_ids: spec.security_group_ids,
            master_logging: spec.master_logging,
            master_type: Some(master_type),
            ..Default::default()
        })
    }

    /// The subnet `id`, if it is in that network and zone; or without an id, the only one that is.
    pub fn subnet_in(&self, network: &str, zone: &str, id: &str) -> Result<String> {
        if !id.is_empty() {
            self.get::<Subnet>(id)?;
        }
        let mut fitting = (self.subnets(network))
            .filter(|subnet| subnet.zone_id == zone && (id.is_empty() || subnet.id == id));
        match (fitting.next(), fitting.next()) {
            (Some(subnet), None) => Ok(subnet.id.clone()),
            _ => Err(Status::invalid_argument(format!(
                "exactly one subnet of network {network} in zone {zone} is needed"
            ))),
        }
    }

    fn ranges(&self, network: &str, mut policy: IpAllocationPolicy) -> Result<IpAllocationPolicy> {
        let mut taken: Vec<IpNet> = self.ranges_in_use(network, "");
        let given = [
            &policy.cluster_ipv4_cidr_block,
            &policy.service_ipv4_cidr_block,
            &policy.cluster_ipv6_cidr_block,
            &policy.service_ipv6_cidr_block,
        ];
        for block in given.into_iter().filter(|block| !block.is_empty()) {
            claim(&mut taken, block)?;
        }
        for (block, first) in [
            (&mut policy.cluster_ipv4_cidr_block, 112),
            (&mut policy.service_ipv4_cidr_block, 96),
        ] {
            if block.is_empty() {
                let mut choices = (first..=255).map(|octet| format!("10.{octet}.0.0/16"));
                let free = choices.find(|choice| claim(&mut taken, choice).is_ok());
                *block = free.ok_or_else(|| Status::failed_precondition("no range is free"))?;
            }
        }
        if policy.node_ipv4_cidr_mask_size == 0 {
            policy.node_ipv4_cidr_mask_size = 24;
        }
        Ok(policy)
    }

    pub fn update_cluster(&mut self, request: UpdateClusterRequest) -> Result<Work> {
        let mut cluster: Cluster = self.get(&request.cluster_id)?;
        let mut mask = Mask::new(request.update_mask);
        masked!(mask, cluster, request: name, description, labels);
        masked!(mask, cluster, request: service_account_id, node_service_account_id);
        let spec = request.master_spec.unwrap_or_default();
        let master = cluster.master.get_or_insert_default();
        if mask.has("master_spec.version.version") {
            master.version = upgrade(&master.version, &wanted(spec.version), &master.version)?;
            master.version_info = version_info(&master.version);
        }
        if mask.has("master_spec.maintenance_policy") {
            master.maintenance_policy = Some(maintenance(spec.maintenance_policy)?);
        }
        if mask.has("master_spec.locations") {
            let is_as_many = spec.locations.len() == master.locations.len();
            ensure(is_as_many, "the number of masters cannot change")?;
            for (at, new) in master.locations.iter_mut().zip(spec.locations) {
                at.subnet_id = self.subnet_in(&cluster.network_id, &new.zone_id, &new.subnet_id)?;
                at.zone_id = new.zone_id;
            }
            if let Some(MasterType::ZonalMaster(zonal)) = &mut master.master_type {
                zonal.zone_id = master.locations[0].zone_id.clone();
            }
        }
        if mask.has("ip_allocation_policy.node_ipv4_cidr_mask_size") {
            let new = request.ip_allocation_policy.unwrap_or_default();
            let ranges = cluster.ip_allocation_policy.get_or_insert_default();
            ranges.node_ipv4_cidr_mask_size = new.node_ipv4_cidr_mask_size;
        }
        let groups = &mut master.security_group_ids;
        mask.copy(
            "master_spec.security_group_ids",
            groups,
            spec.security_group_ids,
        );
        mask.finish()?;
        self.check_role(&cluster)?;
        Ok(Work::Update(cluster.into()))
    }
}

pub fn wanted(spec: Option<UpdateVersionSpec>) -> String {
    match spec.and_then(|spec| spec.specifier) {
        Some(Specifier::Version(version)) => version,
        _ => String::new(),
    }
}

/// The version to run: one that exists and is no older than the present one.
pub fn upgrade(present: &str, wanted: &str, default: &str) -> Result<String> {
    let wanted = if wanted.is_empty() { default } else { wanted };
    let is_known = VERSIONS.contains(&wanted);
    ensure(is_known, format!("version {wanted} is not available"))?;
    ensure(present <= wanted, "a version cannot go down")?;
    Ok(wanted.into())
}

pub fn version_info(version: &str) -> Option<VersionInfo> {
    Some(VersionInfo {
        current_version: version.into(),
        ..Default::default()
    })
}

fn maintenance(policy: Option<MasterMaintenancePolicy>) -> Result<MasterMaintenancePolicy> {
    Ok(MasterMaintenancePolicy {
        auto_upgrade: policy.as_ref().is_none_or(|it| it.auto_upgrade),
        maintenance_window: window(policy.and_then(|it| it.maintenance_window))?,
    })
}

/// Checks a window, and puts its days in the order of the week. None means at any time.
pub fn window(window: Option<MaintenanceWindow>) -> Result<Option<MaintenanceWindow>> {
    let any_time = Policy::Anytime(AnytimeMaintenanceWindow {});
    let mut policy = window.and_then(|it| it.policy).unwrap_or(any_time);
    if let Policy::WeeklyMaintenanceWindow(week) = &mut policy {
        let parts = &mut week.days_of_week;
        parts.sort_by_key(|part| part.days.first().copied());
        let mut days: Vec<_> = parts.iter().flat_map(|part| &part.days).collect();
        days.sort();
        let each_once = days.windows(2).all(|pair| pair[0] != pair[1]);
        ensure(each_once, "a day has two maintenance windows")?;
    }
    Ok(Some(MaintenanceWindow {
        policy: Some(policy),
    }))
}
