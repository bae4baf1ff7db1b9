//! Sends a call to the engine once its arguments are known, and reads its result.

use pulumi_value::{Value, wire};

use super::{InvokeOptions, Routing, existing_id, referenced};
use crate::engine::{Feature, Invocation, Package, RECEIVER, Reply, Request, Urns};
use crate::error::ReadError;
use crate::expr::lineage::MadeFrom;
use crate::expr::{Expr, Key, Marshalled, Plain, Preset, Receiver, Source};
use crate::output::{Bag, Type};
use crate::run::{Dependencies, Failure, Label, Order, Resolution, Resolved, Resource, Run};
use crate::task::Place;

struct Prepared {
    request: Option<Box<Invocation>>,
    /// An unknown result that depends on what the options name.
    explicit: Resolved,
    /// The same, with the secrecy and the dependencies of the arguments too.
    all: Resolved,
    argument_urns: Urns,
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
    order: Order,
    token: String,
    label: &'static str,
    package: Option<&'static Package>,
    returns: Returns,
    arguments: Vec<(Key, Expr)>,
    presets: &'static [Preset],
}

impl Call {
    pub(crate) fn untyped(run: &Run, at: Place, token: String, arguments: Bag<()>) -> Call {
        let (arguments, presets) = arguments.submit();
        Call {
            run: run.clone(),
            at,
            order: run.next_order(),
            token,
            label: "the function",
            package: None,
            returns: Returns::Object,
            arguments,
            presets,
        }
    }

    pub(crate) fn typed(run: &Run, at: Place, info: FunctionInfo, arguments: Bag<()>) -> Call {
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
        let from = MadeFrom::of(|| self.arguments.iter().map(|it| Some(it.1.clone())).collect());
        let (work, owner) = (work(self), run.clone());
        let work = async move {
            let outcome = work
                .await
                .map_err(|failure| failure.with_context(at, &token));
            // A program that awaits the result is handed the error, and may deal with it.
            if let (Err(failure), Use::Output) = (&outcome, usage) {
                run.fail_at_end(failure);
            }
            outcome
        };
        from.make(Source::compute(
            Some(owner),
            Label::Result(label, at),
            at,
            Box::pin(work),
        ))
    }

    pub(crate) fn invoke(self, options: InvokeOptions, usage: Use) -> Source {
        self.start(usage, move |call| call.send_invoke(options, usage))
    }

    #[inline]
    pub(crate) fn method(mut self) -> Source {
        // A method may register resources with its arguments.
        let arguments = self.arguments.iter_mut().filter(|(key, _)| key != RECEIVER);
        arguments.for_each(|(_, argument)| self.run.conceal(argument));
        self.start(Use::Output, Call::send_method)
    }

    #[inline]
    pub(crate) fn exists(
        self,
        package: Option<&'static Package>,
        id: Expr,
        options: InvokeOptions,
    ) -> Source {
        Call { package, ..self }.start(Use::Output, |call| call.send_exists(id, options))
    }

    /// Has the language host build a binary. The result is no secret, though a password may be
    /// among the arguments.
    #[inline]
    pub(crate) fn build(self) -> Source {
        self.start(Use::Output, |call| async move {
            let arguments = Marshalled::new(call.arguments, call.presets, Receiver::Plain).await?;
            if arguments.values.any(Value::contains_unknown) {
                return Ok(Resolved::new(Value::Unknown));
            }
            let arguments = arguments.values.into();
            call.run.hide_secrets_in(&arguments);
            let request = Request::Build(arguments);
            let reply = call.run.request(call.at, &request).await?;
            Ok(Resolved::new(reply.properties.into()))
        })
    }

    /// Resolves what a call needs. There is no request if a preview cannot make the call yet.
    async fn prepare(
        self,
        options: InvokeOptions,
        receiver: Receiver<'_>,
    ) -> Result<Prepared, Failure> {
        let Call {
            run,
            at,
            order,
            token,
            package,
            arguments,
            presets,
            ..
        } = self;
        let route = options.routing.resolve(&run, at, &token, package).await?;
        let arguments = Marshalled::new(arguments, presets, receiver).await?;
        let (known, depends_on) = referenced(&run, Expr::list(options.depends_on)).await?;
        let explicit = Resolved {
            dependencies: depends_on,
            ..Resolved::new(Value::Unknown)
        };
        let implicit = arguments.origin();
        let all = explicit.clone().after(&implicit);

        let mut ready = known.is_some() && !arguments.values.any(Value::contains_unknown);
        // The engine checks this too, and alone knows the children of remote components. Older
        // ones do not.
        for resource in all.dependencies.expand(&order).await.all() {
            ready &= resource.identity().await?.id.as_deref() != Some("");
        }
        let arguments = arguments.values.into();
        // A provider's complaint about an argument may quote it.
        run.hide_secrets_in(&arguments);
        let request = Invocation {
            token,
            arguments,
            dependencies: all.dependencies.urns(&order).await?,
            takes_output_values: matches!(receiver, Receiver::Function(_)),
            parent: route.parent,
            target: route.target,
            position: run.position(at),
            ..Invocation::default()
        };
        let argument_urns = implicit.dependencies.urns(&order).await?;
        Ok(Prepared {
            request: ready.then(|| Box::new(request)),
            explicit,
            all,
            argument_urns,
        })
    }

