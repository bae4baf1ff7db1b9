use std::sync::{Arc, Mutex};

use pulumi_proto::pulumirpc::{self as rpc, analyzer_server};
use pulumi_view::internal::lock;
use tonic::{Request, Response, Status};

use super::{requests, responses};
use crate::analyzer::Analyzer;
use crate::context::StackInfo;
use crate::guard::guard;
use crate::{Pack, PackError, Stack};

type Build = Box<dyn Fn(&Stack) -> pulumi::Result<Pack> + Send + Sync>;
type Reply<T> = Result<Response<T>, Status>;

pub(super) struct Service(Arc<State>);

struct State {
    build: Build,
    analyzer: Mutex<Option<Arc<Analyzer>>>,
}

impl Service {
    pub fn new(build: Build) -> Service {
        let analyzer = Mutex::default();
        Service(Arc::new(State { build, analyzer }))
    }

    /// Does the work where the pack's code may block. The engine passes over a call that is
    /// unimplemented, so no failure may have that code.
    async fn work<Q: Send + 'static, T: Send + 'static>(
        &self,
        request: Request<Q>,
        work: fn(&State, Q) -> Result<T, PackError>,
    ) -> Reply<T> {
        let state = Arc::clone(&self.0);
        match tokio::task::spawn_blocking(move || work(&state, request.into_inner())).await {
            Ok(Ok(response)) => Ok(Response::new(response)),
            Ok(Err(error)) => Err(Status::unknown(error.to_string())),
            Err(_) => Err(Status::internal("the policy pack panicked")),
        }
    }
}

impl State {
    fn load(&self, info: StackInfo) -> Result<Arc<Analyzer>, PackError> {
        let stack = Stack::new(info);
        let pack = guard(&stack.accesses, || (self.build)(&stack));
        let pack = pack.map_err(|reason| PackError(format!("the policy pack failed: {reason}")))?;
        let analyzer = Arc::new(Analyzer::new(pack, stack)?);
        *lock(&self.analyzer) = Some(Arc::clone(&analyzer));
        Ok(analyzer)
    }

    fn analyzer(&self) -> Result<Arc<Analyzer>, PackError> {
        let loaded = lock(&self.analyzer).clone();
        loaded.map_or_else(|| self.load(StackInfo::default()), Ok)
    }
}

#[tonic::async_trait]
impl analyzer_server::Analyzer for Service {
    async fn handshake(
        &self,
        _: Request<rpc::AnalyzerHandshakeRequest>,
    ) -> Reply<rpc::AnalyzerHandshakeResponse> {
        Ok(Response::new(rpc::AnalyzerHandshakeResponse {}))
    }

    async fn configure_stack(
        &self,
        request: Request<rpc::AnalyzerStackConfigureRequest>,
    ) -> Reply<rpc::AnalyzerStackConfigureResponse> {
        let work = |state: &State, request| {
            state.load(requests::stack_info(request))?;
            Ok(rpc::AnalyzerStackConfigureResponse {})
        };
        self.work(request, work).await
    }

    async fn get_analyzer_info(&self, request: Request<()>) -> Reply<rpc::AnalyzerInfo> {
        let work = |state: &State, ()| responses::info(&state.analyzer()?.pack);
        self.work(request, work).await
    }

    async fn get_plugin_info(&self, request: Request<()>) -> Reply<rpc::PluginInfo> {
        let work = |state: &State, ()| {
            let version = state.analyzer()?.pack.version.clone();
            Ok(rpc::PluginInfo { version })
        };
        self.work(request, work).await
    }

    async fn configure(&self, request: Request<rpc::ConfigureAnalyzerRequest>) -> Reply<()> {
        let work = |state: &State, request| {
            let mut given = requests::settings(request)?;
            let mut analyzer = Arc::unwrap_or_clone(state.analyzer()?);
            analyzer.configure(|name| given.remove(name).unzip())?;
            *lock(&state.analyzer) = Some(Arc::new(analyzer));
            Ok(())
        };
        self.work(request, work).await
    }

    async fn remediate(
        &self,
        request: Request<rpc::AnalyzeRequest>,
    ) -> Reply<rpc::RemediateResponse> {
        let work = |state: &State, request| {
            let analyzer = state.analyzer()?;
            let found = analyzer.remediate(requests::subject(request)?)?;
            responses::remediations(&analyzer.pack, found)
        };
        self.work(request, work).await
    }

    async fn analyze(&self, request: Request<rpc::AnalyzeRequest>) -> Reply<rpc::AnalyzeResponse> {
        let work = |state: &State, request| {
            let analyzer = state.analyzer()?;
            let found = analyzer.check(&requests::subject(request)?);
            Ok(responses::diagnostics(&analyzer.pack, found))
        };
        self.work(request, work).await
    }

    async fn analyze_stack(
        &self,
        request: Request<rpc::AnalyzeStackRequest>,
    ) -> Reply<rpc::AnalyzeResponse> {
        let work = |state: &State, request: rpc::AnalyzeStackRequest| {
            let analyzer = state.analyzer()?;
            let records = request.resources.into_iter().map(requests::record);
            let found = analyzer.check_stack(records.collect::<Result<_, _>>()?);
            Ok(responses::diagnostics(&analyzer.pack, found))
        };
        self.work(request, work).await
    }

    async fn cancel(&self, _: Request<()>) -> Reply<()> {
        Ok(Response::new(()))
    }
}
