//! Code that changes resources and calls on their way to the engine.

use std::panic::Location;
use std::sync::Arc;

use pulumi_value::wire::{self, Writer};
use pulumi_value::{Properties, Value};

use super::ResourceOptions;
use crate::context::Context;
use crate::engine::{Message, Registration, Request, Target, protocol};
use crate::error::{Error, Result};
use crate::expr::{Expr, Receiver, Source};
use crate::output::{OptionalInput, Output};
use crate::registration::{InvokeOptions, Options, Routing};
use crate::run::{Captures, Failure, Handler, Resolved, Resource, Run, debug_text};
use crate::task::Place;

/// The properties that a transform is shown, and its changes to them.
#[derive(Debug)]
struct Edits {
    run: Run,
    given: Properties,
    changes: Vec<(String, Expr)>,
}

impl Edits {
    fn new(run: &Run, given: Properties) -> Edits {
        run.hide_secrets_in(&given);
        Edits {
            run: run.clone(),
            given,
            changes: Vec::new(),
        }
    }

    /// Writes the changed properties. Without them in the response, the engine keeps its own.
    async fn write(self, out: &mut Writer) -> Result<(), Failure> {
        let Edits {
            run,
            mut given,
            changes,
        } = self;
        if changes.is_empty() {
            return Ok(());
        }
        let order = run.next_order();
        for (key, mut change) in changes {
            run.conceal(&mut change);
            match (change.optional())
                .marshal(Receiver::Function(&order))
                .await
                .map_err(|failure| failure.within(&format!("input `{key}`")))?
            {
                (Some(value), _) => given.insert(key, value),
                (None, _) => given.remove(&key),
            };
        }
        Ok(out.message(1, |out| wire::write_properties(out, &given))?)
    }
}

/// The methods that both kinds of transform have.
macro_rules! edits {
    ($what:literal) => {
        #[doc = concat!("The ", $what, " as the transform was given it, to decide what to change.")]
        ///
        /// It may be or hold a [`Value::Unknown`], a [`Value::Secret`] or a [`Value::Output`]. To
        /// compute a new value from it, use [`get`](Self::get), which keeps track of these.
        pub fn peek(&self, name: &str) -> Option<&Value> {
            self.edits.given.get(name)
        }

        #[doc = concat!("The ", $what, " as the transform was given it, as an output. One that is unset is null.")]
        pub fn get(&self, name: &str) -> Output<Value> {
            let value = Resolved::new(self.peek(name).cloned().unwrap_or_default());
            Output::from_source(Source::ready(Some(self.edits.run.clone()), Ok(value)))
        }

        #[doc = concat!("Sets an ", $what, ", by its name in the schema.")]
        pub fn set(&mut self, name: impl Into<String>, value: impl OptionalInput<Value>) {
            self.edits.changes.push((name.into(), value.into_expr()));
        }

        #[doc = concat!("Unsets an ", $what, ".")]
        pub fn remove(&mut self, name: impl Into<String>) {
            self.set(name, None::<Value>);
        }
    };
}

/// A resource on its way to the engine, for a transform to change.
///
/// Transforms see the children of remote components too, which nothing else in a program can.
///
/// ```
/// # use pulumi::prelude::*;
/// # fn example(ctx: Context) {
/// ctx.transform(|resource| {
///     if resource.token() == "aws:s3/bucket:Bucket" {
///         let tags = resource.get("tags").cast::<Option<Map<String>>>().apply(|tags| {
///             let mut tags = tags.unwrap_or_default();
///             tags.insert("team".into(), "web".into());
///             tags
///         });
///         resource.set("tags", tags);
///         resource.options(|o| o.protect(true));
///     }
///     Ok(())
/// });
/// # }
/// ```
#[derive(Debug)]
pub struct Transform {
    token: String,
    name: String,
    custom: bool,
    parent: String,
    protect: Option<bool>,
    edits: Edits,
    options: Options,
}

impl Transform {
    /// The token of the resource's type.
    pub fn token(&self) -> &str {
        &self.token
    }

    /// The resource's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether a provider manages it, as none does a component.
    pub fn is_custom(&self) -> bool {
        self.custom
    }

    /// The URN of its parent.
    pub fn parent_urn(&self) -> &str {
        &self.parent
    }

    /// Its [`protect`](ResourceOptions::protect) option, if that was given.
    pub fn protect(&self) -> Option<bool> {
        self.protect
    }

    edits!("input");

    /// Gives it more options. One that takes a list adds to what it has, and any other replaces
    /// what it has. The engine lets no transform change a parent, transforms, state migrations or
    /// environment mappings, so to give one of those is an error.
    pub fn options(
        &mut self,
        set: impl FnOnce(ResourceOptions<Resource>) -> ResourceOptions<Resource>,
    ) {
        self.options = ResourceOptions::extend(std::mem::take(&mut self.options), set);
    }

    #[track_caller]
    pub(crate) fn handler(
        code: impl Fn(&mut Transform) -> Result<()> + Send + Sync + 'static,
    ) -> Handler {
        let captures = Captures::of(&code);
        let (code, at): (Arc<Code<Transform>>, _) = (Arc::new(code), Location::caller());
        Handler::new(at, captures, move |run, request| {
            transform_resource(run, at, request, Arc::clone(&code))
        })
    }
}

