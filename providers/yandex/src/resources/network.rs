//! `VpcNetwork`.

use pulumi_provider::{Check, Object, Operation, Resource, Result};
use yandex_api::vpc;

use crate::cloud::{Cloud, paged};
use crate::life_cycle::{self, Managed, Mask, managed};
use crate::rules::{self, Labels};
use crate::times;

paged!(vpc::ListNetworkSubnetsRequest, network_id => subnets: vpc::Subnet);

#[derive(Object)]
pub struct Args {
    /// Its name, which is unique in its folder.
    #[pulumi(auto_name(max = 63), check = rules::vpc_name)]
    name: String,
    /// What it is for.
    #[pulumi(default, check = rules::description)]
    description: String,
    /// Its labels.
    #[pulumi(default, check = rules::labels)]
    labels: Labels,
    /// Its folder: the provider's, unless set. A change moves it.
    #[pulumi(computed)]
    folder_id: Option<String>,
}

/// A network, in which subnets of any zone reach each other. Import one by its id.
#[derive(Object)]
#[pulumi(token = "yandex:index/vpcNetwork:VpcNetwork")]
pub struct VpcNetwork {
    #[pulumi(flatten)]
    args: Args,
    /// When it was created.
    #[pulumi(stable)]
    created_at: String,
    /// The security group that applies where no other does.
    #[pulumi(stable)]
    default_security_group_id: String,
    /// Its subnets, when it was last read.
    subnet_ids: Vec<String>,
}

impl Managed for VpcNetwork {
    type Remote = vpc::Network;

    async fn describe(op: &Operation<Self>, network: vpc::Network) -> Result<Self> {
        let subnets = (op.client()).list::<vpc::ListNetworkSubnetsRequest>(&network.id);
        let mut subnet_ids: Vec<_> = subnets.await?.into_iter().map(|it| it.id).collect();
        subnet_ids.sort();
        Ok(VpcNetwork {
            args: Args {
                name: network.name,
                description: network.description,
                labels: network.labels,
                folder_id: Some(network.folder_id),
            },
            created_at: times::timestamp(network.created_at),
            default_security_group_id: network.default_security_group_id,
            subnet_ids,
        })
    }

    fn folder(&self) -> Option<&str> {
        self.args.folder_id.as_deref()
    }
}

impl Resource for VpcNetwork {
    type Inputs = Args;

    managed!(minutes = 5);

    fn check(cloud: &Cloud, check: &mut Check<Args>) {
        rules::fix_auto_name(check, Args::NAME, rules::vpc_name);
        rules::require_folder(cloud, check, Args::NAME, Args::FOLDER_ID);
    }

    async fn create(op: Operation<Self>, args: Args) -> Result<(String, Self)> {
        let request = vpc::CreateNetworkRequest {
            folder_id: op.client().folder_or(args.folder_id)?,
            name: args.name,
            description: args.description,
            labels: args.labels,
        };
        life_cycle::create(&op, request).await
    }

    async fn update(op: Operation<Self>, mut args: Args) -> Result<Self> {
        let folder = args.folder_id.take_if(|_| op.changed(Args::FOLDER_ID));
        let state = Mask::new(&op)
            .with("name", Args::NAME)
            .with("description", Args::DESCRIPTION)
            .with("labels", Args::LABELS)
            .update(|network_id, update_mask| vpc::UpdateNetworkRequest {
                network_id,
                update_mask,
                name: args.name,
                description: args.description,
                labels: args.labels,
            })
            .await?;
        let request = |network_id, destination_folder_id| vpc::MoveNetworkRequest {
            network_id,
            destination_folder_id,
        };
        life_cycle::move_to(&op, state, folder, request).await
    }
}
