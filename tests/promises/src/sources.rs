//! Records what only the files of the checkout can say.

use std::collections::BTreeSet;

use anyhow::Result;
use sha2::{Digest, Sha256};
use testbed::{checkout, files};

use crate::record::Record;

/// How the environment variables that are ours, or our providers', begin.
const PREFIXES: [&str; 8] = [
    "CLOUDSDK_",
    "GCLOUD_",
    "GOOGLE_",
    "LINODE_",
    "PULUMI_GOOGLE_",
    "PULUMI_RUST_",
    "UPDATE_SNAPSHOTS",
    "YC_",
];

/// These variables are set only by our tests, or passed only between processes of one release.
const INTERNAL: [&str; 2] = ["PULUMI_RUST_TEST_", "PULUMI_RUST_PROJECT_ROOT"];

/// Folders that are no part of the product, or that are generated.
const SKIPPED: [&str; 3] = ["generated", "tests", "tests.rs"];

/// What a release wrote, or what was written against one. A test opens or compiles each.
const SAMPLES: [&str; 7] = [
    "tests/e2e/fixtures/released/project-1.txt",
    "tests/e2e/fixtures/released/sdk-manifests-1.txt",
    "lib/provider/tests/provider/released/program.rs",
    "lib/provider/tests/provider/released/written-1.json",
    "lib/testing/tests/testing/format-1.snap",
    "providers/linode/tests/linode/state-v0.json",
    "providers/yandex/tests/yandex/stored-v1.json",
];

/// Returns the variables whose names are string literals in the product.
pub fn variables() -> Result<Record> {
    let is_variable = |text: &&str| {
        let begins = |prefix: &&str| text.starts_with(prefix);
        let is_name = text.chars().all(|c| c.is_ascii_uppercase() || c == '_');
        is_name
            && !text.ends_with('_')
            && PREFIXES.iter().any(begins)
            && !INTERNAL.iter().any(begins)
    };
    let mut names = BTreeSet::new();
    for folder in ["lib", "crates", "providers"].map(|name| checkout::root().join(name)) {
        for file in files::list(&folder, &SKIPPED)? {
            if file.extension().is_some_and(|kind| kind == "rs") {
                let source = files::read(&folder.join(file))?;
                let product = source.split("mod tests {").next().unwrap_or_default();
                names.extend(product.split('"').filter(is_variable).map(str::to_owned));
            }
        }
    }
    let about = "The environment variables that the product reads.";
    Ok(Record::new("variables", about, Vec::from_iter(names)))
}

/// Records each sample's digest, since a sample that is edited to suit a change proves nothing.
pub fn samples() -> Result<Record> {
    let mut facts = Vec::new();
    for path in SAMPLES {
        let text = files::read(&checkout::root().join(path))?;
        let digest = Sha256::digest(String::from_iter(text.split_whitespace()));
        facts.push(format!("{path} {}", hex::encode(&digest[..8])));
    }
    let about =
        "Samples that must never change, with the start of the SHA-256 of all but their spaces.";
    Ok(Record::new("samples", about, facts))
}
