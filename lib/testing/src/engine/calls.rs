//! Answers calls of functions and methods, and whether a resource exists.

use std::collections::BTreeSet;
use std::sync::Arc;

use pulumi::Value;
use pulumi::internal::{Invocation, Reply};
use pulumi_value::{Properties, wire};
use pulumi_view::internal::lock;

use super::names::provider_urn;
use super::{Inner, values};
use crate::Call;

impl Inner {
    pub(super) async fn invoke(&self, mut call: Invocation) -> Result<Reply, String> {
        if call.token == "pulumi:pulumi:getResource" {
            return self.get_resource(&call.arguments);
        }
        self.transform_invoke(&mut call).await?;
        self.call(call)
    }

    pub(super) fn call(&self, mut call: Invocation) -> Result<Reply, String> {
        if self.is_unconfigured(&call.target.provider) {
            return Ok(unknown());
        }
        for argument in call.arguments.values_mut() {
            values::strip_dependencies(argument, &mut BTreeSet::new());
        }
        let provider = provider_urn(&call.target.provider);
        lock(&self.state).calls.push(Call {
            token: call.token.clone(),
            arguments: Arc::new(call.arguments.clone().into()),
            provider: Some(provider.to_owned()).filter(|urn| !urn.is_empty()),
        });
        Ok(Reply {
            properties: (self.mocks).call(&call.token, &call.arguments, self.preview)?,
            ..Reply::default()
        })
    }

    pub(super) fn exists(&self, call: &Invocation, id: &str) -> Result<Reply, String> {
        if id == wire::UNKNOWN || self.is_unconfigured(&call.target.provider) {
            return Ok(unknown());
        }
        let mock = self.mocks.existence.get(&call.token);
        let mock = mock.ok_or("no mock says whether it exists: give one with `Test::exists`")?;
        Ok(Reply {
            flag: mock(id).map_err(|error| error.to_string())?,
            ..Reply::default()
        })
    }

    fn get_resource(&self, arguments: &Properties) -> Result<Reply, String> {
        let urn = arguments.get("urn").and_then(Value::as_str);
        let (urn, state) = (urn.unwrap_or_default(), lock(&self.state));
        let found = state.resources.get(urn);
        let found = found.ok_or_else(|| format!("unknown resource {urn}"))?;
        let properties = Properties::from([
            ("id".into(), found.id.clone().unwrap_or_default().into()),
            ("state".into(), Value::clone(&found.outputs)),
        ]);
        Ok(Reply {
            properties,
            ..Reply::default()
        })
    }
}

fn unknown() -> Reply {
    Reply {
        unknown: true,
        ..Reply::default()
    }
}
