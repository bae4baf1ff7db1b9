//! The connection to the language host, which relays requests to the engine.

use std::collections::BTreeSet;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::net::TcpStream;
use std::sync::{Arc, Mutex, mpsc};
use std::task::{Context, Wake, Waker};
use std::thread;
use std::time::Duration;

use pulumi_value::frame::{self, Header};
use pulumi_value::wire::{Reader, Writer};

use super::{Answer, Incoming, Listener, OWN_THREAD, Settings, Transport, protocol};
use crate::task::{BoxFuture, Slot, lock};

pub(crate) const GONE: &str = "the language host has gone";

/// How long frames gather after a write. To wake the writer and the host for each one would cost
/// both processes more than the frame itself.
const GATHER: Duration = Duration::from_millis(1);

/// A frame's id and tag, and its body in two parts.
type Frame = (u32, u32, &'static str, Vec<u8>);

/// A slot lends its value, and a response is too large to copy.
type Pending = Arc<Slot<Mutex<Option<Answer>>>>;

#[derive(Default)]
struct Calls {
    /// The requests that have no answer yet. The id of each is one more than its position.
    waiting: Vec<Option<Pending>>,
    /// The positions that are free.
    free: Vec<usize>,
    listener: Option<Listener>,
    closed: bool,
}

impl Calls {
    /// Notes a request, and gives its id.
    fn add(&mut self, pending: Pending) -> u32 {
        let position = self.free.pop().unwrap_or(self.waiting.len());
        match self.waiting.get_mut(position) {
            Some(free) => *free = Some(pending),
            None => self.waiting.push(Some(pending)),
        }
        position as u32 + 1
    }

    fn remove(&mut self, id: u32) -> Option<Pending> {
        let position = id as usize - 1;
        let pending = self.waiting.get_mut(position)?.take()?;
        self.free.push(position);
        Some(pending)
    }
}

pub struct Pipe {
    calls: Arc<Mutex<Calls>>,
    outgoing: mpsc::Sender<Frame>,
}

impl Pipe {
    /// Greets the host at `address`, which answers with the run's settings.
    pub fn connect(address: &str, token: &str) -> io::Result<(Pipe, Settings)> {
        let stream = TcpStream::connect(address)?;
        stream.set_nodelay(true)?;
        let mut reader = BufReader::with_capacity(1 << 16, stream.try_clone()?);
        let mut writer = BufWriter::with_capacity(1 << 16, stream);

        write_frame(&mut writer, (0, frame::VERSION, "", token.into()))?;
        writer.flush()?;
        let settings = protocol::settings(&read_frame(&mut reader)?.1).map_err(io::Error::other)?;

        let (outgoing, queue) = mpsc::channel();
        let pipe = Pipe {
            calls: Arc::default(),
            outgoing,
        };
        let twin = Pipe {
            calls: Arc::clone(&pipe.calls),
            outgoing: pipe.outgoing.clone(),
        };
        // A failed write needs no handling of its own: the reader then fails too.
        let thread = || thread::Builder::new().name(OWN_THREAD.into());
        thread().spawn(move || write_all(&mut writer, &queue))?;
        thread().spawn(move || twin.read_all(&mut reader))?;
        Ok((pipe, settings))
    }

    fn read_all(&self, reader: &mut impl Read) {
        while let Ok((Header { id, tag, .. }, body)) = read_frame(reader) {
            if id == 0 {
                self.dispatch(tag, &body);
                continue;
            }
            let waiting = lock(&self.calls).remove(id);
            if let Some(pending) = waiting {
                let answer = if tag == 0 {
                    Ok(body)
                } else {
                    Err(String::from_utf8_lossy(&body).into_owned())
                };
                pending.fill(Some(answer).into());
            }
        }
        let mut calls = lock(&self.calls);
        calls.closed = true;
        for pending in calls.waiting.iter().flatten() {
            pending.fill(None.into());
        }
    }

    /// Hands a `CallbackInvokeRequest` to the listener.
    fn dispatch(&self, number: u32, message: &[u8]) {
        let outgoing = self.outgoing.clone();
        let answer = Box::new(move |answer: Answer| {
            let (mark, body) =
                answer.map_or_else(|text| ("\x01", text.into()), |body| ("\x00", body));
            // If the host has gone, nobody waits for the answer.
            let _ = outgoing.send((0, number, mark, body));
        });
        let listener = lock(&self.calls).listener.clone();
        match (listener, Reader::entry(message)) {
            (Some(listener), Ok((token, request))) => listener(Incoming {
                token,
                request: request.into(),
                answer,
            }),
            _ => answer(Err("the program expects no such callback".into())),
        }
    }
}

impl Transport for Pipe {
    fn call(&self, method: &'static str, request: Vec<u8>) -> BoxFuture<'static, Answer> {
        let pending = Arc::new(Slot::new());
        let mut calls = lock(&self.calls);
        let id = calls.add(Arc::clone(&pending));
        let frame = (id, method.len() as u32, method, request);
        if calls.closed || self.outgoing.send(frame).is_err() {
            pending.fill(None.into());
        }
        Box::pin(async move {
            lock(pending.wait().await)
                .take()
                .unwrap_or_else(|| Err(GONE.into()))
        })
    }

    fn listen(&self, listener: Listener) -> BoxFuture<'static, Result<String, String>> {
        lock(&self.calls).listener = Some(listener);
        let address = self.call(frame::LISTEN, Vec::new());
        Box::pin(async { Reader::text(&address.await?).map_err(|error| error.to_string()) })
    }

    fn hide(&self, secrets: &BTreeSet<String>) {
        let mut message = Writer::default();
        secrets.iter().for_each(|secret| message.string(1, secret));
        let mut answer = self.call(frame::HIDE, message.into_bytes());
        // The host answers at once, and the code that may print the secret cannot await.
        let waker = Waker::from(Arc::new(Unpark(thread::current())));
        while (answer.as_mut().poll(&mut Context::from_waker(&waker))).is_pending() {
            thread::park();
        }
    }
}

struct Unpark(thread::Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Unpark>) {
        self.0.unpark();
    }
}

fn write_frame(writer: &mut impl Write, (id, tag, head, rest): Frame) -> io::Result<()> {
    let length = u32::try_from(head.len() + rest.len()).map_err(io::Error::other)?;
    writer.write_all(&Header { id, tag, length }.to_bytes())?;
    writer.write_all(head.as_bytes())?;
    writer.write_all(&rest)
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

fn write_all(writer: &mut impl Write, queue: &mpsc::Receiver<Frame>) -> io::Result<()> {
    while let Ok(first) = queue.recv() {
        let mut blocks = false;
        for frame in [first].into_iter().chain(queue.try_iter()) {
            blocks = frame.2 == frame::HIDE;
            write_frame(writer, frame)?;
        }
        writer.flush()?;
        if !blocks {
            thread::sleep(GATHER);
        }
    }
    Ok(())
}
