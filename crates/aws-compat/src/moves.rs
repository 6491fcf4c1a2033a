//! From the state of a hashicorp/aws resource to the little that ours needs before its first read.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use cfn_model::{Catalog, Json, Model};
use engine::identifier::ID;
use engine::{Config, TagPolicy, codec, patch};
use serde::Deserialize;
use tf_core::{Diagnostic, Value};

use crate::{Relation, View};

/// The type through which hashicorp/aws manages any Cloud Control resource.
pub const GENERIC: &str = "aws_cloudcontrolapi_resource";

const BY_IMPORT: &str =
    "Forget it with a `removed` block that has `destroy = false`, and adopt it with an `import` block.";

/// How one type moves. `data/moves.toml` describes each member.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the table describes them")]
pub struct Row {
    pub to: String,
    pub id: Vec<String>,
    #[serde(default)]
    pub keep: BTreeMap<String, String>,
    pub arn: Option<String>,
    #[serde(default)]
    pub foreign_arn: bool,
    pub needs: Option<String>,
    pub note: Option<String>,
    /// Values of the source's attributes that the target cannot have.
    #[serde(default)]
    pub unless: BTreeMap<String, String>,
}

/// The types that can move, by their names in hashicorp/aws.
pub fn table() -> &'static BTreeMap<String, Row> {
    static TABLE: LazyLock<BTreeMap<String, Row>> =
        LazyLock::new(|| toml::from_str(include_str!("../data/moves.toml")).expect("the table is tested"));
    &TABLE
}

/// The arguments in a source's state that steer its delete, such as `force_destroy = true`. None of them works here.
pub fn delete_arguments(stored: &Json) -> Vec<&'static str> {
    static IDLE_VALUES: LazyLock<BTreeMap<String, Vec<Json>>> =
        LazyLock::new(|| toml::from_str(include_str!("../data/on_delete.toml")).expect("the table is tested"));
    let asks = |value: &Json, idle: &[Json]| !value.is_null() && value != "" && !idle.contains(value);
    IDLE_VALUES.iter().filter(|(name, idle)| asks(&stored[*name], idle)).map(|(name, _)| name.as_str()).collect()
}

/// What a source's state says of its resource.
#[derive(Debug, Default)]
pub struct Moved<'s> {
    /// The target's `id`, its own tags, and the values that no read returns.
    pub state: Value,
    /// The resource's own ARN.
    pub arn: Option<&'s str>,
    /// Whether that ARN names the account that holds the resource.
    pub arn_names_holder: bool,
    /// The tags that came from the source provider's `default_tags`.
    pub default_tags: BTreeMap<String, String>,
    /// What the user should know.
    pub note: Option<&'static str>,
}

/// Carries the `stored` attributes of a resource of type `source` over to `target`.
pub fn carry<'s>(catalog: &Catalog, source: &str, stored: &'s Json, target: &Model) -> Result<Moved<'s>, Diagnostic> {
    let moved = match table().get(source) {
        Some(row) if row.to == target.name => row.carry(stored, target),
        Some(row) => Err(format!("Its counterpart is {}. Name that type in `to`.", row.to)),
        None if source == GENERIC => generic(catalog, stored, target),
        None if View::named(source).is_some_and(|view| matches!(view.relation, Relation::Part { .. })) => Err(
            "It is only a part of that resource. Move the resource that it belongs to, give that the same arguments, \
                 and delete this block, which changes nothing in AWS."
                .into(),
        ),
        None => Err(format!("This provider has no move from that type. {BY_IMPORT}")),
    };
    moved.map_err(|why| refusal(source, &target.name, &why))
}

/// The error for a move that cannot be made.
pub fn refusal(source: &str, target: &str, why: &str) -> Diagnostic {
    Diagnostic::error("Cannot move this resource", format!("{source} cannot be moved to {target}. {why}"))
}

