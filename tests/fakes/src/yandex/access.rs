//! Service accounts, and who has which role in a folder.

use prost_types::Any;
use yandex_api::access::*;
use yandex_api::iam::*;

use crate::yandex::cloud::{self, Cloud, Result, Work, ensure, now};
use crate::yandex::mask::{Mask, masked};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Binding {
    pub folder: String,
    pub role: String,
    pub kind: String,
    pub subject: String,
}

impl Binding {
    pub fn id(&self) -> String {
        let Self { folder, role, .. } = self;
        format!("{folder}/{role}/{}:{}", self.kind, self.subject)
    }

    fn message(&self) -> AccessBinding {
        AccessBinding {
            role_id: self.role.clone(),
            subject: Some(Subject {
                id: self.subject.clone(),
                r#type: self.kind.clone(),
            }),
        }
    }
}

impl Cloud {
    pub fn create_account(&mut self, request: CreateServiceAccountRequest) -> Result<Work> {
        let account = ServiceAccount {
            id: self.new_id("aje"),
            folder_id: request.folder_id,
            created_at: now(),
            name: request.name,
            description: request.description,
            labels: request.labels,
            expires_at: request.expires_at,
            ..Default::default()
        };
        Ok(Work::Create(account.into()))
    }

    pub fn update_account(&mut self, request: UpdateServiceAccountRequest) -> Result<Work> {
        let mut account: ServiceAccount = self.get(&request.service_account_id)?;
        let mut mask = Mask::new(request.update_mask);
        masked!(mask, account, request: name, description, labels, expires_at);
        mask.finish()?;
        Ok(Work::Update(account.into()))
    }

    pub fn list_bindings(
        &mut self,
        request: ListAccessBindingsRequest,
    ) -> Result<ListAccessBindingsResponse> {
        cloud::folder(&request.resource_id)?;
        let ours = (self.bindings.iter()).filter(|it| it.folder == request.resource_id);
        let all = ours.map(Binding::message).collect();
        let (access_bindings, next_page_token) =
            cloud::page(all, request.page_size, &request.page_token)?;
        Ok(ListAccessBindingsResponse {
            access_bindings,
            next_page_token,
        })
    }

    pub fn update_bindings(&mut self, request: UpdateAccessBindingsRequest) -> Result<Work> {
        cloud::folder(&request.resource_id)?;
        let mut deltas = Vec::new();
        for delta in request.access_binding_deltas {
            let adds = delta.action() == AccessBindingAction::Add;
            let binding = delta.access_binding.unwrap_or_default();
            let subject = binding.subject.unwrap_or_default();
            match subject.r#type.as_str() {
                "serviceAccount" => drop(self.get::<ServiceAccount>(&subject.id)?),
                "userAccount" | "federatedUser" | "group" | "system" => {}
                other => ensure(false, format!("{other:?} is no type of subject"))?,
            }
            let binding = Binding {
                folder: request.resource_id.clone(),
                role: binding.role_id,
                kind: subject.r#type,
                subject: subject.id,
            };
            deltas.push((adds, binding));
        }
        Ok(Work::Bind(request.resource_id, deltas))
    }

    pub fn bind(&mut self, deltas: Vec<(bool, Binding)>) -> Any {
        let mut effective_deltas = Vec::new();
        for (adds, binding) in deltas {
            let access_binding = Some(binding.message());
            let (action, changed) = match adds {
                true => (AccessBindingAction::Add, self.bindings.insert(binding)),
                false => (AccessBindingAction::Remove, self.bindings.remove(&binding)),
            };
            effective_deltas.extend(changed.then(|| AccessBindingDelta {
                action: action.into(),
                access_binding,
            }));
        }
        crate::yandex::resource::pack(&AccessBindingsOperationResult { effective_deltas })
    }
}
