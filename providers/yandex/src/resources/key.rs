//! `KmsSymmetricKey`.

use pulumi_provider::{Check, Diff, Error, Object, Operation, Resource, Result};
use yandex_api::kms::{self, SymmetricAlgorithm};

use crate::cloud::Cloud;
use crate::life_cycle::{self, Managed, Mask, managed};
use crate::rules::{self, Checked, Labels};
use crate::times;

#[derive(Object)]
pub struct Args {
    /// Its name.
    #[pulumi(auto_name(max = 100), check = rules::at_most::<100>)]
    name: String,
    /// What it is for.
    #[pulumi(default, check = rules::at_most::<1024>)]
    description: String,
    /// Its labels.
    #[pulumi(default, check = rules::labels)]
    labels: Labels,
    /// Its folder: the provider's, unless set.
    #[pulumi(computed, replace)]
    folder_id: Option<String>,
    /// The algorithm of its new versions: `AES_128`, `AES_192`, `AES_256`, `AES_256_HSM` or
    /// `GOST_R_3412_2015_K`.
    #[pulumi(default = "AES_128", check = algorithm)]
    default_algorithm: String,
    /// How often it gets a new version, such as `8760h`. Never, unless set.
    #[pulumi(check = period)]
    rotation_period: Option<String>,
}

fn algorithm(name: &str) -> Checked {
    let all = (1..).map_while(|number| SymmetricAlgorithm::try_from(number).ok());
    rules::one_of(name, &all.map(|it| it.as_str_name()).collect::<Vec<_>>())
}

fn period(text: &str) -> Checked {
    times::duration(text).map(drop)
}

impl Args {
    fn algorithm(&self) -> i32 {
        let algorithm = SymmetricAlgorithm::from_str_name(&self.default_algorithm);
        algorithm.unwrap_or_default().into()
    }

    fn period(&self) -> Result<Option<prost_types::Duration>> {
        let period = self.rotation_period.as_deref().map(times::duration);
        period.transpose().map_err(Error::new)
    }
}

/// A key that encrypts, such as a cluster's secrets. What it encrypted is lost when it is deleted
/// or replaced, so give it the option `protect`. Import one by its id.
#[derive(Object)]
#[pulumi(token = "yandex:index/kmsSymmetricKey:KmsSymmetricKey")]
pub struct KmsSymmetricKey {
    #[pulumi(flatten)]
    args: Args,
    /// When it was created.
    #[pulumi(stable)]
    created_at: String,
    /// When it last got a new version, or nothing.
    rotated_at: String,
    /// Such as `active`.
    status: String,
}

impl Managed for KmsSymmetricKey {
    type Remote = kms::SymmetricKey;

    async fn describe(_: &Operation<Self>, key: kms::SymmetricKey) -> Result<Self> {
        let period = key.rotation_period.map(times::duration_text);
        Ok(KmsSymmetricKey {
            created_at: times::timestamp(key.created_at),
            rotated_at: times::timestamp(key.rotated_at),
            status: key.status().as_str_name().to_lowercase(),
            args: Args {
                default_algorithm: key.default_algorithm().as_str_name().into(),
                rotation_period: period.and_then(rules::non_empty),
                name: key.name,
                description: key.description,
                labels: key.labels,
                folder_id: Some(key.folder_id),
            },
        })
    }
}

impl Resource for KmsSymmetricKey {
    type Inputs = Args;

    managed!(minutes = 5);

    fn check(cloud: &Cloud, check: &mut Check<Args>) {
        rules::require_folder(cloud, check, Args::NAME, Args::FOLDER_ID);
        rules::normalize(check, Args::ROTATION_PERIOD, |text| {
            times::duration(text).ok().map(times::duration_text)
        });
    }

    fn diff(diff: &mut Diff<Self>) {
        // Only a move to another folder replaces a key, and there its name is free.
        diff.delete_before_replace(false);
    }

    async fn create(op: Operation<Self>, args: Args) -> Result<(String, Self)> {
        let request = kms::CreateSymmetricKeyRequest {
            default_algorithm: args.algorithm(),
            rotation_period: args.period()?,
            folder_id: op.client().folder_or(args.folder_id)?,
            name: args.name,
            description: args.description,
            labels: args.labels,
            ..Default::default()
        };
        life_cycle::create(&op, request).await
    }

    async fn update(op: Operation<Self>, args: Args) -> Result<Self> {
        let (default_algorithm, rotation_period) = (args.algorithm(), args.period()?);
        Mask::new(&op)
            .with("name", Args::NAME)
            .with("description", Args::DESCRIPTION)
            .with("labels", Args::LABELS)
            .with("default_algorithm", Args::DEFAULT_ALGORITHM)
            .with("rotation_period", Args::ROTATION_PERIOD)
            .update(|key_id, update_mask| kms::UpdateSymmetricKeyRequest {
                key_id,
                update_mask,
                name: args.name,
                description: args.description,
                labels: args.labels,
                default_algorithm,
                rotation_period,
                ..Default::default()
            })
            .await
    }
}
