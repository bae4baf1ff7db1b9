//! How a run asks things of the engine.

use std::sync::Arc;

use super::{Failure, Run, debug_text};
use crate::engine::{EngineError, Feature, GONE, Listener, Package, Reply, Request};
use crate::task::{Activity, Place, lock};

/// How the engine ends requests when the update has failed or was cancelled. It has said why.
const ENGINE_STOPPED: &str = "resource monitor shut down";

impl Run {
    pub(super) async fn ask(&self, request: &Request) -> Result<Reply, EngineError> {
        let _due = self.0.scheduler.expect_reply();
        let _busy = Activity::Asking.begin();
        self.0.engine.send(request).await
    }

    /// Sends a request on behalf of the code at `at`.
    pub(crate) async fn request(&self, at: Place, request: &Request) -> Result<Reply, Failure> {
        debug_text::check(request)?;
        let _invoke = matches!(request, Request::Invoke(_)).then(|| self.expect_invoke());
        self.ask(request).await.map_err(|EngineError(message)| {
            // The host hangs up when the engine has cancelled the run.
            if message.starts_with(ENGINE_STOPPED) || message == GONE {
                self.0.stopped.fill(());
            }
            if self.0.stopped.get().is_none() {
                return Failure::new(message);
            }
            let known = Failure::at(at, message);
            known.mark_reported();
            known
        })
    }

    /// Waits until the engine can use another resource.
    pub(crate) fn wait_for_capacity(&self) -> impl Future<Output = ()> {
        self.0.scheduler.wait_for_capacity()
    }

    /// Counts a resource against that capacity, until the result is dropped.
    pub(crate) fn count_in_flight(&self) -> impl Sized {
        self.0.scheduler.count_in_flight()
    }

    /// The engine's reference to a parameterized package, asked for once. Others need none.
    pub(crate) async fn package_ref(
        &self,
        at: Place,
        package: &'static Package,
    ) -> Result<String, Failure> {
        if package.parameterization.is_none() {
            return Ok(String::new());
        }
        let key = std::ptr::from_ref(package).addr();
        let run = self.clone();
        let ask = || {
            self.once(at, async move {
                let reply = async {
                    if (package.parameterization.as_ref()).is_some_and(|it| it.extension) {
                        run.require_engine(at, "3.251.0", "an extension of a provider")
                            .await?;
                    }
                    run.request(at, &Request::Package(package)).await
                };
                let reply = reply.await;
                let subject = format!("package {}", package.name());
                reply
                    .map(|reply| reply.id)
                    .map_err(|failure| failure.with_context(at, &subject))
            })
        };
        let slot = Arc::clone(lock(&self.0.packages).entry(key).or_insert_with(ask));
        slot.wait().await.clone()
    }

    pub(crate) async fn listen(&self, listener: Listener) -> Result<String, Failure> {
        let _due = self.0.scheduler.expect_reply();
        self.0.engine.listen(listener).await.map_err(Failure::new)
    }

    /// Fails if the engine is older than `version`, since it would ignore `what` in silence.
    pub(crate) async fn require_engine(
        &self,
        at: Place,
        version: &str,
        what: &str,
    ) -> Result<(), Failure> {
        // That feature is newer than all that is asked for here, and so saves a request.
        if self.supports(at, Feature::InvokeParent).await {
            return Ok(());
        }
        let request = Request::RequireVersion(format!(">={version}"));
        let too_old = |failure: Failure| failure.within(&format!("{what} needs Pulumi {version}"));
        self.request(at, &request).await.map(drop).map_err(too_old)
    }

    pub(crate) async fn supports(&self, at: Place, feature: Feature) -> bool {
        let run = self.clone();
        // An engine that is too old to answer has none of the features that we ask about.
        let ask = async move {
            run.ask(&Request::Features)
                .await
                .map(|reply| reply.features)
                .unwrap_or_default()
        };
        self.0
            .features
            .get_or_init(|| self.once(at, ask))
            .wait()
            .await
            .contains(&(feature as u8))
    }
}
