//! IAM tokens, and the credentials that are exchanged for them.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use ring::signature::{RSA_PSS_2048_8192_SHA256, RsaKeyPair, UnparsedPublicKey};
use rustls_pki_types::PrivatePkcs8KeyDer;
use rustls_pki_types::pem::PemObject;
use serde_json::{Value, json};
use tonic::Status;
use yandex_api::iam::create_iam_token_request::Identity;
use yandex_api::iam::{CreateIamTokenRequest, CreateIamTokenResponse};

use crate::yandex::cloud::{Cloud, Result};

/// An IAM token that never expires.
pub const IAM_TOKEN: &str = "t1.stand-in.never-expires";
/// An OAuth token, which can be exchanged for an IAM token.
pub const OAUTH_TOKEN: &str = "y0_stand-in-oauth-token";

const PRIVATE_KEY: &str = include_str!("../key.pem");
const KEY_ID: &str = "ajestandinkey0000001";
const ACCOUNT: &str = "ajestandinaccount001";
const AUDIENCE: &str = "https://iam.api.cloud.yandex.net/iam/v1/tokens";

/// A service account's key, as `yc iam key create` saves one.
pub fn service_account_key() -> String {
    let key = json!({
        "id": KEY_ID,
        "service_account_id": ACCOUNT,
        "key_algorithm": "RSA_2048",
        "private_key": PRIVATE_KEY,
    });
    format!("{key:#}\n")
}

pub struct Tokens {
    pub lifetime: Duration,
    expiries: BTreeMap<String, SystemTime>,
}

impl Default for Tokens {
    fn default() -> Self {
        Tokens {
            lifetime: Duration::from_hours(12),
            expiries: BTreeMap::new(),
        }
    }
}

impl Tokens {
    pub fn revoke(&mut self) {
        self.expiries.clear();
    }

    /// Checks the `authorization` header of a request.
    pub fn authenticate(&self, header: Option<&str>) -> Result<()> {
        let is_alive = |token| (self.expiries.get(token)).is_some_and(|at| SystemTime::now() < *at);
        match header.and_then(|header| header.strip_prefix("Bearer ")) {
            Some(token) if token == IAM_TOKEN || is_alive(token) => Ok(()),
            _ => Err(Status::unauthenticated("the token is invalid")),
        }
    }
}

impl Cloud {
    pub fn sign_in(&mut self, request: CreateIamTokenRequest) -> Result<CreateIamTokenResponse> {
        match request.identity {
            Some(Identity::YandexPassportOauthToken(token)) if token == OAUTH_TOKEN => {}
            Some(Identity::Jwt(jwt)) => verify(&jwt).map_err(Status::unauthenticated)?,
            _ => return Err(Status::unauthenticated("the OAuth token is invalid")),
        }
        let iam_token = format!("t1.issued.{}", self.serial());
        let expiry = SystemTime::now() + self.tokens.lifetime;
        self.tokens.expiries.insert(iam_token.clone(), expiry);
        Ok(CreateIamTokenResponse {
            iam_token,
            expires_at: Some(expiry.into()),
        })
    }
}

fn verify(jwt: &str) -> Result<(), &'static str> {
    const MALFORMED: &str = "the JWT is malformed";
    let bytes = |part| BASE64_URL_SAFE_NO_PAD.decode(part).or(Err(MALFORMED));
    let json = |part| serde_json::from_slice::<Value>(&bytes(part)?).or(Err(MALFORMED));
    let (signed, signature) = jwt.rsplit_once('.').ok_or(MALFORMED)?;
    let (header, claims) = signed.split_once('.').ok_or(MALFORMED)?;
    let (header, claims) = (json(header)?, json(claims)?);

    let der = PrivatePkcs8KeyDer::from_pem_slice(PRIVATE_KEY.as_bytes()).expect("our own PEM");
    let pair = RsaKeyPair::from_pkcs8(der.secret_pkcs8_der()).expect("our own key");
    UnparsedPublicKey::new(&RSA_PSS_2048_8192_SHA256, pair.public())
        .verify(signed.as_bytes(), &bytes(signature)?)
        .or(Err("the JWT's signature is wrong"))?;

    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let time = |claim| claims[claim].as_u64().ok_or(MALFORMED);
    let (issued, now, expires) = (time("iat")?, now.as_secs(), time("exp")?);
    let is_for_us = claims["aud"] == AUDIENCE || claims["aud"] == json!([AUDIENCE]);
    let rules = [
        (header["alg"] == "PS256", "the algorithm is not PS256"),
        (header["kid"] == KEY_ID, "the key is not known"),
        (claims["iss"] == ACCOUNT, "the key is another account's"),
        (is_for_us, "the audience is wrong"),
        (issued <= now && now < expires, "the JWT is not valid now"),
        (expires <= issued + 3600, "the JWT lives for over an hour"),
    ];
    match rules.into_iter().find(|(holds, _)| !holds) {
        Some((_, otherwise)) => Err(otherwise),
        None => Ok(()),
    }
}
