//! A derived component as its provider runs it, for a program in another process.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::Location;

use pulumi_value::{Properties, ResourceRef, Value};

use super::component::{Instance, instantiate, owning_its_names};
use super::reader::{self, Origin, Reader};
use super::{Construct, Object, ObjectShape, Outputs, Source, Structured, name_fields};

use crate::context::Context;
use crate::engine::{Invocation, RECEIVER, Registration, Reply, Urns};
use crate::error::{Error, ReadError, Result};
use crate::expr::{Expr, Key, Marshalled, Receiver, Step};
use crate::registration::{Options, Scope};
use crate::resource::Component;
use crate::run::{AsResource, Failure, Resolved, Resource};
use crate::task::Place;

type Arguments = (Expr, BTreeMap<String, Urns>);

/// A component's type, without its type.
#[derive(Clone, Copy, Debug)]
pub struct Served {
    pub token: &'static str,
    pub inputs: &'static ObjectShape,
    pub outputs: &'static ObjectShape,
    pub methods: &'static [Method],
    at: Place,
    instantiate: fn(&Context, Place, &str, Arguments, Options) -> Instance,
}

/// A method of a component.
#[derive(Debug)]
pub struct Method {
    /// Its name on the wire.
    pub name: &'static str,
    pub docs: &'static str,
    pub arguments: fn() -> &'static ObjectShape,
    pub result: fn() -> &'static ObjectShape,
    pub run: fn(MethodCall) -> Result<Vec<Expr>>,
}

/// Stands in for the constant that `#[pulumi::methods]` gives a component.
pub trait NoMethods {
    const __PULUMI_METHODS: &'static [Method] = &[];
}

impl<C> NoMethods for C {}

/// What a method returns.
#[diagnostic::on_unimplemented(
    message = "a method cannot return `{Self}`",
    note = "return a struct that derives `pulumi::Outputs`, or `()`, or a `Result` of either"
)]
pub trait MethodResult {
    type Outputs: Outputs;

    fn into_result(self) -> Result<Self::Outputs>;
}

#[diagnostic::do_not_recommend]
impl<T: Outputs> MethodResult for T {
    type Outputs = T;

    fn into_result(self) -> Result<T> {
        Ok(self)
    }
}

impl<T: Outputs, E: Into<Error>> MethodResult for Result<T, E> {
    type Outputs = T;

    fn into_result(self) -> Result<T> {
        self.map_err(E::into)
    }
}

/// One call of a method.
pub struct MethodCall {
    component: Component,
    at: Place,
    arguments: Arguments,
}

impl MethodCall {
    /// Runs the method's code, on the outputs that the engine has of the component.
    pub fn run<C: Construct, A: Object, R: MethodResult>(
        self,
        code: fn(&C, &Context, A) -> R,
    ) -> Result<Vec<Expr>> {
        let (ctx, at, (given, urns)) = (self.component.context(), self.at, self.arguments);
        let resource = self.component.as_resource();
        let arguments = Reader::new(Some(&ctx.run), at, Origin::Caller).read(given, &urns);
        let arguments = arguments.map_err(|problems| {
            let problems = reader::describe(&problems);
            ReadError(Failure::at(
                at,
                format!("a method of {resource}: {problems}"),
            ))
        })?;
        let this = C::from_sources(&|position| {
            let property = &C::object_shape().fields[position];
            let source = Source::from(resource.clone()).step(Step::Key(property.name.into()), true);
            match property.optional {
                true => source.or_null(at),
                false => source,
            }
        });
        Ok(code(&this, &ctx, arguments).into_result()?.to_fields())
    }
}

impl Served {
    /// Messages that have no better place name the caller's.
    #[track_caller]
    pub fn of<C: Construct>() -> Served {
        Served {
            token: C::TOKEN,
            inputs: C::Args::object_shape(),
            outputs: C::object_shape(),
            methods: C::methods(),
            at: Location::caller(),
            instantiate: |ctx, at, name, (given, urns), options| {
                let arguments = Reader::new(Some(&ctx.run), at, Origin::Caller).read(given, &urns);
                instantiate::<C>(ctx, at, name, arguments, options)
            },
        }
    }

