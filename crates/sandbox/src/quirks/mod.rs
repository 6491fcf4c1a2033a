//! The ways in which a read differs from what was written, and in which handlers misbehave.

mod documents;
mod filling;
mod handlers;
mod spelling;

use std::hash::{Hash, Hasher};

use serde_json::Value;

use crate::Schema;
use crate::schema::{covered, joined, strings};

/// Which oddities the service has. The default is those that are common in real AWS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quirks {
    /// Unset values take their schema's default.
    pub defaults: bool,
    /// Some unset lists, maps and strings come back as `[]`, `{}` and `""`.
    pub empty_values: bool,
    /// Lists that the schema calls unordered come back in another order.
    pub reorders_unordered: bool,
    /// JSON documents come back compact, with their keys sorted.
    pub reformats_json: bool,
    /// Values are put in lower or upper case where the schema declares it.
    pub transforms: bool,
    /// IAM policies come back with one element for a list of one, and a root ARN for an account.
    pub policy_forms: bool,
    /// Resources get a tag whose key starts with `aws:`.
    pub system_tags: bool,
    /// Lists of attributes come back with attributes that were not set.
    pub attribute_bags: bool,
    /// An update changes read-only versions and modification times.
    pub bumps_versions: bool,
    /// A list's first page is empty, yet has a successor.
    pub empty_pages: bool,
    /// Not by default: some strings change case with no hint in the schema.
    pub respells: bool,
    /// Not by default: some optional strings are never returned, though they are not write-only.
    pub withholds: bool,
    /// Not by default: lists that the schema calls ordered are reordered too.
    pub reorders_ordered: bool,
    /// Not by default: empty values come back even where the schema forbids them, so an update must drop them.
    pub forbidden_empty_values: bool,
    /// Not by default: no update succeeds where a required value is both write-only and create-only.
    pub forgets_create_only: bool,
    /// Not by default: an update keeps some values that it was asked to remove.
    pub ignores_removals: bool,
    /// Not by default: an update fails if it removes certain values.
    pub refuses_removals: bool,
    /// Not by default: reads fill in a text that updates then refuse.
    pub refuses_echoes: bool,
    /// Not by default: an update fails if it holds certain write-only values unchanged.
    pub refuses_resends: bool,
    /// Not by default: the first attempt at each write fails, for a reason that passes.
    pub stumbles: bool,
    /// Not by default: a delete works, and reports a failure.
    pub fails_finished_deletes: bool,
    /// Not by default: reads, updates and deletes find nothing, though the resource exists.
    pub hides_resources: bool,
}

impl Quirks {
    /// A service that returns what it was sent.
    pub const NONE: Self = Self {
        defaults: false,
        empty_values: false,
        reorders_unordered: false,
        reformats_json: false,
        transforms: false,
        policy_forms: false,
        system_tags: false,
        attribute_bags: false,
        bumps_versions: false,
        empty_pages: false,
        respells: false,
        withholds: false,
        reorders_ordered: false,
        forbidden_empty_values: false,
        forgets_create_only: false,
        ignores_removals: false,
        refuses_removals: false,
        refuses_echoes: false,
        refuses_resends: false,
        stumbles: false,
        fails_finished_deletes: false,
        hides_resources: false,
    };

    /// What is common in real AWS.
    pub const REALISTIC: Self = Self {
        defaults: true,
        empty_values: true,
        reorders_unordered: true,
        reformats_json: true,
        transforms: true,
        policy_forms: true,
        system_tags: true,
        attribute_bags: true,
        bumps_versions: true,
        empty_pages: true,
        ..Self::NONE
    };

