//! Names a binary, and how to build it.

use pulumi_value::{Archive, Asset, Value};

use super::image::repository;
use super::{Artifact, Fields, ImageBuilder, build};
use crate::context::Context;

/// A system that a [`Binary`] is built for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Platform {
    /// Linux on x86-64.
    LinuxAmd64,
    /// Linux on 64-bit Arm.
    LinuxArm64,
}

impl Platform {
    #[inline]
    pub(super) fn name(self) -> &'static str {
        match self {
            Platform::LinuxAmd64 => "linux/amd64",
            Platform::LinuxArm64 => "linux/arm64",
        }
    }
}

/// A binary of the program's Cargo workspace, to deploy as a function, a file or an image.
///
/// Each preview and update builds it from the source as it is then. The same source gives the same
/// bytes, so only an edit changes what is deployed.
///
/// ```
/// use pulumi::prelude::*;
/// use pulumi::{Binary, Platform};
///
/// fn deploy(ctx: &Context) {
///     let api = Binary::of("api").for_platform(Platform::LinuxArm64).musl();
///     let image = api.image().repository("registry.example/api").register(ctx, "api");
///     ctx.export("image", image.reference());
/// }
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is built until `lambda_zip`, `asset` or `image` is called"]
pub struct Binary {
    pub(super) name: String,
    pub(super) fields: Fields,
}

impl Binary {
    /// Names a binary as `cargo build --bin` does.
    pub fn of(name: impl Into<String>) -> Binary {
        let (name, fields) = (name.into(), Fields::default());
        let binary = Binary {
            name: name.clone(),
            fields,
        };
        binary.set("name", name).for_platform(Platform::LinuxAmd64)
    }

    /// Names its package, where several have a binary of that name.
    pub fn package(self, name: impl Into<String>) -> Self {
        self.set("package", name.into())
    }

    /// Sets the platform. The default is [`Platform::LinuxAmd64`], on any machine.
    #[inline]
    pub fn for_platform(self, platform: Platform) -> Self {
        self.set("platform", platform.name())
    }

    /// Links it statically with musl, so that it needs no library where it runs.
    #[inline]
    pub fn musl(self) -> Self {
        self.set("musl", true)
    }

    /// Links it against this release of glibc, such as `"2.34"`, with cargo-zigbuild.
    pub fn glibc(self, version: impl Into<String>) -> Self {
        self.set("glibc", version.into())
    }

    /// Turns on features of its package.
    pub fn features(mut self, features: impl IntoIterator<Item = impl Into<String>>) -> Self {
        for feature in features {
            self.fields.push("features", feature.into());
        }
        self
    }

    /// Turns off its package's default features.
    #[inline]
    pub fn no_default_features(self) -> Self {
        self.set("noDefaultFeatures", true)
    }

    /// Sets the Cargo profile. The default is `release`.
    pub fn profile(self, name: impl Into<String>) -> Self {
        self.set("profile", name.into())
    }

    /// Builds it with this toolchain of rustup's, and not the one that its package's folder selects.
    pub fn toolchain(self, name: impl Into<String>) -> Self {
        self.set("toolchain", name.into())
    }

    /// Builds it, and gives the executable.
    #[inline]
    #[track_caller]
    pub fn asset(&self, ctx: &Context) -> Artifact<Asset> {
        Artifact::new(build(ctx, self, "asset", Fields::default(), Value::Null))
    }

    /// Builds it, and gives a zip for AWS Lambda's runtime `provided.al2023`.
    #[inline]
    #[track_caller]
    pub fn lambda_zip(&self, ctx: &Context) -> Artifact<Archive> {
        Artifact::new(build(
            ctx,
            self,
            "lambdaZip",
            Fields::default(),
            Value::Null,
        ))
    }

    /// Starts a container image that runs it.
    #[inline]
    #[track_caller]
    pub fn image(&self) -> ImageBuilder<repository> {
        ImageBuilder::new(self.clone())
    }

    fn set(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.fields.set(key, value);
        self
    }
}
