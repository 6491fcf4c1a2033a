use serde_json::{Value as Json, json};
use tf_core::assert::{Violation, compatible, plan_valid};
use tf_core::{Attribute, Block, NestedBlock, Nesting, Shape, Type, Usage, Value};

fn text(name: &str, usage: Usage) -> Attribute {
    Attribute::new(name, Type::String, usage)
}

fn block() -> Block {
    let members = || vec![text("a", Usage::Optional), text("c", Usage::OptionalComputed)];
    let nested = |name, nesting| Attribute::new(name, Shape::Nested(nesting, members()), Usage::OptionalComputed);
    let mut block = Block::new(members());
    block.attributes.extend([nested("list", Nesting::List), nested("set", Nesting::Set), nested("map", Nesting::Map)]);
    block.attributes.extend([nested("one", Nesting::Single), text("wo", Usage::Optional).write_only()]);
    block.blocks.push(NestedBlock::new("block", Nesting::Single, Block::new(members())));
    block
}

/// A value of [`block`], where `"?"` is unknown.
fn value(json: &Json) -> Value {
    let entries = |json: &Json| json.as_object().unwrap().clone().into_iter();
    match json {
        Json::String(text) if text == "?" => Value::Unknown,
        Json::Array(items) => items.iter().map(value).collect(),
        Json::Object(_) => Value::object(entries(json).map(|(name, member)| match name.as_str() {
            "map" => (name, Value::Map(entries(&member).map(|(key, entry)| (key, value(&entry))).collect())),
            _ => (name, value(&member)),
        })),
        other => other.as_str().into(),
    }
}

fn paths(violations: Vec<Violation>) -> Vec<String> {
    violations.iter().map(|violation| violation.path.to_string()).collect()
}

#[track_caller]
fn check_plan(prior: Json, config: Json, planned: Json, expected: &[&str]) {
    assert_eq!(paths(plan_valid(&block(), &value(&prior), &value(&config), &value(&planned))), expected);
}

#[track_caller]
fn check_apply(planned: Json, actual: Json, expected: &[&str]) {
    assert_eq!(paths(compatible(&block(), &value(&planned), &value(&actual))), expected);
}

#[test]
fn a_configured_value_is_planned_as_itself_or_its_prior() {
    check_plan(json!({"a": "X"}), json!({"a": "x"}), json!({"a": "X"}), &[]);
    check_plan(json!({"a": "X"}), json!({"a": "x"}), json!({"a": "y"}), &["a"]);
    check_plan(json!({}), json!({"c": "x"}), json!({"c": "?"}), &["c"]);
    check_plan(json!({}), json!({"c": "x"}), json!({}), &["c"]);
    check_plan(json!({}), json!({"one": {}}), json!({"one": "?"}), &["one"]);
    check_plan(json!({}), json!({}), Json::Null, &[""]);
}

#[test]
fn only_a_computed_value_may_be_planned_unconfigured() {
    check_plan(json!({"a": "x"}), json!({}), json!({"a": "x", "c": "?"}), &["a"]);
    check_plan(Json::Null, json!({"one": {}, "block": {}}), json!({"one": {"c": "?"}, "block": {"c": "x"}}), &[]);
    check_plan(json!({"block": {}}), json!({}), json!({"block": {}}), &["block"]);
}

#[test]
fn a_write_only_value_is_planned_as_null() {
    check_plan(Json::Null, json!({"wo": "x"}), json!({}), &[]);
    check_plan(Json::Null, json!({"wo": "x"}), json!({"wo": "x"}), &["wo"]);
}

#[test]
fn a_list_is_kept_whole_or_paired_by_index() {
    let prior = json!({"list": [{"a": "x"}, {"a": "y"}]});
    check_plan(prior.clone(), json!({"list": [{"a": "z"}]}), prior.clone(), &[]);
    check_plan(prior.clone(), json!({"list": [{"a": "Y"}]}), json!({"list": [{"a": "y"}]}), &["list[0].a"]);
    check_plan(prior, json!({"list": [{"a": "y"}]}), json!({"list": []}), &["list"]);
}

#[test]
fn a_map_keeps_its_keys_and_a_set_its_size() {
    check_plan(Json::Null, json!({"map": {"k": {}}}), json!({"map": {"l": {}}}), &["map"]);
    check_plan(Json::Null, json!({"map": {"k": {}}}), json!({"map": {"k": {"a": "x"}}}), &["map[\"k\"].a"]);
    let two = json!({"set": [{"a": "x"}, {"a": "y"}]});
    check_plan(Json::Null, two.clone(), json!({"set": [{"a": "y", "c": "?"}, {"a": "x", "c": "?"}]}), &[]);
    check_plan(Json::Null, two, json!({"set": [{"a": "x"}, {"a": "x"}]}), &["set"]);
}

#[test]
fn known_values_survive_apply() {
    check_apply(json!({"c": "?", "list": [{"a": "x", "c": "?"}]}), json!({"list": [{"a": "x", "c": "y"}]}), &[]);
    check_apply(json!({"a": "x", "one": {}}), json!({"a": "?", "one": {"c": "y"}}), &["a", "one.c"]);
    check_apply(json!({"list": [{}], "map": {"k": {}}}), json!({"list": [], "map": {}}), &["list", "map"]);
    check_apply(json!({}), Json::Null, &[""]);
}

#[test]
fn set_elements_may_move_and_merge_but_not_split() {
    check_apply(json!({"set": [{"a": "x"}, {"a": "y"}]}), json!({"set": [{"a": "y"}, {"a": "x"}]}), &[]);
    check_apply(json!({"set": [{"a": "?"}, {"a": "?"}]}), json!({"set": [{"a": "x"}]}), &[]);
    check_apply(json!({"set": [{"a": "?"}]}), json!({"set": [{"a": "x"}, {"a": "y"}]}), &["set"]);
    check_apply(json!({"set": [{"a": "x"}]}), json!({"set": [{"a": "x", "c": "y"}]}), &["set"]);
}

#[test]
fn a_schema_that_a_cli_refuses_is_found() {
    assert_eq!(block().check(), []);
    let deep = vec![text("wo", Usage::Optional).write_only(), Attribute::new("any", Type::Dynamic, Usage::Optional)];
    let inner = vec![Attribute::new("count", Shape::Nested(Nesting::Single, deep), Usage::Optional)];
    let mut attributes = ["a", "a", "Upper", "3d", "count"].map(|name| text(name, Usage::Optional)).to_vec();
    attributes.push(Attribute::new("set", Shape::Nested(Nesting::Set, inner), Usage::Optional));
    assert_eq!(paths(Block::new(attributes).check()), ["a", "Upper", "3d", "count", "set.count.wo", "set.count.any"]);
}
