//! Drives the runner, with one language host for each test that runs at a time.

use std::env::consts::EXE_SUFFIX;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use pulumi_proto::pulumirpc::language_runtime_client::LanguageRuntimeClient;
use pulumi_proto::pulumirpc::testing::language_test_client::LanguageTestClient;
use pulumi_proto::pulumirpc::testing::{
    GetLanguageTestsRequest, PrepareLanguageTestsRequest, RunLanguageTestRequest,
};
use pulumi_proto::{connect, with_limits};
use testbed::{CommandExt, checkout, files, tools};

use crate::process::Server;
use crate::report::Outcome;
use crate::work_dir::WorkDir;

/// A test that takes longer has hung. The first with a plugin also compiles a gRPC stack.
const TIMEOUT: Duration = Duration::from_secs(900);

/// How the runner's names begin for the tests that build a plugin from source.
const WITH_PLUGIN: [&str; 2] = ["policy-", "provider-"];

pub struct Suite<'a> {
    runner: Server,
    work_dir: &'a WorkDir,
}

/// A `Worker` is a language host, and the token that makes the runner use it.
struct Worker {
    number: usize,
    host: Server,
    token: String,
}

impl<'a> Suite<'a> {
    pub fn start(runner: &Path, work_dir: &'a WorkDir) -> Result<Self> {
        let mut command = Command::new(runner);
        command
            .envs(tools::OFFLINE)
            .env("PULUMI_HOME", work_dir.pulumi_home())
            // It then writes snapshots of what was generated, instead of comparing with them.
            .env("PULUMI_ACCEPT", "true");
        let runner = Server::start(&mut command, &work_dir.log("runner"))?;
        Ok(Suite { runner, work_dir })
    }

    /// Returns the names of all tests, in order.
    pub fn tests(&self) -> Result<Vec<String>> {
        let mut tests = block_on(async {
            let mut runner = LanguageTestClient::new(connect(&self.runner.address())?);
            let listed = runner.get_language_tests(GetLanguageTestsRequest {}).await;
            Ok(listed?.into_inner().tests)
        })?;
        tests.sort();
        Ok(tests)
    }

    /// Runs tests, `jobs` at a time, and hands over the outcome of each as it ends.
    pub fn run(
        &self,
        tests: &[String],
        jobs: usize,
        mut record: impl FnMut(&str, Outcome),
    ) -> Result<()> {
        let Some((first, rest)) = tests.split_first() else {
            return Ok(());
        };
        // The hosts run Cargo offline, which spares each test a visit to the registry.
        (checkout::cargo().args(["fetch", "--quiet", "--target=host-tuple"])).show()?;
        // Preparing a worker empties the folder that they share, so all come before any test.
        let workers = (0..jobs.min(rest.len()).max(1)).map(|number| self.worker(number));
        let workers = workers.collect::<Result<Vec<_>>>()?;

        // The first test runs alone, so that the runtime is compiled once.
        record(first, self.test(&workers[0], first)?);
        (1..workers.len()).try_for_each(|number| self.work_dir.seed(number))?;

        // The first worker keeps its builds between runs, and only it compiles what plugins need.
        let with_plugin = |test: &&String| WITH_PLUGIN.iter().any(|it| test.starts_with(it));
        let (mut own, shared): (Vec<_>, Vec<_>) = rest.iter().partition(with_plugin);
        let (shared, next) = (&shared, &AtomicUsize::new(0));
        std::thread::scope(|scope| {
            let (sender, outcomes) = mpsc::channel();
            for worker in &workers {
                let sender = sender.clone();
                let mut own = std::mem::take(&mut own).into_iter();
                let take = || shared.get(next.fetch_add(1, Ordering::Relaxed)).copied();
                scope.spawn(move || {
                    while let Some(test) = own.next().or_else(take)
                        && sender.send((test, self.test(worker, test))).is_ok()
                    {
                    }
                });
            }
            drop(sender);
            (outcomes.into_iter()).try_for_each(|(test, outcome)| outcome.map(|o| record(test, o)))
        })
    }

