use std::collections::BTreeMap;

use pulumi_value::Properties;
use pulumi_value::wire::{self, WireError, Writer};

use crate::engine::{
    AliasSpec, Callback, Frame, Inputs, Invocation, Package, Position, Registration, Request,
    Target, Urns,
};

pub fn encode(request: &Request) -> Result<Vec<u8>, WireError> {
    let mut message = Writer::with_capacity(1000);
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
        Request::Exists(resource, id) => {
            given(out, [(1, &resource.token), (2, id)]);
            strings(out, 3, &resource.parent);
            target(out, [5, 6, 7, 9], &resource.target);
            properties(out, 4, &resource.arguments)?;
        }
        Request::Hook(hook) => {
            out.string(1, &hook.name);
            out.message(2, |out| callback(out, &hook.callback));
            let wanted = |flag: bool| (flag && !hook.on_error).then_some(true);
            flag(out, 3, wanted(hook.on_preview));
            flag(out, 4, wanted(hook.ignore_errors));
        }
        Request::ResourceTransform(code) | Request::InvokeTransform(code) => callback(out, code),
        Request::RequireVersion(range) => out.string(1, range),
        Request::Build(fields) => wire::write_properties(out, fields)?,
        Request::Features | Request::Finish => {}
    }
    Ok(message.into_bytes())
}

fn register(out: &mut Writer, resource: &Registration) -> Result<(), WireError> {
    out.string(1, &resource.token);
    out.string(2, &resource.name);
    text(out, 33, &resource.target.package_ref);
    strings(out, 3, &resource.parent);
    out.uint(4, resource.custom.into());
    out.uint(20, resource.remote.into());
    for (key, _) in &resource.inputs.0 {
        out.empty_entry(9, key);
    }
    dependencies(out, 9, &resource.property_dependencies);
    position(out, [29, 35, 36], &resource.position);
    if resource.policy.delete_before_replace.is_some() {
        out.uint(18, 1);
    }
    string_map(out, 41, &resource.policy.env_var_mappings);
    callbacks(out, 31, &resource.transforms);
    callbacks(out, 43, &resource.migrations);
    // We take secrets, partial values, resource references, results and byte strings, and send
    // alias specs.
    set(out, &[13, 19, 21, 32, 42, 28]);
    options(out, resource, |in_registration, _| in_registration)?;
    inputs(out, 5, &resource.inputs)
}

/// Writes the fields of a `TransformResourceOptions`.
pub fn transform_options(out: &mut Writer, resource: &Registration) -> Result<(), WireError> {
    options(out, resource, |_, in_transform| in_transform)
}

/// Writes the options that a registration and a transform both have, each under its own number.
/// What is unset stays off the wire, so that the engine takes it from the parent, or keeps it.
fn options(
    out: &mut Writer,
    resource: &Registration,
    field: fn(u32, u32) -> u32,
) -> Result<(), WireError> {
    let Registration { policy, target, .. } = resource;
    text(out, field(8, 7), &target.provider);
    text(out, field(11, 5), &target.version);
    text(out, field(24, 9), &target.download_url);
    text(out, field(16, 17), &resource.import_id);
    text(out, field(27, 11), &resource.deleted_with);
    flag(out, field(6, 2), policy.protect);
    flag(out, field(25, 10), policy.retain_on_delete);
    flag(out, field(10, 12), policy.delete_before_replace);
    strings(out, field(7, 1), &resource.dependencies);
    strings(out, field(38, 19), &resource.replace_with);
    strings(out, field(12, 3), &policy.ignore_changes);
    strings(out, field(14, 13), &policy.secret_outputs);
    strings(out, field(23, 4), &policy.replace_on_changes);
    strings(out, field(37, 18), &policy.hide_diffs);
    string_map(out, field(22, 14), &resource.providers);
    for spec in &resource.aliases {
        out.message(field(26, 6), |out| alias(out, spec));
    }
    if !matches!(policy.timeouts, [None, None, None, None]) {
        let limits = policy
            .timeouts
            .map(|limit| limit.map(|limit| format!("{}s", limit.as_secs_f64())));
        out.message(field(17, 8), |out| {
            (1..)
                .zip(&limits)
                .for_each(|(number, limit)| strings(out, number, limit))
        });
    }
    if resource.has_hooks() {
        out.message(field(34, 16), |out| {
            (1..)
                .zip(&resource.hooks)
                .for_each(|(number, names)| strings(out, number, names))
        });
    }
    match &resource.replacement_trigger {
        Some(trigger) => out.message(field(39, 20), |out| wire::write_value(out, trigger)),
        None => Ok(()),
    }
}

