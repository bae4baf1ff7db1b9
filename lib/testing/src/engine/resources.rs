//! Registers and reads resources.

use std::collections::BTreeSet;
use std::sync::Arc;

use pulumi::Value;
use pulumi::internal::{Registration, Reply};
use pulumi_value::{Properties, wire};
use pulumi_view::internal::lock;

use super::names::provider_urn;
use super::{Inner, artifacts, values};
use crate::Options;
use crate::resource::{Kind, Record};

const STACK_REFERENCE: &str = "pulumi:pulumi:StackReference";
const STASH: &str = "pulumi:index:Stash";

impl Inner {
    pub(super) async fn register(&self, mut resource: Registration) -> Result<Reply, String> {
        let is_provider = resource.token.starts_with("pulumi:providers:");
        if (resource.custom || resource.remote) && resource.token.split(':').count() != 3 {
            return Err("its type's token is not of the form `package:module:Type`".into());
        }
        if !resource.policy.env_var_mappings.is_empty() && !is_provider {
            return Err("only a provider can have environment mappings".into());
        }
        self.inherit(&mut resource);
        self.transform_resource(&mut resource).await?;
        for (key, input) in &mut resource.inputs.0 {
            let urns = resource.property_dependencies.entry(key.to_string());
            let urns = urns.or_default();
            let mut all = BTreeSet::from_iter(urns.drain(..));
            values::strip_dependencies(input, &mut all);
            urns.extend(all);
        }

        let imported = !resource.import_id.is_empty();
        let id = match imported {
            true => resource.import_id.clone(),
            false => format!("{}-id", resource.name),
        };
        let (is_known, mut outputs) = (imported || !self.preview, resource.inputs.to_map());
        let (id, outputs) = if !resource.custom && !resource.remote {
            (id, Properties::new())
        } else if resource.token == STASH {
            let input = outputs.get("input").cloned().unwrap_or_default();
            outputs.insert("output".into(), input);
            (id, outputs)
        } else if self.is_unconfigured(&resource.target.provider) {
            (id, Properties::new())
        } else {
            let is_image = resource.token == pulumi::Image::TOKEN;
            if is_image {
                artifacts::complete_image(&mut outputs);
            }
            let unmocked = (
                id,
                if is_known || is_provider || is_image {
                    outputs
                } else {
                    [].into()
                },
            );
            (self.mocks).resource(&resource, false, self.preview, unmocked)?
        };
        let kind = match resource.custom {
            true => Kind::Managed,
            false => Kind::Component,
        };
        let id = Some(id).filter(|_| resource.custom && is_known);
        Ok(self.record(resource, kind, id, outputs))
    }

    pub(super) fn read(&self, given: Registration) -> Result<Reply, String> {
        // The request for a read has room for no other option, and no transform sees it.
        let mut resource = Registration {
            token: given.token,
            name: given.name,
            parent: given.parent,
            inputs: given.inputs,
            dependencies: given.dependencies,
            target: given.target,
            ..Registration::default()
        };
        resource.policy.secret_outputs = given.policy.secret_outputs;
        let id = given.import_id;
        if id == wire::UNKNOWN || self.is_unconfigured(&resource.target.provider) {
            return Ok(self.record(resource, Kind::Read, None, Properties::new()));
        }
        let (id, outputs) = match resource.token == STACK_REFERENCE {
            true => (id.clone(), self.stack_reference(id)?),
            false => {
                let unmocked = (id, resource.inputs.to_map());
                (self.mocks).resource(&resource, true, self.preview, unmocked)?
            }
        };
        Ok(self.record(resource, Kind::Read, Some(id), outputs))
    }

    fn stack_reference(&self, name: String) -> Result<Properties, String> {
        let outputs = self.mocks.stacks.get(&name).ok_or_else(|| {
            format!("the stack `{name}` has no mock: give one with `Test::stack_reference`")
        })?;
        let secret = outputs.iter().filter(|(_, value)| value.contains_secret());
        let secret: Vec<Value> = secret.map(|(key, _)| key.as_str().into()).collect();
        Ok(Properties::from([
            ("name".into(), name.into()),
            ("outputs".into(), outputs.clone().into()),
            ("secretOutputNames".into(), secret.into()),
        ]))
    }

    /// Gives a child the options that it inherits. The runtime has already chosen its provider.
    fn inherit(&self, child: &mut Registration) {
        let state = lock(&self.state);
        let parent = child.parent.as_deref();
        let Some(parent) = parent.and_then(|urn| state.resources.get(urn)) else {
            return;
        };
        let (own, parent) = (&mut child.policy, &parent.options);
        own.protect = own.protect.or(parent.protect.then_some(true));
        own.retain_on_delete = (own.retain_on_delete).or(parent.retain_on_delete.then_some(true));
        if child.deleted_with.is_empty() {
            child.deleted_with = parent.deleted_with.clone().unwrap_or_default();
        }
    }

    fn record(
        &self,
        resource: Registration,
        kind: Kind,
        id: Option<String>,
        mut outputs: Properties,
    ) -> Reply {
        values::keep_secrets(&mut outputs, &resource.inputs.to_map());
        for key in &resource.policy.secret_outputs {
            if let Some(output) = outputs.get_mut(key) {
                *output = std::mem::take(output).into_secret();
            }
        }
        let reply = Reply {
            urn: self.urn(&resource),
            id: id.clone().unwrap_or_default(),
            properties: outputs.clone(),
            ..Reply::default()
        };

        let mut state = lock(&self.state);
        let parent = resource.parent.as_deref();
        let parent = parent.and_then(|urn| state.resources.get(urn));
        let aliases = match kind {
            Kind::Read => Vec::new(),
            _ => self.aliases(&resource, parent.map_or(&[], |one| &one.options.aliases)),
        };
        let through_inputs = resource.property_dependencies.values().flatten();
        let provider = provider_urn(&resource.target.provider);
        let record = Record {
            urn: reply.urn.clone(),
            kind,
            id,
            has_provider: kind != Kind::Component || resource.remote,
            options: Options::new(&resource, aliases, provider_urn),
            provider: Some(provider.to_owned()).filter(|urn| !urn.is_empty()),
            dependencies: through_inputs
                .chain(&resource.dependencies)
                .cloned()
                .collect(),
            input_dependencies: resource.property_dependencies,
            token: resource.token,
            name: resource.name,
            parent: resource.parent,
            inputs: Arc::new(Value::Object(resource.inputs.into())),
            outputs: Arc::new(outputs.into()),
            transforms: resource.transforms,
        };
        state.resources.insert(reply.urn.clone(), record);
        reply
    }
}
