use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use pulumi::{Map, Value};
use pulumi_proto::{output, pulumirpc as rpc};
use pulumi_value::wire;
use serde_json::Value as Json;

use crate::context::StackInfo;
use crate::subject::Record;
use crate::{Level, Options, PackError};

pub(super) fn stack_info(request: rpc::AnalyzerStackConfigureRequest) -> StackInfo {
    let secret = BTreeSet::from_iter(request.config_secret_keys);
    let entry = |(key, text): (String, String)| match secret.contains(&key) {
        true => (key, Value::from(text).into_secret()),
        false => (key, text.into()),
    };
    let config = Value::Object(request.config.into_iter().map(entry).collect());
    output::hide_within([&config]);
    StackInfo {
        organization: request.organization,
        project: request.project,
        name: request.stack,
        preview: request.dry_run,
        tags: request.tags,
        config: Arc::new(config),
    }
}

pub(super) fn settings(
    request: rpc::ConfigureAnalyzerRequest,
) -> Result<Map<(Level, Json)>, PackError> {
    let setting = |(name, given): (String, rpc::PolicyConfig)| {
        let level = match rpc::EnforcementLevel::try_from(given.enforcement_level) {
            Ok(rpc::EnforcementLevel::Advisory) => Level::Advisory,
            Ok(rpc::EnforcementLevel::Mandatory) => Level::Mandatory,
            Ok(rpc::EnforcementLevel::Remediate) => Level::Remediate,
            Ok(rpc::EnforcementLevel::Disabled) => Level::Disabled,
            Err(error) => return Err(unreadable(&name, error)),
        };
        let config = object(&name, given.properties)?.to_json();
        let config = config.map_err(|error| unreadable(&name, error))?;
        Ok((name, (level, config)))
    };
    request.policy_config.into_iter().map(setting).collect()
}

pub(super) fn subject(request: rpc::AnalyzeRequest) -> Result<Arc<Record>, PackError> {
    let resource = rpc::AnalyzerResource {
        r#type: request.r#type,
        properties: request.properties,
        urn: request.urn,
        name: request.name,
        options: request.options,
        provider: request.provider,
        ..Default::default()
    };
    record(resource).map(Arc::new)
}

pub(super) fn record(resource: rpc::AnalyzerResource) -> Result<Record, PackError> {
    let provider = |provider: rpc::AnalyzerProviderResource| {
        subject(rpc::AnalyzeRequest {
            r#type: provider.r#type,
            properties: provider.properties,
            urn: provider.urn,
            name: provider.name,
            ..Default::default()
        })
    };
    let inputs = resource.property_dependencies.into_iter();
    Ok(Record {
        properties: Arc::new(object(&resource.urn, resource.properties)?),
        token: resource.r#type,
        name: resource.name,
        urn: resource.urn,
        options: options(resource.options.unwrap_or_default(), resource.parent),
        provider: resource.provider.map(provider).transpose()?,
        dependencies: resource.dependencies,
        input_dependencies: inputs.map(|(key, given)| (key, given.urns)).collect(),
    })
}

/// Converts a resource's options. A check of the stack may be given the parent only beside them.
fn options(given: rpc::AnalyzerResourceOptions, parent: String) -> Options {
    let timeouts = given.custom_timeouts.unwrap_or_default();
    let limit = |seconds| (Duration::try_from_secs_f64(seconds).ok()).filter(|d| !d.is_zero());
    Options {
        parent: [given.parent, parent]
            .into_iter()
            .find(|urn| !urn.is_empty()),
        protect: given.protect,
        ignore_changes: given.ignore_changes,
        delete_before_replace: (given.delete_before_replace_defined)
            .then_some(given.delete_before_replace),
        additional_secret_outputs: given.additional_secret_outputs,
        aliases: given.aliases,
        create_timeout: limit(timeouts.create),
        update_timeout: limit(timeouts.update),
        delete_timeout: limit(timeouts.delete),
        read_timeout: limit(timeouts.read),
    }
}

fn object(owner: &str, bytes: Option<Vec<u8>>) -> Result<Value, PackError> {
    let properties = wire::decode_properties(&bytes.unwrap_or_default());
    let object = Value::Object(properties.map_err(|error| unreadable(owner, error))?);
    output::hide_within([&object]);
    Ok(object)
}

fn unreadable(owner: &str, error: impl std::fmt::Display) -> PackError {
    PackError(format!(
        "cannot read what the engine sent for {owner}: {error}"
    ))
}
