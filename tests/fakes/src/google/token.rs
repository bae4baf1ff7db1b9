//! Google's OAuth endpoint, which exchanges a refresh token or a signed JWT for an access token.

use std::collections::BTreeMap;
use std::time::SystemTime;

use axum::Json;
use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode, header};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use ring::signature::{RSA_PKCS1_2048_8192_SHA256, RsaKeyPair, UnparsedPublicKey};
use rustls_pki_types::PrivatePkcs8KeyDer;
use rustls_pki_types::pem::PemObject;
use serde_json::{Value, json};

use crate::google::{ACCESS_TOKEN, REFRESH_TOKEN};

const PRIVATE_KEY: &str = include_str!("../key.pem");
const ACCOUNT: &str = "deployer@stand-in-project.iam.gserviceaccount.com";

pub fn service_account_key(root: &str) -> Value {
    json!({
        "type": "service_account", "client_email": ACCOUNT, "project_id": crate::google::PROJECT,
        "private_key_id": "1", "private_key": PRIVATE_KEY, "token_uri": format!("{root}/token"),
    })
}

/// Answers a grant, which Google takes as a form or as JSON.
pub async fn exchange(headers: HeaderMap, body: Bytes) -> (StatusCode, Json<Value>) {
    let header = |name| (headers.get(name).and_then(|it| it.to_str().ok())).unwrap_or_default();
    let grant: Value = match header(header::CONTENT_TYPE) {
        "application/json" => serde_json::from_slice(&body).unwrap_or_default(),
        _ => json!(form_urlencoded::parse(&body).collect::<BTreeMap<_, _>>()),
    };
    let is_valid = match grant["grant_type"].as_str() {
        Some("refresh_token") => grant["refresh_token"] == REFRESH_TOKEN,
        Some("urn:ietf:params:oauth:grant-type:jwt-bearer") => {
            let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
            claims(&grant["assertion"]).is_some_and(|claims| {
                let lifetime = now.as_secs()..=now.as_secs() + 3600;
                claims["iss"] == ACCOUNT
                    && claims["aud"] == format!("http://{}/token", header(header::HOST))
                    && claims["scope"].is_string()
                    && (claims["exp"].as_u64()).is_some_and(|end| lifetime.contains(&end))
            })
        }
        _ => false,
    };
    if !is_valid {
        let error = json!({"error": "invalid_grant", "error_description": "Bad Request"});
        return (StatusCode::BAD_REQUEST, Json(error));
    }
    let token = json!({"access_token": ACCESS_TOKEN, "expires_in": 3599, "token_type": "Bearer"});
    (StatusCode::OK, Json(token))
}

/// The claims of a JWT, if the service account signed it.
fn claims(jwt: &Value) -> Option<Value> {
    let bytes = |part| BASE64_URL_SAFE_NO_PAD.decode(part).ok();
    let (signed, signature) = jwt.as_str()?.rsplit_once('.')?;
    let der = PrivatePkcs8KeyDer::from_pem_slice(PRIVATE_KEY.as_bytes()).ok()?;
    let pair = RsaKeyPair::from_pkcs8(der.secret_pkcs8_der()).ok()?;
    let key = UnparsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, pair.public());
    key.verify(signed.as_bytes(), &bytes(signature)?).ok()?;
    serde_json::from_slice(&bytes(signed.split_once('.')?.1)?).ok()
}
