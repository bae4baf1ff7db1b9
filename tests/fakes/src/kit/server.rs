//! Serves a router from a thread of its own, so that a test may block.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::thread::JoinHandle;

use axum::Router;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::{Notify, oneshot};

/// Room for the connections of a provider that starts hundreds of operations at once.
const BACKLOG: u32 = 1024;

/// In a reply's extensions, has the server close the connection in place of sending it.
#[derive(Clone)]
pub(crate) struct HangUp;

/// A server of HTTP/1 and clear-text HTTP/2 on a free loopback port. It stops when dropped.
#[derive(Debug)]
pub struct Server {
    address: SocketAddr,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    /// Serves `router`.
    pub fn start(router: Router) -> io::Result<Self> {
        Self::start_with(|_| router)
    }

    /// Serves a router that needs to know its own address.
    pub fn start_with(router: impl FnOnce(SocketAddr) -> Router) -> io::Result<Self> {
        let socket = TcpSocket::new_v4()?;
        socket.bind((Ipv4Addr::LOCALHOST, 0).into())?;
        let address = socket.local_addr()?;
        let router = router(address);

        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let listener = {
            let _inside = runtime.enter();
            socket.listen(BACKLOG)?
        };
        let (stop, stopped) = oneshot::channel();
        let thread = std::thread::spawn(move || {
            runtime.spawn(accept(listener, router));
            let _ = runtime.block_on(stopped);
        });
        Ok(Self {
            address,
            running: Some((stop, thread)),
        })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// `http://127.0.0.1:PORT`.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

async fn accept(listener: TcpListener, router: Router) {
    loop {
        // An error here belongs to one connection, such as one that its client gave up.
        if let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(serve_connection(stream, router.clone()));
        }
    }
}

async fn serve_connection(stream: TcpStream, router: Router) {
    let _ = stream.set_nodelay(true);
    let hang_up = Arc::new(Notify::new());
    let router = TowerToHyperService::new(router);
    let service = service_fn(|request| {
        let (reply, hang_up) = (router.call(request), hang_up.clone());
        async move {
            let Ok(reply) = reply.await;
            if reply.extensions().get::<HangUp>().is_some() {
                hang_up.notify_one();
                std::future::pending::<()>().await;
            }
            io::Result::Ok(reply)
        }
    });
    let http = auto::Builder::new(TokioExecutor::new());
    tokio::select! {
        _ = http.serve_connection(TokioIo::new(stream), service) => {}
        () = hang_up.notified() => {}
    }
}
