//! A cluster's master, which is both an input and an output.

use pulumi_provider::{Error, Object, Result};
use yandex_api::k8s;
use yandex_api::k8s::master::MasterType;
use yandex_api::k8s::master_spec::MasterType as Spec;

use crate::cloud::Cloud;
use crate::rules::non_empty;
use crate::window::MasterWindow;

/// A cluster's control plane. It is `zonal` or `regional`, and going between the two replaces the
/// cluster.
#[derive(Object)]
#[pulumi(token = "yandex:index/KubernetesClusterMaster:KubernetesClusterMaster")]
pub struct Master {
    /// One master, in one zone.
    pub zonal: Option<Zonal>,
    /// A master in each of three zones.
    pub regional: Option<Regional>,
    /// The version of Kubernetes, such as `1.32`. The cloud picks one, unless set.
    #[pulumi(computed)]
    pub version: Option<String>,
    /// Whether the internet can reach its API. Leaving it out later changes nothing.
    #[pulumi(computed, replace)]
    pub public_ip: Option<bool>,
    /// The security groups of its interfaces.
    #[pulumi(default, unordered)]
    pub security_group_ids: Vec<String>,
    /// When it is upgraded: at first by itself and at any time, unless set.
    #[pulumi(computed)]
    pub maintenance_policy: Option<MaintenancePolicy>,
    /// The certificate, in PEM, that its API's certificate is signed with.
    #[pulumi(read_only)]
    pub cluster_ca_certificate: Option<String>,
    /// Its address on the internet, or nothing.
    #[pulumi(read_only)]
    pub external_v4_address: Option<String>,
    /// The URL of its API on the internet, or nothing.
    #[pulumi(read_only)]
    pub external_v4_endpoint: Option<String>,
    /// Its address in the network.
    #[pulumi(read_only)]
    pub internal_v4_address: Option<String>,
    /// The URL of its API in the network.
    #[pulumi(read_only)]
    pub internal_v4_endpoint: Option<String>,
    /// One item, about the version that it runs.
    #[pulumi(read_only)]
    pub version_infos: Option<Vec<VersionInfo>>,
}

/// Where a single master is.
#[derive(Object)]
#[pulumi(token = "yandex:index/KubernetesClusterMasterZonal:KubernetesClusterMasterZonal")]
pub struct Zonal {
    /// Its zone: the provider's, unless set.
    #[pulumi(computed)]
    pub zone: Option<String>,
    /// Its subnet. It may be left out if the network has only one in that zone.
    #[pulumi(computed)]
    pub subnet_id: Option<String>,
}

/// Where the masters of a region are.
#[derive(Object)]
#[pulumi(token = "yandex:index/KubernetesClusterMasterRegional:KubernetesClusterMasterRegional")]
pub struct Regional {
    /// The region, such as `ru-central1`.
    #[pulumi(replace)]
    pub region: String,
    /// A place for each master. The cloud picks them, unless set.
    #[pulumi(computed, unordered)]
    pub locations: Option<Vec<Location>>,
}

/// Where one master of a region is.
#[derive(Object)]
#[pulumi(
    token = "yandex:index/KubernetesClusterMasterRegionalLocation:KubernetesClusterMasterRegionalLocation"
)]
pub struct Location {
    /// Its zone, which is required.
    pub zone: Option<String>,
    /// Its subnet. It may be left out if the network has only one in that zone.
    #[pulumi(computed)]
    pub subnet_id: Option<String>,
}

/// When a master is upgraded.
#[derive(Object)]
#[pulumi(
    token = "yandex:index/KubernetesClusterMasterMaintenancePolicy:KubernetesClusterMasterMaintenancePolicy"
)]
pub struct MaintenancePolicy {
    /// Whether the cloud installs new revisions by itself.
    pub auto_upgrade: bool,
    /// One window for every day, or a window for each of some days. Without any, at any time.
    #[pulumi(default, unordered, check = MasterWindow::check_all)]
    pub maintenance_windows: Vec<MasterWindow>,
}

/// The version that a master runs.
#[derive(Object)]
#[pulumi(
    token = "yandex:index/KubernetesClusterMasterVersionInfo:KubernetesClusterMasterVersionInfo"
)]
pub struct VersionInfo {
    /// The version.
    current_version: Option<String>,
    /// Whether that version has a newer revision.
    new_revision_available: Option<bool>,
    /// What the newer revision changes.
    new_revision_summary: Option<String>,
    /// Whether the version's support is ending.
    version_deprecated: Option<bool>,
}

impl Master {
    pub fn maintenance(&self) -> Result<Option<k8s::MasterMaintenancePolicy>> {
        let policy = self.maintenance_policy.as_ref().map(|policy| {
            Ok(k8s::MasterMaintenancePolicy {
                auto_upgrade: policy.auto_upgrade,
                maintenance_window: MasterWindow::to_api(&policy.maintenance_windows)?,
            })
        });
        policy.transpose()
    }

