//! Measures what an image adds to a run, beside what ko adds to a build of Go.

use std::fs::File;
use std::io::{Read, Write};

use anyhow::{Result, ensure};
use testbed::{BaseImage, Project, Registry, checkout, files, tools};

use super::measure::{Cost, measure};
use super::report::Language::{Go, Rust};
use super::report::{Case, Report};
use super::words;

pub const UNEDITED: Case = Case::Ship("an image adds to a preview with no edit");
pub const EDITED: Case = Case::Ship("packing and pushing a 20 MB binary add to its build");
pub const LARGE: Case = Case::Ship("an update that packs and pushes a 1 GB layer");

/// How many bytes of the engine's executable each service holds, so that it compresses like code.
const PAYLOAD: u64 = 20_000_000;

/// How many times the large layer holds those bytes.
const COPIES: usize = 50;

const UP: &str = "pulumi up --yes --skip-preview";

/// Returns each target's name, our figure, and the most that it may be.
pub fn targets(report: &Report) -> [(String, Option<f64>, f64); 4] {
    let seconds = |case, language| Some(report.cost(case, language)?.seconds);
    let edited = seconds(EDITED, Rust);
    let over_ko = edited.zip(seconds(EDITED, Go)).map(|(ours, ko)| ours / ko);
    let memory = report.cost(LARGE, Rust).map(Cost::megabytes);
    [
        ("no edit: seconds added", seconds(UNEDITED, Rust), 1.0),
        ("edit: seconds added", edited, 2.0),
        ("edit: time added ÷ ko's", over_ko, 1.0),
        ("a 1 GB layer: MB", memory, 200.0),
    ]
    .map(|(what, figure, limit)| (format!("image, {what}"), figure, limit))
}

pub fn run(mut project: Project, runs: u16, report: &mut Report) -> Result<()> {
    let registry = Registry::start()?;
    let payload = prepare(&mut project, &registry)?;
    let time = |line: &str| Ok::<_, anyhow::Error>(measure(&project, &words(line))?.0.seconds);
    let added = |seconds| Cost { seconds, bytes: 0 };
    let mut edits = 0;
    let mut after_edit = |file: &str, line: &str| {
        edits += 1;
        let source = project.read(file)?;
        project.write(
            file,
            source.replacen("edition ", &format!("edition {edits}"), 1),
        )?;
        time(line)
    };

    // The first round compiles all dependencies, and pushes the base's layer.
    for round in 0..=runs {
        let (rust, go) = ("api/src/main.rs", "go/main.go");
        let shipped = after_edit(rust, &format!("env SHIP=image {UP} --stack=dev"))?;
        let preview = time("env SHIP=image pulumi preview --stack=dev --expect-no-changes")?;
        let bare_up = time(&format!("{UP} --stack=bare"))?;
        let bare_preview = time("pulumi preview --stack=bare")?;
        let ko = after_edit(go, "env -C go ko build --bare --sbom=none .")?;
        let go = after_edit(go, "go build -C go -trimpath -o ../target/go .")?;
        let cargo = after_edit(rust, "cargo build --release --package=api")?;
        if round > 0 {
            report.add(UNEDITED, Rust, added(preview - bare_preview));
            report.add(EDITED, Rust, added(shipped - bare_up - cargo));
            report.add(EDITED, Go, added(ko - go));
        }
    }
    for repository in ["api", "ko"] {
        let image = format!("{repository}:latest");
        let layers = registry.manifest(&image)?["layers"].take();
        let sizes = (layers.as_array().into_iter().flatten()).filter_map(|it| it["size"].as_u64());
        let size = sizes.max().unwrap_or_default();
        ensure!(size > PAYLOAD / 10, "{image} lacks its payload");
        eprintln!("The binary's layer in {image} has {size} bytes");
    }

    // Cargo has nothing left to do in the run that counts, since rustc would be its largest process.
    time("env SHIP=image pulumi preview --stack=dev")?;
    let mut large = File::create(project.dir().join("large.bin"))?;
    (0..COPIES).try_for_each(|_| large.write_all(&payload))?;
    let up = words(&format!("env SHIP=large {UP} --stack=dev"));
    report.add(LARGE, Rust, measure(&project, &up)?.0);
    Ok(())
}

/// Makes a workspace with the same service in Rust and in Go, and returns the bytes that each holds.
fn prepare(project: &mut Project, registry: &Registry) -> Result<Vec<u8>> {
    project.scaffold()?;
    files::copy_sources(&checkout::root().join("bench/ship"), project.dir())?;
    let manifest = project.read("Cargo.toml")?;
    let workspace = "[workspace]\nmembers = [\"api\"]\nexclude = [\"sdks\"]\n";
    project.write("Cargo.toml", format!("{manifest}\n{workspace}"))?;
    let mut payload = Vec::new();
    (File::open(tools::engine()?)?.take(PAYLOAD)).read_to_end(&mut payload)?;
    ensure!(payload.len() as u64 == PAYLOAD, "the engine is too small");
    for dir in ["api/src", "go/payload"] {
        project.write(&format!("{dir}/payload.bin"), &payload)?;
    }

    BaseImage::with_our_libc()?.push(registry, "base:1")?;
    let (address, docker) = (registry.address(), project.scratch().join("docker"));
    let base = format!("{address}/base:1");
    (project.put_on_path(&tools::ko()?))
        .env("DOCKER_CONFIG", docker)
        .env("REGISTRY", address.to_string())
        .env("KO_DOCKER_REPO", format!("{address}/ko"))
        .env("KO_DEFAULTBASEIMAGE", &base)
        .env("CGO_ENABLED", "0")
        .env("RUSTC_WRAPPER", "");
    project.cargo_pulumi(&["pin", &base])?.ok()?;
    project.pulumi(&["stack", "init", "bare"])?.ok()?;
    project.init_stack()?;
    Ok(payload)
}
