//! Finds the credentials for a registry.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use docker_credential::{CredentialRetrievalError as Error, DockerCredential};
use oci_client::secrets::RegistryAuth;
use pulumi_files::MAX_SETTINGS_BYTES;
use pulumi_value::Secret;

/// The user that goes with an identity token in Azure, whose `az acr login` stores one.
const TOKEN_USER: &str = "00000000-0000-0000-0000-000000000000";

/// Credentials that a program gives.
#[derive(Clone)]
pub struct Login {
    /// The user's name.
    pub username: String,
    /// The password, or a token.
    pub password: Secret<String>,
}

/// Returns the credentials that were given or else Docker's, and says which those are.
pub async fn find(host: &str, login: Option<Login>) -> Result<(RegistryAuth, &'static str)> {
    if let Some(Login { username, password }) = login {
        let auth = RegistryAuth::Basic(username, password.reveal().clone());
        return Ok((auth, "the credentials that the program gave"));
    }
    let named = std::env::var_os("DOCKER_CONFIG").filter(|dir| !dir.is_empty());
    let dir = (named.map(PathBuf::from)).or_else(|| Some(std::env::home_dir()?.join(".docker")));
    let host = host.to_owned();
    let read = move || dir.map_or(Ok(None), |dir| from_docker(&dir.join("config.json"), &host));
    Ok(match tokio::task::spawn_blocking(read).await?? {
        Some(auth) => (auth, "the credentials in Docker's configuration"),
        None => (RegistryAuth::Anonymous, "no credentials"),
    })
}

fn from_docker(path: &Path, host: &str) -> Result<Option<RegistryAuth>> {
    let failed = || {
        format!(
            "cannot get the credentials for {host} from {}",
            path.display()
        )
    };
    let text = match pulumi_files::read_text(path, MAX_SETTINGS_BYTES) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        text => text.with_context(failed)?,
    };
    // Docker takes an empty file for an empty configuration.
    if text.trim().is_empty() {
        return Ok(None);
    }
    let server = match host {
        "index.docker.io" => "https://index.docker.io/v1/",
        other => other,
    };
    let cause = match docker_credential::get_credential_from_reader(text.as_bytes(), server) {
        Ok(DockerCredential::UsernamePassword(user, password)) => {
            return Ok(Some(RegistryAuth::Basic(user, password)));
        }
        Ok(DockerCredential::IdentityToken(token)) => {
            return Ok(Some(RegistryAuth::Basic(TOKEN_USER.into(), token)));
        }
        Err(Error::NoCredentialConfigured) => return Ok(None),
        // The helpers' protocol has no other way to say that there are none.
        Err(Error::HelperFailure { stdout, .. }) if stdout.contains("credentials not found") => {
            return Ok(None);
        }
        // Its output may hold the secret.
        Err(Error::HelperFailure { helper, .. }) => {
            format!("its helper failed; to see why, run `echo {server} | {helper} get`")
        }
        Err(Error::HelperCommunicationError) => {
            "the helper that it names is not on PATH as `docker-credential-NAME`".into()
        }
        Err(Error::ConfigReadError) => "it is not JSON as Docker writes it".into(),
        Err(other) => other.to_string(),
    };
    bail!("{}: {cause}", failed())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_broken_configuration_is_not_taken_for_an_empty_one() -> Result<()> {
        let dir = tempfile::tempdir()?;
        let path = dir.path().join("config.json");
        assert_eq!(from_docker(&path, "a.example")?, None);
        let read = |text: &str, host: &str| {
            std::fs::write(&path, text)?;
            from_docker(&path, host)
        };
        let hub = r#"{"auths": {"https://index.docker.io/v1/": {"auth": "bWU6cHc="}}}"#;
        let login = RegistryAuth::Basic("me".into(), "pw".into());
        assert_eq!(read(hub, "index.docker.io")?, Some(login));
        assert_eq!(read(hub, "a.example")?, None);
        let error = read(&hub[1..], "a.example").unwrap_err().to_string();
        assert!(
            error.contains("not JSON") && !error.contains("bWU6"),
            "{error}"
        );
        Ok(())
    }
}
