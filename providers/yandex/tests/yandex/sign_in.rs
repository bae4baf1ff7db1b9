//! Credentials, settings and TLS.

use std::sync::Arc;
use std::time::Duration;

use fakes::yandex::{FOLDER, OAUTH_TOKEN, service_account_key};
use pulumi_provider::harness::{Harness, secret};
use pulumi_resource_yandex::package;
use rustls_pki_types::pem::PemObject;
use rustls_pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::{TlsAcceptor, rustls};

use crate::world::*;

const NETWORK: &str = "VpcNetwork";
const SIGN_IN: &str = "*.IamTokenService/Create";

#[tokio::test]
async fn a_key_is_taken_as_json_or_from_a_file_however_it_was_saved() {
    let key = service_account_key();
    let on_windows = format!(
        "\u{feff}{}",
        key.replace('\n', "\r\n").replace("\\n", "\\r\\n")
    );
    let from_rest = (key.replace("private_key", "privateKey"))
        .replace("service_account_id", "serviceAccountId");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("мой key.json");
    std::fs::write(&path, &on_windows).unwrap();
    for given in [&key, &on_windows, &from_rest, path.to_str().unwrap()] {
        let world = world_with(json!({ "serviceAccountKeyFile": given })).await;
        world.make(NETWORK, json!({})).await;
        assert_eq!(world.yandex.control().requests(SIGN_IN).len(), 1);
    }
}

#[tokio::test]
async fn a_token_is_renewed_when_it_is_due_and_when_it_is_refused() {
    for credentials in [
        json!({ "token": format!("{OAUTH_TOKEN}\n") }),
        json!({ "serviceAccountKeyFile": service_account_key() }),
    ] {
        let world = world_with(credentials).await;
        let control = world.yandex.control();
        let mut network = world.up(NETWORK, &json!({})).await;
        world.yandex.revoke_tokens();
        network.refresh().await.unwrap();
        assert_eq!(control.requests("*.NetworkService/Get").len(), 3);
        assert_eq!(control.requests(SIGN_IN).len(), 2);

        // One that is dead on arrival is due at once, and so is never sent twice.
        world.yandex.revoke_tokens();
        world.yandex.set_token_lifetime(Duration::ZERO);
        assert_fails(network.refresh().await, "Unauthenticated");
        world.yandex.set_token_lifetime(Duration::from_hours(1));
        control.clear_log();
        network.refresh().await.unwrap();
        assert!(control.log()[0].path.ends_with("IamTokenService/Create"));
    }
}

#[tokio::test]
async fn only_an_oauth_token_gets_a_warning_of_its_end() {
    for (credentials, warnings) in [
        (json!({ "token": OAUTH_TOKEN }), 1),
        (json!({}), 0),
        (json!({ "serviceAccountKeyFile": service_account_key() }), 0),
    ] {
        let world = world_with(credentials).await;
        world.make(NETWORK, json!({})).await;
        let mut logs = world.harness.logs();
        logs.retain(|(_, text)| text.contains("OAuth") && text.contains("serviceAccountKeyFile"));
        assert_eq!(logs.len(), warnings);
    }
}

#[tokio::test]
async fn wrong_credentials_are_refused_at_once_and_never_shown() {
    let strangers = service_account_key().replace("ajestandinaccount001", "ajestranger");
    for (name, value) in [
        ("token", "t1.not.issued"),
        ("token", "y0_not-known"),
        ("serviceAccountKeyFile", &strangers),
    ] {
        let mut changes = json!({ "token": "" });
        changes[name] = value.into();
        let world = world_with(changes).await;
        let error = world
            .resource(NETWORK)
            .up(json!({}))
            .await
            .unwrap_err()
            .to_string();
        assert!(
            error.contains("(Unauthenticated); check `yandex:token`"),
            "{error}"
        );
        assert!(!error.contains(value));
        assert_eq!(world.yandex.control().log().len(), 2);
    }
}

