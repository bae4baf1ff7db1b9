//! How many nodes a group has, where they are, how they are renewed, and their taints.

use pulumi_provider::{Object, Result};
use yandex_api::k8s::scale_policy::{self, ScaleType};
use yandex_api::k8s::taint::Effect;
use yandex_api::k8s::{self, Taint};

use crate::rules::{Checked, require};
use crate::window::NodeWindow;

/// How many nodes a group has: `fixedScale` or `autoScale`. Going from one to the other replaces it.
#[derive(Object)]
#[pulumi(token = "yandex:index/KubernetesNodeGroupScalePolicy:KubernetesNodeGroupScalePolicy")]
pub struct ScalePolicy {
    /// A fixed number.
    pub fixed_scale: Option<FixedScale>,
    /// A number that follows the load.
    pub auto_scale: Option<AutoScale>,
}

/// A fixed number of nodes.
#[derive(Object)]
#[pulumi(
    token = "yandex:index/KubernetesNodeGroupScalePolicyFixedScale:KubernetesNodeGroupScalePolicyFixedScale"
)]
pub struct FixedScale {
    /// The number, which is 1 at first unless set.
    #[pulumi(computed)]
    pub size: Option<u32>,
}

/// A number of nodes that follows the load.
#[derive(Object)]
#[pulumi(
    token = "yandex:index/KubernetesNodeGroupScalePolicyAutoScale:KubernetesNodeGroupScalePolicyAutoScale"
)]
#[pulumi(check = in_order)]
pub struct AutoScale {
    /// The least.
    pub min: u32,
    /// The most.
    pub max: u32,
    /// The number at first.
    pub initial: u32,
}

fn in_order(scale: &AutoScale) -> Checked {
    let is_sorted = [scale.min, scale.initial, scale.max].is_sorted();
    require(is_sorted, "must have an `initial` from `min` to `max`")
}

/// Where a group's nodes are.
#[derive(Object)]
#[pulumi(
    token = "yandex:index/KubernetesNodeGroupAllocationPolicy:KubernetesNodeGroupAllocationPolicy"
)]
pub struct AllocationPolicy {
    /// Their zones.
    #[pulumi(computed, unordered)]
    pub locations: Option<Vec<Location>>,
}

/// A zone of a group. Its subnet is given in the template's `networkInterfaces`.
#[derive(Object)]
#[pulumi(
    token = "yandex:index/KubernetesNodeGroupAllocationPolicyLocation:KubernetesNodeGroupAllocationPolicyLocation"
)]
#[pulumi(check = has_zone)]
pub struct Location {
    /// The zone, which is required.
    zone: Option<String>,
}

fn has_zone(location: &Location) -> Checked {
    require(location.zone.is_some(), "must have a `zone`")
}

/// How fast a group's nodes are renewed.
#[derive(Object)]
#[pulumi(token = "yandex:index/KubernetesNodeGroupDeployPolicy:KubernetesNodeGroupDeployPolicy")]
pub struct DeployPolicy {
    /// How many more nodes it may have meanwhile.
    #[pulumi(check = super::up_to_100)]
    pub max_expansion: u32,
    /// How many of its nodes may be down meanwhile.
    #[pulumi(check = super::up_to_100)]
    pub max_unavailable: u32,
}

/// When a group's nodes are upgraded and repaired.
#[derive(Object)]
#[pulumi(
    token = "yandex:index/KubernetesNodeGroupMaintenancePolicy:KubernetesNodeGroupMaintenancePolicy"
)]
pub struct MaintenancePolicy {
    /// Whether the cloud installs new revisions by itself.
    pub auto_upgrade: bool,
    /// Whether the cloud renews a node that fails.
    pub auto_repair: bool,
    /// One window for every day, or a window for each of some days. Without any, at any time.
    #[pulumi(default, unordered, check = NodeWindow::check_all)]
    pub maintenance_windows: Vec<NodeWindow>,
}