    /// Registers a component as the other program asked, beneath the context's parent.
    pub async fn construct(self, ctx: Context, mut request: Registration) -> Result<Reply> {
        let inputs = std::mem::take(&mut request.inputs).into();
        let urns = std::mem::take(&mut request.property_dependencies);
        let name = std::mem::take(&mut request.name);
        let mut options = ctx.options();
        for provider in request.providers.values() {
            let malformed = || format!("`{provider}` does not refer to a provider");
            let (urn, id) = provider.rsplit_once("::").ok_or_else(malformed)?;
            let reference = Value::Resource(Box::new(ResourceRef {
                urn: urn.into(),
                id: Some(id.into()),
                package_version: String::new(),
            }));
            options.routing.providers.push(reference.into());
        }
        if let Some(trigger) = request.replacement_trigger.take() {
            let trigger = Source::ready(Some(ctx.run.clone()), Ok(Resolved::new(trigger)));
            options.replacement_trigger = trigger.into();
        }
        options.lifecycle = std::mem::take(&mut request.policy);
        options.foreign = Some(Box::new(request));

        let Instance { component, outputs } =
            (self.instantiate)(&ctx, self.at, &name, arguments(inputs, urns), options);
        let resource = component.as_resource();
        let urn = resource
            .identity()
            .await
            .map_err(ReadError)?
            .urn
            .to_string();
        let outputs = outputs.into_iter().map(Expr::from).collect();
        let reply = reply(&ctx, name_fields(self.outputs, outputs)).await;
        let reply = reply.map_err(|failure| {
            // To record the outputs fails for the same reason, and that is reported.
            let echo = Failure::at(self.at, failure.message());
            echo.mark_reported();
            ReadError(echo)
        })?;
        Ok(Reply { urn, ..reply })
    }

    /// Runs one of its methods.
    pub async fn call(self, ctx: Context, method: &Method, mut call: Invocation) -> Result<Reply> {
        let receiver = call.arguments.remove(RECEIVER).unwrap_or_default();
        let Value::Resource(reference) = receiver.unwrapped() else {
            let message = format!("{} is called on {}", call.token, receiver.kind());
            return Err(ReadError(Failure::at(self.at, message)).into());
        };
        let resource = Resource::from_reference(&ctx.run, reference);
        let result = (method.run)(MethodCall {
            component: owning_its_names(self.at, resource, Vec::new(), Scope::default()),
            at: self.at,
            arguments: arguments(call.arguments, call.argument_dependencies),
        })?;
        let reply = reply(&ctx, name_fields((method.result)(), result)).await;
        Ok(reply.map_err(|failure| ReadError(failure.with_context(self.at, &call.token)))?)
    }
}

/// The caller lists what each argument depends on, and may also say which part of it depends on
/// what. Where it does, the other parts are spared that dependency.
fn arguments(values: Properties, mut urns: BTreeMap<String, Urns>) -> Arguments {
    for (key, value) in &values {
        let mut placed = BTreeSet::new();
        value.any(&mut |part| {
            if let Value::Output(output) = part {
                placed.extend(output.dependencies.iter().cloned());
            }
            false
        });
        if let Some(urns) = urns.get_mut(key) {
            urns.retain(|urn| !placed.contains(&**urn));
        }
    }
    (Value::Object(values).into(), urns)
}

async fn reply(ctx: &Context, outputs: Vec<(Key, Expr)>) -> Result<Reply, Failure> {
    let optional = |(key, output): (Key, Expr)| (key, output.optional_throughout());
    let outputs = outputs.into_iter().map(optional).collect();
    let outputs = Marshalled::new(outputs, &[], Receiver::Plain).await?;
    let order = ctx.run.next_order();
    let texts =
        |(key, urns): (String, Urns)| (key, urns.iter().map(|urn| urn.to_string()).collect());
    Ok(Reply {
        property_dependencies: outputs.urns(&order).await?.into_iter().map(texts).collect(),
        properties: outputs.values.into(),
        ..Reply::default()
    })
}
