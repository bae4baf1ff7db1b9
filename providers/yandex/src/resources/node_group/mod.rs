//! `KubernetesNodeGroup`.

mod policies;
mod template;

use pulumi_provider::{Check, Diff, Error, Object, Operation, Resource, Result};
use yandex_api::k8s::{self, node_group::Status};

use crate::cloud::Cloud;
use crate::life_cycle::{self, FAILED, Managed, Mask, managed};
use crate::rules::{self, Checked, Labels};
use crate::times;
use crate::window::NodeWindow;
use policies::{
    AllocationPolicy, AutoScale, DeployPolicy, FixedScale, MaintenancePolicy, ScalePolicy,
};
use template::{BootDisk, Resources, SchedulingPolicy, Template};

#[derive(Object)]
pub struct Args {
    /// Its name, which is unique in its cluster.
    #[pulumi(auto_name(max = 63), check = rules::kubernetes_name)]
    name: String,
    /// What it is for.
    #[pulumi(default, check = rules::description)]
    description: String,
    /// The labels of the group itself.
    #[pulumi(default, check = rules::wide_labels)]
    labels: Labels,
    /// Its cluster.
    #[pulumi(replace)]
    cluster_id: String,
    /// The machine of each node.
    instance_template: Template,
    /// How many nodes it has.
    scale_policy: ScalePolicy,
    /// Where its nodes are.
    #[pulumi(computed)]
    allocation_policy: Option<AllocationPolicy>,
    /// How fast its nodes are renewed.
    #[pulumi(computed)]
    deploy_policy: Option<DeployPolicy>,
    /// When its nodes are upgraded and repaired.
    #[pulumi(computed)]
    maintenance_policy: Option<MaintenancePolicy>,
    /// The version of Kubernetes on its nodes: at first the master's, unless set.
    #[pulumi(computed)]
    version: Option<String>,
    /// The Kubernetes labels of its nodes.
    #[pulumi(default)]
    node_labels: Labels,
    /// The taints of its nodes, each as `KEY=VALUE:EFFECT`.
    #[pulumi(default, unordered, check = taints)]
    node_taints: Vec<String>,
    /// The kernel parameters, beyond the safe ones, that pods may set.
    #[pulumi(default, unordered, replace)]
    allowed_unsafe_sysctls: Vec<String>,
}

fn taints(texts: &[String]) -> Checked {
    (texts.iter()).try_for_each(|text| policies::taint(text).map(drop))
}

fn up_to_100(number: &u32) -> Checked {
    rules::require(*number <= 100, "must be from 0 to 100")
}

/// The version that a group's nodes run.
#[derive(Object)]
#[pulumi(token = "yandex:index/KubernetesNodeGroupVersionInfo:KubernetesNodeGroupVersionInfo")]
struct VersionInfo {
    /// The version.
    current_version: Option<String>,
    /// Whether that version has a newer revision.
    new_revision_available: Option<bool>,
    /// What the newer revision changes.
    new_revision_summary: Option<String>,
    /// Whether the version's support is ending.
    version_deprecated: Option<bool>,
}

/// A group of identical machines that run a cluster's pods. Import a group by its id.
#[derive(Object)]
#[pulumi(token = "yandex:index/kubernetesNodeGroup:KubernetesNodeGroup")]
pub struct KubernetesNodeGroup {
    #[pulumi(flatten)]
    args: Args,
    /// When it was created.
    #[pulumi(stable)]
    created_at: String,
    /// The group that Compute Cloud has for its machines.
    #[pulumi(stable)]
    instance_group_id: String,
    /// Such as `running`. It is `failed` if its creation failed, and then the next update replaces
    /// it.
    status: String,
    /// One item, about the version that its nodes run.
    version_infos: Vec<VersionInfo>,
}

impl Managed for KubernetesNodeGroup {
    type Remote = k8s::NodeGroup;

