//! `ListObjectVersions`.

use std::ops::Bound;

use super::{OBJECT, ObjectName};
use crate::objects::Version;
use crate::{Action, ApiError, Context, Service};

/// Which versions are asked for.
pub(crate) struct Listing<'a> {
    pub bucket: &'a str,
    pub prefix: &'a str,
    /// Where the last page ended. With no version, it ended with all of that key's.
    pub after_key: &'a str,
    pub after_version: Option<&'a str>,
    pub most: usize,
}

/// A version on a page.
pub(crate) struct Listed {
    pub key: String,
    pub version: Version,
    pub is_latest: bool,
}

impl Service {
    /// A page of versions, by key and then newest first, and whether more follow.
    pub(crate) fn list_versions(&mut self, context: Context, asked: Listing) -> Result<(Vec<Listed>, bool), ApiError> {
        self.under_fault(Action::List, OBJECT, |service, _| {
            service.bucket(context.region, ObjectName::new(asked.bucket, asked.prefix))?;
            let range = (Bound::Included(asked.prefix.max(asked.after_key)), Bound::Unbounded);
            let keys = service.store.objects.in_bucket(asked.bucket).range::<str, _>(range);
            let mut found = keys.take_while(|(key, _)| key.starts_with(asked.prefix)).flat_map(|(key, versions)| {
                let unlisted = match asked.after_version {
                    _ if key != asked.after_key => versions.len(),
                    // A caller that deletes each page before it asks for the next has deleted the marker too.
                    Some(id) => versions.iter().position(|version| version.id == id).unwrap_or(versions.len()),
                    None => 0,
                };
                versions[..unlisted].iter().enumerate().rev().map(move |(at, version)| Listed {
                    key: key.clone(),
                    version: version.clone(),
                    is_latest: at + 1 == versions.len(),
                })
            });
            let page: Vec<_> = found.by_ref().take(asked.most.min(service.settings.page_size.max(1))).collect();
            let has_more = !page.is_empty() && found.next().is_some();
            Ok((page, has_more))
        })
    }
}
