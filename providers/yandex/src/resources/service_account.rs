//! `IamServiceAccount`.

use pulumi_provider::{Check, Object, Operation, Resource, Result};
use yandex_api::iam;

use crate::cloud::Cloud;
use crate::life_cycle::{self, Managed, Mask, managed};
use crate::{rules, times};

#[derive(Object)]
pub struct Args {
    /// Its name, which is unique in its cloud.
    #[pulumi(auto_name(max = 63), check = rules::account_name)]
    name: String,
    /// What it is for.
    #[pulumi(default, check = rules::description)]
    description: String,
    /// Its folder: the provider's, unless set.
    #[pulumi(computed, replace)]
    folder_id: Option<String>,
}

/// An identity for a program, such as a cluster or its nodes. Import one by its id.
#[derive(Object)]
#[pulumi(token = "yandex:index/iamServiceAccount:IamServiceAccount")]
pub struct IamServiceAccount {
    #[pulumi(flatten)]
    args: Args,
    /// When it was created.
    #[pulumi(stable)]
    created_at: String,
}

impl Managed for IamServiceAccount {
    type Remote = iam::ServiceAccount;

    async fn describe(_: &Operation<Self>, account: iam::ServiceAccount) -> Result<Self> {
        Ok(IamServiceAccount {
            args: Args {
                name: account.name,
                description: account.description,
                folder_id: Some(account.folder_id),
            },
            created_at: times::timestamp(account.created_at),
        })
    }
}

impl Resource for IamServiceAccount {
    type Inputs = Args;

    managed!(minutes = 5);

    fn check(cloud: &Cloud, check: &mut Check<Args>) {
        rules::fix_auto_name(check, Args::NAME, rules::account_name);
        rules::require_folder(cloud, check, Args::NAME, Args::FOLDER_ID);
    }

    async fn create(op: Operation<Self>, args: Args) -> Result<(String, Self)> {
        let request = iam::CreateServiceAccountRequest {
            folder_id: op.client().folder_or(args.folder_id)?,
            name: args.name,
            description: args.description,
            ..Default::default()
        };
        life_cycle::create(&op, request).await
    }

    async fn update(op: Operation<Self>, args: Args) -> Result<Self> {
        Mask::new(&op)
            .with("name", Args::NAME)
            .with("description", Args::DESCRIPTION)
            .update(
                |service_account_id, update_mask| iam::UpdateServiceAccountRequest {
                    service_account_id,
                    update_mask,
                    name: args.name,
                    description: args.description,
                    ..Default::default()
                },
            )
            .await
    }
}
