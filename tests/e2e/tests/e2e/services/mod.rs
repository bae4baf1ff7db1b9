//! A workspace's own binaries as images and Lambda zips, with a real registry on loopback.
//!
//! The tests that need more than Debian's tools are ignored: `cargo xtask real services` runs those.

mod life_cycle;
mod platforms;
mod registries;
mod reproducible;

use std::net::SocketAddr;

use anyhow::Context;
use fakes::registry::Proxy;
use testbed::{Project, Result, Run, Steps};

use crate::workspace::{add_service, make_workspace};

const PROGRAM: &str = include_str!("../../../fixtures/services/program.rs");
const API: &str = include_str!("../../../fixtures/services/api.rs");

const BUILD_SCRIPT: &str = r#"fn main() {
    let file = std::env::var("OUT_DIR").unwrap() + "/generated.rs";
    std::fs::write(file, "const GENERATED_IN: &str = file!();").unwrap();
    println!("cargo::rerun-if-changed=build.rs");
}"#;

const STATIC: &str =
    "[target.x86_64-unknown-linux-gnu]\nrustflags = [\"-Ctarget-feature=+crt-static\"]\n";

/// Makes a workspace with the program, the dynamic service `api` and the static one `worker`.
fn shop(registry: SocketAddr, images: &str) -> Result<Project> {
    let mut project = Project::new("shop")?;
    make_workspace(&project)?;
    project.write("src/main.rs", PROGRAM)?;
    add_service(&project, "api", API, "itoa = \"1\"")?;
    project.write("services/api/build.rs", BUILD_SCRIPT)?;
    project.write("static/index.html", "<p>")?;
    let worker = "fn main() { println!(\"working\") }";
    add_service(&project, "worker", worker, "")?;
    project.write("services/worker/.cargo/config.toml", STATIC)?;
    let docker = project.scratch().join("docker");
    (project.env("DOCKER_CONFIG", docker))
        .env("SHOP_REGISTRY", registry.to_string())
        .env("SHOP_IMAGES", images);
    project.init_stack()?;
    Ok(project)
}

/// Returns an output of the stack, as the engine reported it at the end of an operation.
fn output(steps: &Steps, name: &str) -> Result<String> {
    let output = steps.outputs[name].as_str().map(str::to_owned);
    output.with_context(|| format!("there is no output `{name}`: {}", steps.run))
}

/// Returns the image that a stack's output refers to, without its registry.
fn image(steps: &Steps, name: &str) -> Result<String> {
    let reference = output(steps, name)?;
    let (_, image) = reference.split_once('/').context("it has no registry")?;
    Ok(image.to_owned())
}

/// Returns the requests that could have changed the registry, and empties the proxy's log.
fn take_writes(proxy: &Proxy) -> Vec<String> {
    let log = proxy.control().log();
    proxy.control().clear_log();
    let writes = (log.iter()).filter(|it| !["GET", "HEAD"].contains(&it.method.as_str()));
    Vec::from_iter(writes.map(|it| format!("{} {}?{}", it.method, it.path, it.query)))
}

fn failed_preview(project: &Project) -> Result<Run> {
    project.pulumi(&["preview"])?.fails()
}

fn failed_up(project: &Project) -> Result<Run> {
    project.pulumi(&["up", "--yes", "--skip-preview"])?.fails()
}

#[track_caller]
fn assert_says(run: &Run, texts: &[&str]) {
    for text in texts {
        assert!(run.text().contains(text), "expected `{text}`, but {run}");
    }
}
