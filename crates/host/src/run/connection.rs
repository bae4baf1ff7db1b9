//! Accepts the connection of a program or a plugin, and reads and writes its frames.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use pulumi_proto::Token;
use pulumi_value::frame::{self, Header};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufWriter};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::task::JoinSet;

/// Far more than any method's path, or a token.
const MAX_NAME: usize = 1024;

/// The size of the largest frame's body.
pub const MAX_FRAME: usize = frame::MAX_MESSAGE + MAX_NAME;

/// A frame's id, tag and body.
pub type Frame = (u32, u32, Bytes);

/// The loopback port at which one program or plugin finds its host.
pub struct Listener {
    listener: TcpListener,
    pub address: SocketAddr,
    pub token: Token,
    /// The connections whose first frame is being read.
    callers: JoinSet<(io::Result<Frame>, TcpStream)>,
}

impl Listener {
    pub async fn bind() -> Result<Listener> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await;
        let listener = listener.context("cannot listen on loopback")?;
        Ok(Listener {
            address: listener.local_addr()?,
            listener,
            token: Token::random()?,
            callers: JoinSet::new(),
        })
    }

    /// Waits for the program, and closes the port.
    pub async fn accept(mut self) -> Result<TcpStream> {
        self.next().await
    }

    /// Waits for a caller that has the token. The run's secrets go to no other local process, nor
    /// can one hold up the program by connecting first.
    pub async fn next(&mut self) -> Result<TcpStream> {
        let callers = &mut self.callers;
        loop {
            tokio::select! {
                caller = self.listener.accept() => {
                    let (mut stream, _) = caller?;
                    callers.spawn(async { (read(&mut stream, MAX_NAME).await, stream) });
                }
                Some(Ok((Ok((_, version, token)), stream))) = callers.join_next() => {
                    if self.token.matches(&token) {
                        check_version(version)?;
                        stream.set_nodelay(true)?;
                        return Ok(stream);
                    }
                }
            }
        }
    }
}

fn check_version(version: u32) -> Result<()> {
    let hint = match version > frame::VERSION {
        true => "Upgrade pulumi-language-rust",
        false => "Run `pulumi install` to update the runtime, and build the program again",
    };
    ensure!(
        version == frame::VERSION,
        "the program's runtime speaks version {version} of the host's protocol, and \
         pulumi-language-rust {} speaks version {}. {hint}",
        crate::sdks::runtime::VERSION,
        frame::VERSION
    );
    Ok(())
}

pub async fn read(input: &mut (impl AsyncRead + Unpin), limit: usize) -> io::Result<Frame> {
    let mut header = [0; Header::SIZE];
    input.read_exact(&mut header).await?;
    let Header { id, tag, length } = Header::from_bytes(header);
    if length as usize > limit {
        let message = format!(
            "the program sent a message of {length} bytes, and the engine takes at most {}",
            frame::MAX_MESSAGE
        );
        return Err(io::Error::new(ErrorKind::InvalidData, message));
    }
    let mut body = vec![0; length as usize];
    input.read_exact(&mut body).await?;
    Ok((id, tag, body.into()))
}

pub async fn write(
    output: impl AsyncWrite + Unpin,
    mut outbox: mpsc::UnboundedReceiver<Frame>,
) -> io::Result<()> {
    let mut output = BufWriter::with_capacity(1 << 16, output);
    while let Some((id, tag, body)) = outbox.recv().await {
        let length = u32::try_from(body.len()).map_err(io::Error::other)?;
        output
            .write_all(&Header { id, tag, length }.to_bytes())
            .await?;
        output.write_all(&body).await?;
        if outbox.is_empty() {
            output.flush().await?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn greet(address: SocketAddr, version: u32, token: &str) -> TcpStream {
        let mut stream = TcpStream::connect(address).await.unwrap();
        let (sender, outbox) = mpsc::unbounded_channel();
        sender.send((0, version, token.to_owned().into())).unwrap();
        drop(sender);
        write(&mut stream, outbox).await.unwrap();
        stream
    }

    #[tokio::test]
    async fn only_the_holder_of_the_token_is_accepted() {
        let listener = Listener::bind().await.unwrap();
        let _silent = TcpStream::connect(listener.address).await.unwrap();
        let _wrong = greet(listener.address, frame::VERSION, "guess").await;
        let program = greet(listener.address, frame::VERSION, listener.token.as_str()).await;
        let accepted = listener.accept().await.unwrap();
        assert_eq!(accepted.peer_addr().unwrap(), program.local_addr().unwrap());
    }

    #[tokio::test]
    async fn another_version_is_refused_with_the_hint() {
        for (version, hint) in [(frame::VERSION + 1, "Upgrade"), (0, "pulumi install")] {
            let listener = Listener::bind().await.unwrap();
            let _program = greet(listener.address, version, listener.token.as_str()).await;
            let error = listener.accept().await.unwrap_err().to_string();
            assert!(error.contains(hint), "{error}");
        }
    }

    #[tokio::test]
    async fn an_oversized_frame_is_refused_from_its_header() {
        let header = Header {
            id: 1,
            tag: 1,
            length: u32::MAX,
        }
        .to_bytes();
        let error = read(&mut &header[..], frame::MAX_MESSAGE)
            .await
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidData);
    }
}
