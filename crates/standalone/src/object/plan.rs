//! Plans an object. An unknown `version_id` is the plan's word that it uploads.

use cfn_model::naming::PROVIDER_TAGS;
use tf_core::{Diagnostic, Path, Value};

use super::content::{self, Checksum, Content};
use super::location::clean_key;
use super::settings::{self, DEFAULT_ACL, DEFAULTS, ENCRYPTION, HEADERS, as_sent, map, same};
use super::tags::{self, MAX_TAGS};
use super::{Object, TagRules};

const CHECKSUM: &str = "checksum_sha256";

/// What an apply is to do.
#[derive(Debug, Default)]
pub struct Plan {
    /// The planned attributes. Their `region` is the caller's to plan.
    pub state: Value,
    /// The arguments whose change replaces the object.
    pub replace: Vec<Path>,
    /// What the user should know.
    pub warnings: Vec<Diagnostic>,
}

/// Plans a create, if the prior state is null, or else an update.
pub async fn plan(config: &Value, prior: &Object, tag_rules: &TagRules<'_>) -> Result<Plan, Diagnostic> {
    let before = &prior.state;
    let mut plan = Plan { state: config.clone(), replace: replacing(config, before), warnings: Vec::new() };
    if !plan.replace.is_empty() {
        // The CLI plans a replacement again, as a create.
        return Ok(plan);
    }
    let state = &mut plan.state;
    plan_place(state, before);
    plan_tags(state, config, before, tag_rules)?;
    plan_acl(state, before);
    plan_headers(state, prior);
    if config.get("force_destroy").is_null() {
        state.set("force_destroy", false.into());
    }

    let checksum = wanted_checksum(config, before, &mut plan.warnings).await?;
    let reencrypts = changes_encryption(config, prior);
    let mut headers = settings::all().filter(|name| !ENCRYPTION.contains(name));
    let changed_header = headers.find(|name| !same(state.get(name), before.get(name)));
    let has_new_content = before.is_null() || checksum != *before.get(CHECKSUM);
    if !(has_new_content || reencrypts || changed_header.is_some()) {
        keep_unconfigured(state, before, [CHECKSUM, "version_id"].into_iter().chain(ENCRYPTION));
        if config.get("etag").is_null() {
            state.set("etag", prior.record.etag.clone().map_or_else(|| before.get("etag").clone(), Value::from));
        }
        return Ok(plan);
    }
    if !content::is_given(config) && checksum != Checksum::of(b"").0.into() {
        return Err(no_content(changed_header));
    }
    plan_upload(state, config, prior, checksum, reencrypts);
    Ok(plan)
}

fn replacing(config: &Value, before: &Value) -> Vec<Path> {
    let key = |attributes: &Value| attributes.get("key").as_str().map(clean_key);
    let changes = [("bucket", config.get("bucket") != before.get("bucket")), ("key", key(config) != key(before))];
    changes.into_iter().filter(|(_, differs)| *differs && !before.is_null()).map(|(name, _)| Path::of(name)).collect()
}

fn plan_place(state: &mut Value, before: &Value) {
    if before.is_null() {
        ["id", "arn"].into_iter().for_each(|name| state.set(name, Value::Unknown));
    } else {
        ["id", "arn", "key"].into_iter().for_each(|name| state.set(name, before.get(name).clone()));
    }
}

fn plan_tags(state: &mut Value, config: &Value, before: &Value, rules: &TagRules<'_>) -> Result<(), Diagnostic> {
    state.set(PROVIDER_TAGS, rules.wanted(config));
    let own = config.get("tags");
    let is_same = own.is_wholly_known() && settings::entries(own) == settings::entries(before.get("tags"));
    if is_same && !before.get("tags").is_null() {
        state.set("tags", before.get("tags").clone());
    } else if own.is_null() {
        state.set("tags", map([]));
    }
    let count = tags::all(state).len();
    if count > MAX_TAGS {
        let detail = format!(
            "S3 allows {MAX_TAGS} tags on an object, and this one would have {count}, with any `default_tags`. Remove \
             some, or leave the defaults out with an `override_provider` block that holds `default_tags {{ tags = {{}} }}`."
        );
        return Err(Diagnostic::error("Too many tags", detail).at(Path::of("tags")));
    }
    Ok(())
}

/// Older releases of hashicorp/aws stored the default ACL where none was configured.
fn plan_acl(state: &mut Value, before: &Value) {
    if before.get("acl").as_str() == Some(DEFAULT_ACL) {
        keep_unconfigured(state, before, ["acl"]);
    }
}

