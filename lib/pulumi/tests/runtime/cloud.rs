//! A small SDK, written as the generator writes one.

#![allow(dead_code, missing_docs)]

use pulumi::sdk::{self as rt, Get, GetOptional, Input, Map, Mode, OptionalInput, Set};

const _: () = rt::require_abi(2);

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
    pub enum region {}
    pub enum size {}
    pub enum family {}
}

rt::enumeration! { Tier: String { Free = "free", Paid = "paid", } }
rt::enumeration! { Ratio: f64 { Half = 0.5, } }
rt::union! { Port { Integer(i64) = rt::Shape::Integer, String(String) = rt::Shape::Text, } accepts: [i64, String] }

rt::object! { Disk, inputs: ["size", "label"], nested: [] }
rt::object! { DiskStatus }

impl<M: Mode> Disk<rt::Read<M>> {
    pub fn size(&self) -> Get<M, i64> {
        self.inner.get("size")
    }
    pub fn label(&self) -> GetOptional<M, String> {
        self.inner.get_optional("label")
    }
}

rt::object_builder! { DiskBuilder for Disk, missing: (required::size,), complete: (Set,), presets: &[] }

impl<S0> DiskBuilder<(S0,)> {
    pub fn size(self, value: impl Input<i64>) -> DiskBuilder<(Set,)> {
        DiskBuilder {
            inner: self.inner.require("size", value),
        }
    }
}

impl<S> DiskBuilder<S> {
    pub fn label(self, value: impl OptionalInput<String>) -> Self {
        Self {
            inner: self.inner.set("label", value),
        }
    }
}

impl<M: Mode> Server<rt::Inputs<M>> {
    pub fn disks(&self) -> GetOptional<M, Vec<Disk>> {
        self.inner.get_optional("disks")
    }
    pub fn tags(&self) -> GetOptional<M, Map<String>> {
        self.inner.get_optional("tags")
    }
}

rt::resource! { Server, custom, rt::ResourceInfo {
    component: false, token: "cloud:index:Server", package: &PACKAGE, aliases: &["cloud:old:Server"], secret_outputs: &["password"], replace_on_changes: &["region"],
} }

impl<M: Mode> Server<rt::Read<M>> {
    pub fn region(&self) -> Get<M, String> {
        self.inner.get("region")
    }
    pub fn address(&self) -> Get<M, String> {
        self.inner.get("address")
    }
    pub fn password(&self) -> GetOptional<M, String> {
        self.inner.get_optional("password")
    }
    pub fn disks(&self) -> GetOptional<M, Vec<Disk>> {
        self.inner.get_optional("disks")
    }
    pub fn tags(&self) -> GetOptional<M, Map<String>> {
        self.inner.get_optional("tags")
    }
    pub fn tier(&self) -> GetOptional<M, Tier> {
        self.inner.get_optional("tier")
    }
    pub fn port(&self) -> GetOptional<M, Port> {
        self.inner.get_optional("port")
    }
}

rt::resource_builder! { ServerBuilder for Server, missing: (required::region,), complete: (Set,), presets: &[
    rt::Preset { key: "tier", env: &[], kind: rt::Scalar::Text, value: rt::Constant::Text("free"), secret: false },
] }

impl<S0> ServerBuilder<(S0,)> {
    pub fn region(self, value: impl Input<String>) -> ServerBuilder<(Set,)> {
        ServerBuilder {
            inner: self.inner.require("region", value),
        }
    }
}

impl<S> ServerBuilder<S> {
    pub fn label(self, value: impl OptionalInput<String>) -> Self {
        Self {
            inner: self.inner.set("label", value),
        }
    }
    pub fn count(self, value: impl OptionalInput<i64>) -> Self {
        Self {
            inner: self.inner.set("count", value),
        }
    }
    pub fn password(self, value: impl OptionalInput<String>) -> Self {
        Self {
            inner: self.inner.set_secret("password", value),
        }
    }
    pub fn disks(self, value: impl OptionalInput<Vec<Disk>>) -> Self {
        Self {
            inner: self.inner.set("disks", value),
        }
    }
    pub fn mounts(self, value: impl OptionalInput<Map<Vec<Disk>>>) -> Self {
        Self {
            inner: self.inner.set("mounts", value),
        }
    }
    pub fn names(self, value: impl OptionalInput<Vec<String>>) -> Self {
        Self {
            inner: self.inner.set("names", value),
        }
    }
    pub fn tags(self, value: impl OptionalInput<Map<String>>) -> Self {
        Self {
            inner: self.inner.set("tags", value),
        }
    }
    pub fn tier(self, value: impl OptionalInput<Tier>) -> Self {
        Self {
            inner: self.inner.set("tier", value),
        }
    }
    pub fn ratio(self, value: impl OptionalInput<Ratio>) -> Self {
        Self {
            inner: self.inner.set("ratio", value),
        }
    }
    pub fn port(self, value: impl OptionalInput<Port>) -> Self {
        Self {
            inner: self.inner.set("port", value),
        }
    }
    pub fn extra(self, value: impl OptionalInput<rt::Value>) -> Self {
        Self {
            inner: self.inner.set("extra", value),
        }
    }
    pub fn code(self, value: impl OptionalInput<rt::AssetOrArchive>) -> Self {
        Self {
            inner: self.inner.set("code", value),
        }
    }
}

