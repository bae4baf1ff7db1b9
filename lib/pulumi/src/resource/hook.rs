//! Code that the engine runs around a resource's operations.

use std::panic::Location;
use std::pin::pin;
use std::sync::Arc;

use pulumi_value::Value;
use pulumi_value::wire::Writer;

use crate::context::Context;
use crate::engine::{HookRegistration, Message, Request};
use crate::error::{Error, Result};
use crate::run::{Captures, Failure, Handler, Registered, Run};
use crate::task::{BoxFuture, Place};
use crate::{Map, run};

/// Code that the engine runs before or after it creates, updates or deletes a resource.
///
/// Bind one with options such as [`after_create`](crate::ResourceOptions::after_create). The state
/// holds its name, so a delete hook must still be registered in the run that deletes the resource,
/// and `pulumi destroy` needs `--run-program`.
///
/// ```
/// # use pulumi::prelude::*;
/// # fn example(ctx: Context) {
/// let announce = Hook::builder("announce").register(&ctx, async |event| {
///     println!("{} is up", event.name());
///     Ok(())
/// });
/// Resource::custom("cloud:index:Server").register_with(&ctx, "web", |o| o.after_create(&announce));
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct Hook(pub(crate) Registered);

/// Code that the engine runs when an operation on a resource fails, and that says whether to try
/// again. Bind one with [`on_error`](crate::ResourceOptions::on_error).
#[derive(Clone, Debug)]
pub struct ErrorHook(pub(crate) Registered);

/// The settings of a [`Hook`] or an [`ErrorHook`].
#[derive(Clone, Debug)]
#[must_use = "there is no hook until `.register(&ctx, …)` is called"]
pub struct HookBuilder(HookRegistration);

impl Hook {
    /// Starts a hook. Its name must be unique in the program, or in the derived component that
    /// registers it.
    pub fn builder(name: impl Into<String>) -> HookBuilder {
        HookBuilder(HookRegistration {
            name: name.into(),
            ..HookRegistration::default()
        })
    }
}

type Code = Arc<dyn Fn(HookEvent) -> BoxFuture<'static, Result<bool>> + Send + Sync>;

impl HookBuilder {
    /// Whether it runs in previews too. By default it does not, and an error hook never does.
    pub fn on_preview(self, runs: bool) -> Self {
        HookBuilder(HookRegistration {
            on_preview: runs,
            ..self.0
        })
    }

    /// Whether its failure is only a warning. By default it fails the update.
    pub fn ignore_errors(self, ignore: bool) -> Self {
        HookBuilder(HookRegistration {
            ignore_errors: ignore,
            ..self.0
        })
    }

    /// Makes it a hook that runs `code`.
    #[track_caller]
    pub fn register<F>(
        self,
        ctx: &Context,
        code: impl Fn(HookEvent) -> F + Send + Sync + 'static,
    ) -> Hook
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let captures = Captures::of(&code);
        let code: Code = Arc::new(move |event| {
            let future = code(event);
            Box::pin(async { future.await.map(|()| false) })
        });
        Hook(submit(ctx, Location::caller(), self.0, captures, code))
    }

    /// Makes it an error hook. The engine tries the operation again if `code` gives `true`.
    #[track_caller]
    pub fn register_on_error<F>(
        self,
        ctx: &Context,
        code: impl Fn(HookEvent) -> F + Send + Sync + 'static,
    ) -> ErrorHook
    where
        F: Future<Output = Result<bool>> + Send + 'static,
    {
        let hook = HookRegistration {
            on_error: true,
            ..self.0
        };
        ErrorHook(submit(
            ctx,
            Location::caller(),
            hook,
            Captures::of(&code),
            Arc::new(move |event| Box::pin(code(event))),
        ))
    }
}

#[inline]
fn submit(
    ctx: &Context,
    at: Place,
    mut hook: HookRegistration,
    captures: Captures,
    code: Code,
) -> Registered {
    let run = &ctx.run;
    hook.name = ctx.scope.hook_name(&hook.name);
    let (name, on_error, owner) = (hook.name.clone(), hook.on_error, run.clone());
    let handler = Handler::new(at, captures, move |run, request| {
        respond(run, at, request, on_error, Arc::clone(&code))
    });
    let known = run.once(at, async move {
        let subject = format!("hook {:?}", hook.name);
        let send = async {
            if hook.ignore_errors {
                owner
                    .require_engine(at, "3.238.0", "`ignore_errors`")
                    .await?;
            }
            hook.callback = owner.add_callback(handler).await?;
            owner.request(at, &Request::Hook(hook)).await
        };
        send.await
            .map(drop)
            .map_err(|failure| failure.with_context(at, &subject))
            .inspect_err(|failure| owner.fail_at_end(failure))
    });
    Registered(name, known)
}

/// Answers a `ResourceHookRequest` or an `ErrorHookRequest`.
async fn respond(
    run: Run,
    at: Place,
    request: Vec<u8>,
    on_error: bool,
    code: Code,
) -> Result<Vec<u8>, Failure> {
    let request = Message::parse(&request)?;
    let properties = |field| {
        request
            .properties(field)
            .inspect(|values| run.hide_secrets_in(values))
    };
    let event = HookEvent {
        urn: request.text(1)?,
        id: request.text(2)?,
        name: request.text(3)?,
        token: request.text(4)?,
        new_inputs: properties(5)?,
        old_inputs: properties(6)?,
        new_outputs: if on_error { Map::new() } else { properties(7)? },
        old_outputs: properties(if on_error { 7 } else { 8 })?,
        failed_operation: if on_error {
            request.text(8)?
        } else {
            String::new()
        },
        errors: if on_error {
            request.texts(9)?
        } else {
            Vec::new()
        },
    };
    let _blocks = run.block_urn(at, &event.urn);
    let mut response = Writer::default();
    match run::catch(
        at,
        pin!(async { code(event).await.map_err(Error::into_failure) }),
    )
    .await
    {
        Ok(retry) if on_error => response.uint(2, retry.into()),
        Ok(_) => {}
        Err(failure) => response.string(1, &run.describe(at, &failure)),
    }
    Ok(response.into_bytes())
}

/// What a hook is called for. Secrets in its properties are [`Value::Secret`]s.
#[derive(Clone, Debug)]
pub struct HookEvent {
    urn: String,
    id: String,
    name: String,
    token: String,
    new_inputs: Map<Value>,
    old_inputs: Map<Value>,
    new_outputs: Map<Value>,
    old_outputs: Map<Value>,
    failed_operation: String,
    errors: Vec<String>,
}

macro_rules! fields {
    ($($(#[$doc:meta])* $name:ident: $borrowed:ty,)*) => {$(
        $(#[$doc])*
        pub fn $name(&self) -> &$borrowed {
            &self.$name
        }
    )*};
}

impl HookEvent {
    fields! {
        /// The resource's URN.
        urn: str,
        /// The resource's id, which is empty before it has been created.
        id: str,
        /// The resource's name.
        name: str,
        /// The token of the resource's type.
        token: str,
        /// The inputs of a create or an update.
        new_inputs: Map<Value>,
        /// The inputs before an update or a delete.
        old_inputs: Map<Value>,
        /// The outputs after a create or an update.
        new_outputs: Map<Value>,
        /// The outputs before an update or a delete.
        old_outputs: Map<Value>,
        /// For an error hook: `create`, `read`, `update` or `delete`.
        failed_operation: str,
        /// For an error hook: the errors of each attempt so far, newest first.
        errors: [String],
    }
}
