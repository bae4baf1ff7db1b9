//! Calls of provider functions, and of the methods of resources.

use std::fmt;
use std::panic::Location;

use pulumi_value::Value;

use crate::engine::{Invocation, Reply, Request};
use crate::error::{Failure, Place, ReadError};
use crate::input::{Expr, Key, Marshalled, OptionalInput, Receiver};
use crate::output::{Label, Resolution, Resolved, Source};
use crate::resource::{
    AnyProvider, AsResource, Dependencies, Resource, Resources, Routing, Serial, referenced,
};
use crate::run::Run;
use crate::sdk::{Bag, FunctionInfo, Package, Preset, Returns};
use crate::types::{Plain, Type};
use crate::{Context, Output};

/// The argument that holds the resource whose method is called.
pub(crate) const RECEIVER: &str = "__self__";

/// How a function is called. The closure of `invoke_with` is given these.
#[derive(Debug)]
#[must_use]
pub struct InvokeOptions {
    routing: Routing,
    depends_on: Vec<Expr>,
}

impl InvokeOptions {
    pub(crate) fn new(ctx: &Context) -> InvokeOptions {
        InvokeOptions {
            routing: ctx.routing(),
            depends_on: Vec::new(),
        }
    }

    /// Uses the providers of this resource, in place of those of the context's parent.
    pub fn parent(mut self, parent: &impl AsResource) -> Self {
        self.routing.parent = Some(parent.as_resource().clone());
        self
    }

    /// The provider that serves the call.
    pub fn provider(mut self, provider: impl OptionalInput<AnyProvider>) -> Self {
        self.routing.provider = provider.into_expr();
        self
    }

    /// Holds the call back until these resources exist, and makes its result depend on them.
    pub fn depends_on(mut self, resources: impl OptionalInput<Resources>) -> Self {
        self.depends_on.push(resources.into_expr());
        self
    }

    /// The version of the provider's plugin, in place of the one that the SDK was generated from.
    pub fn version(mut self, version: impl Into<String>) -> Self {
        self.routing.version = Some(version.into());
        self
    }

    /// Where to download the provider's plugin from.
    pub fn plugin_download_url(mut self, url: impl Into<String>) -> Self {
        self.routing.download_url = Some(url.into());
        self
    }
}

/// The arguments of a function that is named by its token, with no SDK.
#[derive(Clone)]
#[must_use = "nothing is called until `.invoke(&ctx)` is"]
pub struct Function {
    token: String,
    arguments: Bag<()>,
}

impl Function {
    /// Starts a call, as of `aws:index/getRegion:getRegion`.
    pub fn new(token: impl Into<String>) -> Function {
        Function {
            token: token.into(),
            arguments: Bag::new(&[]),
        }
    }

    /// Sets an argument, by its name in the schema.
    pub fn set(self, name: impl Into<String>, value: impl OptionalInput<Value>) -> Self {
        Function {
            arguments: self.arguments.set_untyped(name, value),
            ..self
        }
    }

    /// Calls the function once its arguments are known.
    #[track_caller]
    pub fn invoke(self, ctx: &Context) -> Output<Value> {
        self.invoke_with(ctx, |options| options)
    }

    /// Like [`invoke`](Self::invoke), with options.
    #[track_caller]
    pub fn invoke_with(
        self,
        ctx: &Context,
        options: impl FnOnce(InvokeOptions) -> InvokeOptions,
    ) -> Output<Value> {
        let call = Call::untyped(&ctx.run, Location::caller(), self.token, self.arguments);
        Output::from_source(call.invoke(options(InvokeOptions::new(ctx)), Use::Output))
    }

    /// Calls it as a method of a resource.
    #[track_caller]
    pub fn call_on(self, resource: &impl AsResource) -> Output<Value> {
        let resource = resource.as_resource();
        let arguments = self.arguments.set_untyped(RECEIVER, resource);
        Output::from_source(
            Call::untyped(resource.run(), Location::caller(), self.token, arguments).method(),
        )
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({:?})", self.token, self.arguments)
    }
}

