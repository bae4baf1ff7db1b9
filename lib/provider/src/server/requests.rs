//! Requests, from the wire.

use std::collections::BTreeMap;
use std::time::Duration;

use pulumi_proto::{output, pulumirpc as rpc};
use pulumi_value::wire;
use rpc::check_request::autonaming_options::Mode;

use crate::{
    Alias, AliasParent, Autonaming, CallRequest, CheckRequest, ComponentOptions, ConfigureRequest,
    ConstructRequest, CreateRequest, CustomTimeouts, DeleteRequest, Deployment, DiffRequest, Error,
    InvokeRequest, ListRequest, ParameterizeRequest, ParameterizeResponse, Properties,
    PropertyPath, ReadRequest, Result, SchemaRequest, Target, UpdateRequest, Value,
};

fn properties(bytes: Option<Vec<u8>>) -> Result<Properties> {
    let properties = wire::decode_properties(&bytes.unwrap_or_default())?;
    output::hide_within(properties.values());
    Ok(properties)
}

fn given(text: String) -> Option<String> {
    Some(text).filter(|text| !text.is_empty())
}

fn timeout(seconds: f64) -> Option<Duration> {
    let limit = Duration::try_from_secs_f64(seconds).ok();
    limit.filter(|limit| !limit.is_zero())
}

/// The engine ignores a path that it cannot parse, so that must not fail an operation here.
fn paths(texts: &[String]) -> Vec<PropertyPath> {
    texts.iter().filter_map(|text| text.parse().ok()).collect()
}

fn config(values: BTreeMap<String, String>, secret_keys: &[String]) -> Properties {
    let mut config: Properties = values.into_iter().map(|(k, v)| (k, v.into())).collect();
    for key in secret_keys {
        if let Some(value) = config.get_mut(key) {
            *value = std::mem::take(value).into_secret();
        }
    }
    output::hide_within(config.values());
    config
}

pub fn schema(request: rpc::GetSchemaRequest) -> Result<SchemaRequest> {
    if request.version != 0 {
        let version = request.version;
        return Err(Error::new(format!("schema format {version} is not known")));
    }
    let name = given(request.subpackage_name);
    let package = name.map(|name| ParameterizeResponse::new(name, request.subpackage_version));
    Ok(SchemaRequest { package })
}

pub fn parameterize(request: rpc::ParameterizeRequest) -> ParameterizeRequest {
    use rpc::parameterize_request::Parameters;
    match request.parameters {
        None => ParameterizeRequest::Args(Vec::new()),
        Some(Parameters::Args(given)) => ParameterizeRequest::Args(given.args),
        Some(Parameters::Value(given)) => ParameterizeRequest::Value {
            name: given.name,
            version: given.version,
            value: given.value,
        },
    }
}

pub fn configure(request: rpc::ConfigureRequest) -> Result<ConfigureRequest> {
    Ok(ConfigureRequest {
        target: Target::new(request.urn.unwrap_or_default()),
        inputs: properties(request.args)?,
    })
}

pub fn check(request: rpc::CheckRequest) -> Result<CheckRequest> {
    Ok(CheckRequest {
        target: Target::new(request.urn),
        inputs: properties(request.news)?,
        old_inputs: properties(request.olds)?,
        random_seed: request.random_seed,
        autonaming: request.autonaming.map(|options| match options.mode() {
            Mode::Propose => Autonaming::Propose(options.proposed_name),
            Mode::Enforce => Autonaming::Enforce(options.proposed_name),
            Mode::Disable => Autonaming::Disable,
        }),
    })
}

pub fn diff(request: rpc::DiffRequest) -> Result<DiffRequest> {
    Ok(DiffRequest {
        target: Target::new(request.urn),
        id: request.id,
        inputs: properties(request.news)?,
        old_inputs: properties(request.old_inputs)?,
        old_state: properties(request.olds)?,
        ignore_changes: paths(&request.ignore_changes),
    })
}

pub fn create(request: rpc::CreateRequest) -> Result<CreateRequest> {
    Ok(CreateRequest {
        target: Target::new(request.urn),
        inputs: properties(request.properties)?,
        preview: request.preview,
        timeout: timeout(request.timeout),
    })
}

pub fn read(request: rpc::ReadRequest) -> Result<ReadRequest> {
    Ok(ReadRequest {
        target: Target::new(request.urn),
        id: request.id,
        state: properties(request.properties)?,
        inputs: properties(request.inputs)?,
        timeout: timeout(request.timeout),
    })
}

