//! The methods that every generated resource, builder and call has.
//!
//! They are in traits, which the prelude brings in, so that an SDK need not compile them again for
//! each of its types.

use pulumi_value::Value;

use super::calls;
use super::calls::Fetch;
use crate::context::Context;
use crate::engine::ResourceInfo;
use crate::expr::Plain;
use crate::output::{
    Arguments, Bag, Completed, Declared, Generated, Given, Handle, Input, Inputs, Known, Live,
    MethodArguments, OptionalInput, Output, Read, Type, id_of, urn_of,
};
use crate::registration::{FunctionInfo, InvokeOptions};
use crate::resource::{ResourceOptions, ResourceType};
use crate::run::{AsResource, Resource};

/// Takes the properties out of a builder. Its bag is shared only for a moment, so nothing is copied.
fn unwrap<S, K>(builder: impl Generated<Mode = Bag<S, K>>) -> Bag<()> {
    builder.mode().clone().restate()
}

/// What every builder of a generated SDK can do, for when the schema is wrong.
pub trait Builder: Sized {
    /// This builder's own type.
    type Same;
    /// This builder with all its required inputs.
    type Complete;

    /// Sets a property by its name in the schema, with no check of its name or type.
    #[must_use]
    fn untyped(self, name: impl Into<String>, value: impl OptionalInput<Value>) -> Self::Same;

    /// Stops asking for the required inputs that are not set.
    #[must_use]
    fn assume_complete(self) -> Self::Complete;
}

impl<B: Generated<Mode = Bag<S, K>>, S: Completed, K> Builder for B {
    type Same = B::With<Bag<S, K>>;
    type Complete = B::With<Bag<S::State, K>>;

    fn untyped(self, name: impl Into<String>, value: impl OptionalInput<Value>) -> Self::Same {
        B::wrap(unwrap(self).set_untyped(name, value).restate())
    }

    fn assume_complete(self) -> Self::Complete {
        B::wrap(unwrap(self).restate())
    }
}

/// A type of resource from a generated SDK, whose value is a handle to one.
pub trait TypedResource:
    Sized + Generated<Mode = Read<Handle>, With<Read<Handle>> = Self> + 'static
{
    #[doc(hidden)]
    const INFO: ResourceInfo =
        Self::RESOURCE.expect("only a resource's struct is a `TypedResource`");

    /// The resource without its type. Its `output` reads what the schema does not list.
    fn untyped(&self) -> &Resource {
        &self.mode().0
    }

    /// Whether a resource is of this type.
    fn is_instance(resource: &(impl AsResource + ?Sized)) -> bool {
        resource.as_resource().token() == Self::INFO.token
    }
}

impl<R: Generated<Mode = Read<Handle>>> AsResource for R {
    fn as_resource(&self) -> &Resource {
        &self.mode().0
    }
}

impl<R: TypedResource> ResourceType for R
where
    R::With<Inputs<Plain>>: Type,
{
    type Inputs = R::With<Inputs<Plain>>;
    type Outputs = R;
}

/// A type of resource that a provider manages, and that so has an id.
pub trait CustomResource: TypedResource {
    /// Reads an existing resource by its id. The stack does not manage it.
    #[track_caller]
    fn get(ctx: &Context, name: impl AsRef<str>, id: impl Input<String>) -> Self {
        Self::get_with(ctx, name, id, |options| options)
    }

    /// Like [`get`](Self::get), with options.
    #[track_caller]
    fn get_with(
        ctx: &Context,
        name: impl AsRef<str>,
        id: impl Input<String>,
        options: impl FnOnce(ResourceOptions<Self>) -> ResourceOptions<Self>,
    ) -> Self {
        calls::declare(
            ctx,
            name.as_ref(),
            Some(id.into_expr()),
            Bag::new(&[]),
            options,
        )
    }

    /// Whether a resource of this type exists with this id.
    #[track_caller]
    fn exists(ctx: &Context, id: impl Input<String>) -> Output<bool> {
        Self::exists_with(ctx, id, |options| options)
    }

    /// Like [`exists`](Self::exists), with options.
    #[track_caller]
    fn exists_with(
        ctx: &Context,
        id: impl Input<String>,
        options: impl FnOnce(InvokeOptions) -> InvokeOptions,
    ) -> Output<bool> {
        calls::exists(ctx, Self::INFO, id.into_expr(), Bag::new(&[]), options)
    }

    /// Starts a look-up with state that helps the provider to find the resource. [`Lookup`] ends it.
    fn state_builder() -> Self::With<Known<()>> {
        Self::wrap(Bag::new(&[]))
    }
}

/// The URN and the id of a resource of a generated SDK, or of an output that refers to one.
pub trait Identified<M>: Generated<Mode = Read<M>>
where
    M: Live,
{
    /// Its URN.
    fn urn(&self) -> Output<String> {
        urn_of(self.mode().0.source())
    }

    /// The id that its provider gave it.
    fn id(&self) -> Output<String>
    where
        Self::With<Read<Handle>>: CustomResource,
    {
        id_of(self.mode().0.source())
    }
}

impl<R: Generated<Mode = Read<M>, With<Read<Handle>>: TypedResource>, M: Live> Identified<M> for R {}

