//! How the Google and Linode providers set up a client and read a reply. It is no library for
//! others.
//!
//! It must never hold more of a reply than its limit.

use reqwest::{Client, ClientBuilder, Response, Url};

/// The largest body that is read, in MiB. A faulty server or proxy could make one endless.
pub const MAX_BODY_MIB: usize = 64;

/// The libraries take their cryptography from the process, which keeps any that it already has.
#[allow(deprecated, reason = "the other provider takes minutes to build")]
pub fn use_ring() {
    let _ = rustls::crypto::ring::default_provider().install_default();
}

/// Starts a client for the service at `url`. Plain HTTP works on a machine with no certificates.
pub fn client(url: &Url) -> ClientBuilder {
    use_ring();
    match url.scheme() {
        "http" => Client::builder().tls_certs_only([]),
        _ => Client::builder(),
    }
}

/// A reply's body, or `None` if it is larger than [`MAX_BODY_MIB`].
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
