//! The three stand-ins, seen as one.

use std::path::PathBuf;

use crate::google::Compute;
use crate::kit::Control;
use crate::linode::Linode;
use crate::yandex::Yandex;
use anyhow::{Result, ensure};
use serde_json::Value;
use testbed::Project;

/// A running stand-in for each cloud.
pub struct StandIns {
    /// Google Compute Engine.
    pub google: Compute,
    /// Yandex Cloud.
    pub yandex: Yandex,
    /// Linode.
    pub linode: Linode,
    /// The folder of Google's Discovery documents.
    pub discovery: PathBuf,
}

/// One value of a stack's configuration.
pub struct Setting {
    /// Such as `linode:url`.
    pub key: String,
    /// Its text.
    pub value: String,
    /// Whether it is a credential.
    pub secret: bool,
}

impl StandIns {
    /// Starts them empty. With its descriptors, Yandex's also holds traffic against them.
    pub fn start(yandex_descriptors: Option<&[u8]>) -> Result<Self> {
        let discovery = testbed::discovery::compute()?;
        Ok(Self {
            google: Compute::start(&discovery)?,
            yandex: Yandex::start(yandex_descriptors)?,
            linode: Linode::start()?,
            discovery,
        })
    }

    /// The control of each, in the order of [`PACKAGES`](crate::clouds::PACKAGES).
    pub fn controls(&self) -> [&Control; 3] {
        [
            self.google.control(),
            self.yandex.control(),
            self.linode.control(),
        ]
    }

    /// What points the providers here, signs them in, and keeps their waits short.
    pub fn settings(&self) -> Vec<Setting> {
        let ours = [
            ("google-native:endpoint", self.google.url(), false),
            (
                "google-native:project",
                crate::google::PROJECT.into(),
                false,
            ),
            (
                "google-native:accessToken",
                crate::google::ACCESS_TOKEN.into(),
                true,
            ),
            ("google-native:pollInterval", "0.05".into(), false),
            ("linode:url", self.linode.url(), false),
            ("linode:apiVersion", "v4".into(), false),
            ("linode:token", crate::linode::TOKEN.into(), true),
            ("linode:eventPollMs", "50".into(), false),
            ("linode:minRetryDelayMs", "10".into(), false),
        ];
        let yandex = self.yandex.config().into_iter();
        let all = yandex.map(|s| (s.key, s.value, s.secret)).chain(ours);
        all.map(|(key, value, secret)| Setting {
            key: key.to_owned(),
            value,
            secret,
        })
        .collect()
    }

    /// Creates a stack in `project` that has those settings, and selects it.
    pub fn init_stack(&self, project: &Project, name: &str) -> Result<()> {
        project.pulumi(&["stack", "init", name])?.ok()?;
        let settings = self.settings().into_iter().map(|setting| {
            let kind = if setting.secret {
                "secret"
            } else {
                "plaintext"
            };
            format!("--{kind}={}={}", setting.key, setting.value)
        });
        let settings: Vec<_> = settings.collect();
        let mut args = vec!["config", "set-all"];
        args.extend(settings.iter().map(String::as_str));
        project.pulumi(&args)?.ok().map(drop)
    }

    /// All that they hold, each by the end of the id that a stack has for it.
    pub fn resources(&self) -> Result<Vec<String>> {
        let mut all = self.google.list();
        all.extend(self.yandex.held().into_iter().map(|held| held.id));
        for path in self.linode.resources() {
            let thing = self.linode.out_of_band("GET", &path, Value::Null)?;
            let members = thing["members"].as_array().into_iter().flatten();
            all.extend(members.map(|member| format!("{},{}", thing["id"], member["linode_id"])));
            all.push(thing["id"].to_string());
        }
        Ok(all)
    }

    /// Requires that no traffic has broken a vendor's specification, and that every fault struck.
    pub fn check_traffic(&self) -> Result<()> {
        for control in self.controls() {
            let (violations, pending_faults) = (control.violations(), control.pending_faults());
            ensure!(violations.is_empty(), "against the spec: {violations:#?}");
            ensure!(
                pending_faults.is_empty(),
                "faults that met no request: {pending_faults:?}"
            );
        }
        Ok(())
    }
}