    /// Each quirk's name, as a command line spells it, and its switch.
    pub fn switches(&mut self) -> [(&'static str, &mut bool); 22] {
        [
            ("defaults", &mut self.defaults),
            ("empty-values", &mut self.empty_values),
            ("reorders-unordered", &mut self.reorders_unordered),
            ("reformats-json", &mut self.reformats_json),
            ("transforms", &mut self.transforms),
            ("policy-forms", &mut self.policy_forms),
            ("system-tags", &mut self.system_tags),
            ("attribute-bags", &mut self.attribute_bags),
            ("bumps-versions", &mut self.bumps_versions),
            ("empty-pages", &mut self.empty_pages),
            ("respells", &mut self.respells),
            ("withholds", &mut self.withholds),
            ("reorders-ordered", &mut self.reorders_ordered),
            ("forbidden-empty-values", &mut self.forbidden_empty_values),
            ("forgets-create-only", &mut self.forgets_create_only),
            ("ignores-removals", &mut self.ignores_removals),
            ("refuses-removals", &mut self.refuses_removals),
            ("refuses-echoes", &mut self.refuses_echoes),
            ("refuses-resends", &mut self.refuses_resends),
            ("stumbles", &mut self.stumbles),
            ("fails-finished-deletes", &mut self.fails_finished_deletes),
            ("hides-resources", &mut self.hides_resources),
        ]
    }
}

impl Default for Quirks {
    fn default() -> Self {
        Self::REALISTIC
    }
}

type Pass = fn(&TypeQuirks, &mut Value);

/// One type's quirks. The seed decides which of its properties each one touches.
pub(crate) struct TypeQuirks<'a> {
    pub(crate) schema: &'a Schema,
    pub(crate) quirks: Quirks,
    pub(crate) seed: u64,
}

impl TypeQuirks<'_> {
    /// Turns valid properties into what the service stores. A quirk that would make them invalid is left out.
    pub(crate) fn on_write(&self, properties: &mut Value, is_valid: &dyn Fn(&Value) -> bool) {
        let quirks = self.quirks;
        let passes: [(bool, Pass); 9] = [
            (quirks.defaults, filling::defaults),
            (quirks.system_tags, filling::system_tags),
            (quirks.attribute_bags, filling::attribute_bags),
            (quirks.empty_values, filling::allowed_empty_values),
            (quirks.respells, spelling::respell),
            (quirks.transforms, spelling::transform),
            (quirks.policy_forms, documents::normalise_policies),
            (quirks.reformats_json, documents::reformat),
            (quirks.reorders_unordered || quirks.reorders_ordered, spelling::reorder),
        ];
        let passes = passes.into_iter().filter_map(|(enabled, pass)| enabled.then_some(pass));
        // Validating is the costly part, and all of them together are nearly always valid.
        let mut all = properties.clone();
        passes.clone().for_each(|pass| pass(self, &mut all));
        if is_valid(&all) {
            *properties = all;
            return;
        }
        for pass in passes {
            let mut changed = properties.clone();
            pass(self, &mut changed);
            if changed != *properties && is_valid(&changed) {
                *properties = changed;
            }
        }
    }

    /// Turns stored properties into what a read returns.
    pub(crate) fn on_read(&self, properties: &mut Value) {
        if self.quirks.refuses_echoes {
            self.add_echo(properties);
        }
        if self.quirks.withholds {
            self.schema.walk(properties, &mut |node, path, value| self.withhold(node, path, value));
        }
        if self.quirks.forbidden_empty_values {
            filling::forbidden_empty_values(self, properties);
        }
    }

    fn withhold(&self, node: &Value, path: &[String], value: &mut Value) {
        let Some(object) = value.as_object_mut().filter(|_| is_plain_object(node)) else { return };
        object.retain(|name, member| {
            let path = joined(path, name);
            let optional = node["properties"].get(name).is_some() && !strings(&node["required"]).any(|it| it == name);
            let free_text = member.is_string() && self.schema.child(node, name).get("enum").is_none();
            // Without its key, a tag would be no tag.
            !(optional && free_text && name != "Key" && self.is_ordinary(&path) && self.one_in(6, ("withhold", &path)))
        });
    }

    /// Whether a path is the caller's to write and to read back, and no part of the identifier.
    fn is_ordinary(&self, path: &[String]) -> bool {
        let schema = self.schema;
        ![&schema.identifier, &schema.read_only, &schema.write_only].iter().any(|pointers| covered(pointers, path))
    }

    /// A number that depends only on the seed, the type and `subject`.
    fn draw(&self, subject: impl Hash) -> u64 {
        let mut hasher = siphasher::sip::SipHasher13::new_with_keys(self.seed, 0);
        (&self.schema.name, subject).hash(&mut hasher);
        hasher.finish()
    }

    fn one_in(&self, odds: u64, subject: impl Hash) -> bool {
        self.draw(subject).is_multiple_of(odds)
    }
}

/// Whether an object's members come and go independently of each other.
fn is_plain_object(node: &Value) -> bool {
    ["oneOf", "anyOf", "allOf", "dependencies", "minProperties", "maxProperties"]
        .iter()
        .all(|key| node.get(key).is_none())
}
