//! Every identifier, file name and feature of an SDK.

/// The name of a package's SDK in Cargo: `pulumi-rs-aws`.
pub fn crate_name(package: &str) -> String {
    // The names that this project's own crates have, or are kept for.
    const OURS: &[&str] = &[
        "automation",
        "host",
        "macros",
        "pcl",
        "policy",
        "programgen",
        "proto",
        "provider",
        "schema",
        "sdkgen",
        "value",
    ];
    let name = package.to_ascii_lowercase();
    let suffix = if OURS.contains(&&*name) { "-sdk" } else { "" };
    format!("pulumi-rs-{name}{suffix}")
}

/// The name of a package's SDK in a program: `pulumi_google_native`.
pub fn library_name(package: &str) -> String {
    format!("pulumi_{}", package.to_ascii_lowercase().replace('-', "_"))
}
