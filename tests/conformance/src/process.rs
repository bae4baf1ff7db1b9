//! Starts the runner and the language hosts as processes.

use std::env::consts::EXE_SUFFIX;
use std::fs::File;
use std::io::{BufRead, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, Command};

use anyhow::{Result, ensure};
use testbed::cache::Entry;
use testbed::{CommandExt, checkout, tools};

/// Builds Pulumi's runner, at the version of the pinned engine.
pub fn build_runner() -> Result<PathBuf> {
    const PACKAGE: &str = "github.com/pulumi/pulumi/pkg/v3/testing/pulumi-test-language";
    let module = checkout::root().join("tools/engine");
    let binary = format!("pulumi-test-language{EXE_SUFFIX}");
    let dir = Entry::new("conformance-runner", &[PACKAGE], Some(&module))?.get(|dir| {
        eprintln!("Building {binary} from tools/engine. This takes minutes, once.");
        tools::go(&module)?
            .args(["build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w"])
            .arg("-o")
            .arg(dir.join(&binary))
            .arg(PACKAGE)
            .show()
    })?;
    Ok(dir.join(binary))
}

/// A `Server` is a gRPC server, which is ended when this is dropped.
pub struct Server {
    /// A host also ends when its input closes, so none outlives this process.
    _process: (testbed::Server, ChildStdin),
    /// The first line of its output: an address or a port.
    announced: String,
    log: PathBuf,
}

impl Server {
    /// Starts it, with its errors going to the file `log`, and waits until it listens.
    pub fn start(command: &mut Command, log: &Path) -> Result<Server> {
        let program = command.get_program().display().to_string();
        let (child, input, mut output) =
            testbed::Server::converse(command.stderr(File::create(log)?))?;
        let mut server = Server {
            _process: (child, input),
            announced: String::new(),
            log: log.to_owned(),
        };
        output.read_line(&mut server.announced)?;
        ensure!(
            !server.announced.is_empty(),
            "{program} ended before it listened: {}",
            server.log_since(0)?
        );
        // Programs print there too, and would stop at a full or a closed pipe.
        std::thread::spawn(move || std::io::copy(&mut output, &mut std::io::sink()));
        Ok(server)
    }

    /// Returns the place in its log at which it will write next.
    pub fn log_position(&self) -> Result<u64> {
        Ok(self.log.metadata()?.len())
    }

    pub fn log_since(&self, log_position: u64) -> Result<String> {
        let (mut log, mut text) = (File::open(&self.log)?, Vec::new());
        log.seek(SeekFrom::Start(log_position))?;
        log.read_to_end(&mut text)?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    pub fn is_listening(&self) -> bool {
        std::net::TcpStream::connect(self.address()).is_ok()
    }

    pub fn address(&self) -> String {
        let port = self.announced.trim().rsplit(':').next().unwrap_or_default();
        format!("127.0.0.1:{port}")
    }
}