#[tokio::test]
async fn bad_settings_are_refused_by_name() {
    let yandex = stand_in();
    let key = |text: &str| json!({ "serviceAccountKeyFile": text });
    let folder = tempfile::tempdir().unwrap();
    let huge = folder.path().join("huge");
    std::fs::write(&huge, vec![b' '; 1 << 20]).unwrap();
    for (changes, expected) in [
        (json!({ "token": "" }), "no credentials"),
        (json!({ "token": "two words" }), "`token` has a character"),
        (
            key("no/such/file"),
            "`serviceAccountKeyFile` cannot be read",
        ),
        (key(huge.to_str().unwrap()), "is larger than"),
        (key("{ \"private_key\": \"hunter2"), "is not JSON"),
        (key("{}"), "has no `private_key`"),
        (key("{ \"private_key\": \"hunter2\" }"), "not PKCS #8"),
        (
            json!({ "endpoint": format!("http://{}", yandex.endpoint()) }),
            "HOST:PORT",
        ),
        (json!({ "insecure": true }), "SSL_CERT_FILE"),
        (
            json!({ "storageSecretKey": secret("hunter2") }),
            "storageSecretKey",
        ),
    ] {
        let outcome = Harness::new(package(), config(&yandex, changes)).await;
        let error = outcome.err().expect(expected).to_string();
        assert!(
            error.contains(expected) && !error.contains("hunter2"),
            "{error}"
        );
    }
}

/// Serves TLS in front of an address, and returns its own.
fn tls_front(behind: &str) -> String {
    let key: Value = serde_json::from_str(&service_account_key()).unwrap();
    let key = PrivateKeyDer::from_pem_slice(key["private_key"].as_str().unwrap().as_bytes());
    let certificate = CertificateDer::from_pem_slice(include_bytes!("loopback.crt"));
    #[allow(deprecated)] // For its lack of post-quantum algorithms.
    let ring = Arc::new(rustls::crypto::ring::default_provider());
    let tls =
        rustls::ServerConfig::builder_with_provider(ring).with_safe_default_protocol_versions();
    let mut tls = (tls.unwrap().with_no_client_auth())
        .with_single_cert(vec![certificate.unwrap()], key.unwrap())
        .unwrap();
    tls.alpn_protocols = vec![b"h2".into()];
    let (acceptor, behind) = (TlsAcceptor::from(Arc::new(tls)), behind.to_owned());

    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let listener = TcpListener::from_std(listener).unwrap();
    let address = listener.local_addr().unwrap().to_string();
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let (handshake, behind) = (acceptor.accept(stream), behind.clone());
            tokio::spawn(async move {
                let (mut near, mut far) = (handshake.await?, TcpStream::connect(behind).await?);
                tokio::io::copy_bidirectional(&mut near, &mut far).await
            });
        }
    });
    address
}

#[tokio::test]
async fn nothing_is_sent_to_a_server_without_tls_or_with_an_unknown_certificate() {
    let yandex = stand_in();
    for endpoint in [yandex.endpoint(), tls_front(&yandex.endpoint())] {
        let changes = json!({ "endpoint": endpoint, "plaintext": false, "maxRetries": 0 });
        let harness = Harness::new(package(), config(&yandex, changes)).await;
        let mut network = harness.unwrap().resource(&token(NETWORK), "it");
        let step = format!("endpoint discovery at {endpoint}");
        assert_fails(network.up(json!({})).await, &step);
    }
    assert!(yandex.control().log().is_empty());
}

/// Variables cannot be set in a process that has threads, so this runs itself again with them.
#[tokio::test]
async fn the_environment_alone_configures_it_and_tls_is_the_default() {
    const IN_CHILD: &str = "YANDEX_TEST_CHILD";
    if std::env::var_os(IN_CHILD).is_some() {
        for config in [json!({}), json!({ "token": fakes::yandex::IAM_TOKEN })] {
            let harness = Harness::new(package(), config).await.unwrap();
            let mut network = harness.resource(&token(NETWORK), "it");
            network.up(json!({})).await.unwrap();
            network.destroy().await.unwrap();
        }
        return;
    }
    let yandex = stand_in();
    yandex.readdress(tls_front);
    let authority = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/yandex/loopback.crt");
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    for name in ["YC_TOKEN", "YC_PLAINTEXT", "YC_INSECURE"] {
        child.env_remove(name);
    }
    child.arg("the_environment_alone").envs([
        (IN_CHILD, "1"),
        ("SSL_CERT_FILE", authority),
        ("YC_ENDPOINT", &tls_front(&yandex.endpoint())),
        ("YC_FOLDER_ID", FOLDER),
        ("YC_SERVICE_ACCOUNT_KEY_FILE", &service_account_key()),
    ]);
    let ran = tokio::task::spawn_blocking(move || child.output()).await;
    let ran = ran.unwrap().unwrap();
    assert!(
        ran.status.success(),
        "{}",
        String::from_utf8_lossy(&ran.stdout)
    );
    let creates = yandex.control().requests("*.NetworkService/Create");
    let is_issued = |at: usize| {
        creates[at].headers["authorization"]
            .to_str()
            .unwrap()
            .contains("issued")
    };
    // The stack's own token wins over the key in the environment.
    assert_eq!([is_issued(0), is_issued(1)], [true, false]);
}
