//! A web server on loopback from which the engine downloads a plugin.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use anyhow::Result;

/// Serves `content` under each name that starts with `prefix`, until this process ends. Returns the
/// server's URL.
pub fn serve_download(prefix: &str, content: Vec<u8>) -> Result<String> {
    let (wanted, listener) = (format!("GET /{prefix}"), TcpListener::bind("127.0.0.1:0")?);
    let url = format!("http://{}", listener.local_addr()?);
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let lines = BufReader::new(&client).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let (status, body) = match head.first().is_some_and(|it| it.starts_with(&wanted)) {
                true => ("200 OK", &content[..]),
                false => ("404 Not Found", &[][..]),
            };
            let length = body.len();
            let head = format!("HTTP/1.0 {status}\r\nContent-Length: {length}\r\n\r\n");
            // The engine reports a download that fails.
            let _ = (client.write_all(head.as_bytes())).and_then(|()| client.write_all(body));
        }
    });
    Ok(url)
}
