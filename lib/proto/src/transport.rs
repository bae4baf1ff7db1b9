use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use tokio::net::TcpStream;
use tonic::service::Routes;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Endpoint, Server};

pub use pulumi_value::frame::MAX_MESSAGE;

/// Go's limit. An error's text travels in a header, and hyper's own limit is only 16 KiB.
pub(crate) const MAX_HEADERS: u32 = 16 * 1024 * 1024;

/// How much a peer may send before we have read it. h2 also ends a connection whose small unread
/// frames, at 256 bytes each, come to half of this, which its own default lets a few thousand
/// concurrent calls reach.
pub(crate) const WINDOW: u32 = 1 << 30;

/// A failure to listen, to serve or to connect.
#[derive(Debug, thiserror::Error)]
pub enum TransportError {
    /// No loopback port could be opened.
    #[error("cannot listen on a loopback port")]
    Listen(#[source] io::Error),
    /// Standard output is closed.
    #[error("cannot tell the engine our port")]
    Announce(#[source] io::Error),
    /// The operating system gave no random bytes.
    #[error("cannot make a random token: {0}")]
    Random(getrandom::Error),
    /// The server stopped.
    #[error("the gRPC server failed")]
    Serve(#[source] tonic::transport::Error),
    /// The address is not `HOST:PORT`.
    #[error("`{0}` is not an address of the form HOST:PORT")]
    Address(String),
}

/// A free loopback port on which to serve gRPC.
pub struct Listener {
    incoming: TcpIncoming,
    address: SocketAddr,
}

impl Listener {
    /// Opens the port. It must be called inside a Tokio runtime.
    pub fn bind() -> Result<Listener, TransportError> {
        let incoming = TcpIncoming::bind((Ipv4Addr::LOCALHOST, 0).into())
            .map_err(TransportError::Listen)?
            .with_nodelay(Some(true));
        let address = incoming.local_addr().map_err(TransportError::Listen)?;
        Ok(Listener { incoming, address })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Writes the port as the first line of standard output, where the engine awaits it.
    pub fn announce(&self) -> Result<(), TransportError> {
        let mut out = io::stdout().lock();
        writeln!(out, "{}", self.address.port())
            .and_then(|()| out.flush())
            .map_err(TransportError::Announce)
    }

    /// Serves until `shutdown` completes and the calls under way have ended.
    pub async fn serve(
        self,
        routes: Routes,
        shutdown: impl Future<Output = ()>,
    ) -> Result<(), TransportError> {
        Server::builder()
            .initial_connection_window_size(WINDOW)
            .add_routes(routes)
            .serve_with_incoming_shutdown(self.incoming, shutdown)
            .await
            .map_err(TransportError::Serve)
    }
}

/// A channel to a `HOST:PORT` that the engine gave us. It connects at its first call, and must be
/// made inside a Tokio runtime.
pub fn connect(address: &str) -> Result<Channel, TransportError> {
    let endpoint = Endpoint::from_shared(format!("http://{address}"))
        .ok()
        .filter(|endpoint| endpoint.uri().port().is_some())
        .ok_or_else(|| TransportError::Address(address.to_owned()))?;
    Ok(endpoint
        .tcp_nodelay(true)
        .initial_connection_window_size(WINDOW)
        .http2_max_header_list_size(MAX_HEADERS)
        .connect_lazy())
}

/// The address of the engine that started this plugin: its last argument, after any logging flags.
pub fn engine_address() -> Option<SocketAddr> {
    std::env::args_os().skip(1).last()?.to_str()?.parse().ok()
}

/// Completes when the engine that started this plugin no longer listens. An engine that is killed
/// stops no plugin.
pub async fn engine_gone() {
    let Some(address) = engine_address() else {
        return std::future::pending().await;
    };
    loop {
        tokio::time::sleep(Duration::from_secs(5)).await;
        let connection = TcpStream::connect(address).await;
        if connection.is_err_and(|error| error.kind() == io::ErrorKind::ConnectionRefused) {
            return;
        }
    }
}
