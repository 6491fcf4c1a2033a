use aws_compat::moves::{carry, table};
use cfn_model::Catalog;
use serde_json::{Value as Json, json};

use crate::model;

fn carried(source: &str, target: &str, stored: &Json) -> Result<Json, String> {
    let catalog = Catalog::builtin();
    let moved = carry(&catalog, source, stored, &model(&catalog, target)).map_err(|error| error.detail)?;
    Ok(tf_core::json::encode(&moved.state))
}

#[test]
fn each_row_fits_its_target() {
    let (catalog, mut faults) = (Catalog::builtin(), Vec::new());
    for (source, row) in table() {
        if catalog.type_named(&row.to).is_none() {
            faults.push(format!("{source}: {} is no type", row.to));
            continue;
        }
        let model = model(&catalog, &row.to);
        for form in row.id.iter().filter(|form| form.split('|').count() != model.identifier.len()) {
            faults.push(format!("{source}: {form} is not {}", model.identifier_format()));
        }
        for path in row.keep.keys() {
            let node = path.split('.').try_fold(&model.root, |node, name| Some(&node.attribute(name)?.node));
            if !node.is_some_and(|node| node.traits.write_only) {
                faults.push(format!("{source}: {path} is no write-only attribute"));
            }
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn the_manual_lists_each_row() {
    let manual = include_str!("../../../../docs/from-aws.md");
    for (source, row) in table() {
        assert!(manual.contains(&format!("| `{source}` | `{}` |", row.to)), "{source}");
    }
}

#[test]
fn the_first_form_that_can_be_filled_is_the_identifier() {
    let route = |stored| carried("aws_route", "awscc_ec2_route", &stored);
    let stored = json!({ "id": "r-rtb-1", "route_table_id": "rtb-1", "destination_cidr_block": "", "destination_ipv6_cidr_block": "::/0" });
    assert_eq!(route(stored), Ok(json!({ "id": "rtb-1|::/0" })));
    assert!(route(json!({ "route_table_id": "rtb-1" })).is_err_and(|why| why.contains("its state lacks")));
    assert!(route(json!([])).is_err());
}

#[test]
fn only_write_only_values_that_are_set_are_kept() {
    let stored = json!({ "id": "db-RESOURCEID", "identifier": "orders", "password": "hunter2", "snapshot_identifier": "", "apply_immediately": false, "port": 5432 });
    let expected = json!({ "id": "orders", "master_user_password": "hunter2", "apply_immediately": false });
    assert_eq!(carried("aws_db_instance", "awscc_rds_db_instance", &stored), Ok(expected));
}

#[test]
fn a_source_that_is_not_the_whole_target_is_refused() {
    let stored = json!({ "id": "x", "subnet_id": "", "gateway_id": "igw-1" });
    let gateway = carried("aws_route_table_association", "awscc_ec2_subnet_route_table_association", &stored);
    assert!(gateway.is_err_and(|why| why.contains("another kind of resource")));
    let attachment = "aws_networkmanager_core_network_policy_attachment";
    assert!(
        carried(attachment, "awscc_networkmanager_core_network", &stored).is_err_and(|why| why.contains("only a part"))
    );
}

#[test]
fn an_encrypted_parameter_is_not_moved_to_a_type_that_would_show_its_value() {
    let moved = |kind: &str| {
        carried("aws_ssm_parameter", "awscc_ssm_parameter", &json!({ "name": "p", "type": kind })).map(drop)
    };
    assert_eq!(moved("String"), Ok(()));
    assert!(moved("SecureString").is_err_and(|why| why.contains("SecureString")));
}
