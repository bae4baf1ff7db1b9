//! Every kind of asset and archive. The conformance suite's test of them needs the internet.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use testbed::{CommandExt, Project, Result, SandboxProvider, files};

const SCHEMA: &str = include_str!("../../fixtures/assets/depot.json");
const PAGE: &str = "site/índex page.txt";

#[test]
fn every_kind_reaches_the_provider_and_is_watched_for_changes() -> Result<()> {
    let project = Project::new("assets")?;
    project.write("depot.json", SCHEMA)?;
    project.add_package(Path::new("./depot.json"), &[])?;
    project.write("src/main.rs", include_str!("../../fixtures/assets/main.rs"))?;
    deploy(project)
}

#[test]
fn so_it_does_from_a_converted_program() -> Result<()> {
    let mut project = Project::empty("assets")?;
    let (source, schema) = (
        project.scratch().join("pcl"),
        project.dir().join("depot.json"),
    );
    files::write(&source.join("Pulumi.yaml"), "name: assets\nruntime: pcl\n")?;
    files::write(
        &source.join("main.pp"),
        include_str!("../../fixtures/assets/main.pp"),
    )?;
    files::write(&schema, SCHEMA)?;
    let provider = SandboxProvider::start("depot", &schema, "dev")?;
    provider.attach(&mut project);
    let mut convert = project.pulumi_command(&["convert", "--from=pcl", "--language=rust"]);
    convert
        .args(["--strict", "--generate-only", "--out"])
        .arg(project.dir());
    convert.current_dir(source).capture()?.ok()?;
    project.warm("")?;
    deploy(project)
}

fn deploy(mut project: Project) -> Result<()> {
    // Paths are then relative to src, and not to the project's folder.
    project.edit("Pulumi.yaml", "runtime:", "main: src/main.rs\nruntime:")?;
    project.write(PAGE, "a page")?;
    project.write("note.txt", "a note")?;
    let pack = ["-cf", "site.tar", "note.txt"];
    project.command("tar").args(pack).capture()?.ok()?;
    let tar = hash(std::fs::read(project.dir().join("site.tar"))?);
    let server = serve(project.dir())?;
    project.use_sandbox().env("NO_PROXY", "127.0.0.1");
    project.config("server", &server)?;

    assert_eq!(project.preview()?.changes().len(), 8);
    project.up()?;
    let state = project.state()?;
    let content = |name| -> Result<Value> {
        let resource = state.resource(name)?;
        assert_eq!(resource["inputs"], resource["outputs"], "{name}");
        Ok(resource["inputs"]["content"].clone())
    };
    let page = format!("../{PAGE}");
    let (note_uri, tar_uri) = (format!("{server}/note.txt"), format!("{server}/site.tar"));
    for (name, field, source, hash) in [
        ("text", "text", "written in place", hash("written in place")),
        ("file", "path", &page, hash("a page")),
        ("download", "uri", &note_uri, hash("a note")),
        ("packed", "path", "../site.tar", tar.clone()),
        ("fetched", "uri", &tar_uri, tar),
    ] {
        let content = content(name)?;
        assert_eq!([&content[field], &content["hash"]], [source, &hash]);
    }
    assert_eq!(content("folder")?["path"], "../site");
    for name in ["text", "file", "download", "packed", "folder", "fetched"] {
        assert_eq!(content("mixed")?["assets"][name], content(name)?);
    }
    assert_eq!(content("copy")?, content("mixed")?);
    assert_eq!(
        state.resource("Stack:assets-sandbox")?["outputs"],
        json!({
            "one": content("packed")?,
            "list": [content("file")?, content("text")?],
            "map": {"packed": content("packed")?, "folder": content("folder")?},
        })
    );

    assert_eq!(project.preview()?.changes(), [""; 0]);
    project.write(PAGE, "another page")?;
    project.write("note.txt", "another note")?;
    assert_eq!(
        project.up()?.changes(),
        [
            "update Blob:download",
            "update Blob:file",
            "update Bundle:copy",
            "update Bundle:folder",
            "update Bundle:mixed",
        ]
    );
    Ok(())
}

fn hash(content: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(content))
}

/// Serves two files of a folder on loopback until the tests end. Returns the server's URL.
fn serve(dir: &Path) -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let (url, dir) = (format!("http://{}", listener.local_addr()?), dir.to_owned());
    let answer = move |mut stream: TcpStream| -> std::io::Result<()> {
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let head: String = lines.take_while(|line| !line.is_empty()).collect();
        let name = match head.starts_with("GET /site.tar ") {
            true => "site.tar",
            false => "note.txt",
        };
        let body = std::fs::read(dir.join(name))?;
        let headers = format!("Content-Length: {}\r\nConnection: close", body.len());
        write!(stream, "HTTP/1.1 200 OK\r\n{headers}\r\n\r\n")?;
        stream.write_all(&body)
    };
    std::thread::spawn(move || (listener.incoming().flatten()).for_each(|s| drop(answer(s))));
    Ok(url)
}
