//! Listings, as streams over their pages.

use std::collections::HashSet;

use cfn_model::TypeName;
use futures_util::stream::{self, BoxStream, StreamExt, TryStreamExt};
use serde_json::Value;

use crate::call::{Bounds, RETRY_TIME, Retries};
use crate::{Api, CancellationToken, CloudError, Failure, Kind, Lifecycle, Operation, Resource, Target, TypeSummary};

/// A listing that yields nothing for this many pages in a row is taken to be endless.
const MAX_BARREN_PAGES: u32 = 1000;

impl Lifecycle {
    /// Every resource of a type, once each. A page is fetched only when the one before has been consumed.
    ///
    /// `inputs` are for types that are listed under a parent. An error is the stream's last item.
    pub fn list(
        &self,
        target: Target<'_>,
        inputs: Option<Value>,
        stop: &CancellationToken,
    ) -> BoxStream<'static, Result<Resource, Failure>> {
        let listing = Listing {
            lifecycle: self.clone(),
            region: target.region.to_owned(),
            type_name: target.type_name.clone(),
            inputs,
            stop: stop.clone(),
            cursor: Cursor::default(),
        };
        stream::try_unfold(listing, Listing::next_page)
            .map_ok(|page| stream::iter(page).map(Ok))
            .map_err(|error| error.during(Operation::List))
            .try_flatten()
            .boxed()
    }

    /// The account's private and activated resource types.
    pub async fn list_types(&self, region: &str, stop: &CancellationToken) -> Result<Vec<TypeSummary>, Failure> {
        let pages = async {
            let (mut cursor, mut types) = (Cursor::default(), Vec::new());
            while cursor.has_more()? {
                let fetch = || self.cloud.list_types(region, cursor.token.as_deref());
                let admit = || self.cloud.admit(region, Api::ListTypes);
                let retries = Retries::new(Some(self.cloud.max_retries()), RETRY_TIME);
                let (page, _) = retries.repeat(admit, fetch, |error| error.kind.passes_for_a_read()).await?;
                types.extend(cursor.advance(page.types, page.next, |summary| summary.type_name.as_str()));
            }
            Ok(types)
        };
        Bounds::until_stopped(stop).run(pages).await.flatten().map_err(|error| error.during(Operation::List))
    }
}

struct Listing {
    lifecycle: Lifecycle,
    region: String,
    type_name: TypeName,
    inputs: Option<Value>,
    stop: CancellationToken,
    cursor: Cursor,
}

impl Listing {
    async fn next_page(mut self) -> Result<Option<(Vec<Resource>, Self)>, CloudError> {
        if !self.cursor.has_more()? {
            return Ok(None);
        }
        let target = Target { region: &self.region, type_name: &self.type_name };
        let fetch = || self.lifecycle.cloud.list(target, self.inputs.as_ref(), self.cursor.token.as_deref());
        let call = self.lifecycle.call(target, Api::ListResources, RETRY_TIME, fetch);
        let page = Bounds::until_stopped(&self.stop).run(call).await??;
        let fresh = self.cursor.advance(page.resources, page.next, |resource| resource.identifier.as_str());
        Ok(Some((fresh, self)))
    }
}

#[derive(Default)]
struct Cursor {
    token: Option<String>,
    used_tokens: HashSet<String>,
    seen: HashSet<String>,
    barren_pages: u32,
    ended: bool,
    endless: bool,
}

impl Cursor {
    fn has_more(&self) -> Result<bool, CloudError> {
        if self.endless && !self.ended {
            let message = "The service keeps offering further pages with nothing new, so the list may be incomplete.";
            return Err(CloudError::new(Kind::Other, message));
        }
        Ok(!self.ended)
    }

    /// Moves past a page, and returns those of its items that no earlier page had.
    fn advance<T>(&mut self, mut items: Vec<T>, next: Option<String>, key: fn(&T) -> &str) -> Vec<T> {
        items.retain(|item| self.seen.insert(key(item).to_owned()));
        self.barren_pages = if items.is_empty() { self.barren_pages + 1 } else { 0 };
        let next = next.filter(|token| !token.is_empty());
        // Some services mark the end by handing back the token that they were given.
        self.ended = next.is_none() || (next == self.token && items.is_empty());
        let repeated = next.as_ref().is_some_and(|token| !self.used_tokens.insert(token.clone()));
        self.endless = (repeated && items.is_empty()) || self.barren_pages >= MAX_BARREN_PAGES;
        self.token = next;
        items
    }
}