    async fn describe(op: &Operation<Self>, group: k8s::NodeGroup) -> Result<Self> {
        let status = match group.status() != Status::Running && life_cycle::never_worked(op).await?
        {
            true => FAILED.into(),
            false => group.status().as_str_name().to_lowercase(),
        };
        let info = group.version_info.unwrap_or_default();
        let deploy = group.deploy_policy.unwrap_or_default();
        let maintenance = group.maintenance_policy.unwrap_or_default();
        let args = Args {
            name: group.name,
            description: group.description,
            labels: group.labels,
            cluster_id: group.cluster_id,
            instance_template: group.node_template.unwrap_or_default().into(),
            scale_policy: group.scale_policy.unwrap_or_default().try_into()?,
            allocation_policy: group.allocation_policy.map(Into::into),
            deploy_policy: Some(DeployPolicy {
                max_expansion: deploy.max_expansion.try_into()?,
                max_unavailable: deploy.max_unavailable.try_into()?,
            }),
            maintenance_policy: Some(MaintenancePolicy {
                auto_upgrade: maintenance.auto_upgrade,
                auto_repair: maintenance.auto_repair,
                maintenance_windows: NodeWindow::from_api(maintenance.maintenance_window),
            }),
            version: Some(info.current_version.clone()),
            node_labels: group.node_labels,
            node_taints: group.node_taints.iter().map(policies::taint_text).collect(),
            allowed_unsafe_sysctls: group.allowed_unsafe_sysctls,
        };
        Ok(KubernetesNodeGroup {
            args,
            created_at: times::timestamp(group.created_at),
            instance_group_id: group.instance_group_id,
            status,
            version_infos: vec![VersionInfo {
                current_version: Some(info.current_version),
                new_revision_available: Some(info.new_revision_available),
                new_revision_summary: Some(info.new_revision_summary),
                version_deprecated: Some(info.version_deprecated),
            }],
        })
    }

    fn status(&self) -> &str {
        &self.status
    }
}

impl Args {
    fn into_api(self) -> Result<k8s::CreateNodeGroupRequest> {
        let taints = self.node_taints.iter().map(|text| policies::taint(text));
        let maintenance = self.maintenance_policy.map(MaintenancePolicy::into_api);
        Ok(k8s::CreateNodeGroupRequest {
            cluster_id: self.cluster_id,
            name: self.name,
            description: self.description,
            labels: self.labels,
            node_template: Some(self.instance_template.into()),
            scale_policy: Some(self.scale_policy.into()),
            allocation_policy: self.allocation_policy.and_then(AllocationPolicy::into_api),
            deploy_policy: self.deploy_policy.map(Into::into),
            version: self.version.unwrap_or_default(),
            maintenance_policy: maintenance.transpose()?,
            allowed_unsafe_sysctls: self.allowed_unsafe_sysctls,
            node_taints: taints.collect::<Result<_, _>>().map_err(Error::new)?,
            node_labels: self.node_labels,
            ..Default::default()
        })
    }
}

impl Resource for KubernetesNodeGroup {
    type Inputs = Args;

    managed!(minutes = 60);

    fn check(_: &Cloud, check: &mut Check<Args>) {
        rules::fix_auto_name(check, Args::NAME, rules::kubernetes_name);
        let kinds = (ScalePolicy::FIXED_SCALE, ScalePolicy::AUTO_SCALE);
        rules::exactly_one(check, Args::SCALE_POLICY, kinds);
        let windows = Args::MAINTENANCE_POLICY.then(MaintenancePolicy::MAINTENANCE_WINDOWS);
        NodeWindow::normalize(check, windows);
        for at in 0..check.len(Args::NODE_TAINTS).unwrap_or(0) {
            rules::normalize(check, Args::NODE_TAINTS.at(at), |text| {
                Some(policies::taint_text(&policies::taint(text).ok()?))
            });
        }
    }

    fn diff(diff: &mut Diff<Self>) {
        let switches = match (diff.old(Args::SCALE_POLICY), diff.new(Args::SCALE_POLICY)) {
            (Some(old), Some(new)) => old.auto_scale.is_some() != new.auto_scale.is_some(),
            // With an unknown in it, a preview must still warn of the replacement.
            _ => {
                diff.changed(Args::SCALE_POLICY.then(ScalePolicy::FIXED_SCALE))
                    && diff.changed(Args::SCALE_POLICY.then(ScalePolicy::AUTO_SCALE))
            }
        };
        if switches {
            diff.replace(Args::SCALE_POLICY);
        }
        if diff.state(Self::STATUS).is_some_and(|it| it == FAILED) {
            diff.recreate(Self::STATUS);
            diff.delete_before_replace(true);
        }
    }

    async fn create(op: Operation<Self>, args: Args) -> Result<(String, Self)> {
        life_cycle::create(&op, args.into_api()?).await
    }