impl From<ScalePolicy> for k8s::ScalePolicy {
    fn from(policy: ScalePolicy) -> Self {
        let fixed = policy.fixed_scale.map(|it| {
            let size = it.size.unwrap_or(1).into();
            ScaleType::FixedScale(scale_policy::FixedScale { size })
        });
        let scale_type = fixed.or(policy.auto_scale.map(|it| {
            ScaleType::AutoScale(scale_policy::AutoScale {
                min_size: it.min.into(),
                max_size: it.max.into(),
                initial_size: it.initial.into(),
            })
        }));
        k8s::ScalePolicy { scale_type }
    }
}

impl TryFrom<k8s::ScalePolicy> for ScalePolicy {
    type Error = std::num::TryFromIntError;

    fn try_from(policy: k8s::ScalePolicy) -> Result<Self, Self::Error> {
        let (mut fixed_scale, mut auto_scale) = (None, None);
        match policy.scale_type {
            Some(ScaleType::FixedScale(it)) => {
                let size = Some(it.size.try_into()?);
                fixed_scale = Some(FixedScale { size });
            }
            Some(ScaleType::AutoScale(it)) => {
                auto_scale = Some(AutoScale {
                    min: it.min_size.try_into()?,
                    max: it.max_size.try_into()?,
                    initial: it.initial_size.try_into()?,
                });
            }
            None => {}
        }
        Ok(ScalePolicy {
            fixed_scale,
            auto_scale,
        })
    }
}

impl AllocationPolicy {
    pub fn into_api(self) -> Option<k8s::NodeGroupAllocationPolicy> {
        let locations = self
            .locations?
            .into_iter()
            .map(|it| k8s::NodeGroupLocation {
                zone_id: it.zone.unwrap_or_default(),
                ..Default::default()
            });
        let locations = locations.collect();
        Some(k8s::NodeGroupAllocationPolicy { locations })
    }
}

impl From<k8s::NodeGroupAllocationPolicy> for AllocationPolicy {
    fn from(policy: k8s::NodeGroupAllocationPolicy) -> Self {
        let zones = policy.locations.into_iter().map(|it| Some(it.zone_id));
        let locations = Some(zones.map(|zone| Location { zone }).collect());
        AllocationPolicy { locations }
    }
}

impl From<DeployPolicy> for k8s::DeployPolicy {
    fn from(policy: DeployPolicy) -> Self {
        k8s::DeployPolicy {
            max_expansion: policy.max_expansion.into(),
            max_unavailable: policy.max_unavailable.into(),
        }
    }
}

impl MaintenancePolicy {
    pub fn into_api(self) -> Result<k8s::NodeGroupMaintenancePolicy> {
        Ok(k8s::NodeGroupMaintenancePolicy {
            auto_upgrade: self.auto_upgrade,
            auto_repair: self.auto_repair,
            maintenance_window: NodeWindow::to_api(&self.maintenance_windows)?,
        })
    }
}

const EFFECTS: [(Effect, &str); 3] = [
    (Effect::NoSchedule, "NoSchedule"),
    (Effect::PreferNoSchedule, "PreferNoSchedule"),
    (Effect::NoExecute, "NoExecute"),
];

pub fn taint(text: &str) -> Result<Taint, String> {
    let (pair, name) = text.rsplit_once(':').unwrap_or_default();
    let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
    match EFFECTS.iter().find(|(_, known)| *known == name) {
        Some((effect, _)) if !key.is_empty() => Ok(Taint {
            key: key.into(),
            value: value.into(),
            effect: (*effect).into(),
        }),
        _ => Err(format!(
            "cannot have {text:?}: a taint is KEY=VALUE:EFFECT, with the effect NoSchedule, \
             PreferNoSchedule or NoExecute"
        )),
    }
}

pub fn taint_text(taint: &Taint) -> String {
    let effect = EFFECTS.iter().find(|(effect, _)| *effect == taint.effect());
    let effect = effect.map_or("", |(_, name)| name);
    format!("{}={}:{effect}", taint.key, taint.value)
}
