//! Pulumi's protocol: whole files, with tonic's clients and servers.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use prost_build::Config;
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{DescriptorProto, FileDescriptorProto};

/// The protocols that we speak. What they import is generated too.
const ROOTS: [&str; 8] = [
    "pulumi/analyzer.proto",
    "pulumi/callback.proto",
    "pulumi/codegen/loader.proto",
    "pulumi/engine.proto",
    "pulumi/language.proto",
    "pulumi/provider.proto",
    "pulumi/resource.proto",
    "pulumi/testing/language.proto",
];

pub const SOURCE: &str = "Pulumi's protocol (Apache-2.0, Pulumi Corporation)";

pub fn prepare(
    files: Vec<FileDescriptorProto>,
    config: &mut Config,
) -> Result<Vec<FileDescriptorProto>> {
    let mut files = reachable(files)?;
    for file in &mut files {
        file.message_type.iter_mut().for_each(values_as_bytes);
    }
    let services = tonic_prost_build::configure().generate_default_stubs(true);
    config
        .service_generator(services.service_generator())
        // Messages carry secrets in the clear.
        .skip_debug(["."]);
    Ok(files)
}

/// The roots and the files of Pulumi's that they import, at any remove.
fn reachable(mut files: Vec<FileDescriptorProto>) -> Result<Vec<FileDescriptorProto>> {
    let mut wanted = BTreeSet::new();
    let mut pending = ROOTS.map(str::to_owned).to_vec();
    while let Some(name) = pending.pop() {
        let file = files.iter().find(|file| file.name() == name);
        let file = file.with_context(|| format!("the descriptor set lacks {name}"))?;
        if name.starts_with("pulumi/") && wanted.insert(name) {
            pending.extend(file.dependency.iter().cloned());
        }
    }
    files.retain(|file| wanted.contains(file.name()));
    Ok(files)
}

/// Turns each `Struct` and `Value` into bytes, which is the same on the wire, so that
/// `pulumi_value::wire` reads them and prost's limit on nesting never applies.
fn values_as_bytes(message: &mut DescriptorProto) {
    let is_map_entry = message.options.as_ref().is_some_and(|o| o.map_entry());
    for field in &mut message.field {
        if let ".google.protobuf.Struct" | ".google.protobuf.Value" = field.type_name() {
            field.set_type(Type::Bytes);
            field.type_name = None;
            // An absent message differs from an empty one.
            if field.label() != Label::Repeated && field.oneof_index.is_none() && !is_map_entry {
                field.proto3_optional = Some(true);
            }
        }
    }
    message.nested_type.iter_mut().for_each(values_as_bytes);
}