    async fn update(op: Operation<Self>, args: Args) -> Result<Self> {
        let mask = mask(&op);
        let all = args.into_api()?;
        mask.update(|node_group_id, update_mask| k8s::UpdateNodeGroupRequest {
            node_group_id,
            update_mask,
            name: all.name,
            description: all.description,
            labels: all.labels,
            node_template: all.node_template,
            scale_policy: all.scale_policy,
            allocation_policy: all.allocation_policy,
            deploy_policy: all.deploy_policy,
            version: rules::non_empty(all.version).map(super::cluster::version_spec),
            maintenance_policy: all.maintenance_policy,
            node_taints: all.node_taints,
            node_labels: all.node_labels,
            ..Default::default()
        })
        .await
    }
}

/// Builds the mask field by field, since the template has settings that this provider knows nothing of.
fn mask(op: &Operation<KubernetesNodeGroup>) -> Mask<'_, KubernetesNodeGroup> {
    let template = || Args::INSTANCE_TEMPLATE;
    let resources = || template().then(Template::RESOURCES);
    let disk = || template().then(Template::BOOT_DISK);
    let fixed = || Args::SCALE_POLICY.then(ScalePolicy::FIXED_SCALE);
    let auto = || Args::SCALE_POLICY.then(ScalePolicy::AUTO_SCALE);
    Mask::new(op)
        .with("name", Args::NAME)
        .with("description", Args::DESCRIPTION)
        .with("labels", Args::LABELS)
        .with("node_labels", Args::NODE_LABELS)
        .with("node_taints", Args::NODE_TAINTS)
        .with_if_set(
            "node_template.metadata",
            template().then(Template::METADATA),
        )
        .with(
            "node_template.placement_policy.placement_group_id",
            template().then(Template::PLACEMENT_POLICY),
        )
        .with_if_set("version", Args::VERSION)
        .with_if_set("maintenance_policy", Args::MAINTENANCE_POLICY)
        .with_if_set(
            "allocation_policy.locations",
            Args::ALLOCATION_POLICY.then(AllocationPolicy::LOCATIONS),
        )
        .with_if_set(
            "deploy_policy.max_expansion",
            Args::DEPLOY_POLICY.then(DeployPolicy::MAX_EXPANSION),
        )
        .with_if_set(
            "deploy_policy.max_unavailable",
            Args::DEPLOY_POLICY.then(DeployPolicy::MAX_UNAVAILABLE),
        )
        .with_if_set(
            "scale_policy.fixed_scale.size",
            fixed().then(FixedScale::SIZE),
        )
        .with_if_set(
            "scale_policy.auto_scale.min_size",
            auto().then(AutoScale::MIN),
        )
        .with_if_set(
            "scale_policy.auto_scale.max_size",
            auto().then(AutoScale::MAX),
        )
        .with_if_set(
            "scale_policy.auto_scale.initial_size",
            auto().then(AutoScale::INITIAL),
        )
        .with_if_set(
            "node_template.platform_id",
            template().then(Template::PLATFORM_ID),
        )
        .with_if_set(
            "node_template.resources_spec.memory",
            resources().then(Resources::MEMORY),
        )
        .with_if_set(
            "node_template.resources_spec.cores",
            resources().then(Resources::CORES),
        )
        .with_if_set(
            "node_template.resources_spec.core_fraction",
            resources().then(Resources::CORE_FRACTION),
        )
        .with_if_set(
            "node_template.resources_spec.gpus",
            resources().then(Resources::GPUS),
        )
        .with_if_set(
            "node_template.boot_disk_spec.disk_type_id",
            disk().then(BootDisk::TYPE),
        )
        .with_if_set(
            "node_template.boot_disk_spec.disk_size",
            disk().then(BootDisk::SIZE),
        )
        .with_if_set(
            "node_template.network_interface_specs",
            template().then(Template::NETWORK_INTERFACES),
        )
        .with_if_set(
            "node_template.network_settings",
            template().then(Template::NETWORK_ACCELERATION_TYPE),
        )
        .with_if_set(
            "node_template.container_runtime_settings.type",
            template().then(Template::CONTAINER_RUNTIME),
        )
        .with_if_set(
            "node_template.scheduling_policy.preemptible",
            template()
                .then(Template::SCHEDULING_POLICY)
                .then(SchedulingPolicy::PREEMPTIBLE),
        )
}
