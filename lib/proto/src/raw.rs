use bytes::{Buf, BufMut, Bytes};
use tonic::client::Grpc;
use tonic::codec::{BufferSettings, Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::codegen::http::uri::PathAndQuery;
use tonic::transport::Channel;
use tonic::{Request, Status};

/// Makes unary calls whose messages it never reads.
#[derive(Clone)]
pub struct RawClient(Grpc<Channel>);

impl RawClient {
    /// A client with the engine's message limits.
    pub fn new(channel: Channel) -> RawClient {
        RawClient(crate::with_limits!(Grpc::new(channel)))
    }

    /// Calls the method at `path`, such as `/pulumirpc.Engine/Log`.
    pub async fn call(&self, path: &str, request: Bytes) -> Result<Bytes, Status> {
        let path = PathAndQuery::try_from(path)
            .map_err(|_| Status::invalid_argument(format!("{path:?} is not a method's path")))?;
        let mut grpc = self.0.clone();
        grpc.ready()
            .await
            .map_err(|error| Status::unavailable(error.to_string()))?;
        let response = grpc.unary(Request::new(request), path, RawCodec).await?;
        Ok(response.into_inner())
    }
}

/// Passes messages on as the bytes that they are.
pub struct RawCodec;

impl Codec for RawCodec {
    type Encode = Bytes;
    type Decode = Bytes;
    type Encoder = RawCodec;
    type Decoder = RawCodec;

    fn encoder(&mut self) -> RawCodec {
        RawCodec
    }

    fn decoder(&mut self) -> RawCodec {
        RawCodec
    }
}

/// tonic's own start at 8 KiB, twice for each call, and most messages are a tenth of that.
fn buffers() -> BufferSettings {
    BufferSettings::new(1000, 32 * 1024)
}

impl Encoder for RawCodec {
    type Item = Bytes;
    type Error = Status;

    fn buffer_settings(&self) -> BufferSettings {
        buffers()
    }

    fn encode(&mut self, item: Bytes, out: &mut EncodeBuf<'_>) -> Result<(), Status> {
        out.put(item);
        Ok(())
    }
}

impl Decoder for RawCodec {
    type Item = Bytes;
    type Error = Status;

    fn buffer_settings(&self) -> BufferSettings {
        buffers()
    }

    fn decode(&mut self, source: &mut DecodeBuf<'_>) -> Result<Option<Bytes>, Status> {
        Ok(Some(source.copy_to_bytes(source.remaining())))
    }
}
