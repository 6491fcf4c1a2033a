//! Cloud WAN's global network, core network and policy attachment.

use tf_core::{Diagnostic, Path, Value};

use super::member::Form::{Flag, Json, List, Number, Object, Pairs, Set, Text};
use super::member::Member;
use super::member::Role::{Computed, Defaults, Required};
use super::{ALL_TIMEOUTS, ID_MEMBER, Relation, TAGS_ALL, View, base_policy};

pub(super) const GLOBAL_NETWORK: View = View {
    name: "aws_networkmanager_global_network",
    backing: "awscc_networkmanager_global_network",
    relation: Relation::Whole,
    members: &[
        Member::new("arn", Text).is(Computed),
        Member::new("description", Text),
        ID_MEMBER,
        Member::new("tags", Pairs),
        TAGS_ALL,
    ],
    timeouts: (ALL_TIMEOUTS, "10m"),
    check: |_| Vec::new(),
    conceal: |_, _| {},
};

const EDGE: &[Member] =
    &[Member::new("asn", Number), Member::new("edge_location", Text), Member::new("inside_cidr_blocks", List(&Text))];

const SEGMENT: &[Member] = &[
    Member::new("edge_locations", List(&Text)),
    Member::new("name", Text),
    Member::new("shared_segments", List(&Text)),
];

pub(super) const CORE_NETWORK: View = View {
    name: "aws_networkmanager_core_network",
    backing: "awscc_networkmanager_core_network",
    relation: Relation::WholeWithBasePolicy,
    members: &[
        Member::new("arn", Text).in_backing("core_network_arn").is(Computed),
        Member::new(base_policy::DOCUMENT, Json).in_state_alone(),
        Member::new(base_policy::REGIONS, Set(&Text)).in_state_alone(),
        Member::new(base_policy::CREATE, Flag).in_state_alone().is(Defaults(false)),
        Member::new("created_at", Text).is(Computed),
        Member::new("description", Text),
        Member::new("edges", List(&Object(EDGE))).is(Computed),
        Member::new("global_network_id", Text).is(Required),
        ID_MEMBER,
        Member::new("segments", List(&Object(SEGMENT))).is(Computed),
        Member::new("state", Text).is(Computed),
        Member::new("tags", Pairs),
        TAGS_ALL,
    ],
    timeouts: (ALL_TIMEOUTS, "30m"),
    check: base_policy::check,
    conceal: |_, _| {},
};

pub(super) const POLICY_ATTACHMENT: View = View {
    name: "aws_networkmanager_core_network_policy_attachment",
    backing: CORE_NETWORK.backing,
    relation: Relation::Part { parent: "core_network_id" },
    members: &[
        Member::new("core_network_id", Text).is(Required),
        ID_MEMBER,
        Member::new(base_policy::ATTRIBUTE, Json).is(Required),
        Member::new("state", Text).is(Computed),
    ],
    timeouts: (&["update"], "30m"),
    check: check_attachment,
    conceal: |_, _| {},
};

/// To the backing type an empty value means none, which would take the policy off the network.
fn check_attachment(config: &Value) -> Vec<Diagnostic> {
    let is_empty = |name: &&str| {
        let says_nothing = |nothing: &str| Json.says_the_same(config.get(name), &nothing.into());
        config.get(name).as_str().is_some() && ["", "{}", "[]", "null"].into_iter().any(says_nothing)
    };
    let empty = ["core_network_id", base_policy::ATTRIBUTE].into_iter().filter(is_empty);
    let refusal = |name| {
        let detail = format!("`{name}` is empty. An attachment needs a core network and a whole policy.");
        Diagnostic::error("Missing required argument", detail).at(Path::of(name))
    };
    empty.map(refusal).collect()
}
