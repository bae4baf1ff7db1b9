//! A provider's requests, as the runtime takes them.

use std::collections::BTreeMap;
use std::sync::Arc;

use pulumi::internal::{AliasSpec, Invocation, Lifecycle, Registration, Settings};
use pulumi_value::frame::SOURCE_VAR;

use crate::{
    Alias, AliasParent, CallRequest, ComponentOptions, ConstructRequest, Dependencies, Deployment,
    Error, Result,
};

pub(super) fn settings(deployment: Deployment) -> Settings {
    let mut settings = Settings {
        organization: deployment.organization,
        project: deployment.project,
        stack: deployment.stack,
        preview: deployment.preview,
        program_directory: std::env::var_os(SOURCE_VAR).unwrap_or_default().into(),
        caller: Some(deployment.stack_trace_handle.into()),
        ..Settings::default()
    };
    for (key, value) in deployment.config {
        if value.contains_secret() {
            settings.secret_keys.insert(key.clone());
        }
        let text = value.unwrapped().as_str().unwrap_or_default();
        settings.config.insert(key, text.to_owned());
    }
    settings
}

fn urns(urns: Vec<String>) -> Vec<Arc<str>> {
    urns.into_iter().map(Arc::from).collect()
}

fn dependencies(all: Dependencies) -> BTreeMap<String, Vec<Arc<str>>> {
    all.into_iter().map(|(key, on)| (key, urns(on))).collect()
}

pub(super) fn invocation(request: CallRequest) -> Invocation {
    Invocation {
        token: request.token,
        arguments: request.args,
        argument_dependencies: dependencies(request.arg_dependencies),
        ..Invocation::default()
    }
}

pub(super) fn registration(request: ConstructRequest) -> Result<Registration> {
    // Every option is named, so that a new one cannot be forgotten here.
    let ComponentOptions {
        parent: _,
        depends_on,
        providers,
        aliases,
        protect,
        retain_on_delete,
        delete_before_replace,
        deleted_with,
        replace_with,
        replacement_trigger,
        ignore_changes,
        replace_on_changes,
        additional_secret_outputs,
        custom_timeouts: limits,
        hooks,
    } = request.options;
    let limit = |text: Option<String>| {
        let invalid = |text: &str| Error::new(format!("the timeout `{text}` is not like `1h30m`"));
        (text.map(|text| pulumi_value::parse_duration(&text).ok_or_else(|| invalid(&text))))
            .transpose()
    };
    Ok(Registration {
        name: request.name,
        inputs: request.inputs.into(),
        property_dependencies: dependencies(request.input_dependencies),
        dependencies: urns(depends_on),
        providers,
        aliases: aliases.into_iter().map(alias).collect(),
        deleted_with: deleted_with.unwrap_or_default(),
        replace_with,
        replacement_trigger,
        policy: Lifecycle {
            protect,
            retain_on_delete,
            delete_before_replace,
            ignore_changes,
            replace_on_changes,
            secret_outputs: additional_secret_outputs,
            timeouts: [
                limit(limits.create)?,
                limit(limits.update)?,
                limit(limits.delete)?,
                limit(limits.read)?,
            ],
            ..Lifecycle::default()
        },
        hooks: hooks.into_lists(),
        ..Registration::default()
    })
}

fn alias(alias: Alias) -> AliasSpec {
    match alias {
        Alias::Urn(urn) => AliasSpec {
            urn,
            ..AliasSpec::default()
        },
        Alias::Parts {
            name,
            token,
            stack,
            project,
            parent,
        } => AliasSpec {
            urn: String::new(),
            name: name.unwrap_or_default(),
            token: token.unwrap_or_default(),
            stack: stack.unwrap_or_default(),
            project: project.unwrap_or_default(),
            no_parent: parent == AliasParent::None,
            parent: match parent {
                AliasParent::Urn(urn) => urn,
                AliasParent::Same | AliasParent::None => String::new(),
            },
        },
    }
}
