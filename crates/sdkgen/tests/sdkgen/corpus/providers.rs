//! The schemas of real providers.

use pulumi_schema::Package;
use testbed::checkout;

use crate::workspace::Workspace;

/// How many of a giant's modules make a sample.
const SAMPLE: usize = 3;

fn schema(name: &str) -> Package {
    crate::load(&checkout::corpus_schema(name).unwrap())
}

#[test]
#[ignore = "needs ../shared"]
fn every_provider_but_the_giants_checks_with_everything_on() {
    let mut workspace = Workspace::new("providers");
    let files = std::fs::read_dir(checkout::shared("corpus/schemas").unwrap()).unwrap();
    let files = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    let names = files.filter_map(|file| Some(file.strip_suffix(".json.xz")?.to_owned()));
    let mut packages: Vec<Package> = names
        .filter(|name| !name.ends_with(".rebuilt"))
        .map(|name| schema(&name))
        .collect();
    assert!(!packages.is_empty());
    packages.sort_by_key(|package| (package.references().len(), package.name.clone()));

    workspace.add(schema("aws.rebuilt"));
    for package in packages {
        let name = package.name.clone();
        for warning in &workspace.add(package).warnings {
            assert!(
                !warning.message.contains("was not loaded"),
                "{name}: {warning}"
            );
            println!("{name}: {warning}");
        }
        workspace.check_features(&name, "full");
    }
}

fn check_module_by_module(name: &'static str) {
    let mut workspace = Workspace::new(name);
    let sdk = workspace.add(schema(&format!("{name}.rebuilt"))).clone();
    assert!(!sdk.all_by_default);
    let step = match std::env::var_os(checkout::WHOLE_CORPUS) {
        Some(_) => 1,
        None => sdk.features.len().div_ceil(SAMPLE),
    };
    workspace.check_features(name, "");
    for feature in sdk.features.iter().step_by(step) {
        workspace.check_features(name, feature);
    }
    let step = sdk.item_features.len().div_ceil(SAMPLE);
    for feature in sdk.item_features.iter().step_by(step) {
        workspace.check_features(name, feature);
    }
    // Cargo keeps the metadata of each set of features, which adds up to gigabytes.
    let parts = sdk
        .files
        .keys()
        .filter_map(|name| name.strip_suffix("/Cargo.toml"));
    let parts = parts.map(|part| format!("--package={}--{part}", sdk.crate_name));
    let parts: Vec<String> = parts.collect();
    let mut clean = vec!["clean", "--package", &sdk.crate_name];
    clean.extend(parts.iter().map(String::as_str));
    workspace.cleanly(&clean);
}

#[test]
#[ignore = "needs ../shared"]
fn each_module_of_aws_checks_alone() {
    check_module_by_module("aws");
}

#[test]
#[ignore = "needs ../shared"]
fn each_module_of_azure_native_checks_alone() {
    check_module_by_module("azure-native");
}

#[test]
#[ignore = "needs ../shared"]
fn each_module_of_google_native_checks_alone() {
    check_module_by_module("google-native");
}

#[test]
#[ignore = "needs ../shared"]
fn programs_build_on_bridged_aws_with_only_their_groups() {
    let mut workspace = Workspace::new("bridged");
    let sdk = workspace.add(crate::load(&checkout::bridged_schema("aws").unwrap()));
    assert!(!sdk.groups_by_default && !sdk.all_by_default);
    let groups = [
        "vpc", "subnet", "iam", "s3", "dynamodb", "sqs", "lambda", "wafv2",
    ];
    let all = sdk.features.clone();
    for program in ["bridged-aws.rs", "bridged-waf.rs"] {
        let example = workspace.dir.join("aws/examples").join(program);
        testbed::files::copy(&checkout::root().join("bench/rust").join(program), &example).unwrap();
    }
    workspace.cleanly(&["build", "--examples", "--features", &groups.join(",")]);

    if std::env::var_os(checkout::WHOLE_CORPUS).is_some() {
        for some in all.chunks(20) {
            workspace.check_features("aws", &some.join(","));
        }
    }
}