fn plan_headers(state: &mut Value, Object { state: before, record }: &Object) {
    for (name, default) in DEFAULTS {
        if state.get(name).is_null() {
            let is_reset = before.is_null() || record.owned.contains(name);
            state.set(name, if is_reset { default.into() } else { before.get(name).clone() });
        }
    }
    if state.get("metadata").is_null() {
        state.set("metadata", map([]));
    }
    for name in HEADERS.into_iter().chain(["content_type", "metadata"]) {
        // The CLI lets a prior value stand in for a configured one only if neither is null.
        if !state.get(name).is_null() && !before.get(name).is_null() && same(state.get(name), before.get(name)) {
            state.set(name, before.get(name).clone());
        }
    }
}

fn changes_encryption(config: &Value, Object { state: before, record }: &Object) -> bool {
    ENCRYPTION.into_iter().any(|name| match config.get(name) {
        Value::Unknown => true,
        configured if as_sent(configured).is_null() => record.owned.contains(name) && configured != before.get(name),
        configured => !same(configured, before.get(name)),
    })
}

/// The checksum that the object should have. It is unknown if the content can be read only at apply.
async fn wanted_checksum(config: &Value, before: &Value, warnings: &mut Vec<Diagnostic>) -> Result<Value, Diagnostic> {
    if !config.get(CHECKSUM).is_null() {
        return Ok(config.get(CHECKSUM).clone());
    }
    if !content::is_given(config) && !content::is_given(before) && !before.is_null() {
        // As after an import: content that was never configured is left alone.
        return Ok(before.get(CHECKSUM).clone());
    }
    if content::ARGUMENTS.iter().any(|name| config.get(name).is_unknown()) || is_made_by_apply(config, before) {
        return Ok(Value::Unknown);
    }
    match async { Content::of(config)?.checksum().await }.await {
        Ok(checksum) => Ok(checksum.0.into()),
        // An error would also stop a destroy, which a lost build folder must not.
        Err(error) if !before.get("source").is_null() && config.get("source") == before.get("source") => {
            let detail =
                format!("{} So the object cannot be compared with it, and an upload is planned.", error.detail);
            warnings.push(Diagnostic::warning(error.summary, detail).at(Path::of("source")));
            Ok(Value::Unknown)
        }
        Err(error) => Err(error),
    }
}

/// A new `source_hash`, such as the id of a resource that builds the file, says that the file is not final yet.
fn is_made_by_apply(config: &Value, before: &Value) -> bool {
    let (hash, old_hash) = (config.get("source_hash"), before.get("source_hash"));
    // Adding the argument to an object that exists, as an import does, is no sign of a new file.
    let is_new = !hash.is_null() && hash != old_hash && (before.is_null() || !old_hash.is_null());
    !config.get("source").is_null() && (is_new || hash.is_unknown() || config.get("etag").is_unknown())
}

fn plan_upload(state: &mut Value, config: &Value, prior: &Object, checksum: Value, reencrypts: bool) {
    // Inline content may be a secret, whose checksum would let a reader of the plan test guesses.
    let is_shown = !config.get("source").is_null() || !config.get(CHECKSUM).is_null();
    state.set(CHECKSUM, if is_shown { checksum } else { Value::Unknown });
    // Someone chose the key of an imported object, and the bucket's default may be weaker.
    let keeps_key = !reencrypts && !prior.record.is_ours && settings::uses_kms(&prior.state);
    if keeps_key {
        keep_unconfigured(state, &prior.state, ENCRYPTION);
    }
    // An unconfigured class may be where a lifecycle rule has moved the old content, such as GLACIER.
    let chosen_by_s3 =
        ["version_id", "etag", "storage_class"].into_iter().chain(ENCRYPTION.into_iter().filter(|_| !keeps_key));
    chosen_by_s3.filter(|name| config.get(name).is_null()).for_each(|name| state.set(name, Value::Unknown));
}

fn keep_unconfigured<'n>(state: &mut Value, before: &Value, names: impl IntoIterator<Item = &'n str>) {
    for name in names {
        if state.get(name).is_null() {
            state.set(name, before.get(name).clone());
        }
    }
}

fn no_content(changed_header: Option<&str>) -> Diagnostic {
    let what = changed_header.map_or("the encryption or the checksum".into(), |name| format!("`{name}`"));
    let detail = format!(
        "S3 can change {what} only by storing the object again, and its content is not configured. Set `source`, \
         `content` or `content_base64`, or configure what the object has."
    );
    Diagnostic::error("The object's content is needed", detail)
}
