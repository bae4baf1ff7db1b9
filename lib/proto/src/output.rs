//! Keeps a plugin's secrets out of what it prints.
//!
//! The panic hook knows of each secret that comes through here. If our host started the plugin,
//! the host reads its output and is told of each one too, as [`frame::PLUGIN_VAR`] lays down.

use std::collections::BTreeSet;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::sync::{Mutex, OnceLock, PoisonError};

use pulumi_value::frame::{self, Header};
use pulumi_value::redact::Secrets;
use pulumi_value::wire::Writer;
use pulumi_value::{Value, panics};

struct Plugin {
    secrets: Secrets,
    host: Option<TcpStream>,
}

static PLUGIN: OnceLock<Mutex<Plugin>> = OnceLock::new();

/// Declares that this process is a plugin, which remembers its secrets until it ends. Before this
/// call, the other functions here do nothing.
pub fn protect() {
    panics::install_hook();
    PLUGIN.get_or_init(|| {
        let host = std::env::var(frame::PLUGIN_VAR).ok();
        Mutex::new(Plugin {
            secrets: Secrets::default(),
            host: host.and_then(|host| connect(&host).ok()),
        })
    });
}

/// Has the secrets inside some values cut from all that is printed after this returns.
pub fn hide_within<'a>(values: impl IntoIterator<Item = &'a Value>) {
    hide(|secrets| (values.into_iter().flat_map(|it| secrets.add_within(it))).collect());
}

/// Has these texts cut from all that is printed after this returns.
pub fn hide_texts(texts: &BTreeSet<String>) {
    hide(|secrets| (texts.iter().filter(|it| secrets.add_text(it)).cloned()).collect());
}

fn hide(add: impl FnOnce(&Secrets) -> BTreeSet<String>) {
    let Some(plugin) = PLUGIN.get() else { return };
    // The lock is held until the host answers, since another thread may have the same secret.
    let mut plugin = plugin.lock().unwrap_or_else(PoisonError::into_inner);
    let new = add(&plugin.secrets);
    if let Some(host) = plugin.host.as_mut().filter(|_| !new.is_empty()) {
        let mut message = Writer::default();
        new.iter().for_each(|text| message.string(1, text));
        let body = [frame::HIDE.as_bytes(), &message.into_bytes()].concat();
        // If the host has gone, nothing reads the plugin's output.
        let _ = send(host, 1, frame::HIDE.len() as u32, &body)
            .and_then(|()| host.read_exact(&mut [0; Header::SIZE]));
    }
}

fn connect(host: &str) -> io::Result<TcpStream> {
    let (address, token) = host.split_once(' ').ok_or(io::ErrorKind::InvalidInput)?;
    let mut stream = TcpStream::connect(address)?;
    stream.set_nodelay(true)?;
    send(&mut stream, 0, frame::VERSION, token.as_bytes())?;
    Ok(stream)
}

fn send(host: &mut TcpStream, id: u32, tag: u32, body: &[u8]) -> io::Result<()> {
    let length = u32::try_from(body.len()).map_err(io::Error::other)?;
    host.write_all(&[&Header { id, tag, length }.to_bytes(), body].concat())
}
