//! `cargo xtask bench-providers`: how many operations each provider keeps under way at once, and
//! how soon it is ready. docs/performance.md states the method.

mod parallel;
mod ready;
mod report;

use anyhow::{Result, ensure};
use clap::Parser;
use fakes::clouds::PACKAGES;
use serde_json::{Value, json};

use self::report::{Row, median};

/// How many resources one update creates.
const RESOURCES: usize = 200;

#[derive(Parser)]
#[command(
    bin_name = "cargo xtask bench-providers",
    about = "Measure the three cloud providers"
)]
struct Options {
    /// Fail if a target is missed
    #[arg(long)]
    check: bool,
    /// How many runs each median is taken from
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// The Cargo profile of our binaries. Only `release` gives figures worth keeping
    #[arg(long, default_value = "release")]
    profile: String,
}

/// A provider, and a resource of its that is made by an operation.
struct Subject {
    package: &'static str,
    token: &'static str,
    inputs: Value,
    ready_within_ms: f64,
}

fn subjects() -> [Subject; 3] {
    let [google, yandex, linode] = PACKAGES;
    [
        Subject {
            package: google,
            token: "google-native:compute/v1:NodeTemplate",
            inputs: json!({ "region": "us-central1", "nodeType": "n2-node-80-640" }),
            ready_within_ms: 300.0,
        },
        Subject {
            package: yandex,
            token: "yandex:index/vpcNetwork:VpcNetwork",
            inputs: json!({}),
            ready_within_ms: 100.0,
        },
        Subject {
            package: linode,
            token: "linode:index/instance:Instance",
            inputs: json!({ "region": "us-east" }),
            ready_within_ms: 100.0,
        },
    ]
}

fn main() -> Result<()> {
    let options = Options::parse();
    let binaries = fakes::clouds::binaries(&options.profile)?;
    let mut program = parallel::Program::build(&binaries)?;
    let mut rows = Vec::new();
    for subject in subjects() {
        let (mut ready, mut seconds, mut peaks) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..options.runs {
            let update = program.create_all(&subject, false)?;
            let ms = ready::milliseconds(&program.project, &binaries, &subject)?;
            let (package, parallel::Update { seconds: s, peak }) = (subject.package, update);
            eprintln!("{package}: ready in {ms:.0} ms; {s:.2} s, with {peak} at once");
            ready.push(ms);
            seconds.push(s);
            peaks.push(peak as f64);
        }
        rows.push(Row {
            package: subject.package,
            ready_ms: median(ready),
            ready_within_ms: subject.ready_within_ms,
            seconds: median(seconds),
            peak: median(peaks),
            peak_when_held: program.create_all(&subject, true)?.peak,
        });
    }
    println!("{}", report::table(&rows, &options.profile));
    let is_met = rows.iter().all(|row| row.misses().is_empty());
    ensure!(is_met || !options.check, "a target was missed");
    Ok(())
}
