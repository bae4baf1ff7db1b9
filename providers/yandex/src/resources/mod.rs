//! The resources. Each type is a resource's state, and its `Args` are its inputs.

mod cluster;
mod folder_member;
mod key;
mod network;
mod node_group;
mod security_group;
mod security_rule;
mod service_account;
mod subnet;

pub use cluster::KubernetesCluster;
pub use folder_member::ResourcemanagerFolderIamMember;
pub use key::KmsSymmetricKey;
pub use network::VpcNetwork;
pub use node_group::KubernetesNodeGroup;
pub use security_group::VpcSecurityGroup;
pub use service_account::IamServiceAccount;
pub use subnet::VpcSubnet;
