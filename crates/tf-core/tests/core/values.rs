use std::collections::HashSet;

use proptest::prelude::*;
use tf_core::{Number, Path, Type, Value};

#[test]
fn numbers_have_one_text() {
    let cases = [
        ("+007", "7"),
        ("-0.0", "0"),
        ("1.500", "1.5"),
        (".5", "0.5"),
        ("5.", "5"),
        ("12E3", "12000"),
        ("-12e-4", "-0.0012"),
        ("18446744073709551616.0", "18446744073709551616"),
        ("0.1000000000000000000000000001", "0.1000000000000000000000000001"),
        ("1.5e999999999", "15e999999998"),
        ("1e-400", "1e-400"),
    ];
    for (written, canonical) in cases {
        assert_eq!(Number::parse(written).unwrap().to_string(), canonical);
    }
    for text in ["", "-", ".", "e5", "1e", "1.2.3", " 1", "NaN", "inf", "0x10", "--1", "1e99999999999", "٣"] {
        assert_eq!(Number::parse(text), None, "{text}");
    }
}

#[test]
fn numbers_are_equal_across_their_forms() {
    for (float, text) in [(0.1, "0.10"), (3.0, "3"), (1e30, "1e30"), (-0.0, "0")] {
        assert_eq!(HashSet::from([Number::from_f64(float), Number::parse(text)]).len(), 1, "{text}");
    }
    assert_ne!(Number::parse("9007199254740993"), Number::from_f64(9007199254740992.0));
    assert_eq!(Number::parse("1e3").unwrap().as_i64(), Some(1000));
    assert_eq!(Number::from_f64(2f64.powi(63)).unwrap().as_i64(), None);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_number_s_text_is_json_and_reads_back(text in "[-+]?[0-9]{0,30}\\.?[0-9]{0,30}([eE][-+]?[0-9]{1,10})?") {
        if let Some(number) = Number::parse(&text) {
            prop_assert!(number.to_string().parse::<serde_json::Number>().is_ok());
            prop_assert_eq!(Number::parse(&number.to_string()), Some(number.clone()));
            prop_assert_eq!(number.as_f64(), text.parse::<f64>().unwrap());
        }
    }
}

#[test]
fn a_null_member_is_an_absent_one() {
    let mut value = Value::Null;
    value.set("b", 1.into());
    value.set("a", "x".into());
    value.set("b", Value::Null);
    assert_eq!(value, Value::object([("c", Value::Null), ("a", "x".into())]));
    assert_eq!(value.take("a"), "x".into());
    assert_eq!(value.get("a"), Value::NULL);
}

#[test]
fn unknowns_are_found_and_cleared_at_any_depth() {
    let around = |leaf| Value::object([("a", Value::List(vec![Value::object([("b", leaf)])]))]);
    assert!(!around(Value::Unknown).is_wholly_known());
    assert_eq!(around(Value::Unknown).unknowns_as_null(), around(Value::Null));
}

#[test]
fn a_path_reads_as_an_expression() {
    assert_eq!(Path::of("a").attribute("b").index(0).key("k\"").to_string(), r#"a.b[0]["k\""]"#);
}

#[test]
fn a_type_has_the_protocol_s_json_form() {
    let ty = Type::object([("b", Type::set(Type::Number)), ("a", Type::map(Type::Dynamic))]);
    assert_eq!(ty.to_json().to_string(), r#"["object",{"a":["map","dynamic"],"b":["set","number"]}]"#);
    assert_eq!(Type::from_json(&ty.to_json()), Some(ty));
}
