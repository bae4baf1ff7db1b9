//! Serves as the language host of an inline program. The flag `--client` sends the engine here.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures_core::future::LocalBoxFuture;
use prost::Message;
use pulumi::Context;
use pulumi::internal::Settings;
use pulumi_embed::Addresses;
use pulumi_proto::pulumirpc::language_runtime_server::{LanguageRuntime, LanguageRuntimeServer};
use pulumi_proto::pulumirpc::{
    AboutRequest, AboutResponse, GetRequiredPackagesRequest, GetRequiredPackagesResponse,
    PluginInfo, RunRequest, RunResponse,
};
use pulumi_proto::{Listener, with_limits};
use tonic::service::Routes;
use tonic::{Request, Response, Status};

use crate::jobs::Job;
use crate::{Error, ErrorKind, Result};

pub(crate) type Program =
    Arc<dyn Fn(Context) -> LocalBoxFuture<'static, pulumi::Result<()>> + Send + Sync>;

type Answer<T> = Result<Response<T>, Status>;

pub(super) struct Host {
    pub address: SocketAddr,
    program: Option<Program>,
    job: Job,
    failed: AtomicBool,
}

/// Serves until the job's runtime ends.
pub(super) fn serve(program: Option<Program>, job: Job) -> Result<Arc<Host>> {
    let listener = Listener::bind().map_err(|e| Error::new(ErrorKind::Io, e.to_string()))?;
    let host = Arc::new(Host {
        address: listener.address(),
        program,
        job,
        failed: AtomicBool::new(false),
    });
    let routes = Routes::new(with_limits!(LanguageRuntimeServer::from_arc(host.clone())));
    // Should the server fail, the engine reports that it cannot reach it.
    tokio::spawn(listener.serve(routes, std::future::pending()));
    Ok(host)
}

impl Host {
    pub fn failed(&self) -> bool {
        self.failed.load(Ordering::Relaxed)
    }
}

#[tonic::async_trait]
impl LanguageRuntime for Host {
    async fn get_plugin_info(&self, _: Request<()>) -> Answer<PluginInfo> {
        let version = env!("CARGO_PKG_VERSION").into();
        Ok(Response::new(PluginInfo { version }))
    }

    async fn about(&self, _: Request<AboutRequest>) -> Answer<AboutResponse> {
        Ok(Response::new(AboutResponse::default()))
    }

    /// Lists no packages, so the engine finds each plugin when a resource first needs it.
    async fn get_required_packages(
        &self,
        _: Request<GetRequiredPackagesRequest>,
    ) -> Answer<GetRequiredPackagesResponse> {
        Ok(Response::new(GetRequiredPackagesResponse::default()))
    }

    async fn run(&self, request: Request<RunRequest>) -> Answer<RunResponse> {
        let request = request.into_inner();
        let program = self.program.clone();
        let program = program.ok_or_else(|| Status::not_found("the stack has no program"))?;
        let settings = Settings::decode(&request.encode_to_vec())
            .map_err(|error| Status::invalid_argument(error.to_string()))?;
        let addresses = Addresses {
            engine: request.args.into_iter().next().unwrap_or_default(),
            monitor: request.monitor_address,
        };
        let run = pulumi_embed::run(addresses, settings, async move |ctx| program(ctx).await);

        // After a success the engine deletes all that was not registered, so whatever else ends the
        // run must bail or give an error.
        let (error, bail) = tokio::select! {
            biased;
            () = self.job.stopping() => (String::new(), true),
            result = run => {
                self.failed.store(result.is_err(), Ordering::Relaxed);
                match result {
                    Ok(()) => (String::new(), false),
                    Err(failed) if failed.reported => (String::new(), true),
                    Err(failed) => (format!("the program failed: {failed}"), false),
                }
            }
        };
        Ok(Response::new(RunResponse { error, bail }))
    }
}