fn callbacks(out: &mut Writer, field: u32, all: &[Callback]) {
    for code in all {
        out.message(field, |out| callback(out, code));
    }
}

fn callback(out: &mut Writer, code: &Callback) {
    given(out, [(1, &code.target), (2, &code.token)]);
    // It takes byte strings.
    out.uint(3, 1);
}

/// Writes the strings that are not empty.
pub(crate) fn given<const N: usize>(out: &mut Writer, fields: [(u32, &String); N]) {
    for (field, given) in fields {
        text(out, field, given);
    }
}

/// Writes a string, unless it is empty.
fn text(out: &mut Writer, field: u32, text: &str) {
    if !text.is_empty() {
        out.string(field, text);
    }
}

fn flag(out: &mut Writer, field: u32, flag: Option<bool>) {
    if let Some(flag) = flag {
        out.uint(field, flag.into());
    }
}

/// Writes `true` in each of these fields.
fn set(out: &mut Writer, fields: &[u32]) {
    for field in fields {
        out.uint(*field, 1);
    }
}

fn read(out: &mut Writer, resource: &Registration) -> Result<(), WireError> {
    out.string(1, &resource.import_id);
    out.string(2, &resource.token);
    out.string(3, &resource.name);
    strings(out, 4, &resource.parent);
    strings(out, 6, &resource.dependencies);
    strings(out, 10, &resource.policy.secret_outputs);
    target(out, [7, 8, 13, 16], &resource.target);
    position(out, [14, 17, 18], &resource.position);
    // We take secrets, resource references and byte strings.
    set(out, &[9, 12, 19]);
    inputs(out, 5, &resource.inputs)
}

fn invoke(out: &mut Writer, function: &Invocation) -> Result<(), WireError> {
    out.string(1, &function.token);
    target(out, [3, 4, 6, 9], &function.target);
    position(out, [7, 10, 11], &function.position);
    strings(out, 13, &function.dependencies);
    strings(out, 15, &function.parent);
    // We take resource references and byte strings.
    set(out, &[5, 12]);
    out.uint(16, function.takes_output_values.into());
    properties(out, 2, &function.arguments)
}

fn call(out: &mut Writer, method: &Invocation) -> Result<(), WireError> {
    out.string(1, &method.token);
    for key in method.arguments.keys() {
        out.empty_entry(3, key);
    }
    dependencies(out, 3, &method.argument_dependencies);
    target(out, [4, 5, 13, 17], &method.target);
    position(out, [15, 18, 19], &method.position);
    // We take byte strings.
    out.uint(20, 1);
    out.uint(21, method.takes_output_values.into());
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

fn inputs(out: &mut Writer, field: u32, inputs: &Inputs) -> Result<(), WireError> {
    out.message(field, |out| {
        for (key, input) in &inputs.0 {
            wire::write_property(out, key, input)?;
        }
        Ok(())
    })
}

/// Writes the URNs that some properties depend on, into a map that already lists every property
/// with none: of two entries with one key, protobuf keeps the later. If no property were listed,
/// the engine would make every property depend on everything.
fn dependencies(out: &mut Writer, field: u32, all: &BTreeMap<String, Urns>) {
    for (key, urns) in all {
        out.message(field, |out| {
            out.string(1, key);
            out.message(2, |out| strings(out, 1, urns));
        });
    }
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

pub(crate) fn string_map(out: &mut Writer, field: u32, map: &BTreeMap<String, String>) {
    if map.is_empty() {
        return;
    }
    for (key, value) in map {
        out.message(field, |out| {
            out.string(1, key);
            out.string(2, value);
        });
    }
}

fn target(out: &mut Writer, [provider, version, url, package]: [u32; 4], target: &Target) {
    out.string(provider, &target.provider);
    out.string(version, &target.version);
    out.string(url, &target.download_url);
    out.string(package, &target.package_ref);
}

/// Writes the place and the stack trace, whose lines the engine shows with a failure.
fn position(out: &mut Writer, [source, trace, caller]: [u32; 3], position: &Position) {
    let place = |out: &mut Writer, (uri, line, column): &Frame| {
        out.string(1, uri);
        out.uint(2, (*line).into());
        out.uint(3, (*column).into());
    };
    if let Some(own) = position.frames.first() {
        out.message(source, |out| place(out, own));
        out.message(trace, |out| {
            for frame in &position.frames {
                out.message(1, |out| out.message(1, |out| place(out, frame)));
            }
        });
    }
    strings(out, caller, &position.caller);
}
