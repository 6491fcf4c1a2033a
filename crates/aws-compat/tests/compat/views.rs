use aws_compat::{View, base_policy};
use cfn_model::Catalog;
use serde_json::json;
use tf_core::json::{decode_lenient, decode_untyped, encode};
use tf_core::{Type, Value};

use crate::model;

fn sample(ty: &Type) -> Value {
    match ty {
        Type::Bool => true.into(),
        Type::Number => 1.into(),
        Type::List(item) | Type::Set(item) => Value::List(vec![sample(item)]),
        Type::Map(item) => Value::Map([("key".to_owned(), sample(item))].into()),
        Type::Object(members) => Value::object(members.iter().map(|(name, ty)| (name.clone(), sample(ty)))),
        _ => "OVERRIDDEN".into(),
    }
}

#[test]
fn every_attribute_has_a_place_in_the_backing_type_and_comes_back_from_it() {
    let catalog = Catalog::builtin();
    for view in View::ALL {
        assert!(view.schema().block.check().is_empty(), "{}", view.name);
        let state = sample(&view.schema().block.implied_type());
        let mut backing = view.lower(&state);
        // A view's own `tags_all` is made of the backing type's `tags` and `provider_tags`.
        backing.take("tags_all");
        let backing_type = tf_schema::resource(&model(&catalog, view.backing)).block.implied_type();
        assert_eq!(decode_lenient(&encode(&backing), &backing_type), backing, "{}", view.name);

        let in_state_alone = ["base_policy_document", "base_policy_regions", "create_base_policy", "timeouts"];
        let mut prior = Value::object(in_state_alone.map(|name| (name, state.get(name).clone())));
        prior.set("prepare_agent", state.get("prepare_agent").clone());
        assert_eq!(view.refreshed(&prior, &backing), state, "{}", view.name);
    }
}

#[test]
fn the_base_policy_is_the_document_or_else_the_regions_or_else_the_providers_region() {
    let document = |arguments| base_policy::document(&decode_untyped(&arguments), Some("sa-east-1"));
    let has_edge = |policy: Value, region| {
        policy.as_str().is_some_and(|text| text.contains(&format!(r#"[{{"location":"{region}"}}]"#)))
    };
    assert_eq!(document(json!({ "base_policy_document": "{}" })), Value::Null);
    assert_eq!(document(json!({ "create_base_policy": true, "base_policy_document": "{}" })), "{}".into());
    assert!(has_edge(
        document(json!({ "create_base_policy": true, "base_policy_regions": ["eu-west-1"] })),
        "eu-west-1"
    ));
    assert!(has_edge(document(json!({ "create_base_policy": true, "base_policy_document": "" })), "sa-east-1"));
}
