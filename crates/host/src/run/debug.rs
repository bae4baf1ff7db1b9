//! Implements `--attach-debugger`.
//!
//! A program does nothing until the host sends it the run's settings, and a plugin gets no call
//! until the host has passed its port on. So the host waits for the debugger, and neither needs any
//! code for it.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use pulumi_proto::pulumirpc::StartDebuggingRequest;
use pulumi_proto::pulumirpc::engine_client::EngineClient;
use pulumi_value::{Properties, Value};
use tokio::process::Command;
use tonic::transport::Channel;

/// Makes the host turn into the program that follows, which any debugger may then attach to.
const DEBUGGEE: &str = "--debuggee";

const POLL: Duration = Duration::from_millis(100);

/// Fails where the host cannot tell that a debugger has attached.
pub fn ensure_supported(debug: bool) -> Result<()> {
    ensure!(
        !debug || cfg!(unix),
        "--attach-debugger works with Rust on Linux and macOS only; run without it"
    );
    Ok(())
}

/// Returns the command that starts an executable, for a debugger or not.
pub fn command(executable: &Path, debug: bool) -> Result<Command> {
    if !(debug && cfg!(target_os = "linux")) {
        return Ok(Command::new(executable));
    }
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(DEBUGGEE).arg(executable);
    Ok(command)
}

/// Does what [`DEBUGGEE`] asks, if that is this process's first argument. Returns only if it is
/// not, or with an error.
///
/// Most distributions let a debugger attach only to its own children, unless a process has said
/// otherwise. What it has said outlasts `exec`.
pub fn become_debuggee() -> Result<()> {
    #[cfg(target_os = "linux")]
    {
        use std::os::unix::process::CommandExt;

        let mut arguments = std::env::args_os().skip(1);
        if arguments.next().is_some_and(|first| first == DEBUGGEE) {
            // This fails on a kernel that has no such rule.
            let _ = rustix::process::set_ptracer(rustix::process::PTracer::Any);
            let program = arguments.next().context("no program was named")?;
            let error = std::process::Command::new(&program).args(arguments).exec();
            return Err(error).with_context(|| format!("cannot start {}", program.display()));
        }
    }
    Ok(())
}

/// Tells the user and their editor to attach to the process `id`, and waits until they have.
pub async fn await_debugger(
    engine: &Channel,
    name: &str,
    executable: &Path,
    id: u32,
) -> Result<()> {
    // A launch configuration for CodeLLDB.
    let config = [
        ("name", Value::from(format!("Pulumi: {name} (Rust)"))),
        ("type", "lldb".into()),
        ("request", "attach".into()),
        ("pid", f64::from(id).into()),
        ("program", executable.display().to_string().into()),
        ("sourceLanguages", vec![Value::from("rust")].into()),
    ];
    let config = Properties::from(config.map(|(key, value)| (key.to_owned(), value)));
    let request = StartDebuggingRequest {
        config: Some(pulumi_value::wire::encode_properties(&config)?),
        message: format!("to process {id}: `rust-gdb -p {id}` or `rust-lldb -p {id}`"),
    };
    let started = EngineClient::new(engine.clone())
        .start_debugging(request)
        .await;
    started.context("the engine cannot start debugging")?;
    while !is_traced(id).await? {
        tokio::time::sleep(POLL).await;
    }
    Ok(())
}

async fn is_traced(id: u32) -> Result<bool> {
    if cfg!(target_os = "linux") {
        let status = crate::files::read(format!("/proc/{id}/status").as_ref())?;
        let status = String::from_utf8_lossy(&status);
        let tracer = status.lines().find_map(|it| it.strip_prefix("TracerPid:"));
        return Ok(tracer.is_some_and(|tracer| tracer.trim() != "0"));
    }
    let mut ps = Command::new("ps");
    let state = ps.args(["-o", "stat=", "-p", &id.to_string()]).output();
    Ok(state
        .await
        .context("cannot start `ps`")?
        .stdout
        .contains(&b'X'))
}