    async fn send_invoke(self, options: InvokeOptions, usage: Use) -> Resolution {
        let (run, at, returns) = (self.run.clone(), self.at, self.returns);
        let order = self.order.clone();
        let receiver = match run.supports(at, Feature::InvokeOutputValues).await {
            true => Receiver::Function(&order),
            false => Receiver::Plain,
        };
        let Prepared {
            request,
            explicit,
            all,
            argument_urns,
        } = self.prepare(options, receiver).await?;
        if usage == Use::Plain && (all.secret || !all.dependencies.is_empty()) {
            let lost = if all.secret {
                "the secrecy of its arguments"
            } else {
                "its dependencies on resources"
            };
            return Err(Failure::new(format!(
                "a fetched result would lose {lost}: use `.invoke(&ctx)`"
            )));
        }
        let Some(request) = request else {
            return Ok(all);
        };
        run.transforms_ready().await?;
        let failed = |failure: Failure| failure.after(&all);
        let reply = (run.request(at, &Request::Invoke(request)).await).map_err(failed)?;

        // A result has all the secrecy and dependencies of the arguments, unless the provider
        // shows that it tracks them itself, by giving some part fewer.
        let mut fewer = |value: &Value| match value {
            Value::Output(part) => part.dependencies.len() < argument_urns.len(),
            _ => false,
        };
        let tracked = reply.properties.values().any(|value| value.any(&mut fewer));
        let result = result(&run, reply, returns).map_err(failed)?;
        Ok(result.after(if tracked { &explicit } else { &all }))
    }

    async fn send_exists(self, id: Expr, options: InvokeOptions) -> Resolution {
        let (run, at) = (self.run.clone(), self.at);
        let (id, dependencies) = existing_id(id).await?;
        let Prepared { request, all, .. } = self.prepare(options, Receiver::Plain).await?;
        let all = all.after(&Resolved {
            dependencies,
            ..Resolved::default()
        });
        let Some(request) = request else {
            return Ok(all);
        };
        let reply = run.request(at, &Request::Exists(request, id)).await;
        let reply = reply.map_err(|failure| failure.after(&all))?;
        Ok(if reply.unknown {
            all
        } else {
            Resolved::new(reply.flag.into()).after(&all)
        })
    }

    async fn send_method(self) -> Resolution {
        let Call {
            run,
            at,
            order,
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
        let mut reference = resource.reference().await?.into_value();
        if resource.is_provider() {
            target.provider = resource.provider_reference().await?;
            // The engine finds the provider by this id, and in a preview knows it as `UNKNOWN`.
            if let Value::Resource(provider) = &mut reference {
                let id = provider.id.take().filter(|id| !id.is_empty());
                provider.id = Some(id.unwrap_or_else(|| wire::UNKNOWN.into()));
            }
        }
        arguments.push((RECEIVER.into(), reference.into()));
        let arguments = Marshalled::new(arguments, presets, Receiver::Remote(&order)).await?;
        let origin = arguments.origin();
        let argument_dependencies = arguments.urns(&order).await?;
        let arguments = arguments.values.into();
        // A provider's complaint about an argument may quote it.
        run.hide_secrets_in(&arguments);
        let invocation = Invocation {
            token,
            argument_dependencies,
            takes_output_values: run.supports(at, Feature::CallOutputValues).await,
            arguments,
            target,
            position: run.position(at),
            ..Invocation::default()
        };
        // The provider says what a result depends on, but not what a failure does.
        let reply = run.request(at, &Request::Call(Box::new(invocation))).await;
        let result = reply.and_then(|reply| result(&run, reply, returns));
        this.leading_to(result.map_err(|failure| failure.after(&origin)))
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
    // What parts of the result depend on by themselves is not a dependency of the whole.
    let mut whole = Vec::from_iter(reply.property_dependencies.values().flatten().cloned());
    whole.sort();
    whole.dedup();
    for (key, value) in &reply.properties {
        let others = || {
            reply
                .property_dependencies
                .iter()
                .filter(|(other, _)| *other != key)
                .flat_map(|(_, urns)| urns)
        };
        value.any(&mut |value| {
            if let Value::Output(part) = value {
                whole.retain(|urn| {
                    !part.dependencies.contains(urn) || others().any(|other| other == urn)
                });
            }
            false
        });
    }
    let dependencies = Dependencies::of(
        whole
            .iter()
            .map(|urn| Resource::from_dependency(run, urn))
            .collect(),
    );
    let value = match returns {
        _ if reply.unknown || silent => Value::Unknown,
        Returns::Object => Value::Object(reply.properties),
        Returns::Scalar => reply.properties.into_values().next().unwrap_or_default(),
        Returns::Nothing => Value::Null,
    };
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

/// What the schema says of a function or a method, beside its arguments.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct FunctionInfo {
    pub token: &'static str,
    pub package: &'static Package,
    pub returns: Returns,
    pub presets: &'static [Preset],
}

/// How a function's result travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Returns {
    /// As the reply's properties.
    Object,
    /// As the reply's only property, whatever its name.
    Scalar,
    /// It has none.
    Nothing,
}
