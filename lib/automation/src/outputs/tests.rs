use std::fmt;

use serde::Deserialize;
use serde_json::json;

use super::*;

fn outputs() -> Outputs {
    let secret = |plain: serde_json::Value| {
        json!({
            "4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270",
            "plaintext": plain.to_string(),
        })
    };
    Outputs(crate::json::value(json!({
        "size": "large",
        "token": secret(json!("hunter2")),
        "keys": secret(json!({ "hunter2": 1 })),
        "users": [{ "port": 5432, "password": secret(json!("hunter2")) }],
    })))
}

#[derive(Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Size {
    Large,
}

#[derive(Debug, Deserialize)]
struct User<P> {
    port: u16,
    password: P,
}

#[test]
fn a_struct_takes_plain_and_secret_fields_and_skips_the_rest() {
    #[derive(Debug, Deserialize)]
    struct All {
        size: Size,
        users: Vec<User<Secret<String>>>,
        absent: Option<String>,
    }
    let all: All = outputs().parse().unwrap();
    assert!(!format!("{all:?} {:?}", outputs()).contains("hunter2"));
    assert_eq!(all.users[0].password.reveal(), "hunter2");
    assert_eq!(
        (all.size, all.users[0].port, all.absent),
        (Size::Large, 5432, None)
    );
}

#[test]
fn a_secret_covers_the_secrets_inside_it_and_takes_a_plain_value_too() {
    let users: Secret<Vec<User<String>>> = outputs().get("users").unwrap();
    assert_eq!(users.reveal()[0].password, "hunter2");
    let size: Secret<Size> = outputs().get("size").unwrap();
    assert_eq!(*size.reveal(), Size::Large);
}

#[test]
fn an_error_names_the_place_and_never_the_secret() {
    fn error<T: DeserializeOwned + fmt::Debug>(name: &str) -> String {
        let error = outputs().get::<T>(name).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Output);
        assert!(!format!("{error:?}").contains("hunter2"), "{error}");
        error.to_string()
    }
    assert!(error::<String>("token").contains("`token`: it is secret"));
    assert!(error::<Size>("token").contains("`token`: it is secret"));
    assert!(error::<Vec<User<String>>>("users").contains("`users[0].password`: it is secret"));
    assert!(error::<serde_json::Value>("users").contains("`users[0].password`: it is secret"));
    assert!(error::<Secret<u32>>("token").contains("of another type"));
    assert!(error::<Secret<BTreeMap<String, bool>>>("keys").contains("`keys`: the secret"));
    assert!(error::<u32>("size").contains("`size`: invalid type: string \"large\""));
    assert!(error::<String>("url").contains("no output `url`"));
    assert_eq!(outputs().get::<Option<String>>("url").unwrap(), None);
}
