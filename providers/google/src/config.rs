//! The provider's settings, from its inputs and the environment.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use pulumi_provider::{Failure, Properties, Value};
use reqwest::Url;

use crate::{DEFAULT_DISCOVERY, DEFAULT_ENDPOINT, PACKAGE, VERSION, values};

pub type Environment = BTreeMap<String, String>;

pub struct Setting {
    pub name: &'static str,
    /// Its type in the schema. An array holds strings.
    pub kind: &'static str,
    pub secret: bool,
    pub variables: &'static [&'static str],
    pub description: &'static str,
}

const fn setting(
    name: &'static str,
    kind: &'static str,
    variables: &'static [&'static str],
    description: &'static str,
) -> Setting {
    Setting {
        name,
        kind,
        secret: false,
        variables,
        description,
    }
}

const fn secret(setting: Setting) -> Setting {
    Setting {
        secret: true,
        ..setting
    }
}

#[rustfmt::skip]
pub const SETTINGS: &[Setting] = &[
    setting("project", "string", &["GOOGLE_PROJECT", "GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT", "CLOUDSDK_CORE_PROJECT"],
        "The project of a resource that names none."),
    setting("region", "string", &["GOOGLE_REGION", "GCLOUD_REGION", "CLOUDSDK_COMPUTE_REGION"],
        "The region of a regional resource that names none."),
    setting("zone", "string", &["GOOGLE_ZONE", "GCLOUD_ZONE", "CLOUDSDK_COMPUTE_ZONE"],
        "The zone of a zonal resource that names none."),
    secret(setting("accessToken", "string", &["GOOGLE_OAUTH_ACCESS_TOKEN"],
        "An OAuth access token, used as it is. It comes before any other credentials.")),
    secret(setting("credentials", "string", &["GOOGLE_CREDENTIALS"],
        "A credentials file's JSON, or its path. Without it, Application Default Credentials are used.")),
    setting("impersonateServiceAccount", "string", &["GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"],
        "The email address of a service account to act as."),
    setting("impersonateServiceAccountDelegates", "array", &[],
        "The service accounts through which that one is reached."),
    setting("scopes", "array", &[], "The OAuth scopes to ask for, instead of `cloud-platform`."),
    setting("appendUserAgent", "string", &["GOOGLE_APPEND_USER_AGENT"], "Text for the end of the `User-Agent` header."),
    setting("partnerName", "string", &["GOOGLE_PARTNER_NAME"], "A Google partner to credit in the `User-Agent` header."),
    setting("disablePartnerName", "boolean", &["GOOGLE_DISABLE_PARTNER_NAME"], "Whether to credit no partner."),
    setting("endpoint", "string", &["PULUMI_GOOGLE_ENDPOINT"],
        "A URL to use instead of `https://compute.googleapis.com`. Credentials must then be given explicitly."),
    setting("discovery", "string", &["PULUMI_GOOGLE_DISCOVERY"],
        "A folder that holds `compute.VERSION.json`, or the root URL of a Discovery service."),
    setting("pollInterval", "number", &[],
        "The first pause, in seconds, between polls and between retries. It is 1 unless set."),
];

/// What the engine adds to a provider's inputs.
const ENGINE_KEYS: [&str; 4] = [
    "version",
    "pluginDownloadURL",
    "pluginChecksums",
    "__internal",
];

/// Where Discovery documents come from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Folder(PathBuf),
    /// The root of a Discovery service.
    Service(Url),
}

/// The settings, parsed.
pub struct Config {
    texts: BTreeMap<&'static str, String>,
    pub delegates: Vec<String>,
    pub scopes: Vec<String>,
    /// The file that `GOOGLE_APPLICATION_CREDENTIALS` names.
    pub credentials_file: Option<String>,
    /// Where Application Default Credentials are otherwise.
    pub gcloud_file: Option<String>,
    pub endpoint: Url,
    pub user_agent: String,
    pub discovery: Source,
    pub poll_interval: Duration,
    /// The folder for what the provider keeps on this machine.
    pub home: PathBuf,
}

