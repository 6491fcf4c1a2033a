//! Wrong references.

use cfn_model::{Kind, Node, Target};

use super::*;

/// What is wrong with a case, unless its right version has no wrong reference, and its wrong one a single one whose
/// message has these words.
fn failure(text: &str, words: &str) -> Option<String> {
    let messages = |text: String| -> Vec<_> {
        found(&[("main.tf", &with_resources(&text))], WRONG_REFERENCE).into_iter().map(|it| it.message).collect()
    };
    let [right, wrong] = versions(text).map(messages);
    println!("{}", wrong.join("\n"));
    let holds = right.is_empty() && matches!(&wrong[..], [only] if only.contains(words));
    (!holds).then(|| format!("{text}\nright: {right:?}\nwrong: {wrong:?}\n"))
}

#[track_caller]
pub(super) fn check(text: &str, words: &str) {
    assert_eq!(failure(text, words), None);
}

fn function(arguments: &str) -> String {
    format!("resource \"awscc_lambda_function\" \"this\" {{\n{arguments}\n}}\n")
}

#[test]
fn every_case() {
    let (mut kind, mut failures) = ("", String::new());
    for line in include_str!("references.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let Some(case) = line.strip_prefix("  ") else {
            kind = line;
            continue;
        };
        let (arguments, words) = case.rsplit_once(" # ").unwrap_or((case, ""));
        let text = format!("resource \"awscc_{kind}\" \"this\" {{\n{}\n}}", arguments.replace("; ", "\n"));
        failures.extend(failure(&text.replace('@', "awscc_"), words));
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn a_message_says_what_is_wrong_and_what_to_write() {
    check(
        &function("role = awscc_iam_role.x.«arn|id»"),
        "`role` takes the `arn` of an awscc_iam_role, not `awscc_iam_role.x.id`, which is its `role_name`. Write `.arn`.",
    );
}

#[test]
fn references_are_followed_through_expressions() {
    for value in [
        "var.on ? @ : null",
        "var.on ? var.role : @",
        "try(@, null)",
        "coalesce(var.role, @)",
        "one([for it in [1] : @])",
        "{ a = @, b = awscc_iam_role.x.id }[\"a\"]",
        "merge({ a = 1 }, { a = @ }).a",
        "\"${@}\"",
        "tostring(@)",
        "local.role\n}\nlocals {\nrole = local.roles[0]\nroles = [@]",
        "each.value\nfor_each = { a = @ }",
    ] {
        let text = function(&format!("role = {}", value.replace('@', "awscc_iam_role.x.«arn|id»")));
        check(&(text + "variable \"on\" {}\nvariable \"role\" {}"), "Write `.arn`.");
    }
    let subnets = "resource \"awscc_ec2_subnet\" \"many\" { count = 2 }\ndata \"awscc_ec2_subnet\" \"one\" {}\n\
                   data \"awscc_ec2_subnets\" \"all\" {}\ndata \"awscc_ec2_vpcs\" \"all\" {}";
    for list in [
        "awscc_ec2_subnet.many[*].«id|vpc_id»",
        "[for it in awscc_ec2_subnet.many : it.«id|cidr_block» if it.map_public_ip_on_launch]",
        "concat(var.others, [awscc_ec2_subnet.many[0].«id|availability_zone»])",
        "[data.awscc_ec2_subnet.one.«subnet_id|vpc_id»]",
        "data.«awscc_ec2_subnets|awscc_ec2_vpcs».all.ids",
    ] {
        check(&(function(&format!("vpc_config = {{ subnet_ids = {list} }}")) + subnets), "takes the `subnet_id`");
    }
}

#[test]
fn references_are_followed_out_of_one_module_and_into_another() {
    let root =
        "module \"a\" { source = \"./a\" }\nmodule \"b\" {\nsource = \"./b\"\nroles = { main = module.a.role }\n}";
    let user = function("role = var.roles.main") + "variable \"roles\" { type = object({ main = string }) }";
    let places = versions("output \"role\" { value = awscc_iam_role.x.«arn|id» }").map(|output| {
        let files = [("main.tf", root), ("a/main.tf", &with_resources(&output)), ("b/main.tf", &user)];
        Vec::from_iter(found(&files, WRONG_REFERENCE).into_iter().map(|it| (it.address, it.line)))
    });
    assert_eq!(places, [vec![], vec![("module.b.awscc_lambda_function.this".into(), 2)]]);
}

#[test]
fn a_value_that_something_may_keep_away_is_no_mistake() {
    let targets = "locals { targets = { arn = awscc_iam_role.x.arn, name = awscc_iam_role.x.id } }";
    for value in [
        "«false|true» ? awscc_iam_role.x.id : null",
        "local.targets[«var.key|\"name\"»]",
        "«startswith(local.targets.name, \"arn:\")|true» ? local.targets.name : null",
        "«upper|one»([awscc_iam_role.x.id])",
    ] {
        check(&(function(&format!("role = {value}")) + targets), "Write `.arn`.");
    }
}

#[test]
fn a_name_of_another_type_is_no_mistake_if_both_may_have_it() {
    let text = r#"
        resource "awscc_iam_role" "web" { role_name = "web" }
        resource "awscc_iam_instance_profile" "web" { instance_profile_name = "«web|profile»" }
        resource "awscc_ec2_instance" "this" { iam_instance_profile = awscc_iam_role.web.role_name }"#;
    check(text, "awscc_iam_instance_profile");
}

/// An expression for a node that has `value` at this path.
fn placed(node: &Node, path: &[&str], value: &str) -> Option<String> {
    Some(match (&node.kind, path) {
        (Kind::Array(array), _) => format!("[{}]", placed(&array.item, path, value)?),
        (_, []) => value.into(),
        (_, [name, rest @ ..]) => {
            let field = node.property(name)?;
            format!("{{\n{} = {}\n}}", field.attribute, placed(&field.node, rest, value)?)
        }
    })
}

#[test]
fn every_row_of_the_table_takes_its_own_targets() {
    let (mut text, mut count) = (String::new(), 0);
    for model in CATALOG.type_names().map(|name| CATALOG.model(name).unwrap().unwrap()) {
        for row in CATALOG.references(&model).iter().filter(|row| row.when.is_empty()) {
            for target in &row.targets {
                let Target::Property(type_name, property) = target else { continue };
                let of = CATALOG.model(type_name).unwrap().unwrap();
                let value = format!("{}.x.{}", of.name, of.root.property(property).unwrap().attribute);
                if let Some(body) = placed(&model.root, &Vec::from_iter(row.path.split('/')), &value) {
                    count += 1;
                    text += &format!("resource \"{}\" \"r{count}\" {body}\n", model.name);
                }
            }
        }
    }
    let alarms = found(&[("main.tf", &with_resources(&text))], WRONG_REFERENCE);
    assert_eq!(Vec::from_iter(alarms.iter().map(|it| format!("{}: {}", it.address, it.message))), [""; 0]);
    assert!(count > 4000, "only {count} were tried");
}
