//! Brings an object's state up to date.

use futures_util::future::join;
use lifecycle::{CloudError, Kind};
use tf_core::{Diagnostic, Value};

use super::content::UNREADABLE;
use super::settings::{self, map, same};
use super::{Context, Found, Location, MAX_SIZE, Object, Record, Tags, content, failure};

/// The id that S3 gives to what was stored while versioning was off.
const NO_VERSION: &str = "null";

/// The object as it is now, with any warning. Its state is null if it is gone.
pub async fn refresh(context: Context<'_>, prior: &Object) -> Result<(Object, Option<Diagnostic>), Diagnostic> {
    let at = Location::of(&prior.state);
    let unread = |error| failure::of_call("Cannot read the object", &at, &error);
    let Some((found, tags)) = read(context, &at).await.map_err(unread)? else { return Ok((Object::default(), None)) };
    let (mut object, mut warning) = (prior.clone(), None);
    let is_new = prior.record.etag.as_ref() != Some(&found.etag);
    if is_new || prior.state.get("checksum_sha256").as_str() == Some(UNREADABLE) {
        let checksum = match checksum(context, &at, &found).await {
            Ok(checksum) => checksum,
            // Such as an archived object, or one whose KMS key we may not use. An upload can still replace it.
            Err(error) if matches!(error.kind, Kind::AccessDenied | Kind::Unsupported) => {
                let detail = format!(
                    "{at} cannot be compared with the configured content, so any such content is uploaded. {}",
                    error.message
                );
                warning = Some(Diagnostic::warning("Cannot read the object's content", detail));
                UNREADABLE.into()
            }
            Err(error) => return Err(unread(error)),
        };
        if is_new {
            take_content(&mut object, &found.etag, &checksum).await;
        }
        object.state.set("checksum_sha256", checksum);
    }
    take_settings(&mut object, &found.settings);
    take_version(&mut object, &found);
    context.tags.refresh(&mut object.state, tags);
    object.state.set("id", at.id().into());
    object.state.set("arn", at.arn(context.partition).into());
    Ok((object, warning))
}

async fn read(Context { store, .. }: Context<'_>, at: &Location) -> Result<Option<(Found, Tags)>, CloudError> {
    match join(store.head(at), store.tags(at)).await {
        // The answer to a HEAD has no body, so only the other call tells S3's 404 from a gateway's, or what else is wrong.
        (_, Err(error)) => Err(error),
        (Ok(found), Ok(tags)) => Ok(found.map(|found| (found, tags))),
        // For the same reason, only the other call can have renewed expired keys or corrected the clock.
        (Err(_), Ok(tags)) => Ok(store.head(at).await?.map(|found| (found, tags))),
    }
}

async fn checksum(context: Context<'_>, at: &Location, found: &Found) -> Result<Value, CloudError> {
    if found.size > MAX_SIZE {
        // No content that we could upload is the same.
        return Ok(UNREADABLE.into());
    }
    Ok(context.store.checksum(at, found).await?.0.into())
}

/// Notes content that has another ETag than when we last saw it.
async fn take_content(Object { state, record }: &mut Object, etag: &str, checksum: &Value) {
    let expected = match record.is_unread() {
        // After a move, only the arguments tell what was uploaded. A missing file counts as another content.
        true => content::checksum_of(state).await.ok(),
        false => Some(state.get("checksum_sha256").clone()),
    };
    let is_same = checksum.as_str() != Some(UNREADABLE) && expected.as_ref() == Some(checksum);
    if !is_same {
        // The object no longer holds what these gave. This also lets `ignore_changes = [source]` accept the new content.
        content::ARGUMENTS.into_iter().for_each(|name| state.set(name, Value::Null));
    }
    // A configured `etag` stands for the content, whose real ETag under KMS changes with each copy.
    if !is_same || state.get("etag").as_str() == record.etag.as_deref() {
        state.set("etag", etag.into());
    }
    record.etag = Some(etag.into());
}

fn take_settings(Object { state, record }: &mut Object, found: &Value) {
    for name in settings::all() {
        let (stored, read) = (state.get(name), found.get(name));
        let stands = match name {
            // An alias stands for the key that S3 took it to mean.
            "kms_key_id" if !stored.is_null() && !read.is_null() => read.as_str() == record.kms_key.as_deref(),
            // S3 reports it only under KMS, where alone it has a meaning.
            "bucket_key_enabled" if !stored.is_null() && !settings::uses_kms(found) => true,
            _ => same(stored, read),
        };
        if !stands {
            state.set(name, read.clone());
        }
    }
    if state.get("metadata").is_null() {
        state.set("metadata", map([]));
    }
    note_key(record, found);
}

pub(super) fn note_key(record: &mut Record, found: &Value) {
    record.kms_key = found.get("kms_key_id").as_str().map(Into::into);
}

pub(super) fn take_version(Object { state, record }: &mut Object, found: &Found) {
    record.has_bytes = found.size > 0;
    record.has_versions = found.version_id.is_some();
    state.set("version_id", found.version_id.as_deref().filter(|id| *id != NO_VERSION).into());
}
