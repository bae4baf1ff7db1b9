//! `cargo xtask real` takes examples through their life cycle with real providers and servers.

use anyhow::{Result, ensure};
use testbed::{CommandExt, checkout, processes, tools};

/// One example, with its tests.
struct Example {
    name: &'static str,
    /// The filter that selects its tests among the ignored ones.
    tests: &'static str,
    /// Gets the provider and the servers.
    install: fn() -> Result<()>,
}

const EXAMPLES: [Example; 5] = [
    Example {
        name: "postgresql",
        tests: "terraform::postgresql::",
        install: || {
            tools::terraform_postgresql()?;
            tools::postgres()?;
            tools::bridge().map(drop)
        },
    },
    Example {
        name: "aws",
        tests: "terraform::aws::",
        install: || {
            tools::terraform_aws()?;
            tools::zigbuild()?;
            tools::moto()?;
            tools::bridge().map(drop)
        },
    },
    Example {
        name: "backends",
        tests: "backends::",
        install: || tools::postgres().and(tools::moto()).map(drop),
    },
    Example {
        name: "kubernetes",
        tests: "kubernetes::",
        install: || {
            for server in ["etcd", "kube-apiserver", "kube-controller-manager"] {
                tools::kubernetes_server(server)?;
            }
            tools::kubernetes_provider().map(drop)
        },
    },
    Example {
        name: "services",
        tests: "services::",
        install: || {
            for tool in [
                "docker-registry",
                "skopeo",
                "umoci",
                "bwrap",
                "qemu-aarch64",
            ] {
                tools::container_tool(tool)?;
            }
            tools::cross_toolchain()?;
            tools::zigbuild()?;
            tools::lambda_emulator().map(drop)
        },
    },
];

/// Runs the examples whose names contain `filter`, and fails if they leave a process behind.
pub fn run(filter: &str) -> Result<()> {
    let chosen = Vec::from_iter(EXAMPLES.iter().filter(|it| it.name.contains(filter)));
    let names = EXAMPLES.map(|it| it.name).join(", ");
    ensure!(!chosen.is_empty(), "`{filter}` matches none of {names}");
    tools::engine()?;
    chosen.iter().try_for_each(|it| (it.install)())?;

    // Each server and each project works in a temporary folder, which tells their processes from others.
    let keep = std::env::var_os("PULUMI_RUST_TEST_KEEP").is_some();
    let scratch = (tempfile::Builder::new()
        .prefix("real-")
        .disable_cleanup(keep))
    .tempdir()?;
    let tested = checkout::cargo()
        .env(checkout::PREBUILT, checkout::binaries()?)
        .env("TMPDIR", scratch.path())
        .args(["test", "--workspace", "--test", "e2e"])
        .args(["--", "--ignored", "--skip=corpus"])
        .args(chosen.iter().map(|it| it.tests))
        .show();
    let left = processes::working_in(scratch.path());
    for process in &left {
        process.kill();
    }
    tested?;
    ensure!(left.is_empty(), "the tests left these running: {left:#?}");
    Ok(())
}
