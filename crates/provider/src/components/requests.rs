//! A provider's requests, as the runtime takes them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use pulumi::internal::{AliasSpec, Invocation, Lifecycle, Registration, Settings};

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
        (text.map(|text| duration(&text).ok_or_else(|| invalid(&text)))).transpose()
    };
    Ok(Registration {
        name: request.name,
        inputs: request.inputs,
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
        hooks: [
            hooks.before_create,
            hooks.after_create,
            hooks.before_update,
            hooks.after_update,
            hooks.before_delete,
            hooks.after_delete,
            hooks.on_error,
        ],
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

/// Reads a duration as Go writes one: numbers, each with its unit.
pub(super) fn duration(text: &str) -> Option<Duration> {
    let is_digit = |c: char| c.is_ascii_digit() || c == '.';
    let (mut rest, mut seconds) = (text.strip_prefix('+').unwrap_or(text), 0.0);
    while !rest.is_empty() && text != "0" {
        let (number, tail) = rest.split_at(rest.find(|c| !is_digit(c))?);
        let (unit, tail) = tail.split_at(tail.find(is_digit).unwrap_or(tail.len()));
        let unit = match unit {
            "h" => 3600.0,
            "m" => 60.0,
            "s" => 1.0,
            "ms" => 1e-3,
            "us" | "µs" | "μs" => 1e-6,
            "ns" => 1e-9,
            _ => return None,
        };
        seconds += number.parse::<f64>().ok()? * unit;
        rest = tail;
    }
    Duration::try_from_secs_f64(seconds).ok()
}
