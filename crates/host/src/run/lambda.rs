//! Refuses an AWS Lambda function whose architecture is not that of the binary it is given.
//!
//! AWS takes such a function, which then fails at every call. Only the host sees both the build and
//! the resource.

use anyhow::{Result, bail};
use bytes::Bytes;
use prost::Message;
use pulumi_artifacts::Platform;
use pulumi_proto::pulumirpc::RegisterResourceRequest;
use pulumi_value::{ArchiveSource, Value, wire};

use crate::artifacts::{Builder, Made};

const REGISTER: &str = "/pulumirpc.ResourceMonitor/RegisterResource";

/// A function's token after its package's name, in Pulumi's provider and in the bridged one.
const TOKENS: [&str; 2] = [
    ":lambda/function:Function",
    ":index/lambdaFunction:LambdaFunction",
];

/// Fails if a call registers such a function.
pub fn check(builder: &Builder, method: &str, message: &Bytes) -> Result<()> {
    if method != REGISTER || builder.made().is_empty() {
        return Ok(());
    }
    let request = RegisterResourceRequest::decode(message.clone())?;
    if !TOKENS.iter().any(|it| request.r#type.ends_with(it)) {
        return Ok(());
    }
    let inputs = wire::decode_properties(request.object.as_deref().unwrap_or_default())?;
    compare(&Value::from(inputs).revealed(), &builder.made())
}

fn compare(inputs: &Value, made: &[Made]) -> Result<()> {
    let Value::Object(inputs) = inputs else {
        return Ok(());
    };
    let given = match inputs.get("architectures") {
        None | Some(Value::Null) => None,
        Some(Value::List(names)) => names.first(),
        Some(_) => return Ok(()),
    };
    // A name that is not known yet is checked in the update, and a wrong one by the provider.
    let wanted = match given.map(Value::as_str) {
        None | Some(Some("x86_64")) => Platform::LinuxAmd64,
        Some(Some("arm64")) => Platform::LinuxArm64,
        Some(_) => return Ok(()),
    };
    let code = ["code", "filename", "imageUri"].map(|key| inputs.get(key).and_then(place));
    let is_used = |it: &&Made| code.iter().flatten().any(|at| at.ends_with(&it.place));
    for Made {
        binary, platforms, ..
    } in made.iter().filter(is_used)
    {
        if let [platform] = platforms[..]
            && platform != wanted
        {
            let (has, needs) = (architecture(wanted), architecture(platform));
            let why = if given.is_some() { "" } else { " by default" };
            bail!(
                "the function runs on {has}{why}, but `{binary}` is built for {platform}. Give the \
                 function `.architectures([\"{needs}\"])`, or the binary \
                 `.for_platform(Platform::{wanted:?})`"
            );
        }
    }
    Ok(())
}

/// Returns an archive's path, or the text of a path or an image's reference.
fn place(code: &Value) -> Option<&str> {
    match code {
        Value::Archive(archive) => match archive.source() {
            ArchiveSource::Path(path) => Some(path),
            _ => None,
        },
        other => other.as_str(),
    }
}

fn architecture(platform: Platform) -> &'static str {
    match platform {
        Platform::LinuxAmd64 => "x86_64",
        Platform::LinuxArm64 => "arm64",
    }
}

#[cfg(test)]
mod tests {
    use pulumi_value::{Archive, Properties};

    use super::*;

    #[test]
    fn only_a_known_architecture_that_differs_from_our_binarys_is_refused() {
        let made = [".artifacts/api-1.zip", "sha256:1"].map(|place| Made {
            place: place.into(),
            binary: "api".into(),
            platforms: vec![Platform::LinuxArm64],
        });
        let refusal = |key: &str, code: &Value, architectures: Value| {
            let inputs = [(key, code.clone()), ("architectures", architectures)];
            let inputs = Properties::from(inputs.map(|(key, value)| (key.to_owned(), value)));
            let refusal = compare(&inputs.into(), &made).err();
            refusal.map(|it| it.to_string()).unwrap_or_default()
        };
        let list = |item: Value| Value::List(vec![item]);
        for (key, code) in [
            ("code", Archive::path(".artifacts/api-1.zip").into()),
            ("filename", Value::from("./.artifacts/api-1.zip")),
            ("imageUri", Value::from("registry.example/api@sha256:1")),
        ] {
            let refusal = |architectures| refusal(key, &code, architectures);
            assert!(refusal(Value::Null).contains("x86_64 by default"));
            assert!(refusal(list("x86_64".into())).contains(".architectures([\"arm64\"])"));
            for fine in [list("arm64".into()), list(Value::Unknown), Value::Unknown] {
                assert_eq!(refusal(fine), "");
            }
        }
        assert_eq!(refusal("filename", &"other.zip".into(), Value::Null), "");
    }
}
