//! Requests and replies as the messages of Pulumi's protocol.
//!
//! The field numbers are those of `pulumirpc`. They are written out here because a protobuf crate
//! and its derive would double a program's cold build; the tests decode each message with prost.

use std::collections::BTreeMap;

use pulumi_value::Properties;
use pulumi_value::wire::{self, Field, Reader, WireError, Writer};

use super::{
    AliasSpec, Invocation, Position, Registration, Reply, Request, Settings, Target, Urns,
};
use crate::sdk::Package;

/// Where the parts of a [`Reply`] are in one response message. Zero means nowhere.
#[derive(Clone, Copy, Default)]
pub(super) struct Layout {
    urn: u64,
    id: u64,
    properties: u64,
    dependencies: u64,
    failures: u64,
    /// Fields that mean an unknown result when they are not zero.
    unknown: [u64; 2],
}

/// The gRPC method that takes the request, and the layout of its response.
pub(super) fn method(request: &Request) -> (&'static str, Layout) {
    let none = Layout::default();
    match request {
        Request::Register(_) => (
            "/pulumirpc.ResourceMonitor/RegisterResource",
            Layout {
                urn: 1,
                id: 2,
                properties: 3,
                dependencies: 6,
                unknown: [7, 8],
                ..none
            },
        ),
        Request::Read(_) => (
            "/pulumirpc.ResourceMonitor/ReadResource",
            Layout {
                urn: 1,
                properties: 2,
                unknown: [3, 4],
                id: 5,
                ..none
            },
        ),
        Request::Invoke(_) => (
            "/pulumirpc.ResourceMonitor/Invoke",
            Layout {
                properties: 1,
                failures: 2,
                unknown: [3, 0],
                ..none
            },
        ),
        Request::Call(_) => (
            "/pulumirpc.ResourceMonitor/Call",
            Layout {
                properties: 1,
                dependencies: 2,
                failures: 3,
                ..none
            },
        ),
        Request::Package(_) => (
            "/pulumirpc.ResourceMonitor/RegisterPackage",
            Layout { id: 1, ..none },
        ),
        Request::Outputs(..) => ("/pulumirpc.ResourceMonitor/RegisterResourceOutputs", none),
        Request::Finish => ("/pulumirpc.ResourceMonitor/SignalAndWaitForShutdown", none),
        Request::Log(..) => ("/pulumirpc.Engine/Log", none),
    }
}

pub(super) fn encode(request: &Request) -> Result<Vec<u8>, WireError> {
    let mut message = Writer::default();
    let out = &mut message;
    match request {
        Request::Register(resource) => register(out, resource)?,
        Request::Read(resource) => read(out, resource)?,
        Request::Invoke(function) => invoke(out, function)?,
        Request::Call(method) => call(out, method)?,
        Request::Package(parameterized) => package(out, parameterized),
        Request::Outputs(urn, outputs) => {
            out.string(1, urn);
            properties(out, 2, outputs)?;
        }
        Request::Log(severity, text, urn) => {
            out.uint(1, *severity as u64);
            out.string(2, text);
            strings(out, 3, urn);
        }
        Request::Finish => {}
    }
    Ok(message.into_bytes())
}

fn register(out: &mut Writer, resource: &Registration) -> Result<(), WireError> {
    let policy = &resource.policy;
    out.string(1, &resource.token);
    out.string(2, &resource.name);
    strings(out, 3, &resource.parent);
    out.uint(4, resource.custom.into());
    out.uint(20, resource.remote.into());
    properties(out, 5, &resource.inputs)?;
    strings(out, 7, &resource.dependencies);
    dependencies(out, 9, &resource.property_dependencies);
    target(out, [8, 11, 24, 33], &resource.target);
    string_map(out, 22, &resource.providers);
    position(out, 29, &resource.position);
    out.string(16, &resource.import_id);
    out.string(27, &resource.deleted_with);
    strings(out, 38, &resource.replace_with);
    for spec in &resource.aliases {
        out.message(26, |out| alias(out, spec));
    }
    if let Some(trigger) = &resource.replacement_trigger {
        out.message(39, |out| wire::write_value(out, trigger))?;
    }
    // Unset options stay off the wire, so that the engine takes them from the parent.
    let defined = policy.delete_before_replace.map(|_| true);
    for (field, flag) in [
        (6, policy.protect),
        (25, policy.retain_on_delete),
        (10, policy.delete_before_replace),
        (18, defined),
    ] {
        if let Some(flag) = flag {
            out.uint(field, flag.into());
        }
    }
    strings(out, 12, &policy.ignore_changes);
    strings(out, 14, &policy.secret_outputs);
    strings(out, 23, &policy.replace_on_changes);
    strings(out, 37, &policy.hide_diffs);
    string_map(out, 41, &policy.env_var_mappings);
    if policy.timeouts.iter().any(Option::is_some) {
        out.message(17, |out| {
            for (field, timeout) in (1..).zip(policy.timeouts) {
                strings(
                    out,
                    field,
                    &timeout.map(|limit| format!("{}s", limit.as_secs_f64())),
                );
            }
        });
    }
    // We take secrets, partial values and resource references, send alias specs, and take results.
    for capability in [13, 19, 21, 28, 32] {
        out.uint(capability, 1);
    }
    Ok(())
}

fn read(out: &mut Writer, resource: &Registration) -> Result<(), WireError> {
    out.string(1, &resource.import_id);
    out.string(2, &resource.token);
    out.string(3, &resource.name);
    strings(out, 4, &resource.parent);
    strings(out, 6, &resource.dependencies);
    strings(out, 10, &resource.policy.secret_outputs);
    target(out, [7, 8, 13, 16], &resource.target);
    position(out, 14, &resource.position);
    // We take secrets and resource references.
    out.uint(9, 1);
    out.uint(12, 1);
    properties(out, 5, &resource.inputs)
}

