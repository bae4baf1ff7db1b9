//! A small SDK, written as the generator writes one.

#![allow(dead_code, missing_docs)]

use pulumi::sdk::{self as rt, Get, GetOptional, Input, Map, Mode, OptionalInput, Set};

const _: () = rt::require_abi(1);

pub static PACKAGE: rt::Package = rt::Package {
    plugin: "cloud",
    version: "1.2.3",
    download_url: "",
    parameterization: None,
};

pub static BRIDGED: rt::Package = rt::Package {
    plugin: "bridge",
    version: "0.9.0",
    download_url: "",
    parameterization: Some(rt::Parameterization {
        name: "dns",
        version: "3.0.0",
        value: b"\x00dns",
        extension: false,
    }),
};

#[allow(non_camel_case_types)]
pub mod required {
    pub struct region;
    pub struct size;
    pub struct family;
}

rt::enumeration! { Tier: String { Free = "free", Paid = "paid", } }
rt::enumeration! { Ratio: f64 { Half = 0.5, } }
rt::union! { Port { Integer(i64) = rt::Shape::Integer, String(String) = rt::Shape::Text, } accepts: [i64, String] }

rt::object! { Disk }

impl<M: Mode> Disk<M> {
    pub fn size(&self) -> Get<M, i64> {
        self.0.get("size")
    }
    pub fn label(&self) -> GetOptional<M, String> {
        self.0.get_optional("label")
    }
}

rt::object_builder! { DiskBuilder for Disk, missing: (required::size,), complete: (Set,), presets: &[] }

impl<S0> DiskBuilder<(S0,)> {
    pub fn size(self, value: impl Input<i64>) -> DiskBuilder<(Set,)> {
        DiskBuilder(self.0.set("size", value))
    }
}

impl<S> DiskBuilder<S> {
    pub fn label(self, value: impl OptionalInput<String>) -> Self {
        Self(self.0.set("label", value))
    }
}

rt::object! { ServerInputs }

impl<M: Mode> ServerInputs<M> {
    pub fn disks(&self) -> GetOptional<M, Vec<Disk>> {
        self.0.get_optional("disks")
    }
    pub fn tags(&self) -> GetOptional<M, Map<String>> {
        self.0.get_optional("tags")
    }
}

rt::resource! { Server, custom, inputs: ServerInputs, rt::ResourceInfo {
    token: "cloud:index:Server", package: &PACKAGE, aliases: &["cloud:old:Server"], secret_outputs: &["password"], replace_on_changes: &["region"],
} }

impl<M: Mode> Server<M> {
    pub fn region(&self) -> Get<M, String> {
        self.0.get("region")
    }
    pub fn address(&self) -> Get<M, String> {
        self.0.get("address")
    }
    pub fn password(&self) -> GetOptional<M, String> {
        self.0.get_optional("password")
    }
    pub fn disks(&self) -> GetOptional<M, Vec<Disk>> {
        self.0.get_optional("disks")
    }
    pub fn tags(&self) -> GetOptional<M, Map<String>> {
        self.0.get_optional("tags")
    }
    pub fn tier(&self) -> GetOptional<M, Tier> {
        self.0.get_optional("tier")
    }
    pub fn port(&self) -> GetOptional<M, Port> {
        self.0.get_optional("port")
    }
}

rt::resource_builder! { ServerBuilder for Server, missing: (required::region,), complete: (Set,), presets: &[
    rt::Preset { key: "tier", env: &[], kind: rt::Scalar::Text, value: rt::Constant::Text("free"), secret: false },
] }

impl<S0> ServerBuilder<(S0,)> {
    pub fn region(self, value: impl Input<String>) -> ServerBuilder<(Set,)> {
        ServerBuilder(self.0.set("region", value))
    }
}

