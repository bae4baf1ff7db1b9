//! Makes an image's configuration from its base's and the program's settings.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::Platform;
use crate::store::Blob;

/// The user of an image whose base names none. Distroless images call it `nonroot`.
const USER: &str = "65532:65532";

const CREATED: &str = "1970-01-01T00:00:00Z";

/// What a program says of an image, beside its base and its executable.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Each file or folder, and its place in the image.
    pub(super) files: Vec<(PathBuf, String)>,
    user: Option<String>,
    workdir: Option<String>,
    ports: Vec<u16>,
    env: Vec<(String, String)>,
    labels: Vec<(String, String)>,
    args: Vec<String>,
}

impl Settings {
    /// Changes a base's configuration. What is not named here stays, as it does in a Dockerfile.
    pub(super) fn apply(
        &self,
        mut image: Map<String, Value>,
        platform: Platform,
        entrypoint: &str,
        layers: &[Blob],
    ) -> Result<Value> {
        image.insert("os".into(), "linux".into());
        image.insert("architecture".into(), platform.architecture().into());
        image.insert("created".into(), CREATED.into());
        let rootfs = object(&mut image, "rootfs")?;
        rootfs.insert("type".into(), "layers".into());
        let contents = layers.iter().map(|it| Value::from(&*it.digest));
        list(rootfs, "diff_ids")?.extend(contents);
        // Where there is a history, it must account for every layer.
        if let Some(Value::Array(history)) = image.get_mut("history") {
            let step = json!({"created": CREATED, "created_by": "pulumi-language-rust"});
            history.extend(layers.iter().map(|_| step.clone()));
        }

        let config = object(&mut image, "config")?;
        config.insert("Entrypoint".into(), json!([entrypoint]));
        config.insert("Cmd".into(), json!(self.args));
        let inherited = config.get("User").and_then(Value::as_str);
        // Some bases spell out that they have no user of their own.
        let inherited = inherited.filter(|user| !["", "0", "root"].contains(user));
        let user = self.user.as_deref().or(inherited).unwrap_or(USER).into();
        config.insert("User".into(), user);
        if let Some(dir) = &self.workdir {
            ensure!(
                dir.starts_with('/'),
                "the working folder {dir:?} must start with `/`"
            );
            config.insert("WorkingDir".into(), dir.as_str().into());
        }
        let ports = self.ports.iter().map(|it| (format!("{it}/tcp"), json!({})));
        object(config, "ExposedPorts")?.extend(ports);
        let labels = self.labels.iter().cloned();
        object(config, "Labels")?.extend(labels.map(|(key, value)| (key, value.into())));
        let variables = list(config, "Env")?;
        for (name, value) in BTreeMap::from_iter(self.env.iter().cloned()) {
            ensure!(
                !name.is_empty() && !name.contains(['=', '\0']) && !value.contains('\0'),
                "{name:?} cannot be the name of a variable, or its value holds a NUL"
            );
            let prefix = format!("{name}=");
            variables.retain(|it| !it.as_str().is_some_and(|it| it.starts_with(&prefix)));
            variables.push((prefix + &value).into());
        }
        Ok(image.into())
    }
}

fn field<'a>(of: &'a mut Map<String, Value>, key: &str, empty: Value) -> &'a mut Value {
    let value = of.entry(key).or_insert(Value::Null);
    if value.is_null() {
        *value = empty;
    }
    value
}

fn object<'a>(of: &'a mut Map<String, Value>, key: &str) -> Result<&'a mut Map<String, Value>> {
    (field(of, key, json!({})).as_object_mut())
        .with_context(|| format!("`{key}` in the base's configuration is not an object"))
}

fn list<'a>(of: &'a mut Map<String, Value>, key: &str) -> Result<&'a mut Vec<Value>> {
    (field(of, key, json!([])).as_array_mut())
        .with_context(|| format!("`{key}` in the base's configuration is not a list"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn apply(settings: Value, base: Value) -> Result<Value> {
        let settings: Settings = serde_json::from_value(settings)?;
        let base = serde_json::from_value(json!({"config": base}))?;
        Ok(settings.apply(base, Platform::LinuxArm64, "/api", &[])?["config"].take())
    }

    #[test]
    fn settings_go_over_the_base_and_its_command_is_dropped() -> Result<()> {
        let base = json!({
            "Env": ["PATH=/bin", "A=old", "AB=kept"],
            "Cmd": ["bash"],
            "Labels": null,
            "StopSignal": "SIGINT",
        });
        let config = apply(json!({"env": [["A", "new"]], "labels": [["k", "v"]]}), base)?;
        assert_eq!(config["Env"], json!(["PATH=/bin", "AB=kept", "A=new"]));
        assert_eq!(config["Cmd"], json!([]));
        assert_eq!(config["Labels"], json!({"k": "v"}));
        assert_eq!(config["StopSignal"], "SIGINT");
        assert!(apply(json!({"env": [["A=B", ""]]}), json!({})).is_err());
        Ok(())
    }

    #[test]
    fn only_the_program_can_choose_root() -> Result<()> {
        for (asked, base, user) in [
            (None, "", USER),
            (None, "0", USER),
            (None, "app", "app"),
            (Some("0"), "app", "0"),
        ] {
            assert_eq!(
                apply(json!({"user": asked}), json!({"User": base}))?["User"],
                user
            );
        }
        Ok(())
    }
}
