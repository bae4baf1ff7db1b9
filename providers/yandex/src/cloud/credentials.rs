//! Tokens and service account keys. Nothing here has `Debug`, and no error quotes any of it.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::time::SystemTime;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use pulumi_provider::{Error, Result};
use ring::rand::SystemRandom;
use ring::signature::{RSA_PSS_SHA256, RsaKeyPair};
use rustls_pki_types::PrivatePkcs8KeyDer;
use rustls_pki_types::pem::PemObject;
use serde_json::{Value, json};
use yandex_api::iam::create_iam_token_request::Identity;

/// The same in every installation, whatever its endpoint.
const AUDIENCE: &str = "https://iam.api.cloud.yandex.net/iam/v1/tokens";
/// The longest life that IAM allows a JWT, in seconds.
const JWT_LIFE: u64 = 3600;
/// A key's file has about 4 kB.
const LARGEST_KEY: u64 = 64 << 10;
const BOM: char = '\u{feff}';

pub enum Credentials {
    /// Sent as it is.
    IamToken(String),
    /// Exchanged for IAM tokens.
    Renewable(Source),
}

pub enum Source {
    OAuthToken(String),
    Key(Box<Key>),
}

pub struct Key {
    id: String,
    account: String,
    pair: RsaKeyPair,
}

impl Credentials {
    pub fn token(token: String) -> Result<Credentials> {
        if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::new("`token` has a character that no token has"));
        }
        // This is how Yandex's own tools tell the two apart.
        Ok(match token.split('.').collect::<Vec<_>>()[..] {
            ["t1", _, _] => Credentials::IamToken(token),
            _ => Credentials::Renewable(Source::OAuthToken(token)),
        })
    }

    pub fn key(path_or_json: &str) -> Result<Credentials> {
        let key = match path_or_json.trim_start_matches(BOM).starts_with('{') {
            true => Key::parse(path_or_json),
            false => read(path_or_json).and_then(|json| Key::parse(&json)),
        };
        let key = key.map_err(|why| {
            Error::new(format!(
                "`serviceAccountKeyFile` {why}; it takes what `yc iam key create --output` writes"
            ))
        })?;
        Ok(Credentials::Renewable(Source::Key(Box::new(key))))
    }
}

fn read(path: &str) -> Result<String, String> {
    let in_home = path.strip_prefix("~/").zip(std::env::home_dir());
    let path = in_home.map_or(PathBuf::from(path), |(rest, home)| home.join(rest));
    let mut json = String::new();
    let size = File::open(path).and_then(|it| it.take(LARGEST_KEY + 1).read_to_string(&mut json));
    match size.map_err(|error| format!("cannot be read: {error}"))? as u64 {
        ..=LARGEST_KEY => Ok(json),
        _ => Err(format!("is larger than {LARGEST_KEY} bytes")),
    }
}

impl Key {
    fn parse(json: &str) -> Result<Key, String> {
        let json: Value = serde_json::from_str(json.trim_start_matches(BOM))
            .map_err(|error| format!("is not JSON: {error}"))?;
        // The CLI writes the API's own names, and its REST gateway writes them in camel case.
        let field = |name: &str, in_rest: &str| {
            let text = json[name].as_str().or(json[in_rest].as_str());
            text.map(str::to_owned).ok_or(format!("has no `{name}`"))
        };
        let pem = field("private_key", "privateKey")?;
        let der = PrivatePkcs8KeyDer::from_pem_slice(pem.as_bytes())
            .or(Err("has a `private_key` that is not PKCS #8 in PEM"))?;
        Ok(Key {
            id: field("id", "id")?,
            account: field("service_account_id", "serviceAccountId")?,
            pair: RsaKeyPair::from_pkcs8(der.secret_pkcs8_der())
                .map_err(|why| format!("has a `private_key` that is no usable RSA key ({why})"))?,
        })
    }

    fn jwt(&self) -> Option<String> {
        let now = SystemTime::UNIX_EPOCH.elapsed().ok()?.as_secs();
        let header = json!({ "typ": "JWT", "alg": "PS256", "kid": self.id });
        let claims =
            json!({ "iss": self.account, "aud": AUDIENCE, "iat": now, "exp": now + JWT_LIFE });
        let parts = [header, claims].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()));
        let signed = parts.join(".");
        let mut signature = vec![0; self.pair.public().modulus_len()];
        let random = SystemRandom::new();
        (self
            .pair
            .sign(&RSA_PSS_SHA256, &random, signed.as_bytes(), &mut signature))
        .ok()?;
        let signature = BASE64_URL_SAFE_NO_PAD.encode(signature);
        Some(format!("{signed}.{signature}"))
    }
}

impl Source {
    /// What to exchange for an IAM token, unless the clock or the source of entropy is broken.
    pub fn identity(&self) -> Option<Identity> {
        match self {
            Source::OAuthToken(token) => Some(Identity::YandexPassportOauthToken(token.clone())),
            Source::Key(key) => key.jwt().map(Identity::Jwt),
        }
    }
}
