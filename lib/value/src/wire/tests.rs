use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::*;

fn any_value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        Just(Value::Unknown),
        Just(Value::ByteString("gP7/".into())),
        any::<bool>().prop_map(Value::Bool),
        (-1e300..1e300).prop_map(Value::Number),
        ".{0,200}".prop_map(Value::String),
        ".{0,9}".prop_map(|text| Asset::text(text).into()),
        ".{1,9}".prop_map(|path| Archive::of([("a", Archive::path(path))]).into()),
        proptest::option::of(".{0,3}").prop_map(|id| Value::Resource(Box::new(ResourceRef {
            urn: "urn".into(),
            id,
            package_version: "1.0.0".into(),
        }))),
    ];
    leaf.prop_recursive(5, 40, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::List),
            prop::collection::btree_map(".{0,5}", inner.clone(), 0..4).prop_map(Value::Object),
            inner.clone().prop_map(Value::into_secret),
            (inner, prop::collection::vec(".{1,5}", 0..3)).prop_map(|(value, dependencies)| {
                Value::Output(Box::new(OutputValue {
                    value,
                    dependencies,
                }))
            }),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn every_value_survives_the_wire(value in any_value()) {
        prop_assert_eq!(decode_value(&encode_value(&value).unwrap()).unwrap(), value);
    }

    #[test]
    fn a_message_that_is_cut_short_is_an_error(value in any_value(), cut: prop::sample::Index) {
        let bytes = encode_value(&value).unwrap();
        prop_assert!(decode_value(&bytes[..1 + cut.index(bytes.len() - 1)]).is_err());
    }
}

#[test]
fn an_entry_is_the_same_on_both_sides_of_the_longest_short_length() {
    for length in 100..140 {
        let long = "x".repeat(length);
        let map = Properties::from([(long.clone(), "".into()), ("k".into(), long.clone().into())]);
        let bytes = encode_properties(&map).unwrap();
        assert_eq!(decode_properties(&bytes), Ok(map));

        for field in [15, 16] {
            let mut out = Writer::default();
            out.empty_entry(field, &long);
            let bytes = out.into_bytes();
            let mut reader = Reader::new(&bytes);
            let Ok(Some((number, Field::Bytes(entry)))) = reader.field() else {
                panic!("there is no entry");
            };
            assert_eq!(number, u64::from(field));
            assert_eq!(Reader::entry(entry), Ok((long.clone(), &[][..])));
            assert!(matches!(reader.field(), Ok(None)));
        }
    }
}

fn nested(levels: usize) -> Value {
    (0..levels).fold(Value::Null, |inner, _| {
        Properties::from([("a".into(), inner)]).into()
    })
}

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_past_it() {
    let deepest = nested(MAX_DEPTH);
    assert!(decode_value(&encode_value(&deepest).unwrap()).unwrap() == deepest);
    assert_eq!(
        encode_value(&nested(MAX_DEPTH + 1)),
        Err(WireError::TooDeep)
    );

    let lists = (0..2000).fold(Vec::new(), |inner, _| {
        let mut out = Writer::default();
        out.message(6, |out| out.bytes(1, &inner));
        out.into_bytes()
    });
    assert_eq!(decode_value(&lists), Err(WireError::TooDeep));
}

#[test]
fn a_map_with_the_signature_key_is_never_mistaken_for_a_special_value() {
    let map = Properties::from([
        (SIGNATURE.into(), SECRET.into()),
        ("value".into(), 1.into()),
    ]);
    assert_eq!(encode_value(&map.into()), Err(WireError::ReservedKey));

    let lookalike = Properties::from([(SIGNATURE.into(), "mine".into())]);
    let mut out = Writer::default();
    out.bytes(5, &encode_properties(&lookalike).unwrap());
    assert_eq!(decode_value(&out.into_bytes()), Ok(lookalike.into()));
}

#[test]
fn every_kind_of_unknown_is_recognised() {
    for mark in UNKNOWNS {
        assert_eq!(
            decode_value(&encode_value(&mark.into()).unwrap()),
            Ok(Value::Unknown)
        );
    }
}
