//! The steps that are the same for every kind of resource that the API has a service for.

use prost::{Message, Name};
use prost_types::FieldMask;
use pulumi_provider::{Error, Field, Operation, Resource, Result};
use yandex_api::operation::Operation as CloudOperation;
use yandex_api::{Call, iam, k8s, kms, vpc};

use crate::cloud::{CallError, Cloud, Mutation, Paged, failure, paged};

/// The `status` of a cluster or a node group that is left over from a creation that failed.
pub const FAILED: &str = "failed";

/// The API's message for a kind of resource, and the requests about one.
pub trait Remote: Message + Default {
    type Get: Call<Reply = Self>;
    type Delete: Call<Reply = CloudOperation> + Name;
    type History: Paged<Item = CloudOperation>;

    fn get(id: &str) -> Self::Get;
    fn delete(id: &str) -> Self::Delete;
    /// The id of what an operation creates, if it creates one of this kind.
    fn created_by(operation: &CloudOperation) -> Option<String>;
}

macro_rules! remote {
    ($($api:ident::$kind:ident.$id:ident { $get:ident, $delete:ident, $history:ident, $created:ident })*) => {$(
        paged!($api::$history, $id => operations: CloudOperation);

        impl Remote for $api::$kind {
            type Get = $api::$get;
            type Delete = $api::$delete;
            type History = $api::$history;

            fn get(id: &str) -> Self::Get {
                $api::$get { $id: id.into() }
            }

            fn delete(id: &str) -> Self::Delete {
                $api::$delete { $id: id.into() }
            }

            fn created_by(operation: &CloudOperation) -> Option<String> {
                Some(operation.metadata.as_ref()?.to_msg::<$api::$created>().ok()?.$id)
            }
        }
    )*};
}

remote! {
    vpc::Network.network_id {
        GetNetworkRequest, DeleteNetworkRequest,
        ListNetworkOperationsRequest, CreateNetworkMetadata
    }
    vpc::Subnet.subnet_id {
        GetSubnetRequest, DeleteSubnetRequest,
        ListSubnetOperationsRequest, CreateSubnetMetadata
    }
    vpc::SecurityGroup.security_group_id {
        GetSecurityGroupRequest, DeleteSecurityGroupRequest,
        ListSecurityGroupOperationsRequest, CreateSecurityGroupMetadata
    }
    iam::ServiceAccount.service_account_id {
        GetServiceAccountRequest, DeleteServiceAccountRequest,
        ListServiceAccountOperationsRequest, CreateServiceAccountMetadata
    }
    kms::SymmetricKey.key_id {
        GetSymmetricKeyRequest, DeleteSymmetricKeyRequest,
        ListSymmetricKeyOperationsRequest, CreateSymmetricKeyMetadata
    }
    k8s::Cluster.cluster_id {
        GetClusterRequest, DeleteClusterRequest,
        ListClusterOperationsRequest, CreateClusterMetadata
    }
    k8s::NodeGroup.node_group_id {
        GetNodeGroupRequest, DeleteNodeGroupRequest,
        ListNodeGroupOperationsRequest, CreateNodeGroupMetadata
    }
}

/// A resource of ours that stands for one of the API's.
pub trait Managed: Resource<Client = Cloud> {
    type Remote: Remote;

    /// The state of the resource that the cloud describes so.
    fn describe(
        op: &Operation<Self>,
        remote: Self::Remote,
    ) -> impl Future<Output = Result<Self>> + Send;

    /// The folder of a kind that can move to another.
    fn folder(&self) -> Option<&str> {
        None
    }

    /// The `status` of a kind that outlives a failed creation.
    fn status(&self) -> &str {
        ""
    }
}

/// The items of a `Resource` that follow from its being [`Managed`].
macro_rules! managed {
    (minutes = $minutes:literal) => {
        $crate::life_cycle::stored!(minutes = $minutes);

        async fn read(op: Operation<Self>) -> Result<Option<Self>> {
            $crate::life_cycle::read(&op, op.id()).await
        }

        async fn delete(op: Operation<Self>) -> Result<()> {
            $crate::life_cycle::delete(&op).await
        }
    };
}

/// The items that every `Resource` here has.
macro_rules! stored {
    (minutes = $minutes:literal) => {
        type Client = $crate::cloud::Cloud;

        const TIMEOUT: Option<std::time::Duration> = Some(std::time::Duration::from_mins($minutes));
        const VERSION: u32 = 1;

        /// Properties without a version are not of our writing, but have the same names.
        fn upgrade(
            _: u32,
            _: pulumi_provider::Stored,
            _: &mut pulumi_provider::Properties,
        ) -> Result<()> {
            Ok(())
        }
    };
}
pub(crate) use {managed, stored};

pub async fn create<R: Managed>(
    op: &Operation<R>,
    request: impl Call<Reply = CloudOperation>,
) -> Result<(String, R)> {
    let cloud = op.client();
    let started = cloud.call(&request, Mutation::of(op)).await?;
    let Some(id) = R::Remote::created_by(&started) else {
        let text = format!("operation {} does not say what it creates", started.id);
        return Err(failure(&started).unwrap_or(Error::new(text)));
    };
    op.created(&id);
    if let Some(error) = failure(&cloud.wait(started).await?) {
        if let Ok(None) = read(op, &id).await {
            op.not_created();
        }
        return Err(error);
    }
    let state = existing(op, &id).await?;
    Ok((id, state))
}