impl Row {
    fn carry<'s>(&'static self, stored: &'s Json, target: &Model) -> Result<Moved<'s>, String> {
        if let Some(needed) = self.needs.as_ref().filter(|needed| text(stored, needed).is_none()) {
            return Err(format!("Without `{needed}` it is another kind of resource. {BY_IMPORT}"));
        }
        if let Some((name, value)) = self.unless.iter().find(|(name, value)| stored[name.as_str()] == value.as_str()) {
            return Err(format!(
                "Cloud Control cannot manage one whose `{name}` is {value:?}. Leave it with hashicorp/aws."
            ));
        }
        let id = self.id.iter().find_map(|form| filled(form, stored)).ok_or_else(|| {
            let forms = self.id.join(" or ");
            format!("Its identifier is {forms}, and its state lacks some of that. Refresh it with hashicorp/aws first.")
        })?;
        let mut kept = Json::Object(Default::default());
        for (to, from) in &self.keep {
            if let Some(value) = stored.pointer(&format!("/{}", from.replace('.', "/"))).filter(|value| is_set(value)) {
                *to.split('.').fold(&mut kept, |json, name| &mut json[name]) = value.clone();
            }
        }
        let mut state = tf_core::json::decode_lenient(&kept, &tf_schema::type_of(&target.root));
        state.set(ID, id.into());

        let (own, mut default_tags) = (tags(stored, "tags"), tags(stored, "tags_all"));
        default_tags.retain(|key, _| !own.contains_key(key));
        put_own_tags(target, own, &mut state);
        let arn = text(stored, self.arn.as_deref().unwrap_or("arn"));
        Ok(Moved { state, arn, arn_names_holder: !self.foreign_arn, default_tags, note: self.note.as_deref() })
    }
}

fn generic<'s>(catalog: &Catalog, stored: &'s Json, target: &Model) -> Result<Moved<'s>, String> {
    let (Some(type_name), Some(id)) = (text(stored, "type_name"), text(stored, ID)) else {
        return Err(format!("Its state lacks `type_name` or `id`. {BY_IMPORT}"));
    };
    if type_name != target.type_name.as_str() {
        return Err(match catalog.entries().iter().find(|entry| entry.type_name.as_str() == type_name) {
            Some(entry) => {
                format!("It is an {type_name}, whose counterpart is {}. Name that type in `to`.", entry.name)
            }
            None => format!("It is an {type_name}, which this provider does not serve. A schema pack can add it."),
        });
    }
    // The last read has the ARN, which guards against another account. What the user wrote has the write-only values.
    let mut properties = serde_json::Map::new();
    for document in ["properties", "desired_state"].into_iter().filter_map(|name| text(stored, name)) {
        let Ok(Json::Object(members)) = serde_json::from_str(document) else {
            return Err(format!("Its `desired_state` or `properties` is not a JSON object. {BY_IMPORT}"));
        };
        properties.extend(members);
    }
    let mut state = codec::attributes(&target.root, &properties.into());
    state.set(ID, id.into());
    Ok(Moved { state, arn: Some(id), ..Moved::default() })
}

/// Without its own tags in state, a read would take one that equals a default for the default.
fn put_own_tags(target: &Model, own: BTreeMap<String, String>, state: &mut Value) {
    let Some(tagging) = target.tagging.as_ref().filter(|_| !own.is_empty()) else { return };
    let policy = TagPolicy { defaults: own, ..TagPolicy::default() };
    let tagged = patch::desired_state(target, &Config(Value::Object(Default::default())), &policy);
    state.set(tagging.attribute.clone(), codec::attributes(&target.root, &tagged).take(&tagging.attribute));
}

/// The form with each `{attribute}` replaced, if all are set.
fn filled(form: &str, stored: &Json) -> Option<String> {
    let pieces = form.split(['{', '}']).enumerate();
    pieces.map(|(index, piece)| if index % 2 == 0 { Some(piece) } else { text(stored, piece) }).collect()
}

fn text<'s>(stored: &'s Json, name: &str) -> Option<&'s str> {
    stored[name].as_str().filter(|text| !text.is_empty())
}

/// hashicorp/aws stores an empty value or a zero for many an argument that is not set.
fn is_set(value: &Json) -> bool {
    match value {
        Json::Null => false,
        Json::Bool(_) => true,
        Json::Number(number) => number.as_i64() != Some(0),
        Json::String(text) => !text.is_empty(),
        Json::Array(elements) => !elements.is_empty(),
        Json::Object(members) => !members.is_empty(),
    }
}

fn tags(stored: &Json, name: &str) -> BTreeMap<String, String> {
    let entries = stored[name].as_object().into_iter().flatten();
    entries.filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned()))).collect()
}
