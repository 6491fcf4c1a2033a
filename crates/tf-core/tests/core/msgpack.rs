use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use tf_core::msgpack::{MAX_DEPTH, Problem, decode, encode};
use tf_core::{Number, Type, Value};

#[test]
fn the_cli_s_bytes_come_back_unchanged() {
    let object = Type::object([("a", Type::String), ("b", Type::list(Type::Bool))]);
    let cases: [(&[u8], Type); 7] = [
        (b"\xd0\x80", Type::Number),
        (b"\xcb\x3f\xe0\0\0\0\0\0\0", Type::Number),
        (b"\xcb\x7f\xf0\0\0\0\0\0\0", Type::Number),
        (b"\xa30.1", Type::Number),
        (b"\xb418446744073709551616", Type::Number),
        (b"\x82\xa1a\xc0\xa1b\x92\xc3\xd4\0\0", object),
        (b"\x92\xc4\x1b[\"tuple\",[\"string\",\"bool\"]]\x92\xa1x\xc2", Type::Dynamic),
    ];
    for (bytes, ty) in cases {
        assert_eq!(encode(&decode(bytes, &ty).unwrap(), &ty).unwrap(), bytes);
    }
}

#[test]
fn a_refined_unknown_is_unknown() {
    assert_eq!(decode(b"\xc7\x07\x0c\x82\x01\xc2\x02\xa2ab", &Type::String), Ok(Value::Unknown));
}

#[test]
fn members_may_come_in_any_order() {
    let ty = Type::object([("a", Type::Number), ("b", Type::Number)]);
    assert_eq!(decode(b"\x82\xa1b\x02\xa1a\x01", &ty), Ok(Value::object([("a", 1.into()), ("b", 2.into())])));
}

#[test]
fn an_error_names_the_path_and_not_the_value() {
    let ty = Type::object([("a", Type::list(Type::Bool))]);
    let value = Value::object([("a", Value::List(vec!["secret".into()]))]);
    let expected = "expected a value of type bool at `a[0]`";
    assert_eq!(encode(&value, &ty).unwrap_err().to_string(), expected);
    assert_eq!(decode(b"\x81\xa1a\x91\xa6secret", &ty).unwrap_err().to_string(), expected);
    assert_eq!(encode(&Value::object([("_", true.into())]), &ty).unwrap_err().problem, Problem::Undeclared);
}

#[test]
fn a_length_that_the_input_cannot_hold_is_refused() {
    assert_eq!(decode(b"\xdd\xff\xff\xff\xff", &Type::list(Type::Bool)).unwrap_err().problem, Problem::Malformed);
}

#[test]
fn nesting_is_limited() {
    let bytes = b"\x92\xc4\x09\"dynamic\"".repeat(MAX_DEPTH * 100);
    assert_eq!(decode(&bytes, &Type::Dynamic).unwrap_err().problem, Problem::TooDeep);
}

pub fn any_type() -> impl Strategy<Value = Type> {
    let leaf = prop::sample::select(vec![Type::String, Type::Number, Type::Bool, Type::Dynamic]);
    leaf.prop_recursive(3, 16, 3, |inner| {
        prop_oneof![
            inner.clone().prop_map(Type::list),
            inner.clone().prop_map(Type::set),
            inner.clone().prop_map(Type::map),
            btree_map("[a-c]", inner, 0..4).prop_map(Type::object),
        ]
    })
}

fn any_value(ty: &Type) -> BoxedStrategy<Value> {
    let known = match ty {
        Type::String => ".{0,40}".prop_map(Value::from).boxed(),
        Type::Bool => any::<bool>().prop_map(Value::from).boxed(),
        Type::Number => prop_oneof![
            any::<i64>().prop_map(Value::from),
            any::<f64>().prop_map(|float| Number::from_f64(float).into()),
            "[0-9]{1,25}\\.[0-9]{1,25}".prop_map(|text| Number::parse(&text).into()),
        ]
        .boxed(),
        Type::List(element) | Type::Set(element) => vec(any_value(element), 0..4).prop_map(Value::List).boxed(),
        Type::Map(element) => btree_map(".{0,3}", any_value(element), 0..4).prop_map(Value::Map).boxed(),
        Type::Object(members) => {
            let members: Vec<_> = members.iter().map(|(name, ty)| (Just(name.clone()), any_value(ty))).collect();
            members.prop_map(Value::object).boxed()
        }
        Type::Dynamic => any_value(&Type::object([("a", Type::list(Type::Number)), ("b", Type::String)])),
    };
    prop_oneof![1 => Just(Value::Null), 1 => Just(Value::Unknown), 6 => known].boxed()
}

fn typed_value() -> impl Strategy<Value = (Value, Type)> {
    any_type().prop_flat_map(|ty| (any_value(&ty), Just(ty)))
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_value_survives_and_its_truncations_are_refused((value, ty) in typed_value()) {
        let bytes = encode(&value, &ty).unwrap();
        prop_assert_eq!(decode(&bytes, &ty), Ok(value));
        prop_assert!(decode(&bytes[..bytes.len() / 2], &ty).is_err());
    }

    #[test]
    fn damaged_bytes_are_refused_or_give_a_value_of_the_type(
        (value, ty) in typed_value(),
        damage in vec(any::<(prop::sample::Index, u8)>(), 1..4),
    ) {
        let mut bytes = encode(&value, &ty).unwrap();
        for (at, byte) in damage {
            *at.get_mut(&mut bytes) = byte;
        }
        if let Ok(value) = decode(&bytes, &ty) {
            prop_assert!(encode(&value, &ty).is_ok());
        }
    }
}
