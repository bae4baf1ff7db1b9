//! Groups of Kubernetes nodes.

use yandex_api::k8s::node_template::{
    ContainerRuntimeSettings, NetworkSettings, container_runtime_settings, network_settings,
};
use yandex_api::k8s::scale_policy::ScaleType;
use yandex_api::k8s::*;
use yandex_api::vpc::Subnet;

use crate::yandex::cloud::{Cloud, Result, Work, ensure, now};
use crate::yandex::cluster::{upgrade, version_info, wanted, window};
use crate::yandex::mask::{Mask, masked};

const GIB: i64 = 1 << 30;

impl Cloud {
    pub fn create_node_group(&mut self, request: CreateNodeGroupRequest) -> Result<Work> {
        let mut group = NodeGroup {
            id: self.new_id("cat"),
            cluster_id: request.cluster_id,
            created_at: now(),
            name: request.name,
            description: request.description,
            labels: request.labels,
            node_template: request.node_template,
            scale_policy: request.scale_policy,
            allocation_policy: request.allocation_policy,
            deploy_policy: request.deploy_policy,
            instance_group_id: self.new_id("cl1"),
            maintenance_policy: request.maintenance_policy,
            allowed_unsafe_sysctls: request.allowed_unsafe_sysctls,
            node_taints: request.node_taints,
            node_labels: request.node_labels,
            ..Default::default()
        };
        self.complete(&mut group, &request.version)?;
        Ok(Work::Create(group.into()))
    }

    pub fn update_node_group(&mut self, mut request: UpdateNodeGroupRequest) -> Result<Work> {
        let mut group: NodeGroup = self.get(&request.node_group_id)?;
        let mut mask = Mask::new(request.update_mask);
        masked!(mask, group, request: name, description, labels, node_labels, node_taints);
        masked!(mask, group, request: maintenance_policy);

        // Copies a field of a message that may be absent, at any depth.
        macro_rules! nested {
            ($($outer:ident).+: $field:ident) => {
                if mask.has(concat!($(stringify!($outer), ".",)+ stringify!($field))) {
                    let new = &mut request$(.$outer.get_or_insert_default())+.$field;
                    std::mem::swap(&mut group$(.$outer.get_or_insert_default())+.$field, new);
                }
            };
        }
        nested!(deploy_policy: max_expansion);
        nested!(deploy_policy: max_unavailable);
        nested!(allocation_policy: locations);
        nested!(node_template: platform_id);
        nested!(node_template: metadata);
        nested!(node_template: network_interface_specs);
        nested!(node_template: network_settings);
        nested!(node_template.resources_spec: memory);
        nested!(node_template.resources_spec: cores);
        nested!(node_template.resources_spec: core_fraction);
        nested!(node_template.resources_spec: gpus);
        nested!(node_template.boot_disk_spec: disk_type_id);
        nested!(node_template.boot_disk_spec: disk_size);
        nested!(node_template.scheduling_policy: preemptible);
        nested!(node_template.placement_policy: placement_group_id);
        if mask.has("node_template.container_runtime_settings.type") {
            let new = (request.node_template).and_then(|it| it.container_runtime_settings);
            let template = group.node_template.get_or_insert_default();
            template.container_runtime_settings = new;
        }
        let new = request.scale_policy.and_then(|it| it.scale_type);
        // A path of the other type stays unused, and so is refused: the type is fixed.
        match (
            &mut group.scale_policy.get_or_insert_default().scale_type,
            new,
        ) {
            (Some(ScaleType::FixedScale(old)), Some(ScaleType::FixedScale(new))) => {
                mask.copy("scale_policy.fixed_scale.size", &mut old.size, new.size);
            }
            (Some(ScaleType::AutoScale(old)), Some(ScaleType::AutoScale(new))) => {
                for (field, old, new) in [
                    ("min_size", &mut old.min_size, new.min_size),
                    ("max_size", &mut old.max_size, new.max_size),
                    ("initial_size", &mut old.initial_size, new.initial_size),
                ] {
                    mask.copy(&format!("scale_policy.auto_scale.{field}"), old, new);
                }
            }
            _ => {}
        }
        let mut version = present_version(&group);
        mask.copy("version.version", &mut version, wanted(request.version));
        mask.finish()?;
        self.complete(&mut group, &version)?;
        Ok(Work::Update(group.into()))
    }