/// What the program does with a result.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Use {
    Output,
    /// It awaits the plain value, which can carry neither secrecy nor dependencies.
    Plain,
}

pub(crate) struct Call {
    run: Run,
    at: Place,
    serial: Serial,
    token: String,
    label: &'static str,
    package: Option<&'static Package>,
    returns: Returns,
    arguments: Vec<(Key, Expr)>,
    presets: &'static [Preset],
}

impl Call {
    fn untyped(run: &Run, at: Place, token: String, arguments: Bag<()>) -> Call {
        let serial = run.registry().next_serial();
        let (arguments, presets) = arguments.submit();
        Call {
            run: run.clone(),
            at,
            serial,
            token,
            label: "the function",
            package: None,
            returns: Returns::Object,
            arguments,
            presets,
        }
    }

    pub(crate) fn typed(
        run: &Run,
        at: Place,
        info: &'static FunctionInfo,
        arguments: Bag<()>,
    ) -> Call {
        let untyped = Call::untyped(run, at, info.token.into(), arguments);
        Call {
            label: info.token,
            package: Some(info.package),
            returns: info.returns,
            presets: info.presets,
            ..untyped
        }
    }

    /// A call that fails fails the run, whether or not its result is read.
    fn start<F: Future<Output = Resolution> + Send + 'static>(
        self,
        usage: Use,
        work: impl FnOnce(Call) -> F,
    ) -> Source {
        let (run, at, token, label) = (self.run.clone(), self.at, self.token.clone(), self.label);
        let (work, owner) = (work(self), run.clone());
        let work = async move {
            let outcome = work.await.map_err(|failure| failure.met(at, &token));
            // A program that awaits the result is handed the error, and may deal with it.
            if let (Err(failure), Use::Output) = (&outcome, usage) {
                run.owe(failure);
            }
            outcome
        };
        Source::compute(Some(owner), Label::Result(label, at), at, Box::pin(work))
    }

    pub(crate) fn invoke(self, options: InvokeOptions, usage: Use) -> Source {
        self.start(usage, move |call| call.send_invoke(options, usage))
    }

    pub(crate) fn method(self) -> Source {
        self.start(Use::Output, Call::send_method)
    }

    async fn send_invoke(self, options: InvokeOptions, usage: Use) -> Resolution {
        let Call {
            run,
            at,
            serial,
            token,
            package,
            returns,
            arguments,
            presets,
            ..
        } = self;
        let route = options.routing.resolve(&run, at, &token, package).await?;
        let arguments = Marshalled::new(arguments, presets, Receiver::Plain).await?;
        let (explicit, depends_on) = referenced(&run, Expr::list(options.depends_on)).await?;
        let dependencies =
            Dependencies::union(arguments.dependencies.values().chain([&depends_on]));
        let secret = arguments.values.values().any(Value::contains_secret);
        if usage == Use::Plain && (secret || !dependencies.is_empty()) {
            let lost = if secret {
                "the secrecy of its arguments"
            } else {
                "its dependencies on resources"
            };
            return Err(Failure::new(format!(
                "a fetched result would lose {lost}: use `.invoke(&ctx)`"
            )));
        }

        let before = Resolved {
            dependencies,
            secret,
            ..Resolved::new(Value::Unknown)
        };
        let mut ready =
            explicit.is_some() && !arguments.values.values().any(Value::contains_unknown);
        // The engine checks this too, and alone knows the children of remote components. Older ones do not.
        for resource in before.dependencies.expand(serial).all() {
            ready &= resource.identity().await?.id.as_deref() != Some("");
        }
        if !ready {
            return Ok(before);
        }
        if secret {
            // A provider's complaint about an argument may quote it.
            arguments
                .values
                .values()
                .filter(|value| value.contains_secret())
                .for_each(|value| run.guard(value));
        }
        let invocation = Invocation {
            token,
            arguments: arguments.values,
            dependencies: before.dependencies.urns(serial).await?,
            parent: route.parent,
            target: route.target,
            position: run.position(at),
            ..Invocation::default()
        };
        let reply = run
            .request(at, &Request::Invoke(Box::new(invocation)))
            .await?;
        Ok(result(&run, reply, returns)?.after(&before))
    }

    async fn send_method(self) -> Resolution {
        let Call {
            run,
            at,
            serial,
            token,
            package,
            returns,
            mut arguments,
            presets,
            ..
        } = self;
        let position = arguments.iter().position(|(key, _)| key == RECEIVER);
        let receiver = position
            .map(|position| arguments.remove(position).1)
            .unwrap_or_default()
            .into_source(at);
        let this = receiver.resolve().await?;
        let resource = match this.value.unwrapped() {
            Value::Resource(reference) => Resource::from_reference(&run, reference),
            Value::Unknown => return Ok(this),
            other => {
                return Err(Failure::new(format!(
                    "{receiver} is {}, not a resource",
                    other.kind()
                )));
            }
        };
        let mut target = resource.identity().await?.target.clone();
        if target.version.is_empty() && target.package_ref.is_empty() {
            let provider = target.provider;
            target = Routing::default()
                .resolve(&run, at, &token, package)
                .await?
                .target;
            target.provider = provider;
        }
        if resource.is_provider() {
            target.provider = resource.provider_reference().await?;
        }
        arguments.push((RECEIVER.into(), Source::from(resource).into()));
        let arguments = Marshalled::new(arguments, presets, Receiver::Remote(serial)).await?;
        let invocation = Invocation {
            token,
            argument_dependencies: arguments.urns(serial).await?,
            arguments: arguments.values,
            target,
            position: run.position(at),
            ..Invocation::default()
        };
        let result = result(
            &run,
            run.request(at, &Request::Call(Box::new(invocation)))
                .await?,
            returns,
        )?;
        // The provider says what the result depends on. A receiver that is an output adds its own.
        Ok(if receiver.resource().is_some() {
            result
        } else {
            result.after(&this)
        })
    }
}