/// The builder of a resource of type `R`. `S` tracks its required inputs.
pub trait Register<R: TypedResource, S>: Sized + Generated<Mode = Declared<S>> {
    /// Declares the resource, and returns its handle at once.
    #[track_caller]
    fn register(self, ctx: &Context, name: impl AsRef<str>) -> R
    where
        S: Given<R>,
    {
        self.register_with(ctx, name, |options| options)
    }

    /// Like [`register`](Self::register), with options: `|o| o.protect(true)`.
    #[track_caller]
    fn register_with(
        self,
        ctx: &Context,
        name: impl AsRef<str>,
        options: impl FnOnce(ResourceOptions<R>) -> ResourceOptions<R>,
    ) -> R
    where
        S: Given<R>,
    {
        calls::declare(ctx, name.as_ref(), None, unwrap(self), options)
    }
}

impl<B: Generated<Mode = Declared<S>, With<Read<Handle>> = R>, R: TypedResource, S> Register<R, S>
    for B
{
}

/// The state of an existing resource of type `R`, which helps its provider to find it.
#[expect(
    clippy::wrong_self_convention,
    reason = "a builder is used up by whatever ends it"
)]
pub trait Lookup<R: TypedResource>: Sized + Generated<Mode = Known<()>> {
    /// Reads the resource with this id, as [`CustomResource::get`] does.
    #[track_caller]
    fn look_up(self, ctx: &Context, name: impl AsRef<str>, id: impl Input<String>) -> R {
        self.look_up_with(ctx, name, id, |options| options)
    }

    /// Like [`look_up`](Self::look_up), with options.
    #[track_caller]
    fn look_up_with(
        self,
        ctx: &Context,
        name: impl AsRef<str>,
        id: impl Input<String>,
        options: impl FnOnce(ResourceOptions<R>) -> ResourceOptions<R>,
    ) -> R {
        calls::declare(
            ctx,
            name.as_ref(),
            Some(id.into_expr()),
            unwrap(self),
            options,
        )
    }

    /// Whether there is such a resource with this id, as [`CustomResource::exists`] says.
    #[track_caller]
    fn is_found(self, ctx: &Context, id: impl Input<String>) -> Output<bool> {
        self.is_found_with(ctx, id, |options| options)
    }

    /// Like [`is_found`](Self::is_found), with options.
    #[track_caller]
    fn is_found_with(
        self,
        ctx: &Context,
        id: impl Input<String>,
        options: impl FnOnce(InvokeOptions) -> InvokeOptions,
    ) -> Output<bool> {
        calls::exists(ctx, R::INFO, id.into_expr(), unwrap(self), options)
    }
}

impl<B: Generated<Mode = Known<()>, With<Read<Handle>> = R>, R: TypedResource> Lookup<R> for B {}

/// What the schema says of a function or a method.
pub trait Signature {
    /// Its call with all required arguments, which messages name.
    type Complete;
    /// What it returns.
    type Result: Type;
    /// The rest.
    const INFO: FunctionInfo;
}

/// A call of the function `F`. `S` tracks its required arguments.
pub trait Invoke<F: Signature, S>: Sized + Generated<Mode = Arguments<S>> {
    /// Calls the function once its arguments are known, and gives the result as an output.
    #[track_caller]
    fn invoke(self, ctx: &Context) -> Output<F::Result>
    where
        S: Given<F::Complete>,
    {
        self.invoke_with(ctx, |options| options)
    }

    /// Like [`invoke`](Self::invoke), with options.
    #[track_caller]
    fn invoke_with(
        self,
        ctx: &Context,
        options: impl FnOnce(InvokeOptions) -> InvokeOptions,
    ) -> Output<F::Result>
    where
        S: Given<F::Complete>,
    {
        calls::invoke(ctx, F::INFO, unwrap(self), options)
    }

    /// Calls the function, for the program to `.await` the plain result and decide by it.
    ///
    /// A plain value can be neither secret nor dependent on a resource, so it is an error if an
    /// argument is, or to read a secret part of the result.
    #[track_caller]
    fn fetch(self, ctx: &Context) -> Fetch<F::Result>
    where
        S: Given<F::Complete>,
    {
        self.fetch_with(ctx, |options| options)
    }

    /// Like [`fetch`](Self::fetch), with options.
    #[track_caller]
    fn fetch_with(
        self,
        ctx: &Context,
        options: impl FnOnce(InvokeOptions) -> InvokeOptions,
    ) -> Fetch<F::Result>
    where
        S: Given<F::Complete>,
    {
        calls::fetch(ctx, F::INFO, unwrap(self), options)
    }
}

impl<B: Generated<Mode = Arguments<S>, With<()> = F>, F: Signature, S> Invoke<F, S> for B {}

/// A call of the method `F`. `S` tracks its required arguments.
pub trait CallMethod<F: Signature, S>: Sized + Generated<Mode = MethodArguments<S>> {
    /// Calls the method, and gives the result as an output.
    #[track_caller]
    fn call(self) -> Output<F::Result>
    where
        S: Given<F::Complete>,
    {
        calls::call(F::INFO, unwrap(self))
    }
}

impl<B: Generated<Mode = MethodArguments<S>, With<()> = F>, F: Signature, S> CallMethod<F, S>
    for B
{
}

impl Resource {
    /// The typed handle, if the resource is of that type.
    pub fn downcast<R: TypedResource>(&self) -> Option<R> {
        (self.token() == R::INFO.token).then(|| R::wrap(Read(self.clone())))
    }
}
