//! What a program writes, its service reads as the same value.

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use pulumi::internal::Recorder;
use pulumi_settings::{Secret, Settings};

#[derive(Settings, Debug, PartialEq)]
struct Everything {
    text: String,
    hidden: Secret<String>,
    maybe: Option<String>,
    #[pulumi(default = "default")]
    defaulted: String,
    integer: i64,
    number: f64,
    flag: bool,
    texts: Vec<String>,
    numbers: Option<Secret<Vec<f64>>>,
}

/// Text that is often empty, or has what lists, shells and JSON treat specially.
fn text() -> impl Strategy<Value = String> {
    prop_oneof![r#"[ ,="'\\\[\]$\n\r]{0,4}"#, r"[^\x00]{0,12}"]
}

fn number() -> impl Strategy<Value = f64> {
    any::<u64>()
        .prop_map(f64::from_bits)
        .prop_filter("NaN equals nothing", |it| !it.is_nan())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn every_value_comes_back(
        (text, hidden, maybe, defaulted) in (text(), text(), option::of(text()), option::of(text())),
        (integer, number, flag) in (1 - (1_i64 << 53)..1_i64 << 53, number(), any::<bool>()),
        texts in vec(prop_oneof![text(), Just("\0".to_owned())], 0..4),
        numbers in option::of(vec(number(), 0..4)),
    ) {
        let run = Recorder::new().run(async |ctx| {
            let env = Everything::builder()
                .text(&text)
                .hidden(&hidden)
                .maybe(pulumi::all(&maybe))
                .defaulted(&defaulted)
                .integer(integer)
                .number(number)
                .flag(flag)
                .texts(&texts)
                .numbers(&numbers)
                .register(&ctx, "everything");
            ctx.export("variables", env.all());
            Ok(())
        });
        let variables = run.exports()["variables"].clone().revealed();
        let variables = variables.as_object().unwrap().iter();
        let loaded = Everything::from_vars(variables.map(|(name, it)| (name, it.as_str().unwrap())));
        let (hidden, numbers) = (Secret::new(hidden), numbers.map(Secret::new));
        let defaulted = defaulted.unwrap_or("default".into());
        let given = Everything { text, hidden, maybe, defaulted, integer, number, flag, texts, numbers };
        prop_assert_eq!(loaded, Ok(given));
    }
}