fn result(run: &Run, reply: Reply, returns: Returns) -> Resolution {
    if !reply.failures.is_empty() {
        let describe = |(property, reason): &(String, String)| match property.as_str() {
            "" => reason.clone(),
            property => format!("argument `{property}`: {reason}"),
        };
        return Err(Failure::new(
            reply
                .failures
                .iter()
                .map(describe)
                .collect::<Vec<_>>()
                .join("; "),
        ));
    }
    // A provider whose configuration a preview cannot know answers with nothing.
    let silent =
        reply.properties.is_empty() && run.settings().preview && returns != Returns::Nothing;
    let value = match returns {
        _ if reply.unknown || silent => Value::Unknown,
        Returns::Object => Value::Object(reply.properties),
        Returns::Scalar => reply.properties.into_values().next().unwrap_or_default(),
        Returns::Nothing => Value::Null,
    };
    let urns = reply.property_dependencies.values().flatten();
    let dependencies = Dependencies::of(
        urns.map(|urn| Resource::from_dependency(run, urn))
            .collect(),
    );
    Ok(Resolved {
        dependencies,
        ..Resolved::new(value)
    })
}

/// Waits for the result of a call that was made for [`Use::Plain`].
pub(crate) async fn fetched<T: Type>(source: Source) -> Result<T, ReadError> {
    let value = source.resolve().await.map_err(ReadError)?.value;
    if value.contains_unknown() {
        let message = format!("{source} is not known during this preview: use `.invoke(&ctx)`");
        return Err(ReadError(Failure::new(message)));
    }
    T::read(Plain::awaited(Value::clone(&value), source)).map_err(ReadError)
}
