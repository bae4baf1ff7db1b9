//! What holds for the SDK of any schema. `PULUMI_RUST_TEST_SEEDS` chooses the schemas.

mod escapes;
mod paths;
mod schemas;
mod words;

use fastrand::Rng;
use pulumi_schema::Package;

use crate::workspace::Workspace;

/// How many SDKs one run of Cargo takes.
const BATCH: u64 = 60;

fn package(schema: &serde_json::Value) -> Package {
    Package::parse(schema.to_string().as_bytes())
        .unwrap_or_else(|error| panic!("{error}\nin {schema}"))
}

/// The SDK of seed 7 is left in `target/tmp/sdkgen/random/r7`, with its schema beside it.
#[test]
fn any_valid_schema_gives_an_sdk_that_compiles_with_no_warning() {
    let seeds = testbed::seeds(9).unwrap();
    for first in seeds.clone().step_by(BATCH as usize) {
        let mut workspace = Workspace::new("random");
        let (mut all, mut one) = (Vec::new(), Vec::new());
        for seed in first..seeds.end.min(first + BATCH) {
            let schema = schemas::random(seed);
            let saved = workspace.dir.join(format!("r{seed}.json"));
            testbed::files::write(&saved, format!("{schema:#}")).unwrap();
            let sdk = workspace.add(package(&schema));
            paths::assert_portable(sdk);
            let features: Vec<_> = (sdk.features.iter())
                .filter(|feature| *feature != schemas::BALLAST)
                .map(|feature| format!("--features={}/{feature}", sdk.crate_name))
                .collect();
            one.extend(Rng::with_seed(seed).choice(&features).cloned());
            all.extend(features);
        }
        for features in [all, one] {
            let mut check = vec!["check", "--workspace", "--keep-going"];
            check.push("--no-default-features");
            check.extend(features.iter().map(String::as_str));
            workspace.cleanly(&check);
        }
    }
}
