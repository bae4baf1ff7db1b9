//! Carries a program's frames to the engine and back, as `pulumi_value::frame` lays down.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use pulumi_proto::RawClient;
use pulumi_value::frame::{self, Header};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader, BufWriter};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::callbacks::Callbacks;
use super::output::Secrets;

const ENGINE: &str = "/pulumirpc.Engine/";
const LAST_CALL: &str = "/pulumirpc.ResourceMonitor/SignalAndWaitForShutdown";

/// Far more than any method's path, or a token.
const MAX_NAME: usize = 1024;

/// How long the last words of a program that has gone may take to reach the engine.
const LINGER: Duration = Duration::from_secs(5);

pub type Frame = (u32, u32, Bytes);

/// Where a program finds its host.
pub struct Door {
    listener: TcpListener,
    pub address: SocketAddr,
    pub token: String,
}

impl Door {
    pub async fn open() -> Result<Door> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await;
        let listener = listener.context("cannot listen on loopback")?;
        Ok(Door {
            address: listener.local_addr()?,
            listener,
            token: format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?),
        })
    }

    /// Waits for the program. The run's secrets go to no other local process, nor can one hold up
    /// the program by connecting first.
    pub async fn admit(self) -> Result<TcpStream> {
        let mut callers = JoinSet::new();
        loop {
            tokio::select! {
                caller = self.listener.accept() => {
                    let (mut stream, _) = caller?;
                    callers.spawn(async { (read(&mut stream, MAX_NAME).await, stream) });
                }
                Some(Ok((Ok((_, version, token)), stream))) = callers.join_next() => {
                    if token == self.token {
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
    let cure = match version > frame::VERSION {
        true => "Upgrade pulumi-language-rust",
        false => "Run `pulumi install` to update the runtime, and build the program again",
    };
    ensure!(
        version == frame::VERSION,
        "the program's runtime speaks version {version} of the host's protocol, and \
         pulumi-language-rust {} speaks version {}. {cure}",
        crate::VERSION,
        frame::VERSION
    );
    Ok(())
}

/// Serves a program until it hangs up. Returns whether it finished its run.
pub async fn relay(
    mut program: TcpStream,
    request: Bytes,
    engine: RawClient,
    monitor: RawClient,
    secrets: Secrets,
) -> Result<bool> {
    let (input, output) = program.split();
    let (answers, outbox) = mpsc::unbounded_channel();
    let _ = answers.send((0, 0, request));
    let (mut logs, mut calls) = (JoinSet::new(), JoinSet::new());
    let mut finished = false;
    let gone = CancellationToken::new();
    let callbacks = Callbacks::new(answers.clone(), gone.clone());
    let _ends_callbacks = gone.drop_guard();

    let reading = async {
        let mut input = BufReader::with_capacity(1 << 16, input);
        loop {
            let (id, length, mut body) = match read(&mut input, frame::MAX_MESSAGE + MAX_NAME).await
            {
                Ok(frame) => frame,
                Err(error) if error.kind() == ErrorKind::InvalidData => return Err(error.into()),
                // The program has gone, and its exit status says why.
                Err(_) => return anyhow::Ok(()),
            };
            if id == 0 {
                callbacks.answer(length, body);
                continue;
            }
            let path = body
                .get(..length as usize)
                .and_then(|path| str::from_utf8(path).ok());
            let path = path
                .context("the program sent a call with no method")?
                .to_owned();
            let message = body.split_off(path.len());
            if path == frame::LISTEN {
                let _ = answers.send((id, 0, callbacks.serve()?.into()));
                continue;
            }
            if path == frame::HIDE {
                secrets.add(&message)?;
                let _ = answers.send((id, 0, Bytes::new()));
                continue;
            }
            finished |= path == LAST_CALL;
            let (client, tasks) = match path.starts_with(ENGINE) {
                true => (engine.clone(), &mut logs),
                false => (monitor.clone(), &mut calls),
            };
            while tasks.try_join_next().is_some() {}
            let answers = answers.clone();
            tasks.spawn(async move {
                let _ = answers.send(match client.call(&path, message).await {
                    Ok(response) => (id, 0, response),
                    Err(status) => (id, status.code() as u32, status.message().to_owned().into()),
                });
            });
        }
    };
    let writing = async {
        // Frames that the program sent before it went are still to be read.
        let _ = write(output, outbox).await;
        std::future::pending().await
    };
    tokio::select! {
        result = reading => result?,
        () = writing => {}
    }
    let _ = tokio::time::timeout(LINGER, logs.join_all()).await;
    Ok(finished)
}

async fn read(input: &mut (impl AsyncRead + Unpin), limit: usize) -> io::Result<Frame> {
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

async fn write(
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
    async fn only_the_holder_of_the_token_is_admitted() {
        let door = Door::open().await.unwrap();
        let _silent = TcpStream::connect(door.address).await.unwrap();
        let _wrong = greet(door.address, frame::VERSION, "guess").await;
        let program = greet(door.address, frame::VERSION, &door.token).await;
        let admitted = door.admit().await.unwrap();
        assert_eq!(admitted.peer_addr().unwrap(), program.local_addr().unwrap());
    }

    #[tokio::test]
    async fn another_version_is_refused_with_the_cure() {
        for (version, cure) in [(frame::VERSION + 1, "Upgrade"), (0, "pulumi install")] {
            let door = Door::open().await.unwrap();
            let _program = greet(door.address, version, &door.token).await;
            let error = door.admit().await.unwrap_err().to_string();
            assert!(error.contains(cure), "{error}");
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
