//! The kinds of resource, and what they have in common.

use prost::{Message, Name};
use prost_types::Any;
use yandex_api::{iam, k8s, kms, vpc};

/// The message of one kind of resource.
pub trait Kind: Clone + Into<Resource> {
    const KIND: &str;
    fn of(resource: &Resource) -> Option<&Self>;
}

macro_rules! kinds {
    ($($service:ident::$kind:ident in $scope:ident),*) => {
        /// A resource, as the API's own message.
        #[derive(Clone, Debug, PartialEq)]
        #[allow(clippy::large_enum_variant)]
        pub enum Resource {
            $(#[doc = concat!("A `", stringify!($kind), "`.")] $kind($service::$kind)),*
        }

        impl Resource {
            pub(crate) fn kind(&self) -> &'static str {
                match self { $(Self::$kind(_) => stringify!($kind)),* }
            }
            pub(crate) fn id(&self) -> &str {
                match self { $(Self::$kind(it) => &it.id),* }
            }
            pub(crate) fn name(&self) -> &str {
                match self { $(Self::$kind(it) => &it.name),* }
            }
            /// The id of the folder or the cluster in which its name is unique.
            pub(crate) fn scope(&self) -> &str {
                match self { $(Self::$kind(it) => &it.$scope),* }
            }
            pub(crate) fn description_mut(&mut self) -> &mut String {
                match self { $(Self::$kind(it) => &mut it.description),* }
            }
            pub(crate) fn pack(&self) -> Any {
                match self { $(Self::$kind(it) => pack(it)),* }
            }
        }

        $(impl From<$service::$kind> for Resource {
            fn from(it: $service::$kind) -> Self {
                Self::$kind(it)
            }
        }

        impl Kind for $service::$kind {
            const KIND: &str = stringify!($kind);
            fn of(resource: &Resource) -> Option<&Self> {
                match resource {
                    Resource::$kind(it) => Some(it),
                    _ => None,
                }
            }
        })*
    };
}

kinds!(
    vpc::Network in folder_id,
    vpc::Subnet in folder_id,
    vpc::SecurityGroup in folder_id,
    iam::ServiceAccount in folder_id,
    kms::SymmetricKey in folder_id,
    k8s::Cluster in folder_id,
    k8s::NodeGroup in cluster_id
);

pub fn pack<M: Message + Name>(message: &M) -> Any {
    Any {
        type_url: M::type_url(),
        value: message.encode_to_vec(),
    }
}

/// Where a resource is in its life.
#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Creating,
    Ready,
    /// Its creation failed.
    Broken,
}

impl Resource {
    /// The resources that must exist for this one to, each with its kind.
    pub(crate) fn references(&self) -> Vec<(&'static str, &String)> {
        let mut all = Vec::new();
        match self {
            Self::Network(_) | Self::ServiceAccount(_) | Self::SymmetricKey(_) => {}
            Self::Subnet(it) => all.push(("Network", &it.network_id)),
            Self::SecurityGroup(it) => {
                all.push(("Network", &it.network_id));
                for rule in &it.rules {
                    if let Some(vpc::security_group_rule::Target::SecurityGroupId(id)) =
                        &rule.target
                    {
                        all.push(("SecurityGroup", id));
                    }
                }
            }
            Self::Cluster(it) => {
                all.push(("Network", &it.network_id));
                all.push(("ServiceAccount", &it.service_account_id));
                all.push(("ServiceAccount", &it.node_service_account_id));
                all.extend((it.kms_provider.iter()).map(|kms| ("SymmetricKey", &kms.key_id)));
                if let Some(master) = &it.master {
                    all.extend((master.locations.iter()).map(|at| ("Subnet", &at.subnet_id)));
                    all.extend((master.security_group_ids.iter()).map(|id| ("SecurityGroup", id)));
                }
            }
            Self::NodeGroup(it) => {
                all.push(("Cluster", &it.cluster_id));
                let template = it.node_template.iter();
                for card in template.flat_map(|it| &it.network_interface_specs) {
                    all.extend(card.subnet_ids.iter().map(|id| ("Subnet", id)));
                    all.extend((card.security_group_ids.iter()).map(|id| ("SecurityGroup", id)));
                }
            }
        }
        all
    }

    pub(crate) fn enter(&mut self, phase: Phase) {
        fn by<T: Into<i32>>(phase: Phase, [creating, ready, broken]: [T; 3]) -> i32 {
            match phase {
                Phase::Creating => creating.into(),
                Phase::Ready => ready.into(),
                Phase::Broken => broken.into(),
            }
        }
        match self {
            Self::Network(_) | Self::Subnet(_) => {}
            Self::SecurityGroup(it) => {
                use vpc::security_group::Status::*;
                it.status = by(phase, [Creating, Active, Unspecified]);
            }
            Self::ServiceAccount(it) => {
                use iam::service_account::Status::*;
                it.status = by(phase, [Creating, Active, Unspecified]);
            }
            Self::SymmetricKey(it) => {
                use kms::symmetric_key::Status::*;
                it.status = by(phase, [Creating, Active, Unspecified]);
            }
            Self::Cluster(it) => {
                use k8s::cluster::{Health::*, Status::*};
                it.status = by(phase, [Provisioning, Running, Stopped]);
                it.health = by(phase, [Unhealthy, Healthy, Unhealthy]);
            }
            Self::NodeGroup(it) => {
                use k8s::node_group::Status::*;
                it.status = by(phase, [Provisioning, Running, Stopped]);
            }
        }
    }
}
