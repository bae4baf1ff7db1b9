//! Calls the program's transforms, in the messages and the order that the engine uses.

use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};
use std::time::Duration;

use pulumi::internal::inspect::{self, Callback, Message};
use pulumi::internal::{AliasSpec, Answer, Incoming, Invocation, Registration};
use pulumi_value::wire::{self, Reader, WireError, Writer};
use pulumi_view::internal::lock;

use super::{Inner, values};

impl Inner {
    /// Runs a resource's own transforms, then those of each ancestor upwards, and then the stack's.
    pub(super) async fn transform_resource(
        &self,
        resource: &mut Registration,
    ) -> Result<(), String> {
        let mut all = resource.transforms.clone();
        {
            let state = lock(&self.state);
            let find = |urn: &Option<Arc<str>>| state.resources.get(urn.as_deref()?);
            let ancestors = std::iter::successors(find(&resource.parent), |one| find(&one.parent));
            all.extend(ancestors.flat_map(|ancestor| ancestor.transforms.iter().cloned()));
            all.extend(state.resource_transforms.iter().cloned());
        }
        // Only with a transform of its own does a resource show its inputs' dependencies.
        if !resource.transforms.is_empty() {
            let dependencies = std::mem::take(&mut resource.property_dependencies);
            for (key, input) in &mut resource.inputs.0 {
                if let Some(urns) = dependencies.get(&**key) {
                    values::add_dependencies(input, urns);
                }
            }
        }
        for transform in &all {
            let request = resource_request(resource).map_err(|error| error.to_string())?;
            let response = self.call_back(transform, request).await?;
            resource_response(&response, resource).map_err(|error| error.to_string())?;
        }
        Ok(())
    }

    pub(super) async fn transform_invoke(&self, call: &mut Invocation) -> Result<(), String> {
        let all = lock(&self.state).invoke_transforms.clone();
        for transform in &all {
            let request = invoke_request(call).map_err(|error| error.to_string())?;
            let response = self.call_back(transform, request).await?;
            invoke_response(&response, call).map_err(|error| error.to_string())?;
        }
        Ok(())
    }

    async fn call_back(&self, callback: &Callback, request: Vec<u8>) -> Answer {
        let listener = lock(&self.state).listener.clone();
        // Tokio's channels are a feature that the runtime does not use.
        let slot = Arc::new(Mutex::new((None, Waker::noop().clone())));
        let sender = Arc::clone(&slot);
        listener.ok_or("the program takes no callbacks")?(Incoming {
            token: callback.token.clone(),
            request,
            answer: Box::new(move |answer| {
                let mut slot = lock(&sender);
                slot.0 = Some(answer);
                slot.1.wake_by_ref();
            }),
        });
        let answer = poll_fn(|context| {
            let mut slot = lock(&slot);
            slot.1.clone_from(context.waker());
            slot.0.take().map_or(Poll::Pending, Poll::Ready)
        });
        (answer.await).map_err(|error| format!("a transform failed: {error}"))
    }
}

/// Encodes a `TransformRequest`.
fn resource_request(resource: &Registration) -> Result<Vec<u8>, WireError> {
    let mut out = Writer::default();
    out.string(1, &resource.token);
    out.string(2, &resource.name);
    out.uint(3, resource.custom.into());
    out.string(4, resource.parent.as_deref().unwrap_or_default());
    out.message(5, |out| {
        wire::write_properties(out, &resource.inputs.to_map())
    })?;
    out.message(6, |out| inspect::transform_options(out, resource))?;
    Ok(out.into_bytes())
}

/// Joins all occurrences of a field, which is how protobuf merges a repeated message.
fn merged(message: &Message, field: u64) -> Vec<u8> {
    message.all(field).collect::<Vec<_>>().concat()
}

/// Reads a `TransformResponse`, whose parts each replace the resource's own if they are there.
fn resource_response(response: &[u8], resource: &mut Registration) -> Result<(), WireError> {
    let response = Message::parse(response)?;
    if response.all(1).next().is_some() {
        resource.inputs = response.properties(1)?.into();
    }
    if response.all(2).next().is_none() {
        return Ok(());
    }
    let options = merged(&response, 2);
    let options = Message::parse(&options)?;
    let policy = &mut resource.policy;
    resource.dependencies = options.texts(1)?.into_iter().map(Arc::from).collect();
    policy.protect = options.flag(2);
    policy.ignore_changes = options.texts(3)?;
    policy.replace_on_changes = options.texts(4)?;
    resource.target.version = options.text(5)?;
    resource.aliases = options.all(6).map(alias).collect::<Result<_, _>>()?;
    resource.target.provider = options.text(7)?;
    resource.target.download_url = options.text(9)?;
    policy.retain_on_delete = options.flag(10);
    resource.deleted_with = options.text(11)?;
    policy.delete_before_replace = options.flag(12);
    policy.secret_outputs = options.texts(13)?;
    resource.import_id = options.text(17)?;
    policy.hide_diffs = options.texts(18)?;
    resource.replace_with = options.texts(19)?;
    let trigger = options.all(20).last();
    resource.replacement_trigger = trigger.map(wire::decode_value).transpose()?;
    for entry in options.all(14) {
        let (package, provider) = Reader::entry(entry)?;
        resource.providers.insert(package, Reader::text(provider)?);
    }
    let (timeouts, hooks) = (merged(&options, 8), merged(&options, 16));
    let (timeouts, hooks) = (Message::parse(&timeouts)?, Message::parse(&hooks)?);
    for (field, limit) in (1..).zip(&mut policy.timeouts) {
        let seconds = timeouts.text(field)?.trim_end_matches('s').parse().ok();
        *limit = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    }
    for (field, names) in (1..).zip(&mut resource.hooks) {
        *names = hooks.texts(field)?;
    }
    Ok(())
}

fn alias(message: &[u8]) -> Result<AliasSpec, WireError> {
    let alias = Message::parse(message)?;
    let spec = Message::parse(alias.bytes(2))?;
    Ok(AliasSpec {
        urn: alias.text(1)?,
        name: spec.text(1)?,
        token: spec.text(2)?,
        stack: spec.text(3)?,
        project: spec.text(4)?,
        parent: spec.text(5)?,
        no_parent: spec.flag(6).unwrap_or_default(),
    })
}

/// Encodes a `TransformInvokeRequest`.
fn invoke_request(call: &Invocation) -> Result<Vec<u8>, WireError> {
    let mut out = Writer::default();
    out.string(1, &call.token);
    out.message(2, |out| wire::write_properties(out, &call.arguments))?;
    out.message(3, |out| out.string(1, &call.target.provider));
    Ok(out.into_bytes())
}

/// Reads a `TransformInvokeResponse`.
fn invoke_response(response: &[u8], call: &mut Invocation) -> Result<(), WireError> {
    let response = Message::parse(response)?;
    if response.all(1).next().is_some() {
        call.arguments = response.properties(1)?;
    }
    call.target.provider = Message::parse(&merged(&response, 2))?.text(1)?;
    Ok(())
}