impl Config {
    /// Reads the settings. One that is not known yet counts as unset.
    pub fn new(inputs: &Properties, environment: &Environment) -> Result<Config, Failure> {
        let is_known = |key: &str| {
            ENGINE_KEYS.contains(&key) || SETTINGS.iter().any(|setting| setting.name == key)
        };
        if let Some(key) = inputs.keys().find(|key| !is_known(key)) {
            return Err(failure(key, "is not a setting of this provider"));
        }
        let variable = |name: &str| environment.get(name).filter(|it| !it.is_empty()).cloned();
        let mut texts = BTreeMap::new();
        for setting in SETTINGS {
            // A stack's configuration arrives as text, and a provider resource's as typed values.
            let given = match inputs.get(setting.name).cloned().map(Value::revealed) {
                None | Some(Value::Null) => None,
                Some(Value::String(text)) => Some(text).filter(|text| !text.is_empty()),
                Some(other) => other.to_json().ok().map(|json| json.to_string()),
            };
            let text = given.or_else(|| setting.variables.iter().find_map(|name| variable(name)));
            texts.extend(text.map(|text| (setting.name, text)));
        }

        let endpoint = texts.get("endpoint").map(String::as_str);
        let discovery = match texts.get("discovery").map(String::as_str) {
            Some(folder) if !folder.contains("://") => Source::Folder(folder.into()),
            Some(root) => Source::Service(url("discovery", root)?),
            None => Source::Service(url("endpoint", endpoint.unwrap_or(DEFAULT_DISCOVERY))?),
        };
        let seconds = parsed(&texts, "pollInterval", "a number")?.unwrap_or(1.0);
        if !(0.001..=60.0).contains(&seconds) {
            return Err(failure("pollInterval", "must be from 0.001 to 60 seconds"));
        }
        let home = (variable("PULUMI_HOME").map(PathBuf::from))
            .or_else(|| Some(std::env::home_dir()?.join(".pulumi")))
            .ok_or_else(|| Failure::new(Default::default(), "set PULUMI_HOME to a folder"))?;
        let gcloud = match cfg!(windows) {
            true => variable("APPDATA"),
            false => variable("HOME").map(|home| home + "/.config"),
        };
        let list = |name| parsed(&texts, name, "a list of strings").map(Option::unwrap_or_default);
        Ok(Config {
            delegates: list("impersonateServiceAccountDelegates")?,
            scopes: list("scopes")?,
            credentials_file: variable("GOOGLE_APPLICATION_CREDENTIALS"),
            gcloud_file: gcloud.map(|it| it + "/gcloud/application_default_credentials.json"),
            endpoint: url("endpoint", endpoint.unwrap_or(DEFAULT_ENDPOINT))?,
            user_agent: user_agent(&texts)?,
            discovery,
            poll_interval: Duration::from_secs_f64(seconds),
            home: home.join(PACKAGE),
            texts,
        })
    }

    /// A setting that is a string.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.texts.get(name).map(String::as_str)
    }

    /// The default for a variable of a path.
    pub fn scope(&self, variable: &str) -> Option<&str> {
        let is_scope = ["project", "region", "zone"].contains(&variable);
        self.get(variable).filter(|_| is_scope)
    }
}

fn failure(name: &str, reason: impl Into<String>) -> Failure {
    Failure::new(values::path(name), reason)
}

fn parsed<T: serde::de::DeserializeOwned>(
    texts: &BTreeMap<&str, String>,
    name: &str,
    kind: &str,
) -> Result<Option<T>, Failure> {
    let value = texts.get(name).map(|text| serde_json::from_str(text));
    (value.transpose()).map_err(|_| failure(name, format!("must be {kind}")))
}

/// Parses an address that credentials will be sent to.
pub fn url(name: &str, text: &str) -> Result<Url, Failure> {
    let url = Url::parse(text).map_err(|error| failure(name, format!("is not a URL: {error}")))?;
    pulumi_provider_http::require_tls(&url).map_err(|reason| failure(name, reason))?;
    Ok(url)
}

fn user_agent(texts: &BTreeMap<&str, String>) -> Result<String, Failure> {
    let mut agent = format!("pulumi-rs-{PACKAGE}/{VERSION}");
    let disabled = parsed(texts, "disablePartnerName", "true or false")?.unwrap_or(false);
    let partner = texts.get("partnerName").filter(|_| !disabled);
    for (name, part) in [
        ("partnerName", partner.map(|it| format!("(GPN:{it})"))),
        ("appendUserAgent", texts.get("appendUserAgent").cloned()),
    ] {
        if part.iter().any(|part| part.contains(char::is_control)) {
            return Err(failure(name, "must not hold control characters"));
        }
        agent.extend(part.map(|part| format!(" {part}")));
    }
    Ok(agent)
}
