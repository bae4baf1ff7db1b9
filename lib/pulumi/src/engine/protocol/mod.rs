//! Requests and replies as the messages of Pulumi's protocol.
//!
//! The field numbers are those of `pulumirpc`. They are written out here because a protobuf crate
//! and its derive would double a program's cold build; the tests decode each message with prost.

mod decode;
mod encode;
#[cfg(test)]
mod tests;

pub(super) use decode::{decode, settings};
pub use encode::{encode, transform_options};
pub(crate) use encode::{given, string_map};

use super::Request;

/// Where the parts of a [`Reply`] are in one response message. Zero means nowhere.
#[derive(Clone, Copy, Default)]
pub(super) struct Layout {
    urn: u64,
    id: u64,
    properties: u64,
    /// Whether the properties may be left encoded, for whoever reads them.
    lazy: bool,
    dependencies: u64,
    failures: u64,
    flag: u64,
    features: u64,
    /// Fields that mean an unknown result when they are not zero.
    unknown: [u64; 2],
}

/// The gRPC method that takes the request, and the layout of its response.
pub(super) fn method(request: &Request) -> (&'static str, Layout) {
    let none = Layout::default();
    match request {
        Request::Register(resource) => (
            "/pulumirpc.ResourceMonitor/RegisterResource",
            Layout {
                urn: 1,
                id: 2,
                properties: 3,
                // A component's are searched for resources at once.
                lazy: !resource.remote,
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
        Request::Build(_) => (
            pulumi_value::frame::BUILD,
            Layout {
                properties: 1,
                ..none
            },
        ),
        Request::Package(_) => (
            "/pulumirpc.ResourceMonitor/RegisterPackage",
            Layout { id: 1, ..none },
        ),
        Request::Exists(..) => (
            "/pulumirpc.ResourceMonitor/ExistsResource",
            Layout {
                flag: 1,
                unknown: [2, 0],
                ..none
            },
        ),
        Request::Features => (
            "/pulumirpc.ResourceMonitor/GetDeploymentInfo",
            Layout {
                features: 8,
                ..none
            },
        ),
        Request::Hook(hook) if hook.on_error => {
            ("/pulumirpc.ResourceMonitor/RegisterErrorHook", none)
        }
        Request::Hook(_) => ("/pulumirpc.ResourceMonitor/RegisterResourceHook", none),
        Request::ResourceTransform(_) => {
            ("/pulumirpc.ResourceMonitor/RegisterStackTransform", none)
        }
        Request::InvokeTransform(_) => (
            "/pulumirpc.ResourceMonitor/RegisterStackInvokeTransform",
            none,
        ),
        Request::RequireVersion(_) => ("/pulumirpc.Engine/RequirePulumiVersion", none),
        Request::Outputs(..) => ("/pulumirpc.ResourceMonitor/RegisterResourceOutputs", none),
        Request::Finish => ("/pulumirpc.ResourceMonitor/SignalAndWaitForShutdown", none),
        Request::Log(..) => ("/pulumirpc.Engine/Log", none),
    }
}
