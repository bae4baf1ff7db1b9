//! Serves the sandbox's provider alone, to compare languages on the plain `pulumi` CLI. None of the
//! launcher's guards apply.
//!
//! `serve SCHEMA FOLDER` prints a port for `PULUMI_DEBUG_PROVIDERS`, and serves until its standard
//! input closes.

use std::error::Error;
use std::path::PathBuf;
use std::{env, io};

use pulumi_provider::Server;
use pulumi_sandbox::Sandbox;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [schema, folder] = arguments.as_slice() else {
        return Err("usage: serve SCHEMA FOLDER".into());
    };
    let sandbox = Sandbox::open(folder, std::slice::from_ref(schema))?;
    let runtime = tokio::runtime::Runtime::new()?;
    let _inside = runtime.enter();
    for plugin in sandbox.plugins() {
        let server = Server::bind(sandbox.provider(plugin))?;
        println!("{}", server.port());
        runtime.spawn(server.run(std::future::pending()));
    }
    io::copy(&mut io::stdin(), &mut io::sink())?;
    Ok(())
}