impl Server<rt::Known<()>> {
    pub fn region(self, value: impl OptionalInput<String>) -> Self {
        Self {
            inner: self.inner.set("region", value),
        }
    }
}

rt::resource! { Provider, provider, rt::ResourceInfo {
    component: false, token: "pulumi:providers:cloud", package: &PACKAGE, aliases: &[], secret_outputs: &[], replace_on_changes: &[],
} }
rt::resource_builder! { ProviderBuilder for Provider, missing: (), complete: (), presets: &[] }

rt::resource! { Record, custom, rt::ResourceInfo {
    component: false, token: "dns:index:Record", package: &BRIDGED, aliases: &[], secret_outputs: &[], replace_on_changes: &[],
} }
rt::resource_builder! { RecordBuilder for Record, missing: (), complete: (), presets: &[] }

rt::resource! { Cluster, component, rt::ResourceInfo {
    component: true, token: "cloud:index:Cluster", package: &PACKAGE, aliases: &[], secret_outputs: &[], replace_on_changes: &[],
} }

impl<M: Mode> Cluster<rt::Read<M>> {
    pub fn leader(&self) -> Get<M, Server> {
        self.inner.get("leader")
    }
}

rt::resource_builder! { ClusterBuilder for Cluster, missing: (), complete: (), presets: &[] }

impl<S> ClusterBuilder<S> {
    pub fn leader(self, value: impl OptionalInput<Server>) -> Self {
        Self {
            inner: self.inner.set("leader", value),
        }
    }
    pub fn names(self, value: impl OptionalInput<Vec<String>>) -> Self {
        Self {
            inner: self.inner.set("names", value),
        }
    }
    pub fn count(self, value: impl OptionalInput<i64, Timing: rt::Prompt>) -> Self {
        Self {
            inner: self.inner.set("count", value),
        }
    }
}

rt::function! { ClusterLoginMethod -> String, complete: rt::MethodArguments<()>, rt::FunctionInfo {
    token: "cloud:index:Cluster/login", package: &PACKAGE, returns: rt::Returns::Scalar, presets: &[],
} }

impl<S> ClusterLoginMethod<rt::MethodArguments<S>> {
    pub fn user(self, value: impl OptionalInput<String>) -> Self {
        Self {
            inner: self.inner.set("user", value),
        }
    }
}

impl<M: rt::Live> Cluster<rt::Read<M>> {
    pub fn login(&self) -> ClusterLoginMethod {
        ClusterLoginMethod {
            inner: rt::Bag::for_method(&self.inner),
        }
    }
}

rt::object! { GetImageResult }

impl<M: Mode> GetImageResult<rt::Read<M>> {
    pub fn family(&self) -> Get<M, String> {
        self.inner.get("family")
    }
    pub fn key(&self) -> Get<M, String> {
        self.inner.get("key")
    }
}

rt::function! { GetImageCall -> GetImageResult, complete: rt::Arguments<(Set,)>, rt::FunctionInfo {
    token: "cloud:index:getImage", package: &PACKAGE, returns: rt::Returns::Object, presets: &[],
} }

impl<S0> GetImageCall<rt::Arguments<(S0,)>> {
    pub fn family(self, value: impl Input<String>) -> GetImageCall<rt::Arguments<(Set,)>> {
        GetImageCall {
            inner: self.inner.require("family", value),
        }
    }
}

pub fn get_image() -> GetImageCall<rt::Arguments<(required::family,)>> {
    GetImageCall {
        inner: rt::Bag::new(&[]),
    }
}
