//! The symmetric keys of KMS.

use yandex_api::kms::*;

use crate::yandex::cloud::{Cloud, Result, Work, ensure, now};
use crate::yandex::mask::{Mask, masked};

impl Cloud {
    pub fn create_key(&mut self, request: CreateSymmetricKeyRequest) -> Result<Work> {
        let id = self.new_id("abj");
        let key = SymmetricKey {
            primary_version: Some(SymmetricKeyVersion {
                id: self.new_id("abj"),
                key_id: id.clone(),
                status: symmetric_key_version::Status::Active.into(),
                algorithm: request.default_algorithm,
                created_at: now(),
                primary: true,
                ..Default::default()
            }),
            id,
            folder_id: request.folder_id,
            created_at: now(),
            name: request.name,
            description: request.description,
            labels: request.labels,
            default_algorithm: request.default_algorithm,
            rotation_period: request.rotation_period,
            deletion_protection: request.deletion_protection,
            ..Default::default()
        };
        Ok(Work::Create(key.into()))
    }

    pub fn update_key(&mut self, request: UpdateSymmetricKeyRequest) -> Result<Work> {
        let mut key: SymmetricKey = self.get(&request.key_id)?;
        let mut mask = Mask::new(request.update_mask);
        masked!(mask, key, request: name, description, labels, status);
        masked!(mask, key, request: default_algorithm, rotation_period, deletion_protection);
        mask.finish()?;
        ensure(key.default_algorithm != 0, "default_algorithm is not set")?;
        Ok(Work::Update(key.into()))
    }

    pub fn delete_key(&mut self, request: DeleteSymmetricKeyRequest) -> Result<Work> {
        let key: SymmetricKey = self.get(&request.key_id)?;
        match key.deletion_protection {
            true => Err(tonic::Status::failed_precondition("the key is protected")),
            false => Ok(Work::Delete(key.id)),
        }
    }
}
