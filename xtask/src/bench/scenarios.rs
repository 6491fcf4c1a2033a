//! What is timed. Each scenario prepares a workspace, untimed, and names the command.

use std::time::Duration;

use sandbox::{Quirks, REGION, Traffic};
use serde_json::json;
use testbed::Workspace;

type Command = &'static [&'static str];

pub struct Scenario {
    pub name: &'static str,
    pub prepare: fn(&mut Workspace) -> Command,
    pub peer_can: bool,
    pub queries: bool,
}

const fn shared(name: &'static str, prepare: fn(&mut Workspace) -> Command) -> Scenario {
    Scenario { name, prepare, peer_can: true, queries: false }
}

/// A feature that hashicorp/awscc lacks, or a size that it takes many minutes over.
const fn ours(name: &'static str, prepare: fn(&mut Workspace) -> Command) -> Scenario {
    Scenario { peer_can: false, ..shared(name, prepare) }
}

const APPLY: Command = &["apply", "-auto-approve"];
const PLAN: Command = &["plan"];
const SETTLED: Command = &["plan", "-detailed-exitcode"];

pub const SCENARIOS: &[Scenario] = &[
    shared("validate", |tf| written(tf, &queues(1), &["validate"])),
    shared("plan_1", |tf| existing(tf, &queues(1), SETTLED)),
    ours("plan_1_only_sqs", |tf| {
        tf.tool(&["schemas", "update", "--only", "sqs"]).ok();
        existing(tf, &queues(1), SETTLED)
    }),
    shared("plan_1000", |tf| existing(tf, &queues(1000), SETTLED)),
    shared("plan_200_buckets", |tf| {
        let rules = r#"[for n in range(10) : { id = "r${n}", status = "Enabled", prefix = "p${n}/", expiration_in_days = 30 }]"#;
        existing(
            tf,
            &resource("s3_bucket", &format!("count = 200\nlifecycle_configuration = {{ rules = {rules} }}")),
            SETTLED,
        )
    }),
    shared("plan_large_set", |tf| existing(tf, &container(1, 80), PLAN)),
    shared("apply_chain", |tf| {
        let link =
            |n: u8| format!("resource \"awscc_sqs_queue\" \"q{n}\" {{ depends_on = [awscc_sqs_queue.q{}] }}\n", n - 1);
        tf.cloud().settings.duration = Duration::from_secs(3);
        written(tf, &((1..6).map(link).collect::<String>() + "resource \"awscc_sqs_queue\" \"q0\" {}"), APPLY)
    }),
    shared("apply_100", |tf| {
        tf.cloud().settings.duration = Duration::from_millis(1500);
        throttled(tf, |tf| written(tf, &queues(100), APPLY))
    }),
    shared("plan_throttled", |tf| throttled(tf, |tf| existing(tf, &queues(500), &["plan", "-parallelism=50"]))),
    shared("import_500", |tf| {
        let import = |n| {
            format!(
                "import {{\nto = awscc_logs_log_group.g{n}\nid = \"g{n}\"\n}}\nresource \"awscc_logs_log_group\" \"g{n}\" {{}}\n"
            )
        };
        among_groups(tf, 500, &(0..500).map(import).collect::<String>(), PLAN)
    }),
    shared("data_source_500", |tf| {
        among_groups(
            tf,
            500,
            "data \"awscc_logs_log_group\" \"this\" {\ncount = 500\nid = \"g${count.index}\"\n}",
            PLAN,
        )
    }),
    shared("plural_5000", |tf| among_groups(tf, 5000, "data \"awscc_logs_log_groups\" \"this\" {}", PLAN)),
    ours("filter_5000", |tf| {
        among_groups(
            tf,
            5000,
            "data \"awscc_logs_log_groups\" \"this\" {\nfilter {\nname = \"tag:team\"\nvalues = [\"t1\"]\n}\n}",
            PLAN,
        )
    }),
    Scenario {
        queries: true,
        ..shared("query_1000", |tf| {
            let list =
                "list \"awscc_logs_log_group\" \"all\" {\nprovider = awscc\ninclude_resource = true\nlimit = 1000\n}";
            tf.write_file("all.tfquery.hcl", list);
            among_groups(tf, 1000, "", &["query"])
        })
    },
    ours("move_500", |tf| {
        let instance = |n| json!({"index_key": n, "schema_version": 0, "attributes": {"id": format!("g{n}"), "name": format!("g{n}")}});
        tf.restore("awscc", "aws_cloudwatch_log_group", json!({}));
        let mut state = tf.state();
        state["resources"][0]["instances"] = (0..500).map(instance).collect();
        tf.write_file("terraform.tfstate", state.to_string());
        let moved = "moved {\nfrom = aws_cloudwatch_log_group.this\nto = awscc_logs_log_group.this\n}\n";
        among_groups(tf, 500, &(resource("logs_log_group", "count = 500") + moved), PLAN)
    }),
    ours("retag_500", |tf| {
        existing(tf, &queues(500), APPLY);
        tf.provider_block = "default_tags { tags = { stage = \"prod\" } }".into();
        written(tf, &queues(500), APPLY)
    }),
    ours("plan_set_3000", |tf| existing(tf, &container(3, 1000), SETTLED)),
    ours("update_list_10000", |tf| {
        let set = |last: u8| {
            let addresses = format!(
                r#"flatten([for a in range(40) : [for b in range(250) : "10.${{a}}.${{b}}.${{a + b == 0 ? {last} : 0}}/32"]])"#
            );
            resource(
                "wafv2_ip_set",
                &format!("scope = \"REGIONAL\"\nip_address_version = \"IPV4\"\naddresses = {addresses}"),
            )
        };
        existing(tf, &set(0), APPLY);
        written(tf, &set(1), APPLY)
    }),
    ours("plan_10000", |tf| existing(tf, &queues(10_000), SETTLED)),
];

