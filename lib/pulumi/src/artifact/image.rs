//! A container image of a binary, and the resource that keeps it in a registry.

use std::marker::PhantomData;
use std::path::Path;

use pulumi_value::Value;

use super::{Binary, Fields, Platform, build};
use crate::context::Context;
use crate::output::{Given, Input, Output, Set};
use crate::resource::{ResourceBuilder, ResourceOptions, resource_wrapper};
use crate::run::Resource;

/// It leads nowhere, so an engine that lacks the plugin shows the remedy, and fetches no stranger's.
const DOWNLOAD_URL: &str = "run-cargo-pulumi-install-plugin://local";

/// The state of a builder that has no repository yet.
#[allow(non_camel_case_types)]
#[derive(Clone, Debug)]
pub enum repository {}

/// What goes into an [`Image`], and where it is pushed.
///
/// The image's own settings take plain values, so no secret output can end up inside it.
#[must_use = "nothing is built or pushed until `.register(&ctx, name)` is called"]
pub struct ImageBuilder<S = Set> {
    parts: Parts,
    state: PhantomData<fn() -> S>,
}

#[derive(Clone, Debug)]
struct Parts {
    binary: Binary,
    image: Fields,
    base_login: Option<Vec<Output<String>>>,
    tags: Vec<Output<String>>,
    resource: ResourceBuilder,
}

impl<S> ImageBuilder<S> {
    #[track_caller]
    pub(super) fn new(binary: Binary) -> Self {
        let parts = Parts {
            binary,
            image: Fields::default(),
            base_login: None,
            tags: Vec::new(),
            resource: Resource::custom(Image::TOKEN),
        };
        let state = PhantomData;
        ImageBuilder { parts, state }
    }

    /// Builds on this image. Pin a tag with `cargo pulumi pin`, or give a digest. With no base, the
    /// binary must be static.
    pub fn base(self, image: impl Into<String>) -> Self {
        self.set("base", image.into())
    }

    /// Reads the base with these credentials, and not Docker's. They are not stored.
    #[track_caller]
    pub fn base_credentials(
        mut self,
        username: impl Input<String>,
        password: impl Input<String>,
    ) -> Self {
        let password = crate::secret(Output::<String>::new(password));
        self.parts.base_login = Some(vec![Output::new(username), password]);
        self
    }

    /// Builds it for each of these platforms, in place of the binary's, and joins them in an index.
    pub fn platforms(self, platforms: impl IntoIterator<Item = Platform>) -> Self {
        let names = platforms.into_iter().map(|it| Value::from(it.name()));
        self.set("platforms", Vec::from_iter(names))
    }

    /// Copies a file, or what a folder holds, to an absolute path in the image. A relative `source`
    /// starts at the program's folder. In a folder, names that start with a dot are left out, except
    /// `.well-known`.
    pub fn file(self, source: impl AsRef<Path>, destination: impl Into<String>) -> Self {
        self.pair(
            "files",
            source.as_ref().display().to_string(),
            destination.into(),
        )
    }

    /// Runs it as `user` or `user:group`. The default is the base's user, unless that is root, and
    /// else `65532:65532`.
    pub fn user(self, user: impl Into<String>) -> Self {
        self.set("user", user.into())
    }

    /// Sets the folder that it starts in.
    pub fn workdir(self, path: impl Into<String>) -> Self {
        self.set("workdir", path.into())
    }

    /// Declares a TCP port that it listens on.
    pub fn port(mut self, port: u16) -> Self {
        self.parts.image.push("ports", i32::from(port));
        self
    }

    /// Sets an environment variable, which whoever can pull the image can read.
    pub fn env(self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.pair("env", name.into(), value.into())
    }

    /// Sets a label.
    pub fn label(self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.pair("labels", key.into(), value.into())
    }

    /// Adds arguments for the binary, which a container's own replace.
    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        for arg in args {
            self.parts.image.push("args", arg.into());
        }
        self
    }

    /// Pushes it to this repository, such as `registry.example/team/api`.
    #[track_caller]
    pub fn repository(self, repository: impl Input<String>) -> ImageBuilder {
        let parts = self
            .input("repository", Output::<String>::new(repository).untyped())
            .parts;
        let state = PhantomData;
        ImageBuilder { parts, state }
    }

    /// Adds a tag, for people to find it by. Deploy its [`reference`](Image::reference).
    #[track_caller]
    pub fn tag(mut self, tag: impl Input<String>) -> Self {
        self.parts.tags.push(Output::new(tag));
        self
    }

    /// Pushes with these credentials, and not Docker's. The password is stored as a secret, and a
    /// change of either is no change to the image.
    #[track_caller]
    pub fn credentials(self, username: impl Input<String>, password: impl Input<String>) -> Self {
        let password = crate::secret(Output::<String>::new(password));
        self.input("username", Output::<String>::new(username).untyped())
            .input("password", password.untyped())
    }

    /// Deletes the image from the registry when the resource is deleted, or has moved to another
    /// image. Leave this off if anything else pushes the same image to the same repository.
    #[track_caller]
    pub fn delete_from_registry(self, delete: bool) -> Self {
        self.input("deleteFromRegistry", Output::new(delete))
    }

    /// Builds the image, and declares the resource that pushes it.
    #[track_caller]
    pub fn register(self, ctx: &Context, name: impl AsRef<str>) -> Image
    where
        S: Given<Image>,
    {
        self.register_with(ctx, name, |options| options)
    }

    /// Like [`register`](Self::register), with options.
    #[track_caller]
    pub fn register_with(
        self,
        ctx: &Context,
        name: impl AsRef<str>,
        options: impl FnOnce(ResourceOptions<Resource>) -> ResourceOptions<Resource>,
    ) -> Image
    where
        S: Given<Image>,
    {
        let Parts {
            binary,
            image,
            base_login,
            tags,
            resource,
        } = self.parts;
        let built = build(ctx, &binary, "image", image, base_login);
        let resource = resource
            .set("digest", built.get("digest"))
            .set("tags", Some(tags).filter(|tags| !tags.is_empty()));
        Image(resource.register_with(ctx, name, |it| {
            options(it.plugin_download_url(DOWNLOAD_URL))
        }))
    }

    fn set(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.parts.image.set(key, value);
        self
    }

    fn pair(mut self, key: &str, first: String, second: String) -> Self {
        self.parts
            .image
            .push(key, vec![first.into(), second.into()]);
        self
    }

    fn input(mut self, name: &str, value: Output<Value>) -> Self {
        self.parts.resource = self.parts.resource.set(name, value);
        self
    }
}

impl<S> Clone for ImageBuilder<S> {
    fn clone(&self) -> Self {
        let (parts, state) = (self.parts.clone(), PhantomData);
        ImageBuilder { parts, state }
    }
}

impl<S> std::fmt::Debug for ImageBuilder<S> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.parts.fmt(f)
    }
}

/// A container image of a [`Binary`], in a registry.
#[derive(Clone, Debug)]
pub struct Image(Resource);

resource_wrapper!(Image);

impl Image {
    /// The token of its type.
    pub const TOKEN: &str = "rust:index:Image";

    /// The image as `repository@digest`. What is given this waits until the image has been pushed.
    #[inline]
    #[track_caller]
    pub fn reference(&self) -> Output<String> {
        self.0.output("reference").cast()
    }

    /// Its digest, as `sha256:…`.
    #[inline]
    #[track_caller]
    pub fn digest(&self) -> Output<String> {
        self.0.output("digest").cast()
    }
}