impl<S> ServerBuilder<S> {
    pub fn label(self, value: impl OptionalInput<String>) -> Self {
        Self(self.0.set("label", value))
    }
    pub fn count(self, value: impl OptionalInput<i64>) -> Self {
        Self(self.0.set("count", value))
    }
    pub fn password(self, value: impl OptionalInput<String>) -> Self {
        Self(self.0.set_secret("password", value))
    }
    pub fn disks(self, value: impl OptionalInput<Vec<Disk>>) -> Self {
        Self(self.0.set("disks", value))
    }
    pub fn mounts(self, value: impl OptionalInput<Map<Vec<Disk>>>) -> Self {
        Self(self.0.set("mounts", value))
    }
    pub fn names(self, value: impl OptionalInput<Vec<String>>) -> Self {
        Self(self.0.set("names", value))
    }
    pub fn tags(self, value: impl OptionalInput<Map<String>>) -> Self {
        Self(self.0.set("tags", value))
    }
    pub fn tier(self, value: impl OptionalInput<Tier>) -> Self {
        Self(self.0.set("tier", value))
    }
    pub fn ratio(self, value: impl OptionalInput<Ratio>) -> Self {
        Self(self.0.set("ratio", value))
    }
    pub fn port(self, value: impl OptionalInput<Port>) -> Self {
        Self(self.0.set("port", value))
    }
    pub fn extra(self, value: impl OptionalInput<rt::Value>) -> Self {
        Self(self.0.set("extra", value))
    }
    pub fn code(self, value: impl OptionalInput<rt::AssetOrArchive>) -> Self {
        Self(self.0.set("code", value))
    }
}

rt::resource_state! { ServerState for Server }

impl ServerState {
    pub fn region(self, value: impl OptionalInput<String>) -> Self {
        Self(self.0.set("region", value))
    }
}

rt::resource! { Provider, provider, inputs: rt::Value, rt::ResourceInfo {
    token: "pulumi:providers:cloud", package: &PACKAGE, aliases: &[], secret_outputs: &[], replace_on_changes: &[],
} }
rt::resource_builder! { ProviderBuilder for Provider, missing: (), complete: (), presets: &[] }

rt::resource! { Record, custom, inputs: rt::Value, rt::ResourceInfo {
    token: "dns:index:Record", package: &BRIDGED, aliases: &[], secret_outputs: &[], replace_on_changes: &[],
} }
rt::resource_builder! { RecordBuilder for Record, missing: (), complete: (), presets: &[] }

rt::resource! { Cluster, component, inputs: rt::Value, rt::ResourceInfo {
    token: "cloud:index:Cluster", package: &PACKAGE, aliases: &[], secret_outputs: &[], replace_on_changes: &[],
} }

impl<M: Mode> Cluster<M> {
    pub fn leader(&self) -> Get<M, Server> {
        self.0.get("leader")
    }
}

rt::resource_builder! { ClusterBuilder for Cluster, missing: (), complete: (), presets: &[] }

impl<S> ClusterBuilder<S> {
    pub fn leader(self, value: impl OptionalInput<Server>) -> Self {
        Self(self.0.set("leader", value))
    }
    pub fn names(self, value: impl OptionalInput<Vec<String>>) -> Self {
        Self(self.0.set("names", value))
    }
    pub fn count(self, value: impl OptionalInput<i64, Timing: rt::Prompt>) -> Self {
        Self(self.0.set("count", value))
    }
}

rt::method! { ClusterLoginMethod -> String, complete: (), rt::FunctionInfo {
    token: "cloud:index:Cluster/login", package: &PACKAGE, returns: rt::Returns::Scalar, presets: &[],
} }

impl<S> ClusterLoginMethod<S> {
    pub fn user(self, value: impl OptionalInput<String>) -> Self {
        Self(self.0.set("user", value))
    }
}

impl<M: rt::Live> Cluster<M> {
    pub fn login(&self) -> ClusterLoginMethod<()> {
        ClusterLoginMethod::__new(&self.0)
    }
}

rt::object! { GetImageResult }

impl<M: Mode> GetImageResult<M> {
    pub fn family(&self) -> Get<M, String> {
        self.0.get("family")
    }
    pub fn key(&self) -> Get<M, String> {
        self.0.get("key")
    }
}

rt::function! { GetImageCall -> GetImageResult, complete: (Set,), rt::FunctionInfo {
    token: "cloud:index:getImage", package: &PACKAGE, returns: rt::Returns::Object, presets: &[],
} }

impl<S0> GetImageCall<(S0,)> {
    pub fn family(self, value: impl Input<String>) -> GetImageCall<(Set,)> {
        GetImageCall(self.0.set("family", value))
    }
}

pub fn get_image() -> GetImageCall<(required::family,)> {
    GetImageCall::__new()
}
