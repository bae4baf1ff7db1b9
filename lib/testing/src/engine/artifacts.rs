//! Stands in for the language host's builds, and for the provider of images.

use pulumi::{Archive, Asset, Value};
use pulumi_value::Properties;

/// Describes a binary that was never built. Every byte of its hash is zero.
pub(super) fn placeholder(request: &Properties) -> Properties {
    let binary = request.get("binary").and_then(Value::as_object);
    let name = binary.and_then(|it| it.get("name")?.as_str());
    let path = format!(".artifacts/{}", name.unwrap_or_default());
    let (file, path) = match request.get("kind").and_then(Value::as_str) {
        Some("lambdaZip") => (Archive::path(format!("{path}.zip")).into(), path + ".zip"),
        _ => (Asset::file(&path).into(), path),
    };
    let sha256 = "0".repeat(64);
    Properties::from([
        ("file".into(), file),
        ("path".into(), path.into()),
        ("digest".into(), format!("sha256:{sha256}").into()),
        ("sha256".into(), sha256.into()),
        ("sha256Base64".into(), ("A".repeat(43) + "=").into()),
    ])
}

/// Turns an image's inputs into its outputs.
pub(super) fn complete_image(outputs: &mut Properties) {
    let text = |key: &str| outputs.get(key)?.unwrapped().as_str();
    let mut reference = match text("repository").zip(text("digest")) {
        Some((repository, digest)) => format!("{repository}@{digest}").into(),
        None => Value::Unknown,
    };
    if outputs
        .get("repository")
        .is_some_and(Value::contains_secret)
    {
        reference = reference.into_secret();
    }
    outputs.insert("reference".into(), reference);
    outputs.retain(|key, _| key != "username" && key != "password");
}