type Code<T> = dyn Fn(&mut T) -> Result<()> + Send + Sync;

/// Answers a `TransformRequest`.
async fn transform_resource(
    run: Run,
    at: Place,
    request: Vec<u8>,
    code: Arc<Code<Transform>>,
) -> Result<Vec<u8>, Failure> {
    let request = Message::parse(&request)?;
    let mut resource = Transform {
        token: request.text(1)?,
        name: request.text(2)?,
        custom: request.flag(3).unwrap_or_default(),
        parent: request.text(4)?,
        protect: Message::parse(request.bytes(6))?.flag(2),
        edits: Edits::new(&run, request.properties(5)?),
        options: Options::default(),
    };
    let identity = (&*resource.parent, &*resource.token, &*resource.name);
    let _blocks = run.block_resource(at, identity, resource.custom);
    code(&mut resource).map_err(Error::into_failure)?;

    let Transform {
        token,
        edits,
        mut options,
        ..
    } = resource;
    let fixed = [
        options.routing.parent.is_some(),
        !options.transforms.is_empty(),
        !options.migrations.is_empty(),
    ];
    if fixed.contains(&true) || !options.lifecycle.env_var_mappings.is_empty() {
        return Err(Failure::new(
            "a transform cannot change a parent, transforms, state migrations or environment mappings",
        ));
    }
    let route = std::mem::take(&mut options.routing)
        .resolve(&run, at, &token, None)
        .await?;
    let mut added = Registration {
        providers: route.references(),
        target: route.target,
        ..Registration::default()
    };
    let order = run.next_order();
    added.dependencies = options
        .resolve(&run, at, Receiver::Function(&order), &mut added)
        .await?
        .urns(&order)
        .await?;

    let mut response = Writer::default();
    edits.write(&mut response).await?;
    // Protobuf merges a message that comes twice: lists are joined, and the later scalar wins.
    response.bytes(2, request.bytes(6));
    response.message(2, |out| protocol::transform_options(out, &added))?;
    let response = response.into_bytes();
    debug_text::check_response(&response).map(|()| response)
}

/// A call of a function on its way to the engine, for a transform to change.
#[derive(Debug)]
pub struct InvokeTransform {
    token: String,
    edits: Edits,
    options: InvokeOptions,
}

impl InvokeTransform {
    /// The function's token.
    pub fn token(&self) -> &str {
        &self.token
    }

    edits!("argument");

    /// Changes its provider, or its plugin's version or download URL. To give another option is
    /// an error.
    pub fn options(&mut self, set: impl FnOnce(InvokeOptions) -> InvokeOptions) {
        self.options = set(std::mem::replace(
            &mut self.options,
            InvokeOptions::with(Routing::default()),
        ));
    }

    #[track_caller]
    pub(crate) fn handler(
        code: impl Fn(&mut InvokeTransform) -> Result<()> + Send + Sync + 'static,
    ) -> Handler {
        let captures = Captures::of(&code);
        let (code, at): (Arc<Code<InvokeTransform>>, _) = (Arc::new(code), Location::caller());
        Handler::new(at, captures, move |run, request| {
            transform_invoke(run, at, request, Arc::clone(&code))
        })
    }
}

/// Answers a `TransformInvokeRequest`.
async fn transform_invoke(
    run: Run,
    at: Place,
    request: Vec<u8>,
    code: Arc<Code<InvokeTransform>>,
) -> Result<Vec<u8>, Failure> {
    let request = Message::parse(&request)?;
    let (token, edits) = (request.text(1)?, Edits::new(&run, request.properties(2)?));
    let mut call = InvokeTransform {
        token,
        edits,
        options: InvokeOptions::with(Routing::default()),
    };
    let _blocks = run.block_invokes(at, &call.token);
    code(&mut call).map_err(Error::into_failure)?;
    if call.options.routing.parent.is_some() || !call.options.depends_on.is_empty() {
        return Err(Failure::new(
            "a transform cannot change the parent or the dependencies of a call",
        ));
    }
    let Target {
        provider,
        version,
        download_url,
        ..
    } = call
        .options
        .routing
        .resolve(&run, at, &call.token, None)
        .await?
        .target;

    let mut response = Writer::default();
    call.edits.write(&mut response).await?;
    response.bytes(2, request.bytes(3));
    response.message(2, |out| {
        protocol::given(out, [(1, &provider), (2, &download_url), (3, &version)])
    });
    let response = response.into_bytes();
    debug_text::check_response(&response).map(|()| response)
}

impl Context {
    /// Adds a [`Transform`] for every resource that has not yet gone to the engine. Add it before
    /// you register any.
    #[track_caller]
    pub fn transform(&self, code: impl Fn(&mut Transform) -> Result<()> + Send + Sync + 'static) {
        self.run.expect_transforms();
        self.run
            .add_transform(Transform::handler(code), Request::ResourceTransform);
    }

    /// Adds an [`InvokeTransform`] for every call of a function that has not yet gone to the engine.
    #[track_caller]
    pub fn invoke_transform(
        &self,
        code: impl Fn(&mut InvokeTransform) -> Result<()> + Send + Sync + 'static,
    ) {
        self.run.expect_invoke_transforms();
        self.run
            .add_transform(InvokeTransform::handler(code), Request::InvokeTransform);
    }
}