pub fn update(request: rpc::UpdateRequest) -> Result<UpdateRequest> {
    Ok(UpdateRequest {
        target: Target::new(request.urn),
        id: request.id,
        inputs: properties(request.news)?,
        old_inputs: properties(request.old_inputs)?,
        old_state: properties(request.olds)?,
        ignore_changes: paths(&request.ignore_changes),
        preview: request.preview,
        timeout: timeout(request.timeout),
    })
}

pub fn delete(request: rpc::DeleteRequest) -> Result<DeleteRequest> {
    Ok(DeleteRequest {
        target: Target::new(request.urn),
        id: request.id,
        state: properties(request.properties)?,
        inputs: properties(request.old_inputs)?,
        timeout: timeout(request.timeout),
    })
}

pub fn list(request: rpc::ListRequest) -> Result<ListRequest> {
    let count = |count: i64| usize::try_from(count).ok().filter(|count| *count > 0);
    Ok(ListRequest {
        token: request.token,
        query: properties(request.query)?,
        limit: count(request.limit),
        page_size: count(request.page_size),
        continuation: given(request.continuation_token),
    })
}

pub fn invoke(request: rpc::InvokeRequest) -> Result<InvokeRequest> {
    Ok(InvokeRequest {
        token: request.tok,
        args: properties(request.args)?,
        preview: request.preview,
    })
}

/// Reads the fields that the requests to call and to construct have in common.
macro_rules! deployment {
    ($request:ident) => {
        Deployment {
            organization: $request.organization,
            project: $request.project,
            stack: $request.stack,
            config: config($request.config, &$request.config_secret_keys),
            preview: $request.dry_run,
            parallel: $request.parallel.try_into().unwrap_or(0),
            monitor_address: $request.monitor_endpoint,
            stack_trace_handle: $request.stack_trace_handle,
        }
    };
}

pub fn call(request: rpc::CallRequest) -> Result<CallRequest> {
    let dependencies = request.arg_dependencies.into_iter();
    Ok(CallRequest {
        token: request.tok,
        args: properties(request.args)?,
        arg_dependencies: dependencies.map(|(key, on)| (key, on.urns)).collect(),
        deployment: deployment!(request),
    })
}

pub fn construct(request: rpc::ConstructRequest) -> Result<ConstructRequest> {
    let dependencies = request.input_dependencies.into_iter();
    let timeouts = request.custom_timeouts.unwrap_or_default();
    let hooks = request.resource_hooks.unwrap_or_default();
    let trigger = request.replacement_trigger.as_deref();
    let trigger = trigger.map(wire::decode_value).transpose()?;
    Ok(ConstructRequest {
        token: request.r#type,
        name: request.name,
        inputs: properties(request.inputs)?,
        input_dependencies: dependencies.map(|(key, on)| (key, on.urns)).collect(),
        options: ComponentOptions {
            parent: given(request.parent),
            depends_on: request.dependencies,
            providers: request.providers,
            aliases: request.aliases.into_iter().filter_map(alias).collect(),
            protect: request.protect,
            retain_on_delete: request.retain_on_delete,
            delete_before_replace: request.delete_before_replace,
            deleted_with: given(request.deleted_with),
            replace_with: request.replace_with,
            replacement_trigger: trigger.filter(|value| *value != Value::Null),
            ignore_changes: request.ignore_changes,
            replace_on_changes: request.replace_on_changes,
            additional_secret_outputs: request.additional_secret_outputs,
            custom_timeouts: CustomTimeouts {
                create: given(timeouts.create),
                read: given(timeouts.read),
                update: given(timeouts.update),
                delete: given(timeouts.delete),
            },
            hooks: crate::Hooks::from_lists([
                hooks.before_create,
                hooks.after_create,
                hooks.before_update,
                hooks.after_update,
                hooks.before_delete,
                hooks.after_delete,
                hooks.on_error,
            ]),
        },
        deployment: deployment!(request),
    })
}

fn alias(alias: rpc::Alias) -> Option<Alias> {
    use rpc::alias::spec::Parent;
    Some(match alias.alias? {
        rpc::alias::Alias::Urn(urn) => Alias::Urn(urn),
        rpc::alias::Alias::Spec(spec) => Alias::Parts {
            name: given(spec.name),
            token: given(spec.r#type),
            stack: given(spec.stack),
            project: given(spec.project),
            parent: match spec.parent {
                Some(Parent::ParentUrn(urn)) if !urn.is_empty() => AliasParent::Urn(urn),
                Some(Parent::NoParent(true)) => AliasParent::None,
                _ => AliasParent::Same,
            },
        },
    })
}
