//! `VpcSecurityGroup`.

use pulumi_provider::{Check, Object, Operation, Preview, Resource, Result};
use yandex_api::vpc;

use super::security_rule::{Egress, Ingress};
use crate::cloud::Cloud;
use crate::life_cycle::{self, Managed, Mask, managed};
use crate::rules::{self, Labels};
use crate::times;

#[derive(Object)]
pub struct Args {
    /// Its name, which is unique in its folder.
    #[pulumi(auto_name(max = 63), check = rules::vpc_name)]
    name: String,
    /// What it is for.
    #[pulumi(default, check = rules::description)]
    description: String,
    /// Its labels.
    #[pulumi(default, check = rules::wide_labels)]
    labels: Labels,
    /// Its folder: the provider's, unless set. A change moves it.
    #[pulumi(computed)]
    folder_id: Option<String>,
    /// Its network.
    #[pulumi(replace)]
    network_id: String,
    /// All the traffic that may come in.
    #[pulumi(default, unordered)]
    ingresses: Vec<Ingress>,
    /// All the traffic that may go out.
    #[pulumi(default, unordered)]
    egresses: Vec<Egress>,
}

impl Args {
    fn rules(&self) -> Vec<vpc::SecurityGroupRuleSpec> {
        let egresses = self.egresses.iter().map(Egress::to_api);
        (self.ingresses.iter().map(Ingress::to_api).chain(egresses)).collect()
    }
}

/// A firewall. It lets through only what its rules allow. Import one by its id.
#[derive(Object)]
#[pulumi(token = "yandex:index/vpcSecurityGroup:VpcSecurityGroup")]
pub struct VpcSecurityGroup {
    #[pulumi(flatten)]
    args: Args,
    /// When it was created.
    #[pulumi(stable)]
    created_at: String,
    /// Such as `ACTIVE`.
    status: String,
}

impl Managed for VpcSecurityGroup {
    type Remote = vpc::SecurityGroup;

    async fn describe(_: &Operation<Self>, mut group: vpc::SecurityGroup) -> Result<Self> {
        group.rules.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(VpcSecurityGroup {
            created_at: times::timestamp(group.created_at),
            status: group.status().as_str_name().into(),
            args: Args {
                name: group.name,
                description: group.description,
                labels: group.labels,
                folder_id: Some(group.folder_id),
                network_id: group.network_id,
                ingresses: Ingress::from_api(&group.rules),
                egresses: Egress::from_api(&group.rules),
            },
        })
    }

    fn folder(&self) -> Option<&str> {
        self.args.folder_id.as_deref()
    }
}

impl Resource for VpcSecurityGroup {
    type Inputs = Args;

    managed!(minutes = 5);

    fn check(cloud: &Cloud, check: &mut Check<Args>) {
        rules::fix_auto_name(check, Args::NAME, rules::vpc_name);
        rules::require_folder(cloud, check, Args::NAME, Args::FOLDER_ID);
        Ingress::normalize(check, Args::INGRESSES);
        Egress::normalize(check, Args::EGRESSES);
    }

    fn preview(preview: &mut Preview<Self>) {
        // A change in one direction gives the rules of the other new ids too.
        preview.unknown(Self::ARGS.then(Args::INGRESSES));
        preview.unknown(Self::ARGS.then(Args::EGRESSES));
    }

    async fn create(op: Operation<Self>, args: Args) -> Result<(String, Self)> {
        let request = vpc::CreateSecurityGroupRequest {
            rule_specs: args.rules(),
            folder_id: op.client().folder_or(args.folder_id)?,
            name: args.name,
            description: args.description,
            labels: args.labels,
            network_id: args.network_id,
        };
        life_cycle::create(&op, request).await
    }

    async fn update(op: Operation<Self>, mut args: Args) -> Result<Self> {
        let folder = args.folder_id.take_if(|_| op.changed(Args::FOLDER_ID));
        let state = Mask::new(&op)
            .with("name", Args::NAME)
            .with("description", Args::DESCRIPTION)
            .with("labels", Args::LABELS)
            .with("rule_specs", Args::INGRESSES)
            .with("rule_specs", Args::EGRESSES)
            .update(
                |security_group_id, update_mask| vpc::UpdateSecurityGroupRequest {
                    security_group_id,
                    update_mask,
                    rule_specs: args.rules(),
                    name: args.name,
                    description: args.description,
                    labels: args.labels,
                },
            )
            .await?;
        let request = |security_group_id, destination_folder_id| vpc::MoveSecurityGroupRequest {
            security_group_id,
            destination_folder_id,
        };
        life_cycle::move_to(&op, state, folder, request).await
    }
}
