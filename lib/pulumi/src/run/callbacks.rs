//! The program's code that the engine calls: hooks, transforms and state migrations.

use std::collections::HashSet;
use std::fmt;
use std::pin::pin;
use std::sync::{Arc, Mutex, Weak};

use super::{Captures, Closure, Failure, Run, Trigger};
use crate::engine::{Callback, Incoming, Request};
use crate::task::{BoxFuture, Place, Slot, lock};

type Respond = dyn Fn(Run, Vec<u8>) -> BoxFuture<'static, Result<Vec<u8>, Failure>> + Send + Sync;

/// Turns a callback's request message into its response message.
#[derive(Clone)]
pub(crate) struct Handler {
    at: Place,
    respond: Arc<Respond>,
    /// Whether the user's code holds a `Context`, as it may.
    has_hold: bool,
    /// Whether it was written in a closure on a secret.
    saw_secret: bool,
}

impl Handler {
    pub(crate) fn new<F>(
        at: Place,
        code: Captures,
        respond: impl Fn(Run, Vec<u8>) -> F + Send + Sync + 'static,
    ) -> Handler
    where
        F: Future<Output = Result<Vec<u8>, Failure>> + Send + 'static,
    {
        Handler {
            at,
            respond: Arc::new(move |run, request| Box::pin(respond(run, request))),
            has_hold: code.hold,
            saw_secret: Closure::current_saw_secret(),
        }
    }

    /// A transform that changes nothing.
    fn identity(at: Place) -> Handler {
        Handler::new(at, Captures::of(&()), async |_, _| Ok(Vec::new()))
    }
}

impl fmt::Debug for Handler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Callback({})", self.at)
    }
}

type Outcome<T> = Arc<Slot<Result<T, Failure>>>;

/// The callbacks of a run.
#[derive(Default)]
pub(crate) struct Callbacks {
    /// A callback's token is its position. The listener holds these weakly, as it outlives the run.
    handlers: Arc<Mutex<Vec<(Run, Handler)>>>,
    address: Option<Outcome<String>>,
    /// Filled when the latest transform for the whole stack is in force.
    latest_transform: Option<Outcome<()>>,
    has_transforms: bool,
    pub has_invoke_transforms: bool,
}

impl Callbacks {
    /// How many of them hold a `Context`.
    pub(crate) fn holders(&self) -> usize {
        let all = lock(&self.handlers);
        let holders = all.iter().filter(|(_, handler)| handler.has_hold);
        let address = |(_, handler): &(Run, Handler)| Arc::as_ptr(&handler.respond).addr();
        holders.map(address).collect::<HashSet<_>>().len()
    }
}

impl Run {
    /// Makes a handler something that the engine can call.
    pub(crate) async fn add_callback(&self, handler: Handler) -> Result<Callback, Failure> {
        let at = handler.at;
        let (token, address) = {
            let mut callbacks = self.callbacks();
            let handlers = Arc::clone(&callbacks.handlers);
            let mut all = lock(&handlers);
            all.push((self.clone(), handler));
            let address = callbacks
                .address
                .get_or_insert_with(|| self.start_listening(at, Arc::downgrade(&handlers)));
            ((all.len() - 1).to_string(), Arc::clone(address))
        };
        Ok(Callback {
            target: address.wait().await.clone()?,
            token,
        })
    }

    pub(crate) fn has_callbacks(&self) -> bool {
        self.callbacks().address.is_some()
    }

    fn start_listening(
        &self,
        at: Place,
        handlers: Weak<Mutex<Vec<(Run, Handler)>>>,
    ) -> Outcome<String> {
        let listener = move |incoming: Incoming| {
            let position = incoming.token.parse::<usize>().ok();
            match handlers
                .upgrade()
                .and_then(|all| lock(&all).get(position?).cloned())
            {
                Some((run, handler)) => run.serve(handler, incoming),
                None => (incoming.answer)(Err("the program has no such callback".into())),
            }
        };
        let run = self.clone();
        self.once(at, async move { run.listen(Arc::new(listener)).await })
    }

    /// A callback that fails is reported by the engine, which knows the resource that it was for.
    fn serve(&self, handler: Handler, incoming: Incoming) {
        let (run, at) = (self.clone(), handler.at);
        self.spawn(at, async move {
            let closure = Closure::new(&run, at, Trigger::Callback, handler.has_hold);
            if handler.saw_secret {
                closure.see_secret();
            }
            let respond = async { (handler.respond)(run.clone(), incoming.request).await };
            let response = closure.run(&run, pin!(respond)).await;
            (incoming.answer)(response.map_err(|failure| run.describe(at, &failure)));
        });
    }

    /// Puts a transform in force for the whole stack, after any earlier ones.
    #[inline]
    pub(crate) fn add_transform(&self, handler: Handler, request: fn(Callback) -> Request) {
        let (run, at) = (self.clone(), handler.at);
        let mut callbacks = self.callbacks();
        let earlier = callbacks.latest_transform.take();
        callbacks.latest_transform = Some(self.once(at, async move {
            if let Some(earlier) = earlier {
                earlier.wait().await.clone()?;
            }
            let done = async {
                run.request(at, &request(run.add_callback(handler).await?))
                    .await
            };
            let failure = |failure: Failure| failure.with_context(at, &"transform");
            done.await
                .map(drop)
                .map_err(failure)
                .inspect_err(|failure| run.fail_at_end(failure))
        }));
    }

    /// Waits until the stack's transforms are in force, so that nothing slips past them.
    pub(crate) async fn transforms_ready(&self) -> Result<(), Failure> {
        let latest = self.callbacks().latest_transform.clone();
        match latest {
            Some(latest) => latest.wait().await.clone(),
            None => Ok(()),
        }
    }

    pub(crate) fn expect_transforms(&self) {
        self.callbacks().has_transforms = true;
    }

    pub(crate) fn expect_invoke_transforms(&self) {
        self.callbacks().has_invoke_transforms = true;
    }

    /// Whether the stack or any resource has been given a transform.
    pub(crate) fn has_any_transforms(&self) -> bool {
        let callbacks = self.callbacks();
        callbacks.has_transforms || callbacks.latest_transform.is_some()
    }

    /// The transforms to send with a resource.
    ///
    /// The engine shows transforms each input's dependencies, and keeps those that they add, only
    /// for a resource that has a transform of its own. So where it may meet the stack's or its
    /// parent's, a resource with none is given one that does nothing.
    pub(crate) async fn add_transform_callbacks(
        &self,
        at: Place,
        mut own: Vec<Handler>,
    ) -> Result<Vec<Callback>, Failure> {
        self.transforms_ready().await?;
        if own.is_empty() && self.callbacks().has_transforms {
            own.push(Handler::identity(at));
        }
        self.add_callbacks(own).await
    }

    pub(crate) async fn add_callbacks(
        &self,
        handlers: Vec<Handler>,
    ) -> Result<Vec<Callback>, Failure> {
        let mut callbacks = Vec::new();
        for handler in handlers {
            callbacks.push(self.add_callback(handler).await?);
        }
        Ok(callbacks)
    }
}

/// A hook's name, which is of use once the engine knows the hook.
#[derive(Clone)]
pub(crate) struct Registered(pub String, pub Outcome<()>);

impl Registered {
    pub(crate) async fn name(self) -> Result<String, Failure> {
        self.1.wait().await.clone().map(|()| self.0)
    }
}

impl fmt::Debug for Registered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
