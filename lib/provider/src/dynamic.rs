//! Resources that are defined inside the program that uses them.
//!
//! The program's executable is also their provider. The engine starts it as a plugin whenever it
//! needs one, so it can refresh and delete them without running the program, and the stack holds
//! no code. For that the project has a `PulumiPlugin.yaml` with the same `runtime` as its
//! `Pulumi.yaml`, which says:
//!
//! ```yaml
//! plugins:
//!   providers:
//!     - name: dynamic
//!       path: .
//! ```

use std::marker::PhantomData;
use std::process::ExitCode;

use pulumi::{AsResource, Input, OptionalInput, Output, ResourceBuilder, ResourceOptions, Type};

use crate::schema::token;
use crate::{Client, Field, Package, Property, PropertyPath, Resource, Segment, Value};

const NAME: &str = "dynamic";

/// The package `dynamic`, for the program's resources. Its configuration is `dynamic:KEY`.
pub fn package<C: Client>() -> Package<C> {
    Package::new(NAME, "0.0.0")
}

/// The whole of `main`, in place of `#[pulumi::main]`. It serves the package if the engine started
/// this as a plugin, and otherwise runs the program. The two share no memory.
pub fn main<C: Client, E: Into<pulumi::Error>>(
    package: Package<C>,
    program: impl AsyncFnOnce(pulumi::Context) -> Result<(), E>,
) -> ExitCode {
    if pulumi_proto::engine_address().is_none() {
        return pulumi::internal::main(program);
    }
    match crate::serve(package) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: cannot serve the program's resources: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Gives every [`Resource`] a builder, for the program that defines it.
pub trait Declare: Resource {
    /// Starts a resource of this kind.
    #[track_caller]
    fn declare() -> Builder<Self> {
        let info = &Self::object_shape().info;
        Builder {
            untyped: pulumi::Resource::custom(token(NAME, info.token, info.name)),
            of: PhantomData,
        }
    }
}

impl<R: Resource> Declare for R {}

/// The inputs of a resource of kind `R`. One that is missing fails the preview, by name.
#[must_use = "nothing is deployed until `.register(&ctx, name)` is called"]
pub struct Builder<R> {
    untyped: ResourceBuilder,
    of: PhantomData<fn() -> R>,
}

impl<R: Resource> Builder<R> {
    /// Sets an input to a plain value or an output. An enum takes a string here, and an object
    /// takes `map!` with its wire names.
    ///
    /// # Panics
    /// If the field lies inside another input, which must be set as a whole.
    #[track_caller]
    pub fn set<V>(self, field: Field<R::Inputs, V>, value: impl OptionalInput<V::Plain>) -> Self
    where
        V: Property,
    {
        self.set_untyped(&field.path(), Erased(value.into_expr()))
    }

    /// Sets an input to a value of its own type, such as an enum, a struct or a secret.
    ///
    /// # Panics
    /// As [`set`](Self::set) does, or if the value holds an integer that Pulumi would round.
    #[track_caller]
    pub fn value<V: Property>(self, field: Field<R::Inputs, V>, value: V) -> Self {
        let path = field.path();
        match value.encode() {
            Ok(Value::Object(flattened)) if path.0.is_empty() => {
                (flattened.into_iter()).fold(self, |builder, (name, value)| {
                    builder.set_untyped(&PropertyPath(vec![Segment::Key(name)]), value)
                })
            }
            Ok(value) => self.set_untyped(&path, value),
            Err(failure) => panic!("in `{path}`, {failure}"),
        }
    }

    #[track_caller]
    fn set_untyped(mut self, path: &PropertyPath, value: impl OptionalInput<Value>) -> Self {
        let [Segment::Key(name)] = path.0.as_slice() else {
            panic!("`{path}` is not an input of its own: set the input that holds it");
        };
        self.untyped = self.untyped.set(name, value);
        self
    }

    /// Declares the resource, and returns its handle at once.
    #[track_caller]
    pub fn register(self, ctx: &pulumi::Context, name: impl AsRef<str>) -> Handle<R> {
        Handle(self.untyped.register(ctx, name), PhantomData)
    }

    /// Like [`register`](Self::register), with options.
    #[track_caller]
    pub fn register_with(
        self,
        ctx: &pulumi::Context,
        name: impl AsRef<str>,
        options: impl FnOnce(ResourceOptions<pulumi::Resource>) -> ResourceOptions<pulumi::Resource>,
    ) -> Handle<R> {
        Handle(self.untyped.register_with(ctx, name, options), PhantomData)
    }

    /// Reads an existing resource, which the stack then does not manage.
    #[track_caller]
    pub fn get(
        self,
        ctx: &pulumi::Context,
        name: impl AsRef<str>,
        id: impl Input<String>,
    ) -> Handle<R> {
        Handle(self.untyped.get(ctx, name, id), PhantomData)
    }
}

/// An input whose type has been checked already.
struct Erased(pulumi::sdk::Expr);

impl OptionalInput<Value> for Erased {
    type Presence = pulumi::sdk::Always;
    type Timing = pulumi::sdk::Now;

    fn into_expr(self) -> pulumi::sdk::Expr {
        self.0
    }
}

/// A declared resource of kind `R`.
pub struct Handle<R>(pulumi::Resource, PhantomData<fn() -> R>);

impl<R: Resource> Handle<R> {
    /// Its id.
    pub fn id(&self) -> Output<String> {
        self.0.id()
    }

    /// A part of its state, at any depth. For one that may be absent, add `.to_option()`.
    ///
    /// # Panics
    /// If the field is a flattened struct as a whole: name a field in it with [`Field::then`].
    #[track_caller]
    pub fn get<V: Property<Plain: Type>>(&self, field: Field<R, V>) -> Output<V::Plain> {
        let mut steps = field.path().0.into_iter();
        let Some(Segment::Key(first)) = steps.next() else {
            panic!("a flattened struct is no output: name a field in it with `then`");
        };
        let mut output = self.0.output(first);
        for step in steps {
            output = match step {
                Segment::Key(key) => output.get(key),
                Segment::Index(index) => output.index(index as i64),
                Segment::Each => output,
            };
        }
        output.cast()
    }
}

impl<R> Clone for Handle<R> {
    fn clone(&self) -> Self {
        Handle(self.0.clone(), PhantomData)
    }
}

impl<R> AsResource for Handle<R> {
    fn as_resource(&self) -> &pulumi::Resource {
        &self.0
    }
}
