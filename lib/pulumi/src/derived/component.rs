//! Registers a derived component, runs its code, and records its outputs.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Deref;
use std::panic::Location;
use std::sync::Arc;

use pulumi_value::shape::Problem;

use super::reader::{self, Origin, Reader};
use super::secret_arguments::Tracer;
use super::{Method, Object, ObjectShape, Outputs, Source, Structured};

use crate::context::Context;
use crate::error::Result;
use crate::expr::{Expr, Key};
use crate::output::{Accepts, Always, Bag, Now, OptionalInput, Output};
use crate::registration::{Alias, Declaration, Options, Owner, Scope};
use crate::resource::{Component, ResourceOptions, ResourceType};
use crate::run::{AsResource, Failure, Kind, Resource};
use crate::task::Place;

/// What the derive says of a component.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    note = "add `#[derive(pulumi::Component)]` and `#[pulumi(token = \"package:module:Type\")]` to it"
)]
pub trait ComponentType: Outputs {
    const TOKEN: &'static str;
    /// Its former tokens.
    const ALIASES: &'static [&'static str];

    fn methods() -> &'static [Method];
}

/// The code of a component, whose struct derives [`Component`](macro@crate::Component) and holds
/// its outputs.
#[diagnostic::on_unimplemented(
    message = "the component `{Self}` has no code",
    note = "write `impl pulumi::Construct for {Self}`"
)]
pub trait Construct: ComponentType {
    /// Its arguments: a struct that derives [`Object`](macro@crate::Object), or `()`.
    type Args: Object;

    /// Registers its children with `ctx`, which puts the component's name before theirs.
    ///
    /// It runs within `register`, so whatever depends on the component finds all its children,
    /// and waits for those of the futures that it [spawns](Context::spawn).
    ///
    /// # Errors
    /// An error fails the run, and neither the component nor any child goes to the engine.
    fn construct(ctx: &Context, args: Self::Args) -> Result<Self>;
}

/// A registered component of type `C`. It derefs to `C`, for the outputs and the methods, and is a
/// resource wherever one is wanted, as in `depends_on` and `parent`.
pub struct ComponentHandle<C> {
    component: Component,
    outputs: Arc<C>,
}

impl<C> ComponentHandle<C> {
    /// Its URN.
    pub fn urn(&self) -> Output<String> {
        self.component.urn()
    }

    /// A context like the one that its own code was given, for more children.
    #[track_caller]
    pub fn context(&self) -> Context {
        self.component.context()
    }
}

impl<C> Deref for ComponentHandle<C> {
    type Target = C;

    fn deref(&self) -> &C {
        &self.outputs
    }
}

impl<C> Clone for ComponentHandle<C> {
    #[track_caller]
    fn clone(&self) -> Self {
        ComponentHandle {
            component: self.component.clone(),
            outputs: Arc::clone(&self.outputs),
        }
    }
}

impl<C> fmt::Debug for ComponentHandle<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_resource().fmt(f)
    }
}

impl<C> AsResource for ComponentHandle<C> {
    fn as_resource(&self) -> &Resource {
        self.component.as_resource()
    }
}

impl<C, T: Accepts<Resource>> OptionalInput<T> for ComponentHandle<C> {
    type Presence = Always;
    type Timing = Now;

    fn into_expr(self) -> Expr {
        self.component.0.into()
    }
}

impl<C: Construct> ResourceType for ComponentHandle<C> {
    type Inputs = C::Args;
    type Outputs = C;
}

/// What a builder's `register_with` calls.
#[track_caller]
pub fn register<C: Construct, S>(
    ctx: &Context,
    name: &str,
    arguments: Bag<S, C>,
    options: impl FnOnce(ResourceOptions<ComponentHandle<C>>) -> ResourceOptions<ComponentHandle<C>>,
) -> ComponentHandle<C> {
    let (at, options) = (Location::caller(), ResourceOptions::build(ctx, options));
    let given = Expr::object(arguments.restate::<(), ()>().submit().0, &[]);
    let arguments = Reader::new(Some(&ctx.run), at, Origin::Builder).read(given, &BTreeMap::new());
    let Instance { component, outputs } = instantiate::<C>(ctx, at, name, arguments, options);
    ComponentHandle {
        component,
        outputs: Arc::new(C::from_sources(&|position| outputs[position].clone())),
    }
}

/// A component without its type.
pub(super) struct Instance {
    pub component: Component,
    /// One for each of its fields.
    pub outputs: Vec<Source>,
}

