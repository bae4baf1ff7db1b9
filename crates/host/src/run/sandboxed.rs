//! Points a program's stack references at the sandbox's stacks.
//!
//! A program names its real organization, and the sandbox's file backend would refuse that name.

use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::Result;
use bytes::Bytes;
use prost::Message;
use pulumi_proto::Upstream;
use pulumi_proto::pulumirpc::{ReadResourceRequest, ReadResourceResponse};
use pulumi_value::{Value, wire};
use tonic::Status;

const READ: &str = "/pulumirpc.ResourceMonitor/ReadResource";
const STACK_REFERENCE: &str = "pulumi:pulumi:StackReference";

/// The user's project folder, if this host runs in a sandbox.
static ROOT: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| std::env::var_os(pulumi_sandbox::ROOT_VAR).map(PathBuf::from));

/// Passes a call on to the engine. Outside a sandbox it changes nothing.
pub async fn call(upstream: &Upstream, method: &str, message: Bytes) -> Result<Bytes, Status> {
    let Some(root) = ROOT.as_ref().filter(|_| method == READ) else {
        return upstream.call(method, message).await;
    };
    let mut request = ReadResourceRequest::decode(message.clone()).map_err(failure)?;
    let Some(name) = referenced_name(&request) else {
        return upstream.call(method, message).await;
    };
    let local = pulumi_sandbox::referenced_stack(root, &name).map_err(failure)?;
    set_name(&mut request.properties, local).map_err(failure)?;

    let response = upstream
        .call(method, request.encode_to_vec().into())
        .await?;
    let mut response = ReadResourceResponse::decode(response).map_err(failure)?;
    set_name(&mut response.properties, name).map_err(failure)?;
    Ok(response.encode_to_vec().into())
}

/// Returns the name of the stack that a request reads, if it reads one and the name is known.
fn referenced_name(request: &ReadResourceRequest) -> Option<String> {
    let properties = request.properties.as_ref();
    let properties = properties.filter(|_| request.r#type == STACK_REFERENCE)?;
    let properties = wire::decode_properties(properties).ok()?;
    Some(properties.get("name")?.as_str()?.to_owned())
}

fn set_name(encoded: &mut Option<Vec<u8>>, name: String) -> Result<()> {
    let mut properties = wire::decode_properties(encoded.as_deref().unwrap_or_default())?;
    properties.insert("name".into(), Value::from(name));
    *encoded = Some(wire::encode_properties(&properties)?);
    Ok(())
}

fn failure(error: impl ToString) -> Status {
    Status::failed_precondition(error.to_string())
}