    /// Fills in what was left out, and checks the whole.
    fn complete(&self, group: &mut NodeGroup, version: &str) -> Result<()> {
        let cluster: Cluster = self.get(&group.cluster_id)?;
        let master = cluster.master.unwrap_or_default();
        let version = upgrade(&present_version(group), version, &master.version)?;
        ensure(version <= master.version, "nodes are newer than the master")?;
        group.version_info = version_info(&version);

        group.deploy_policy.get_or_insert(DeployPolicy {
            max_unavailable: 0,
            max_expansion: 3,
        });
        let maintenance = (group.maintenance_policy).get_or_insert(NodeGroupMaintenancePolicy {
            auto_upgrade: true,
            auto_repair: true,
            maintenance_window: None,
        });
        maintenance.maintenance_window = window(maintenance.maintenance_window.take())?;

        let template = group.node_template.get_or_insert_default();
        fill_template(template);
        let locations = &mut group.allocation_policy.get_or_insert_default().locations;
        if locations.is_empty() {
            locations.extend(master.locations.first().map(|at| NodeGroupLocation {
                zone_id: at.zone_id.clone(),
                subnet_id: String::new(),
            }));
        }
        let cards = &mut template.network_interface_specs;
        let mut subnets = Vec::new();
        for id in cards.iter().flat_map(|card| &card.subnet_ids) {
            subnets.push(self.get::<Subnet>(id)?);
        }
        for at in locations.iter_mut() {
            if !cards.is_empty() {
                let subnet = subnets.iter().find(|it| it.zone_id == at.zone_id);
                ensure(subnet.is_some(), format!("no subnet in {}", at.zone_id))?;
                at.subnet_id = subnet.map(|it| it.id.clone()).unwrap_or_default();
            }
            at.subnet_id = self.subnet_in(&cluster.network_id, &at.zone_id, &at.subnet_id)?;
        }
        if cards.is_empty() {
            #[allow(deprecated)]
            let address = template.v4_address_spec.clone();
            cards.push(NetworkInterfaceSpec {
                subnet_ids: locations.iter().map(|at| at.subnet_id.clone()).collect(),
                primary_v4_address_spec: Some(address.unwrap_or_default()),
                ..Default::default()
            });
        }

        if let Some(ScaleType::AutoScale(it)) = group.scale_policy.and_then(|it| it.scale_type) {
            let in_order = [it.min_size, it.initial_size, it.max_size].is_sorted();
            ensure(in_order, "initial_size is not from min_size to max_size")?;
            ensure(locations.len() == 1, "autoscaling needs a single zone")?;
        }
        Ok(())
    }
}

fn present_version(group: &NodeGroup) -> String {
    let info = group.version_info.clone();
    info.unwrap_or_default().current_version
}

fn fill_template(template: &mut NodeTemplate) {
    fn or<T: Default + PartialEq>(field: &mut T, default: impl Into<T>) {
        if *field == T::default() {
            *field = default.into();
        }
    }
    or(&mut template.platform_id, "standard-v3");
    let resources = template.resources_spec.get_or_insert_default();
    or(&mut resources.memory, 4 * GIB);
    or(&mut resources.cores, 2);
    or(&mut resources.core_fraction, 100);
    let disk = template.boot_disk_spec.get_or_insert_default();
    or(&mut disk.disk_type_id, "network-hdd");
    or(&mut disk.disk_size, 96 * GIB);
    template.scheduling_policy.get_or_insert_default();
    template.network_settings.get_or_insert(NetworkSettings {
        r#type: network_settings::Type::Standard.into(),
    });
    (template.container_runtime_settings).get_or_insert(ContainerRuntimeSettings {
        r#type: container_runtime_settings::Type::Containerd.into(),
    });
}
