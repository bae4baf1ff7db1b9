//! Fuzzes values on the wire, and the small languages of paths, URNs and durations.

use pulumi_value::wire::{self, WireError};
use pulumi_value::{
    Archive, Asset, OutputValue, Properties, PropertyPath, ResourceRef, Urn, Value,
};
use pulumi_value::{parse_duration, redact};

pub const URN: &str = "urn:pulumi:dev::web::a:b:C$d:e/f:G::h::i";

#[rustfmt::skip]
pub const WORDS: &[&str] = &[
    "[", "]", "{", "}", "\"", "\\", ".", "*", "::", "$", "é", "-", "1e999", "18446744073709551616", "null", "ms", "h", "\0",
];

/// What marks a special value, and the names of its fields.
#[rustfmt::skip]
pub const SIGNATURES: &[&str] = &[
    "4dabf18193072939515e22adb298388d", "1b47061264138c4ac30d75fd1eb44270", "5cf8f73096256a8f31e491e813e4eb8e",
    "d0e6a833031e9bbcd3f4e8bde6ca49a4", "803fd3297a5875dc03ca845dda5d2a98", "c44067f5952c0a294b673a41bacd8c17",
    "0def7320c3a5731c473e5ecbe6d01bc7", wire::UNKNOWN, "value", "assets", "secret", "urn", URN,
];

pub fn path(data: &[u8]) -> bool {
    let Ok(path) = String::from_utf8_lossy(data).parse::<PropertyPath>() else {
        return false;
    };
    assert_eq!(path.to_string().parse(), Ok(path));
    true
}

pub fn urn(data: &[u8]) -> bool {
    let text = String::from_utf8_lossy(data);
    let Some(urn) = Urn::parse(&text) else {
        return false;
    };
    let parts = [urn.stack, urn.project, urn.qualified_type, urn.name];
    assert_eq!(format!("urn:pulumi:{}", parts.join("::")), text);
    assert!(urn.qualified_type.ends_with(urn.token()) && !urn.token().contains('$'));
    true
}

pub fn duration(data: &[u8]) -> bool {
    let text = String::from_utf8_lossy(data);
    let Some(duration) = parse_duration(&text) else {
        return false;
    };
    if !text.ends_with('0') {
        let longer = duration.checked_add(std::time::Duration::from_secs(1));
        assert_eq!(parse_duration(&format!("{text}1s")), longer);
    }
    true
}

/// Redacts a message. The input is a secret, a NUL and the message.
pub fn redaction(data: &[u8]) -> bool {
    let text = String::from_utf8_lossy(data);
    let Some((secret, message)) = text.split_once('\0') else {
        return false;
    };
    let value = Value::from(secret);
    let secrets = redact::Secrets::default();
    secrets.add(&value);
    redact::without_parts(message, &value);
    let shown = secrets.redact(message);
    let is_left = shown.split("[secret]").any(|part| part.contains(secret));
    assert!(secret.len() < 3 || !is_left, "{shown}");
    true
}

/// Returns properties with a value of every kind.
pub fn properties() -> Vec<u8> {
    let resource = ResourceRef {
        urn: URN.into(),
        id: Some("id".into()),
        package_version: "1.0.0".into(),
    };
    let output = OutputValue {
        value: Value::Number(0.5).into_secret(),
        dependencies: vec![URN.into()],
    };
    let values = vec![
        Value::Null,
        Value::Bool(true),
        Value::Unknown,
        Value::from("é").into_secret(),
        Value::ByteString("/w==".into()),
        Value::Asset(Asset::text("a")),
        Value::Archive(Archive::remote("file:///a.zip")),
        Value::Resource(Box::new(resource)),
        Value::Output(Box::new(output)),
    ];
    let properties = Properties::from([("a".into(), Value::List(values))]);
    wire::encode_properties(&properties).expect("the values are valid")
}

/// Checks that what is decoded can be sent on, and keeps its secrecy when it is.
pub fn wire(data: &[u8]) -> bool {
    let Ok(properties) = wire::decode_properties(data) else {
        return false;
    };
    match wire::encode_properties(&properties) {
        Ok(bytes) => {
            let again = wire::decode_properties(&bytes).expect("what we encode, we decode");
            let secret = |all: &Properties| all.values().any(Value::contains_secret);
            assert!(again.keys().eq(properties.keys()) && secret(&again) == secret(&properties));
        }
        Err(error) => assert!(!matches!(error, WireError::Malformed(_)), "{error}"),
    }
    true
}
