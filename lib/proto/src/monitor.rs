//! The client of the resource monitor, which gets a call for each resource of a program.
//!
//! It makes its unary calls on h2 itself. tonic's channel takes each through three more tasks, and
//! that is half of what the host spends on a large program.

use std::fmt::Display;

use bytes::{BufMut, Bytes, BytesMut};
use h2::client::SendRequest;
use tokio::net::TcpStream;
use tokio::sync::OnceCell;
use tonic::Status;
use tonic::codegen::http::header::{CONTENT_TYPE, TE};
use tonic::codegen::http::uri::{Authority, Scheme};
use tonic::codegen::http::{HeaderMap, HeaderValue, Request, Uri};

use crate::transport::{MAX_HEADERS, MAX_MESSAGE, TransportError, WINDOW};

/// What precedes a gRPC message: a byte that says whether it is compressed, and its length.
const PREFIX: usize = 5;

/// How many bytes go to or come from the socket at once.
const BUFFER: usize = 128 * 1024;

/// Makes many unary calls at once on one connection, and never reads their messages.
pub struct MonitorClient {
    address: Authority,
    connection: OnceCell<SendRequest<Bytes>>,
}

impl MonitorClient {
    /// A client of the `HOST:PORT` that the engine gave us. It connects at its first call.
    pub fn new(address: &str) -> Result<MonitorClient, TransportError> {
        let parsed = Authority::try_from(address).ok();
        let parsed = parsed.filter(|parsed| parsed.port().is_some());
        Ok(MonitorClient {
            address: parsed.ok_or_else(|| TransportError::Address(address.to_owned()))?,
            connection: OnceCell::new(),
        })
    }

    /// Calls the method at `path`, such as `/pulumirpc.ResourceMonitor/RegisterResource`.
    pub async fn call(&self, path: &str, message: Bytes) -> Result<Bytes, Status> {
        let (head, body) = (self.head(path)?, with_prefix(message)?);
        // Boxed, since the future of every call would otherwise have room for a handshake.
        let connection = self.connection.get_or_try_init(|| Box::pin(self.connect()));
        let mut connection = connection.await?.clone().ready().await.map_err(lost)?;
        let (response, mut stream) = connection.send_request(head, false).map_err(lost)?;
        // If the engine has already refused the call, the response says why.
        let _ = stream.send_data(body, true);

        let (head, mut stream) = response.await.map_err(lost)?.into_parts();
        // A failure that comes with no message has its status in the headers.
        if head.headers.contains_key(Status::GRPC_STATUS) {
            check_status(&head.headers)?;
        }
        let mut body = BytesMut::new();
        while let Some(part) = stream.data().await {
            let part = part.map_err(lost)?;
            (stream.flow_control().release_capacity(part.len())).map_err(lost)?;
            if body.len() + part.len() > PREFIX + MAX_MESSAGE {
                return Err(too_large());
            }
            body.put(part);
        }
        let trailers = stream.trailers().await.map_err(lost)?;
        check_status(&trailers.unwrap_or_default())?;
        without_prefix(body.freeze())
    }

    fn head(&self, path: &str) -> Result<Request<()>, Status> {
        let uri = Uri::builder()
            .scheme(Scheme::HTTP)
            .authority(self.address.clone())
            .path_and_query(path);
        let head = uri.build().and_then(|uri| {
            Request::post(uri)
                .header(CONTENT_TYPE, HeaderValue::from_static("application/grpc"))
                .header(TE, HeaderValue::from_static("trailers"))
                .body(())
        });
        head.map_err(|_| Status::invalid_argument(format!("{path:?} is not a method's path")))
    }

    async fn connect(&self) -> Result<SendRequest<Bytes>, Status> {
        let mut socket = (TcpStream::connect(self.address.as_str()).await).map_err(lost)?;
        socket.set_nodelay(true).map_err(lost)?;
        // h2 flushes each message of over 256 bytes. So it writes to memory, and this task sends
        // all that has gathered by its turn. If the socket fails, h2 sees `far` close.
        let (near, mut far) = tokio::io::duplex(BUFFER);
        tokio::spawn(async move {
            tokio::io::copy_bidirectional_with_sizes(&mut far, &mut socket, BUFFER, BUFFER).await
        });
        let (sender, connection) = h2::client::Builder::new()
            .enable_push(false)
            .initial_window_size(WINDOW)
            .initial_connection_window_size(WINDOW)
            .max_header_list_size(MAX_HEADERS)
            // Until the server has stated its limit, which HTTP/2 advises to be no lower.
            .initial_max_send_streams(100)
            .handshake(near)
            .await
            .map_err(lost)?;
        tokio::spawn(connection);
        Ok(sender)
    }
}

fn with_prefix(message: Bytes) -> Result<Bytes, Status> {
    if message.len() > MAX_MESSAGE {
        return Err(too_large());
    }
    let mut body = BytesMut::with_capacity(PREFIX + message.len());
    body.put_u8(0);
    body.put_u32(message.len() as u32);
    body.put(message);
    Ok(body.freeze())
}

fn without_prefix(body: Bytes) -> Result<Bytes, Status> {
    match *body {
        [0, a, b, c, d, ref rest @ ..]
            if u32::from_be_bytes([a, b, c, d]) as usize == rest.len() =>
        {
            Ok(body.slice(PREFIX..))
        }
        _ => Err(Status::internal(
            "the engine's response is not one whole message",
        )),
    }
}

fn check_status(trailers: &HeaderMap) -> Result<(), Status> {
    if (trailers.get(Status::GRPC_STATUS)).is_some_and(|code| code == "0") {
        return Ok(());
    }
    let missing = || Status::internal("the engine's response has no status");
    Err(Status::from_header_map(trailers).unwrap_or_else(missing))
}

fn too_large() -> Status {
    let limit = MAX_MESSAGE >> 20;
    Status::out_of_range(format!(
        "a message is over the engine's limit of {limit} MiB"
    ))
}

fn lost(error: impl Display) -> Status {
    Status::unavailable(format!("the connection to the engine failed: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_one_whole_plain_message_with_a_good_status_is_an_answer() {
        let body = with_prefix("abc".into()).unwrap();
        assert_eq!(without_prefix(body.clone()).unwrap(), "abc");
        let compressed = [&[1], &body[1..]].concat();
        for bad in [vec![], body[..7].to_vec(), body.repeat(2), compressed] {
            assert!(without_prefix(bad.into()).is_err());
        }
        assert!(check_status(&HeaderMap::new()).is_err());
    }
}
