//! Carries out a plan.

use lifecycle::{CloudError, Kind};
use tf_core::{Diagnostic, Value};

use super::content::{self, Checksum, Content};
use super::refresh::{note_key, take_version};
use super::settings::{self, DEFAULT_ACL, DEFAULTS, ENCRYPTION, as_sent};
use super::{Context, Location, Lock, Object, Overwrite, Tags, Upload, failure, tags};

/// Creates or updates the object. `config` is the block without `ignore_changes` applied.
///
/// After an error the prior state stands: each write happens whole or not at all, and is harmless to repeat.
pub async fn write(context: Context<'_>, config: &Value, prior: &Object, planned: Value) -> Result<Object, Diagnostic> {
    let mut object = Object { state: planned, record: prior.record.clone() };
    let at = Location::of(&object.state);
    if object.state.get("version_id").is_unknown() {
        upload(context, &at, &prior.state, &mut object).await?;
    } else {
        let updated = update_in_place(context, &at, &prior.state, &object.state).await;
        updated.map_err(|error| failure::of_call("Cannot update the object", &at, &error))?;
    }
    let resettable = DEFAULTS.map(|(name, _)| name).into_iter().chain(ENCRYPTION);
    object.record.owned = resettable.filter(|name| !as_sent(config.get(name)).is_null()).map(Into::into).collect();
    Ok(object)
}

async fn upload(context: Context<'_>, at: &Location, before: &Value, object: &mut Object) -> Result<(), Diagnostic> {
    let failed = |error| failure::of_upload(at, &error);
    let content = Content::of(&object.state)?;
    let checksum = match (object.state.get("checksum_sha256").as_str(), &content) {
        (None, _) => content.checksum().await?,
        (Some(planned), Content::Inline(bytes)) if Checksum::of(bytes).0 != planned => {
            return Err(failed(content::changed()));
        }
        // A file is checked as it is sent.
        (Some(planned), _) => Checksum(planned.into()),
    };
    let upload = Upload {
        content: &content,
        checksum: &checksum,
        settings: &settings_to_send(&object.state),
        tags: &tags_to_send(context, at, before, &object.state).await.map_err(failed)?,
        overwrite: if before.is_null() { Overwrite::Refused } else { Overwrite::Allowed },
    };
    let stored = context.store.put(at, upload).await.map_err(failed)?;

    let results = [
        ("id", at.id().into()),
        ("arn", at.arn(context.partition).into()),
        ("etag", stored.etag.as_str().into()),
        ("checksum_sha256", checksum.0.into()),
    ];
    let defaults = DEFAULTS.map(|(name, default)| (name, default.into()));
    let encryption = ENCRYPTION.map(|name| (name, stored.settings.get(name).clone()));
    for (name, value) in results.into_iter().chain(defaults).chain(encryption) {
        if object.state.get(name).is_unknown() {
            object.state.set(name, value);
        }
    }
    take_version(object, &stored);
    note_key(&mut object.record, &stored.settings);
    object.record.is_ours |= before.is_null();
    object.record.etag = Some(stored.etag);
    Ok(())
}

fn settings_to_send(planned: &Value) -> Value {
    let mut sent = Value::object(settings::all().map(|name| (name, as_sent(planned.get(name)))));
    if !sent.get("kms_key_id").is_null() && sent.get("server_side_encryption").is_null() {
        sent.set("server_side_encryption", "aws:kms".into());
    }
    // It is the default, and sending it would need the permission s3:PutObjectAcl.
    sent.set("acl", Some(acl(planned)).filter(|acl| *acl != DEFAULT_ACL).into());
    sent
}

fn acl(attributes: &Value) -> &str {
    attributes.get("acl").as_str().unwrap_or(DEFAULT_ACL)
}

async fn tags_to_send(
    context: Context<'_>,
    at: &Location,
    before: &Value,
    planned: &Value,
) -> Result<Tags, CloudError> {
    let found = if before.is_null() { Tags::new() } else { context.store.tags(at).await? };
    Ok(context.tags.to_send(before, planned, found))
}

async fn update_in_place(
    context: Context<'_>,
    at: &Location,
    before: &Value,
    planned: &Value,
) -> Result<(), CloudError> {
    // Tags go first: a refresh would see them after a failure, but never an ACL.
    if tags::all(before) != tags::all(planned) {
        context.store.put_tags(at, &tags_to_send(context, at, before, planned).await?).await?;
    }
    if acl(before) != acl(planned) {
        match context.store.put_acl(at, acl(planned)).await {
            // In a bucket that has turned ACLs off, every object is private.
            Err(error) if error.code == failure::NO_ACLS && acl(planned) == DEFAULT_ACL => {}
            answer => answer?,
        }
    }
    Ok(())
}

/// Deletes the object with all its versions, as hashicorp/aws does. Otherwise its bucket could never be deleted.
pub async fn delete(Context { store, .. }: Context<'_>, Object { state, record }: &Object) -> Result<(), Diagnostic> {
    let at = &Location::of(state);
    let is_forced = state.get("force_destroy").as_bool() == Some(true);
    let deletion = async {
        if !record.has_versions && state.get("version_id").is_null() {
            return store.delete(at, None, Lock::Heed).await;
        }
        // Oldest first, so that a failure never brings an old version back as the latest.
        for version in store.versions(at).await? {
            match store.delete(at, Some(&version), Lock::Heed).await {
                // A bucket without Object Lock refuses the bypass, so it is tried only after a refusal.
                Err(error) if is_forced && error.kind == Kind::AccessDenied => {
                    store.delete(at, Some(&version), Lock::Bypass).await?;
                }
                answer => answer?,
            }
        }
        Ok(())
    };
    deletion.await.map_err(|error| failure::of_call("Cannot delete the object", at, &error))
}
