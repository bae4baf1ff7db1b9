//! Typed and secret configuration.

use pulumi::prelude::*;
use pulumi::sdk::{self as rt, Constant, Preset, Scalar};

use crate::*;

fn check(recorder: Recorder, assertions: impl FnOnce(&Context) -> Result<()>) -> Recording {
    let run = recorder.run(async |ctx| assertions(&ctx));
    assert!(run.succeeded, "{:?}", run.errors());
    run
}

#[test]
fn the_type_decides_how_text_is_read() {
    #[derive(Debug, PartialEq, serde::Deserialize)]
    struct Limits {
        cpu: u8,
    }
    let recorder = Recorder::new()
        .config("project:n", "8")
        .config("project:on", "true")
        .config("project:limits", r#"{"cpu":2}"#)
        .config("aws:zones", r#"["a"]"#);
    check(recorder, |ctx| {
        let config = ctx.config();
        assert_eq!(
            (config.int("n")?, config.number("n")?, config.string("n")?),
            (8, 8.0, "8".into())
        );
        assert!(config.bool("on")?);
        assert_eq!(config.object::<Limits>("limits")?, Limits { cpu: 2 });
        assert_eq!(config.string("limits")?, r#"{"cpu":2}"#);
        assert_eq!(
            ctx.config_for("aws").require::<Vec<String>>("zones")?,
            ["a"]
        );
        assert_eq!(
            (
                config.string_or("other", "x")?,
                config.optional_int("other")?
            ),
            ("x".into(), None)
        );
        Ok(())
    });
}

#[test]
fn text_that_is_meant_as_json_is_refused_with_the_cause() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    for (text, cause) in [
        ("[1, 2,]".to_owned(), "trailing comma at line 1 column 7"),
        (
            nested(100_000),
            "recursion limit exceeded at line 1 column 128",
        ),
        ("[9007199254740993]".to_owned(), "does not fit"),
    ] {
        check(Recorder::new().config("project:a", &text), |ctx| {
            let error = ctx.config().require::<Vec<Value>>("a").unwrap_err();
            assert_has(&error.to_string(), &["`project:a`", cause]);
            assert_eq!(ctx.config().string("a")?, text);
            Ok(())
        });
    }
    check(Recorder::new().config("project:a", &nested(127)), |ctx| {
        assert_eq!(ctx.config().require::<Vec<Value>>("a")?.len(), 1);
        Ok(())
    });
}

#[test]
fn an_error_names_the_key_and_how_to_set_it() {
    check(Recorder::new().config("project:n", "2.5x"), |ctx| {
        let message = ctx.config().int_or("n", 1).unwrap_err().to_string();
        assert_eq!(
            message,
            "config `project:n` is invalid: the value should be an integer, but is a string"
        );
        assert_has(
            &ctx.config().secret("key").unwrap_err().to_string(),
            &["pulumi config set --secret project:key"],
        );
        Ok(())
    });
}

/// The errors for reading `text` as a `T`: as a plain value, and as a secret.
fn errors<T: pulumi::Type>(text: &str) -> [String; 2] {
    let recorder = Recorder::new().config("project:a", text);
    let mut errors = [None, None];
    check(recorder.secret_config("project:s", text), |ctx| {
        let config = ctx.config();
        errors = [
            config.get::<T>("a").err(),
            config.get_secret::<T>("s").err(),
        ];
        Ok(())
    });
    errors.map(|error| error.unwrap().to_string())
}

#[test]
fn an_error_names_the_entry_unless_the_value_is_secret() {
    #[derive(serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    #[expect(dead_code, reason = "only its errors are read")]
    struct Team {
        account: String,
        #[serde(default)]
        ports: Map<Vec<u8>>,
    }
    let teams = |last: &str| {
        let first = r#"{"account":"a\nb","ports":{"a":[],"b":[1]}}"#;
        errors::<Serde<Vec<Team>>>(&format!("[{first},{last}]"))
    };
    let as_teams = "Serde<Vec<Team>>";
    for ([plain, secret], reason, ty) in [
        (
            errors::<Map<Vec<String>>>(r#"{"web":["a",12]}"#),
            "invalid: `web[1]` should be a string, but is a number: put it in quotes",
            "Map<Vec<String>>",
        ),
        (
            errors::<Map<Value>>(r#"{"id":9007199254740993}"#),
            "at `id`: an integer does not fit",
            "Map<Value>",
        ),
        (
            teams(r#"{"account":12}"#),
            "as Vec<Team>: at `[1].account`: invalid type: integer `12`, expected a string: put it",
            as_teams,
        ),
        (
            teams(r#"{"account":"","ports":{"a.b":[1,300]}}"#),
            r#"at `[1].ports["a.b"][1]`: invalid value"#,
            as_teams,
        ),
        (
            teams(r#"{"account":[1]}"#),
            "at `[1].account`: invalid type",
            as_teams,
        ),
        (
            teams(r#"{"ports":{"a":[1]}}"#),
            "at `[1]`: missing field `account`",
            as_teams,
        ),
        (teams("{}"), "at `[1]`: missing field `account`", as_teams),
        (
            teams(r#"{"owner":{"a":1}}"#),
            "at `[1].owner`: unknown field",
            as_teams,
        ),
    ] {
        assert_has(&plain, &["config `project:a` is invalid", reason]);
        assert_eq!(secret, format!("config `project:s` cannot be read as {ty}"));
    }
}

#[test]
fn a_key_may_have_its_own_namespace() {
    let recorder = Recorder::new().config("aws:region", "eu-west-1");
    check(recorder.secret_config("aws:token", "hunter2"), |ctx| {
        let error = |key| ctx.config().string(key).unwrap_err().to_string();
        assert_eq!(ctx.config().string("aws:region")?, "eu-west-1");
        assert_has(&error("aws:token"), &["`aws:token` is secret"]);
        assert_has(
            &error("aws:zone"),
            &["`pulumi config set aws:zone <value>`"],
        );
        assert_has(&error("a:b:c"), &["a key is `name` or `namespace:name`"]);
        Ok(())
    });
}

#[test]
fn a_secret_can_be_read_only_as_one() {
    let run = check(
        Recorder::new()
            .secret_config("project:key", "hunter2")
            .config("project:port", "80"),
        |ctx| {
            let config = ctx.config();
            assert_has(
                &config.string("key").unwrap_err().to_string(),
                &["`project:key` is secret"],
            );
            let wrong = config
                .require_secret::<pulumi::Serde<u8>>("key")
                .unwrap_err();
            assert!(!format!("{wrong} {wrong:?} {config:?} {ctx:?}").contains("hunter2"));
            ctx.export("key", config.secret("key")?);
            ctx.export("port", config.require_secret::<i64>("port")?);
            Ok(())
        },
    );
    assert_eq!(run.exports()["key"], Value::from("hunter2").into_secret());
    assert_eq!(run.exports()["port"], Value::from(80).into_secret());
}

#[test]
fn a_default_comes_after_the_given_value_and_the_environment() {
    // Cargo sets the second variable for every test.
    const ENV: &[&str] = &["PULUMI_RUST_NEVER_SET", "CARGO_PKG_NAME"];
    let preset = |key, env, kind| Preset {
        key,
        env,
        kind,
        value: Constant::Text("default"),
        secret: false,
    };
    check(Recorder::new().config("cloud:given", "given"), |ctx| {
        let read = |key, env| rt::config::<String>(ctx, "cloud", &preset(key, env, Scalar::Text));
        assert_eq!(read("given", ENV)?.unwrap(), "given");
        assert_eq!(read("other", ENV)?.unwrap(), env!("CARGO_PKG_NAME"));
        assert_eq!(read("other", &ENV[..1])?.unwrap(), "default");
        let wrong =
            rt::config::<i64>(ctx, "cloud", &preset("n", ENV, Scalar::Integer)).unwrap_err();
        assert_has(
            &wrong.to_string(),
            &["$CARGO_PKG_NAME, which is not an integer"],
        );
        Ok(())
    });
}