    /// Its locations, sorted by zone. A zone or a subnet that is left out is taken from `present`.
    pub fn locations(&self, present: &[k8s::LocationSpec]) -> Vec<k8s::LocationSpec> {
        let zonal = self.zonal.iter().map(|it| (&it.zone, &it.subnet_id));
        let regional = self
            .regional
            .iter()
            .flat_map(|it| it.locations.iter().flatten());
        let mut locations = Vec::new();
        for (zone, subnet) in zonal.chain(regional.map(|it| (&it.zone, &it.subnet_id))) {
            let is_there =
                |it: &&k8s::LocationSpec| zone.as_ref().is_none_or(|zone| *zone == it.zone_id);
            let kept = present.iter().find(is_there).cloned().unwrap_or_default();
            locations.push(k8s::LocationSpec {
                zone_id: zone.clone().unwrap_or(kept.zone_id),
                subnet_id: subnet.clone().unwrap_or(kept.subnet_id),
            });
        }
        locations.sort_by(|a, b| a.zone_id.cmp(&b.zone_id));
        locations
    }

    pub fn into_api(self, cloud: &Cloud) -> Result<k8s::MasterSpec> {
        let maintenance_policy = self.maintenance()?;
        let external_v4_address_spec = (self.public_ip == Some(true)).then(Default::default);
        let inside =
            |id: Option<String>| id.map(|subnet_id| k8s::InternalAddressSpec { subnet_id });
        let master_type = match (self.zonal, self.regional) {
            (Some(zonal), None) => Spec::ZonalMasterSpec(k8s::ZonalMasterSpec {
                zone_id: cloud.zone_or(zonal.zone)?,
                internal_v4_address_spec: inside(zonal.subnet_id),
                external_v4_address_spec,
            }),
            (None, Some(regional)) => {
                let locations = regional.locations.into_iter().flatten();
                let locations = locations.map(|location| k8s::MasterLocation {
                    zone_id: location.zone.unwrap_or_default(),
                    internal_v4_address_spec: inside(location.subnet_id),
                });
                Spec::RegionalMasterSpec(k8s::RegionalMasterSpec {
                    region_id: regional.region,
                    locations: locations.collect(),
                    external_v4_address_spec,
                    ..Default::default()
                })
            }
            _ => return Err(Error::new("`master` must have `zonal` or `regional`")),
        };
        Ok(k8s::MasterSpec {
            master_type: Some(master_type),
            version: self.version.unwrap_or_default(),
            maintenance_policy,
            security_group_ids: self.security_group_ids,
            ..Default::default()
        })
    }
}

impl From<k8s::Master> for Master {
    fn from(mut master: k8s::Master) -> Master {
        master.locations.sort_by(|a, b| a.zone_id.cmp(&b.zone_id));
        let mut locations = master.locations.into_iter().map(|location| Location {
            zone: Some(location.zone_id),
            subnet_id: non_empty(location.subnet_id),
        });
        let (zonal, regional, internal, external) = match master.master_type {
            Some(MasterType::ZonalMaster(it)) => {
                let zonal = Zonal {
                    zone: Some(it.zone_id),
                    subnet_id: locations.next().and_then(|location| location.subnet_id),
                };
                (
                    Some(zonal),
                    None,
                    it.internal_v4_address,
                    it.external_v4_address,
                )
            }
            Some(MasterType::RegionalMaster(it)) => {
                let regional = Regional {
                    region: it.region_id,
                    locations: Some(locations.collect()),
                };
                (
                    None,
                    Some(regional),
                    it.internal_v4_address,
                    it.external_v4_address,
                )
            }
            None => Default::default(),
        };
        let endpoints = master.endpoints.unwrap_or_default();
        let info = master.version_info.unwrap_or_default();
        let maintenance = master.maintenance_policy.unwrap_or_default();
        Master {
            zonal,
            regional,
            version: Some(master.version),
            public_ip: Some(!(external.is_empty() && endpoints.external_v4_endpoint.is_empty())),
            security_group_ids: master.security_group_ids,
            maintenance_policy: Some(MaintenancePolicy {
                auto_upgrade: maintenance.auto_upgrade,
                maintenance_windows: MasterWindow::from_api(maintenance.maintenance_window),
            }),
            cluster_ca_certificate: Some(
                master
                    .master_auth
                    .unwrap_or_default()
                    .cluster_ca_certificate,
            ),
            external_v4_address: Some(external),
            external_v4_endpoint: Some(endpoints.external_v4_endpoint),
            internal_v4_address: Some(internal),
            internal_v4_endpoint: Some(endpoints.internal_v4_endpoint),
            version_infos: Some(vec![VersionInfo {
                current_version: Some(info.current_version),
                new_revision_available: Some(info.new_revision_available),
                new_revision_summary: Some(info.new_revision_summary),
                version_deprecated: Some(info.version_deprecated),
            }]),
        }
    }
}
