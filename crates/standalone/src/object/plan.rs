//! Plans an object. An apply uploads exactly when the planned `version_id` is unknown.

use cfn_model::naming::PROVIDER_TAGS;
use tf_core::{Diagnostic, Path, Value};

use super::content;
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
        // The CLI plans a replacement again, as a create, and then without `ignore_changes`.
        if prior.record.has_bytes && leaves_content_alone(config, before) {
            let detail = "The object holds content that the configuration leaves alone, and a replacement deletes it with every \
                          version. Copy it first if you need it.";
            plan.warnings.push(Diagnostic::warning("The object's content will be lost", detail));
        }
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

    let headers = settings::all().filter(|name| !ENCRYPTION.contains(name));
    let mut changed: Vec<_> = headers.filter(|name| !same(state.get(name), before.get(name))).collect();
    changed.extend(ENCRYPTION.into_iter().filter(|name| changes_encryption(name, config, prior)));
    let checksum = match leaves_content_alone(config, before) {
        true => kept_checksum(config, before, &changed).await?,
        false => wanted_checksum(config, prior, &mut plan.warnings).await?,
    };
    if !before.is_null() && checksum == *before.get(CHECKSUM) && changed.is_empty() {
        keep_unconfigured(state, before, [CHECKSUM, "version_id"].into_iter().chain(ENCRYPTION));
        if config.get("etag").is_null() {
            state.set("etag", prior.record.etag.clone().map_or_else(|| before.get("etag").clone(), Value::from));
        }
        return Ok(plan);
    }
    state.set(CHECKSUM, checksum);
    plan_upload(state, prior, config, &changed);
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

fn changes_encryption(name: &str, config: &Value, Object { state: before, record }: &Object) -> bool {
    match config.get(name) {
        Value::Unknown => true,
        configured if as_sent(configured).is_null() => record.owned.contains(name) && configured != before.get(name),
        configured => !same(configured, before.get(name)),
    }
}

/// Whether `ignore_changes` names the checksum, which is how it gets into a configuration, or no content was ever
/// configured, as after an import.
fn leaves_content_alone(config: &Value, before: &Value) -> bool {
    !before.is_null() && (!config.get(CHECKSUM).is_null() || !(content::is_given(config) || content::is_given(before)))
}

/// The checksum of content that is left alone. A change that needs an upload is refused, unless we have the same bytes.
async fn kept_checksum(config: &Value, before: &Value, changed: &[&str]) -> Result<Value, Diagnostic> {
    let checksum = before.get(CHECKSUM);
    let announces_content = |name: &&str| {
        let (new, old) = (config.get(name).as_str(), before.get(name).as_str());
        config.get(CHECKSUM).is_null() && new.zip(old).is_some_and(|(new, old)| new != old)
    };
    let Some(name) = changed.first().copied().or(["source_hash", "etag"].into_iter().find(announces_content)) else {
        return Ok(checksum.clone());
    };
    if content::checksum_of(config).await? == *checksum {
        return Ok(checksum.clone());
    }
    Err(no_content(&format!(
        "A change of `{name}` means storing the object again, but its content is not configured, or is under \
         `ignore_changes`. Configure the content, or name `{name}` in `ignore_changes` too. To destroy \
         the object, pass -refresh=false."
    )))
}

/// The checksum that the object should have. It is unknown if the content can be read only at apply.
async fn wanted_checksum(config: &Value, prior: &Object, warnings: &mut Vec<Diagnostic>) -> Result<Value, Diagnostic> {
    let (before, source) = (&prior.state, config.get("source"));
    // The create of a replacement has no prior state, but it has the record of the object that it replaces.
    if before.is_null() && prior.record.has_bytes && !content::is_given(config) {
        return Err(no_content(
            "A replacement would delete the object's content, which is not configured. Set `source`, `content` or \
             `content_base64`. For an empty object, write content = \"\".",
        ));
    }
    let is_unknown = |name: &&str| config.get(name).is_unknown();
    if content::ARGUMENTS.iter().any(is_unknown)
        || (!source.is_null() && ["source_hash", "etag"].iter().any(is_unknown))
    {
        return Ok(Value::Unknown);
    }
    match content::checksum_of(config).await {
        // A new `source_hash` promises a new file. If the file is still the old one, or missing, the apply will make it.
        Ok(checksum) if checksum == *before.get(CHECKSUM) && has_new_source_hash(config, before) => Ok(Value::Unknown),
        Err(_) if has_new_source_hash(config, before) => Ok(Value::Unknown),
        // An error would also stop a destroy, which a lost build folder must not.
        Err(error) if !source.is_null() && source == before.get("source") => {
            let detail =
                format!("{} So the object cannot be compared with it, and an upload is planned.", error.detail);
            warnings.push(Diagnostic::warning(error.summary, detail).at(Path::of("source")));
            Ok(Value::Unknown)
        }
        checksum => checksum,
    }
}

fn has_new_source_hash(config: &Value, before: &Value) -> bool {
    let (hash, old_hash) = (config.get("source_hash"), before.get("source_hash"));
    // Adding the argument to an object that exists, as an import does, is no sign of a new file.
    let is_new = !hash.is_null() && hash != old_hash && (before.is_null() || !old_hash.is_null());
    is_new && !config.get("source").is_null()
}

/// Marks what S3 will choose as unknown.
fn plan_upload(state: &mut Value, prior: &Object, config: &Value, changed: &[&str]) {
    // Someone chose the key of an imported object, and the bucket's default may be weaker.
    let keeps_key = !prior.record.is_ours
        && settings::uses_kms(&prior.state)
        && !changed.contains(&"kms_key_id")
        && (!changed.contains(&"server_side_encryption") || settings::uses_kms(config));
    let (kept, left_to_s3): (Vec<_>, Vec<_>) =
        ENCRYPTION.into_iter().partition(|name| keeps_key && !changed.contains(name));
    keep_unconfigured(state, &prior.state, kept);
    // An unconfigured class may be where a lifecycle rule has moved the old content, such as GLACIER.
    let chosen_by_s3 = ["version_id", "etag", "storage_class"].into_iter().chain(left_to_s3);
    chosen_by_s3.filter(|name| config.get(name).is_null()).for_each(|name| state.set(name, Value::Unknown));
}

fn keep_unconfigured<'n>(state: &mut Value, before: &Value, names: impl IntoIterator<Item = &'n str>) {
    for name in names {
        if state.get(name).is_null() {
            state.set(name, before.get(name).clone());
        }
    }
}

fn no_content(detail: &str) -> Diagnostic {
    Diagnostic::error("The object's content is needed", detail)
}
