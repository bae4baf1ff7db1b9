//! Runs the process of the language host, and the gRPC service that the engine calls.

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use pulumi_proto::pulumirpc::codegen::{Diagnostic, DiagnosticSeverity};
use pulumi_proto::pulumirpc::language_runtime_server::{LanguageRuntime, LanguageRuntimeServer};
use pulumi_proto::pulumirpc::*;
use pulumi_proto::{Listener, connect, with_limits};
use tokio::sync::{Mutex, mpsc};
use tokio_stream::wrappers::{ReceiverStream, UnboundedReceiverStream};
use tokio_util::sync::CancellationToken;
use tonic::codegen::BoxStream;
use tonic::service::Routes;
use tonic::transport::Channel;
use tonic::{Request, Response, Status};

use crate::install::Installer;
use crate::project::Project;
use crate::sdks::runtime::VERSION;
use crate::{about, blocking, build, convert, files, run, scaffold, sdks, shutdown};

type Reply<T> = Result<Response<T>, Status>;

/// Runs `pulumi-language-rust`.
pub fn main() -> ExitCode {
    if let Err(error) = run::become_debuggee() {
        return fail(error);
    }
    // The engine puts its address last, after flags for logging and tracing that are Go's.
    let last = std::env::args_os().skip(1).last().unwrap_or_default();
    let last = last.to_string_lossy();
    if ["--version", "-V", "--help", "-h"].contains(&&*last) {
        let build = crate::language_plugin::build_name();
        println!("pulumi-language-rust {build}: Pulumi starts this plugin for `runtime: rust`");
        return ExitCode::SUCCESS;
    }
    let engine = Some(&*last).filter(|last| !last.is_empty() && !last.starts_with('-'));
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    let served = runtime.map_err(Into::into).and_then(|runtime| {
        let served = runtime.block_on(serve(engine));
        runtime.shutdown_timeout(shutdown::TIMEOUT);
        served
    });
    served.map_or_else(fail, |()| ExitCode::SUCCESS)
}

pub fn fail(error: anyhow::Error) -> ExitCode {
    let _ = writeln!(std::io::stderr(), "error: {error:#}");
    ExitCode::FAILURE
}

async fn serve(engine: Option<&str>) -> Result<()> {
    let host = Arc::new(Host::default());
    host.expects_run.store(engine.is_some(), Ordering::Relaxed);
    let engine = engine.map(connect).transpose()?;
    *host.engine.lock().await = engine;
    let requested = shutdown::requested()?;
    let listener = Listener::bind()?;
    listener.announce()?;
    let routes = Routes::new(with_limits!(LanguageRuntimeServer::from_arc(host.clone())));
    tokio::select! {
        served = listener.serve(routes, std::future::pending()) => served?,
        () = requested => {}
    }
    host.finish().await;
    host.plugins.close().await;
    Ok(())
}

#[derive(Default)]
struct Host {
    engine: Mutex<Option<Channel>>,
    /// Stops the work that is under way. It is replaced each time, so that later calls run.
    cancel: Mutex<CancellationToken>,
    /// Whether a call of `about` means that a run is coming.
    ///
    /// `pulumi preview` and `pulumi up` start a host only for that call, before they open the stack.
    /// The one other command that makes it, `pulumi about`, first asks for the required packages.
    expects_run: AtomicBool,
    installer: Installer,
    plugins: run::Plugins,
}

impl Host {
    async fn engine(&self) -> Result<Channel, Status> {
        let engine = self.engine.lock().await.clone();
        (engine.context("the engine has not given its address")).map_err(failure)
    }

    async fn cancellation(&self) -> CancellationToken {
        self.cancel.lock().await.clone()
    }

    /// Cancels what is running, and finishes what was installed.
    async fn finish(&self) {
        std::mem::take(&mut *self.cancel.lock().await).cancel();
        self.installer.finish().await;
    }
}

fn failure(error: anyhow::Error) -> Status {
    Status::unknown(format!("{error:#}"))
}

fn reply<T>(result: Result<T>) -> Reply<T> {
    result.map(Response::new).map_err(failure)
}

fn project(info: &Option<ProgramInfo>) -> Result<Project, Status> {
    Project::described(info.as_ref()).map_err(failure)
}

#[tonic::async_trait]
impl LanguageRuntime for Host {
    async fn handshake(
        &self,
        request: Request<LanguageHandshakeRequest>,
    ) -> Reply<LanguageHandshakeResponse> {
        let engine = connect(&request.get_ref().engine_address);
        let engine = engine.map_err(|error| failure(error.into()))?;
        *self.engine.lock().await = Some(engine);
        reply(Ok(LanguageHandshakeResponse::default()))
    }

    async fn get_plugin_info(&self, _: Request<()>) -> Reply<PluginInfo> {
        reply(Ok(PluginInfo {
            version: VERSION.into(),
        }))
    }

    async fn get_required_packages(
        &self,
        request: Request<GetRequiredPackagesRequest>,
    ) -> Reply<GetRequiredPackagesResponse> {
        self.expects_run.store(false, Ordering::Relaxed);
        // This list only lets the engine fetch plugins early. An error in the project must not stop
        // `pulumi destroy`, and `run` reports it.
        let project = Project::described(request.get_ref().info.as_ref());
        let packages = blocking::run(move || sdks::metadata::required(&project?)).await;
        reply(Ok(GetRequiredPackagesResponse {
            packages: packages.unwrap_or_default(),
            specs: Vec::new(),
        }))
    }

