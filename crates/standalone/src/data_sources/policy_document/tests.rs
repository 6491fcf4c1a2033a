//! Unless a test says otherwise, the texts here are what hashicorp/aws 6.46.0 gives for the same block.

use futures_util::FutureExt;
use serde_json::{Value as Json, json};
use tf_core::json::decode_untyped;

use super::*;

/// The results, or the first error. There is no account.
fn outcome(config: &Json) -> Result<Value, Diagnostic> {
    let config = decode_untyped(config);
    match PolicyDocument.validate(&config).into_iter().find(Diagnostic::is_error) {
        Some(error) => Err(error),
        None => PolicyDocument.read(config, Err(Diagnostic::error("No account", ""))).now_or_never().unwrap(),
    }
}

fn minified(config: &Json) -> String {
    outcome(config).unwrap().get("minified_json").as_str().unwrap().to_owned()
}

#[track_caller]
fn check(config: &Json, statements: &str) {
    assert_eq!(minified(config), format!(r#"{{"Version":"2012-10-17","Statement":[{statements}]}}"#));
}

#[track_caller]
fn check_block(block: Json, members: &str) {
    check(&json!({ "statement": [block] }), &format!(r#"{{"Effect":"Allow",{members}}}"#));
}

fn from_source(statements: &str) -> Json {
    json!({ SOURCES: [format!(r#"{{"Statement":[{statements}]}}"#)] })
}

fn principal(kind: &str, identifiers: &[&str]) -> Json {
    json!({ "type": kind, "identifiers": identifiers })
}

fn condition(values: &[&str]) -> Json {
    json!({ "test": "a", "variable": "b", "values": values })
}

#[test]
fn an_empty_block_has_its_defaults_its_indented_text_and_its_id() {
    assert_eq!(outcome(&json!({})).unwrap().get("id"), &"1132004489".into());
    let state = outcome(&json!({ "policy_id": "", "statement": [{ "actions": [] }] })).unwrap();
    let text =
        "{\n  \"Version\": \"2012-10-17\",\n  \"Statement\": [\n    {\n      \"Effect\": \"Allow\"\n    }\n  ]\n}";
    assert_eq!([state.get("json"), state.get("id")], [&text.into(), &"4084240444".into()]);
    assert_eq!(
        [state.get("version"), state.get("statement").elements()[0].get("effect")],
        [&VERSION.into(), &"Allow".into()]
    );
}

#[test]
fn a_set_is_one_value_or_a_list_in_descending_order() {
    check_block(json!({ "actions": [""] }), r#""Action":"""#);
    check_block(json!({ "actions": ["", "a"] }), r#""Action":["a",""]"#);
}

#[test]
fn variables_are_written_after_resources_are_sorted_and_before_principals_are() {
    let values = ["${a}", "%", "&{a}"];
    check_block(json!({ "resources": values }), r#""Resource":["${a}","%","${a}"]"#);
    check_block(json!({ "principals": [principal("A", &values)] }), r#""Principal":{"A":["%","${a}","${a}"]}"#);
    check_block(
        json!({ "actions": ["&{a}"], "condition": [{ "test": "a", "variable": "&{b}", "values": ["&{x}"] }] }),
        r#""Action":"\u0026{a}","Condition":{"a":{"\u0026{b}":"${x}"}}"#,
    );
}

#[test]
fn only_a_lone_star_of_type_star_is_everyone() {
    let check =
        |blocks: &[Json], expected| check_block(json!({ "principals": blocks }), &format!(r#""Principal":{expected}"#));
    check(&[principal("*", &["*"])], r#""*""#);
    check(&[principal("AWS", &["*"])], r#"{"AWS":"*"}"#);
    check(&[principal("*", &["*"]), principal("AWS", &["a"])], r#"{"*":"*","AWS":"a"}"#);
    check(&[principal("AWS", &[])], r#"{"AWS":[]}"#);
    check(&[principal("AWS", &[]), principal("AWS", &["a"])], r#"{"AWS":["a"]}"#);
}

#[test]
fn blocks_with_one_key_are_joined_in_the_order_of_their_hashes() {
    let mut conditions = ["1", "2", "3", "4"].map(|value| condition(&[value]));
    let mut principals = [&["1"][..], &["2", "x", "y"], &["3"], &["4"]].map(|identifiers| principal("A", identifiers));
    for _ in 0..4 {
        check_block(json!({ "condition": conditions }), r#""Condition":{"a":{"b":["2","1","4","3"]}}"#);
        check_block(json!({ "principals": principals }), r#""Principal":{"A":["1","y","x","2","3","4"]}"#);
        conditions.rotate_left(1);
        principals.rotate_left(1);
    }
    let repeated = [condition(&["x", "x"]), condition(&["x"])];
    check_block(json!({ "condition": repeated }), r#""Condition":{"a":{"b":["x","x","x"]}}"#);
    check_block(json!({ "condition": [condition(&[])] }), r#""Condition":{"a":{"b":[]}}"#);
}

#[test]
fn a_later_statement_takes_the_place_of_one_with_its_sid() {
    let config = json!({
        SOURCES: [r#"{"Id":"s","Statement":[{"Sid":"A"},{},{"Sid":"B"}]}"#, "", "null", r#"{"Statement":[{}]}"#],
        "version": OLD_VERSION,
        "statement": [{ "sid": "C" }, { "sid": "A", "effect": "Deny" }],
        OVERRIDES: [r#"{"Version":"2012-10-17","Id":"o","Statement":[{"Sid":"B","Action":"1"},{"Sid":"B","Action":"2"}]}"#],
    });
    let statements = r#"{"Sid":"A","Effect":"Deny"},{},{"Sid":"B","Action":"2"},{},{"Sid":"C","Effect":"Allow"}"#;
    assert_eq!(minified(&config), format!(r#"{{"Version":"2012-10-17","Id":"o","Statement":[{statements}]}}"#));
}

#[test]
fn a_source_keeps_its_lists_and_is_otherwise_respelt() {
    for (source, expected) in [
        (r#"{"resource":["&{x}"],"ACTION":["b","a","a"]}"#, r#"{"Action":["b","a","a"],"Resource":["\u0026{x}"]}"#),
        (r#"{"Sid":"","Action":null,"Principal":{},"Condition":{"a":{}}}"#, "{}"),
        (r#"{"Action":[],"Principal":{"*":["*"]}}"#, r#"{"Action":[],"Principal":"*"}"#),
        (r#"{"Principal":{"B":["a"],"A":["a","b"]}}"#, r#"{"Principal":{"A":["b","a"],"B":["a"]}}"#),
        (r#"{"Condition":{"a":{"c":true,"b":["x"]}}}"#, r#"{"Condition":{"a":{"b":"x","c":"true"}}}"#),
        (r#"{"Sid":"\u2028\b\u0001\/<>\u00e9"}"#, r#"{"Sid":"\u2028\b\u0001/\u003c\u003eé"}"#),
    ] {
        check(&from_source(source), expected);
    }
}

/// hashicorp/aws drops the first of these conditions, and crashes on the second.
#[test]
fn numbers_and_booleans_in_conditions_are_kept() {
    let source = r#"{"Condition":{"a":{"b":1.20,"c":[1,false]}}}"#;
    check(&from_source(source), r#"{"Condition":{"a":{"b":"1.20","c":["1","false"]}}}"#);
}

/// hashicorp/aws 6.46.0 refuses both.
#[test]
fn a_lone_statement_and_a_byte_order_mark_are_read() {
    check(&json!({ SOURCES: ["\u{feff}{\r\n\"Statement\": {\"Sid\": \"a\"}\r\n}\r\n"] }), r#"{"Sid":"a"}"#);
}

#[test]
fn what_is_left_out_of_a_source_draws_a_warning() {
    let config = from_source(r#"{"Conditions":{},"Condition":{"a":{"b":null}}}"#);
    check(&config, "{}");
    let [warning] = PolicyDocument.validate(&decode_untyped(&config)).try_into().unwrap();
    assert!(warning.detail.contains("Statement[0].Conditions is no element") && warning.detail.contains("1 more"));
}

#[test]
fn a_fault_is_named_with_its_place() {
    let with_sid = r#"{"Statement":[{"Sid":"a"}]}"#;
    let old = json!({ "version": OLD_VERSION, "statement": [{ "resources": ["&{a}"] }] });
    for (config, expected) in [
        (json!({ "statement": [{ "effect": "allow" }] }), "`statement[0].effect`: \"allow\" is not one of Allow, Deny"),
        (json!({ "version": "" }), "`version`: \"\" is not one of"),
        (json!({ "source_json": "{}" }), "Put the policy in `source_policy_documents`"),
        (json!({ "statement": [{}, { "condition": [{ "values": [null] }] }] }), "`statement[1].condition.values`: An"),
        (json!({ "statement": [{ "sid": "a" }, { "sid": "a" }] }), "`statement[1].sid`: The Sid \"a\" is a duplicate"),
        (json!({ SOURCES: [with_sid, with_sid] }), "`source_policy_documents[1]`: The Sid \"a\""),
        (old, "`statement[0].resources`: &{ starts a policy variable"),
        (json!({ OVERRIDES: ["{}", " "] }), "`override_policy_documents[1]`: It is not JSON"),
        (json!({ SOURCES: ["[".repeat(100_000)] }), "recursion limit"),
        (json!({ SOURCES: ["\"{}\""] }), "encoded as JSON twice"),
        (from_source("{},null"), "Statement[1] is null"),
        (from_source(r#"{"Condition":{"a":"b"}}"#), "Statement[0].Condition.a must be an object"),
        (from_source(r#"{"Principal":{"AWS":[1]}}"#), "Statement[0].Principal must be"),
        // hashicorp/aws takes this for everyone.
        (from_source(r#"{"Principal":"arn:aws:iam::123456789012:root"}"#), "Statement[0].Principal must be"),
    ] {
        let detail = outcome(&config).unwrap_err().detail;
        assert!(detail.contains(expected), "{detail}");
    }
}

#[test]
fn unknown_values_pass_validation() {
    let unknown = |names: &[&str]| Value::object(names.iter().map(|name| (*name, Value::Unknown)));
    let mut config = unknown(&["version", "source_json", OVERRIDES]);
    config.set(SOURCES, Value::List(vec![Value::Unknown]));
    config.set("statement", Value::List(vec![unknown(&["effect", "actions", "condition"]), Value::Unknown]));
    assert_eq!(PolicyDocument.validate(&config), []);
}

fn garbled(rng: &mut fastrand::Rng, json: &Json) -> Json {
    let odd = [json!(null), json!(""), json!("*"), json!(-1.5), json!(true), json!([]), json!({}), json!([[null]])];
    match json {
        _ if rng.u8(..25) == 0 => rng.choice(odd).unwrap(),
        Json::Array(list) => list.iter().map(|element| garbled(rng, element)).collect(),
        Json::Object(members) => members.iter().map(|(key, member)| (key, garbled(rng, member))).collect(),
        other => other.clone(),
    }
}

#[test]
fn a_garbled_source_is_refused_or_gives_a_policy_that_reads_as_itself() {
    let policy = json!({ "Version": VERSION, "Id": "<i>", "Statement": [
        { "Sid": "a", "Effect": "Deny", "NotAction": ["b", "é"], "Resource": "&{x}", "Principal": { "*": ["*"] } },
        { "NotPrincipal": { "AWS": ["1", "2"], "Service": "s" }, "Condition": { "t": { "a": ["x", 1], "b": true } } },
    ]});
    let (mut rng, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..3000 {
        let mut bytes = garbled(&mut rng, &policy).to_string().into_bytes();
        for _ in 0..rng.u8(..3) {
            let at = rng.usize(..bytes.len());
            bytes[at] = *rng.choice(b"\"\\{}[],:u0a \xff").unwrap();
        }
        if let Ok(state) = outcome(&json!({ SOURCES: [String::from_utf8_lossy(&bytes)] })) {
            let again = minified(&json!({ OVERRIDES: [state.get("json").as_str()] }));
            assert_eq!(state.get("minified_json"), &again.into());
            accepted += 1;
        }
    }
    assert!((500..2500).contains(&accepted), "{accepted}");
}