pub async fn read<R: Managed>(op: &Operation<R>, id: &str) -> Result<Option<R>> {
    match CallError::if_found(op.client().call(&R::Remote::get(id), None).await)? {
        Some(remote) => R::describe(op, remote).await.map(Some),
        None => Ok(None),
    }
}

async fn existing<R: Managed>(op: &Operation<R>, id: &str) -> Result<R> {
    let gone = || Error::new(format!("{id} is gone; the next `pulumi up` replaces it"));
    read(op, id).await?.ok_or_else(gone)
}

/// The paths of an update's mask: only what the program changed, so that nothing else is touched.
pub struct Mask<'a, R: Resource> {
    op: &'a Operation<R>,
    paths: Vec<String>,
}

impl<'a, R: Managed> Mask<'a, R> {
    pub fn new(op: &'a Operation<R>) -> Self {
        let paths = Vec::new();
        Mask { op, paths }
    }

    /// Adds the API's `path` if the input changes.
    pub fn with<V>(mut self, path: &str, input: Field<R::Inputs, V>) -> Self {
        if self.op.changed(input) && !self.paths.iter().any(|it| it == path) {
            self.paths.push(path.into());
        }
        self
    }

    /// The same, for an input that keeps the cloud's value when it is left out, even if what holds
    /// it changes as a whole, as a secret does.
    pub fn with_if_set<V>(self, path: &str, input: Field<R::Inputs, V>) -> Self {
        match self.op.is_set(input.clone()) {
            true => self.with(path, input),
            false => self,
        }
    }

    /// Adds the API's `path` on a condition that no single input tells.
    pub fn with_if(mut self, path: &str, condition: bool) -> Self {
        self.paths.extend(condition.then(|| path.into()));
        self
    }

    /// Sends the request that `request` makes of the resource's id and this mask.
    pub async fn update<C: Call<Reply = CloudOperation>>(
        self,
        request: impl FnOnce(String, Option<FieldMask>) -> C,
    ) -> Result<R> {
        let Mask { op, paths } = self;
        wait_until_idle(op).await?;
        let mut state = existing(op, op.id()).await?;
        if state.status() == FAILED {
            let text = "its creation failed; the next `pulumi up` replaces it";
            return Err(Error::new(text));
        }
        // The API would take an empty mask for one that names every field.
        if !paths.is_empty() {
            let request = request(op.id().into(), Some(FieldMask { paths }));
            let started = op.client().call(&request, Mutation::of(op)).await?;
            op.client().finish(started).await?;
            state = existing(op, op.id()).await?;
        }
        Ok(state)
    }
}

/// Moves a resource that has just been updated to `folder`, if there is one, with the request that
/// `request` makes of its id and that folder.
pub async fn move_to<R: Managed, C: Call<Reply = CloudOperation>>(
    op: &Operation<R>,
    state: R,
    folder: Option<String>,
    request: impl FnOnce(String, String) -> C,
) -> Result<R> {
    // A subnet may be there already, since a network takes its subnets along.
    let Some(folder) = folder.filter(|it| Some(it.as_str()) != state.folder()) else {
        return Ok(state);
    };
    let request = request(op.id().into(), folder);
    let started = op.client().call(&request, Mutation::second(op)).await?;
    op.client().finish(started).await?;
    existing(op, op.id()).await
}

pub async fn delete<R: Managed>(op: &Operation<R>) -> Result<()> {
    wait_until_idle(op).await?;
    let request = R::Remote::delete(op.id());
    let exists = async { Ok(read(op, op.id()).await?.is_some()) };
    op.client().delete(request, Mutation::of(op), exists).await
}

async fn history<R: Managed>(op: &Operation<R>) -> Result<Vec<CloudOperation>> {
    let listed = op.client().list::<<R::Remote as Remote>::History>(op.id());
    Ok(CallError::if_found(listed.await)?.unwrap_or_default())
}

/// Waits for what is under way on a resource, which takes one operation at a time: work that an
/// earlier run gave up waiting for, say, or the cloud's own maintenance.
async fn wait_until_idle<R: Managed>(op: &Operation<R>) -> Result<()> {
    for running in history(op).await?.into_iter().filter(|it| !it.done) {
        let status = format!("waiting for operation {}", running.id);
        op.status(status).await;
        CallError::if_found(op.client().wait(running).await)?;
    }
    Ok(())
}

/// Whether the creation of the resource failed, and nobody has tried anything but deleting it
/// since. Ask only about one that does not work.
pub async fn never_worked<R: Managed>(op: &Operation<R>) -> Result<bool> {
    // One that was ever seen whole is in use, and must not be replaced for being unhealthy.
    let is_unfinished = |last: R| [FAILED, "provisioning"].contains(&last.status());
    if !op.is_resuming() && !op.state().is_ok_and(is_unfinished) {
        return Ok(false);
    }
    let deletion = <R::Remote as Remote>::Delete::type_url().replace("Request", "Metadata");
    let mut operations = history(op).await?;
    operations.retain(|it| (it.metadata.as_ref()).is_none_or(|it| it.type_url != deletion));
    Ok(matches!(&operations[..],
        [only] if R::Remote::created_by(only).is_some() && failure(only).is_some()))
}
