use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use anyhow::Context;
use serde_json::{Value, json};
use testbed::{Result, Server, checkout};

use crate::Bed;

/// Returns the status and the body. HTTP/1.0 has no chunks, and ends with the connection.
fn ask(address: &str, request: &str, body: &str) -> Result<(u16, String)> {
    let mut stream = TcpStream::connect(address)?;
    let length = body.len();
    let head = format!("{request} HTTP/1.0\r\nContent-Length: {length}\r\n\r\n");
    stream.write_all((head + body).as_bytes())?;
    let mut response = String::new();
    stream.read_to_string(&mut response)?;
    let (head, body) = response.split_once("\r\n\r\n").context("no body")?;
    let status = head.split(' ').nth(1).context("no status")?;
    Ok((status.parse()?, body.to_owned()))
}

fn lines((status, body): (u16, String)) -> Result<Vec<Value>> {
    assert_eq!(status, 200, "{body}");
    body.lines().map(|line| Ok(line.parse()?)).collect()
}

#[test]
fn the_self_service_example_creates_and_destroys_a_stack_for_a_request() -> Result<()> {
    let bed = Bed::inline()?;
    let example = checkout::build_example("self_service", "dev")?;
    let (output, stdout) = std::io::pipe()?;
    let mut command = bed.0.command(example);
    let _server = Server::start(command.env("TMPDIR", bed.0.dir()).stdout(stdout))?;
    drop(command);
    let url = BufReader::new(output).lines().next().context("no URL")??;
    let ask = |request, body| ask(url.trim_start_matches("http://"), request, body);

    let step = |op, resource| json!({ "op": op, "resource": resource });
    let expected = [
        step("create", "page"),
        step("create", "sites-one"),
        json!({ "url": "https://one.example.com/" }),
        step("delete", "page"),
        step("delete", "sites-one"),
        json!({ "done": true }),
    ];
    assert_eq!(lines(ask("POST /trials/one", "Hello")?)?, expected);

    assert!(lines(ask("PUT /sites/blog", "Hello")?)?.ends_with(&expected[5..]));
    assert_eq!(lines(ask("GET /sites", "")?)?, [json!(["blog"])]);
    assert_eq!(ask("POST /trials/blog", "")?.0, 409);
    assert!(lines(ask("DELETE /sites/blog", "")?)?.ends_with(&expected[5..]));
    assert_eq!(ask("DELETE /sites/blog", "")?.0, 404);
    assert_eq!(ask("PUT /sites/..%2Fup", "")?.0, 400);
    Ok(())
}
