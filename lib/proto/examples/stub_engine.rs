//! An engine that answers at once, against which the benchmark measures a language alone.
//!
//! It prints its port. For each line `HOST_PORT` on its input, it asks that language host to run
//! the program `./program` with the arguments that it was given itself, and prints `ran`. At the end
//! of its input it prints how many resources, dependencies and bytes of inputs it was sent.

use std::error::Error;
use std::result::Result;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pulumi_proto::pulumirpc::engine_server::{Engine, EngineServer};
use pulumi_proto::pulumirpc::language_runtime_client::LanguageRuntimeClient;
use pulumi_proto::pulumirpc::resource_monitor_server::{ResourceMonitor, ResourceMonitorServer};
use pulumi_proto::pulumirpc::*;
use pulumi_proto::{Listener, connect, with_limits};
use pulumi_value::{Properties, wire};
use tonic::service::Routes;
use tonic::{Request, Response, Status};

type Answer<T> = Result<Response<T>, Status>;

#[derive(Default)]
struct Stub([AtomicUsize; 3]);

#[tonic::async_trait]
impl ResourceMonitor for Stub {
    async fn supports_feature(
        &self,
        _: Request<SupportsFeatureRequest>,
    ) -> Answer<SupportsFeatureResponse> {
        Ok(Response::new(SupportsFeatureResponse { has_support: true }))
    }

    async fn get_deployment_info(&self, _: Request<()>) -> Answer<DeploymentInfo> {
        let known = |feature: &i32| ResourceMonitorFeature::try_from(*feature).is_ok();
        Ok(Response::new(DeploymentInfo {
            project: "scale".into(),
            stack: "dev".into(),
            supported_features: (1..).take_while(known).collect(),
            ..DeploymentInfo::default()
        }))
    }

    async fn register_resource(
        &self,
        request: Request<RegisterResourceRequest>,
    ) -> Answer<RegisterResourceResponse> {
        let request = request.into_inner();
        let bytes = request.object.as_ref().map_or(0, |inputs| inputs.len());
        for (total, more) in self.0.iter().zip([1, request.dependencies.len(), bytes]) {
            total.fetch_add(more, Relaxed);
        }
        Ok(Response::new(RegisterResourceResponse {
            urn: format!(
                "urn:pulumi:dev::scale::{}::{}",
                request.r#type, request.name
            ),
            id: request.name,
            object: request.object,
            ..RegisterResourceResponse::default()
        }))
    }

    async fn register_resource_outputs(
        &self,
        _: Request<RegisterResourceOutputsRequest>,
    ) -> Answer<()> {
        Ok(Response::new(()))
    }

    async fn signal_and_wait_for_shutdown(&self, _: Request<()>) -> Answer<()> {
        Ok(Response::new(()))
    }
}

#[tonic::async_trait]
impl Engine for Stub {
    async fn log(&self, request: Request<LogRequest>) -> Answer<()> {
        if request.get_ref().severity() >= LogSeverity::Warning {
            eprintln!("{}", request.get_ref().message);
        }
        Ok(Response::new(()))
    }

    async fn require_pulumi_version(
        &self,
        _: Request<RequirePulumiVersionRequest>,
    ) -> Answer<RequirePulumiVersionResponse> {
        Ok(Response::new(RequirePulumiVersionResponse::default()))
    }

    async fn set_root_resource(
        &self,
        _: Request<SetRootResourceRequest>,
    ) -> Answer<SetRootResourceResponse> {
        Ok(Response::new(SetRootResourceResponse::default()))
    }
}

async fn run(host_port: &str, monitor_address: String) -> Result<(), Box<dyn Error>> {
    let here = std::env::current_dir()?.display().to_string();
    let options = Properties::from([("binary".to_owned(), "program".into())]);
    let request = RunRequest {
        project: "scale".into(),
        stack: "dev".into(),
        pwd: here.clone(),
        args: std::env::args().skip(1).collect(),
        monitor_address,
        info: Some(ProgramInfo {
            root_directory: here.clone(),
            program_directory: here,
            entry_point: ".".into(),
            options: Some(wire::encode_properties(&options)?),
        }),
        ..RunRequest::default()
    };
    let mut host = LanguageRuntimeClient::new(connect(&format!("127.0.0.1:{host_port}"))?);
    match host.run(request).await?.into_inner() {
        RunResponse { bail: false, error } if error.is_empty() => Ok(()),
        RunResponse { error, .. } => Err(format!("the program failed. {error}").into()),
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let stub = Arc::new(Stub::default());
    let listener = Listener::bind()?;
    listener.announce()?;
    let address = listener.address().to_string();
    let routes = Routes::new(with_limits!(ResourceMonitorServer::from_arc(stub.clone())))
        .add_service(EngineServer::from_arc(stub.clone()));
    tokio::spawn(listener.serve(routes, std::future::pending()));
    while let Some(line) = tokio::task::spawn_blocking(|| std::io::stdin().lines().next()).await? {
        run(line?.trim(), address.clone()).await?;
        println!("ran");
    }
    println!("{:?}", stub.0);
    Ok(())
}
