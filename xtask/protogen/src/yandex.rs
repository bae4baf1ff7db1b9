//! Yandex Cloud's API: only the methods that we call, and the messages that those need.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use prost_build::{Config, Service, ServiceGenerator};
use prost_types::{DescriptorProto, FileDescriptorProto};

pub const SOURCE: &str = "Yandex Cloud's API (MIT, YANDEX LLC)";

const LIFE_CYCLE: &[&str] = &["Get", "Create", "Update", "Delete", "ListOperations"];

/// Services, under `yandex.cloud`, and their methods.
const METHODS: [(&str, &[&str]); 14] = [
    ("endpoint.ApiEndpointService", &["List"]),
    ("iam.v1.IamTokenService", &["Create"]),
    ("iam.v1.ServiceAccountService", LIFE_CYCLE),
    ("k8s.v1.ClusterService", LIFE_CYCLE),
    ("k8s.v1.NodeGroupService", LIFE_CYCLE),
    ("kms.v1.SymmetricKeyService", LIFE_CYCLE),
    ("operation.OperationService", &["Get"]),
    (
        "resourcemanager.v1.FolderService",
        &["ListAccessBindings", "UpdateAccessBindings"],
    ),
    ("vpc.v1.NetworkService", LIFE_CYCLE),
    ("vpc.v1.NetworkService", &["ListSubnets", "Move"]),
    ("vpc.v1.SecurityGroupService", LIFE_CYCLE),
    ("vpc.v1.SecurityGroupService", &["Move"]),
    ("vpc.v1.SubnetService", LIFE_CYCLE),
    ("vpc.v1.SubnetService", &["Move"]),
];

/// A result of an operation that no method's signature mentions.
const PACKED: &str = ".yandex.cloud.access.AccessBindingsOperationResult";

pub fn prepare(
    mut files: Vec<FileDescriptorProto>,
    config: &mut Config,
) -> Result<Vec<FileDescriptorProto>> {
    let roots = keep_methods(&mut files)?;
    keep_types(&mut files, roots);
    files.retain(|file| file.message_type.len() + file.enum_type.len() + file.service.len() > 0);
    config
        .service_generator(Box::new(Calls))
        .enable_type_names()
        .type_name_domain(["."], "type.googleapis.com")
        .skip_debug([
            ".yandex.cloud.iam.v1.CreateIamTokenRequest",
            ".yandex.cloud.iam.v1.CreateIamTokenResponse",
        ]);
    Ok(files)
}

/// Drops the other methods, and returns the names of the messages that ours exchange.
fn keep_methods(files: &mut [FileDescriptorProto]) -> Result<Vec<String>> {
    let mut wanted = BTreeSet::new();
    for (service, methods) in METHODS {
        wanted.extend((methods.iter()).map(|method| format!("yandex.cloud.{service}.{method}")));
    }
    let mut roots = vec![PACKED.to_owned()];
    for file in files {
        let package = file.package().to_owned();
        for service in &mut file.service {
            let prefix = format!("{package}.{}", service.name());
            (service.method).retain(|method| wanted.remove(&format!("{prefix}.{}", method.name())));
            for method in &service.method {
                let (input, output) = (method.input_type(), method.output_type());
                roots.extend([input.to_owned(), output.to_owned()]);
                // What the method's operation says about itself, if it starts one.
                roots.push(input.replace("Request", "Metadata"));
            }
        }
        file.service.retain(|service| !service.method.is_empty());
    }
    ensure!(wanted.is_empty(), "the descriptor set lacks {wanted:?}");
    Ok(roots)
}

/// Drops each top-level message and enum that the roots do not need, at any remove.
fn keep_types(files: &mut [FileDescriptorProto], mut pending: Vec<String>) {
    let mut uses = BTreeMap::new();
    for file in files.iter() {
        for message in &file.message_type {
            let name = format!(".{}.{}", file.package(), message.name());
            uses.insert(name, mentions(message));
        }
    }
    let mut wanted = BTreeSet::new();
    while let Some(name) = pending.pop() {
        // A nested type needs the one that holds it.
        pending.extend(name.rsplit_once('.').map(|(outer, _)| outer.to_owned()));
        pending.extend(uses.remove(&name).unwrap_or_default());
        wanted.insert(name);
    }
    for file in files {
        let package = file.package().to_owned();
        let is_wanted = |name: &str| wanted.contains(&format!(".{package}.{name}"));
        file.message_type.retain(|it| is_wanted(it.name()));
        file.enum_type.retain(|it| is_wanted(it.name()));
    }
}

fn mentions(message: &DescriptorProto) -> Vec<String> {
    let fields = message.field.iter().filter_map(|it| it.type_name.clone());
    let nested = message.nested_type.iter().flat_map(mentions);
    fields.chain(nested).collect()
}

/// Ties each request to its path and its reply. A client and a server for each service would take
/// far longer to compile than one of each that carries bytes.
struct Calls;

impl ServiceGenerator for Calls {
    fn generate(&mut self, service: Service, code: &mut String) {
        for method in &service.methods {
            code.push_str(&format!(
                "impl crate::Call for {} {{ type Reply = {}; const PATH: &str = \"/{}.{}/{}\"; }}",
                method.input_type,
                method.output_type,
                service.package,
                service.proto_name,
                method.proto_name,
            ));
        }
    }
}
