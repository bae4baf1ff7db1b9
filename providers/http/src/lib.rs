//! What our cloud providers share: their version, and how they set up a client and read a reply.
//! It is no library for others.
//!
//! It must never hold more of a reply than its limit, or let credentials cross a network
//! unencrypted.

use std::net::IpAddr;

use reqwest::redirect::Policy;
use reqwest::{Client, ClientBuilder, Response, Url};

/// The providers' version. Pulumi has providers of the same names, and the engine tells plugins
/// apart only by name and version. The suffix is a pre-release, since it ignores build metadata.
pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "-rust");

/// The download URL in the providers' schemas, which stacks store. The engine knows no such scheme,
/// so it downloads nothing, and its error quotes the scheme, which names the command to run.
pub const DOWNLOAD_URL: &str = "run-cargo-pulumi-install-providers://local";

/// The largest body that is read, in MiB. A faulty server or proxy could make one endless.
pub const MAX_BODY_MIB: usize = 64;

/// Makes `ring` the cryptography of this process, unless it has one already.
#[allow(deprecated, reason = "the other provider takes minutes to build")]
pub fn use_ring() {
    let _ = rustls::crypto::ring::default_provider().install_default();
}

/// Starts a client for the service at `url`. It follows no redirect, since a request's body may
/// hold a password. Plain HTTP works on a machine with no certificates.
pub fn client(url: &Url) -> ClientBuilder {
    use_ring();
    let mut client = Client::builder().redirect(Policy::none());
    if url.host_str().is_some_and(is_loopback) {
        // A proxy would get the request, and its token, over the network.
        client = client.no_proxy();
    }
    match url.scheme() {
        "http" => client.tls_certs_only([]),
        _ => client,
    }
}

/// Refuses an address that credentials would travel to over a network unencrypted.
pub fn require_tls(url: &Url) -> Result<(), &'static str> {
    match url.scheme() {
        "https" => Ok(()),
        "http" if url.host_str().is_some_and(is_loopback) => Ok(()),
        _ => Err("must use https, unless it is on loopback"),
    }
}

/// Whether a host, as a URL spells it, is this machine.
pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost" || address.is_ok_and(|address| address.is_loopback())
}

/// Reads a reply's body, which is `None` if it is larger than [`MAX_BODY_MIB`].
pub async fn body(mut reply: Response) -> reqwest::Result<Option<Vec<u8>>> {
    let mut body = Vec::new();
    while let Some(chunk) = reply.chunk().await? {
        if body.len() + chunk.len() > MAX_BODY_MIB << 20 {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Some(body))
}
