//! Encodes values as JSON that a person can edit, with secrets encrypted.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use chacha20poly1305::aead::Aead;
use chacha20poly1305::{ChaCha20Poly1305, KeyInit};
use pulumi_value::{Properties, Value, wire};
use serde_json::{Map, Value as Json, json};

use crate::Error;

/// The only key of an object that holds a nonce, and a secret's encrypted wire bytes.
const SECRET: &str = "$secret";

/// The only key of an object that holds the wire bytes of a value that JSON cannot hold.
const WIRE: &str = "$wire";

/// Values below this depth are stored as wire bytes, since serde_json reads only 128 levels.
const JSON_DEPTH: usize = 100;

const NONCE: usize = 12;

fn random<const N: usize>() -> Result<[u8; N], getrandom::Error> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map(|()| bytes)
}

/// Returns a random key as text, which also serves as the engine's passphrase.
pub fn new_passphrase() -> Result<String, Error> {
    Ok(BASE64.encode(random::<32>().map_err(Error::start)?))
}

pub struct Codec(ChaCha20Poly1305);

impl Codec {
    pub fn new(passphrase: &str) -> Option<Codec> {
        let key = BASE64.decode(passphrase).ok()?;
        ChaCha20Poly1305::new_from_slice(&key).ok().map(Codec)
    }

    pub fn encode(&self, fields: &Properties) -> Result<Map<String, Json>, String> {
        self.encode_fields(fields, 0)
    }

    fn encode_fields(
        &self,
        fields: &Properties,
        depth: usize,
    ) -> Result<Map<String, Json>, String> {
        let encode = |(key, value): (&String, _)| Ok((key.clone(), self.to_json(value, depth)?));
        fields.iter().map(encode).collect()
    }

    fn to_json(&self, value: &Value, depth: usize) -> Result<Json, String> {
        let bytes = || wire::encode_value(value).map_err(|error| error.to_string());
        Ok(match value {
            Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => {
                value.to_json().map_err(|error| error.to_string())?
            }
            Value::List(items) if depth < JSON_DEPTH => {
                let items = items.iter().map(|item| self.to_json(item, depth + 1));
                Json::Array(items.collect::<Result<_, _>>()?)
            }
            Value::Object(fields)
                if depth < JSON_DEPTH
                    && !fields.contains_key(SECRET)
                    && !fields.contains_key(WIRE) =>
            {
                Json::Object(self.encode_fields(fields, depth + 1)?)
            }
            _ if value.contains_secret() => {
                let nonce = random::<NONCE>().map_err(|error| error.to_string())?;
                let encrypted = self.0.encrypt(&nonce.into(), bytes()?.as_slice());
                let encrypted = encrypted.map_err(|_| "a secret is too large to encrypt")?;
                json!({ SECRET: BASE64.encode([&nonce[..], &encrypted].concat()) })
            }
            _ => json!({ WIRE: BASE64.encode(bytes()?) }),
        })
    }

    pub fn decode(&self, fields: Map<String, Json>) -> Result<Properties, String> {
        let decode = |(key, json)| match self.to_value(json) {
            Ok(value) => Ok((key, value)),
            Err(reason) => Err(format!("in `{key}`: {reason}")),
        };
        fields.into_iter().map(decode).collect()
    }

    fn to_value(&self, json: Json) -> Result<Value, String> {
        let bytes = |json: &Json| BASE64.decode(json.as_str()?).ok();
        match json {
            Json::Object(fields) if fields.contains_key(SECRET) => {
                let decrypted = bytes(&fields[SECRET]).and_then(|bytes| {
                    let (nonce, encrypted) = bytes.split_first_chunk::<NONCE>()?;
                    self.0.decrypt(&(*nonce).into(), encrypted).ok()
                });
                let decrypted = decrypted.ok_or("a secret is damaged, or is another sandbox's")?;
                wire::decode_value(&decrypted).map_err(|error| error.to_string())
            }
            Json::Object(fields) if fields.contains_key(WIRE) => {
                let bytes = bytes(&fields[WIRE]).ok_or("`$wire` is not base64")?;
                wire::decode_value(&bytes).map_err(|error| error.to_string())
            }
            Json::Object(fields) => self.decode(fields).map(Value::Object),
            Json::Array(items) => {
                let items = items.into_iter().map(|item| self.to_value(item));
                items.collect::<Result<_, _>>().map(Value::List)
            }
            scalar => Value::from_json(scalar).map_err(|error| error.to_string()),
        }
    }
}