    fn worker(&self, number: usize) -> Result<Worker> {
        let host = format!("pulumi-language-rust{EXE_SUFFIX}");
        let mut command = Command::new(std::env::current_exe()?.with_file_name(host));
        command
            .arg(self.runner.address())
            .env("CARGO_TARGET_DIR", self.work_dir.target(number))
            .env("CARGO_BUILD_BUILD_DIR", self.work_dir.target(number))
            // All programs then build in that folder, which outlasts the run.
            .env("PULUMI_RUST_BUILD_CACHE", "off")
            .env("CARGO_NET_OFFLINE", "true")
            .env("CARGO_INCREMENTAL", "0")
            .env("CARGO_PROFILE_DEV_DEBUG", "false")
            .env("CARGO_TERM_COLOR", "never");
        let host = Server::start(&mut command, &self.work_dir.log(&format!("host-{number}")))?;

        let text = |path: &Path| path.display().to_string();
        let ours = |path| text(&checkout::root().join(path));
        let request = PrepareLanguageTestsRequest {
            language_plugin_name: "rust".into(),
            language_plugin_target: host.address(),
            snapshot_directory: text(&self.work_dir.snapshots()),
            temporary_directory: text(&self.work_dir.temporary()),
            core_sdk_directory: ours("lib/pulumi"),
            core_sdk_version: env!("CARGO_PKG_VERSION").into(),
            // The suite expects these to be written by hand, in a folder for each.
            providers_directory: ours("tests/conformance/providers"),
            policy_pack_directory: ours("tests/conformance/policies"),
            ..PrepareLanguageTestsRequest::default()
        };
        let token = block_on(async {
            let mut runner = LanguageTestClient::new(connect(&self.runner.address())?);
            let prepared = runner.prepare_language_tests(request).await;
            Ok(prepared?.into_inner().token)
        });
        Ok(Worker {
            token: token.context("the runner could not prepare the tests")?,
            number,
            host,
        })
    }

    /// Runs a test and writes its log. An error means that no further test can run.
    fn test(&self, worker: &Worker, test: &str) -> Result<Outcome> {
        let (host_start, runner_start) = (worker.host.log_position()?, self.runner.log_position()?);
        let started = Instant::now();
        let failure = block_on(self.ask(worker, test))?;
        let took = started.elapsed();
        self.work_dir.remove_programs(worker.number)?;

        let built = worker.host.log_since(host_start)?;
        let logged = self.runner.log_since(runner_start)?;
        // The runner does not look at warnings, but what we generate must cause none.
        let warned = built.lines().any(|line| line.starts_with("warning"));
        let failure = failure.or(warned.then(|| "it passed, but the build gave warnings".into()));
        let log = format!(
            "{}\n--- The host and Cargo:\n{built}\n\
             --- The engine's log, which tests that ran meanwhile share:\n{logged}\n",
            failure.as_deref().unwrap_or("passed").trim_end(),
        );
        let path = self.work_dir.log(test);
        files::write(&path, &log)?;
        for (name, server) in [("runner", &self.runner), ("host", &worker.host)] {
            ensure!(
                server.is_listening(),
                "the {name} ended during {test}: see {}",
                path.display()
            );
        }
        Ok(match failure {
            None => Outcome::Passed { took },
            Some(_) => Outcome::Failed { took, log },
        })
    }

    /// Returns why the test failed, if it did.
    async fn ask(&self, worker: &Worker, test: &str) -> Result<Option<String>> {
        let mut runner = with_limits!(LanguageTestClient::new(connect(&self.runner.address())?));
        let answer = runner.run_language_test(RunLanguageTestRequest {
            token: worker.token.clone(),
            test: test.to_owned(),
            ..RunLanguageTestRequest::default()
        });
        let Ok(answer) = tokio::time::timeout(TIMEOUT, answer).await else {
            let mut host = LanguageRuntimeClient::new(connect(&worker.host.address())?);
            host.cancel(()).await?;
            return Ok(Some(format!("no result after {TIMEOUT:?}")));
        };
        Ok(match answer.map(|answer| answer.into_inner()) {
            Ok(result) if result.success => None,
            Ok(result) => {
                Some([result.messages.join("\n"), result.stdout, result.stderr].join("\n"))
            }
            Err(status) => Some(status.message().to_owned()),
        })
    }
}

fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_all().build()?.block_on(work)
}
