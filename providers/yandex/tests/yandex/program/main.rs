use pulumi::prelude::*;
use pulumi_yandex::types::{
    KubernetesClusterMaster as Master, KubernetesClusterMasterZonal as Zonal,
    KubernetesNodeGroupInstanceTemplate as Template,
    KubernetesNodeGroupInstanceTemplateNetworkInterface as Interface,
    KubernetesNodeGroupScalePolicy as Scale, KubernetesNodeGroupScalePolicyFixedScale as Fixed,
};
use pulumi_yandex::{
    IamServiceAccount, KubernetesCluster, KubernetesNodeGroup, ResourcemanagerFolderIamMember,
    VpcNetwork, VpcSubnet,
};

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let network = VpcNetwork::builder().register(&ctx, "main");
    let subnet = VpcSubnet::builder()
        .network_id(network.id())
        .zone("ru-central1-a")
        .v4_cidr_blocks(["10.1.0.0/16"])
        .register(&ctx, "a");
    let account = IamServiceAccount::builder().register(&ctx, "robot");
    let role = ResourcemanagerFolderIamMember::builder()
        .folder_id(account.folder_id())
        .role("editor")
        .member(pulumi::format!("serviceAccount:{}", account.id()))
        .register(&ctx, "robot");
    let place = Zonal::builder().zone(subnet.zone()).subnet_id(subnet.id());
    let cluster = KubernetesCluster::builder()
        .network_id(network.id())
        .service_account_id(account.id())
        .node_service_account_id(account.id())
        .master(Master::builder().zonal(place))
        .register_with(&ctx, "web", |o| o.depends_on(&role));
    let interface = Interface::builder().subnet_ids([subnet.id()]).nat(true);
    KubernetesNodeGroup::builder()
        .cluster_id(cluster.id())
        .instance_template(Template::builder().network_interfaces([interface]))
        .scale_policy(Scale::builder().fixed_scale(Fixed::builder().size(2)))
        .node_taints(["web=only:NoSchedule"])
        .register(&ctx, "webNodes");
    Ok(())
}
