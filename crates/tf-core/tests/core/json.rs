use proptest::prelude::*;
use serde_json::{Value as Json, json};
use tf_core::json::{decode_lenient, encode};
use tf_core::{Type, msgpack};

#[test]
fn old_state_keeps_whatever_fits() {
    let object = Type::object([("a", Type::Number), ("new", Type::String)]);
    let cases = [
        (json!({"a": "1.50", "gone": true}), object.clone(), json!({"a": 1.5})),
        (json!(["true", "yes", false, 1]), Type::list(Type::Bool), json!([true, null, false, null])),
        (json!({"k": 5, "l": null}), Type::map(Type::String), json!({"k": "5", "l": null})),
        (json!({"Effect": ["Deny"]}), Type::String, json!(r#"{"Effect":["Deny"]}"#)),
        (json!("text"), object, Json::Null),
        (json!({"value": [1], "type": ["list", "number"]}), Type::Dynamic, json!([1])),
    ];
    for (stored, ty, expected) in cases {
        assert_eq!(encode(&decode_lenient(&stored, &ty)), expected, "{stored}");
    }
}

fn any_json() -> impl Strategy<Value = Json> {
    let leaf = prop_oneof![
        Just(Json::Null),
        any::<bool>().prop_map(Json::from),
        any::<f64>().prop_map(Json::from),
        "true|[0-9.e-]{0,6}|.{0,4}".prop_map(Json::from),
    ];
    leaf.prop_recursive(4, 32, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Json::from),
            prop::collection::vec(("[a-c]|type|value", inner), 0..4).prop_map(Json::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_state_becomes_a_value_of_the_type(stored in any_json(), ty in crate::msgpack::any_type()) {
        let value = decode_lenient(&stored, &ty);
        prop_assert!(msgpack::encode(&value, &ty).is_ok());
    }
}