fn resource(name: &str, body: &str) -> String {
    format!("resource \"awscc_{name}\" \"this\" {{\n{body}\n}}\n")
}

fn queues(count: usize) -> String {
    let tags = r#"[for n in range(5) : { key = "k${n}", value = "v" }]"#;
    resource("sqs_queue", &format!("count = {count}\nqueue_name = \"q${{count.index}}\"\ntags = {tags}"))
}

/// One container with a set of environment variables. `range` yields at most 1,024 numbers.
fn container(batches: usize, each: usize) -> String {
    let variables = format!(
        r#"flatten([for b in range({batches}) : [for n in range({each}) : {{ name = "V${{b}}_${{n}}", value = "${{n}}" }}]])"#
    );
    resource(
        "ecs_task_definition",
        &format!(r#"container_definitions = [{{ name = "c", image = "i", environment = {variables} }}]"#),
    )
}

fn written(tf: &mut Workspace, configuration: &str, command: Command) -> Command {
    tf.write(configuration);
    // hashicorp/awscc would not settle under the sandbox's quirks.
    tf.cloud().settings.quirks = Quirks::NONE;
    tf.server.set_traffic(Traffic { latency: Duration::from_millis(20), ..Traffic::LOGGED });
    command
}

fn existing(tf: &mut Workspace, configuration: &str, command: Command) -> Command {
    written(tf, configuration, command);
    tf.ok(&["apply", "-auto-approve", "-parallelism=100"]);
    command
}

fn throttled(tf: &mut Workspace, prepare: fn(&mut Workspace) -> Command) -> Command {
    let command = prepare(tf);
    tf.server.set_traffic(Traffic { latency: Duration::from_millis(20), rate: Some(25.0), logged: true });
    command
}

fn among_groups(tf: &mut Workspace, count: usize, configuration: &str, command: Command) -> Command {
    for n in 0..count {
        let group =
            json!({"LogGroupName": format!("g{n}"), "Tags": [{"Key": "team", "Value": format!("t{}", n % 10)}]});
        tf.cloud().put(REGION, "AWS::Logs::LogGroup", group).expect("the sandbox has log groups");
    }
    written(tf, configuration, command)
}
