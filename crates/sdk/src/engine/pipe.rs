//! The connection to the language host, which relays requests to the engine.

use std::collections::HashMap;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::net::TcpStream;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use pulumi_value::frame::{self, Header};

use super::{BoxFuture, Engine, EngineError, Reply, Request, Settings, protocol};
use crate::run::{Slot, lock};

/// A gRPC status code and the body that goes with it.
type Answer = (u32, Vec<u8>);

/// A request's id, its method and its message.
type Outgoing = (u32, &'static str, Vec<u8>);

const UNAVAILABLE: u32 = 14;

#[derive(Default)]
struct Calls {
    last_id: u32,
    waiting: HashMap<u32, Arc<Slot<Answer>>>,
    closed: bool,
}

pub(crate) struct Pipe {
    calls: Arc<Mutex<Calls>>,
    outgoing: mpsc::Sender<Outgoing>,
}

impl Pipe {
    /// Greets the host at `address`, which answers with the run's settings.
    pub(crate) fn connect(address: &str, token: &str) -> io::Result<(Pipe, Settings)> {
        let stream = TcpStream::connect(address)?;
        stream.set_nodelay(true)?;
        let mut reader = BufReader::with_capacity(1 << 16, stream.try_clone()?);
        let mut writer = BufWriter::with_capacity(1 << 16, stream);

        write_frame(&mut writer, 0, frame::VERSION, token, &[])?;
        writer.flush()?;
        let settings = protocol::settings(&read_frame(&mut reader)?.1).map_err(io::Error::other)?;

        let calls = Arc::<Mutex<Calls>>::default();
        let (outgoing, queue) = mpsc::channel();
        // A failed write needs no handling of its own: the reader then fails too.
        thread::Builder::new().spawn(move || write_all(&mut writer, &queue))?;
        let shared = Arc::clone(&calls);
        thread::Builder::new().spawn(move || read_all(&mut reader, &shared))?;
        Ok((Pipe { calls, outgoing }, settings))
    }

    fn post(&self, method: &'static str, message: Vec<u8>) -> Arc<Slot<Answer>> {
        let answer = Arc::new(Slot::new());
        let mut calls = lock(&self.calls);
        calls.last_id += 1;
        let id = calls.last_id;
        if calls.closed || self.outgoing.send((id, method, message)).is_err() {
            answer.fill(closed());
        } else {
            calls.waiting.insert(id, Arc::clone(&answer));
        }
        answer
    }
}

impl Engine for Pipe {
    fn send(&self, request: &Request) -> BoxFuture<'static, Result<Reply, EngineError>> {
        let (method, layout) = protocol::method(request);
        let answer = match protocol::encode(request) {
            Ok(message) if message.len() <= frame::MAX_MESSAGE => Ok(self.post(method, message)),
            Ok(message) => Err(EngineError(format!(
                "the request is {} MiB, and the engine takes at most {} MiB",
                message.len() >> 20,
                frame::MAX_MESSAGE >> 20
            ))),
            Err(error) => Err(EngineError(error.to_string())),
        };
        Box::pin(async move {
            match answer?.wait().await {
                (0, body) => protocol::decode(layout, body).map_err(|e| EngineError(e.to_string())),
                (_, message) => Err(EngineError(String::from_utf8_lossy(message).into_owned())),
            }
        })
    }
}

fn closed() -> Answer {
    (UNAVAILABLE, b"the language host has gone".to_vec())
}

fn write_frame(
    writer: &mut impl Write,
    id: u32,
    tag: u32,
    head: &str,
    rest: &[u8],
) -> io::Result<()> {
    let length = u32::try_from(head.len() + rest.len()).map_err(io::Error::other)?;
    writer.write_all(&Header { id, tag, length }.to_bytes())?;
    writer.write_all(head.as_bytes())?;
    writer.write_all(rest)
}

fn read_frame(reader: &mut impl Read) -> io::Result<(Header, Vec<u8>)> {
    let mut header = [0; Header::SIZE];
    reader.read_exact(&mut header)?;
    let header = Header::from_bytes(header);
    if header.length as usize > frame::MAX_MESSAGE {
        return Err(io::Error::other(
            "the language host sent a frame that is too large",
        ));
    }
    let mut body = vec![0; header.length as usize];
    reader.read_exact(&mut body)?;
    Ok((header, body))
}

fn write_all(writer: &mut impl Write, queue: &mpsc::Receiver<Outgoing>) -> io::Result<()> {
    while let Ok(first) = queue.recv() {
        for (id, method, message) in [first].into_iter().chain(queue.try_iter()) {
            write_frame(writer, id, method.len() as u32, method, &message)?;
        }
        writer.flush()?;
    }
    Ok(())
}

fn read_all(reader: &mut impl Read, calls: &Mutex<Calls>) {
    while let Ok((header, body)) = read_frame(reader) {
        let waiting = lock(calls).waiting.remove(&header.id);
        if let Some(answer) = waiting {
            answer.fill((header.tag, body));
        }
    }
    let mut calls = lock(calls);
    calls.closed = true;
    for (_, answer) in calls.waiting.drain() {
        answer.fill(closed());
    }
}
