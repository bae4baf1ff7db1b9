//! `ResourcemanagerFolderIamMember`. It sends changes, never a folder's whole policy, so it cannot
//! undo what someone else grants at the same time.

use std::time::Duration;

use pulumi_provider::{Diff, Error, Object, Operation, Resource, Result};
use yandex_api::access::{self, AccessBinding, AccessBindingAction};

use crate::cloud::{CallError, Cloud, Mutation, failure, paged};
use crate::life_cycle::stored;
use crate::rules::{self, Checked};

paged!(access::ListAccessBindingsRequest, resource_id => access_bindings: AccessBinding);

/// One role of one member in a folder. Other members and roles are left alone. Import one by
/// `FOLDER ROLE MEMBER`, with spaces, commas or slashes between.
#[derive(Object)]
#[pulumi(token = "yandex:index/resourcemanagerFolderIamMember:ResourcemanagerFolderIamMember")]
pub struct ResourcemanagerFolderIamMember {
    /// The folder.
    #[pulumi(replace, check = word)]
    folder_id: String,
    /// The role, such as `editor`.
    #[pulumi(replace, check = word)]
    role: String,
    /// Who has the role, as `TYPE:ID`: `serviceAccount:ID`, `userAccount:ID`, `federatedUser:ID`,
    /// `group:ID` or `system:allUsers`, say.
    #[pulumi(replace, check = member)]
    member: String,
    /// Seconds to wait after the role is granted, for it to reach every service.
    #[pulumi(write_only)]
    sleep_after: Option<u16>,
}

const SEPARATORS: [char; 3] = ['/', ' ', ','];

fn word(text: &str) -> Checked {
    let is_word = !text.is_empty() && !text.contains(SEPARATORS);
    rules::require(is_word, "must be one word")?;
    rules::at_most::<64>(text)
}

fn member(text: &str) -> Checked {
    let (kind, id) = text.split_once(':').unwrap_or_default();
    let is_valid = [kind, id].iter().all(|it| (1..=100).contains(&it.len()));
    rules::require(is_valid, "must be TYPE:ID, such as serviceAccount:aje123")
}

impl ResourcemanagerFolderIamMember {
    fn from_id(id: &str) -> Result<Self> {
        match id.splitn(3, SEPARATORS).collect::<Vec<_>>()[..] {
            [folder, role, who] if word(folder).and(word(role)).and(member(who)).is_ok() => {
                Ok(Self {
                    folder_id: folder.into(),
                    role: role.into(),
                    member: who.into(),
                    sleep_after: None,
                })
            }
            _ => Err(Error::new(format!(
                "{id:?} is not the id of a folder's member: write `FOLDER ROLE TYPE:ID`"
            ))),
        }
    }

    fn id(&self) -> String {
        format!("{}/{}/{}", self.folder_id, self.role, self.member)
    }

    fn binding(&self) -> AccessBinding {
        let (kind, id) = self.member.split_once(':').unwrap_or_default();
        AccessBinding {
            role_id: self.role.clone(),
            subject: Some(access::Subject {
                id: id.into(),
                r#type: kind.into(),
            }),
        }
    }

    async fn exists(&self, cloud: &Cloud) -> Result<bool> {
        let listed = cloud.list::<access::ListAccessBindingsRequest>(&self.folder_id);
        let bindings = CallError::if_found(listed.await)?.unwrap_or_default();
        Ok(bindings.contains(&self.binding()))
    }

    fn request(&self, action: AccessBindingAction) -> access::UpdateAccessBindingsRequest {
        access::UpdateAccessBindingsRequest {
            resource_id: self.folder_id.clone(),
            access_binding_deltas: vec![access::AccessBindingDelta {
                action: action.into(),
                access_binding: Some(self.binding()),
            }],
        }
    }
}

impl Resource for ResourcemanagerFolderIamMember {
    type Inputs = Self;

    stored!(minutes = 30);

    fn diff(diff: &mut Diff<Self>) {
        // Granting the same role again does nothing, so taking the old away must come first.
        let fields = [Self::FOLDER_ID, Self::ROLE, Self::MEMBER];
        let is_same = !fields.into_iter().any(|field| diff.changed(field));
        diff.delete_before_replace(is_same);
    }

    async fn create(op: Operation<Self>, grant: Self) -> Result<(String, Self)> {
        let request = grant.request(AccessBindingAction::Add);
        let lock = op.client().lock_folder(&grant.folder_id).await;
        let started = op.client().call(&request, Mutation::of(&op)).await?;
        op.created(grant.id());
        if let Some(error) = failure(&op.client().wait(started).await?) {
            op.not_created();
            return Err(error);
        }
        drop(lock);
        let pause = Duration::from_secs(grant.sleep_after.unwrap_or(0).into());
        op.sleep(pause).await?;
        Ok((grant.id(), grant))
    }

    async fn read(op: Operation<Self>) -> Result<Option<Self>> {
        let grant = Self::from_id(op.id())?;
        op.set_id(grant.id());
        Ok(grant.exists(op.client()).await?.then_some(grant))
    }

    /// Only `sleepAfter` can have changed.
    async fn update(_: Operation<Self>, grant: Self) -> Result<Self> {
        Ok(grant)
    }

    async fn delete(op: Operation<Self>) -> Result<()> {
        let (cloud, grant) = (op.client(), Self::from_id(op.id())?);
        let request = grant.request(AccessBindingAction::Remove);
        let _lock = cloud.lock_folder(&grant.folder_id).await;
        (cloud.delete(request, Mutation::of(&op), grant.exists(cloud))).await
    }
}