fn invoke(out: &mut Writer, function: &Invocation) -> Result<(), WireError> {
    out.string(1, &function.token);
    target(out, [3, 4, 6, 9], &function.target);
    position(out, 7, &function.position);
    strings(out, 13, &function.dependencies);
    strings(out, 15, &function.parent);
    // We take resource references.
    out.uint(5, 1);
    properties(out, 2, &function.arguments)
}

fn call(out: &mut Writer, method: &Invocation) -> Result<(), WireError> {
    out.string(1, &method.token);
    dependencies(out, 3, &method.argument_dependencies);
    target(out, [4, 5, 13, 17], &method.target);
    position(out, 15, &method.position);
    properties(out, 2, &method.arguments)
}

fn package(out: &mut Writer, package: &Package) {
    out.string(1, package.plugin);
    out.string(2, package.version);
    out.string(3, package.download_url);
    if let Some(parameters) = &package.parameterization {
        out.message(if parameters.extension { 6 } else { 5 }, |out| {
            out.string(1, parameters.name);
            out.string(2, parameters.version);
            out.bytes(3, parameters.value);
        });
    }
}

fn alias(out: &mut Writer, spec: &AliasSpec) {
    if !spec.urn.is_empty() {
        return out.string(1, &spec.urn);
    }
    out.message(2, |out| {
        out.string(1, &spec.name);
        out.string(2, &spec.token);
        out.string(3, &spec.stack);
        out.string(4, &spec.project);
        if spec.no_parent {
            out.uint(6, 1);
        } else if !spec.parent.is_empty() {
            out.string(5, &spec.parent);
        }
    });
}

fn properties(out: &mut Writer, field: u32, values: &Properties) -> Result<(), WireError> {
    out.message(field, |out| wire::write_properties(out, values))
}

fn strings<'a, S: AsRef<str> + 'a>(
    out: &mut Writer,
    field: u32,
    all: impl IntoIterator<Item = &'a S>,
) {
    for text in all {
        out.string(field, text.as_ref());
    }
}

fn string_map(out: &mut Writer, field: u32, map: &BTreeMap<String, String>) {
    for (key, value) in map {
        out.message(field, |out| {
            out.string(1, key);
            out.string(2, value);
        });
    }
}

fn dependencies(out: &mut Writer, field: u32, map: &BTreeMap<String, Urns>) {
    for (key, urns) in map {
        out.message(field, |out| {
            out.string(1, key);
            out.message(2, |out| strings(out, 1, urns));
        });
    }
}

fn target(out: &mut Writer, [provider, version, url, package]: [u32; 4], target: &Target) {
    out.string(provider, &target.provider);
    out.string(version, &target.version);
    out.string(url, &target.download_url);
    out.string(package, &target.package_ref);
}

fn position(out: &mut Writer, field: u32, position: &Position) {
    if let Some((uri, line, column)) = position {
        out.message(field, |out| {
            out.string(1, uri);
            out.uint(2, (*line).into());
            out.uint(3, (*column).into());
        });
    }
}

pub(super) fn decode(layout: Layout, response: &[u8]) -> Result<Reply, WireError> {
    let mut reply = Reply::default();
    let mut reader = Reader::new(response);
    while let Some((number, field)) = reader.field()? {
        match field {
            Field::Bytes(text) if number == layout.urn => reply.urn = Reader::text(text)?,
            Field::Bytes(text) if number == layout.id => reply.id = Reader::text(text)?,
            Field::Bytes(object) if number == layout.properties => {
                reply.properties = wire::decode_properties(object)?;
            }
            Field::Bytes(entry) if number == layout.dependencies => {
                let (key, urns) = Reader::entry(entry)?;
                reply.property_dependencies.insert(key, texts(urns, 1)?);
            }
            Field::Bytes(failure) if number == layout.failures => {
                reply.failures.push(pair(failure)?);
            }
            Field::Uint(1..) if layout.unknown.contains(&number) => reply.unknown = true,
            _ => {}
        }
    }
    Ok(reply)
}

/// Decodes a `RunRequest`.
pub(super) fn settings(request: &[u8]) -> Result<Settings, WireError> {
    let mut settings = Settings::default();
    let mut reader = Reader::new(request);
    while let Some(field) = reader.field()? {
        match field {
            (1, Field::Bytes(text)) => settings.project = Reader::text(text)?,
            (2, Field::Bytes(text)) => settings.stack = Reader::text(text)?,
            (6, Field::Bytes(entry)) => settings.config.extend([pair(entry)?]),
            (7, Field::Uint(flag)) => settings.preview = flag != 0,
            (11, Field::Bytes(text)) => settings.secret_keys.extend([Reader::text(text)?]),
            (12, Field::Bytes(text)) => settings.organization = Reader::text(text)?,
            (14, Field::Bytes(info)) => {
                let (root, program) = pair(info)?;
                (settings.root_directory, settings.program_directory) =
                    (root.into(), program.into());
            }
            _ => {}
        }
    }
    Ok(settings)
}

/// A message's first two fields, which are strings.
fn pair(message: &[u8]) -> Result<(String, String), WireError> {
    let (first, second) = Reader::entry(message)?;
    Ok((first, Reader::text(second)?))
}

fn texts(message: &[u8], wanted: u64) -> Result<Vec<String>, WireError> {
    let mut found = Vec::new();
    let mut reader = Reader::new(message);
    while let Some((number, field)) = reader.field()? {
        if let (true, Field::Bytes(text)) = (number == wanted, field) {
            found.push(Reader::text(text)?);
        }
    }
    Ok(found)
}
