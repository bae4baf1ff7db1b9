//! Input past a limit of docs/limits.md is refused with a message, and input at one works. Our
//! binaries run with too little memory to hold what the input claims or expands to.

mod files;
mod programs;
mod schemas;

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, Stdio};

use pulumi_proto::pulumirpc::language_runtime_client::LanguageRuntimeClient;
use testbed::{Project, Result, checkout, tools};
use tonic::transport::Channel;

/// The address space of each of our processes, in KiB. Much of it goes on stacks and on code.
const CAP: &str = "524288";

fn script(path: &Path, body: &str) -> Result<()> {
    testbed::files::write(path, format!("#!/usr/bin/env bash\n{body}\n"))?;
    Ok(std::fs::set_permissions(
        path,
        PermissionsExt::from_mode(0o755),
    )?)
}

/// An empty project whose commands run our binaries under the cap, and the engine without it.
fn capped(name: &str) -> Result<Project> {
    let (mut project, ours) = (Project::empty(name)?, checkout::binaries()?);
    for (name, program, cap) in [
        ("cargo-pulumi", ours.join("cargo-pulumi"), CAP),
        (
            "pulumi-language-rust",
            ours.join("pulumi-language-rust"),
            CAP,
        ),
        ("pulumi", tools::engine()?, "hard"),
    ] {
        let path = project.scratch().join("capped").join(name);
        script(
            &path,
            &format!("ulimit -S -v {cap} && exec {program:?} \"$@\""),
        )?;
        project.put_on_path(&path);
    }
    Ok(project)
}

/// A file of this many zeros, which takes no room on the disk.
fn hollow(path: &Path, size: u64) -> Result<()> {
    testbed::files::write(path, "")?;
    Ok(std::fs::File::create(path)?.set_len(size)?)
}

/// The language host, asked as the engine asks it. The engine itself would stop some of this input
/// first, and take long over the rest.
struct Host {
    process: Child,
    client: LanguageRuntimeClient<Channel>,
}

impl Host {
    fn start(project: &Project) -> Result<Host> {
        let mut command = project.command("pulumi-language-rust");
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let mut port = String::new();
        BufReader::new(process.stdout.as_mut().expect("it is piped")).read_line(&mut port)?;
        let channel = pulumi_proto::connect(&format!("127.0.0.1:{}", port.trim()))?;
        let client = LanguageRuntimeClient::new(channel);
        Ok(Host { process, client })
    }

    /// Closes its input, and requires that it has survived.
    fn finish(mut self) -> Result<()> {
        let status = self.process.wait()?;
        assert!(status.success(), "the host ended with {status}");
        Ok(())
    }
}

#[track_caller]
fn assert_has(text: &str, expected: &str) {
    assert!(text.contains(expected), "no {expected:?} in: {text:.600}");
}

fn nested(open: &str, inside: &str, close: &str, depth: usize) -> String {
    format!("{}{inside}{}", open.repeat(depth), close.repeat(depth))
}