pub(super) fn instantiate<C: Construct>(
    ctx: &Context,
    at: Place,
    name: &str,
    arguments: Result<C::Args, Vec<Problem>>,
    mut options: Options,
) -> Instance {
    let former = C::ALIASES.iter().map(|token| Alias::new().token(*token));
    options.aliases.extend(former);
    let inputs = arguments.as_ref().map(super::entries).unwrap_or_default();
    let inputs = inputs.into_iter().zip(&C::Args::object_shape().fields);
    let inputs = inputs.filter_map(|(input, property)| (!property.unrecorded).then_some(input));
    let started = Started::new(ctx, at, C::TOKEN, name, inputs.collect(), options);
    let outcome = match arguments {
        Ok(arguments) => C::construct(&started.component.context(), arguments)
            .map(|outputs| outputs.to_fields())
            .map_err(crate::Error::into_failure),
        Err(problems) => Err(Failure::at(at, reader::describe(&problems))),
    };
    started.end(C::object_shape(), outcome)
}

/// A component whose code is running. Until that has succeeded it is held back from the engine, and
/// with it its children and all that depends on it.
struct Started {
    component: Component,
    at: Place,
    /// It is taken when the code has ended.
    declaration: Option<Declaration>,
    tracer: Tracer,
}

impl Started {
    fn new(
        ctx: &Context,
        at: Place,
        token: &str,
        name: &str,
        inputs: Vec<(Key, Expr)>,
        options: Options,
    ) -> Started {
        let (aliases, outer) = (all_aliases(&options), options.scope.clone());
        let optional = |(key, input): (Key, Expr)| (key, input.optional_throughout());
        let inputs = inputs.into_iter().map(optional).collect();
        let mut declaration = Declaration::new(Kind::Local, inputs, options);
        let resource = declaration.declare(&ctx.run, at, token, name);
        Started {
            component: owning_its_names(at, resource, aliases, outer),
            at,
            tracer: Tracer::start(declaration.inputs.iter().map(|(_, input)| input)),
            declaration: Some(declaration),
        }
    }

    fn end(mut self, object: &ObjectShape, outcome: Result<Vec<Expr>, Failure>) -> Instance {
        let (at, resource) = (self.at, self.component.as_resource().clone());
        let outputs = match (outcome, self.declaration.take()) {
            (Ok(fields), Some(declaration)) => self.register(declaration, object, fields),
            (outcome, _) => {
                let failure = outcome.err().unwrap_or_else(|| panicked(at));
                let failure = failure
                    .placed(at)
                    .reworded(|it| format!("{resource}: {it}"));
                resource.fail(failure.clone());
                let failed = Source::ready(Some(resource.run().clone()), Err(failure));
                vec![failed; object.fields.len()]
            }
        };
        Instance {
            component: self.component.at(at),
            outputs,
        }
    }

    /// Sends the component to the engine, and gives its outputs. An argument that reaches a secret
    /// input is recorded as a secret, and an output that is made from such an argument is one.
    fn register(
        &self,
        mut it: Declaration,
        object: &ObjectShape,
        fields: Vec<Expr>,
    ) -> Vec<Source> {
        let (at, secrets) = (self.at, self.tracer.secrets());
        let source = |(property, field): (&super::FieldShape, Expr)| {
            let is_secret = property.secret
                || (it.options.lifecycle.secret_outputs.iter()).any(|key| key == property.name)
                || !secrets.surely.is_empty()
                    && !(self.tracer.sources(&field).surely).is_disjoint(&secrets.surely);
            let output = Output::<()>::from_source(field.into_source(at));
            let output = if is_secret {
                crate::secret(output)
            } else {
                output
            };
            output.source().clone()
        };
        let outputs: Vec<_> = object.fields.iter().zip(fields).map(source).collect();
        for &position in secrets.surely.union(&secrets.possibly) {
            let input = &mut it.inputs[position].1;
            *input = std::mem::take(input).untraced_secret();
        }
        it.start(self.component.as_resource().clone());
        let fields = outputs.iter().cloned().map(Expr::from).collect();
        self.component
            .complete(at, super::name_fields(object, fields));
        outputs
    }
}

/// Whoever catches the panic reports it.
fn panicked(at: Place) -> Failure {
    let failure = Failure::at(at, "the component's code panicked");
    failure.mark_reported();
    failure
}

impl Drop for Started {
    fn drop(&mut self) {
        if self.declaration.is_some() {
            self.component.as_resource().fail(panicked(self.at));
        }
    }
}

/// A component that puts its name before those of its children.
pub(super) fn owning_its_names(
    at: Place,
    resource: Resource,
    aliases: Vec<Alias>,
    outer: Scope,
) -> Component {
    let owner = Owner {
        token: resource.token().to_owned(),
        name: resource.name().to_owned(),
        aliases,
        outer,
    };
    Component::new(at, resource, Scope(Some(Arc::new(owner))))
}

/// A component's own aliases, and the names in those that a calling program gave it.
fn all_aliases(options: &Options) -> Vec<Alias> {
    let foreign = options.foreign.iter().flat_map(|it| &it.aliases);
    let foreign = foreign.map(|it| Alias::new().urn(&it.urn).name(&it.name));
    options.aliases.iter().cloned().chain(foreign).collect()
}
