use std::fs;
use std::time::{Duration, SystemTime};

use fakes::google::REFRESH_TOKEN;
use fakes::kit::Fault;
use pulumi_provider::Severity;

use super::*;

impl Cloud {
    /// Another run of the provider, with some settings changed.
    async fn again(&self, changes: Json, documents: Arc<Documents>) -> Result<Harness<Google>> {
        let config = with(&config(&self.server), changes);
        Harness::new(provider(&self.home, documents), config).await
    }

    async fn create_with(&self, changes: Json) -> Result<()> {
        let harness = self.again(changes, DOCUMENTS.clone()).await?;
        let mut hosts = harness.resource("google-native:compute/v1:NodeTemplate", "hosts");
        hosts.up(nodes()).await?;
        hosts.destroy().await
    }
}

#[tokio::test]
async fn a_users_credentials_are_exchanged_for_a_token() -> Result<()> {
    let cloud = Cloud::new().await?;
    let user = json!({
        "type": "authorized_user", "client_id": "id", "client_secret": "client-secret",
        "refresh_token": REFRESH_TOKEN, "token_uri": format!("{}/token", cloud.server.url()),
        "quota_project_id": "payer",
    });
    let file = cloud.home.path().join("my credentials.json");
    fs::write(&file, format!("\u{feff}{user:#}\r\n"))?;
    for given in [json!(user.to_string()), json!(file)] {
        cloud.control().clear_log();
        let changes = json!({"accessToken": null, "credentials": given, "partnerName": "Acme", "appendUserAgent": "ci/1"});
        cloud.create_with(changes).await?;
        assert_eq!(cloud.control().requests("POST /token").len(), 1);
        let headers = &cloud.control().requests("DELETE *")[0].headers;
        assert_eq!(headers["x-goog-user-project"], "payer");
        assert!(
            headers["user-agent"]
                .to_str()?
                .ends_with(" (GPN:Acme) ci/1")
        );
    }
    Ok(())
}

#[tokio::test]
async fn a_service_accounts_client_token_is_an_access_token() -> Result<()> {
    let cloud = Cloud::new().await?;
    let token = async |key: Json| {
        let changes = json!({"accessToken": null, "credentials": key.to_string()});
        let harness = cloud.again(changes, DOCUMENTS.clone()).await?;
        (harness.invoke("google-native:authorization:getClientToken", json!({}))).await
    };
    let key = cloud.server.service_account_key();
    let given = token(key.clone()).await?;
    assert_eq!(
        given["accessToken"].unwrapped().as_str(),
        Some(ACCESS_TOKEN)
    );
    let other = with(&key, json!({"client_email": "other@example.com"}));
    assert!(message(token(other).await).contains("gave no access token"));
    Ok(())
}

#[tokio::test]
async fn bad_settings_are_named() -> Result<()> {
    let cloud = Cloud::new().await?;
    let credentials = |text: String| json!({"accessToken": null, "credentials": text});
    let source = json!({"url": format!("{}/subject-token", cloud.server.url())});
    let external = json!({"type": "external_account", "credential_source": source});
    for (changes, why) in [
        (
            credentials(external.to_string()),
            "must read its token from a file",
        ),
        (credentials("{\"key\": hunter2".into()), "not valid JSON"),
        (credentials("hunter2".into()), "nor a file that can be read"),
        (credentials("{}".into()), "their `type` is missing"),
        (
            json!({"accessToken": "hunter2\u{0}x"}),
            "`accessToken` is not a token",
        ),
        (json!({"pollInterval": "soon"}), "must be a number"),
        (json!({"pollInterval": -1}), "must be from 0.001"),
        (json!({"endpoint": "compute"}), "is not a URL"),
        (json!({"acessToken": "hunter2"}), "is not a setting"),
        (
            json!({"appendUserAgent": "a\r\nb: c"}),
            "control characters",
        ),
        (
            json!({"discovery": cloud.home.path()}),
            "cannot read the Discovery document",
        ),
    ] {
        let error = message(cloud.create_with(changes).await);
        assert!(error.contains(why) && !error.contains("hunter2"), "{error}");
    }
    assert!(cloud.control().log().is_empty());
    let error = message(cloud.create_with(json!({"accessToken": "expired"})).await);
    assert!(error.contains("401 authError"), "{error}");
    assert_eq!(cloud.control().log().len(), 1);
    Ok(())
}

/// It only chooses credentials, and asks them for nothing.
#[test]
fn another_endpoint_needs_explicit_credentials_and_no_plain_http() {
    use crate::api::explicit_credentials;
    use crate::config::Config;

    let home = [("PULUMI_HOME".to_owned(), "home".to_owned())].into();
    let at = |url: &str| Config::new(&[("endpoint".into(), url.into())].into(), &home);
    let error = explicit_credentials(&at("http://127.0.0.1:1").unwrap()).unwrap_err();
    assert!(
        error
            .to_string()
            .contains("also set `accessToken` or `credentials`")
    );
    assert!(at("http://compute.invalid").is_err_and(|it| it.reason.contains("must use https")));

    let usual = Config::new(&Default::default(), &home).unwrap();
    assert_eq!(usual.endpoint.as_str(), "https://compute.googleapis.com/");
    let google = "https://www.googleapis.com".parse().unwrap();
    assert_eq!(usual.discovery, crate::config::Source::Service(google));
    assert_eq!(explicit_credentials(&usual).unwrap(), None);
}

#[tokio::test]
async fn a_document_is_cached_for_a_day_and_outlives_an_outage() -> Result<()> {
    // A small document, which a test can afford to parse many times.
    let folder = tempfile::tempdir()?;
    let publish = |revision: &str| {
        let document = json!({"id": "compute:v1", "version": "v1", "revision": revision, "schemas": {}, "resources": {}});
        fs::write(folder.path().join("compute.v1.json"), document.to_string())
    };
    let mut cloud = Cloud::new().await?;
    cloud.server = Compute::start(folder.path()).unwrap();
    let run = async || {
        let harness = cloud
            .again(json!({"discovery": null}), Arc::default())
            .await?;
        let error = message(
            harness
                .resource("google-native:compute/v1:Disk", "it")
                .check(json!({}))
                .await,
        );
        let warned = harness
            .logs()
            .iter()
            .any(|(severity, _)| *severity == Severity::Warning);
        Result::<_>::Ok((error, warned))
    };
    assert!(run().await?.0.contains("set PULUMI_GOOGLE_DISCOVERY"));
    publish("1")?;
    assert!(run().await?.0.contains("revision 1 "));
    publish("2")?;
    assert!(run().await?.0.contains("revision 1 "));

    let caches = cloud.home.path().join("google-native/discovery-1");
    let cache = caches
        .read_dir()?
        .next()
        .unwrap()?
        .path()
        .join("compute.v1.json");
    let two_days_ago = SystemTime::now() - Duration::from_secs(48 * 60 * 60);
    fs::File::options()
        .write(true)
        .open(&cache)?
        .set_modified(two_days_ago)?;
    cloud
        .control()
        .inject("GET /discovery/*", 1, Fault::Status(503));
    let (error, warned) = run().await?;
    assert!(error.contains("revision 1 ") && warned, "{error}");
    assert!(run().await?.0.contains("revision 2 "));

    publish("3")?;
    fs::write(&cache, "{\"id\": ")?;
    assert!(run().await?.0.contains("revision 3 "));
    Ok(())
}