    async fn run(&self, request: Request<RunRequest>) -> Reply<RunResponse> {
        let (engine, cancel) = (self.engine().await?, self.cancellation().await);
        reply(Ok(run::run(request.into_inner(), engine, cancel).await))
    }

    async fn cancel(&self, _: Request<()>) -> Reply<()> {
        self.finish().await;
        reply(Ok(()))
    }

    async fn install_dependencies(
        &self,
        request: Request<InstallDependenciesRequest>,
    ) -> Reply<BoxStream<InstallDependenciesResponse>> {
        let request = request.into_inner();
        let project = project(&request.info)?;
        let (sender, receiver) = mpsc::unbounded_channel();
        let (installer, cancel) = (self.installer.clone(), self.cancellation().await);
        tokio::spawn(async move {
            let show = |line: &[u8]| {
                let (stdout, stderr) = (Vec::new(), line.to_vec());
                let _ = sender.send(Ok(InstallDependenciesResponse { stdout, stderr }));
            };
            let result = tokio::select! {
                result = installer.install(project, &request, show) => result.map_err(failure),
                () = cancel.cancelled() => Err(Status::cancelled("the installation was cancelled")),
                () = sender.closed() => return,
            };
            if let Err(status) = result {
                let _ = sender.send(Err(status));
            }
        });
        reply(Ok(Box::pin(UnboundedReceiverStream::new(receiver))))
    }

    async fn link(&self, request: Request<LinkRequest>) -> Reply<LinkResponse> {
        let request = request.into_inner();
        let project = project(&request.info)?.with_main().map_err(failure)?;
        let dirs = request
            .packages
            .iter()
            .map(|to| files::join(&project.root, &to.path))
            .collect();
        let notes = self.installer.link(project, dirs).await;
        reply(notes.map(|import_instructions| LinkResponse {
            import_instructions,
        }))
    }

    async fn generate_package(
        &self,
        request: Request<GeneratePackageRequest>,
    ) -> Reply<GeneratePackageResponse> {
        let warnings = sdks::standalone::write(request.into_inner()).await;
        let warning = |summary| Diagnostic {
            severity: DiagnosticSeverity::DiagWarning.into(),
            summary,
            ..Diagnostic::default()
        };
        reply(warnings.map(|warnings| GeneratePackageResponse {
            diagnostics: warnings.into_iter().map(warning).collect(),
        }))
    }

    async fn pack(&self, request: Request<PackRequest>) -> Reply<PackResponse> {
        let request = request.into_inner();
        let (dir, destination) = (request.package_directory, request.destination_directory);
        let artifact = sdks::pack::pack(dir.as_ref(), destination.as_ref());
        reply(artifact.map(|path| PackResponse {
            artifact_path: path.display().to_string(),
        }))
    }

    async fn about(&self, request: Request<AboutRequest>) -> Reply<AboutResponse> {
        // The engine also asks before each update, and would warn of what `run` then reports.
        let project = Project::described(request.get_ref().info.as_ref()).ok();
        let is_coming = self.expects_run.swap(false, Ordering::Relaxed);
        if let Some(project) = project
            .as_ref()
            .filter(|it| is_coming && it.binary.is_none())
        {
            build::early::start_for_parent(&project.root);
        }
        reply(about::toolchain(project.as_ref()).await)
    }

    async fn get_program_dependencies(
        &self,
        request: Request<GetProgramDependenciesRequest>,
    ) -> Reply<GetProgramDependenciesResponse> {
        let request = request.into_inner();
        let found =
            about::dependencies(&project(&request.info)?, request.transitive_dependencies).await;
        reply(found.map(|dependencies| GetProgramDependenciesResponse { dependencies }))
    }

    async fn runtime_options_prompts(
        &self,
        _: Request<RuntimeOptionsRequest>,
    ) -> Reply<RuntimeOptionsResponse> {
        // A new project needs neither option.
        reply(Ok(RuntimeOptionsResponse::default()))
    }

    async fn template(&self, request: Request<TemplateRequest>) -> Reply<TemplateResponse> {
        let project = project(&request.get_ref().info)?;
        let finished = scaffold::finish_template(&project, &request.get_ref().project_name);
        reply(finished.map(|()| TemplateResponse::default()))
    }

    async fn run_plugin(
        &self,
        request: Request<RunPluginRequest>,
    ) -> Reply<BoxStream<RunPluginResponse>> {
        let (engine, cancel) = (self.engine().await?, self.cancellation().await);
        let output = self.plugins.start(request.into_inner(), engine, cancel);
        reply(Ok(Box::pin(ReceiverStream::new(output))))
    }

    async fn generate_program(
        &self,
        request: Request<GenerateProgramRequest>,
    ) -> Reply<GenerateProgramResponse> {
        reply(convert::program(request.into_inner()).await)
    }

    async fn generate_project(
        &self,
        request: Request<GenerateProjectRequest>,
    ) -> Reply<GenerateProjectResponse> {
        reply(convert::project(request.into_inner()).await)
    }
}
