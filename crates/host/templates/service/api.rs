//! A small HTTP service. It needs no framework: bring your own, such as axum.

use std::error::Error;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use CRATE_NAME_settings::Settings;

fn main() -> Result<(), Box<dyn Error>> {
    let settings = Settings::from_env()?;
    let listener = TcpListener::bind(settings.listen)?;
    println!("listening on http://{}", listener.local_addr()?);
    for stream in listener.incoming() {
        if let Err(error) = stream.and_then(|stream| answer(&settings, &stream)) {
            eprintln!("{error}");
        }
    }
    Ok(())
}

fn answer(settings: &Settings, mut stream: &TcpStream) -> io::Result<()> {
    stream.set_read_timeout(Some(Duration::from_secs(1)))?;
    let lines = BufReader::new(stream.take(16_384)).lines();
    let lines = lines.map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let is_admin = settings.admin_token.as_ref().is_some_and(|token| {
        let header = format!("Authorization: Bearer {}", token.reveal());
        head.contains(&header)
    });
    let (status, body) = match head.first().and_then(|line| line.split(' ').nth(1)) {
        Some("/") => ("200 OK", settings.greeting.clone()),
        Some("/admin") if is_admin => ("200 OK", format!("{settings:#?}")),
        Some("/admin") => ("403 Forbidden", "forbidden".into()),
        _ => ("404 Not Found", "not found".into()),
    };
    writeln!(stream, "HTTP/1.0 {status}\r\n\r\n{body}")
}
