//! `cargo pulumi sandbox`, with programs that use the sandbox's own test schema by token.

mod config;
mod corpus;
#[cfg(unix)]
mod guards;
#[cfg(unix)]
mod interrupted;
mod life_cycle;
mod stack_references;

use std::net::TcpListener;
use std::sync::mpsc;

use testbed::{Project, Result};

const SHOP: &str = include_str!("../../../../../crates/sandbox/src/tests/shop.json");

/// A project with this program and the `shop` package, whose commands go to the sandbox.
fn shop_project(name: &str, program: &str) -> Result<Project> {
    let mut project = Project::new(name)?;
    project.write("shop.json", SHOP)?;
    project.add_package(&project.dir().join("shop.json"), &[])?;
    project.write("src/main.rs", program)?;
    project.use_sandbox();
    Ok(project)
}

/// A loopback port that hangs up on every caller, and reports that there was one.
fn fake_service() -> Result<(u16, mpsc::Receiver<()>)> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let port = listener.local_addr()?.port();
    let (report, calls) = mpsc::channel();
    std::thread::spawn(move || listener.incoming().try_for_each(|_| report.send(())));
    Ok((port, calls))
}
