//! The body of a reply, which a faulty server or proxy could make endless.

use reqwest::Response;

/// The largest body that is read, in MiB.
pub const MAX_MIB: usize = 64;

/// The body, or `None` if it is larger than that.
pub async fn read(mut reply: Response) -> reqwest::Result<Option<Vec<u8>>> {
    let mut body = Vec::new();
    while let Some(chunk) = reply.chunk().await? {
        if body.len() + chunk.len() > MAX_MIB << 20 {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Some(body))
}
