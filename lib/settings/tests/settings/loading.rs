//! What a service gets from its environment.

use pulumi_settings::{Secret, Settings};

use crate::{Shop, Token};

const REQUIRED: [(&str, &str); 2] = [("SHOP_TABLE", "orders"), ("SHOP_DATABASE_URL", "hunter2")];

#[test]
fn what_is_not_set_has_its_default() {
    let expected = Shop {
        table: "orders".into(),
        database_url: "hunter2".into(),
        port: 8080,
        metrics: ([127, 0, 0, 1], 9090).into(),
        retries: Vec::new(),
        r#type: None,
        token: None,
    };
    assert!(!format!("{expected:?}").contains("hunter2"));
    assert_eq!(Shop::from_vars(REQUIRED), Ok(expected));
}

#[test]
fn a_variable_wins_over_its_default_and_over_an_earlier_one() {
    let more = [
        ("PORT", "80"),
        ("SHOP_TABLE", "carts"),
        ("SHOP_RETRIES", r#" [1, "2"] "#),
        ("SHOP_TYPE", ""),
        ("SHOP_TOKEN", "tok_a"),
    ];
    let shop = Shop::from_vars(REQUIRED.into_iter().chain(more)).unwrap();
    assert_eq!((shop.port, &*shop.table), (80, "carts"));
    assert_eq!((shop.retries, shop.r#type), (vec![1, 2], Some("".into())));
    assert_eq!(shop.token, Some(Secret::new(Token("a".into()))));
}

#[test]
fn one_error_lists_all_that_is_wrong_and_no_secret() {
    let error = Shop::from_vars([
        ("SHOP_PORT", "ignored"),
        ("PORT", "65536"),
        ("SHOP_RETRIES", "[1, -1]"),
        ("SHOP_TOKEN", "hunter2"),
    ]);
    let error = error.unwrap_err();
    let expected = "cannot load the settings from the environment:
  SHOP_TABLE is not set
  SHOP_DATABASE_URL is not set
  PORT is not a valid `u16`: number too large to fit in target type
  SHOP_RETRIES has an item at index 1 that is not a valid `u8`: invalid digit found in string
  SHOP_TOKEN is not a valid `Token`";
    assert_eq!([format!("{error}"), format!("{error:?}")], [expected; 2]);
    assert_eq!(error.variables().nth(2), Some("PORT"));
}

#[test]
fn a_list_is_a_flat_array() {
    for text in ["1,2", "", "[[1]]", "[null]", &"[".repeat(100_000)] {
        let error = Shop::from_vars(REQUIRED.into_iter().chain([("SHOP_RETRIES", text)]));
        let error = error.unwrap_err().to_string();
        assert!(
            error.contains("SHOP_RETRIES is not a list in JSON"),
            "{error}"
        );
    }
}

#[cfg(unix)]
#[test]
fn bytes_that_are_no_text_are_refused_only_in_a_variable_of_ours() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let bytes = OsStr::from_bytes(b"hunter\xff");
    let names = ["SHOP_DATABASE_URL", "PORT", "OTHER"];
    let all = names.map(|name| (name, bytes)).into_iter();
    let error = Shop::from_vars(all.chain([("SHOP_TABLE", "a".as_ref())])).unwrap_err();
    let expected = ":\n  SHOP_DATABASE_URL is not UTF-8\n  PORT is not UTF-8";
    assert!(error.to_string().ends_with(expected), "{error}");
}

#[test]
fn from_env_reads_the_environment_of_the_process() {
    #[derive(Settings)]
    struct Process {
        path: String,
    }
    let path = Process::from_env().unwrap().path;
    assert_eq!(Ok(path), std::env::var("PATH"));
}
